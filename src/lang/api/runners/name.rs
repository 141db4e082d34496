//! Reading the names that runners give to tests.

use super::Sign;
use crate::lang::Language;

/// What a test is called in its source: without its file, suites, parameters and subtests.
pub fn title(name: &str) -> &str {
    if let Some(title) = Sign::Title.capture(name) {
        return title;
    }
    let own = name.rsplit(" > ").next().unwrap_or(name);
    let bare = own.split(['[', '(', '/']).next().unwrap_or(own);
    if bare.is_empty() || bare.contains(' ') {
        return own;
    }
    bare.rsplit([':', '.']).next().unwrap_or(bare)
}

/// Whether it stands for tests that could not be started.
pub fn is_whole_file(name: &str) -> bool {
    (!name.contains(' ') && Language::of(name).is_some()) || Sign::Unstarted.is_in(name)
}
