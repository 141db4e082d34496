//! One list of findings from the rules and several reviewers. Merging drops nobody's words.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Review, ReviewComment};
use crate::contract::{Finding, keywords};
use crate::sys::words;

pub const RULES: &str = "rules";
/// How far apart two findings on one fault may be. Reviewers cite the start of a statement, or its
/// middle.
const NEAR_LINES: u32 = 3;
const FILLER: &str =
    "the and that this with from when not for are can but its into has will was which should";

keywords! {
    pub enum Agreement {
        Agreed = "agreed",
        Lone = "lone",
    }
}

/// A finding, with who made it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MergedComment {
    /// The finding as worded by the source that rated it most severe.
    #[serde(flatten)]
    pub remark: ReviewComment,
    /// `rules`, or the names of reviewers.
    pub sources: Vec<String>,
    /// `None` for a rule's finding, and where only one reviewer answered.
    pub agreement: Option<Agreement>,
    /// The same finding as the other sources worded it, in the order of `sources`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<ReviewComment>,
}

/// Merges the findings, and sorts them with the most severe first.
pub fn merge(by_rules: &[ReviewComment], reviews: &[(&str, &Review)]) -> Vec<MergedComment> {
    let lone = |source: &str, remark: &ReviewComment, agreement| MergedComment {
        remark: remark.clone(),
        sources: vec![source.to_owned()],
        agreement,
        also: Vec::new(),
    };
    let mut points: Vec<MergedComment> = Vec::new();
    for &(name, review) in reviews {
        for remark in &review.findings {
            let others =
                points.iter_mut().filter(|point| !point.sources.iter().any(|by| by == name));
            let scored = others.filter_map(|point| Some((likeness(&point.remark, remark)?, point)));
            match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, point)) => point.join(name, remark),
                None => {
                    points.push(lone(name, remark, (reviews.len() > 1).then_some(Agreement::Lone)))
                }
            }
        }
    }
    points.extend(by_rules.iter().map(|remark| lone(RULES, remark, None)));
    points.sort_by_cached_key(|MergedComment { remark, agreement, .. }| {
        let is_agreed = *agreement == Some(Agreement::Agreed);
        (remark.severity, !is_agreed, remark.file.clone(), remark.line_start)
    });
    points
}

impl MergedComment {
    fn join(&mut self, source: &str, remark: &ReviewComment) {
        self.agreement = Some(Agreement::Agreed);
        if remark.severity < self.remark.severity {
            self.sources.insert(0, source.to_owned());
            self.also.insert(0, std::mem::replace(&mut self.remark, remark.clone()));
        } else {
            self.sources.push(source.to_owned());
            self.also.push(remark.clone());
        }
    }

    /// Converts it to a [`Finding`] whose detail has what each source said, for whoever has to fix
    /// it.
    pub fn to_finding(&self) -> Finding {
        let finding = self.remark.to_finding();
        let others = self.also.iter().map(|remark| format!("{}. {}", remark.title, remark.body));
        let detail = Vec::from_iter(finding.detail.clone().into_iter().chain(others));
        finding.with_detail(&detail.join("\n"))
    }

    /// Who found it, such as "codex and claude, agreed" or "rule tls-off".
    pub fn credit(&self) -> String {
        let by = match &self.remark.rule {
            Some(rule) => format!("rule {rule}"),
            None => self.sources.join(" and "),
        };
        let agreement =
            self.agreement.map(|agreement| format!(", {agreement}")).unwrap_or_default();
        let missing = (self.remark.place_exists == Some(false))
            .then_some(", cites a place that does not exist");
        format!("{by}{agreement}{}", missing.unwrap_or_default())
    }
}

/// How alike two findings are, or `None` unless they seem to be about one fault. A shared place
/// alone is not enough.
fn likeness(a: &ReviewComment, b: &ReviewComment) -> Option<f64> {
    if a.file != b.file {
        return None;
    }
    let titles = overlap(&a.title, &b.title);
    let [whole_a, whole_b] = [a, b].map(|remark| format!("{} {}", remark.title, remark.body));
    let whole = overlap(&whole_a, &whole_b).max(titles);
    let is_alike = match a.lines().zip(b.lines()) {
        Some((a, b)) => {
            a.0 <= b.1.saturating_add(NEAR_LINES)
                && b.0 <= a.1.saturating_add(NEAR_LINES)
                && whole >= 0.25
        }
        None => titles >= 0.6,
    };
    is_alike.then_some(whole)
}

/// The share of the shorter text's words that the other has too.
fn overlap(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|text| -> BTreeSet<String> {
        (words::of(&text.to_lowercase()))
            .filter(|word| word.len() > 2 && !words::listed(FILLER, word))
            // Words are cut short, so that "injected" matches "injection".
            .map(|word| word.chars().take(5).collect())
            .collect()
    });
    a.intersection(&b).count() as f64 / a.len().min(b.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn review(findings: &[(&str, u32, &str)]) -> Review {
        let findings = findings.iter().map(|(severity, line, title)| {
            json!({"severity": severity, "title": title, "file": "a.py", "line_start": line})
        });
        let answer = json!({"verdict": "approve", "findings": Vec::from_iter(findings)});
        Review::parse(&answer.to_string()).unwrap()
    }

    #[test]
    fn agreement_needs_the_same_place_and_the_same_subject() {
        let a = review(&[
            ("medium", 10, "The name is injected into the query"),
            ("low", 10, "Cursor is never closed"),
            ("low", 90, "Off by one"),
        ]);
        let b = review(&[
            ("high", 11, "SQL injection through name"),
            ("critical", 10, "Every row is deleted"),
            ("low", 40, "Off by one"),
        ]);
        let points = merge(&[], &[("a", &a), ("b", &b)]);
        let seen =
            points.iter().map(|point| format!("{} {}", point.remark.severity, point.credit()));
        assert_eq!(
            Vec::from_iter(seen),
            [
                "critical b, lone",
                "high b and a, agreed",
                "low a, lone",
                "low b, lone",
                "low a, lone"
            ]
        );
        assert_eq!(points[1].also, a.findings[..1]);
    }

    #[test]
    fn a_reviewer_does_not_agree_with_itself() {
        let twice = review(&[("low", 1, "Off by one"), ("low", 1, "Off by one")]);
        let points = merge(&[], &[("a", &twice)]);
        assert_eq!(Vec::from_iter(points.iter().map(|point| point.agreement)), [None, None]);
    }
}
