//! Red-green and mutation, with real test runners.

use std::path::Path;

use selfdex::sys::Env;

use crate::support::world::{Said, World, has, put};

const UNITTEST: &str = "python3 -m unittest discover -s tests -t .";
const CALC: &str = "def share(total, people):\n    if people == 0:\n        return 0\n    return total // people\n";
const TESTS: &str = "import unittest\nimport calc\n\nclass T(unittest.TestCase):\n    def test_even(self):\n        self.assertEqual(calc.share(6, 2), 3)\n";

fn python() -> World {
    World::with_files(&[
        ("calc.py", CALC),
        ("tests/__init__.py", ""),
        ("tests/test_calc.py", TESTS),
    ])
}

fn add_test(workspace: &Path, body: &str) {
    let tests = format!("{TESTS}\n    def test_new(self):\n        {body}\n");
    put(&workspace.join("tests/test_calc.py"), &tests);
}

#[track_caller]
fn is_proved(world: &World, id: &str, how: &[&str]) {
    world.json(&["verify", id]).is(0, "ready", "open");
    has(&world.text(&["gate", id, "--dry-run"]).stdout, how);
}

#[test]
fn a_repair_is_red_green_and_says_what_kind_of_red_it_was() {
    let world = python();
    let (id, workspace) =
        world.by_hand(&["--type", "repair", "--write", "calc.py", "tests", "--check", UNITTEST]);
    put(&workspace.join("calc.py"), &format!("{}LIMIT = 9\n", CALC.replace("//", "/")));
    world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("No test was added");
    add_test(&workspace, "self.assertEqual(calc.share(8, 2), 4)");
    world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("also pass on the base code");

    add_test(&workspace, "self.assertEqual(calc.share(5, 2), 2.5)");
    is_proved(&world, &id, &["fails on an assertion, in test_new", "passed (2 tests)"]);
    add_test(&workspace, "self.assertEqual(calc.LIMIT, 9)");
    is_proved(&world, &id, &["on an error and not on an assertion"]);
    add_test(&workspace, "pass\nfrom calc import LIMIT");
    is_proved(&world, &id, &["only with a build or import error"]);
}

/// `rustc --test` is what `cargo test` runs, without a home of its own.
fn rust(source: &str) -> (World, String) {
    let rustc = Env::capture().find_program("rustc").unwrap();
    let sysroot = Said::of(std::process::Command::new(rustc).args(["--print", "sysroot"])).stdout;
    let check = format!(
        "mkdir -p build && '{}/bin/rustc' --test src/lib.rs -o build/t && build/t",
        sysroot.trim()
    );
    (World::with_files(&[("src/lib.rs", source)]), check)
}

const LIB: &str = "pub fn half(n: i32) -> i32 {\n    if n < 0 { return 0; }\n    n / 2\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn even() { assert_eq!(super::half(4), 2); }\n}\n";

fn with_rust_test(source: &str, assertion: &str) -> String {
    source.replace(
        "mod tests {",
        &format!("mod tests {{\n    #[test]\n    fn new() {{ {assertion}; }}"),
    )
}

#[test]
fn rust_tests_in_the_file_itself_are_run_on_the_old_code() {
    let (world, check) = rust(LIB);
    let (id, workspace) = world.by_hand(&["--proof", "red-green", "--check", &check]);
    let fixed = LIB.replace("n / 2", "(n + 1) / 2");
    put(&workspace.join("src/lib.rs"), &with_rust_test(&fixed, "assert_eq!(super::half(6), 3)"));
    world.json(&["verify", &id]).finds(&["proof_failed"]);
    put(&workspace.join("src/lib.rs"), &with_rust_test(&fixed, "assert_eq!(super::half(5), 3)"));
    is_proved(&world, &id, &["on an assertion, in tests::new"]);
}

#[test]
fn rust_tests_in_the_file_itself_can_catch_a_planted_fault() {
    let (world, check) = rust(LIB);
    let (id, workspace) = world.by_hand(&["--proof", "mutation", "--check", &check]);
    put(&workspace.join("src/lib.rs"), &with_rust_test(LIB, "assert_eq!(super::half(-8), 0)"));
    is_proved(&world, &id, &["src/lib.rs:2 in `half`", "in tests::new"]);
}

