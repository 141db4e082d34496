//! What is taken from CI, and what is only named.

use super::*;

const WORKFLOW: &str = ".github/workflows/ci.yml";
const PACKAGE: &str = r#"{"devDependencies": {"typescript": "5", "vitest": "3"}, "scripts": {
    "test": "vitest run", "lint": "eslint .", "format": "prettier --write .",
    "types": "tsc", "e2e": "playwright test", "all": "npm run lint && npm test"}}"#;

pub(super) fn job(steps: &str) -> String {
    format!("on: [pull_request]\njobs:\n  ci:\n    steps: {steps}\n")
}

pub(super) fn with_ci(files: &[(&str, &str)], workflow: &str) -> Toolchain {
    toolchain(&[files, &[(WORKFLOW, workflow)]].concat(), &[])
}

pub(super) fn not_run(found: &Toolchain) -> Vec<&str> {
    found.not_run.iter().map(|line| line.trim_start_matches(".github/workflows/ci.yml: ")).collect()
}

#[test]
fn lint_steps_are_taken_and_other_checks_are_named() {
    let workflow = r#"
on: {pull_request: }
jobs:
  ci:
    strategy: {matrix: {task: [lint, types], node: [20, 22]}}
    steps:
      - uses: actions/checkout@v4
      - run: |
          npm ci
          # Only this one rewrites files.
          npm run format
          npx tsc --noEmit \
            -p test
          npm test -- --coverage
      - run: npm run ${{ matrix.task }}
      - run: npm run lint -- --rule node${{ matrix.node }}
      - run: npx cspell .
      - run: npm run e2e
      - uses: crate-ci/typos@v1
      - uses: actions/upload-artifact@v4
  release:
    steps: [{run: npx tsc --noEmit -p release}]
"#;
    let found = with_ci(&[("package.json", PACKAGE)], workflow);
    let lints = ["npx --no-install tsc --noEmit -p test", "npm run lint", "npm run types"];
    assert_eq!(found.optional, lints);
    assert_eq!(found.checks, [&["npm test"], &lints[..]].concat());
    assert_eq!(
        not_run(&found),
        ["npm run lint -- --rule node…", "npx cspell .", "npm run e2e", "crate-ci/typos"]
    );
    let windows = format!("\u{feff}{}", workflow.replace('\n', "\r\n"));
    assert_eq!(with_ci(&[("package.json", PACKAGE)], &windows), found);
}

#[test]
fn a_step_that_does_not_bind_is_named_and_not_taken() {
    for step in [
        "{run: npm run lint, continue-on-error: true}",
        "{run: npm run lint, shell: pwsh}",
        "{run: npm run lint || true}",
        "{run: 'if [ -n \"$A\" ]; then npm run lint; fi'}",
        "{run: npm run lint, working-directory: '${{ inputs.dir }}'}",
    ] {
        let found = with_ci(&[("package.json", PACKAGE)], &job(&format!("[{step}]")));
        assert_eq!(found.checks, ["npm test"], "{step}");
        assert_eq!(not_run(&found), ["npm run lint"], "{step}");
    }
}

#[test]
fn a_workflow_that_no_change_starts_is_passed_over_and_a_broken_one_is_named() {
    for trigger in ["{push: {tags: [v*]}}", "schedule"] {
        let workflow = job("[{run: npm run lint}]").replace("[pull_request]", trigger);
        let found = with_ci(&[("package.json", PACKAGE)], &workflow);
        assert_eq!((found.optional, found.not_run), (vec![], vec![]));
    }
    assert_eq!(not_run(&with_ci(&[], "jobs: [")), ["could not be read"]);
}

#[test]
fn a_step_runs_in_its_own_folder_and_only_for_its_own_part() {
    let workflow = "on: push\ndefaults: {run: {working-directory: web}}\njobs:\n  ci:\n    steps:
      - uses: ./.github/actions/lint
      - {run: cd api && go vet ./..., working-directory: .}";
    let action = (".github/actions/lint/action.yml", "runs: {steps: [{run: npm run lint}]}");
    let files = [("web/package.json", PACKAGE), ("api/go.mod", ""), (WORKFLOW, workflow), action];
    let web = toolchain(&files, &["web"]);
    assert_eq!(web.optional, ["cd web && npm run lint"]);
    assert_eq!(not_run(&web), ["cd api && go vet ./..."]);
    assert_eq!(toolchain(&files, &["api"]).optional, ["cd api && go vet ./..."]);
}

#[test]
fn the_other_services_are_read_too() {
    for config in [
        (
            ".gitlab-ci.yml",
            ".base: {before_script: [cd web]}\nlint: {extends: .base, script: [npm run lint]}",
        ),
        (
            ".circleci/config.yml",
            "commands: {lint: {steps: [{run: {command: npm run lint, working_directory: web}}]}}
jobs: {ci: {steps: [checkout, lint]}}",
        ),
        (".travis.yml", "install: cd web\njobs: {include: [{script: npm run lint}]}"),
    ] {
        let found = toolchain(&[("web/package.json", PACKAGE), config], &["web"]);
        assert_eq!(found.optional, ["cd web && npm run lint"], "{}", config.0);
    }
}

