//! A commit's subject line: taking one apart, and shortening one without an ellipsis.

use std::fmt;

use crate::sys::pattern::pattern;

const TYPES: [&str; 11] =
    ["build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test"];
/// What fits on one line of `git log`.
const USUAL_CHARS: usize = 72;
/// What commitlint accepts. A whole sentence of this length is better than a part of it.
const MAX_CHARS: usize = 100;
const MIN_CHARS: usize = 20;

/// What comes after one of these only explains what came before.
const CLAUSE_STARTS: [&str; 9] =
    [". ", "; ", ", ", " — ", " - ", " (", " so that ", " because ", "。"];
const PHRASE_STARTS: [&str; 9] =
    [" and ", " but ", " when ", " if ", " instead ", " which ", " by ", " with ", "，"];
/// A subject does not end in one of these.
const LINKING_WORDS: &str = "a an and are as at be but by for from if in into is its not of on or \
    that the their to when which with";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Subject {
    /// The Conventional Commit type, in lower case.
    pub kind: Option<String>,
    /// The scope of a Conventional Commit, or the `area` of `area: description`.
    pub area: Option<String>,
    pub is_breaking: bool,
    pub description: String,
}

impl Subject {
    /// Any line is a subject. One without a prefix is all description.
    pub fn parse(line: &str) -> Self {
        let line = line.trim();
        let prefixed = pattern!(r"\A([\w./-]{1,40})(?:\(([^()]{1,40})\))?(!?): +(\S.*)");
        let plain = Self { description: line.to_owned(), ..Self::default() };
        let Some([word, scope, mark, rest]) = prefixed.groups(line) else { return plain };
        let (kind, description) = (word.to_ascii_lowercase(), rest.to_owned());
        if TYPES.contains(&kind.as_str()) {
            let area = (!scope.is_empty()).then(|| scope.to_owned());
            Self { kind: Some(kind), area, is_breaking: !mark.is_empty(), description }
        } else if scope.is_empty() && mark.is_empty() {
            Self { area: Some(word.to_owned()), description, ..plain }
        } else {
            plain
        }
    }

    /// Changes the first letter of an ordinary word. A name such as `withBase` or README stays.
    pub fn capitalized(mut self, has_capital: bool) -> Self {
        let word = self.description.split(' ').next().unwrap_or_default();
        let mut letters = word.trim_end_matches([',', ':']).chars();
        if let Some(first) = letters.next()
            && letters.all(|letter| letter.is_lowercase() || letter == '\'' || letter == '-')
        {
            let changed = if has_capital {
                first.to_uppercase().to_string()
            } else {
                first.to_lowercase().to_string()
            };
            self.description.replace_range(..first.len_utf8(), &changed);
        }
        self
    }

    /// Ends a long description where a clause does, or else a word. It also drops a final full stop.
    pub fn shortened(mut self) -> Self {
        let prefix = self.to_string().chars().count() - self.description.chars().count();
        let room = |limit: usize| limit.saturating_sub(prefix).max(MIN_CHARS);
        let short = shorten(&self.description, room(USUAL_CHARS), room(MAX_CHARS));
        self.description = short.trim_end_matches(['.', ',', ';', ':', ' ']).to_owned();
        self
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.is_breaking { "!" } else { "" };
        match (&self.kind, &self.area) {
            (Some(kind), Some(scope)) => write!(f, "{kind}({scope}){mark}: ")?,
            (Some(kind), None) => write!(f, "{kind}{mark}: ")?,
            (None, Some(area)) => write!(f, "{area}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.description)
    }
}

fn shorten(text: &str, usual: usize, max: usize) -> &str {
    // A title that was cut elsewhere ends in a part of a word.
    let (text, was_cut) = match text.strip_suffix('…') {
        Some(kept) => (kept.rsplit_once(' ').map_or(kept, |(words, _)| words), true),
        None => (text, false),
    };
    let fits = |part: &str, limit: usize| part.chars().nth(limit).is_none();
    let start = &text[..text.char_indices().nth(max).map_or(text.len(), |(at, _)| at)];
    let before = |marks: &[&str], limit: usize| {
        let ends = marks.iter().flat_map(|mark| start.match_indices(*mark));
        (ends.map(|(at, _)| &text[..at]))
            .filter(|part| fits(part, limit) && !fits(part, MIN_CHARS) && can_end(part))
            .max_by_key(|part| part.len())
    };
    let whole = |limit: usize| (!was_cut && fits(text, limit)).then_some(text);
    whole(usual)
        .or_else(|| before(&CLAUSE_STARTS, usual))
        .or_else(|| whole(max))
        .or_else(|| before(&CLAUSE_STARTS, max))
        .or_else(|| before(&PHRASE_STARTS, max))
        .or_else(|| (fits(text, max) && can_end(text)).then_some(text))
        .or_else(|| before(&[" "], max))
        .unwrap_or(start)
}

/// Whether the words leave no quote or bracket open, and promise no more.
fn can_end(part: &str) -> bool {
    let count = |mark: char| part.matches(mark).count();
    let last = part.rsplit(' ').next().unwrap_or_default();
    count('`').is_multiple_of(2)
        && count('"').is_multiple_of(2)
        && count('(') == count(')')
        && !["e.g", "i.e"].iter().any(|short| last.trim_end_matches('.') == *short)
        && !LINKING_WORDS.split(' ').any(|word| word == last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_reads_back_as_it_was_written() {
        for line in
            ["feat(cli)!: drop x", "fix: 빈 입력", "net/http: add x", "Add x: now", "a(b): c"]
        {
            assert_eq!(Subject::parse(line).to_string(), line);
        }
        assert_eq!(Subject::parse("Fix: x").kind.as_deref(), Some("fix"));
        assert_eq!(Subject::parse("sync: x").area.as_deref(), Some("sync"));
    }

    #[test]
    fn a_long_subject_ends_where_a_reader_could_stop() {
        let whole =
            "fix: stop withBase from treating /admin-x as already being under the base /admin";
        for (long, short) in [
            (whole, whole),
            (
                "feat: add an export to CSV, so that the accountants can open every report in their spreadsheets",
                "feat: add an export to CSV",
            ),
            (
                "Keep the order of the keys in `dump(a, b)` stable across every supported version when the mapping has been merged from several files",
                "Keep the order of the keys in `dump(a, b)` stable across every supported version",
            ),
            (
                "chore: fix withBase treating /admin-x as alread…",
                "chore: fix withBase treating /admin-x",
            ),
        ] {
            assert_eq!(Subject::parse(long).shortened().to_string(), short);
        }
    }

    #[test]
    fn no_text_gives_a_subject_that_is_too_long() {
        let parts = ["가", "word", " ", ", ", "`", "(", "…", ". ", "fix: ", "the ", "İ"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let line: String =
                (0..random.usize(0..90)).flat_map(|_| random.choice(parts)).collect();
            let short = Subject::parse(&line).capitalized(random.bool()).shortened().to_string();
            assert!(short.chars().count() <= MAX_CHARS, "{line:?}");
        }
    }
}
