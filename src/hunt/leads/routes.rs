//! HTTP routes with their handlers, and those of them that lack a check which their siblings have.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::clue::{Clue, Kind, Span, place};
use super::source::{Source, Sources};
use crate::analysis::Files;
use crate::analysis::app::{Route, mentions_guard};
use crate::lang::api::build::all_planning;
use crate::lang::names;
use crate::plan::detect::{excerpt, is_public};
use crate::sys::path;
use crate::sys::pattern::pattern;

/// A route, and the file that declares it.
pub type Declared<'a> = (&'a Source, &'a Route);

/// A route with the code that serves it.
struct Served<'a> {
    source: &'a Source,
    route: &'a Route,
    spans: Vec<Span>,
    /// `None` for a route that is public by its nature, or of whose handler nothing is known.
    checks_caller: Option<bool>,
}

pub fn find(sources: &Sources, files: &Files) -> Vec<Clue> {
    let served = served(sources);
    // Which routes a central check covers is decided when the app runs, so it may cover any.
    let is_central = |source: &&Source| {
        source.app.guards_routes
            || all_planning().any(|planning| (planning.guards_api)(files, &source.path))
    };
    let central = sources.files.iter().filter(is_central);
    let guarded_languages: HashSet<_> = central.map(|file| names::written_in(&file.path)).collect();
    let guarded = served.iter().filter(|served| served.checks_caller == Some(true));
    let by_family: HashMap<_, _> = guarded.map(|served| (served.family(), served)).collect();

    let mut clues = Vec::new();
    for of_file in served.chunk_by(|a, b| a.source.path == b.source.path) {
        let guarded = of_file.iter().filter(|served| served.checks_caller == Some(true));
        let guarded = Vec::from_iter(guarded);
        // Many apps let anyone read, so a route that only reads stands out only if most others check.
        let most_check = guarded.len() * 3 >= of_file.len() * 2;
        for served in of_file {
            let stands_out = served.checks_caller == Some(false)
                && (served.route.changes_data() || most_check)
                && !guarded_languages.contains(&names::written_in(&served.source.path));
            let sibling = guarded.first().or_else(|| by_family.get(served.family()));
            if let Some(sibling) = sibling.filter(|_| stands_out) {
                let [route, sibling] = [served, sibling].map(|served| {
                    let place = place(&served.source.path, served.route.line);
                    format!("{} ({place})", served.label())
                });
                let text = format!(
                    "{route} shows no check of the caller, unlike {sibling}; see whether a stranger can use it."
                );
                clues.push(Clue { kind: Kind::Unguarded, spans: served.spans.clone(), text });
            }
            clues.push(Clue {
                kind: Kind::Route,
                spans: served.spans.clone(),
                text: served.label(),
            });
        }
    }
    clues
}

pub fn declared(sources: &Sources) -> impl Iterator<Item = Declared<'_>> {
    (sources.files.iter())
        .flat_map(|source| source.app.routes.iter().map(move |route| (source, route)))
}

pub fn address<'a>(source: &'a Source, route: &'a Route) -> &'a str {
    let folder = path::parent(&source.path);
    route.path.as_deref().unwrap_or_else(|| &folder[folder.find('/').unwrap_or(0)..])
}

fn served(sources: &Sources) -> Vec<Served<'_>> {
    let handlers = handlers(sources);
    let mut served = Vec::new();
    for (file, source) in sources.files.iter().enumerate() {
        let routes = &source.app.routes;
        let ends = routes.iter().skip(1).map(|next| next.line.saturating_sub(1));
        for (route, end) in routes.iter().zip(ends.chain([source.lines.len() as u32])) {
            let named = route.handler.as_deref().and_then(|name| handlers.get(name));
            let handler = named.and_then(|named| nearest(sources, &source.path, named));
            let checks = route.is_guarded || handler.is_some_and(|span| has_guard(sources, span));
            // A route for signing in speaks of tokens and sessions without checking any.
            let is_known = !is_public(&source.path, route)
                && (checks || handler.is_some() || route.method != Route::ANY);
            let spans = [Span::from(file, route.line, end)].into_iter().chain(handler).collect();
            served.push(Served { source, route, spans, checks_caller: is_known.then_some(checks) });
        }
    }
    served
}

/// The functions and classes that routes name.
fn handlers(sources: &Sources) -> HashMap<&str, Vec<Span>> {
    let names = declared(sources).filter_map(|(_, route)| route.handler.as_deref());
    let names: HashSet<&str> = names.collect();
    if names.is_empty() {
        return HashMap::new();
    }
    let functions = sources.functions().map(|found| (found.1.name.as_str(), Span::of(found)));
    let classes = sources.files.iter().enumerate().flat_map(|(file, source)| {
        let is_outermost = |(_, line): &(u32, &String)| line.starts_with(char::is_alphabetic);
        let starts = (1..).zip(source.lines.iter().map(|line| &line.text)).filter(is_outermost);
        let starts = starts.map(|(at, line)| (at, line.as_str()));
        let pairs = starts.chain([(source.lines.len() as u32 + 1, "")]).tuple_windows();
        pairs.filter_map(move |((start, line), (next, _))| {
            let [name] = pattern!(r"^class (\w+)").groups(line)?;
            Some((name, Span::from(file, start, next - 1)))
        })
    });
    functions.chain(classes).filter(|(name, _)| names.contains(name)).into_group_map()
}

/// Of the handlers with one name, the one in the route's file, or else in its folder, or anywhere.
fn nearest(sources: &Sources, route_file: &str, named: &[Span]) -> Option<Span> {
    let distance = |span: &&Span| {
        let file = &sources.files[span.file].path;
        (file != route_file, path::parent(file) != path::parent(route_file))
    };
    named.iter().min_set_by_key(distance).into_iter().copied().exactly_one().ok()
}

/// Decorators count too, and they are the lines that touch a handler from above.
fn has_guard(sources: &Sources, handler: Span) -> bool {
    let source = &sources.files[handler.file];
    let above = (1..handler.start).rev().map(|line| source.text(line));
    let own = (handler.start..=handler.end).map(|line| source.text(line));
    above.take_while(|line| line.starts_with('@')).chain(own).any(mentions_guard)
}

impl<'a> Served<'a> {
    /// The folder of its siblings. Routes whose files give their addresses are all siblings.
    fn family(&self) -> &'a str {
        if self.route.path.is_some() { path::parent(&self.source.path) } else { "/" }
    }

    fn label(&self) -> String {
        let address = address(self.source, self.route);
        let address = excerpt(if address.is_empty() { "/" } else { address }, 60);
        format!("{} {address}", self.route.method)
    }
}
