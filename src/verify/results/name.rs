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
