//! A reason in a project's structure to read some of its lines.

use super::source::Defined;
use crate::plan::detect::excerpt;

/// Of a longer function, a clue points at only this many lines.
const MAX_SPAN_LINES: u32 = 60;

/// Lines of the source file with this index, from 1 and inclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub file: usize,
    pub start: u32,
    pub end: u32,
}

/// The most telling kind comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Unguarded,
    Twin,
    Route,
    /// A request is read where no route is declared.
    Request,
    Pair,
    Documented,
    Parser,
    Caller,
}

pub struct Clue {
    pub kind: Kind,
    /// They are read together or not at all.
    pub spans: Vec<Span>,
    /// A sentence. For a route or a request it is only a name, since one lead may list several.
    pub text: String,
}

impl Span {
    pub fn of((file, function): Defined<'_>) -> Self {
        Self::around((file, function), function.line)
    }

    /// The function, or the part of a long one that is near this line.
    pub fn around((file, function): Defined<'_>, line: u32) -> Self {
        if function.lines() <= MAX_SPAN_LINES {
            return Self { file, start: function.line, end: function.last_line };
        }
        let start = line.saturating_sub(MAX_SPAN_LINES / 2).max(function.line);
        Self::from(file, start, function.last_line)
    }

    /// From `start`, and no further than `limit`.
    pub fn from(file: usize, start: u32, limit: u32) -> Self {
        Self { file, start, end: limit.clamp(start, start + MAX_SPAN_LINES - 1) }
    }

    pub fn lines(&self) -> u32 {
        self.end - self.start + 1
    }
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Unguarded,
        Self::Twin,
        Self::Route,
        Self::Request,
        Self::Pair,
        Self::Documented,
        Self::Parser,
        Self::Caller,
    ];

    /// The percentage of the lines that clues of this kind get before scores decide. Where few
    /// commits are fixes, scores say less and structure gets more.
    pub fn share(self, has_many_fixes: bool) -> u32 {
        let more = if has_many_fixes { 1 } else { 3 };
        match self {
            Self::Unguarded => 10,
            Self::Twin => 5,
            Self::Route => 30,
            Self::Request => 4 * more,
            Self::Caller => 3 * more,
            Self::Pair | Self::Documented | Self::Parser => 2 * more,
        }
    }

    /// What a section's score is multiplied by.
    pub fn boost(self) -> f64 {
        match self {
            Self::Unguarded | Self::Route => 2.0,
            Self::Request => 1.5,
            Self::Twin | Self::Pair | Self::Documented | Self::Parser | Self::Caller => 1.2,
        }
    }

    pub fn is_input(self) -> bool {
        matches!(self, Self::Route | Self::Request)
    }
}

/// A name from the project, fit to be shown.
pub fn quoted(name: &str) -> String {
    format!("`{}`", excerpt(name, 60))
}

/// A place in the project, fit to be shown.
pub fn place(path: &str, line: u32) -> String {
    format!("{}:{line}", excerpt(path, 120))
}

/// The words of a name in lower case, whether it is written `toJSONText` or `to_json_text`.
pub fn words_of(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(name.chars());
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let follows_lower = at > 0 && !letters[at - 1].is_uppercase();
        let precedes_lower = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (follows_lower || precedes_lower) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
