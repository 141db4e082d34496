//! Statements that dump a value, as people write them to see what is going on.

use serde::{Deserialize, Serialize};

use super::Source;
use crate::lang::Language;
use crate::sys::pattern::pattern;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Print {
    pub line: u32,
    /// The variable or field that is printed.
    pub value: String,
}

pub fn find(source: &Source<'_>) -> Vec<Print> {
    let call = match source.language {
        Language::Python => pattern!(r"print\("),
        Language::Rust => pattern!(r"dbg!\("),
        Language::Go => pattern!(r"fmt\.Println\("),
        Language::Java => pattern!(r"System\.out\.println\("),
        _ => pattern!(r"console\.log\("),
    };
    (call.matches(source.text))
        .filter(|(at, _)| source.before(*at).trim().is_empty())
        .filter_map(|(at, call)| {
            // A value alone or after a short label. A sentence with a value in it is a log line.
            let dump = pattern!(
                r#"\A(?:["'][^"']{0,32}["'] *[,+] *)?[&{ ]*([a-zA-Z_][\w.?]*)(?:, *[\w.]+)*[ }]*\);?\s*\z"#,
                r#"|\A(?:f["']|`)[\w ]{0,20}[:=] *\$?\{([\w.]+)\}["'`]\);?\s*\z"#,
            );
            let [whole, plain, formatted] = dump.first(source.after(at + call.len()))?;
            let value = format!("{plain}{formatted}");
            let is_report = pattern!(r"(?i)\A(e|ex|exc)(\.|\z)|message|msg|port\z|host\z|reason");
            let is_failure = pattern!(r"(?i)err|exception|fail").is_in(whole);
(!is_failure && !is_report.is_in(&value) && source.runs(at)).then(|| Print {
                line: source.line(at),
                value,
            })
        })
        .collect()
}
