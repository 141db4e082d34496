//! Parameters that a doc comment describes and the signature does not have.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lang::api::syntax::{Definition, Docs, Kind, Nodes};
use crate::lang::api::tree;
use crate::sys::words;

/// How far above a function its comment is looked for.
const LOOK_BACK: usize = 4_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StaleParameter {
    pub name: String,
    pub line: u32,
    pub function: String,
    pub function_line: u32,
}

pub(super) fn stale(nodes: Nodes<'_>, function: &Definition<'_>) -> Vec<StaleParameter> {
    let (documented, all_arguments) = match nodes.table.docs {
        Docs::Unread => (None, &[][..]),
        Docs::Docstring => (docstring(nodes, function), &[][..]),
        Docs::Tags { sigil, all_arguments } => (comment_above(function, sigil), all_arguments),
    };
    let (Some((first_line, documented)), Some(parameters)) = (documented, function.parameters)
    else {
        return Vec::new();
    };
    if documented.is_empty()
        || function.node.has_error()
        || tree::has(parameters, |part| nodes.kind(part) == Kind::Rest)
        || all_arguments.iter().any(|name| nodes.text(function.node).contains(name))
    {
        return Vec::new();
    }
    let declared = words::of(nodes.text(parameters)).map(|name| name.trim_matches('_'));
    let declared: HashSet<&str> = declared.collect();
    let missing =
        documented.into_iter().filter(|(_, name)| !declared.contains(name.trim_matches('_')));
    let stale = missing.map(|(offset, name)| StaleParameter {
        name: name.to_owned(),
        line: first_line + offset,
        function: function.name.to_owned(),
        function_line: tree::line(function.node),
    });
    stale.collect()
}

/// The first line of a comment, and the names that it documents by their line within it.
type Documented<'s> = (u32, Vec<(u32, &'s str)>);

fn comment_above<'s>(function: &Definition<'s>, sigil: Option<char>) -> Option<Documented<'s>> {
    let above = function.above;
    let above = &above[above.floor_char_boundary(above.len().saturating_sub(LOOK_BACK))..];
    above.trim_end().strip_suffix("*/")?;
    let comment = &above[above.rfind("/*")?..];
    // These describe the parameters of some other function.
    let is_foreign = ["@callback", "@typedef", "@overload", "@name ", "@method "];
    if !comment.starts_with("/**") || is_foreign.iter().any(|tag| comment.contains(tag)) {
        return None;
    }
    let names = (0..).zip(comment.lines()).filter_map(|(offset, line)| {
        let tag = line.trim_start_matches([' ', '\t', '/', '*']);
        let rest = tag.strip_prefix("@param ")?.trim_start();
        let rest = match sigil {
            Some(sigil) => rest.split_once(sigil).filter(|(kind, _)| !kind.contains(['(', '<']))?.1,
            None if rest.starts_with('{') => after_braces(rest)?,
            None => rest,
        };
        let name = rest.split_whitespace().next()?.trim_start_matches('[');
        Some((offset, as_name(name.split([']', '=']).next()?)?))
    });
    let height = comment.matches('\n').count() as u32;
    Some((tree::line(function.node).checked_sub(height)?, names.collect()))
}

fn after_braces(text: &str) -> Option<&str> {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    text.get(end + 1..)
}

/// Sphinx's `:param name:`, and the entries under Google's `Args:`.
fn docstring<'s>(nodes: Nodes<'s>, function: &Definition<'s>) -> Option<Documented<'s>> {
    let first = function.body.named_child(0)?.child(0);
    let string = first.filter(|first| nodes.kind(*first) == Kind::String)?;
    let mut names = Vec::new();
    // The indentation of the heading, and then of its first entry.
    let mut section: Option<(usize, Option<usize>)> = None;
    for (offset, line) in (0..).zip(nodes.text(string).lines()) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        section = section.filter(|(heading, _)| indent > *heading);
        let name = match (&mut section, text.split_once(':')) {
            (_, Some(("Args" | "Arguments", ""))) => {
                section = Some((indent, None));
                None
            }
            (_, Some(("", field))) => (field.strip_prefix("param "))
                .and_then(|rest| rest.split_once(':')?.0.split_whitespace().last()),
            (Some((_, entries)), Some((entry, _))) => {
                let is_entry = *entries.get_or_insert(indent) == indent;
                entry.split(" (").next().filter(|_| is_entry)
            }
            _ => None,
        };
        names.extend(name.and_then(as_name).map(|name| (offset, name)));
    }
    Some((tree::line(string), names))
}

/// A word with a capital is a type, or the first word of a description that names nothing.
fn as_name(word: &str) -> Option<&str> {
    let is_name = word.starts_with(|c: char| c.is_lowercase() || c == '_')
        && words::of(word).next() == Some(word)
        && !matches!(word, "the" | "a" | "an" | "this" | "self");
    is_name.then_some(word)
}
