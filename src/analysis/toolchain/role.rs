//! What a command is for, by its program or else by the name that the project gave it.

use super::call::Call;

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

const TEST_RUNNERS: &str = "pytest py.test unittest nose2 nosetests trial jest vitest mocha ava tap \
    tape uvu jasmine borp _mocha qunit gotestsum ctest bats rspec phpunit";
const LINTERS: &str = "eslint oxlint xo standard ts-standard semistandard stylelint tslint jshint \
    tsd tstyche vue-tsc svelte-check flow knip publint markdownlint markdownlint-cli2 cspell \
    mypy flake8 pylint pyflakes pycodestyle pydocstyle codespell bandit ty pyrefly basedpyright \
    staticcheck golangci-lint golint revive shellcheck yamllint hadolint actionlint typos";
/// These rewrite files unless they are told only to check.
const FORMATTERS: &str = "black isort yapf autopep8 autoflake oxfmt rustfmt";
/// Pyright's package on PyPI downloads the program when it first runs.
const REMOTE_CHECKS: &str = "playwright cypress karma wdio testcafe pre-commit prek pyright \
    govulncheck pip-audit safety lychee nox";
const OTHER_CHECKS: &str = "sphinx-build mkdocs check-manifest size-limit attw commitlint";
const BUILDERS: &str = "tsup tsdown unbuild rollup webpack esbuild babel microbundle bunchee";
const FETCHERS: &str = "curl wget apt apt-get brew choco sudo pipx corepack rustup nodemon gh \
    codecov coveralls";
const CHORES: &str = "echo printf exit true : set mkdir rm rimraf cp mv ls cat touch chmod test [ \
    which pwd sleep source . coverage find tee grep sed awk head tail wc sort read tar jq shell";
/// A script of nothing but such chores can still be a test.
const COMPARERS: &str = "grep test [ awk jq";

fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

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
            // `tsc` builds or checks, as its settings say.
            Self::Build if call.program() == "tsc" && Self::of_name(&call.label) == Self::Lint => {
                Self::Lint
            }
            // A lint script may be no more than a search of the project's files.
            Self::Chore
                if call.program() == "grep"
                    && Self::of_name(&call.label) == Self::Lint
                    && call.args().iter().filter(|word| !word.starts_with('-')).count() > 1 =>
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
        let args = call.args();
        let operands: Vec<&str> =
            args.iter().copied().filter(|word| !word.starts_with(['-', '+'])).collect();
        let only_checks = call.has(&["--check", "--check-only", "--list-different", "-c"]);
        let lint_if = |only_reads: bool| if only_reads { Self::Lint } else { Self::Unfit };
        let is_off = args.iter().any(|word| word.ends_with("=false"));
        if call.has(&["--version", "--help"]) {
            return Self::Chore;
        }
        if call.has(&["--fix", "--write", "--apply", "--watch", "--watchAll"]) && !is_off {
            return Self::Unfit;
        }
        match (call.program(), &operands[..]) {
            (
                "playwright" | "cypress" | "pre-commit",
                ["install" | "install-deps" | "autoupdate", ..],
            )
            | ("vitest", ["watch" | "dev", ..])
            | ("go", ["get" | "install" | "mod" | "generate" | "fmt", ..])
            | ("git", ["clone" | "submodule" | "fetch" | "push", ..])
            | ("uv", ["sync" | "pip" | "tool" | "python" | "venv", ..])
            | ("yarn", [])
            | (
                "pip" | "pip3" | "npm" | "pnpm" | "yarn" | "bun" | "poetry" | "pdm" | "cargo"
                | "bundle" | "pipenv",
                ["install" | "ci" | "add" | "i" | "sync" | "update" | "publish", ..],
            ) => Self::Unfit,
            ("docker" | "podman" | "docker-compose", _) => {
                let names_a_check =
                    |word: &&str| Self::of_name(word) == Self::Test || listed(TEST_RUNNERS, word);
                if operands.iter().any(names_a_check) { Self::Remote } else { Self::Unfit }
            }
            ("git", ["diff", ..]) if call.has(&["--exit-code", "--quiet"]) => Self::OtherCheck,
            ("git", _) | ("playwright", ["merge-reports", ..]) => Self::Chore,
            ("coverage", _) if call.has(&["--fail-under"]) => Self::OtherCheck,
            ("tox", _) => Self::Remote,
            ("cargo", ["fmt", ..]) | ("ruff" | "deno", ["format" | "fmt", ..]) => {
                lint_if(only_checks || call.has(&["--diff"]))
            }
            ("prettier", _) => lint_if((only_checks || call.has(&["-l"])) && !call.has(&["-w"])),
            ("gofmt" | "gofumpt" | "goimports", _) => lint_if(!call.has(&["-w"])),
            ("cargo", ["clippy" | "check", ..])
            | ("go", ["vet", ..])
            | ("ruff" | "biome", _)
            | ("next" | "deno" | "dprint" | "astro", ["lint" | "check", ..]) => Self::Lint,
            ("tsc" | "tsgo", _) if call.has(&["--noEmit", "--noemit"]) => Self::Lint,
            ("cargo", ["test" | "nextest" | "llvm-cov" | "tarpaulin", ..])
            | ("go" | "bun" | "deno" | "react-scripts" | "hatch", ["test", ..])
            | ("manage.py" | "django" | "django-admin", ["test", ..]) => Self::Test,
            ("node" | "tsx", _) if call.has(&["--test"]) => Self::Test,
            ("cargo", ["audit" | "deny" | "outdated" | "semver-checks", ..]) => Self::Remote,
            ("cargo", ["doc" | "miri" | "hack" | "fuzz", ..]) => Self::OtherCheck,
            ("tsc" | "tsgo", _) | ("cargo" | "go" | "next" | "vite", ["build", ..]) => Self::Build,
            ("mvn" | "mvnw" | "gradle" | "gradlew", goals) => Self::of_goals(goals),
            (program, _) if listed(FORMATTERS, program) => lint_if(only_checks),
            (program, _) => [
                (TEST_RUNNERS, Self::Test),
                (LINTERS, Self::Lint),
                (REMOTE_CHECKS, Self::Remote),
                (OTHER_CHECKS, Self::OtherCheck),
                (BUILDERS, Self::Build),
                (FETCHERS, Self::Unfit),
                (CHORES, Self::Chore),
            ]
            .into_iter()
            .find(|(list, _)| listed(list, program))
            .map_or(Self::Unknown, |(_, role)| role),
        }
    }

    fn of_goals(goals: &[&str]) -> Self {
        let has = |list: &str| goals.iter().any(|goal| listed(list, goal));
        if has("deploy publish") {
            Self::Unfit
        } else if has("verify install check build") || goals.is_empty() {
            Self::OtherCheck
        } else if has("test package") {
            Self::Test
        } else if goals.iter().any(|goal| is_lint_goal(goal)) {
            Self::Lint
        } else if has("compile test-compile assemble") {
            Self::Build
        } else {
            Self::Unknown
        }
    }
}

/// Whether a Maven goal or a Gradle task is a lint or format check.
pub fn is_lint_goal(goal: &str) -> bool {
    const GOALS: &str = "spotless:check checkstyle:check pmd:check fmt:check formatter:validate \
        spotlessCheck checkstyleMain checkstyleTest ktlintCheck pmdMain detekt";
    listed(GOALS, goal)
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
