mod ci;
mod languages;
mod projects;

use super::*;
use crate::analysis::fixture::Project;

const UNITTEST: &str = "import unittest\nclass T(unittest.TestCase):\n  def test_a(self): pass\n";
const PYTEST: &str = "-m pytest -p no:cacheprovider --continue-on-collection-errors";

fn toolchain(files: &[(&str, &str)], focus: &[&str]) -> Toolchain {
    let focus: Vec<String> = focus.iter().map(|entry| entry.to_string()).collect();
    detect(&Project::folder(files).files(), &focus)
}

#[test]
fn cargo_tests_the_workspace_or_the_member_in_focus() {
    let files =
        [("Cargo.toml", "[workspace]"), ("Cargo.lock", ""), ("a b/Cargo.toml", "[package]")];
    let whole = toolchain(&files, &["README.md"]);
    assert_eq!(whole.setup, ["cargo fetch --locked"]);
    assert_eq!(whole.checks, ["cargo test --workspace --locked --offline --no-fail-fast"]);

    let member = toolchain(&files, &["a b/src/*.rs", "a b/"]);
    assert_eq!(member.checks, ["cd 'a b' && cargo test --locked --offline --no-fail-fast"]);
    assert_eq!(member.source.as_deref(), Some("a b/Cargo.toml"));
}

