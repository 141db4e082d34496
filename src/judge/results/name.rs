//! Reading the names that runners give to tests.

use super::tally::{groups, patterns};

patterns! {
    UNITTEST = r"^([^\s:>]+) \([^\s()]+\)";
    FILE = r"^\S+\.(?:py|[cm]?[jt]sx?)$|\(unittest\.loader\.|^(?:setUp|tearDown)(?:Class|Module) ";
}

/// What a test is called in its source: without its file, suites, parameters and subtests.
pub fn title(name: &str) -> &str {
    if let Some([method]) = groups(&UNITTEST, name) {
        return method;
    }
    let own = match name.split_once(".py::") {
        Some((_, inside)) => inside,
        None => name.rsplit(" > ").next().unwrap_or(name),
    };
    let bare = own.split(['[', '(', '/']).next().unwrap_or(own);
    if bare.is_empty() || bare.contains(' ') {
        return own;
    }
    bare.rsplit([':', '.']).next().unwrap_or(bare)
}

/// Whether it stands for tests that could not be started.
pub fn is_whole_file(name: &str) -> bool {
    FILE.is_match(name)
}

/// Whether a sentence names this test. A title that is one ordinary word counts only in quotes.
pub fn is_named_in(name: &str, sentence: &str) -> bool {
    let title = title(name);
    let is_word_part = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_telling = title.contains(['_', ' ']) || title.chars().skip(1).any(char::is_uppercase);
    let is_quote = |letter: char| "`'\":".contains(letter);
    sentence.contains(name)
        || sentence.match_indices(title).any(|(at, _)| {
            let (before, after) = (&sentence[..at], &sentence[at + title.len()..]);
            // With parameters, it names only that one case.
            let is_whole = !before.ends_with(is_word_part)
                && !after.starts_with(is_word_part)
                && (!after.starts_with('[')
                    || name.rfind('[').is_some_and(|at| after.starts_with(&name[at..])));
            is_whole && (is_telling || before.ends_with(is_quote))
        })
}
