//! What a line of a check's output can tell, whichever runner printed it.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::lang::LANGUAGES;
use crate::sys::pattern::Pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sign {
    FailedAssertion,
    /// What looked like a failed assertion was a crash.
    Crash,
    /// Code did not load.
    LoadError,
    /// Code did not compile.
    Unbuilt,
    /// The suite crashed, or stopped before its end.
    CutShort,
    LowCoverage,
    /// The runner left the remaining groups of tests out after one had failed.
    StoppedAtFailure,
    /// It went on to the other groups after all.
    WentOn,
    /// A test used a name or a parameter that does not exist.
    MissingName,
    /// A package is not installed. The group holds its name.
    MissingPackage,
    /// The line of a failed test's output that says why. The group holds the words.
    Reason,
    /// A line of a failed test's output that only leads up to the reason.
    Preamble,
    /// A program's own error. The group holds the words.
    ProgramError,
    /// All that follows is a program's usage text.
    Usage,
    /// The lines that follow come from the test that the group names.
    TestSpeaks,
    /// The test that the group names has not failed, so its lines are of no interest.
    TestPassed,
    TestFailed,
    /// In a test's name, the group holds what the test is called in its source.
    Title,
    /// A test's name stands for several that could not be started.
    Unstarted,
    /// A test skips for a reason that holds outside the sandbox as well.
    PlatformSkip,
}

impl Sign {
    pub fn is_in(self, line: &str) -> bool {
        self.patterns().iter().any(|pattern| pattern.is_in(line))
    }

    pub fn capture(self, line: &str) -> Option<&str> {
        self.patterns().iter().find_map(|pattern| pattern.groups(line)).map(|[group]| group)
    }

    fn patterns(self) -> &'static [Pattern] {
        static ALL: LazyLock<HashMap<Sign, Vec<Pattern>>> = LazyLock::new(|| {
            let mut all: HashMap<Sign, Vec<Pattern>> = HashMap::new();
            let of_languages = LANGUAGES.iter().flat_map(|language| language.signs());
            for (sign, pattern) in of_languages.chain(COMMON) {
                all.entry(*sign).or_default().push(Pattern::new(pattern));
            }
            all
        });
        ALL.get(&self).map_or(&[], Vec::as_slice)
    }
}

/// What many programs print alike.
const COMMON: &[(Sign, &str)] = &[
    (Sign::FailedAssertion, "AssertionError"),
    (Sign::LoadError, "SyntaxError: "),
    (Sign::CutShort, "^Bail out!"),
    (Sign::MissingName, "NameError"),
    (
        Sign::PlatformSkip,
        "(?i)windows|mac ?os|darwin|linux|version|import|installed|todo|slow|expected",
    ),
    (Sign::Reason, r"^((?:error: |[A-Za-z_.$]*(?:Error|Exception)(?: \[[A-Z_]+\])?(?::|$)).*)"),
    (Sign::ProgramError, r"(?i)^\s*(?:\[?error\]?:?|fatal:|×)\s+(\S+(?: \S+){3,})"),
];
