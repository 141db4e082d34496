//! Strings that code puts together, in any language: their fixed text and the values that are
//! interpolated.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use crate::lang::api::tree::{children, text};
use crate::sys::pattern::pattern;

/// Stands for a value in [`StringParts::text`].
pub const PLACEHOLDER: char = '\0';
/// How many variables in a row are followed back to their values.
const MAX_HOPS: u32 = 3;
const MAX_PIECES: usize = 256;
/// How many of a variable's latest assignments are looked at.
const MAX_VALUES: usize = 8;

#[derive(Default)]
pub struct StringParts<'t> {
    pub text: String,
    pub interpolations: Vec<Interpolation<'t>>,
}

#[derive(Clone, Copy)]
pub struct Interpolation<'t> {
    pub code: &'t str,
    node: Option<Node<'t>>,
    /// Its byte offset in the file.
    at: usize,
}

/// A file, and the values that have been assigned to each variable so far.
pub struct Strings<'t> {
    pub source: &'t str,
    values: HashMap<&'t str, Vec<(Range<usize>, Node<'t>)>>,
}

impl<'t> StringParts<'t> {
    /// Each interpolated value, with the text before and after it.
    pub fn places(&self) -> impl Iterator<Item = (&str, Interpolation<'t>, &str)> {
        let offsets = self.text.match_indices(PLACEHOLDER).map(|(at, _)| at);
        (offsets.zip(&self.interpolations))
            .map(|(at, &interpolation)| (&self.text[..at], interpolation, &self.text[at + 1..]))
    }

    pub fn has_text(&self) -> bool {
        self.text.chars().any(|c| c != PLACEHOLDER)
    }

    fn push(&mut self, interpolation: Interpolation<'t>) {
        self.text.push(PLACEHOLDER);
        self.interpolations.push(interpolation);
    }
}

impl<'t> Strings<'t> {
    pub fn new(source: &'t str) -> Self {
        let values = HashMap::new();
        Self { source, values }
    }

