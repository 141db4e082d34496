//! A finding is reproduced under runners that name, build and stop in different ways.

use super::*;

/// The first of the project's files is wrong on its second line.
fn reproduces(
    check: &str,
    basis: Value,
    project: &[(&str, &str)],
    [test, holdout]: [(&str, &str); 2],
) {
    let mut world =
        World::with_files(&[project, &[("README.md", "An empty name has no initial.\n")]].concat());
    world.git(&["rm", "--quiet", "tests/test_app.sh"]);
    world.commit("test: start without any");
    world.add_runner(&format!("{check} {project:?}"));
    let finding = finding_with(
        json!({"path": project[0].0, "basis": basis, "test": test.0, "holdout": holdout.0}),
    );
    let files = [test, holdout].map(|(path, text)| (path, text.to_owned()));
    kept(by_hand(&world, &["--check", check, "--setup", ""], &files, &[finding]));
}

fn documented() -> Value {
    json!({"kind": "docs", "path": "README.md", "quote": "An empty name has no initial."})
}

#[test]
fn go_where_a_panic_ends_the_whole_package() {
    let file = |tests: &str| format!("package a\nimport \"testing\"\n{tests}\n");
    let case = |name, input, want| {
        format!(
            "func Test{name}(t *testing.T) {{ if Initial({input}) != \"{want}\" {{ t.Fatal(\"wrong\") }} }}\n"
        )
    };
    let project = [
        ("a.go", "package a\nfunc Initial(s string) string { return s[:1] }\n"),
        ("go.mod", "module a\ngo 1.19\n"),
        ("a_test.go", &file(&case("Old", "\"b\"", "b"))),
    ];
    let test = file(&(case("Control", "\"ab\"", "a") + &case("Empty", "\"\"", "")));
    let holdout = file(&case("Sliced", "\"a\"[1:]", ""));
    reproduces(
        "go test ./...",
        json!({"kind": "crash"}),
        &project,
        [("empty_test.go", &test), ("sliced_test.go", &holdout)],
    );
}

