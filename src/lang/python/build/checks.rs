//! The runner that tests a project: pytest, unittest or one of its own.

use std::collections::BTreeSet;
use std::path::Path;

use super::TOOLS;
use super::environment::Environment;
use crate::lang::Class;
use crate::lang::api::build::{
    Call, Ci, Expander, Folder, Part, Role, all_tools, is_unknown, task_runner,
};
use crate::sys::path;

/// The files that show a folder to be the top of a project.
const MANIFESTS: &str = "pyproject.toml setup.py setup.cfg requirements.txt requirements-dev.txt \
    tox.ini";
/// The options of pytest that say what the suite is. Those about reports and speed are dropped.
const SUITE_OPTIONS: [&str; 7] =
    ["-m", "-c", "--ds", "--ignore", "--deselect", "--import-mode", "--doctest-glob"];
/// How many test files are opened to see which framework they use.
const SAMPLE: usize = 20;

pub fn detect<'a>(folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>> {
    // The root needs no manifest: a folder of scripts and tests is a Python project too.
    let manifest = folder.first_of(MANIFESTS);
    if manifest.is_none() && folder.dir != folder.root {
        return None;
    }
    let tests = test_files(folder);
    // Without a manifest, a test deep in the tree is more likely some tool's than the project's.
    let is_at_home =
        |test: &&&str| manifest.is_some() || test.starts_with("test") || is_only_python(folder);
    let first_test = *tests.iter().find(is_at_home)?;
    let mut environment = Environment::of(folder, ci);
    let runner = Runner::own(folder, &environment, ci).unwrap_or_else(|| {
        let is_declared = folder.text("pyproject.toml").is_some_and(|text| text.contains("pytest"));
        if is_declared || environment.declares("pytest") || uses_pytest(folder, &tests) {
            Runner::Pytest(Call::default())
        } else {
            Runner::Python(django(folder, first_test).unwrap_or_else(|| unittest(folder, &tests)))
        }
    });
    let setup = environment.prepare(matches!(runner, Runner::Pytest(_)));
    let checks = runner.commands(&environment).iter().map(|check| folder.run(check)).collect();
    let part = Part { setup, checks, ..Part::new(folder, manifest.unwrap_or(first_test)) };
    Some(part.linted_by(move |call, ci| environment.lint(call, ci)))
}

enum Runner {
    /// With the project's own variables and arguments.
    Pytest(Call),
    /// Each holds the arguments of `python`.
    Python(Vec<Call>),
    /// A target that calls a runner of the project's own.
    Target(String),
}

impl Runner {
    /// How the project itself runs its tests: by its `test` target, or else in tox or in CI.
    fn own(folder: Folder<'_>, environment: &Environment<'_>, ci: &Ci) -> Option<Self> {
        let target = task_runner::named(folder, "test").next();
        if let Some(target) = target.as_ref().filter(|target| target.is_fit) {
            let mut work = target.programs.iter().filter(|call| Role::of(call) != Role::Chore);
            if work.all(is_own_runner) {
                return Some(Self::Target(target.command.clone()));
            }
        }
        let shell = Call::shell_in(folder.dir);
        let in_tox = environment.tox.iter().flat_map(|tox| tox.commands("test", &shell));
        let sources = [
            target.map(|target| target.programs).unwrap_or_default(),
            in_tox.flat_map(|call| Expander::new(folder.files).programs(&call)).collect(),
            ci.programs_in(folder.dir).map(|(_, call)| call.clone()).collect(),
        ];
        let found = sources.into_iter().find_map(|mut calls| {
            calls.retain(|call| call.dir == folder.dir && is_runner(call));
            Self::of_calls(folder, &calls)
        });
        found.or_else(|| {
            let script = folder.first_of("runtests.py run_tests.py tests/runtests.py")?;
            let wraps_pytest = folder.text(script)?.contains("pytest");
            (!wraps_pytest).then(|| Self::Python(vec![shell.with_words([script])]))
        })
    }

    fn of_calls(folder: Folder<'_>, calls: &[Call]) -> Option<Self> {
        let first = calls.first()?;
        if is_own_runner(first) {
            // Another runner class mostly writes a report, and prints less than the usual one.
            let runner_class = first.values("--testrunner");
            let is_kept = |word: &&String| {
                !word.starts_with("--testrunner") && !runner_class.contains(&word.as_str())
            };
            let mut words: Vec<String> = first.words.iter().filter(is_kept).cloned().collect();
            if !first.program().ends_with(".py") {
                words.splice(..1, ["-m".into(), "django".into()]);
            }
            let is_known = !words.iter().any(|word| is_unknown(word));
            return is_known.then(|| Self::Python(vec![first.with_words(words)]));
        }
        if first.program() == "unittest" {
            return None;
        }
        let suite = suite_arguments(folder, first);
        // Several different calls each run a share of the tests.
        let is_whole = calls.iter().all(|call| suite_arguments(folder, call) == suite);
        Some(Self::Pytest(first.with_words(if is_whole { suite } else { Vec::new() })))
    }

