//! Names in a text, whatever its language.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Cache, Files, Unread};
use crate::sys::pattern::pattern;

pub fn of(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |c: char| !(c.is_alphanumeric() || c == '_');
    text.split(ends_word).filter(|word| !word.is_empty())
}

/// How often each of `names` occurs in these files together, outside whole-line comments.
/// `None` if one could not be searched.
pub fn count(files: &Files, cache: &Cache, names: &[&str], paths: &[&str]) -> Option<Vec<usize>> {
    let versions: Vec<_> = paths.iter().map(|path| files.version(path)).collect();
    let counts = cache.get_or(&(names, versions), || {
        let mut counts: HashMap<&str, usize> = names.iter().map(|name| (*name, 0)).collect();
        let find = |path: &&str| match files.try_text(path) {
            Ok(text) => {
                let code = text.lines().filter(|line| !is_comment(line.trim_start()));
                let found = code.flat_map(of).filter_map(|word| counts.get_key_value(word));
                Ok(found.map(|(name, _)| *name).collect())
            }
            Err(Unread::NoFile | Unread::Secret | Unread::Binary) => Ok(Vec::new()),
            Err(why) => Err(why),
        };
        let found: Vec<Vec<&str>> = paths.par_iter().map(find).collect::<Result<_, _>>()?;
        for name in found.into_iter().flatten() {
            *counts.entry(name).or_default() += 1;
        }
        Ok::<_, Unread>(names.iter().map(|name| counts[name]).collect())
    });
    counts.ok()
}

/// Rust runs the examples in its doc comments, and Go's directives have no space.
fn is_comment(line: &str) -> bool {
    ["// ", "/** ", "* "].iter().any(|start| line.starts_with(start))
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
        assert!(
            ["tests", "unit_tests", "proptest", "runtests.sh", "CalcTest"]
                .into_iter()
                .all(names_tests)
        );
        assert!(!["latest", "attestation", "get_fastest"].into_iter().any(names_tests));
    }
}
