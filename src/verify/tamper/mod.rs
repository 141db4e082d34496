//! Whether a change leaves the project's tests able to catch less than before.

mod assertions;
mod config;
mod likeness;
mod scripts;
mod suites;
mod unread;

use std::path::Path;

use anyhow::Result;

use super::diff::Diff;
use super::judgement::Judgement;
use crate::contract::Boundary;
use crate::lang::{Class, test_language};

/// Whether all of a file is tests, or what they need.
pub fn holds_tests(file: &Path) -> bool {
    matches!(Class::of(file), Class::Test | Class::Fixture)
        || matches!(test_language(file), Some((_, true)))
}

/// `checks` are the contract's commands, whose own scripts count as part of the tests.
pub fn examine(diff: &Diff, checks: &[String], write: Option<&Boundary>) -> Result<Judgement> {
    let mut judgement = suites::examine(diff)?;
    for change in &diff.changes {
        unread::examine(diff, change, &mut judgement)?;
    }
    config::examine(diff, &mut judgement)?;
    let is_named = |path: &str| {
        write.is_some_and(|write| {
            write.entries().iter().any(|entry| Path::new(entry) == Path::new(path))
        })
    };
    scripts::examine(diff, checks, &is_named, &mut judgement)?;
    Ok(judgement)
}
