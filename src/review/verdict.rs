//! A reviewer's answer, and which parts of it block.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent;
use crate::contract::{Code, Finding, keywords, secret};

keywords! {
    pub enum Verdict {
        Approve = "approve",
        NeedsAttention = "needs-attention",
    }
}

keywords! {
    pub enum Severity {
        Critical = "critical",
        High = "high",
        Medium = "medium",
        Low = "low",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub verdict: Verdict,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub findings: Vec<Remark>,
    #[serde(default)]
    pub next_steps: Vec<String>,
}

/// One finding of a reviewer's: an opinion, where a [`Finding`] is a decision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub severity: Severity,
    pub title: String,
    #[serde(default)]
    pub body: String,
    pub file: Option<String>,
    pub line_start: Option<u32>,
    pub line_end: Option<u32>,
    pub confidence: Option<f64>,
    pub recommendation: Option<String>,
}

impl Remark {
    pub fn blocks(&self) -> bool {
        matches!(self.severity, Severity::Critical | Severity::High)
    }
}

impl Review {
    pub fn parse(answer: &str) -> Result<Self, String> {
        agent::parse_answer(&secret::mask(answer))
    }

    /// A serious finding blocks whatever the verdict, and so does an objection without findings.
    pub fn blocking(&self) -> Vec<Finding> {
        if self.verdict == Verdict::NeedsAttention && self.findings.is_empty() {
            return vec![Finding::new(
                Code::ReviewFailed,
                format!("The reviewer objects: {}", self.summary),
            )];
        }
        let finding = |remark: &Remark| -> Finding {
            let line = remark
                .line_start
                .map(|line| format!(", line {line}"))
                .unwrap_or_default();
            let detail = [
                remark.body.as_str(),
                remark.recommendation.as_deref().unwrap_or_default(),
            ]
            .join("\n");
            let finding = Finding::new(
                Code::ReviewFailed,
                format!("{} ({}{line})", remark.title, remark.severity),
            );
            Finding {
                path: remark.file.clone(),
                ..finding.with_detail(&detail)
            }
        };
        self.findings
            .iter()
            .filter(|remark| remark.blocks())
            .map(finding)
            .collect()
    }

    /// In the strict form that model APIs ask for: every key required, and no other allowed.
    pub fn schema() -> Value {
        let object = |properties: Value| -> Value {
            let required: Vec<&String> = properties
                .as_object()
                .into_iter()
                .flat_map(|keys| keys.keys())
                .collect();
            json!({"type": "object", "additionalProperties": false, "required": required, "properties": properties})
        };
        let remark = object(json!({
            "severity": {"type": "string", "enum": Severity::ALL},
            "title": {"type": "string"},
            "body": {"type": "string"},
            "file": {"type": ["string", "null"]},
            "line_start": {"type": ["integer", "null"]},
            "line_end": {"type": ["integer", "null"]},
            "confidence": {"type": "number", "description": "from 0 to 1"},
            "recommendation": {"type": "string"},
        }));
        object(json!({
            "verdict": {"type": "string", "enum": Verdict::ALL},
            "summary": {"type": "string"},
            "findings": {"type": "array", "items": remark},
            "next_steps": {"type": "array", "items": {"type": "string"}},
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocking(verdict: &str, severities: &[&str]) -> usize {
        let findings: Vec<_> = severities
            .iter()
            .map(|severity| json!({"severity": severity, "title": "t"}))
            .collect();
        let answer = json!({"verdict": verdict, "findings": findings}).to_string();
        Review::parse(&answer).unwrap().blocking().len()
    }

    #[test]
    fn serious_findings_and_bare_objections_block() {
        assert_eq!(blocking("approve", &[]), 0);
        assert_eq!(blocking("needs-attention", &["medium", "low"]), 0);
        assert_eq!(blocking("approve", &["critical", "high", "low"]), 2);
        assert_eq!(blocking("needs-attention", &[]), 1);
    }

    #[test]
    fn nonsense_is_no_review() {
        for answer in [
            "",
            "Looks good, approve!",
            "{}",
            r#"{"verdict":"lgtm"}"#,
            r#"["approve"]"#,
        ] {
            assert!(Review::parse(answer).is_err(), "{answer}");
        }
    }
}
