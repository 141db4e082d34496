//! HTTP routes, as the common web frameworks declare them.

use serde::{Deserialize, Serialize};

use super::{Source, distinct};
use crate::lang::Language;
use crate::sys::pattern::pattern;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub line: u32,
    /// In capitals. Of several, the first that changes data.
    pub method: String,
    /// Without the router's prefix. `None` where the file's own path gives it, as in Next.js.
    pub path: Option<String>,
    /// Whether anything in the handler looks like a check of who is calling.
    pub is_guarded: bool,
    /// Whether the handler itself stores or deletes something.
    pub writes: bool,
}

pub fn find(source: &Source<'_>) -> Vec<Route> {
    let declaration = match source.language {
        Language::Python => {
            pattern!(r#"@\w+\.(get|post|put|patch|delete|route)\(\s*["'](/[^"'\n]*|)["']"#)
        }
        Language::Rust => {
            pattern!(r#"(?:#\[(get|post|put|patch|delete)|\.route)\(\s*"(/[^"\n]*)""#)
        }
        Language::Go => pattern!(
            r#"\.(GET|POST|PUT|PATCH|DELETE|Get|Post|Put|Patch|Delete|HandleFunc)\("(?:[A-Z]+ )?(/[^"\n]*)","#
        ),
        Language::Java => {
            pattern!(r#"@(Get|Post|Put|Patch|Delete)Mapping(?:\((?:\w+ *= *)?"([^"\n]*)")?"#)
        }
        _ => pattern!(
            r#"(?:app|[rR]outer|[rR]outes?)\.(get|post|put|patch|delete)\(\s*["'`](/[^"'`\n]*)["'`]\s*,"#,
            r"|export (?:async function|function|const) (GET|POST|PUT|PATCH|DELETE)\b",
        ),
    };
    let found: Vec<(usize, [&str; 4])> =
        (declaration.all(source.text)).filter(|(at, _)| source.runs(*at)).collect();
    let ends = (found.iter().skip(1).map(|(at, _)| *at)).chain([source.text.len()]);
    (found.iter().zip(ends))
        .map(|(&(at, [whole, verb, path, exported]), end)| {
            let handler = source.text.get(at + whole.len()..end).unwrap_or_default();
            let method = match verb {
                "" | "route" | "HandleFunc" if exported.is_empty() => {
                    pattern!(r"(?i)\b(POST|PUT|PATCH|DELETE)\b")
                        .first(source.after(at + whole.len()))
                        .map_or("GET", |[method]| method)
                }
                "" => exported,
                verb => verb,
            };
            Route {
                line: source.line(at),
                method: method.to_uppercase(),
                path: exported.is_empty().then(|| path.to_owned()),
                is_guarded: has_guard(source, at + whole.len(), handler),
                writes: writes(handler),
            }
        })
        .collect()
}

/// Any doubt counts as a guard. `author` and a database's `session` are none.
fn has_guard(source: &Source<'_>, start: usize, handler: &str) -> bool {
    let guard = pattern!(
        r"(?i)auth(?:[^o]|ori[sz])|token|jwt|login|logged|signed_?in|admin|protect|permi[st]|verif|",
        r"guard|_required|current_?user|get_?user|\breq(?:uest)?\.user|\bg\.user|secret|signature|",
        r"api_?key|cookie|role|middleware|user_dep|\w(?-i:Session)\(|session(?:\[|\??\.user|\.get\(.user)|",
        r"\b40[13]\b|\b(?-i:(?:with|require|ensure|check)[A-Z])|user\w*(?::[^=,\n]+)? *= *Depends|Security\(",
    );
    (guard.matches(handler)).any(|(at, _)| source.runs(start + at))
}

fn writes(handler: &str) -> bool {
    pattern!(
        r"\.(?:save|create|insert|update|upsert|delete|remove|destroy|commit|findByIdAnd|findOneAnd)\w*\(",
        r"|INSERT INTO|DELETE FROM|UPDATE \w+ SET",
    )
    .is_in(handler)
}

pub fn are_guarded_together(source: &Source<'_>) -> bool {
    match source.language {
        Language::Python => pattern!(
            r"before_(?:app_)?request|dependencies *= *[\[a-z]|add_middleware\(\s*\w*(?:Auth|JWT)|\.middleware\("
        )
        .is_in(source.text),
        Language::JavaScript => pattern!(
            r#"\.(?:use|all)\((?:\s*["'][^"'\n]*["']\s*,)?\s*[\w.]*"#,
            r"(?i:auth(?:enticat\w*|oriz\w*|middleware)?|jwt|token|protect|guard|logged_?in|login|verify\w*)\s*[,()]",
        )
        .is_in(source.text),
        _ => false,
    }
}

pub fn requested(text: &str) -> Vec<String> {
    let url = pattern!(r#"["'`}](?:http://[\w.:]+)?/[\w/{}$.:%-]*"#);
    distinct((url.matches(text)).filter_map(|(_, found)| found.get(1..)))
}
