//! Layouts in which the nearest manifest's default command is not the real suite.

use super::*;

const TEST: (&str, &str) = ("tests/test_a.py", "def test_a(): pass");

#[test]
fn pdm_installs_its_test_group_with_or_without_a_lockfile() {
    let manifest = ("pyproject.toml", "[tool.pdm.dev-dependencies]\ntest = ['pytest', 'flask']");
    let locked = toolchain(&[TEST, manifest, ("pdm.lock", "")], &[]);
    assert_eq!(locked.setup, ["pdm sync -G test"]);
    assert_eq!(locked.checks, [format!("pdm run python {PYTEST}")]);
    let unlocked = toolchain(&[TEST, manifest], &[]);
    assert_eq!(unlocked.setup[1], ".venv/bin/python -m pip install pytest flask");
}

#[test]
fn tox_gives_the_extras_the_packages_and_the_runner() {
    let tox = "[main]\ndeps =\n  https://example.com/a.zip\n  https://example.com/b.zip\n
[testenv]\nextras = yaml, cli\nsetenv = DJANGO_SETTINGS_MODULE = tests.settings\ndeps =
  dj42: Django>=4.2,<5\n  dj52: Django>=5.2,<5.3\n  main: {[main]deps}\n  pg: psycopg\n  pytz
commands = coverage run -m django test {posargs:tests}\n";
    let found = toolchain(&[TEST, ("setup.py", ""), ("tox.ini", tox)], &[]);
    assert_eq!(
        found.setup[1],
        ".venv/bin/python -m pip install pytz 'django<5.3' -e '.[cli,yaml]'"
    );
    assert_eq!(
        found.checks,
        ["DJANGO_SETTINGS_MODULE=tests.settings .venv/bin/python -B -m django test tests"]
    );
}

#[test]
fn pytest_keeps_the_arguments_that_say_what_the_suite_is() {
    let checks = |recipe: &str| {
        let makefile = format!("test:\n\t{recipe}\n");
        toolchain(&[TEST, ("src/a.py", ""), ("Makefile", &makefile)], &[]).checks
    };
    assert_eq!(
        checks("pytest -x --cov src -m 'not online' tests"),
        [format!(".venv/bin/python {PYTEST} -m 'not online' tests")]
    );
    assert_eq!(checks("pytest tests; pytest src"), [format!(".venv/bin/python {PYTEST}")]);
}

#[test]
fn a_folder_of_members_is_tested_once() {
    let member = r#"{"scripts": {"test": "jest"}}"#;
    let checks = |scripts: &str| {
        let top = format!(r#"{{"workspaces": ["packages/*"], "scripts": {{{scripts}}}}}"#);
        let members = [("packages/a/package.json", member), ("packages/b/package.json", member)];
        toolchain(&[members[0], members[1], ("package.json", &top)], &["packages"]).checks
    };
    assert_eq!(
        checks(r#""lint": "eslint .""#),
        ["cd packages/a && npm test", "cd packages/b && npm test"]
    );
    assert_eq!(checks(r#""test": "npm test --workspaces""#), ["npm test"]);
}

#[test]
fn a_package_outside_the_workspace_is_installed_by_itself() {
    let package = r#"{"scripts": {"test": "jest"}, "dependencies": {"a": "1"}}"#;
    let files = [
        ("package.json", package),
        ("pnpm-workspace.yaml", "packages: [packages/*]"),
        ("pnpm-lock.yaml", ""),
        ("frontend/package.json", package),
        ("frontend/pnpm-lock.yaml", ""),
        ("CHANGELOG.md", ""),
    ];
    let found = toolchain(&files, &["frontend/a.ts", "CHANGELOG.md"]);
    assert_eq!(found.setup, ["cd frontend && pnpm install --frozen-lockfile --ignore-workspace"]);
    assert_eq!(found.checks, ["cd frontend && pnpm run test"]);
    assert_eq!(toolchain(&files, &["**"]).checks, ["pnpm run test", &found.checks[0]]);
}

#[test]
fn what_the_tests_import_is_built_first() {
    let package = r#"{"name": "a", "scripts": {"test": "jest", "build": "tsc"},
        "dependencies": {"b": "workspace:*"}}"#;
    let files = [
        ("pnpm-workspace.yaml", "packages: ['*']"),
        ("a/package.json", package),
        ("a/test/a.test.js", "require('../dist/a')"),
        ("b/package.json", r#"{"name": "b", "scripts": {"build": "tsc"}}"#),
    ];
    let found = toolchain(&files, &["a"]);
    assert_eq!(
        found.checks,
        ["pnpm --filter a^... run build", "cd a && pnpm run build", "cd a && pnpm run test"]
    );
    assert_eq!(found.optional, [""; 0]);
}

#[test]
fn a_runner_is_called_directly_when_no_script_will_do() {
    let test = ("a.test.ts", "import { test } from 'bun:test'");
    let bun = toolchain(&[("package.json", "{}"), ("bun.lock", ""), test], &[]);
    assert_eq!(bun.checks, ["bun test"]);

    let next = r#"{"scripts": {"test": "jest --watch", "build": "next build"},
        "devDependencies": {"jest": "30"}}"#;
    assert_eq!(toolchain(&[("package.json", next)], &[]).checks, ["npx --no-install jest"]);
}
