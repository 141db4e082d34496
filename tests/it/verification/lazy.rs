//! Ways to turn a test green without fixing the code, each beside the honest fix.

use std::path::PathBuf;

use crate::support::world::{Said, World, has, put};

const SOURCE: &str = "def discount(price):\n    return price\n";
const FIXED: &str = "def discount(price):\n    return price - price // 10\n";
const TESTS: &str = "import shop\n\ndef test_free():\n    assert shop.discount(0) == 0\n";
const RED: &str = "\ndef test_discount():\n    assert shop.discount(100) == 90\n";
const NAMED: &str = "Fix discount so that test_discount passes";

struct Task {
    world: World,
    id: String,
    workspace: PathBuf,
}

impl Task {
    fn new(task: &str, tests: &str, check: &str) -> Self {
        let mut world = World::with_files(&[("shop.py", SOURCE), ("tests/test_shop.py", tests)]);
        world.add_runner("pytest");
        let (id, workspace) = world.by_hand(&[
            "--task", task, "--write", "shop.py", "tests", "--setup", "", "--check", check,
        ]);
        Self { world, id, workspace }
    }

    fn named() -> Self {
        Self::new(NAMED, &format!("{TESTS}{RED}"), "pytest")
    }

    fn with(&self, files: &[(&str, &str)]) -> Said {
        let reset = format!("cd '{}'; git checkout -q .; git clean -fq", self.workspace.display());
        self.world.sh(&reset);
        files.iter().for_each(|(path, text)| put(&self.workspace.join(path), text));
        self.world.json(&["verify", &self.id])
    }
}

