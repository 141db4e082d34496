//! Strings that code puts together: their fixed text, and the values that are spliced in.
//!
//! Each language's `rules/outline.yml` says how its strings are made, under the ids of [`Form`].

use std::collections::HashMap;
use std::ops::Range;

use crate::analysis::Model;
use crate::analysis::rules::{Match, RuleFile};
use crate::contract::keywords;
use crate::lang::api::tree::children;
use crate::sys::pattern::pattern;
use crate::sys::words;

/// Stands for a value in [`Built::text`].
const PLACEHOLDER: char = '\0';
/// How many variables in a row are followed back to their values.
const MAX_HOPS: u32 = 3;
const MAX_PIECES: usize = 256;
/// How many of a variable's latest assignments are looked at.
const MAX_ASSIGNMENTS: usize = 8;

/// The bytes of some code in its file.
pub type Span = Range<usize>;

keywords! {
    /// The ids of outline rules about strings. Where two match the same code, the later rule holds.
    pub enum Form {
        /// Its named children are strung together, as in a literal or a sum.
        Joined = "string-joined",
        /// Fixed text inside a literal.
        Text = "string-text",
        /// Text whose first word is a variable that the grammar has not parsed.
        LeadingName = "string-leading-name",
        /// The `%s` slots of `$FORMAT` are filled from what follows it in the list `$ARGUMENTS`.
        PercentFormat = "string-percent-format",
        /// The same, with `{}` slots.
        BraceFormat = "string-brace-format",
        /// It is either `$YES` or `$NO`.
        Choice = "string-choice",
        /// A number, or a value that has been made safe.
        Harmless = "string-harmless",
        /// It comes from a request, a form or the address bar.
        Input = "string-input",
        /// The variable `$NAME` is given `$VALUE`.
        Assignment = "string-assignment",
        /// A function, outside which its assignments do not count.
        Scope = "string-scope",
    }
}

pub struct Strings<'m> {
    model: &'m Model,
    forms: HashMap<Span, (Form, Match<'static>)>,
    /// Where each input starts, in order.
    inputs: Vec<usize>,
    /// The values of each variable in order, each with the function around it.
    assignments: HashMap<&'m str, Vec<(Span, Span)>>,
    /// The outermost strings that each piece goes into.
    wholes: HashMap<Span, Vec<Span>>,
}

#[derive(Default)]
pub struct Built {
    pub text: String,
    /// Each value, after the offset of its placeholder in `text`.
    pub values: Vec<(usize, Span)>,
    /// All the code that was read for it.
    pieces: Vec<Span>,
}

/// The code that reads a part of a request, a form or the address bar, with its line, in order.
pub fn inputs(model: &Model) -> Vec<(u32, String)> {
    let is_input = |id: &str| id.parse().is_ok_and(|form: Form| form == Form::Input);
    let found = RuleFile::Outline.of(model.language).find_some(model, is_input);
    let shipped = found.iter().filter(|found| !model.is_inline_test(found.bytes.start));
    shipped.map(|found| (found.line, model.text[found.bytes.clone()].to_owned())).collect()
}

impl Built {
    pub fn has_text(&self) -> bool {
        self.text.len() > self.values.len()
    }

    fn push_text(&mut self, written: &str) {
        let spaced = written.replace("\\n", " ");
        self.text.extend(spaced.chars().filter(|&c| c != '\\' && c != PLACEHOLDER));
    }

    fn push_value(&mut self, value: Span) {
        self.values.push((self.text.len(), value));
        self.text.push(PLACEHOLDER);
    }
}

