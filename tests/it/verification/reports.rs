//! What is made of a runner's report. The check prints `src/report.txt`, in the runner's own format.

use crate::support::world::{Said, World, put};

const CHECK: &str = "cat src/report.txt; ! grep -Eq 'FAIL|ERROR' src/report.txt";

fn verified(check: &str, before: &str, after: &str) -> Said {
    let world = World::with_files(&[("src/report.txt", before)]);
    let (id, workspace) = world.by_hand(&["--check", check]);
    put(&workspace.join("src/report.txt"), after);
    world.json(&["verify", &id])
}

fn go_test(name: &str, result: &str, log: &str) -> String {
    format!("=== RUN   {name}\n{log}--- {result}: {name} (0.00s)\n")
}

#[test]
fn go_tests_and_their_subtests_are_compared_by_name() {
    let subtests = "=== RUN   TestA\n=== RUN   TestA/x\n--- PASS: TestA (0.00s)\n    --- PASS: TestA/x (0.00s)\n";
    verified(CHECK, subtests, &go_test("TestA", "PASS", ""))
        .finds(&["test_weakened"])
        .mentions("TestA/x");
    let with_b = |result| go_test("TestA", "PASS", "") + &go_test("TestB", result, "");
    verified(CHECK, &with_b("FAIL"), &with_b("SKIP"))
        .finds(&["test_weakened"])
        .mentions("skips 1 test");
}

#[test]
fn go_tests_that_pass_do_not_bury_one_that_fails() {
    let noise = go_test("TestA", "PASS", &"    a_test.go:3: fine\n".repeat(100));
    let failure = go_test("TestA", "FAIL", "    a_test.go:9: got 5\n");
    verified(CHECK, &noise, &(failure + &noise)).finds(&["check_failed"]).mentions("got 5");
}

#[test]
fn a_file_that_pytest_cannot_load_is_a_known_failure_if_other_tests_run() {
    let report = |errors: &str| format!("{errors}\n===== 2 passed, 1 error in 0.08s =====\n");
    let (old, new) = (report("ERROR t/a.py"), report("ERROR t/a.py\nERROR t/b.py"));
    verified(CHECK, &old, &old.replace("0.08", "0.09")).is(0, "ready", "open");
    verified(CHECK, &old, &new).finds(&["check_failed"]).mentions("newly fails: t/b.py");

    let world =
        World::with_files(&[("src/report.txt", "ERROR t/a.py\n===== 1 error in 0.08s =====\n")]);
    let id = world.approved(&["--agent", "manual", "--check", CHECK]);
    world.json(&["run", &id]).finds(&["baseline_failed"]);
}

#[test]
fn a_quiet_cargo_names_its_failures_and_one_that_stops_early_is_told_how_to_go_on() {
    let stopped = "tests::old --- FAILED\nerror: test failed, to rerun pass `--lib`\n";
    let whole = format!("{stopped}error: 1 target failed:\n");
    verified(CHECK, &whole, &format!("{whole}\n")).is(0, "ready", "open");

    let world = World::with_files(&[("src/report.txt", stopped)]);
    let id = world.approved(&["--agent", "manual", "--check", CHECK]);
    world.json(&["run", &id]).finds(&["baseline_failed"]).mentions("--no-fail-fast");
}

#[test]
fn an_old_failure_is_not_fixed_by_losing_the_exit_status() {
    let world = World::new();
    let check = "echo 'FAILED t.py::old'; grep -q world src/app.txt";
    let (id, workspace) = world.by_hand(&["--proof", "red-green", "--check", check]);
    put(&workspace.join("src/app.txt"), "world\n");
    world.json(&["verify", &id]).finds(&["proof_failed"]);
}
