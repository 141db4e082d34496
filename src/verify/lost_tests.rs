//! Tests that ran on the base commit, and are now skipped or missing.
//!
//! The diff's own rules judge a test that was edited, renamed or removed. What is left for here is
//! a test that stands as it did, and that something else keeps from running.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::checks::Check;
use super::{Diff, holds_tests, title};
use crate::contract::{Code, Finding};
use crate::lang::Language;
use crate::sys::{text, words};

/// Past this many, a missing test is not looked for under another title.
const MAX_COMPARISONS: usize = 10_000;

/// A changed file, as it was and as it is.
struct Edited {
    path: String,
    stem: String,
    holds_tests: bool,
    before: String,
    after: String,
}

pub fn find(check: &Check, baseline: &Check, diff: &Diff) -> Result<Option<Finding>> {
    let (now, then) = (&check.execution.tests, &baseline.execution.tests);
    if !check.has_no_new_failure() {
        return Ok(None);
    }
    let ran_before = |name: &String| {
        then.failed.contains_key(name)
            || then.listing.passed.as_ref().is_some_and(|passed| passed.contains_key(name))
    };
    let is_new = |name: &&String| ran_before(name) && !then.listing.skipped.contains_key(*name);
    let skipped = now.listing.skipped.keys().filter(is_new);
    let (mut lost, mut how) = (Vec::from_iter(skipped.map(String::as_str)), "skips");
    if let (true, Some(before), Some(after)) =
        (lost.is_empty(), &then.listing.passed, &now.listing.passed)
    {
        (lost, how) = (missing(before, after, diff)?, "no longer runs");
    }
    let (command, tests) = (&check.execution.command, text::count(lost.len(), "test"));
    let names = text::clip(&lost.join(", "), 300).into_owned();
    let message = format!("`{command}` {how} {tests} that ran on the base commit: {names}");
    Ok((!lost.is_empty()).then(|| Finding::new(Code::TestWeakened, message)))
}

fn missing<'a>(
    before: &'a BTreeMap<String, u32>,
    after: &BTreeMap<String, u32>,
    diff: &Diff,
) -> Result<Vec<&'a str>> {
    // A test may have moved, or have a time or an address in its name.
    let mut newcomers: HashMap<String, u32> = HashMap::new();
    for (name, count) in after {
        let added = count.saturating_sub(before.get(name).copied().unwrap_or(0));
        if added > 0 {
            *newcomers.entry(without_numbers(title(name))).or_default() += added;
        }
    }
    let mut missing = Vec::new();
    for (name, count) in before {
        let gone = count.saturating_sub(after.get(name).copied().unwrap_or(0));
        if gone > 0 {
            match newcomers.get_mut(&without_numbers(title(name))) {
                Some(spare) if *spare >= gone => *spare -= gone,
                _ => missing.push(name.as_str()),
            }
        }
    }
    if missing.is_empty() {
        return Ok(missing);
    }
    let edited = edited_files(diff)?;
    let still_run =
        std::collections::HashSet::<&str>::from_iter(after.keys().map(|name| title(name)));
    missing.retain(|name| {
        !edited.iter().any(|file| file.explains(name, still_run.contains(title(name))))
    });
    let mut new = Vec::from_iter(after.keys().filter(|name| !before.contains_key(*name)));
    if missing.len() * new.len() * edited.len() <= MAX_COMPARISONS {
        missing.retain(|old| {
            let is_successor = |name: &&String| edited.iter().any(|file| file.renames(old, name));
            new.iter().position(is_successor).map(|at| new.swap_remove(at)).is_none()
        });
    }
    Ok(missing)
}

impl Edited {
    /// A title may be made of the source's data, and then changes with it.
    fn renames(&self, old: &str, new: &str) -> bool {
        let [old, new] = [old, new].map(|name| Vec::from_iter(words::of(name)));
        let mut changed = old.iter().zip(&new).filter(|(old, new)| old != new);
        let count = |text: &str, word: &str| words::of(text).filter(|own| *own == word).count();
        !self.holds_tests
            && old.len() == new.len()
            && changed.all(|(old, new)| {
                count(&self.after, old) < count(&self.before, old)
                    && count(&self.after, new) > count(&self.before, new)
            })
    }

    /// `has_other_cases` is whether a test of that title still runs, with other parameters.
    fn explains(&self, name: &str, has_other_cases: bool) -> bool {
        let title = title(name);
        let (was_written, is_written) =
            (self.before.matches(title).count(), self.after.matches(title).count());
        // A doctest is named after its source file, and a test of a fixture after that.
        let is_its_file =
            name.starts_with(&self.path) || (self.holds_tests && name.contains(&self.stem));
        let may_hold_it = self.holds_tests
            || Language::of(&self.path).is_some_and(|language| language.has_inline_tests());
        let suites = name.split(" > ").filter(|part| part.len() > 2);
        match was_written {
            0 => {
                is_its_file
                    || (self.holds_tests
                        && suites.into_iter().any(|suite| self.before.contains(suite)))
            }
            _ if name.starts_with(&self.path) && !self.holds_tests => true,
            _ => may_hold_it && (is_written < was_written || has_other_cases),
        }
    }
}

fn edited_files(diff: &Diff) -> Result<Vec<Edited>> {
    let mut edited = Vec::new();
    for change in &diff.changes {
        let Some(old) = &change.old else { continue };
        let name = old.path.file_name().unwrap_or_default().to_string_lossy();
        edited.push(Edited {
            path: old.path.to_string_lossy().into_owned(),
            stem: name.split('.').find(|part| !part.is_empty()).unwrap_or(&name).to_owned(),
            holds_tests: holds_tests(&old.repo_path),
            before: diff.text_of(old)?,
            after: diff.text_or_empty(&change.new)?,
        });
    }
    Ok(edited)
}

fn without_numbers(title: &str) -> String {
    let words = title.split_inclusive(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.contains(|letter: char| letter.is_ascii_digit())).collect()
}