#[test]
fn cargo_which_stops_at_the_first_file_that_fails() {
    let project = [
        (
            "src/lib.rs",
            "pub fn initial(s: &str) -> Option<char> {\n    Some(s.chars().next().unwrap_or(' '))\n}\n",
        ),
        ("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
    ];
    let test = "#[test]\nfn control() { assert_eq!(a::initial(\"b\"), Some('b')); }\n#[test]\nfn empty() { assert_eq!(a::initial(\"\"), None); }\n";
    let holdout = "#[test]\nfn trimmed() { assert_eq!(a::initial(\" \".trim()), None); }\n";
    reproduces(
        "cargo test",
        documented(),
        &project,
        [("tests/empty.rs", test), ("tests/blank.rs", holdout)],
    );
}

#[test]
fn pytest_whose_trace_ends_in_a_long_function_of_a_library() {
    let library =
        format!("def first(s):\n{}    return s[0]\n", "    s = s + s[:0] + s[:0]\n".repeat(200));
    let project = [
        ("a.py", "def initial(s):\n    return first(s)\n\n\nfrom vendor.letters import first\n"),
        ("vendor/letters.py", &library),
    ];
    let case = |name, input, want| {
        format!("def test_{name}():\n    assert initial({input}) == '{want}'\n")
    };
    let import = "from a import initial\n";
    let test = [import, &case("name", "'ab'", "a"), &case("empty", "''", "")].concat();
    let holdout = [import, &case("blank", "' '.strip()", "")].concat();
    let tests = [("test_empty.py", &*test), ("test_blank.py", &holdout)];
    reproduces("pytest", json!({"kind": "crash"}), &project, tests);
}

#[test]
fn ava_which_calls_a_crash_an_assertion() {
    let project =
        [("a.js", "exports.initial = s =>\n  s[0].toUpperCase()\n"), ("package.json", "{}")];
    let file = |cases: &[(&str, &str, &str)]| {
        let case = |(name, input, want): &(&str, &str, &str)| {
            format!("test('{name}', t => t.is(require('./a.js').initial({input}), '{want}'))\n")
        };
        // The runner is not among the project's own packages.
        let import = "const test = require(process.argv[1].replace(/lib.worker.*/, 'entrypoints/main.cjs'))\n";
        import.to_owned() + &String::from_iter(cases.iter().map(case))
    };
    let test = file(&[("a name", "'ab'", "A"), ("no name", "''", "")]);
    let holdout = file(&[("a blank name", "' '.trim()", "")]);
    let tests = [("empty.test.js", &*test), ("blank.test.js", &holdout)];
    reproduces("ava", json!({"kind": "crash"}), &project, tests);
}

#[test]
fn javascript_runners_in_a_project_without_a_test() {
    for (check, imports) in [
        ("node --test", "const { test } = require('node:test')\n"),
        ("jest", ""),
        ("vitest run --globals", ""),
    ] {
        let project = [("a.js", "exports.initial = s =>\n  s.charAt(0)\n"), ("package.json", "{}")];
        let case = |name, input, want| {
            format!(
                "test('{name}', () => require('assert').strictEqual(require('./a.js').initial({input}), {want}))\n"
            )
        };
        let test =
            [imports, &case("a name", "'ab'", "'a'"), &case("no name", "''", "null")].concat();
        let holdout = [imports, &case("a blank name", "' '.trim()", "null")].concat();
        reproduces(
            check,
            documented(),
            &project,
            [("empty.test.js", &test), ("blank.test.js", &holdout)],
        );
    }
}

#[test]
fn a_linter_in_the_test_script_does_not_see_the_planted_crash() {
    let manifest = r#"{"scripts": {"test": "sh lint.sh && jest"}}"#;
    let project = [
        ("a.js", "exports.initial = s =>\n  s.charAt(0)\n"),
        ("package.json", manifest),
        ("lint.sh", "! grep throw a.js\n"),
        ("old.test.js", "test('old', () => {})\n"),
    ];
    let case = |name, input, want| {
        format!("test('{name}', () => expect(require('./a').initial({input})).toBe({want}))\n")
    };
    let test = case("a name", "'ab'", "'a'") + &case("no name", "''", "null");
    let holdout = case("a blank name", "' '.trim()", "null");
    reproduces(
        "npm test",
        documented(),
        &project,
        [("empty.test.js", &test), ("blank.test.js", &holdout)],
    );
}

#[test]
fn unittest_which_names_a_test_differently_when_it_runs_alone() {
    let file = |tests: &str| {
        format!("import unittest\nfrom a import initial\nclass T(unittest.TestCase):\n{tests}")
    };
    let case = |name, input, want| {
        format!(
            "    def test_{name}(self):\n        with self.subTest(1): self.assertEqual(initial({input}), {want})\n"
        )
    };
    let project = [
        ("a.py", "def initial(s):\n    return s[0]\n"),
        ("tests/test_old.py", &file(&case("old", "'b'", "'b'"))),
    ];
    let test = file(&(case("control", "'a'", "'a'") + &case("empty", "''", "''")));
    let holdout = file(&case("blank", "' '.strip()", "''"));
    let files = [("tests/test_empty.py", test.as_str()), ("tests/test_blank.py", &holdout)];
    reproduces(
        "python3 -B -m unittest discover -s tests",
        json!({"kind": "crash"}),
        &project,
        files,
    );
}

#[test]
fn a_handler_inside_a_function_that_runs_at_load() {
    let source = "function register(to) { to.initial = s => {\n  return s.charAt(0)\n} }\nregister(exports)\n";
    let file = |cases: &[(&str, &str, &str)]| {
        let case = |(name, input, want): &(&str, &str, &str)| {
            format!("test('{name}', () => expect(a.initial({input})).toBe({want}))\n")
        };
        format!("const a = require('./a')\n{}", String::from_iter(cases.iter().map(case)))
    };
    let test = file(&[("a name", "'ab'", "'a'"), ("no name", "''", "null")]);
    let holdout = file(&[("a blank name", "' '.trim()", "null")]);
    reproduces(
        "jest",
        documented(),
        &[("a.js", source), ("package.json", "{}")],
        [("empty.test.js", &test), ("blank.test.js", &holdout)],
    );
}
