//! What is not run twice, and that leaving it out lets nothing through.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::world::{World, has, put, put_script};

const UNITTEST: &str = "python3 -m unittest discover -s tests -t .";
const CALC: &str = "def share(total, people):\n    return total // people\n";
/// It stands for the rest of a long suite, and says so each time that it runs.
const REST: &str = "import os, unittest\n\nclass Rest(unittest.TestCase):\n    def test_rest(self):\n        os.environ['REST'] = '1'\n        self.assertFalse(os.path.exists(os.environ['OUTAGE']))\n\nprint('the rest ran')\n";

fn project() -> World {
    World::with_files(&[
        (".gitignore", ".env\n__pycache__\n"),
        ("calc.py", CALC),
        ("tests/__init__.py", ""),
        ("tests/test_a_rest.py", REST),
    ])
}

/// A file outside the project, on which one old test depends.
fn outage(world: &World) -> PathBuf {
    world.dir.join("service/outage")
}

fn start(world: &World, task: &str, flags: &[&str]) -> (String, PathBuf) {
    let (service, variable) =
        (world.dir.join("service"), format!("OUTAGE={}", outage(world).display()));
    fs::create_dir_all(&service).unwrap();
    let terms = ["--task", task, "--write", "calc.py", "tests", "--check", UNITTEST];
    let grants = ["--env", &variable, "--read", service.to_str().unwrap()];
    world.by_hand(&[&terms[..], &grants, flags].concat())
}

fn add_test(workspace: &Path, name: &str, body: &str) {
    let test = format!(
        "import os, unittest\nimport calc\n\nclass T(unittest.TestCase):\n    def test_{name}(self):\n        {body}\n"
    );
    put(&workspace.join(format!("tests/test_{name}.py")), &test);
}

fn fix_division(workspace: &Path) {
    put(&workspace.join("calc.py"), &CALC.replace("//", "/"));
    add_test(workspace, "half", "self.assertEqual(calc.share(5, 2), 2.5)");
}

fn suites(world: &World, id: &str) -> usize {
    world.text(&["show", id, "--log"]).stdout.matches("the rest ran").count()
}

#[test]
fn a_first_fix_runs_the_suite_twice_and_the_next_one_once() {
    let world = project();
    let (first, workspace) = start(&world, "Divide exactly", &["--type", "repair"]);
    fix_division(&workspace);
    world.json(&["verify", &first]).is(0, "ready", "open");
    assert_eq!(suites(&world, &first), 2);
    has(&world.record(&first), &["tests/test_half.py` fails on an assertion", "- Time: prepare "]);
    world.json(&["gate", &first, "--yes", "--merge"]).exits(0);

    let (next, workspace) = start(&world, "Share among nobody", &["--type", "repair"]);
    put(&workspace.join("calc.py"), &CALC.replace("// people", "/ (people or 1)"));
    add_test(&workspace, "nobody", "self.assertEqual(calc.share(5, 0), 5)");
    world.json(&["verify", &next]).is(0, "ready", "open");
    assert_eq!(suites(&world, &next), 1);
    has(&world.record(&next), &["those of an earlier run on the same files"]);
}

#[test]
fn a_test_that_fails_whenever_it_runs_alone_is_no_red() {
    let world = project();
    let (id, workspace) = start(&world, "Divide exactly", &["--type", "repair"]);
    put(&workspace.join("calc.py"), &format!("{CALC}LIMIT = 9\n"));
    add_test(&workspace, "half", "self.assertIn('REST', os.environ)");
    world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("also pass on the base code");
}

#[test]
fn a_test_that_needs_the_rest_of_the_suite_is_still_proved() {
    let world = project();
    let (id, workspace) = start(&world, "Divide exactly", &["--type", "repair"]);
    fix_division(&workspace);
    add_test(
        &workspace,
        "half",
        "self.assertEqual(calc.share(5, 2), 2.5 * int(os.environ['REST']))",
    );
    world.json(&["verify", &id]).is(0, "ready", "open");
}

#[test]
fn a_baseline_is_kept_only_for_the_same_files_terms_and_tools() {
    let mut world = project();
    let tools = world.dir.join("tools");
    fs::create_dir(&tools).unwrap();
    world.add_to_path(&tools);
    let baselines = |task: &str, flags: &[&str]| suites(&world, &start(&world, task, flags).0);
    assert_eq!(baselines("Start cold", &[]), 1);
    assert_eq!(baselines("Change nothing", &[]), 0);
    assert_eq!(baselines("Add a grant", &["--env", "A=1"]), 1);
    assert_eq!(baselines("Add a setup", &["--setup", "true"]), 1);
    put_script(&tools.join("upgraded"), "true");
    assert_eq!(baselines("Use other tools", &[]), 1);
    put(&world.project.join("calc.py"), &format!("{CALC}LIMIT = 9\n"));
    world.commit("feat: add a limit");
    assert_eq!(baselines("Use other files", &[]), 1);
}

