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

/// A route, and the file that declares it.
type Declared<'a> = (&'a Source, &'a Route);

pub fn find(sources: &Sources) -> Vec<Clue> {
    let mut clues = routes(sources);
    clues.extend(sources.files.iter().enumerate().flat_map(requests));
    clues.extend(sources.functions().filter_map(parser));
    clues.extend(callers(sources));
    clues
}

fn routes(sources: &Sources) -> Vec<Clue> {
    let (by_name, guarded_by_folder) = (sources.functions_by_name(), guarded_by_folder(sources));
    let mut clues = Vec::new();
    for (file, source) in sources.files.iter().enumerate() {
        let routes = &source.app.routes;
        let guarded = Vec::from_iter(routes.iter().filter(|route| checks_caller(source, route)));
        let ends = routes.iter().skip(1).map(|next| next.line.saturating_sub(1));
        for (route, end) in routes.iter().zip(ends.chain([source.lines.len() as u32])) {
            let own = Span::from(file, route.line, end);
            let handler = named_handler(&by_name, source, file, route);
            let spans = Vec::from_iter([own].into_iter().chain(handler.map(Span::of)));
            let in_file = guarded.first().map(|sibling| (source, *sibling));
            let sibling = in_file.or_else(|| guarded_by_folder.get(family(source, route)).copied());
            if let Some(sibling) = sibling.filter(|_| lacks_guard(source, route, guarded.len())) {
                let [route, sibling] = [(source, route), sibling].map(|(source, route)| {
                    format!("{} ({})", label(source, route), place(&source.path, route.line))
                });
                let text = format!(
                    "{route} shows no check of the caller, unlike {sibling}; see whether a stranger can use it."
                );
                clues.push(Clue { kind: Kind::Unguarded, spans: spans.clone(), text });
            }
            clues.push(Clue { kind: Kind::Route, spans, text: label(source, route) });
        }
    }
    clues
}

/// One route in each folder that checks its caller. There are none where a check stands in front
/// of many routes, since a whole file may then be mounted behind it.
fn guarded_by_folder(sources: &Sources) -> HashMap<&str, Declared<'_>> {
    if sources.files.iter().any(|source| source.app.guards_routes) {
        return HashMap::new();
    }
    let guarded = declared(sources).filter(|(source, route)| checks_caller(source, route));
    guarded.map(|(source, route)| (family(source, route), (source, route))).collect()
}

fn declared(sources: &Sources) -> impl Iterator<Item = Declared<'_>> {
    sources
        .files
        .iter()
        .flat_map(|source| source.app.routes.iter().map(move |route| (source, route)))
}

/// The folder of a route's siblings. Routes whose files give their addresses are all siblings.
fn family<'a>(source: &'a Source, route: &Route) -> &'a str {
    if route.path.is_some() { path::parent(&source.path) } else { "/" }
}

fn address<'a>(source: &'a Source, route: &'a Route) -> &'a str {
    let folder = path::parent(&source.path);
    route.path.as_deref().unwrap_or_else(|| &folder[folder.find('/').unwrap_or(0)..])
}

fn label(source: &Source, route: &Route) -> String {
    let address = address(source, route);
    format!("{} {}", route.method, excerpt(if address.is_empty() { "/" } else { address }, 60))
}

/// A route for signing in speaks of tokens and sessions without checking any.
fn checks_caller(source: &Source, route: &Route) -> bool {
    route.is_guarded && !is_public(&source.path, route)
}

/// Many apps let anyone read, so a route that only reads stands out only if most others check.
fn lacks_guard(source: &Source, route: &Route, guarded: usize) -> bool {
    !route.is_guarded
        && !source.app.guards_routes
        && !is_public(&source.path, route)
        && (route.method != "GET" || guarded * 3 >= source.app.routes.len() * 2)
}

/// Many frameworks list their routes elsewhere, so a handler shows only by reading a request.
fn requests((file, source): (usize, &Source)) -> impl Iterator<Item = Clue> {
    let inputs = source.inputs.iter().filter(|_| source.app.routes.is_empty());
    let readers = inputs.map(|(line, code)| (source.function_at(*line), *line, code));
    readers.dedup_by(|a, b| a.0.is_some() && a.0 == b.0).map(move |(function, line, code)| {
        let (span, name) = match function {
            Some(function) => (Span::around((file, function), line), &function.name),
            None => (Span::from(file, line, line), code),
        };
        Clue { kind: Kind::Request, spans: vec![span], text: quoted(name) }
    })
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
    for (source, route) in declared(sources) {
        let address = address(source, route);
        let own = address.find("/api/").filter(|_| route.path.is_none()).unwrap_or(0);
        by_address.entry(fixed_start(&address[own..])).or_insert((source, route));
    }
    by_address.retain(|address, _| address.len() > 1);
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
    &address[..end]
}