#[test]
fn the_programs_that_pip_installs_are_on_the_path_of_the_tests() {
    let manifest =
        "[project]\nname = 'a'\ndependencies = ['click']\n[project.scripts]\na = 'a:main'\n";
    let files = [("pyproject.toml", manifest), ("tests/test_a.py", "def test_a(): pass\n")];
    let expected = format!(r#"PATH="$PWD/.venv/bin:$PATH" .venv/bin/python {PYTEST}"#);
    assert_eq!(toolchain(&files, &[]).checks, [expected]);
}

#[test]
fn a_package_manager_is_followed_to_the_scripts_that_it_runs() {
    let scripts = r#""test": "mocha", "lint:a": "eslint", "lint:a:fix": "biome""#;
    let project = Project::folder(&[
        ("package.json", &format!(r#"{{"workspaces": ["a"], "scripts": {{{scripts}}}}}"#)),
        ("a/package.json", r#"{"scripts": {"test": "vitest"}}"#),
    ]);
    for (command, expected) in [
        ("pnpm -r test", "vitest"),
        ("pnpm run -r test", "vitest"),
        ("npm test -- -r esm", "mocha"),
        ("run-s 'lint:*:fix'", "biome"),
        ("pnpm run '/^lint:.*$/'", "eslint biome"),
    ] {
        let calls = Expander::new(&project.files()).command("", command);
        let programs = Vec::from_iter(calls.iter().map(|call| call.program()));
        assert_eq!(programs.join(" "), expected, "{command}");
    }
}

#[test]
fn the_language_in_focus_picks_among_manifests() {
    let files =
        [("go.mod", "require x v1"), ("package.json", r#"{"scripts": {"test": "node --test"}}"#)];
    assert_eq!(toolchain(&files, &["a.go"]).checks, ["go test -v ./..."]);
    assert_eq!(toolchain(&files, &["a.ts"]).checks, ["npm test"]);
    assert_eq!(toolchain(&files, &[]).checks, ["go test -v ./...", "npm test"]);
    assert_eq!(toolchain(&files, &[]).setup, ["go mod download"]);
}

#[test]
fn parts_are_found_under_a_root_without_a_manifest() {
    let files = [("api/go.mod", ""), ("apps/cli/go.mod", ""), ("examples/a/go.mod", "")];
    assert_eq!(
        toolchain(&files, &["README.md"]).checks,
        ["cd api && go test -v ./...", "cd apps/cli && go test -v ./..."]
    );
}

#[test]
fn npm_scripts_are_judged_by_what_they_run() {
    for (scripts, checks) in [
        (r#""test": "echo \"Error: no test specified\" && exit 1""#, &[][..]),
        (r#""test": "jest --watch", "lint": "eslint --fix .""#, &[]),
        (r#""pretest": "npm install", "test": "jest", "lint": "eslint .""#, &["npm run lint"]),
        (
            r#""test": "npm run test:unit && npm run ui", "ui": "playwright test", "test:unit": "vitest""#,
            &["npm run test:unit"],
        ),
    ] {
        let manifest = format!(r#"{{"scripts": {{{scripts}}}}}"#);
        assert_eq!(toolchain(&[("package.json", &manifest)], &[]).checks, checks, "{scripts}");
    }
}

#[test]
fn the_lockfile_picks_the_package_manager_and_is_not_changed() {
    let manifest =
        "\u{feff}{\"scripts\": {\"test\": \"jest\"}, \"devDependencies\": {\"jest\": \"1\"}}";
    for (lockfile, setup, check) in [
        ("package-lock.json", "npm ci", "npm test"),
        ("pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm run test"),
        ("yarn.lock", "yarn install --frozen-lockfile", "yarn run test"),
        ("bun.lock", "bun install --frozen-lockfile", "bun run test"),
        ("none", "npm install --no-package-lock", "npm test"),
    ] {
        let top = ("package.json", r#"{"workspaces": ["web"]}"#);
        let found = toolchain(&[top, ("web/package.json", manifest), (lockfile, "")], &["web"]);
        assert_eq!(found.setup, [setup]);
        assert_eq!(found.checks, [format!("cd web && {check}")]);
    }
}

#[test]
fn ci_shows_that_tests_need_a_build() {
    let files = [
        ("package.json", r#"{"scripts": {"test": "jest", "build": "tsc"}}"#),
        (
            ".github/workflows/ci.yml",
            "on: push\njobs:\n  a:\n    steps:\n    - run: npm run build\n    - run: npm test\n",
        ),
    ];
    assert_eq!(toolchain(&files, &[]).checks, ["npm run build", "npm test"]);
    assert_eq!(toolchain(&files[..1], &[]).checks, ["npm test"]);
}

#[test]
fn python_with_only_the_standard_library_needs_no_setup() {
    let plain =
        toolchain(&[("pyproject.toml", "[build-system]"), ("tests/test_a.py", UNITTEST)], &[]);
    assert_eq!(plain.setup, [""; 0]);
    assert_eq!(plain.checks, ["python3 -B -m unittest discover -s tests"]);

    let package = [("src/a.py", ""), ("tests/__init__.py", ""), ("tests/test_a.py", UNITTEST)];
    assert_eq!(toolchain(&package, &[]).checks, ["PYTHONPATH=src python3 -B -m unittest discover"]);
    assert_eq!(toolchain(&[("a.py", "")], &[]), Toolchain::default());
}

#[test]
fn python_installs_its_test_dependencies() {
    let test = ("tests/test_a.py", "def test_a(): pass");
    let groups =
        ("pyproject.toml", "[build-system]\n[dependency-groups]\ntests = ['pytest', 'a>=1']");

    let uv = toolchain(&[test, groups, ("uv.lock", "name = \"pytest\"")], &[]);
    assert_eq!(uv.setup, ["uv sync --frozen --group tests"]);
    assert_eq!(uv.checks, [format!("uv run --no-sync python {PYTEST}")]);

    let pip = toolchain(&[test, groups, ("requirements.txt", "b")], &[]);
    assert_eq!(
        pip.setup[1],
        ".venv/bin/python -m pip install -r requirements.txt pytest 'a>=1' -e ."
    );
    assert_eq!(pip.checks, [format!(".venv/bin/python {PYTEST}")]);

    let poetry = toolchain(&[test, ("pyproject.toml", "[tool.poetry.group.test]")], &[]);
    assert_eq!(poetry.setup, ["poetry install --no-interaction --with test"]);
}

#[test]
fn jvm_modules_are_built_from_the_top() {
    let maven = toolchain(&[("pom.xml", ""), ("core/pom.xml", "")], &["core/A.java"]);
    assert!(maven.checks[0].starts_with("mvn "));
    assert!(maven.checks[0].ends_with("-pl core -am --offline --fail-at-end test"));

    let files = [("settings.gradle", ""), ("gradlew", ""), ("core/build.gradle", "")];
    assert_eq!(
        toolchain(&files, &["core"]).checks,
        ["sh gradlew --no-daemon -p core --offline --continue cleanTest test"]
    );
}

#[test]
fn a_make_target_counts_unless_it_fetches() {
    let checks = |makefile| toolchain(&[("Makefile", makefile)], &[]).checks;
    assert_eq!(checks("test: app\r\n\t./app --self-test\r\n"), ["make -k test"]);
    assert_eq!(checks("test: deps\n\t./run\ndeps:\n\tgo get ./...\n"), [""; 0]);
    assert_eq!(checks("test:\n\t$(MAKE) deps\ndeps: test\n\tcurl -O x\n"), [""; 0]);
    assert_eq!(checks("test:\n\t@echo no tests yet\n"), [""; 0]);
    assert_eq!(toolchain(&[("justfile", "check:\n  ./run\n")], &[]).checks, ["just check"]);
}

#[test]
fn a_test_script_that_ci_runs_is_the_last_resort() {
    let files = [
        (".gitlab-ci.yml", "job:\n  script:\n    - ./deploy.sh\n    - sh ci/test.sh\n"),
        ("deploy.sh", "./upload"),
        ("ci/test.sh", "./run"),
    ];
    assert_eq!(toolchain(&files, &[]).checks, ["sh ci/test.sh"]);
}

#[test]
fn a_package_without_tests_is_tested_from_the_top_of_its_workspace() {
    let files = [
        ("package.json", r#"{"scripts": {"test": "vitest"}}"#),
        ("pnpm-lock.yaml", ""),
        ("pnpm-workspace.yaml", "packages: [a]"),
        ("a/package.json", r#"{"scripts": {"lint": "eslint"}}"#),
    ];
    assert_eq!(toolchain(&files, &["a/a.ts"]).checks, ["pnpm run test"]);
}

#[test]
fn a_stray_python_test_is_no_check_of_a_go_project() {
    let files = [("go.mod", ""), ("tools/test_a.py", UNITTEST)];
    assert_eq!(toolchain(&files, &[]).checks, ["go test -v ./..."]);
}

#[test]
fn a_member_in_a_subfolder_is_installed_from_the_workspace_above_it() {
    let package = r#"{"scripts": {"test": "vitest run"}, "dependencies": {"a": "1"}}"#;
    let project = Project::committed(&[
        ("pnpm-workspace.yaml", "packages: [apps/*]"),
        ("pnpm-lock.yaml", ""),
        ("Cargo.toml", "[workspace]"),
        ("Cargo.lock", ""),
        ("apps/web/package.json", package),
        ("crates/a/Cargo.toml", "[package]"),
        ("notes/a.md", ""),
    ]);
    let of = |dir: &str| {
        let target = Target::locate(&project.path(dir)).unwrap();
        detect_in(&target, &Files::read(&target).unwrap(), &["src".into()])
    };
    let web = of("apps/web");
    assert_eq!(web.setup, ["cd ../.. && pnpm install --frozen-lockfile"]);
    assert_eq!(web.checks, ["pnpm run test"]);
    assert_eq!(web.source.as_deref(), Some("package.json"));
    assert_eq!(of("crates/a").setup, ["cargo fetch --locked"]);
    assert_eq!(of("notes"), Toolchain::default());
}

#[test]
fn a_lockfile_above_a_package_is_not_its_own_without_a_workspace() {
    let package = r#"{"scripts": {"test": "jest"}, "dependencies": {"a": "1"}}"#;
    let files =
        [("package.json", package), ("package-lock.json", ""), ("client/package.json", package)];
    let client = toolchain(&files, &["client/package.json"]);
    assert_eq!(client.setup, ["cd client && npm install --no-package-lock"]);
    assert_eq!(client.checks, ["cd client && npm test"]);
}
