//! A review as SARIF 2.1.0, for code scanning and editors.

use serde_json::{Value, json};
use url::Url;

use crate::contract::Severity;
use crate::job::Report;
use crate::review::MergedComment;
use crate::run::Status;

/// The rule of every finding that a model made.
const BY_A_MODEL: &str = "model-review";

pub fn sarif(report: &Report) -> Value {
    let comments = report.reviewed.iter().flat_map(|reviewed| &reviewed.findings);
    let mut rules: Vec<Value> = Vec::new();
    for comment in comments.clone() {
        let id = rule_of(comment);
        let title = if id == BY_A_MODEL { "A reviewer's finding" } else { &comment.remark.title };
        if !rules.iter().any(|rule| rule["id"] == id) {
            rules.push(json!({"id": id, "shortDescription": {"text": title}}));
        }
    }
    let errors = (report.failure.iter())
        .map(|failure| json!({"level": "error", "message": {"text": failure.error}}));
    json!({
        "version": "2.1.0",
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "runs": [{
            "tool": {"driver": {"name": "selfdex", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": report.status == Status::Completed,
                "toolExecutionNotifications": Value::from_iter(errors),
            }],
            "results": Value::from_iter(comments.map(result)),
            "properties": {
                "verdict": report.verdict(),
                "summary": report.reviewed.as_ref().map(|reviewed| &reviewed.summary),
            },
        }],
    })
}

fn rule_of(comment: &MergedComment) -> &str {
    comment.remark.rule.as_deref().unwrap_or(BY_A_MODEL)
}

fn result(comment: &MergedComment) -> Value {
    let remark = &comment.remark;
    // A viewer would fail to open a place that does not exist.
    let file = remark.file.as_ref().filter(|_| remark.place_exists == Some(true));
    let missing = remark.place().filter(|_| file.is_none());
    let missing = missing.map(|place| format!("It cites {place}, which does not exist."));
    let parts =
        [Some(&remark.title), Some(&remark.body), remark.recommendation.as_ref(), missing.as_ref()];
    let parts = parts.into_iter().flatten().filter(|part| !part.is_empty());
    let location = file.map(|file| {
        let (first, last) = remark.lines().unwrap_or((1, 1));
        json!({"physicalLocation": {
            "artifactLocation": {"uri": uri(file), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": first, "endLine": last},
        }})
    });
    json!({
        "ruleId": rule_of(comment),
        "level": match remark.severity {
            Severity::Critical | Severity::High => "error",
            Severity::Medium => "warning",
            Severity::Low => "note",
        },
        "message": {"text": Vec::from_iter(parts.map(String::as_str)).join("\n")},
        "locations": Value::from_iter(location),
        "properties": {
            "severity": remark.severity,
            "confidence": remark.confidence,
            "sources": comment.sources,
            "agreement": comment.agreement,
        },
    })
}

fn uri(file: &str) -> String {
    let url = Url::from_file_path(format!("/{file}"));
    let path = url.as_ref().map_or(file, |url| &url.path()[1..]);
    // The `url` crate leaves these as they are, and a relative reference may not.
    path.replace('[', "%5B").replace(']', "%5D").replace(':', "%3A")
}
