//! Which of the tests that fail on the base commit a task asks to make pass.

use super::results::is_whole_file;
use super::{TestResults, title};
use crate::analysis::syntax::suite::Suite;
use crate::analysis::{Analysis, Files, asks_tests_to_pass};

/// `files` are those of the base commit.
pub fn failures<'a>(tests: &'a TestResults, task: &str, files: &Files) -> Vec<&'a str> {
    let asks_to_pass = asks_tests_to_pass(task);
    let is_named = |name: &&str| {
        names_test(name, task)
            || (asks_to_pass && names_its_file(name, task))
            || (is_whole_file(name) && names_a_test_in(name, task, files))
    };
    tests.failed.keys().map(String::as_str).filter(is_named).collect()
}

/// A title that is one ordinary word counts only in quotes.
fn names_test(name: &str, sentence: &str) -> bool {
    let title = title(name);
    let is_word_part = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_telling = title.contains(['_', ' ']) || title.chars().skip(1).any(char::is_uppercase);
    let is_quote = |letter: char| "`'\":".contains(letter);
    (name != title && !is_whole_file(name) && sentence.contains(name))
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

/// `tests/test_shop.py` and `test_shop.py` stand for all of its tests, and `test_shop.py::test_a` does not.
fn names_its_file(name: &str, sentence: &str) -> bool {
    let file = name.split([':', ' ']).next().unwrap_or(name);
    let is_it = |word: &str| {
        let word = word.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '_');
        file.strip_suffix(word).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    };
    is_whole_file(file) && sentence.split_whitespace().any(is_it)
}

/// A file that does not load is one failure, which hides the names of its tests.
fn names_a_test_in(file: &str, sentence: &str, files: &Files) -> bool {
    let model = files.text(file).and_then(|text| Analysis::of(file, &text).model());
    model.is_some_and(|model| {
        Suite::of(&model, true).tests().any(|test| names_test(&test.name, sentence))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_word_names_a_test_only_in_quotes() {
        assert!(!names_test("parse", "Comment the sparse adder, and parse less"));
        assert!(names_test("parse", "Make `parse` pass"));
    }

    #[test]
    fn a_name_counts_only_as_a_whole() {
        assert!(names_test("t.py::test_a", "Make test_a pass"));
        assert!(!names_test("t.py::test_a", "Make test_all pass"));
        assert!(names_test("t.py::test_a[1]", "Fix test_a[1]"));
        assert!(!names_test("t.py::test_a[2]", "Fix test_a[1]"));
    }

    #[test]
    fn a_file_stands_for_all_of_its_tests() {
        let name = "tests/test_shop.py::test_b";
        assert!(names_its_file(name, "Make `test_shop.py` pass."));
        assert!(!names_its_file(name, "Make tests/test_shop.py::test_a pass"));
        assert!(!names_its_file(name, "Fix shop.py so that the tests pass"));
    }
}
