//! Where outside input enters: routes, their handlers and callers, and parsers.

use std::collections::HashMap;

use itertools::Itertools;

use super::clue::{Clue, Kind, Span, place, quoted, words_of};
use super::source::{Defined, Source, Sources};
use crate::analysis::app::Route;
use crate::plan::detect::{excerpt, is_public};
use crate::sys::pattern::pattern;
use crate::sys::{path, words};

/// A function with fewer conditions only hands its input on.
const MIN_PARSER_BRANCHES: u32 = 2;

pub fn find(sources: &Sources) -> Vec<Clue> {
    let by_name = sources.functions_by_name();
    let mut clues = Vec::new();
    for (file, source) in sources.files.iter().enumerate() {
        let routes = &source.app.routes;
        let guarded = Vec::from_iter(routes.iter().filter(|route| route.is_guarded));
        let ends = routes.iter().skip(1).map(|next| next.line.saturating_sub(1));
        for (route, end) in routes.iter().zip(ends.chain([source.lines.len() as u32])) {
            let own = Span::from(file, route.line, end);
            let handler = named_handler(&by_name, source, file, route);
            let spans = Vec::from_iter([own].into_iter().chain(handler.map(Span::of)));
            if let Some(sibling) =
                guarded.first().filter(|_| lacks_guard(source, route, guarded.len()))
            {
                let text = format!(
                    "{} ({}) shows no check of the caller, unlike {} (line {}); see whether a \
                     stranger can use it.",
                    label(source, route),
                    place(&source.path, route.line),
                    label(source, sibling),
                    sibling.line,
                );
                clues.push(Clue { kind: Kind::Unguarded, spans: spans.clone(), text });
            }
            clues.push(Clue { kind: Kind::Route, spans, text: label(source, route) });
        }
        // Many frameworks list their routes elsewhere, so a handler shows only by reading a request.
        if routes.is_empty() {
            let readers = source.inputs.iter().map(|&line| (source.function_at(line), line));
            for (function, line) in readers.dedup_by(|a, b| a.0.is_some() && a.0 == b.0) {
                let (span, text) = match function {
                    Some(function) => {
                        (Span::around((file, function), line), quoted(&function.name))
                    }
                    None => (Span::from(file, line, line), format!("line {line}")),
                };
                clues.push(Clue { kind: Kind::Route, spans: vec![span], text });
            }
        }
    }
    clues.extend(sources.functions().filter_map(parser));
    clues.extend(callers(sources));
    clues
}

fn label(source: &Source, route: &Route) -> String {
    let path = route.path.as_deref().unwrap_or_else(|| path::parent(&source.path));
    format!("{} {}", route.method, excerpt(if path.is_empty() { "/" } else { path }, 60))
}

/// Many apps let anyone read, so a route that only reads stands out only if most others check.
fn lacks_guard(source: &Source, route: &Route, guarded: usize) -> bool {
    !route.is_guarded
        && !source.app.guards_routes
        && !is_public(&source.path, route)
        && (route.method != "GET" || guarded * 3 >= source.app.routes.len() * 2)
}

/// The function that a route's line names last, as in `post("/items", save)`.
fn named_handler<'a>(
    by_name: &HashMap<&str, Vec<Defined<'a>>>,
    source: &Source,
    file: usize,
    route: &Route,
) -> Option<Defined<'a>> {
    let [name] = pattern!(r",[^\x22']*?(\w+)\)+[;,]?$").groups(source.text(route.line))?;
    match by_name.get(name)?[..] {
        [only] => Some(only),
        ref several => several.iter().copied().find(|(other, _)| *other == file),
    }
}

fn parser((file, function): Defined<'_>) -> Option<Clue> {
    let parses = |word: &String| words::listed("parse decode deserialize unmarshal tokenize", word);
    if function.branches < MIN_PARSER_BRANCHES || !words_of(&function.name).iter().any(parses) {
        return None;
    }
    let name = quoted(&function.name);
    let text = format!("{name} parses input; try empty, malformed and boundary values.");
    Some(Clue { kind: Kind::Parser, spans: vec![Span::of((file, function))], text })
}

/// The code that names a route's address in a string, outside the files that have routes.
fn callers(sources: &Sources) -> Vec<Clue> {
    let mut by_address = HashMap::new();
    for source in &sources.files {
        for route in &source.app.routes {
            let folder = format!("/{}", path::parent(&source.path));
            let own = folder.find("/api/").map(|at| &folder[at..]);
            let Some(address) = route.path.as_deref().or(own).map(fixed_start) else { continue };
            by_address.entry(address.to_owned()).or_insert((source, route));
        }
    }
    if by_address.is_empty() {
        return Vec::new();
    }
    let mut clues = Vec::new();
    let clients = sources.files.iter().enumerate().filter(|(_, file)| file.app.routes.is_empty());
    for (file, source) in clients {
        for (line, code) in source.code() {
            let Some([url]) =
                pattern!(r#"(?:\(\s*|url: *)["'`](?:\$\{[\w.]+\}|http://[\w.:]+)?(/[\w/-]+)"#)
                    .groups(code)
            else {
                continue;
            };
            // A router may be mounted under a prefix, which its routes do not repeat.
            let url = url.trim_end_matches('/');
            let mut endings = url.match_indices('/').map(|(at, _)| &url[at..]);
            let Some((server, route)) = endings.find_map(|ending| by_address.get(ending)) else {
                continue;
            };
            let text = format!(
                "Line {line} calls {} ({}); check that both sides agree on fields and errors.",
                quoted(url),
                place(&server.path, route.line),
            );
            clues.push(Clue {
                kind: Kind::Caller,
                spans: vec![Span::from(file, line, line + 10)],
                text,
            });
        }
    }
    clues
}

/// An address up to its first parameter.
fn fixed_start(address: &str) -> &str {
    let end = address.find([':', '<', '{', '[', '*']).unwrap_or(address.len());
    address[..end].trim_end_matches('/')
}