#[test]
fn a_members_script_that_rewrites_files_spoils_the_workspaces_lint() {
    let top = r#"{"workspaces": ["a"], "scripts": {"test": "jest", "lint": "turbo run lint"}}"#;
    for (lint, optional) in [("eslint .", &["npm run lint"][..]), ("eslint --fix .", &[])] {
        let member = format!(r#"{{"scripts": {{"lint": "{lint}"}}}}"#);
        let files = [("package.json", top), ("a/package.json", &member)];
        assert_eq!(with_ci(&files, &job("[{run: npm run lint}]")).optional, optional);
    }
}

#[test]
fn cargo_and_go_lint_with_what_their_toolchains_have() {
    let steps = "[{run: cargo fmt --check}, {run: cargo clippy -- -D warnings}, {run: cargo test},
        {run: cargo +nightly clippy}, {run: cargo test --all-features}, {run: cargo fmt}]";
    let cargo = with_ci(&[("Cargo.toml", "")], &job(steps));
    assert_eq!(cargo.optional, ["cargo fmt --check", "cargo clippy --offline -- -D warnings"]);
    assert_eq!(not_run(&cargo), ["cargo +nightly clippy", "cargo test --all-features"]);

    let makefile = "GO ?= go\nlint:\n\t@$(GO) vet ./...\n\tgolangci-lint run\n";
    let steps = r#"[{run: 'test -z "$(gofmt -s -l .)"'}, {run: make lint}]"#;
    let go = with_ci(&[("go.mod", ""), ("Makefile", makefile)], &job(steps));
    assert_eq!(go.optional, ["! gofmt -l -s . | grep .", "go vet ./..."]);
    assert_eq!(not_run(&go), ["golangci-lint, of make lint"]);
}

#[test]
fn a_python_linter_is_installed_from_where_the_project_declares_it() {
    let files = [
        ("tests/test_a.py", "def test_a(): pass"),
        ("uv.lock", "name = \"pytest\""),
        ("pyproject.toml", "[dependency-groups]\ntest = ['pytest']\nlint = ['ruff>=0.1']"),
    ];
    let steps = "[{run: uv run ruff check .}, {run: uvx mypy .}, {run: uv run pytest --cov}]";
    let found = with_ci(&files, &job(steps));
    assert_eq!(found.setup[1], "uv sync --frozen --group lint --inexact || true");
    assert_eq!(found.optional, ["uv run --no-sync ruff check ."]);
    assert_eq!(not_run(&found), ["uvx mypy ."]);
}

#[test]
fn flake8_is_kept_out_of_the_installed_dependencies() {
    let files = [("tests/test_a.py", "def test_a(): pass"), ("requirements.txt", "flake8\npytest")];
    for (step, check) in [("flake8", "flake8 --extend-exclude=.venv"), ("flake8 src", "flake8 src")]
    {
        let found = with_ci(&files, &job(&format!("[{{run: {step}}}]")));
        assert_eq!(found.optional.concat().replace('\'', ""), format!(".venv/bin/{check}"));
    }
}

#[test]
fn scripts_that_call_each_other_end_and_odd_words_stay_words() {
    let package = r#"{"devDependencies": {"eslint": "9"},
        "scripts": {"test": "jest", "a": "npm run b", "b": "npm run a"}}"#;
    let steps = r#"[{run: npm run a}, {run: "npx eslint 'a; touch b'"}]"#;
    let found = with_ci(&[("package.json", package)], &job(steps));
    assert_eq!(found.optional, ["npx --no-install eslint 'a; touch b'"]);
}

#[test]
fn a_shell_script_is_read_with_its_own_variables() {
    let script = "#!/bin/sh -e\nexport BIN=''\nif [ -d venv ]; then BIN=venv/bin/; fi
FILES='app tests'\n${BIN}ruff check $FILES\n${BIN}mypy $OTHERS\n";
    let files = [
        ("tests/test_a.py", "def test_a(): pass"),
        ("requirements.txt", "ruff\nmypy\npytest"),
        ("scripts/check", script),
    ];
    let found = with_ci(&files, &job("[{run: scripts/check}]"));
    assert_eq!(found.optional, [".venv/bin/ruff check app tests"]);
    assert_eq!(not_run(&found), ["mypy, of scripts/check"]);
}

#[test]
fn a_script_that_multiplies_itself_is_followed_only_so_far() {
    let package = r#"{"scripts": {"test": "jest", "lint": "yarn lint a; yarn lint b"}}"#;
    let found = with_ci(&[("package.json", package)], &job("[{run: yarn lint}]"));
    assert_eq!(found.checks[0], "npm test");
}

#[test]
fn tests_with_other_settings_are_named() {
    let package = r#"{"scripts": {"test": "jest", "slow": "jest -c slow.js"}}"#;
    let steps = "[{run: npm test -- --coverage}, {run: npm run slow}]";
    assert_eq!(not_run(&with_ci(&[("package.json", package)], &job(steps))), ["npm run slow"]);

    let files = [("requirements.txt", "pytest\n"), ("tests/test_a.py", "import pytest\n")];
    let steps = "[{run: pytest -m 'not slow'}, {run: pytest -m slow}]";
    assert_eq!(not_run(&with_ci(&files, &job(steps))), ["pytest -m slow"]);
}

#[test]
fn go_looks_for_races_where_ci_does() {
    let found = with_ci(&[("go.mod", "module a\n")], &job("[{run: go test -race ./...}]"));
    assert_eq!(found.checks, ["go test -v -race ./..."]);
    assert!(found.not_run.is_empty());
}
