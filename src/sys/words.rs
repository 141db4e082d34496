//! Names in a text, whatever its language.

use super::pattern::pattern;

pub fn of(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |c: char| !(c.is_alphanumeric() || c == '_');
    text.split(ends_word).filter(|word| !word.is_empty())
}

/// Whether a list with spaces between its entries has this one.
pub fn listed(list: &str, word: &str) -> bool {
    // Most words are in no list, and the search for a substring rules them out fastest.
    list.contains(word) && list.split_ascii_whitespace().any(|entry| entry == word)
}

/// Whether a name speaks of tests, as `unit_tests`, `TestKit` and `proptest` do and `latest` does not.
pub fn names_tests(name: &str) -> bool {
    pattern!(r"(?:\A|[^a-z]|prop|doc|unit|py|rs|run|self|smoke)test|Test").is_in(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_only_ends_in_test_names_none() {
        let names = ["tests", "unit_tests", "proptest", "runtests.sh", "CalcTest"];
        assert!(names.into_iter().all(names_tests));
        assert!(!["latest", "attestation", "get_fastest"].into_iter().any(names_tests));
    }
}
