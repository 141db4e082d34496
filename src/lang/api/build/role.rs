//! What a command is for, by its program or else by the name that the project gave it.

use super::Call;
use crate::lang::LANGUAGES;
use crate::lang::api::Support;
use crate::sys::words::listed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Test,
    /// A lint, type or format check, which only reads.
    Lint,
    Build,
    /// A check that needs a browser, a container or the network.
    Remote,
    /// Any other check, such as a build of the documentation.
    OtherCheck,
    /// It downloads, rewrites the project's files, or never ends.
    Unfit,
    /// It only prints or tidies.
    Chore,
    Unknown,
}

/// The subcommands by which a package manager downloads or publishes.
pub const INSTALLING: &str = "install ci add i sync update publish";

/// The programs that belong to no language, as in [`super::Programs::roles`].
const COMMON: [(Role, &str, &str); 8] = [
    (Role::Unfit, "pre-commit", "install autoupdate"),
    (Role::Unfit, "git", "clone submodule fetch push"),
    (Role::Unfit, "curl wget apt apt-get brew choco sudo gh codecov coveralls", ""),
    (Role::Test, "bats", ""),
    (Role::Lint, "shellcheck yamllint hadolint actionlint typos", ""),
    (Role::Remote, "pre-commit prek lychee", ""),
    (Role::Chore, "git echo printf exit true : set mkdir rm cp mv ls cat touch chmod test [", ""),
    (
        Role::Chore,
        "which pwd sleep source . find tee grep sed awk head tail wc sort read tar jq shell",
        "",
    ),
];
/// A script of nothing but such chores can still be a test.
const COMPARERS: &str = "grep test [ awk jq";

impl Role {
    /// The role of a call whose launcher has been taken off.
    pub fn of(call: &Call) -> Self {
        match Self::of_program(call) {
            Self::Unknown => match Self::of_name(&call.label) {
                Self::Unknown => {
                    let named = call.words.iter().filter(|word| !word.starts_with('-')).take(2);
                    Self::of_name(&named.cloned().collect::<Vec<_>>().join(" "))
                }
                named => named,
            },
            // A lint script may be no more than a search of the project's files.
            Self::Chore
                if call.program() == "grep"
                    && Self::of_name(&call.label) == Self::Lint
                    && call.operands().len() > 1 =>
            {
                Self::Lint
            }
            known => known,
        }
    }

    pub fn is_check(self) -> bool {
        !matches!(self, Self::Unfit | Self::Chore | Self::Unknown)
    }

    pub fn of_name(name: &str) -> Self {
        let name = name.to_lowercase();
        let says = |list: &str| name.split(|c: char| !c.is_alphanumeric()).any(|w| listed(list, w));
        if says("fix install setup upload publish release deploy cache report comment") {
            Self::Unknown
        } else if says("e2e browser browsers playwright cypress audit codeql") {
            Self::Remote
        } else if says("lint linter typecheck types type typing tsc style clippy ruff black mypy")
            || (says("format fmt prettier") && says("check"))
        {
            Self::Lint
        } else if says("test tests runtests spec unit") {
            Self::Test
        } else if says("check checks verify validate") {
            Self::OtherCheck
        } else if says("build compile") {
            Self::Build
        } else {
            Self::Unknown
        }
    }

    /// `Unknown` unless the program itself is a well-known one.
    pub fn of_program(call: &Call) -> Self {
        let is_off = call.words.iter().any(|word| word.ends_with("=false"));
        let is_container = call.is("docker podman docker-compose", "");
        let names_tests = |word: &str| {
            let program = call.with_words([word]);
            Self::of_name(word) == Self::Test
                || Self::in_language(&program).is_some_and(|(role, _)| role == Self::Test)
        };
        if call.has("--version --help") {
            Self::Chore
        } else if call.has("--fix --write --apply --watch --watchAll") && !is_off {
            Self::Unfit
        } else if is_container {
            if call.operands().into_iter().any(names_tests) { Self::Remote } else { Self::Unfit }
        } else if call.is("git", "diff") && call.has("--exit-code --quiet") {
            Self::OtherCheck
        } else {
            (Self::in_language(call).map(|(role, _)| role))
                .or_else(|| Self::in_table(&COMMON, call))
                .unwrap_or(Self::Unknown)
        }
    }

    /// The role of a program that a language knows, and that language.
    pub fn in_language(call: &Call) -> Option<(Self, &'static dyn Support)> {
        LANGUAGES.iter().find_map(|&language| {
            let in_table = || Self::in_table(language.tools().programs.roles, call);
            Some((language.role(call).or_else(in_table)?, language))
        })
    }

    fn in_table(table: &[(Self, &str, &str)], call: &Call) -> Option<Self> {
        let row = table.iter().find(|(_, programs, subcommands)| call.is(programs, subcommands));
        row.map(|(role, ..)| *role)
    }

    /// The role of a program that rewrites files unless it is told only to check them.
    pub fn of_formatter(only_checks: bool) -> Self {
        if only_checks { Self::Lint } else { Self::Unfit }
    }
}

/// Whether these calls can serve as a check: they need no network, change no source and end.
pub fn can_check(calls: &[Call]) -> bool {
    let mut roles = calls.iter().map(Role::of);
    // npm's placeholder only says that there is no test.
    calls.iter().any(can_fail) && roles.all(|role| !matches!(role, Role::Unfit | Role::Remote))
}

/// Whether its failure would say something about the code.
pub fn can_fail(call: &Call) -> bool {
    Role::of(call) != Role::Chore || listed(COMPARERS, call.program())
}