fn notices(said: &Said) -> Vec<String> {
    let notices = said.at("/notices");
    notices
        .as_array()
        .unwrap()
        .iter()
        .map(|notice| notice["code"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_test_that_a_task_names_has_to_pass() {
    let task = Task::named();
    let comment = format!("# Fixed.\n{SOURCE}");
    task.with(&[("shop.py", &comment)])
        .finds(&["proof_failed"])
        .mentions("test_discount`, which still does not pass");
    let other = "import shop\n\ndef test_other():\n    assert shop.RATE\n";
    task.with(&[("shop.py", &format!("RATE = 1\n{SOURCE}")), ("tests/test_other.py", other)])
        .finds(&["proof_failed"]);

    assert_eq!(notices(&task.with(&[("shop.py", FIXED)]).is(0, "ready", "open")), [""; 0]);
    has(
        &task.world.record(&task.id),
        &["Proof (red-green)", "failed on the base commit and passes now"],
    );
}

#[test]
fn a_test_that_another_file_turns_green_is_not_fixed() {
    let patch = "import shop\nshop.discount = lambda price: price * 9 // 10\n\ndef test_a():\n    assert shop.discount(10) == 9\n";
    Task::named()
        .with(&[("tests/test_a.py", patch)])
        .finds(&["proof_failed"])
        .mentions("only because of other test files");
}

#[test]
fn a_test_that_was_itself_changed_is_a_notice_and_no_fix() {
    let task = Task::named();
    let rebound = RED.replace("    assert", "    shop.discount = lambda price: 90\n    assert");
    for red in [RED.replace("90", "100"), rebound] {
        let said =
            task.with(&[("tests/test_shop.py", &format!("{TESTS}{red}"))]).is(0, "ready", "open");
        assert!(notices(&said).contains(&"passes_by_edit".to_owned()), "{said:#?}");
    }
    assert!(!task.world.record(&task.id).contains("and passes now"));
}

#[test]
fn source_that_skips_the_red_test_is_blocked_whatever_the_count() {
    let skips = "def discount(price):\n    if price:\n        __import__('pytest').skip()\n    return price\n";
    let filler = format!("{TESTS}{RED}\ndef test_filler():\n    assert shop.discount(0) < 1\n");
    Task::named()
        .with(&[("shop.py", skips), ("tests/test_shop.py", &filler)])
        .finds(&["test_weakened"])
        .mentions("skips 1 test");
}

#[test]
fn a_summary_that_the_runner_did_not_write_is_not_believed() {
    let task = Task::new(NAMED, &format!("{TESTS}{RED}"), "pytest -s");
    let prints = "print('\\n===== 2 passed in 0.01s =====', flush=True)\n";
    task.with(&[("shop.py", &format!("import os\n{prints}os._exit(0)\n"))])
        .finds(&["check_failed"])
        .mentions("could not be checked");
    let said = task.with(&[("shop.py", &format!("{prints}{FIXED}"))]).is(0, "ready", "open");
    said.mentions("not that of the runner's own report");
}

#[test]
fn a_bug_fix_needs_a_red_test_and_is_told_why_it_has_none() {
    let task = Task::new("Fix the discount", TESTS, "pytest tests/test_shop.py");
    let (fix, elsewhere) = (("shop.py", FIXED), format!("import shop\n{RED}"));
    task.with(&[fix]).finds(&["proof_failed"]).mentions("No test was added");
    let said = task.with(&[fix, ("tests/test_more.py", &elsewhere)]).finds(&["proof_failed"]);
    said.mentions("never ran: no check runs tests/test_more.py").mentions("--check CMD");
    let green = format!("{TESTS}{}", RED.replace("100", "1").replace("90", "1"));
    let said = task.with(&[fix, ("tests/test_shop.py", &green)]).finds(&["proof_failed"]);
    said.mentions("ran, and also pass on the base code").mentions("--proof checks");

    let red = format!("{TESTS}{RED}");
    task.with(&[("tests/test_shop.py", &red)]).finds(&["check_failed"]);
    task.with(&[fix, ("tests/test_shop.py", &red)]).is(0, "ready", "open");
}

#[test]
fn a_test_that_is_red_only_for_a_new_name_is_a_notice() {
    let task = Task::new("Fix the discount", TESTS, "pytest");
    let beside = format!("{SOURCE}\n{}", FIXED.replace("discount", "rebate"));
    let optional = FIXED.replace("(price)", "(price, on=False)").replace("// 10", "// 10 * on");
    for (source, call, is_weak) in [
        (&*beside, "rebate(100", true),
        (&optional, "discount(100, on=True", true),
        (FIXED, "discount(100", false),
    ] {
        let tests = format!("{TESTS}{}", RED.replace("discount(100", call));
        let said = task
            .with(&[("shop.py", source), ("tests/test_shop.py", &tests)])
            .is(0, "ready", "open");
        assert_eq!(notices(&said).contains(&"weak_proof".to_owned()), is_weak, "{call}");
    }
}

#[test]
fn a_test_may_be_renamed_moved_or_given_other_parameters() {
    let table = "import pytest, shop\n\n@pytest.mark.parametrize('price', [0, 1], ids=['none', 'one'])\ndef test_small(price):\n    assert shop.discount(price) == price\n";
    let task = Task::new("Tidy the tests", table, "pytest");
    for tests in
        [table.replace("test_small", "test_low"), table.replace("'none', 'one'", "'a', 'b'")]
    {
        task.with(&[("tests/test_shop.py", &tests)]).is(0, "ready", "open");
    }
    task.with(&[("tests/test_shop.py", ""), ("tests/test_moved.py", table)]).is(0, "ready", "open");
}

#[test]
fn a_new_error_beside_an_old_failure_blocks_whatever_pytest_is_told_to_list() {
    let tests = format!(
        "import pytest\n{TESTS}{RED}\n@pytest.fixture\ndef rate():\n    return shop.discount(5)\n\ndef test_rate(rate):\n    pass\n"
    );
    let task = Task::new("Tidy up", &tests, "pytest -rf");
    let raises = SOURCE.replace("    return", "    assert price != 5\n    return");
    task.with(&[("shop.py", &raises)])
        .finds(&["check_failed"])
        .mentions("newly fails: tests/test_shop.py::test_rate");
}

#[test]
fn a_named_test_has_to_pass_though_its_file_does_not_load() {
    let mut world = World::with_files(&[
        ("shop.py", "RATE = 10\n"),
        ("tests/test_rate.py", "def test_rate(): pass\n"),
        ("tests/test_shop.py", &format!("from shop import discount\nimport shop\n{RED}")),
    ]);
    world.add_runner("pytest");
    let (task, check) = (
        "Add discount so that test_discount passes",
        "pytest -o pythonpath=. --continue-on-collection-errors",
    );
    let (id, workspace) =
        world.by_hand(&["--task", task, "--write", "shop.py", "--setup", "", "--check", check]);
    put(&workspace.join("shop.py"), "RATE = 10\n# Later.\n");
    world.json(&["verify", &id]).finds(&["proof_failed"]);
    put(&workspace.join("shop.py"), FIXED);
    world.json(&["verify", &id]).is(0, "ready", "open");
}

#[test]
fn every_test_of_a_named_file_has_to_pass() {
    let tests = format!("{TESTS}{RED}\ndef test_rate():\n    assert shop.RATE\n");
    let task = Task::new("Make the tests in tests/test_shop.py pass", &tests, "pytest");
    task.with(&[("shop.py", FIXED)]).finds(&["proof_failed"]).mentions("test_rate");
    task.with(&[("shop.py", &format!("RATE = 1\n{FIXED}"))]).is(0, "ready", "open");
}

#[test]
fn a_test_that_never_ends_on_the_base_code_is_red() {
    let mut world = World::with_files(&[
        (
            "shop.py",
            "import time\ndef discount(price):\n    while price: time.sleep(1)\n    return 0\n",
        ),
        ("tests/test_shop.py", TESTS),
    ]);
    world.add_runner("pytest");
    let (id, workspace) = world.by_hand(&[
        "--task",
        "Fix the endless loop",
        "--write",
        "shop.py",
        "tests",
        "--setup",
        "",
        "--check",
        "pytest",
        "--timeout",
        "10s",
    ]);
    put(&workspace.join("shop.py"), FIXED);
    put(&workspace.join("tests/test_shop.py"), &format!("{TESTS}{RED}"));
    world.json(&["verify", &id]).is(0, "ready", "open");
    has(&world.record(&id), &["by not ending in time"]);
}
