//! With no `--setup` and no `--check`, a change is judged by the project's real suite and by the
//! steps of its CI.

use crate::support::world::{World, put};

const GOOD_JS: &str = "exports.add = (a, b) => a + b;\n";
const BROKEN_JS: &str = "exports.add = (a, b) => a - b;\n";
const JS_TEST: &str = "const assert = require('node:assert');
require('node:test')('adds', () => assert.equal(require('../src/add.js').add(1, 2), 3));\n";
const JS_PACKAGE: &str = r#"{"scripts": {"test": "node --test"}}"#;

const GOOD_PY: &str = "def add(a, b):\n    return a + b\n";
const BROKEN_PY: &str = "def add(a, b):\n    return a - b\n";
/// It passes only where `helper` is installed.
const PY_TEST: &str = "import unittest\nimport helper\nfrom app.add import add\n
class Add(unittest.TestCase):\n    def test_adds(self):
        self.assertEqual(add(1, 2), helper.THREE)\n";

/// A world that has this machine's copy of a program, and of those beside it.
fn world_with(program: &str, files: &[(&str, &str)]) -> World {
    let mut world = World::with_files(files);
    let real = match program {
        // A version manager's shim does not work without the user's own home.
        "python3" => {
            let mut python = std::process::Command::new(program);
            let said = python.args(["-c", "import sys; print(sys.executable)"]).output().unwrap();
            String::from_utf8(said.stdout).unwrap().trim_end().into()
        }
        _ => which::which(program).unwrap(),
    };
    world.add_to_path(real.parent().unwrap());
    world
}

/// The bad edit fails a check, and the good one reaches the gate.
#[track_caller]
fn tells_apart(world: &World, write: &str, file: &str, bad: &str, good: &str) {
    let plan = ["plan", "--task", "Reword the sum", "--write", write, "--agent", "manual"];
    let id = world.json(&plan).exits(0).string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    let workspace = world.json(&["run", &id]).is(0, "working", "open").string("/workspace");
    let file = std::path::Path::new(&workspace).join(file);
    put(&file, bad);
    world.json(&["verify", &id]).finds(&["check_failed"]);
    put(&file, good);
    world.json(&["verify", &id]).is(0, "ready", "open");
}

fn js_tells_apart(world: &World, write: &str, file: &str) {
    tells_apart(world, write, file, BROKEN_JS, &GOOD_JS.replace("a + b", "b + a"));
}

fn python_tells_apart(world: &World) {
    tells_apart(world, "app", "app/add.py", BROKEN_PY, &GOOD_PY.replace("a + b", "b + a"));
}

/// A Python project whose test dependency is a wheel in the repository, so that pip needs no index.
fn python_world(files: &[(&str, &str)]) -> World {
    let project =
        [("app/__init__.py", ""), ("app/add.py", GOOD_PY), ("tests/test_add.py", PY_TEST)];
    let mut world = world_with("python3", &[&project, files].concat());
    world.sh(r"mkdir -p wheel/helper-1.dist-info wheels && cd wheel
        echo 'THREE = 3' > helper.py
        printf 'Metadata-Version: 2.1\nName: helper\nVersion: 1\n' > helper-1.dist-info/METADATA
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' > helper-1.dist-info/WHEEL
        touch helper-1.dist-info/RECORD
        python3 -m zipfile -c ../wheels/helper-1-py3-none-any.whl *
        cd .. && rm -r wheel");
    world.commit("chore: add the wheel");
    world.env.extend([("PIP_NO_INDEX", "1".into()), ("PIP_FIND_LINKS", "wheels".into())]);
    world
}

#[test]
fn a_change_that_fails_the_lint_step_of_ci_is_blocked() {
    let workflow = "on: pull_request\njobs:\n  ci:\n    steps:
      - run: npm ci\n      - run: npm run lint\n      - run: npm test\n";
    let world = world_with(
        "npm",
        &[
            (".github/workflows/ci.yml", workflow),
            ("package.json", r#"{"scripts": {"test": "node --test", "lint": "node lint.js"}}"#),
            (
                "lint.js",
                "if (require('fs').readFileSync('src/add.js').includes('var ')) throw 'no var';",
            ),
            ("src/add.js", GOOD_JS),
            ("test/add.test.js", JS_TEST),
        ],
    );
    let with = |keyword: &str| format!("{keyword} add = (a, b) => a + b;\nexports.add = add;\n");
    tells_apart(&world, "src", "src/add.js", &with("var"), &with("const"));
}

#[test]
fn the_test_group_of_pdm_is_installed() {
    let manifest = "[tool.pdm.dev-dependencies]\ntest = ['helper']\ndocs = ['not-there']\n";
    python_tells_apart(&python_world(&[("pyproject.toml", manifest)]));
}

#[test]
fn the_extras_of_tox_are_installed() {
    let manifest = "[project.optional-dependencies]\nsums = ['helper']\ndev = ['not-there']\n";
    let tox = "[testenv]\nextras = sums\ncommands = python -m unittest discover -s tests\n";
    python_tells_apart(&python_world(&[("pyproject.toml", manifest), ("tox.ini", tox)]));
}

#[test]
fn a_make_target_that_calls_the_projects_own_runner_is_the_check() {
    let world = python_world(&[
        ("requirements/test.txt", "helper\n"),
        ("Makefile", "test:\n\t./runtests.py\n"),
        ("manage.py", "raise SystemExit('The tests have settings of their own.')\n"),
        ("tests/__init__.py", "import os\nassert os.environ['SETTINGS'] == 'tests'\n"),
        (".gitignore", ".env\n__pycache__/\n"),
    ]);
    put(
        &world.project.join("runtests.py"),
        "#!/usr/bin/env python3\nimport os, unittest\nos.environ['SETTINGS'] = 'tests'
unittest.main(module=None, argv=['runtests', 'discover'])\n",
    );
    world.sh("chmod +x runtests.py");
    world.commit("test: add the runner");
    python_tells_apart(&world);
}

#[test]
fn a_folder_of_workspace_members_is_checked_by_their_tests() {
    let mut world = world_with(
        "npm",
        &[
            ("package.json", r#"{"workspaces": ["packages/*"], "scripts": {"lint": "node -e 0"}}"#),
            ("packages/sums/package.json", JS_PACKAGE),
            ("packages/sums/src/add.js", GOOD_JS),
            ("packages/sums/test/add.test.js", JS_TEST),
        ],
    );
    world.env.insert("NPM_CONFIG_OFFLINE", "true".into());
    js_tells_apart(&world, "packages", "packages/sums/src/add.js");
}

#[test]
fn the_tests_of_a_package_that_the_top_does_not_link_are_run() {
    let world = world_with(
        "npm",
        &[
            ("package.json", r#"{"scripts": {"test": "node --test server"}}"#),
            ("server/up.test.js", "require('node:test')('is up', () => {});\n"),
            ("frontend/package.json", JS_PACKAGE),
            ("frontend/src/add.js", GOOD_JS),
            ("frontend/test/add.test.js", JS_TEST),
        ],
    );
    js_tells_apart(&world, "**/*.js", "frontend/src/add.js");
}
