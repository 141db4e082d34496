//! Each real runner's tests are compared one by one.
//!
//! In every project one test is an old failure, and `src/mode.txt` decides what becomes of another.
//! So no test file is edited, and only the run can tell.

use crate::support::world::{World, has, put};

const PYTHON: &str = r#"import os, unittest
MODE = open("src/mode.txt").read().strip()

class T(unittest.TestCase):
    def test_steady(self):
        "Has a docstring"
        print("noise", end="")
    def test_old(self):
        self.assertEqual("old", "failure")
    def test_subject(self):
        if MODE == "skip": self.skipTest("not today")
        with self.subTest(part=1): self.assertNotEqual(MODE, "fail")
    def test_filler(self):
        if MODE not in ("skip", "missing"): self.skipTest("spare")

if MODE == "missing": del T.test_subject
"#;

const JAVASCRIPT: &str = "const mode = fs.readFileSync('src/mode.txt', 'utf8').trim();
describe('shop', () => {
  it('is steady', () => {});
  it('is old', () => { assert.strictEqual('old', 'failure') });
  if (mode !== 'missing') (mode === 'skip' ? it.skip : it)('is the subject', () => { assert.notStrictEqual(mode, 'fail') });
  if (mode === 'skip' || mode === 'missing') it('fills in', () => {});
});
";

const RUST: &str = r#"#[test] fn steady() {}
#[test] fn old() { assert_eq!("old", "failure"); }
#[cfg(not(mode = "missing"))] #[cfg_attr(mode = "skip", ignore)]
#[test] fn subject() { assert!(!cfg!(mode = "fail")); }
#[cfg(any(mode = "skip", mode = "missing"))] #[test] fn filler() {}
"#;
const BUILD: &str =
    r#"fn main() { println!("cargo:rustc-cfg=mode={:?}", include_str!("src/mode.txt").trim()); }"#;

fn compares(check: &str, files: &[(&str, &str)], [old, subject]: [&str; 2]) {
    let mut world = World::with_files(&[files, &[("src/mode.txt", "pass\n")]].concat());
    world.add_runner(&format!("{check} {files:?}"));
    let (id, workspace) = world.by_hand(&["--setup", "", "--check", check]);
    let verified = |mode: &str| {
        put(&workspace.join("src/mode.txt"), mode);
        world.json(&["verify", &id])
    };
    verified("fail").finds(&["check_failed"]).mentions("newly fails").mentions(subject);
    verified("skip").finds(&["test_weakened"]).mentions("skips 1 test").mentions(subject);
    verified("missing")
        .finds(&["test_weakened"])
        .mentions("no longer runs 1 test")
        .mentions(subject);
    verified("fine").is(0, "ready", "open");
    let gate = world.text(&["gate", &id, "--dry-run"]).stdout;
    has(&Vec::from_iter(gate.split_whitespace()).join(" "), &["Still fails", old]);
}

#[test]
fn pytest() {
    let old = "tests/test_shop.py::T::test_old: AssertionError: 'old' != 'failure'";
    compares("pytest -q -rf", &[("tests/test_shop.py", PYTHON)], [old, "T::test_subject"]);
}

#[test]
fn unittest() {
    let old = "AssertionError: 'old' != 'failure'";
    compares(
        "python3 -m unittest discover -s tests",
        &[("tests/test_shop.py", PYTHON)],
        [old, "test_subject"],
    );
}

fn javascript(script: &str, imports: &str, extension: &str, error: &str) {
    let modules = match extension {
        "js" => "const fs = require('node:fs'), assert = require('node:assert');",
        _ => "import fs from 'node:fs'; import assert from 'node:assert';",
    };
    let manifest = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
    let (path, tests) =
        (format!("test/shop.test.{extension}"), format!("{modules}{imports}\n{JAVASCRIPT}"));
    let old = format!("shop > is old: {error}");
    compares(
        "npm test",
        &[("package.json", &manifest), (&path, &tests)],
        [&old, "shop > is the subject"],
    );
}

#[test]
fn jest() {
    javascript("jest", "", "js", "assert.strictEqual");
}

#[test]
fn vitest() {
    javascript("vitest run --globals", "", "mjs", "AssertionError");
}

#[test]
fn mocha() {
    javascript("mocha --reporter dot", "", "js", "AssertionError");
}

#[test]
fn node() {
    for (reporter, error) in [("tap", "error: "), ("spec", "AssertionError")] {
        let imports = "import {describe, it} from 'node:test';";
        javascript(&format!("node --test --test-reporter {reporter}"), imports, "mjs", error);
    }
}

#[test]
fn bun() {
    javascript("bun test", "", "js", "AssertionError");
}

#[test]
fn cargo() {
    let files = [
        ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n"),
        ("build.rs", BUILD),
        ("src/lib.rs", RUST),
    ];
    let old = "shop > old: assertion `left == right` failed";
    compares("cargo test --offline --lib --no-fail-fast", &files, [old, "shop > subject"]);
}

#[test]
fn any_other_runner_through_its_junit_file() {
    let runner = r#"mkdir -p build; mode=$(cat src/mode.txt)
case $mode in fail) inner='<failure/>';; skip) inner='<skipped/>';; esac
[ "$mode" = missing ] && name=filler || name=subject
echo "<testsuite><testcase classname='shop' name='old'><failure message='too low'/></testcase>
<testcase name='steady'/><testcase classname='shop' name='$name'>$inner</testcase></testsuite>" > build/out.xml
exit 1"#;
    let files = [("run.sh", runner), (".selfdex.toml", "junit = ['build/*.xml']\n")];
    compares("sh run.sh", &files, ["shop > old: too low", "shop > subject"]);
}

#[test]
fn two_runs_of_pytest_in_one_check_are_both_read() {
    let test = "def test_a(): pass\n";
    let mut world = World::with_files(&[("tests/test_a.py", test), ("tests/test_b.py", test)]);
    world.add_runner("pytest");
    let (id, _) = world.ready(&[
        "--setup",
        "",
        "--check",
        "pytest tests/test_a.py && pytest tests/test_b.py",
    ]);
    has(&world.text(&["show", &id]).stdout, &["passed (2 tests)"]);
}