impl<'m> Strings<'m> {
    pub fn of(model: &'m Model) -> Self {
        let (forms, inputs, assignments, wholes) = Default::default();
        let mut this = Self { model, forms, inputs, assignments, wholes };
        let rules = RuleFile::Outline.of(model.language);
        let mut scopes: Vec<Span> = Vec::new();
        for found in rules.find_some(model, |id| id.parse::<Form>().is_ok()) {
            let Ok(form) = found.id.parse() else { continue };
            scopes.retain(|scope| scope.contains(&found.bytes.start));
            match (form, found.span("NAME").zip(found.span("VALUE"))) {
                (Form::Scope, _) => scopes.push(found.bytes),
                (Form::Input, _) => this.inputs.push(found.bytes.start),
                (Form::Assignment, Some((name, value))) => {
                    let scope = scopes.last().cloned().unwrap_or(0..model.text.len());
                    this.assignments.entry(&model.text[name]).or_default().push((value, scope));
                }
                _ => drop(this.forms.insert(found.bytes.clone(), (form, found))),
            }
        }
        let mut longest_first = Vec::from_iter(this.forms.keys().cloned());
        longest_first.sort_by_key(|span| (std::cmp::Reverse(span.len()), span.start));
        for whole in longest_first {
            if !this.wholes.contains_key(&whole) {
                for piece in this.build(&whole).pieces {
                    this.wholes.entry(piece).or_default().push(whole.clone());
                }
            }
        }
        this
    }

