//! SARIF 2.1, and the captured output of commands. `serde_json` stops at 128 levels of nesting.

use std::collections::HashMap;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Alert, FailedCommand, Level, Signals};

#[derive(Deserialize)]
struct Report {
    runs: Option<Vec<Run>>,
    results: Option<Vec<Captured>>,
}

#[derive(Deserialize)]
struct Run {
    tool: Tool,
    results: Option<Vec<Outcome>>,
    #[serde(default)]
    artifacts: Vec<Artifact>,
}

#[derive(Deserialize)]
struct Tool {
    driver: Component,
    #[serde(default)]
    extensions: Vec<Component>,
}

#[derive(Deserialize)]
struct Component {
    name: String,
    #[serde(default)]
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: String,
    default_configuration: Option<Configuration>,
    #[serde(default)]
    properties: HashMap<String, Value>,
}

#[derive(Deserialize)]
struct Configuration {
    level: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    rule_id: Option<String>,
    rule_index: Option<i64>,
    kind: Option<String>,
    level: Option<String>,
    baseline_state: Option<String>,
    message: Message,
    locations: Option<Vec<Location>>,
    suppressions: Option<Vec<Suppression>>,
}

#[derive(Deserialize)]
struct Message {
    text: Option<String>,
}

#[derive(Deserialize)]
struct Suppression {
    status: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: Option<Physical>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Physical {
    artifact_location: Option<Address>,
    region: Option<Region>,
}

#[derive(Deserialize)]
struct Artifact {
    location: Option<Address>,
}

#[derive(Deserialize)]
struct Address {
    uri: Option<String>,
    index: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: Option<u32>,
}

/// The captured output of one command. Its `command` field is never read.
#[derive(Deserialize)]
struct Captured {
    tool: String,
    exit_code: Option<i64>,
    /// Text, or JSON that was parsed before it was stored.
    #[serde(default)]
    stdout: Value,
    stderr: Option<String>,
}

pub fn read(text: &str, signals: &mut Signals) -> Result<()> {
    let report: Report = serde_json::from_str(text)?;
    match (report.runs, report.results) {
        (Some(runs), _) => signals.alerts.extend(runs.iter().flat_map(Run::alerts)),
        (None, Some(results)) => results.into_iter().for_each(|result| result.add_to(signals)),
        (None, None) => bail!("it has neither `runs` nor `results`"),
    }
    Ok(())
}

impl Run {
    fn alerts(&self) -> Vec<Alert> {
        let driver = &self.tool.driver;
        let components = self.tool.extensions.iter().chain([driver]);
        let rules: HashMap<&str, &Rule> = (components.flat_map(|component| &component.rules))
            .map(|rule| (&*rule.id, rule))
            .collect();
        let alert = |outcome: &Outcome| {
            let rule = match &outcome.rule_id {
                Some(id) => rules.get(id.as_str()).copied(),
                None => at(&driver.rules, outcome.rule_index),
            };
            let mut locations = outcome.locations.iter().flatten();
            let place = locations.find_map(|location| location.physical_location.as_ref());
            let id = outcome.rule_id.clone().or(rule.map(|rule| rule.id.clone()));
            let path = place.and_then(|place| self.path(place.artifact_location.as_ref()?));
            Alert {
                tool: driver.name.clone(),
                rule: id.unwrap_or_default(),
                level: outcome.level(rule),
                path: path.unwrap_or_default(),
                line: place.and_then(|place| place.region.as_ref()?.start_line),
                message: outcome.message.text.clone().unwrap_or_default(),
            }
        };
        self.results.iter().flatten().filter(|outcome| outcome.stands()).map(alert).collect()
    }

