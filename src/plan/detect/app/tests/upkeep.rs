use super::*;

#[test]
fn a_tracked_env_file_is_left_to_a_person() {
    let project = Project::committed(&[(".env", "A=hidden"), ("a/__pycache__/a.pyc", "")]);
    assert_eq!(found_in(&project, "tracked_env"), []);
    project.write(&[(".gitignore", ".env\n")]);
    project.commit("ignore");
    let found = found_in(&project, "tracked_env");
    assert_eq!(found[0].write, [".env"]);
    assert_eq!(found[0].verdict, Verdict::Defer);
    assert!(!format!("{found:?}").contains("hidden"));
}

#[test]
fn a_step_needs_its_file() {
    let readme = ("README.md", "pip install -r requirements.txt\n");
    assert_found_then_fixed("missing_file", &[readme], &[("requirements.txt", "")]);
    let package = ("package.json", r#"{"scripts": {"start": "node index.js"}}"#);
    assert_found_then_fixed("missing_file", &[package], &[("package.json", "{}")]);
    assert_not_found(
        "missing_file",
        &[readme],
        &[("api/requirements.txt", ""), ("README.md", "python app.py")],
    );
    let bundled = r#"{"scripts": {"build": "esbuild src/a.ts --outfile=index.js", "start": "node index.js"}}"#;
    assert_not_found("missing_file", &[], &[("package.json", bundled)]);
    let built = ("package.json", r#"{"scripts": {"start": "node dist/index.js"}}"#);
    assert_not_found("missing_file", &[package], &[built, ("src/index.ts", "")]);
}

#[test]
fn a_retired_action_counts_most_when_it_no_longer_runs() {
    const CI: &str = ".github/workflows/ci.yml";
    let current =
        "- uses: actions/checkout@v4\n# - uses: actions/cache@v1\n- uses: me/checkout@v1\n";
    let score = |text| {
        assert_found_then_fixed("retired_ci", &[(CI, text)], &[(CI, current)]).scores.real_problem
    };
    assert_eq!(score("- uses: actions/upload-artifact@v3\n"), 3);
    assert_eq!(score("runs-on: ubuntu-20.04\n"), 3);
    assert_eq!(score("- uses: actions/checkout@v2\n"), 2);
    assert_eq!(score("- uses: codecov/codecov-action@v3\n"), 2);
    assert_eq!(score("- uses: github/codeql-action/init@v2\n"), 2);
    assert_not_found("retired_ci", &[], &[(CI, "- uses: github/codeql-action/init@v4\n")]);
}

#[test]
fn a_stated_version_may_not_be_below_the_manifests() {
    let manifest = ("go.mod", "module a\n\ngo 1.22.1\n");
    let fix = [("README.md", "Requires Go 1.22 or later.")];
    let found = assert_found_then_fixed(
        "runtime_mismatch",
        &[manifest, ("README.md", "Requires Go 1.9+.")],
        &fix,
    );
    assert_eq!(places(&found), ["README.md:1", "go.mod:3"]);
    let near_misses = [
        ("README.md", "If you need Go 1.9, use the last release."),
        ("README.md", "Requires Node 1.9."),
        ("README.md", "Available in Go 1.9+"),
        ("Dockerfile", "FROM golang:1.23"),
    ];
    assert_not_found("runtime_mismatch", &[manifest], &near_misses);
}

#[test]
fn a_download_is_compared_with_tags_and_only_if_it_is_the_projects_own() {
    let readme = "curl -LO https://a.test/me/tool/releases/download/1.9.0/a\ncurl -LO https://a.test/me/other/releases/download/1.0.0/a\n";
    let project = Project::committed(&[
        ("Cargo.toml", "[package]\nname = \"tool\"\nversion = \"2.0.0\"\n"),
        ("README.md", readme),
    ]);
    project.git(&["tag", "1.9.0"]);
    project.git(&["tag", "2.0.0-rc1"]);
    assert_eq!(found_in(&project, "stale_install"), []);
    project.git(&["tag", "1.10.0"]);
    assert_eq!(places(&found_in(&project, "stale_install")[0]), ["README.md:1"]);
}

#[test]
fn real_tests_want_ci() {
    let tests = "package a\nfunc TestA(t *testing.T) { if a() { t.Fatal() } }\n\
        func TestB(t *testing.T) {}\nfunc TestC(t *testing.T) {}\n";
    let module = ("go.mod", "module a\n");
    assert_found_then_fixed(
        "tests_without_ci",
        &[module, ("a_test.go", tests), (".github/workflows/a.yml", "runs-on: ubuntu-latest")],
        &[(".github/workflows/test.yml", "run: go test")],
    );
    for near_miss in [
        ("Jenkinsfile", ""),
        ("a_test.go", &tests.replace("TestB", "helper")),
        ("a_test.go", &tests.replace("t.Fatal()", "")),
    ] {
        let project = Project::committed(&[module, ("a_test.go", tests), near_miss]);
        assert_eq!(found_in(&project, "tests_without_ci"), []);
    }
}

#[test]
fn a_script_that_only_prints_is_no_test() {
    let script = ["a", "b", "c"].map(|name| {
        format!(
            "def test_{name}():\n    # It should work.\n    print('expected', get(verify=False))\n"
        )
    });
    let manifest = ("requirements.txt", "pytest\n");
    let found = |text: &str| {
        found_in(&Project::committed(&[manifest, ("test_api.py", text)]), "tests_without_ci").len()
    };
    assert_eq!(found(&script.concat()), 0);
    assert_eq!(found(&(script.concat() + "    assert get()\n")), 1);
}

#[test]
fn a_templates_files_are_stale_once_the_app_has_grown() {
    let names: Vec<String> = (0..10).map(|number| format!("src/{number}.js")).collect();
    let grown = |extra: Tree<'static>| -> Vec<(&str, &str)> {
        (names.iter().map(|name| (name.as_str(), "")).chain(extra.iter().copied())).collect()
    };
    const README: (&str, &str) = ("README.md", "# React + Vite\n");
    const TEST: (&str, &str) = ("src/App.test.js", "screen.getByText(/learn react/i);");
    assert_found_then_fixed(
        "scaffold",
        &grown(&[README, ("package.json", "{}")]),
        &[("README.md", "# Shop\n")],
    );
    assert_found_then_fixed("scaffold", &grown(&[TEST, ("src/App.js", "")]), &[(TEST.0, "")]);
    assert_not_found("scaffold", &[], &[README]);
    assert_not_found("scaffold", &grown(&[TEST]), &[("src/App.js", "Learn React")]);
}

#[test]
fn a_version_that_dates_a_feature_is_no_requirement() {
    let near_misses = ["## Embedding, Go 1.16+", "It works with `embed` (Go 1.16+)."]
        .map(|text| ("README.md", text));
    assert_not_found("runtime_mismatch", &[("go.mod", "module a\n\ngo 1.22\n")], &near_misses);
}

#[test]
fn ci_is_for_a_suite_that_loads_and_with_its_own_runner() {
    let cases =
        ["a", "b", "c"].map(|name| format!("  def test_{name}(self):\n    assert {name}()\n"));
    let suite = format!("from hashes.short import a\nclass A(TestCase):\n{}", cases.concat());
    let project = Project::committed(&[
        ("site/manage.py", ""),
        ("site/hashes/short.py", ""),
        ("site/notes/tests.py", &suite),
    ]);
    let found = found_in(&project, "tests_without_ci");
    assert!(found[0].instructions.contains("site/manage.py test site`"));

    project.git(&["rm", "-q", "site/hashes/short.py"]);
    project.commit("Drop the hashes");
    assert_eq!(found_in(&project, "tests_without_ci"), []);
}

#[test]
fn a_program_of_some_size_needs_more_of_a_readme_than_a_title() {
    let names = Vec::from_iter((0..8).map(|number| format!("{number}.py")));
    let found = |sources: usize, other: (&str, &str)| {
        let files =
            Vec::from_iter(names[..sources].iter().map(|name| (name.as_str(), "")).chain([other]));
        found_in(&Project::committed(&files), "no_readme").len()
    };
    assert_eq!(found(8, ("README.md", "# Shop")), 1);
    assert_eq!(found(7, ("README.md", "# Shop")), 0);
    assert_eq!(found(8, ("readme.txt", &"Run it so. ".repeat(10))), 0);
}
