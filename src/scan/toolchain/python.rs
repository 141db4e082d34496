//! Python: uv, poetry or pip, with pytest or unittest.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Folder, Toolchain};
use crate::scan::{Class, path};
use crate::sys::text::shell_word;

const MANIFESTS: [&str; 5] =
    ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt"];
const REQUIREMENTS: [&str; 8] = [
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
    "requirements_dev.txt",
    "dev-requirements.txt",
    "test-requirements.txt",
    "requirements/test.txt",
    "requirements/tests.txt",
];
/// What a group or an extra of test dependencies is called, best first.
const TEST_GROUPS: [&str; 4] = ["test", "tests", "testing", "dev"];
/// How many test files are opened to see which framework they use.
const SAMPLE: usize = 20;

pub fn detect(folder: Folder<'_>) -> Option<Toolchain> {
    // The root needs no manifest: a folder of scripts and tests is a Python project too.
    let manifest = folder.first_of(&MANIFESTS);
    if manifest.is_none() && folder.dir != folder.root {
        return None;
    }
    let tests = test_files(folder);
    // Without a manifest, a test deep in the tree is more likely some tool's than the project's.
    let is_at_home =
        |test: &&&str| manifest.is_some() || test.starts_with("test") || is_only_python(folder);
    let first_test = *tests.iter().find(is_at_home)?;
    let text = folder.text("pyproject.toml").unwrap_or_default();
    let project: PyProject = toml::from_str(&text).unwrap_or_default();
    let pytest = text.contains("pytest") || uses_pytest(folder, &tests);

    let (setup, python) = if folder.and_above().any(|it| it.has("uv.lock")) {
        (uv(&project, pytest && !locks_pytest(folder)), "uv run --no-sync python")
    } else if folder.has("poetry.lock") || project.tool.poetry.is_some() {
        (poetry(&project), "poetry run python")
    } else {
        match pip_arguments(folder, &project, pytest) {
            arguments if !arguments.is_empty() => (pip(&arguments), ".venv/bin/python"),
            _ if folder.files.is_folder(&folder.path("src")) => {
                (Vec::new(), "PYTHONPATH=src python3")
            }
            _ => (Vec::new(), "python3"),
        }
    };
    // `-B` and `no:cacheprovider` keep caches out of a tree that may not ignore them.
    let runners = if pytest {
        vec!["-m pytest -p no:cacheprovider --continue-on-collection-errors".to_owned()]
    } else if let Some(runner) = django(folder, first_test) {
        vec![runner]
    } else {
        unittest(folder, &tests)
    };
    Some(Toolchain {
        setup: setup.iter().map(|command| folder.run(command)).collect(),
        checks: (runners.iter())
            .map(|runner| folder.run(format!("{python} -B {runner}")))
            .collect(),
        source: folder.source(manifest.unwrap_or(first_test)),
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct PyProject {
    build_system: Option<IgnoredAny>,
    project: Metadata,
    /// Entries are requirements, or tables that include another group.
    dependency_groups: BTreeMap<String, Vec<toml::Value>>,
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Metadata {
    dependencies: Vec<String>,
    optional_dependencies: BTreeMap<String, IgnoredAny>,
    dynamic: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tools {
    poetry: Option<Poetry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Poetry {
    group: BTreeMap<String, IgnoredAny>,
}

fn test_group<T>(groups: &BTreeMap<String, T>) -> Option<&'static str> {
    TEST_GROUPS.into_iter().find(|name| groups.contains_key(*name))
}

fn is_only_python(folder: Folder<'_>) -> bool {
    let others =
        ["Cargo.toml", "go.mod", "package.json", "pom.xml", "build.gradle", "build.gradle.kts"];
    folder.first_of(&others).is_none()
}

/// Relative to the folder. Tests under another manifest belong to that project.
fn test_files(folder: Folder<'_>) -> Vec<&str> {
    let is_named_so = |file: &&str| {
        let (stem, extension) = path::stem_and_extension(file);
        extension == "py"
            && (stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests")
    };
    let is_ours = |file: &&str| {
        let home = Folder { dir: path::parent(file), ..folder };
        (home.and_above().take_while(|it| it.dir != folder.dir))
            .filter(|it| !matches!(path::name(it.dir), "test" | "tests"))
            .all(|it| it.first_of(&MANIFESTS).is_none() && is_only_python(it))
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
    (folder.first_of(&["pytest.ini", "conftest.py", "tests/conftest.py"])).is_some()
        || (tests.iter().take(SAMPLE).filter_map(|test| folder.text(test))).any(needs_it)
}

/// Django's tests need its settings and database, wherever above them `manage.py` is.
fn django(folder: Folder<'_>, test: &str) -> Option<String> {
    let script = |dir: &str| path::join(dir, "manage.py");
    let site = path::ancestors(path::parent(test)).find(|dir| folder.has(&script(dir)))?;
    Some(match site {
        "" => "manage.py test".to_owned(),
        // It looks for tests in the current folder, unless it is given another.
        _ => format!("{} test {}", shell_word(&script(site)), shell_word(site)),
    })
}

/// Discovery enters packages only, so each plain folder of tests is a start of its own.
fn unittest(folder: Folder<'_>, tests: &[&str]) -> Vec<String> {
    let mut runners: Vec<String> = (tests.iter())
        .map(|test| {
            let is_package =
                |dir: &&str| !dir.is_empty() && folder.has(&path::join(dir, "__init__.py"));
            let mut runner = "-m unittest discover".to_owned();
            if let Some(start) = path::ancestors(path::parent(test)).find(|dir| !is_package(dir))
                && !start.is_empty()
            {
                runner += &format!(" -s {}", shell_word(start));
            }
            if !path::name(test).starts_with("test") {
                runner += " -p '*_test.py'";
            }
            runner
        })
        .collect();
    runners.sort();
    runners.dedup();
    runners
}

fn locks_pytest(folder: Folder<'_>) -> bool {
    let lock = folder.and_above().find(|it| it.has("uv.lock"));
    // A lockfile too large to read is taken to have it.
    (lock.and_then(|it| it.text("uv.lock"))).is_none_or(|text| text.contains("name = \"pytest\""))
}

fn uv(project: &PyProject, lacks_pytest: bool) -> Vec<String> {
    let group = test_group(&project.dependency_groups).map(|name| format!(" --group {name}"));
    let extra =
        test_group(&project.project.optional_dependencies).map(|name| format!(" --extra {name}"));
    let sync =
        format!("uv sync --frozen{}{}", group.unwrap_or_default(), extra.unwrap_or_default());
    let pytest = lacks_pytest.then(|| "uv pip install pytest".to_owned());
    [sync].into_iter().chain(pytest).collect()
}

fn poetry(project: &PyProject) -> Vec<String> {
    let group = (project.tool.poetry.as_ref()).and_then(|poetry| test_group(&poetry.group));
    let with = group.map(|name| format!(" --with {name}"));
    vec![format!("poetry install --no-interaction{}", with.unwrap_or_default())]
}

fn pip(arguments: &[String]) -> Vec<String> {
    let arguments: Vec<_> = arguments.iter().map(|it| shell_word(it)).collect();
    vec![
        "python3 -m venv .venv && echo '*' > .venv/.gitignore".to_owned(),
        format!(".venv/bin/python -m pip install {}", arguments.join(" ")),
    ]
}

/// Empty for a project that needs nothing but the standard library.
fn pip_arguments(folder: Folder<'_>, project: &PyProject, pytest: bool) -> Vec<String> {
    let mut arguments: Vec<String> = Vec::new();
    let lists_any = |text: String| {
        (text.lines().map(str::trim)).any(|it| !it.is_empty() && !it.starts_with('#'))
    };
    for file in REQUIREMENTS.into_iter().filter(|file| folder.text(file).is_some_and(lists_any)) {
        arguments.extend(["-r".into(), file.into()]);
    }
    if let Some(group) = test_group(&project.dependency_groups) {
        let requirements = project.dependency_groups[group].iter().filter_map(toml::Value::as_str);
        arguments.extend(requirements.map(Into::into));
    }
    if pytest && !arguments.iter().any(|it| it == "pytest") {
        arguments.push("pytest".into());
    }

    let metadata = &project.project;
    let extra = test_group(&metadata.optional_dependencies);
    let declares_more = !metadata.dependencies.is_empty()
        || extra.is_some()
        || metadata.dynamic.iter().any(|it| it == "dependencies")
        || (["setup.py", "setup.cfg"].iter().filter_map(|file| folder.text(file)))
            .any(|text| text.contains("install_requires"));
    let is_package = project.build_system.is_some() || folder.has("setup.py") || extra.is_some();
    if is_package && (declares_more || !arguments.is_empty()) {
        arguments.extend(["-e".into(), extra.map_or(".".into(), |name| format!(".[{name}]"))]);
    } else {
        arguments.extend(metadata.dependencies.iter().cloned());
    }
    arguments
}