    /// `-B` and `no:cacheprovider` keep caches out of a tree that may not ignore them. pytest does
    /// without `-B`, since it starts slowly unless a baseline has compiled it.
    fn commands(&self, environment: &Environment<'_>) -> Vec<String> {
        let python = environment.python_for_tests();
        match self {
            Self::Pytest(call) => {
                let options = "-p no:cacheprovider --continue-on-collection-errors";
                vec![call.command(&format!("{python} -m pytest {options}"))]
            }
            Self::Python(calls) => {
                calls.iter().map(|call| call.command(&format!("{python} -B"))).collect()
            }
            Self::Target(command) => {
                vec![format!("{} {command}", environment.launcher()).trim_start().to_owned()]
            }
        }
    }
}

pub fn is_runner(call: &Call) -> bool {
    matches!(call.program(), "pytest" | "py.test" | "unittest") || is_own_runner(call)
}

fn is_own_runner(call: &Call) -> bool {
    match call.program() {
        "manage.py" | "django" | "django-admin" => call.args().first() == Some(&"test"),
        script => {
            let stem = script.strip_suffix(".py").unwrap_or_default();
            matches!(stem, "runtests" | "run_tests" | "run-tests" | "runtest" | "testmanage")
        }
    }
}

fn suite_arguments(folder: Folder<'_>, call: &Call) -> Vec<String> {
    let (mut kept, args) = (Vec::new(), call.args());
    for (before, word) in [""].iter().chain(&args).zip(&args) {
        let is_path = || {
            path::resolve(folder.dir, word).is_some_and(|path| {
                folder.files.contains(&path) || folder.files.under(&path).next().is_some()
            })
        };
        let takes_a_path = before.starts_with("--cov") && !before.contains('=');
        if is_unknown(word) {
            continue;
        } else if SUITE_OPTIONS.contains(before) {
            kept.extend([before.to_string(), word.to_string()]);
        } else if *word == "--doctest-modules"
            || word.split_once('=').is_some_and(|(flag, _)| SUITE_OPTIONS.contains(&flag))
            || (!takes_a_path && !matches!(*before, "--pyargs" | "--rootdir") && is_path())
        {
            kept.push(word.to_string());
        }
    }
    kept
}

fn is_only_python(folder: Folder<'_>) -> bool {
    let mut others = all_tools().filter(|tools| tools.manifests != TOOLS.manifests);
    others.all(|tools| folder.first_of(tools.manifests).is_none())
}

/// Relative to the folder. Tests under another manifest belong to that project.
fn test_files(folder: Folder<'_>) -> Vec<&str> {
    let is_named_so = |file: &&str| {
        let (stem, extension) = path::stem_and_extension(file);
        extension == "py"
            && (stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests")
    };
    let is_ours = |file: &&str| {
        let home = folder.at(path::parent(file));
        (home.and_above().take_while(|inner| inner.dir != folder.dir))
            .filter(|inner| !matches!(path::name(inner.dir), "test" | "tests"))
            .all(|inner| inner.first_of(MANIFESTS).is_none() && is_only_python(inner))
    };
    (folder.files.under(folder.dir).filter(is_named_so))
        .filter(|file| Class::of(Path::new(file)) == Class::Test)
        .filter(is_ours)
        .filter_map(|file| path::below(folder.dir, file))
        .collect()
}

fn uses_pytest(folder: Folder<'_>, tests: &[&str]) -> bool {
    let needs_it = |test: String| {
        test.contains("import pytest") || (test.contains("def test") && !test.contains("TestCase"))
    };
    (folder.first_of("pytest.ini conftest.py tests/conftest.py")).is_some()
        || (tests.iter().take(SAMPLE).filter_map(|test| folder.text(test))).any(needs_it)
}

/// Django's tests need its settings and database, wherever above them `manage.py` is.
fn django(folder: Folder<'_>, test: &str) -> Option<Vec<Call>> {
    let script = |dir: &str| path::join(dir, "manage.py");
    let site = path::ancestors(path::parent(test)).find(|dir| folder.has(&script(dir)))?;
    // It looks for tests in the current folder, unless it is given another.
    let words = [&script(site), "test", site].map(String::from);
    Some(vec![Call::default().with_words(words.into_iter().filter(|word| !word.is_empty()))])
}

/// Discovery enters packages only, so each plain folder of tests is a start of its own.
fn unittest(folder: Folder<'_>, tests: &[&str]) -> Vec<Call> {
    let is_package = |dir: &&str| !dir.is_empty() && folder.has(&path::join(dir, "__init__.py"));
    let arguments = |test| {
        let mut words = vec!["-m", "unittest", "discover"];
        if let Some(start) = path::ancestors(path::parent(test)).find(|dir| !is_package(dir))
            && !start.is_empty()
        {
            words.extend(["-s", start]);
        }
        if !path::name(test).starts_with("test") {
            words.extend(["-p", "*_test.py"]);
        }
        words
    };
    let runs: BTreeSet<Vec<&str>> = tests.iter().copied().map(arguments).collect();
    runs.into_iter().map(|words| Call::default().with_words(words)).collect()
}