    fn path(&self, address: &Address) -> Option<String> {
        let listed = || at(&self.artifacts, address.index)?.location.as_ref()?.uri.as_ref();
        let uri = address.uri.as_ref().or_else(listed)?;
        let path = Url::parse("file:///").ok()?.join(uri).ok()?.to_file_path();
        let path = path.map_or(uri.clone(), |path| path.to_string_lossy().into_owned());
        Some(path.trim_start_matches('/').to_owned())
    }
}

fn at<T>(list: &[T], index: Option<i64>) -> Option<&T> {
    list.get(usize::try_from(index?).ok()?)
}

impl Outcome {
    fn stands(&self) -> bool {
        let holds = |suppression: &Suppression| {
            suppression.status.as_deref().is_none_or(|status| status == "accepted")
        };
        self.kind.as_deref().is_none_or(|kind| kind == "fail")
            && self.baseline_state.as_deref() != Some("absent")
            && !self.suppressions.iter().flatten().any(holds)
    }

    fn level(&self, rule: Option<&Rule>) -> Level {
        let severity = rule.and_then(|rule| rule.properties.get("security-severity"));
        let severity = severity
            .and_then(|severity| severity.as_f64().or_else(|| severity.as_str()?.parse().ok()));
        let default = || rule?.default_configuration.as_ref()?.level.as_deref();
        match self.level.as_deref().or_else(default) {
            _ if severity.is_some_and(|severity| severity >= 7.0) => Level::Dangerous,
            Some("error") => Level::Error,
            Some("note" | "none") => Level::Note,
            _ => Level::Warning,
        }
    }
}

impl Captured {
    fn add_to(self, signals: &mut Signals) {
        let stdout = match self.stdout {
            Value::String(text) => text,
            Value::Null => String::new(),
            parsed => parsed.to_string(),
        };
        if let Ok(Report { runs: Some(runs), .. }) = serde_json::from_str(&stdout) {
            return signals.alerts.extend(runs.iter().flat_map(Run::alerts));
        } else if !stdout.trim_start().starts_with('{') && signals.add(&stdout).is_ok() {
            return;
        }
        let known = signals.alerts.len();
        if let Ok(json) = serde_json::from_str(&stdout) {
            diagnostics(&self.tool, &json, None, &mut signals.alerts);
        }
        if signals.alerts.len() == known && self.exit_code.is_some_and(|code| code != 0) {
            signals.commands.push(FailedCommand {
                output: format!("{stdout}\n{}", self.stderr.unwrap_or_default()),
                tool: self.tool,
            });
        }
    }
}

/// Collects alerts from a linter's own JSON. The formats differ only in their keys: an alert is an
/// object with a message and a line, in or under one that names a file.
fn diagnostics(tool: &str, json: &Value, file: Option<&str>, alerts: &mut Vec<Alert>) {
    let at = |pointer: &str| json.pointer(pointer).filter(|value| !value.is_null());
    let first = |pointers: &str| pointers.split(' ').find_map(at);
    let text = |pointers| first(pointers).and_then(Value::as_str);
    let file = text("/filename /filePath /path /file /File /Pos/Filename").or(file);
    let line = first("/line /location/row /start/line /line_number /StartLine /Pos/Line")
        .and_then(Value::as_u64);
    let message = text("/message /extra/message /issue_text /Description /Text");
    if let (Some(path), Some(line), Some(message)) = (file, line, message) {
        let severity = first("/severity /extra/severity /issue_severity")
            .map(|value| value.to_string().to_lowercase());
        return alerts.push(Alert {
            tool: tool.to_owned(),
            rule: text("/ruleId /check_id /test_id /RuleID /FromLinter /code")
                .unwrap_or_default()
                .to_owned(),
            level: match severity.as_deref().map(|severity| severity.trim_matches('"')) {
                Some("error" | "high" | "critical" | "2") => Level::Error,
                Some("info" | "note" | "low") => Level::Note,
                _ => Level::Warning,
            },
            path: path.to_owned(),
            line: line.try_into().ok(),
            message: message.to_owned(),
        });
    }
    let fields = json.as_object().into_iter().flat_map(|object| object.values());
    for inner in fields.chain(json.as_array().into_iter().flatten()) {
        diagnostics(tool, inner, file, alerts);
    }
}
