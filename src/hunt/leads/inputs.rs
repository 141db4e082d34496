//! Where outside input enters apart from routes: readers of requests, parsers, and callers of routes.

use std::collections::HashMap;

use itertools::Itertools;

use super::clue::{Clue, Kind, Span, place, quoted, words_of};
use super::routes::{address, declared};
use super::source::{Defined, Source, Sources};
use crate::sys::pattern::pattern;
use crate::sys::words;

/// A function with fewer conditions only hands its input on.
const MIN_PARSER_BRANCHES: u32 = 2;

pub fn find(sources: &Sources) -> Vec<Clue> {
    let mut clues = Vec::from_iter(sources.files.iter().enumerate().flat_map(requests));
    clues.extend(sources.functions().filter_map(parser));
    clues.extend(callers(sources));
    clues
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