    pub fn field(&self, node: Node<'t>, name: &str) -> &'t str {
        (node.child_by_field_name(name)).map_or("", |child| text(child, self.source))
    }

    /// `scope` is the function around the assignment.
    pub fn assign(&mut self, name: &'t str, value: Node<'t>, scope: Range<usize>) {
        self.values.entry(name).or_default().push((scope, value));
    }

    pub fn interpolation(&self, node: Node<'t>) -> Interpolation<'t> {
        Interpolation { code: text(node, self.source), node: Some(node), at: node.start_byte() }
    }

    /// The values that were assigned to this variable before its use, latest first.
    fn values_of(&self, interpolation: Interpolation<'t>) -> Vec<Node<'t>> {
        let all = self.values.get(interpolation.code).into_iter().flatten().rev().take(MAX_VALUES);
        (all.filter(|(scope, value)| {
            scope.contains(&interpolation.at) && value.end_byte() <= interpolation.at
        }))
        .map(|(_, value)| *value)
        .collect()
    }

    /// The last value that was assigned to a variable, or else the node itself.
    pub fn resolve(&self, node: Node<'t>) -> Node<'t> {
        self.values_of(self.interpolation(node)).first().copied().unwrap_or(node)
    }

    /// Whether it visibly comes from a request, a form or the address bar.
    pub fn is_input(&self, interpolation: Interpolation<'t>) -> bool {
        let input = pattern!(
            r"\b(req|request|ctx)\.(query|params|body|args|form|GET|POST|values|headers|cookies)\b",
            r"|\blocation\.(hash|search|href)\b|[sS]earchParams\b|\.(FormValue|getParameter)\(|URL\.Query\(",
        );
        let given = self.values_of(interpolation).first().map(|value| text(*value, self.source));
        input.is_in(given.unwrap_or(interpolation.code))
    }

    /// Whether it is a constant, a number, or has been through something that makes it safe.
    pub fn is_harmless(&self, interpolation: Interpolation<'t>) -> bool {
        self.is_harmless_within(interpolation, MAX_HOPS)
    }

    fn is_harmless_within(&self, interpolation: Interpolation<'t>, hops: u32) -> bool {
        let by_look = pattern!(
            r"\A&?([\w.:]*[.:])?_*[A-Z][A-Z0-9_]+\z|\A-?[0-9.]+\z|\A(__dirname|__file__|sys\.executable|process\.execPath)\z",
            r"|(?i:escape|sanitiz|sanitis|quote|purify|encodeURI|\besc\w*\(|\bsafe|_safe|\bclean\w*\()",
            r"|\A(int|float|len|Number|parseInt|parseFloat|Math\.\w+|strconv\.\w+)\(",
            r"|(\.(length|size)|\.(toFixed|toLocale\w*|toISOString|isoformat|strftime|len)\([^()]*\))\z",
            r"|\A(\w*_)?(count|total|index|idx|i|n|port|pid|width|height)\z",
        );
        if by_look.is_in(interpolation.code) {
            return true;
        }
        let Some(hops) = hops.checked_sub(1) else {
            return false;
        };
        let harmless = |node: Node<'t>| self.is_harmless_within(self.interpolation(node), hops);
        let all_harmless = |built: StringParts<'t>| {
            (built.interpolations.iter()).all(|inner| {
                inner.code != interpolation.code && self.is_harmless_within(*inner, hops)
            })
        };
        match (
            interpolation.node.map(|node| (node.kind(), children(node))),
            self.values_of(interpolation),
        ) {
            (Some(("ternary_expression", parts)), _) => parts.into_iter().skip(1).all(harmless),
            (Some(("conditional_expression", parts)), _) => {
                parts.into_iter().step_by(2).all(harmless)
            }
            (_, values) if !values.is_empty() => values.into_iter().all(harmless),
            _ => interpolation.node.is_some_and(|node| all_harmless(self.built(node))),
        }
    }

    /// Splits an expression into text and values. An expression that is not a string is one value.
    pub fn built(&self, root: Node<'t>) -> StringParts<'t> {
        let (mut built, mut rest) = (StringParts::default(), vec![root]);
        for _ in 0..MAX_PIECES {
            let Some(node) = rest.pop() else { break };
            let (kind, parts) = (node.kind(), children(node));
            match (kind, self.field(node, "operator")) {
                (
                    "parenthesized_expression" | "concatenated_string" | "reference_expression",
                    _,
                )
                | ("binary_expression" | "binary_operator", "+") => {
                    rest.extend(parts.into_iter().rev())
                }
                _ if is_literal(kind) => self.read_literal(node, &mut built),
                _ => match self.formatting(node) {
                    Some((format, style, values)) => {
                        fill(&format, style, &values, node.start_byte(), self.source, &mut built)
                    }
                    None => built.push(self.interpolation(node)),
                },
            }
        }
        built
    }

    fn read_literal(&self, literal: Node<'t>, built: &mut StringParts<'t>) {
        for part in children(literal) {
            match part.kind() {
                "string_start" | "string_end" => {}
                "interpolation" | "template_substitution" => {
                    built.push(self.interpolation(part.named_child(0).unwrap_or(part)));
                }
                _ => {
                    let written = text(part, self.source).replace("\\n", " ");
                    built.text.extend(written.chars().filter(|&c| c != '\\' && c != PLACEHOLDER));
                }
            }
        }
    }

    /// The format string of `%`, `format`, `Sprintf` and their like, with the values for it.
    fn formatting(&self, node: Node<'t>) -> Option<(String, Style, Vec<Interpolation<'t>>)> {
        let interpolations =
            |nodes: &[Node<'t>]| nodes.iter().map(|node| self.interpolation(*node)).collect();
        let (format, style, values): (Node<'t>, Style, Vec<Interpolation<'t>>) = match node.kind() {
            "binary_operator" if self.field(node, "operator") == "%" => {
                let right = node.child_by_field_name("right")?;
                let values = if right.kind() == "tuple" { children(right) } else { vec![right] };
                (node.child_by_field_name("left")?, Style::Percent, interpolations(&values))
            }
            "macro_invocation" if self.field(node, "macro") == "format" => {
                let arguments = *children(node).last()?;
                let format = arguments.named_child(0)?;
                let after = self.source.get(format.end_byte()..arguments.end_byte() - 1)?;
                let at = node.start_byte();
                let values = after.split(',').skip(1).map(|code| Interpolation {
                    code: code.trim(),
                    node: None,
                    at,
                });
                (format, Style::Braces, values.collect())
            }
            _ => {
                let call = self.call(node)?;
                match (call.name, call.receiver.map(|receiver| text(receiver, self.source))) {
                    ("Sprintf", _) | ("format", Some("String")) => {
                        let (format, values) = call.arguments.split_first()?;
                        (*format, Style::Percent, interpolations(values))
                    }
                    ("format", _) => {
                        (call.receiver?, Style::Braces, interpolations(&call.arguments))
                    }
                    ("formatted", _) => {
                        (call.receiver?, Style::Percent, interpolations(&call.arguments))
                    }
                    _ => return None,
                }
            }
        };
        let mut fixed = StringParts::default();
        let mut rest = vec![self.resolve(format)];
        while let Some(part) = rest.pop() {
            match part.kind() {
                "parenthesized_expression" | "concatenated_string" => {
                    rest.extend(children(part).into_iter().rev())
                }
                kind if is_literal(kind) => self.read_literal(part, &mut fixed),
                _ => return None,
            }
        }
        Some((fixed.text.replace(PLACEHOLDER, "?"), style, values))
    }

    pub fn call(&self, node: Node<'t>) -> Option<Call<'t>> {
        let (receiver, name) = match node.kind() {
            "method_invocation" => {
                (node.child_by_field_name("object"), node.child_by_field_name("name")?)
            }
            "call" | "call_expression" => {
                let callee = node.child_by_field_name("function")?;
                match children(callee)[..] {
                    [receiver, .., name] => (Some(receiver), name),
                    _ => (None, callee),
                }
            }
            _ => return None,
        };
        Some(Call {
            receiver,
            name: text(name, self.source),
            arguments: children(node.child_by_field_name("arguments")?),
        })
    }
}

pub struct Call<'t> {
    pub receiver: Option<Node<'t>>,
    pub name: &'t str,
    pub arguments: Vec<Node<'t>>,
}

#[derive(Clone, Copy)]
enum Style {
    Percent,
    Braces,
}

pub fn is_literal(kind: &str) -> bool {
    matches!(kind, "string" | "template_string") || kind.ends_with("string_literal")
}

fn fill<'t>(
    format: &str,
    style: Style,
    values: &[Interpolation<'t>],
    at: usize,
    source: &'t str,
    built: &mut StringParts<'t>,
) {
    let slots = match style {
        Style::Percent => pattern!(r"%%|%(?:\((\w+)\))?[-+#0-9.\[\]]*([a-zA-Z])"),
        Style::Braces => pattern!(r"\{\{|\}\}|\{(\w*)()[^{}]*\}"),
    };
    let (mut next, mut done) = (values.iter().copied(), 0);
    for (start, [slot, name, verb]) in slots.all(format) {
        built.text += &format[done..start];
        done = start + slot.len();
        let value = match (slot, name.parse::<usize>()) {
            ("%%" | "{{" | "}}", _) => None,
            _ if name.is_empty() => next.next(),
            (_, Ok(position)) => values.get(position).copied(),
            _ => named(name, values, at, source),
        };
        match value.filter(|_| matches!(verb, "" | "s" | "v")) {
            Some(interpolation) => built.push(interpolation),
            None => built.text += &slot[..1],
        }
    }
    built.text += &format[done..];
}

/// The value that was passed by this name, or else the variable that has it.
fn named<'t>(
    name: &str,
    values: &[Interpolation<'t>],
    at: usize,
    source: &'t str,
) -> Option<Interpolation<'t>> {
    let passed = values.iter().find_map(|value| {
        let (key, code) = value.code.split_once('=')?;
        (key.trim() == name).then(|| code.trim())
    });
    let code = passed.or_else(|| source.get(at..)?.matches(name).next())?;
    Some(Interpolation { code, node: None, at })
}
