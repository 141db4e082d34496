//! Environment variables: where code reads one, and where anything else names one.

use serde::{Deserialize, Serialize};

use super::{Source, distinct};
use crate::lang::Language;
use crate::sys::pattern::pattern;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub line: u32,
    pub name: String,
    /// It has a default, or is only tested.
    pub is_optional: bool,
}

pub fn read(source: &Source<'_>) -> Vec<Variable> {
    let read = match source.language {
        Language::Python => pattern!(
            r#"(?:environ\[|environ\.get\(|getenv\(|= config\(|= env\()\s*["']([A-Z][A-Z0-9_]+)["']\]?"#
        ),
        Language::Rust => pattern!(r#"(?:env|dotenvy?)::var\("([A-Z][A-Z0-9_]+)"\)"#),
        Language::Go => pattern!(r#"[eE]nv\("([A-Z][A-Z0-9_]+)"\)?"#),
        Language::Java => pattern!(r#"System\.getenv\("([A-Z][A-Z0-9_]+)"\)"#),
        _ => {
            pattern!(
                r#"(?:(?:process|import\.meta)\.env(?:\.|\[["'])|onfigService\.get\w*(?:<\w+>)?\(["'])([A-Z][A-Z0-9_]+)\b(?:["'][\])]?)?"#
            )
        }
    };
    (read.all(source.text))
        .filter(|(at, _)| source.runs(*at))
        .filter_map(|(at, [whole, name])| {
            let (before, after) = (source.before(at), source.after(at + whole.len()));
            let falls_back =
                pattern!(r"\A[\s)!]*(\|\||\?|&&|[=!]=|or\b|\.(unwrap_or|ok\(|is_|map))");
            let has_default =
                whole.contains('(') && !whole.ends_with(')') && after.starts_with(',');
            let is_tested = pattern!(r"\b(if|match)\b|!\z").is_in(before);
            let is_assigned = after.starts_with(" = ") || pattern!(r"(?i)set\z").is_in(before);
            (!is_assigned).then(|| Variable {
                line: source.line(at),
                name: name.to_owned(),
                is_optional: has_default || is_tested || falls_back.is_in(after),
            })
        })
        .chain(settings_fields(source))
        .collect()
}

/// Pydantic fills each field of a settings class from the variable of that name.
fn settings_fields(source: &Source<'_>) -> Vec<Variable> {
    if source.language != Language::Python
        || !source.text.contains("(BaseSettings):")
        || source.text.contains("env_prefix")
    {
        return Vec::new();
    }
    (pattern!(r"^class \w+\(BaseSettings\):\n(?:(?: [^\n]*)?\n)*").matches(source.text))
        .flat_map(|(start, class)| {
            pattern!(r"^    (\w+): \w+$").all(class).map(move |(at, [_, name])| Variable {
                line: source.line(start + at),
                name: name.to_uppercase(),
                is_optional: false,
            })
        })
        .collect()
}

pub fn named(text: &str) -> Vec<String> {
    distinct((pattern!("[A-Z][A-Z0-9_]{2,}").matches(text)).map(|(_, name)| name))
}