#[test]
fn a_kept_baseline_does_not_blame_a_change_for_what_broke_since() {
    let world = project();
    add_test(&world.project, "even", "self.assertEqual(calc.share(6, 2), 3)");
    world.commit("test: add one that needs no service");
    start(&world, "Start cold", &[]);
    put(&outage(&world), "");
    let (id, workspace) = start(&world, "Divide exactly", &[]);
    assert_eq!(suites(&world, &id), 0);
    fix_division(&workspace);
    world.json(&["verify", &id]).is(0, "ready", "open");
    has(&world.record(&id), &["Still fails: `test_rest"]);
}

#[test]
fn an_outage_is_not_kept_to_excuse_a_later_change() {
    let world = project();
    put(&outage(&world), "");
    add_test(&world.project, "even", "self.assertEqual(calc.share(6, 2), 3)");
    world.commit("test: add one that needs no service");
    start(&world, "Start during the outage", &[]);
    fs::remove_file(outage(&world)).unwrap();
    assert_eq!(suites(&world, &start(&world, "Start after it", &[]).0), 1);
}

#[test]
fn a_kept_baseline_that_could_no_longer_notice_a_fault_stops_the_run() {
    let world = project();
    start(&world, "Start cold", &[]);
    put(&outage(&world), "");
    let (id, workspace) = start(&world, "Add a limit", &[]);
    put(&workspace.join("calc.py"), &format!("{CALC}LIMIT = 9\n"));
    let stopped = world.json(&["verify", &id]).is(1, "working", "blocked");
    let next = stopped.finds(&["baseline_failed"]).string("/next");
    assert_eq!(next, format!("selfdex plan --from {} --setup CMD", &id[..12]));
    fs::remove_file(outage(&world)).unwrap();
    assert_eq!(
        world.json(&["verify", &id]).is(0, "ready", "open").string("/next"),
        format!("selfdex gate {}", &id[..12])
    );
}

#[test]
fn a_file_that_no_check_runs_is_no_red() {
    let world = project();
    let (id, workspace) = start(&world, "Add a limit", &["--type", "repair"]);
    put(&workspace.join("calc.py"), &format!("{CALC}LIMIT = 9\n"));
    add_test(&workspace, "idle", "self.assertEqual(calc.share(4, 2), 2)");
    let unrun = "import unittest\nfrom calc import LIMIT\n\nclass U(unittest.TestCase):\n    def test_limit(self):\n        self.assertEqual(LIMIT, 9)\n";
    put(&workspace.join("tests/unrun/test_limit.py"), unrun);
    world.json(&["verify", &id]).finds(&["proof_failed"]);
}

#[test]
fn a_kept_baseline_still_notices_a_broken_test_and_what_the_checks_leave() {
    let world = World::new();
    let check = ["--check", "touch src/report.txt && grep -q hello src/app.txt"];
    world.by_hand(&check);
    let (id, workspace) = world.by_hand(&[&check[..], &["--task", "Greet again"]].concat());
    has(&world.record(&id), &["those of an earlier run"]);
    put(&workspace.join("src/app.txt"), "bye\n");
    world.json(&["verify", &id]).finds(&["check_failed"]);
    put(&workspace.join("src/app.txt"), "hello again\n");
    put(&workspace.join("src/report.txt"), "");
    world.json(&["verify", &id]).is(0, "ready", "open");
    assert!(!world.text(&["show", &id, "--diff"]).stdout.contains("b/src/report.txt"));
}

#[test]
fn a_failure_that_is_still_there_spares_the_suite_but_never_twice_in_a_row() {
    let world = project();
    let (id, workspace) = start(&world, "Divide exactly", &[]);
    add_test(&workspace, "half", "self.assertEqual(calc.share(5, 2), 2.5)");
    let mut before = suites(&world, &id);
    for (number, expected) in [2, 0, 2].into_iter().enumerate() {
        put(&workspace.join("calc.py"), &format!("{CALC}TRY = {number}\n"));
        world.json(&["verify", &id]).finds(&["check_failed"]).mentions("test_half");
        assert_eq!(suites(&world, &id) - before, expected, "round {number}");
        before += expected;
    }
    fix_division(&workspace);
    world.json(&["verify", &id]).is(0, "ready", "open");
    assert_eq!(suites(&world, &id) - before, 1);
}

#[test]
fn the_oldest_unused_caches_go_once_all_of_them_hold_too_much() {
    let world = World::new();
    let cache = |name: &str, gibibytes: u64| {
        let slot = world.trees().join("cache").join(name).join("0");
        put(&slot.join("owner"), "closed/run");
        fs::File::create(slot.join("sparse")).unwrap().set_len(gibibytes << 30).unwrap();
        let owner = fs::File::open(slot.join("owner")).unwrap();
        owner
            .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(gibibytes))
            .unwrap();
        slot
    };
    let (old, recent) = (cache("old", 5), cache("recent", 6));
    world.by_hand(&[]);
    assert!(!old.exists() && recent.exists());
}
