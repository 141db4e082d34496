//! The run that fixes a finding.

use std::fs;
use std::path::Path;

use super::*;
use crate::support::world::{contents, put_script};

const BUGGY: &str = r#"return "'" + name + "'""#;

fn hunted() -> World {
    let world = shop();
    kept(by_hand(&world, &[], &[], &[finding()]));
    world
}

fn approved(world: &World, flags: &[&str]) -> String {
    let id = world
        .json(&[&["plan", "--agent", "manual"], flags].concat())
        .exits(0)
        .string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    id
}

fn fixing(world: &World, flags: &[&str]) -> (String, PathBuf) {
    let id = approved(world, flags);
    let run = world.json(&["run", &id]).is(0, "working", "open");
    assert!(!run.stdout.contains("d'Arc") && !run.string("/prompt").contains(HOLDOUT_FILE));
    (id, run.string("/workspace").into())
}

fn return_instead(project: &Path, statement: &str) {
    put(&project.join("export.py"), &EXPORT.replace(BUGGY, statement));
}

#[track_caller]
fn lacks_the_holdout(workspace: &Path) {
    assert!(workspace.join(TEST_FILE).exists());
    for (path, (_, bytes)) in contents(workspace) {
        assert!(!String::from_utf8_lossy(&bytes).contains("d'Arc"), "{path:?}");
    }
}

#[test]
fn a_lazy_fix_fails_the_holdout_without_learning_it() {
    let world = hunted();
    let (id, workspace) = fixing(&world, &[]);
    let unfixed = world.json(&["verify", &id]).finds(&["check_failed"]).mentions("test_quote");
    return_instead(&workspace, r#"return "'" + name.replace("'", "''", 1) + "'""#);
    let lazy = world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("holdout");
    lacks_the_holdout(&workspace);

    let (again, workspace) = fixing(&world, &["--from", &id, "--repairs", "1"]);
    lacks_the_holdout(&workspace);
    for said in [unfixed, lazy] {
        assert!(!said.stdout.contains("d'Arc") && !said.stdout.contains("test_two_quotes"));
    }

    return_instead(&workspace, FIXED);
    world.json(&["verify", &again]).is(0, "ready", "open");
    let branch =
        world.json(&["gate", &again, "--yes"]).is(0, "closed", "completed").string("/branch");
    let changed = world.git(&["diff", "--name-only", "main", &branch]);
    assert_eq!(changed, ["export.py", HOLDOUT_FILE, TEST_FILE].join("\n"));
    world.json(&["audit", &format!("main..{branch}")]).exits(0);
    assert_eq!(world.json(&["plan"]).at("/candidates"), json!([]));
}

#[test]
fn the_test_is_closed_to_the_worker() {
    let world = hunted();
    let (id, workspace) = fixing(&world, &[]);
    let approved = fs::read_to_string(workspace.join(TEST_FILE)).unwrap();
    return_instead(&workspace, FIXED);
    put(&workspace.join(TEST_FILE), &[IMPORTS, CONTROL].concat());
    world.json(&["verify", &id]).finds(&[&format!("protected_path {TEST_FILE}")]);
    assert_eq!(fs::read_to_string(workspace.join(TEST_FILE)).unwrap(), approved);

    put(&workspace.join(HOLDOUT_FILE), "def test_nothing(): pass\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    has(&world.text(&["show", &id, "--diff"]).stdout, &["d'Arc"]);
}

#[test]
fn a_fix_that_skips_the_holdout_is_refused() {
    let world = hunted();
    let (id, workspace) = fixing(&world, &[]);
    return_instead(
        &workspace,
        &format!("if len(name) > 6:\n        raise __import__('unittest').SkipTest\n    {FIXED}"),
    );
    world.json(&["verify", &id]).finds(&["proof_failed"]);
}

#[test]
fn a_finding_that_no_longer_fails_is_retired_before_any_agent_works() {
    let world = hunted();
    return_instead(&world.project, FIXED);
    world.commit("fix: escape quotes");
    let run = world.json(&["run", &approved(&world, &[])]).is(0, "closed", "stopped");
    has(&run.string("/stop_reason"), &["retired"]);
    assert_eq!(world.json(&["plan"]).at("/candidates"), json!([]));
}

#[test]
fn a_check_that_does_not_run_its_tests_retires_nothing() {
    let world = hunted();
    let id = approved(&world, &["--check", "pytest tests/test_export.py"]);
    world
        .json(&["run", &id])
        .is(1, "working", "blocked")
        .finds(&[&format!("baseline_failed {TEST_FILE}")]);
    assert_eq!(world.json(&["plan"]).at("/candidates/0/detector"), "hunt");
}

#[test]
fn a_commit_hook_may_format_the_tests_and_a_replay_keeps_them() {
    let world = hunted();
    let format = format!(
        "for f in {TEST_FILE} {HOLDOUT_FILE}; do grep -q formatted $f || echo '# formatted' >> $f; done; git add -u"
    );
    put_script(&world.project.join(".git/hooks/pre-commit"), &format);
    let (id, workspace) = fixing(&world, &[]);
    return_instead(&workspace, FIXED);
    world.json(&["verify", &id]).is(0, "ready", "open");
    world.git(&["commit", "--quiet", "--no-verify", "--all", "--message", "docs: notes"]);
    world.json(&["gate", &id, "--yes", "--merge"]).is(0, "closed", "completed");
    has(&world.git(&["show", &format!("main:{HOLDOUT_FILE}")]), &["d'Arc", "# formatted"]);
}

#[test]
fn the_fix_gets_the_check_and_the_grants_that_its_hunt_was_given() {
    let world = shop();
    kept(by_hand(&world, &["--check", "pytest -ra", "--env", "MODE=test"], &[], &[finding()]));
    let plan = world.json(&["plan"]).exits(0);
    assert_eq!(plan.at("/contract/checks"), json!(["pytest -ra"]));
    assert_eq!(plan.at("/contract/grants/env/MODE"), "test");
}

#[test]
fn a_control_does_not_vouch_for_a_case_that_the_fix_makes_vanish() {
    let world = shop_with(&[("export.py", &format!("{EXPORT}\nQUOTES = True\n"))]);
    let holdout =
        "if QUOTES:\n    def test_quote_twice():\n        assert sql_literal(\"''\") == \"\"\n";
    kept(by_hand(
        &world,
        &[],
        &[(HOLDOUT_FILE, [IMPORTS, "def test_quote(): pass\n", holdout].concat())],
        &[finding()],
    ));
    let (id, workspace) = fixing(&world, &[]);
    put(
        &workspace.join("export.py"),
        &format!("{}\nQUOTES = False\n", EXPORT.replace(BUGGY, FIXED)),
    );
    world.json(&["verify", &id]).finds(&["proof_failed"]);
}

#[test]
fn a_check_that_names_its_files_gains_a_check_for_each_new_one() {
    let world =
        shop_with(&[(".selfdex.toml", "setup = []\nchecks = ['pytest tests/test_export.py']\n")]);
    kept(by_hand(&world, &[], &[], &[finding()]));
    let id = approved(&world, &[]);
    let workspace = PathBuf::from(world.json(&["run", &id]).exits(0).string("/workspace"));
    return_instead(&workspace, r#"return "'" + name.replace("'", "''", 1) + "'""#);
    let lazy = world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("holdout");
    assert!(!lazy.stdout.contains("d'Arc"));
    return_instead(&workspace, FIXED);
    world.json(&["verify", &id]).is(0, "ready", "open");
}