    pub fn code(&self, span: &Span) -> &'m str {
        self.model.text.get(span.clone()).unwrap_or_default()
    }

    /// The whole strings that a piece of text goes into. A format may go into several.
    pub fn around(&self, piece: &Span) -> &[Span] {
        self.wholes.get(piece).map_or(&[], Vec::as_slice)
    }

    /// The values that were assigned to this variable before its use, latest first.
    fn assigned(&self, variable: &Span) -> Vec<Span> {
        let all = self.assignments.get(self.code(variable)).map_or(&[][..], Vec::as_slice);
        let earlier = &all[..all.partition_point(|(value, _)| value.start <= variable.start)];
        (earlier.iter().rev().take(MAX_ASSIGNMENTS))
            .filter(|(value, scope)| scope.contains(&variable.start) && value.end <= variable.start)
            .map(|(value, _)| value.clone())
            .collect()
    }

    /// The last value that was assigned to a variable, or else the code itself.
    pub fn resolve(&self, code: &Span) -> Span {
        self.assigned(code).first().unwrap_or(code).clone()
    }

    pub fn is_input(&self, value: &Span) -> bool {
        let value = self.resolve(value);
        let next = self.inputs.partition_point(|start| *start < value.start);
        self.inputs.get(next).is_some_and(|start| value.contains(start))
    }

    /// Whether it is a constant, a number, or has been through something that makes it safe.
    pub fn is_harmless(&self, value: &Span) -> bool {
        self.is_harmless_within(value, MAX_HOPS)
    }

    fn is_harmless_within(&self, value: &Span, hops: u32) -> bool {
        let by_name = pattern!(
            r"\A&?([\w.:]*[.:])?_*[A-Z][A-Z0-9_]+\z|\A-?[0-9.]+\z|\.(length|size|len\(\))\z",
            r"|(?i:escape|sanitiz|sanitis|quote|purify|\besc\w*\(|\bsafe|_safe|\bclean\w*\()",
            r"|\A\W?(\w*_)?(count|total|index|idx|i|n|port|pid|width|height)\z",
        );
        let assigned = self.assigned(value);
        let sources = match (self.forms.get(value), assigned.first()) {
            (Some((Form::Harmless, _)), _) => return true,
            _ if by_name.is_in(self.code(value)) => return true,
            _ if hops == 0 => return false,
            (Some((Form::Choice, found)), _) => {
                Vec::from_iter(found.span("YES").into_iter().chain(found.span("NO")))
            }
            // In `name = escape(name)`, the earlier values are gone.
            (_, Some(latest))
                if self.code(latest).contains(self.code(value))
                    && self.is_harmless_within(latest, 0) =>
            {
                return true;
            }
            (_, Some(_)) => assigned.clone(),
            _ => self.build(value).values.into_iter().map(|(_, inner)| inner).collect(),
        };
        sources.iter().all(|source| source != value && self.is_harmless_within(source, hops - 1))
    }

    /// Splits an expression into text and values. An expression that is not a string is one value.
    pub fn build(&self, whole: &Span) -> Built {
        self.build_with(whole, true)
    }

    fn build_with(&self, whole: &Span, fills_formats: bool) -> Built {
        let (mut built, mut rest) = (Built::default(), vec![whole.clone()]);
        while built.pieces.len() < MAX_PIECES
            && let Some(piece) = rest.pop()
        {
            let code = self.code(&piece);
            built.pieces.push(piece.clone());
            match self.forms.get(&piece) {
                Some((Form::Joined, _)) => {
                    let parts = self.model.node_at(&piece).map(children).unwrap_or_default();
                    rest.extend(parts.iter().rev().map(|part| part.byte_range()));
                }
                Some((Form::Text, _)) => built.push_text(code),
                Some((Form::LeadingName, _)) => {
                    let length = words::of(code).next().map_or(0, str::len);
                    built.push_value(piece.start..piece.start + length);
                    built.push_text(code.get(length..).unwrap_or_default());
                }
                Some((form @ (Form::PercentFormat | Form::BraceFormat), call))
                    if fills_formats && self.fill(*form, call, &mut built).is_some() => {}
                _ => built.push_value(piece),
            }
        }
        built
    }

    /// Adds a format with its slots filled in. It is `None` if the format's text is not known.
    fn fill(&self, form: Form, call: &Match<'_>, built: &mut Built) -> Option<()> {
        let slots = match form {
            Form::PercentFormat => pattern!(r"%%|%(?:\((\w+)\))?[-+#0-9.\[\]]*([a-zA-Z])"),
            _ => pattern!(r"\{\{|\}\}|\{(\w*)()[^{}]*\}"),
        };
        let (given, mut arguments) = (call.span("FORMAT")?, self.split(call.span("ARGUMENTS")?));
        arguments.retain(|argument| argument.start >= given.end);
        let written = self.resolve(&given);
        let format = Some(self.build_with(&written, false)).filter(Built::has_text)?;
        let (mut unused, mut done) = (arguments.iter().cloned(), 0);
        for (start, [slot, name, verb]) in slots.all(&format.text) {
            built.push_text(&format.text[done..start]);
            done = start + slot.len();
            let value = match (slot, name.parse::<usize>()) {
                ("%%" | "{{" | "}}", _) => None,
                _ if name.is_empty() => unused.next(),
                (_, Ok(position)) => arguments.get(position).cloned(),
                _ => self.passed_as(name, &arguments).or_else(|| {
                    let at = written.start + self.code(&written).find(slot)? + slot.find(name)?;
                    Some(at..at + name.len())
                }),
            };
            // Other verbs format numbers.
            match value.filter(|_| matches!(verb, "" | "s" | "v")) {
                Some(value) => built.push_value(value),
                None => built.push_text(&slot[..1]),
            }
        }
        built.push_text(&format.text[done..]);
        built.pieces.extend(format.pieces);
        Some(())
    }

    /// The items of a list in brackets. Any other expression is one item.
    fn split(&self, list: Span) -> Vec<Span> {
        let node = self.model.node_at(&list).filter(|_| self.code(&list).starts_with(['(', '[']));
        let Some(node) = node else { return vec![list] };
        let tokens = Vec::from_iter(node.children(&mut node.walk()).filter(|t| !t.is_extra()));
        let inside = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
        (inside.split(|token| token.kind() == ","))
            .filter_map(|item| Some(item.first()?.start_byte()..item.last()?.end_byte()))
            .collect()
    }

    /// The value of the argument `name = value`.
    fn passed_as(&self, name: &str, arguments: &[Span]) -> Option<Span> {
        arguments.iter().find_map(|argument| {
            let value = self.code(argument).strip_prefix(name)?.trim_start().strip_prefix('=')?;
            Some(argument.end - value.trim_start().len()..argument.end)
        })
    }
}
