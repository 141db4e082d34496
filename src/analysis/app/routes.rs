//! HTTP routes, and what their handlers do.

use serde::{Deserialize, Serialize};

use super::unquoted;
use crate::analysis::Model;
use crate::analysis::rules::Match;
use crate::sys::pattern::{Pattern, pattern};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub line: u32,
    /// In capitals. Of several, the first that changes data. It may be [`Self::ANY`].
    pub method: String,
    /// Without the router's prefix. `None` where the file's own path gives it, as in Next.js.
    pub path: Option<String>,
    /// The name that it ends with, which is its handler's if that is defined elsewhere.
    pub handler: Option<String>,
    /// Whether anything in the handler looks like a check of who is calling.
    pub is_guarded: bool,
    /// Whether the handler itself stores or deletes something.
    pub writes: bool,
}

impl Route {
    /// The method of a route that leaves it to the handler to tell methods apart.
    pub const ANY: &str = "ANY";

    pub fn changes_data(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | Self::ANY)
    }
}

/// A handler is taken to be all the code from its route's path to the next route.
pub fn read(model: &Model, routes: &[&Match<'_>]) -> Vec<Route> {
    let methods = pattern!(r"(?i)\b(POST|PUT|PATCH|DELETE|ANY)\b");
    let last_name = pattern!(r"(?:^|[,.(:\s])(\w+)[\s,)]*$");
    let writes = pattern!(
        r"\.(?:save|create|insert|update|upsert|delete|remove|destroy|commit|findByIdAnd|findOneAnd)\w*\(",
        r"|INSERT INTO|DELETE FROM|UPDATE \w+ SET",
    );
    let ends = routes.iter().skip(1).map(|next| next.bytes.start).chain([model.text.len()]);
    let route = |(found, end): (&&Match<'_>, usize)| {
        let start = found.span("PATH").map_or(0, |path| path.end).max(found.bytes.start);
        let handler = model.text.get(start..end).unwrap_or_default();
        let method = found.capture("METHOD").and_then(|code| methods.first(code));
        let named = found.capture("HANDLER").or_else(|| model.text.get(start..found.bytes.end));
        Route {
            line: found.line,
            method: method.map_or("GET", |[method]| method).to_uppercase(),
            path: unquoted(found, "PATH"),
            handler: named.and_then(|code| last_name.groups(code)).map(|[name]| name.to_owned()),
            is_guarded: has_guard(model, start, handler),
            writes: writes.is_in(handler),
        }
    };
    routes.iter().zip(ends).map(route).collect()
}

/// Any doubt counts as a guard. `author` and a database's `session` do not.
fn guard() -> &'static Pattern {
    pattern!(
        r"(?i)auth(?:[^o]|ori[sz])|token|jwt|login|logged|signed_?in|admin|protect|permi[st]|verif|",
        r"guard|_required|current_?user|get_?user|\breq(?:uest)?\.user|\bg\.user|secret|signature|",
        r"api_?key|cookie|role|middleware|user_dep|\w(?-i:Session)\(|session(?:\[|\??\.user|\.get\(.user)|",
        r"\b40[13]\b|\b(?-i:(?:with|require|ensure|check)[A-Z])|user\w*(?::[^=,\n]+)? *= *Depends|Security\(",
    )
}

/// Whether a line of a handler may check who is calling.
pub fn mentions_guard(line: &str) -> bool {
    guard().is_in(line)
}

/// Comments and strings check nothing.
fn has_guard(model: &Model, start: usize, handler: &str) -> bool {
    (guard().matches(handler))
        .filter_map(|(at, _)| model.node_at(&(start + at..start + at + 1)))
        .any(|node| !node.is_extra() && !node.kind().contains("string"))
}
