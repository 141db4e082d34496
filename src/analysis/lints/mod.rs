//! Lints: what is wrong with code, for plans, reviews and proofs alike.
//!
//! Each language's `rules/lints.yml` says what a lint looks like, and `meanings.yml` what it means.
//! A rule may capture `$AT`, which is then reported in place of the whole match, and `$NEXT`, the
//! code that runs although it should not.

mod meaning;
mod splices;
mod strings;

use std::cell::LazyCell;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

pub use self::meaning::{Check, Meaning, Metadata, Skip, Task};
pub use self::strings::{Form, inputs};
use self::strings::{Span, Strings};
use super::Model;
use super::rules::{Match, RuleFile};
use crate::contract::Severity;
use crate::sys::pattern::pattern;
use crate::sys::{Lines, words};

/// How many bytes above a message are searched for the variable that it names.
const VARIABLE_REACH: usize = 1_500;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub lint: String,
    /// The first line and the last.
    pub lines: (u32, u32),
    /// The line and the code of the value that is spliced in.
    pub value: Option<(u32, String)>,
    /// The line of `$NEXT`.
    pub next_line: Option<u32>,
    pub metadata: Metadata,
}

/// The hits of the lints whose meaning is wanted. Inline tests have none.
pub fn find(model: &Model, is_wanted: impl Fn(&Meaning) -> bool) -> Vec<Hit> {
    let rules = RuleFile::Lints.of(model.language);
    confirm(model, &rules.find_some(model, |id| Meaning::of(id).is_some_and(&is_wanted)))
}

/// Keeps the matches that pass their lint's [`Check`].
pub(super) fn confirm(model: &Model, matches: &[Match<'_>]) -> Vec<Hit> {
    let strings = LazyCell::new(|| Strings::of(model));
    let lines = LazyCell::new(|| Lines::of(&model.text));
    let (mut hits, mut queries_read) = (Vec::new(), HashSet::new());
    for found in matches.iter().filter(|found| !model.is_inline_test(found.bytes.start)) {
        let hit = |place: &Span, value: Option<Span>| Hit {
            lint: found.id.to_owned(),
            lines: (lines.at(place.start), lines.at(place.end.saturating_sub(1))),
            value: value.map(|value| (lines.at(value.start), model.text[value].to_owned())),
            next_line: found.span("NEXT").map(|next| lines.at(next.start)),
            metadata: found.metadata.clone(),
        };
        let place = found.span("AT").unwrap_or(found.bytes.clone());
        let text = || Some(strings.resolve(&found.span("TEXT").or(found.span("BODY"))?));
        match Meaning::of(found.id).and_then(|meaning| meaning.check) {
            Some(Check::Sql) => {
                let known = text();
                let around = if known.is_none() { strings.around(&place) } else { &[] };
                for query in known.iter().chain(around) {
                    if queries_read.insert((query.clone(), known.is_some()))
                        && let Some(value) = splices::in_sql(&strings, query, known.is_some())
                    {
                        hits.push(hit(query, Some(value)));
                    }
                }
            }
            Some(Check::Shell) => hits.extend(text().and_then(|command| {
                Some(hit(&command, Some(splices::in_shell(&strings, &command)?)))
            })),
            Some(Check::Html) => hits.extend(text().and_then(|markup| {
                let is_response = found.span("BODY").is_some();
                let value = splices::in_html(&strings, &markup, is_response)?;
                let severity = (!strings.is_input(&value)).then_some(Severity::Medium);
                let metadata = Metadata { severity, ..Metadata::default() };
                Some(Hit { metadata, ..hit(&place, Some(value)) })
            })),
            Some(Check::NamesVariable) if !names_variable(model, found) => {}
            Some(Check::NamesVariable) | None => hits.push(hit(&place, None)),
        }
    }
    hits.dedup();
    hits
}

fn names_variable(model: &Model, message: &Match<'_>) -> bool {
    let (name, end) = (message.capture("NAME").unwrap_or_default(), message.bytes.start);
    let start = model.text.floor_char_boundary(end.saturating_sub(VARIABLE_REACH));
    let above = &model.text[start..end];
    // Code that looks for the placeholder itself means the message to show it.
    let mut literals = pattern!(r#"(?:\A|[^f])["']\$?\{(\w+)\}["']"#).all(above);
    words::of(above).any(|word| word == name) && !literals.any(|(_, [_, quoted])| quoted == name)
}
