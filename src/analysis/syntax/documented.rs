//! Parameters that a doc comment describes and the signature does not have.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use crate::lang::Language;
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

/// `item` is where the function is named, and `definition` holds its parameters and body.
pub(super) fn stale(
    language: Language,
    source: &str,
    item: Node<'_>,
    definition: Node<'_>,
    function: &str,
) -> Vec<StaleParameter> {
    let found = || {
        let (first_line, documented) = match language {
            Language::Python => docstring(definition, source)?,
            Language::Rust | Language::Go => return None,
            _ => comment_above(item, source)?,
        };
        let parameters = (definition.child_by_field_name("parameters"))
            .or_else(|| definition.child_by_field_name("parameter"))?;
        let parameters = tree::text(parameters, source);
        // These take arguments under names that the signature does not show.
        let open_ended = match language {
            Language::Python => parameters.contains('*'),
            Language::Java => false,
            _ => {
                parameters.contains(['{', '[']) && takes_pattern(definition)
                    || parameters.contains("...")
                    || tree::text(definition, source).contains("arguments")
            }
        };
        if documented.is_empty() || open_ended || definition.has_error() {
            return None;
        }
        let bare = |name: &'_ str| name.trim_matches('_').to_owned();
        let declared: HashSet<String> = words::of(parameters).map(bare).collect();
        let missing = (documented.into_iter()).filter(|(_, name)| !declared.contains(&bare(name)));
        let stale = missing.map(|(offset, name)| StaleParameter {
            name: name.to_owned(),
            line: first_line + offset,
            function: function.to_owned(),
            function_line: tree::line(item),
        });
        Some(stale.collect())
    };
    found().unwrap_or_default()
}

/// The first line of a comment, and the names that it documents by their line within it.
type Documented<'s> = (u32, Vec<(u32, &'s str)>);

fn takes_pattern(definition: Node<'_>) -> bool {
    let is_pattern = |kind: &str| matches!(kind, "object_pattern" | "array_pattern");
    (definition.child_by_field_name("parameters"))
        .is_some_and(|child| tree::has_kind(child, is_pattern))
}

fn comment_above<'s>(item: Node<'_>, source: &'s str) -> Option<Documented<'s>> {
    let line_start = item.start_byte() - item.start_position().column;
    let from = source.floor_char_boundary(line_start.saturating_sub(LOOK_BACK));
    let above = source.get(from..line_start)?;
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
        let rest = if rest.starts_with('{') { after_braces(rest)? } else { rest };
        let name = rest.split_whitespace().next()?.trim_start_matches('[');
        Some((offset, as_name(name.split([']', '=']).next()?)?))
    });
    let height = comment.matches('\n').count() as u32;
    Some((tree::line(item).checked_sub(height)?, names.collect()))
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
fn docstring<'s>(definition: Node<'_>, source: &'s str) -> Option<Documented<'s>> {
    let first = definition.child_by_field_name("body")?.named_child(0)?;
    let string = first.child(0).filter(|child| child.kind() == "string")?;
    let mut names = Vec::new();
    // The indentation of the heading, and then of its first entry.
    let mut section: Option<(usize, Option<usize>)> = None;
    for (offset, line) in (0..).zip(tree::text(string, source).lines()) {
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

/// With a capital it is a type, or the first word of a description that names nothing.
fn as_name(word: &str) -> Option<&str> {
    let is_name = word.starts_with(|c: char| c.is_lowercase() || c == '_')
        && words::of(word).next() == Some(word)
        && !matches!(word, "the" | "a" | "an" | "this" | "self");
    is_name.then_some(word)
}
