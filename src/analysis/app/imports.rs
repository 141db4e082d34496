//! What JavaScript, Python and Rust code imports.

use serde::{Deserialize, Serialize};

use super::{Source, distinct};
use crate::lang::Language;
use crate::sys::pattern::pattern;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub line: u32,
    /// As written.
    pub name: String,
    /// Whether the project has to provide it: it is unconditional, more than a type, and not in a
    /// script that lists its own packages (PEP 723).
    pub is_needed: bool,
}

pub fn find(source: &Source<'_>) -> Vec<Import> {
    match source.language {
        Language::JavaScript => javascript(source),
        Language::Python => python(source),
        _ => Vec::new(),
    }
}

fn javascript(source: &Source<'_>) -> Vec<Import> {
    let import = pattern!(r#"(?:from|import|require|resolve)\s*\(?\s*["'][^"'\s]+["']"#);
    (import.matches(source.text))
        .filter_map(|(at, whole)| {
            let before = source.before(at);
            let is_statement = match whole.as_bytes() {
                [b'f', ..] => {
                    !whole.contains('(')
                        && pattern!(r"\A(import|export|\})").is_in(before)
                        && !before.contains("type ")
                        && !before.starts_with("} //")
                }
                [b'i', ..] => before.is_empty() && !whole.contains('('),
                _ => {
                    whole.starts_with("require")
                        && pattern!(r"\A(const|let|var) [^?|&>]*= *\z").is_in(before)
                }
            };
            Some(Import {
                line: source.line(at),
                name: whole.split(['"', '\'']).nth(1)?.to_owned(),
                is_needed: is_statement && source.runs(at),
            })
        })
        .collect()
}

/// Only those at the start of a line: an indented import is often an optional one.
fn python(source: &Source<'_>) -> Vec<Import> {
    let lists_its_own = pattern!(r"# /// script\s").is_in(source.text);
    (pattern!(r"^(?:from [\w.]+ import|import [\w.]+)").matches(source.text))
        .filter(|(at, _)| source.runs(*at))
        .filter_map(|(at, whole)| {
            Some(Import {
                line: source.line(at),
                name: whole.split(' ').nth(1)?.to_owned(),
                is_needed: !lists_its_own,
            })
        })
        .collect()
}

/// Enough to tell that a package is in use, and no more.
pub fn of_component(text: &str) -> Vec<Import> {
    let import = pattern!(
        r#"(?:(?:from|import|require|@use|@plugin)\s*(?:url)?\(?\s*["']~?|node_modules/)([^"'\s]+)"#
    );
    let names = distinct(import.all(text).map(|(_, [_, name])| name));
    let import = |name| Import { line: 1, name, is_needed: false };
    names.into_iter().map(import).collect()
}

pub fn crates(text: &str) -> Vec<String> {
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let roots = pattern!("::").matches(text).filter_map(|(at, _)| {
        let length = text.as_bytes()[..at].iter().rev().take_while(is_word).count();
        text.get(at - length..at)
    });
    let whole = (pattern!(r"(?:use|crate) [a-z]\w*(?:;| as )").matches(text))
        .filter_map(|(_, found)| found.split([' ', ';']).nth(1));
    distinct((roots.chain(whole)).filter(|word| word.starts_with(|c: char| c.is_ascii_lowercase())))
}
