//! Reading the JSON that an agent ends with. No provider can be relied on to have checked it.

use itertools::chain;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Deserializer, Value, json};

use crate::contract::{Needs, Zone, keywords, secret};

keywords! {
    pub enum ReportStatus {
        Done = "done",
        Blocked = "blocked",
    }
}

/// An object's JSON Schema, in the strict form that model APIs ask for: every key is required, and
/// no other is allowed.
pub fn strict_object(properties: Value) -> Value {
    let required = Vec::from_iter(properties.as_object().into_iter().flat_map(|keys| keys.keys()));
    json!({"type": "object", "additionalProperties": false, "required": required, "properties": properties})
}

/// The worker's own account of its turn. It is shown to people and proves nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkerReport {
    pub status: ReportStatus,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub dead_ends: Vec<String>,
    #[serde(default)]
    pub risks: Vec<String>,
    /// What it could not do or could not check.
    #[serde(default)]
    pub not_done: Vec<String>,
    /// The commit subject that it proposes.
    #[serde(default)]
    pub subject: Option<String>,
    /// What a person has to answer before it can go on.
    #[serde(default)]
    pub question: Option<String>,
    #[serde(default)]
    pub needs: Needs,
}

impl WorkerReport {
    pub fn schema() -> Value {
        let list = json!({"type": "array", "items": {"type": "string"}});
        let status = json!({"type": "string", "enum": ReportStatus::ALL});
        let (text, text_or_null) = (json!({"type": "string"}), json!({"type": ["string", "null"]}));
        let needs = strict_object(json!({
            "write": list,
            "allow": {"type": "array", "items": {"type": "string", "enum": Zone::ALL}},
            "pass_env": list,
            "ports": {"type": "array", "items": {"type": "integer"}},
            "read": list,
            "network": {"type": "boolean"},
        }));
        strict_object(json!({
            "status": status,
            "summary": text,
            "dead_ends": list,
            "risks": list,
            "not_done": list,
            "subject": text_or_null,
            "question": text_or_null,
            "needs": needs,
        }))
    }

    pub fn parse(answer: &str) -> Option<Self> {
        parse_answer(answer).ok()
    }

    /// Its question. An agent that knows no such field ends its summary with a question mark.
    pub fn asks(&self) -> Option<&str> {
        let in_summary = Some(self.summary.trim()).filter(|summary| summary.ends_with('?'));
        self.question.as_deref().map(str::trim).filter(|asked| !asked.is_empty()).or(in_summary)
    }

    /// Masks secrets, since a report often quotes the commands that were run.
    pub fn masked(mut self) -> Self {
        let Self { summary, dead_ends, risks, not_done, subject, question, .. } = &mut self;
        for text in chain!([summary], dead_ends, risks, not_done, subject, question) {
            *text = secret::mask_command(text);
        }
        self
    }
}

/// The JSON object that the text ends with, fenced or not.
///
/// An object with words after it does not count: it may be a quotation from the code under review.
pub fn parse_answer<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let mut rest = text.trim_end();
    if rest.ends_with("```") {
        rest = rest.trim_end_matches('`').trim_end();
    }
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut values = Deserializer::from_str(rest).into_iter::<Value>();
        rest = match values.next() {
            Some(Ok(_)) if values.byte_offset() == rest.len() => {
                return serde_json::from_str(rest).map_err(|error| error.to_string());
            }
            Some(Ok(_)) => &rest[values.byte_offset()..],
            // The answer is truncated, and an object nested in it must not be taken for the whole.
            Some(Err(error)) if error.is_eof() => break,
            _ => &rest[1..],
        };
    }
    Err("the answer does not end with a JSON object".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    const DONE: &str = r#"{"status": "done", "summary": "a } and a {\"status\": \"blocked\"}"}"#;

    #[test]
    fn the_closing_object_is_the_answer() {
        for text in [
            DONE.to_owned(),
            format!("I tried {{\"status\": \"blocked\"}} and fn f() {{.\n{DONE}\n"),
            format!("Finished.\n```json\n{DONE}\n```\n"),
        ] {
            let status = WorkerReport::parse(&text).map(|report| report.status);
            assert_eq!(status, Some(ReportStatus::Done), "{text}");
        }
    }

    #[test]
    fn nothing_else_is() {
        for text in [
            String::new(),
            format!("The file says {DONE}, which I doubt."),
            format!("The file says `{DONE}`"),
            format!("```\n{DONE}\n```\nThat was a quotation."),
            format!("{{\"quoted\": {DONE}}}"),
            format!("{{\"status\": \"blocked\", \"cut short\": {DONE}"),
            format!("[{DONE}]"),
            r#"{"status": "nearly"}"#.to_owned(),
            r#"{"status": "blocked", "status": "done"}"#.to_owned(),
            "{\"a\":".repeat(200),
        ] {
            assert_eq!(WorkerReport::parse(&text), None, "{text}");
        }
    }

    #[test]
    fn the_schema_requires_exactly_the_fields_of_a_report() {
        let report = serde_json::to_value(WorkerReport::parse(DONE)).unwrap();
        let keys = |value: &Value| Value::from_iter(value.as_object().unwrap().keys().cloned());
        let schema = WorkerReport::schema();
        assert_eq!(keys(&schema["properties"]), keys(&report));
        assert_eq!(schema["required"], keys(&report));
    }
}
