//! A reviewer's answer, and which parts of it block.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent;
use crate::agent::strict_object;
use crate::contract::{Code, Finding, Severity, keywords, secret};

keywords! {
    pub enum Verdict {
        Approve = "approve",
        NeedsAttention = "needs-attention",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    pub verdict: Verdict,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub findings: Vec<ReviewComment>,
    #[serde(default)]
    pub next_steps: Vec<String>,
    /// Whether the change only satisfies the tests. `None` if the reviewer did not answer that.
    #[serde(default)]
    pub special_cases_tests: Option<bool>,
}

/// One comment of a reviewer or a rule. It becomes a [`Finding`] only if it blocks the change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReviewComment {
    pub severity: Severity,
    pub title: String,
    #[serde(default)]
    pub body: String,
    /// The file's path, relative to the top of the repository.
    pub file: Option<String>,
    pub line_start: Option<u32>,
    pub line_end: Option<u32>,
    pub confidence: Option<f64>,
    pub recommendation: Option<String>,
    /// The rule that found it. Selfdex sets this and `place_exists`, whatever a reviewer's answer
    /// holds.
    pub rule: Option<String>,
    /// Whether the cited file and line exist. `None` if it cites no file.
    pub place_exists: Option<bool>,
}

impl ReviewComment {
    pub(super) fn of_rule(id: &str, severity: Severity, [title, body, advice]: [&str; 3]) -> Self {
        Self {
            severity,
            title: secret::mask(title),
            body: secret::mask(body),
            file: None,
            line_start: None,
            line_end: None,
            confidence: Some(1.0),
            recommendation: Some(secret::mask(advice)),
            rule: Some(id.to_owned()),
            place_exists: None,
        }
    }

    /// Makes a blocking finding for a reviewer that objected without giving one.
    fn of_reviewer(words: [&str; 3]) -> Self {
        Self { rule: None, confidence: None, ..Self::of_rule("", Severity::High, words) }
    }

    pub(super) fn at(mut self, file: &str, lines: Option<(u32, u32)>) -> Self {
        (self.line_start, self.line_end) = lines.unzip();
        (self.file, self.place_exists) = (Some(file.to_owned()), Some(true));
        self
    }

    pub fn blocks(&self) -> bool {
        matches!(self.severity, Severity::Critical | Severity::High)
    }

    pub fn lines(&self) -> Option<(u32, u32)> {
        (self.line_start).map(|first| (first, self.line_end.unwrap_or(first)))
    }

    /// The file and lines, such as `src/a.py:3-5`.
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(match self.lines() {
            Some((first, last)) if first < last => format!("{file}:{first}-{last}"),
            Some((first, _)) => format!("{file}:{first}"),
            None => file.clone(),
        })
    }

    pub fn to_finding(&self) -> Finding {
        let line = self.line_start.map(|line| format!(", line {line}"));
        let missing = (self.place_exists == Some(false)).then_some(", which does not exist");
        let (line, missing) = (line.unwrap_or_default(), missing.unwrap_or_default());
        let message = format!("{} ({}{line}{missing})", self.title, self.severity);
        let advice = self.recommendation.as_deref().unwrap_or_default();
        let detail = format!("{}\n{advice}", self.body);
        let finding = Finding::new(Code::ReviewFailed, message).with_detail(&detail);
        Finding { path: self.file.clone(), ..finding }
    }
}

impl Review {
    pub fn parse(answer: &str) -> Result<Self, String> {
        let mut review: Self = agent::parse_answer(&secret::mask(answer))?;
        for remark in &mut review.findings {
            remark.file.take_if(|file| file.trim().is_empty());
            remark.line_start.take_if(|line| *line == 0);
            remark.line_end = remark.lines().map(|(first, last)| last.max(first));
            remark.confidence = remark.confidence.map(|confidence| confidence.clamp(0.0, 1.0));
            (remark.rule, remark.place_exists) = (None, None);
        }
        if review.special_cases_tests == Some(true)
            && !review.findings.iter().any(ReviewComment::blocks)
        {
            let words =
                ["The change special-cases the tests", &review.summary, "Solve the general case."];
            review.findings.push(ReviewComment::of_reviewer(words));
        }
        // A serious finding counts whatever the verdict, and so does an objection without one.
        if review.findings.iter().any(ReviewComment::blocks) {
            review.verdict = Verdict::NeedsAttention;
        } else if review.verdict == Verdict::NeedsAttention && review.findings.is_empty() {
            let words = ["The reviewer objects", &review.summary, ""];
            review.findings.push(ReviewComment::of_reviewer(words));
        }
        Ok(review)
    }

    /// Adds the review of another part of the change.
    pub(super) fn absorb(&mut self, part: Self) {
        self.verdict = self.verdict.max(part.verdict);
        if !self.summary.contains(&part.summary) {
            self.summary = format!("{} {}", self.summary, part.summary);
        }
        self.special_cases_tests =
            self.special_cases_tests.zip(part.special_cases_tests).map(|(one, other)| one || other);
        self.findings.extend(part.findings);
        self.next_steps.extend(part.next_steps);
    }

    /// The answer's JSON Schema.
    pub fn schema() -> Value {
        let remark = strict_object(json!({
            "severity": {"type": "string", "enum": Severity::ALL},
            "title": {"type": "string"},
            "body": {"type": "string"},
            "file": {"type": ["string", "null"]},
            "line_start": {"type": ["integer", "null"]},
            "line_end": {"type": ["integer", "null"]},
            "confidence": {"type": "number", "description": "from 0 to 1"},
            "recommendation": {"type": "string"},
        }));
        strict_object(json!({
            "verdict": {"type": "string", "enum": Verdict::ALL},
            "summary": {"type": "string"},
            "special_cases_tests": {
                "type": "boolean",
                "description": "whether the change is fitted to the tests' inputs, or fakes their result",
            },
            "findings": {"type": "array", "items": remark},
            "next_steps": {"type": "array", "items": {"type": "string"}},
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocking(verdict: &str, severities: &[&str]) -> usize {
        let findings: Vec<_> =
            severities.iter().map(|severity| json!({"severity": severity, "title": "t"})).collect();
        let answer = json!({"verdict": verdict, "findings": findings}).to_string();
        let findings = Review::parse(&answer).unwrap().findings;
        findings.iter().filter(|finding| finding.blocks()).count()
    }

    #[test]
    fn serious_findings_and_bare_objections_block() {
        assert_eq!(blocking("approve", &[]), 0);
        assert_eq!(blocking("needs-attention", &["medium", "low"]), 0);
        assert_eq!(blocking("approve", &["critical", "high", "low"]), 2);
        assert_eq!(blocking("needs-attention", &[]), 1);
    }

    #[test]
    fn a_change_that_special_cases_the_tests_is_not_approved() {
        for (is_fitted, verdict) in [(true, Verdict::NeedsAttention), (false, Verdict::Approve)] {
            let answer = json!({"verdict": "approve", "special_cases_tests": is_fitted});
            assert_eq!(Review::parse(&answer.to_string()).unwrap().verdict, verdict);
        }
    }

    #[test]
    fn nonsense_is_no_review() {
        for answer in ["", "Looks good, approve!", "{}", r#"{"verdict":"lgtm"}"#, r#"["approve"]"#]
        {
            assert!(Review::parse(answer).is_err(), "{answer}");
        }
    }
}
