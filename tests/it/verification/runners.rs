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
fn rspec() {
    let spec = "mode = File.read('src/mode.txt').strip
RSpec.describe 'shop' do
  it('is steady') {}
  it('is old') { expect('old').to eq 'failure' }
  it('is the subject', skip: mode == 'skip') { expect(mode).not_to eq 'fail' } if mode != 'missing'
  it('fills in') {} if %w[skip missing].include?(mode)
end";
    let old = "spec/shop_spec.rb > shop > is old: RSpec::Expectations::ExpectationNotMetError";
    compares("rspec", &[("spec/shop_spec.rb", spec)], [old, "shop > is the subject"]);
}

#[test]
fn minitest() {
    let test = "require 'minitest/autorun'
MODE = File.read('src/mode.txt').strip
class ShopTest < Minitest::Test
  def test_steady = pass
  def test_old = assert_equal(1, 2)
  define_method(:test_subject) { MODE == 'skip' ? skip : refute_equal('fail', MODE) } if MODE != 'missing'
  define_method(:test_filler) { pass } if %w[skip missing].include?(MODE)
end";
    let files = [
        ("test/test_shop.rb", test),
        ("Rakefile", "require 'rake/testtask'\nRake::TestTask.new\n"),
    ];
    compares("rake test", &files, ["ShopTest > test_old: Expected: 1", "ShopTest > test_subject"]);
}

#[test]
fn phpunit() {
    let test = r#"<?php
class ShopTest extends PHPUnit\Framework\TestCase {
  function testRisky() {}
  function testOld() { $this->assertSame('old', 'failure'); }
  /** @dataProvider rows */
  function testRow($mode) {
    if ($mode == 'skip') $this->markTestSkipped();
    $this->assertNotSame('fail', $mode);
  }
  static function rows() {
    $mode = trim(file_get_contents('src/mode.txt'));
    return ($mode == 'missing' ? [] : ['subject' => [$mode]]) + ['steady' => ['']];
  }
}"#;
    let world = World::with_files(&[("tests/ShopTest.php", test), ("src/mode.txt", "pass\n")]);
    let (id, workspace) = world.by_hand(&["--setup", "", "--check", "phpunit tests"]);
    let verified = |mode: &str| {
        put(&workspace.join("src/mode.txt"), mode);
        world.json(&["verify", &id])
    };
    verified("fail").finds(&["check_failed"]).mentions("newly fails: ShopTest > testRow");
    verified("skip").finds(&["test_weakened"]).mentions("subject");
    verified("missing").finds(&["test_weakened"]).mentions("subject");
    verified("fine").is(0, "ready", "open");
    let gate = world.text(&["gate", &id, "--dry-run"]).stdout;
    has(&gate, &["ShopTest > testOld: Failed asserting"]);
}

#[test]
fn googletest_inside_ctest() {
    let tests = r#"#include <fstream>
#include <gtest/gtest.h>
std::string mode;
struct Shop : testing::Test {};
struct Subject : Shop { void TestBody() { if (mode == "skip") GTEST_SKIP(); EXPECT_NE(mode, "fail"); } };
struct Filler : Shop { void TestBody() {} };
TEST_F(Shop, Old) { FAIL() << "too low"; }
TEST_F(Shop, Steady) {}
template <class T> void add(const char* name) {
  testing::RegisterTest("Shop", name, nullptr, nullptr, "", 1, []() -> Shop* { return new T; });
}
int main(int count, char** arguments) {
  std::ifstream("../src/mode.txt") >> mode;
  testing::InitGoogleTest(&count, arguments);
  if (mode != "missing") add<Subject>("Subject");
  if (mode == "missing" || mode == "skip") add<Filler>("Filler");
  return RUN_ALL_TESTS();
}"#;
    let project = "cmake_minimum_required(VERSION 3.16)\nproject(shop CXX)\nenable_testing()\n\
        add_executable(unit tests/unit.cpp)\ntarget_link_libraries(unit gtest)\nadd_test(unit unit)\n";
    let files =
        [("CMakeLists.txt", project), ("tests/unit.cpp", tests), (".gitignore", "build/\n")];
    let check = "cmake -B build && cmake --build build && ctest --test-dir build";
    compares(check, &files, ["unit > Shop.Old: Failed", "unit > Shop.Subject"]);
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

#[test]
fn two_runs_of_phpunit_are_both_read_however_late_their_output_comes() {
    let test = |name: &str| {
        format!(
            "<?php class {name} extends PHPUnit\\Framework\\TestCase {{
  function testIt() {{ $this->assertSame(2, 1 + 1); }}
}}"
        )
    };
    let world =
        World::with_files(&[("a/ATest.php", &test("ATest")), ("b/BTest.php", &test("BTest"))]);
    let check = r#"output=$(for dir in a b; do (phpunit $dir); done) && echo "$output""#;
    let (id, _) = world.ready(&["--setup", "", "--check", check]);
    has(&world.text(&["show", &id]).stdout, &["passed (2 tests)"]);
}