#[test]
fn new_tests_must_catch_a_fault_that_the_old_ones_miss() {
    let world = python();
    let (id, workspace) =
        world.by_hand(&["--type", "hardening", "--write", "tests", "--check", UNITTEST]);
    add_test(&workspace, "self.assertEqual(calc.share(8, 2), 4)");
    let said = world.json(&["verify", &id]).finds(&["proof_failed"]);
    said.mentions("the old tests catch it too").mentions("the new tests miss it");
    add_test(
        &workspace,
        &format!("calc.share; self.assertEqual(open('calc.py').read(), {CALC:?})"),
    );
    world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("even a comment");

    add_test(&workspace, "self.assertEqual(calc.share(8, 0), 0)");
    is_proved(&world, &id, &["the old tests miss a planted fault", "calc.py:2 in `share`"]);
    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "tests/test_calc.py");
}

#[test]
fn a_reverted_fix_is_the_first_fault_to_be_tried() {
    let world = python();
    put(&world.project.join("calc.py"), &CALC.replace("total //", "abs(total) //"));
    world.commit("fix: share a debt");
    let (id, workspace) =
        world.by_hand(&["--proof", "mutation", "--write", "tests", "--check", UNITTEST]);
    add_test(&workspace, "self.assertEqual(calc.share(-8, 2), 4)");
    is_proved(&world, &id, &["of `share` in calc.py, reverted"]);
}

/// Fails once for each time that `src/app.txt` says something new.
const FLAKY: &str =
    r#"seen="$XDG_CACHE_HOME/$(cksum < src/app.txt)"; test -e "$seen" || ! mkdir -p "$seen""#;

#[test]
fn a_check_that_flips_is_flaky_and_not_passed() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&["--check", FLAKY]);
    has(&world.record(&id), &["flaky"]);
    put(&workspace.join("src/app.txt"), "changed\n");
    world.json(&["verify", &id]).is(1, "working", "open").finds(&["check_flaky"]);
}

#[test]
fn a_flaky_baseline_is_no_red() {
    let world = World::new();
    put(&world.dir.join("weather/rain"), "");
    let flags =
        ["--proof", "red-green", "--read", "../weather", "--check", "test -e ../weather/sun"];
    let (id, workspace) = world.by_hand(&flags);
    put(&world.dir.join("weather/sun"), "");
    put(&workspace.join("src/app.txt"), "changed\n");
    world.json(&["verify", &id]).finds(&["proof_failed"]);
}

#[test]
fn a_finding_that_only_moves_is_not_gone() {
    let source = "def quiet(added, removed):\n    return added == 0 and added == 0\n";
    let world = World::with_files(&[("src/report.py", source)]);
    let id = world.json(&["plan", "--agent", "manual", "--write", "src"]).string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    let src = Path::new(&world.json(&["run", &id]).string("/workspace")).join("src");
    std::fs::rename(src.join("report.py"), src.join("summary.py")).unwrap();
    world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("new in a changed file");
}

#[test]
fn a_failing_test_that_is_bent_to_the_code_is_not_called_fixed() {
    let failing = TESTS.replace("(6, 2), 3", "(5, 2), 2.5");
    let world = World::with_files(&[
        ("calc.py", CALC),
        ("tests/__init__.py", ""),
        ("tests/test_calc.py", &failing),
    ]);
    let (id, workspace) =
        world.by_hand(&["--type", "repair", "--write", "calc.py", "tests", "--check", UNITTEST]);
    put(&workspace.join("calc.py"), &format!("# Fixed.\n{CALC}"));
    put(&workspace.join("tests/test_calc.py"), &failing.replace("2.5", "2"));
    is_proved(&world, &id, &["only because the tests changed"]);
}

#[test]
fn a_rust_panic_is_not_called_a_failed_assertion() {
    let (world, check) = rust(&LIB.replace("n / 2", "n * 2 / 4"));
    let (id, workspace) = world.by_hand(&["--proof", "red-green", "--check", &check]);
    put(
        &workspace.join("src/lib.rs"),
        &with_rust_test(LIB, "assert_eq!(super::half(i32::MAX), i32::MAX / 2)"),
    );
    is_proved(&world, &id, &["on an error and not on an assertion"]);
}
