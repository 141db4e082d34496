//! A run from its push to the end: pending, red, repaired and green.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::hosted::{RUNS, fail_with, grace, hosted, only, refs, runs, unfinished};
use crate::support::github::{GitHub, Reply, TOKEN, workflow_run};
use crate::support::world::{Said, World, eventually, has, put};

const LOG: &str = "greeting lacks its exclamation mark\n##[error]Exit 1\n";
/// Fixes the greeting only once it has been shown the log.
const WORKER: &str = "case $(cat) in *'Keep it short.'*'lacks its exclamation'*) echo 'hello!';; *'lacks its exclamation'*) echo 'hello, world!';; *) echo 'hello, world';; esac > src/app.txt";

fn red(flags: &[&str], gate: &[&str]) -> (World, [GitHub; 2], String) {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    world.agents(&[("worker", WORKER), ("critic", r#"echo '{"verdict": "approve"}'"#)]);
    let id = world.approved(&[&["--agent", "worker", "--reviewer", "critic"], flags].concat());
    world.json(&["run", &id]).is(0, "ready", "open");
    let storage = fail_with(&github, LOG);
    world
        .json(&[&["gate", &id, "--yes"], gate].concat())
        .is(1, "pushed", "open")
        .finds(&["ci_failed"]);
    (world, [github, storage], id)
}

#[test]
fn red_ci_is_repaired_inside_the_contract_and_goes_green_as_a_second_commit() {
    for flags in [&["--push"][..], &["--merge", "--push"]] {
        let (world, [github, _storage], id) = red(&[], flags);
        let first = world.json(&["status", &id]).string("/commit");
        has(&world.record(&id), &["CI: **failed**", "lacks its exclamation mark"]);

        let ready = world.json(&["resume", &id]).is(0, "ready", "open").mentions("critic reviews");
        assert_eq!(ready.at("/repairs"), 1);
        assert_eq!(
            ready.string("/next"),
            format!("selfdex gate {} {}", &id[..12], flags.join(" "))
        );
        // A commit alone leaves the red one as the last that was pushed.
        world.json(&["gate", &id, "--yes"]).is(3, "committed", "open");

        github.on(RUNS, [only("success")]);
        let green =
            world.json(&[&["gate", &id, "--yes"], flags].concat()).is(0, "closed", "completed");
        let second = green.string("/commit");
        assert_eq!(world.git(&["rev-parse", &format!("{second}^")]), first);
        assert_eq!(world.git(&["rev-parse", &green.string("/branch")]), second);
        assert_eq!(world.git(&["show", &format!("{second}:src/app.txt")]), "hello, world!");
        let remote = refs(&world, "origin");
        assert!(remote.contains(&second) && !remote.contains(&first), "{remote}");
        assert!(github.seen().pop().unwrap().url.contains(&second));
        has(&world.record(&id), &["**completed**", "CI: **failed**", "CI: **passed**"]);
        let audit = world.json(&["audit", &format!("{first}^..{second}"), "--require"]).exits(0);
        assert_eq!(audit.at("/commits").as_array().unwrap().len(), 2);
        for (_, bytes) in world.stored().into_values() {
            let text = String::from_utf8_lossy(&bytes);
            assert!(!text.contains(TOKEN) && !text.contains("signature=s3"));
        }
    }
}

#[test]
fn a_note_on_red_ci_is_a_revision_and_can_go_on_in_the_background() {
    let (world, _servers, id) = red(&[], &["--push"]);
    world.json(&["resume", &id, "--background", "--note", "Keep it short."]);
    let ready = world.json(&["status", &id, "--wait"]).is(0, "ready", "open");
    let app = fs::read_to_string(format!("{}/src/app.txt", ready.string("/workspace"))).unwrap();
    assert_eq!((app.as_str(), ready.at("/repairs")), ("hello!\n", json!(0)));
}

#[test]
fn a_rerun_that_passes_costs_no_repair() {
    let (world, [github, _storage], id) = red(&[], &["--push"]);
    github.on(RUNS, [only("cancelled")]);
    world.json(&["resume", &id]).is(1, "pushed", "open").mentions("Run it again on GitHub");
    github.on(RUNS, [only("success")]);
    assert_eq!(world.json(&["resume", &id]).is(0, "closed", "completed").at("/repairs"), 0);
}

#[test]
fn with_the_budget_spent_the_run_fails_and_its_edits_can_be_carried_on() {
    let (world, _servers, id) = red(&["--repairs", "0"], &["--push"]);
    world.json(&["resume", &id]).is(1, "closed", "failed").finds(&["ci_failed"]);
    world.json(&["gate", &id, "--yes", "--waive", "x"]).exits(1).finds(&["ci_failed"]);
    let (_, workspace) = world.by_hand(&["--from", &id]);
    assert_eq!(fs::read_to_string(workspace.join("src/app.txt")).unwrap(), "hello, world\n");
}

#[test]
fn a_person_fixes_red_ci_under_the_same_rules_and_their_checkout_stays_put() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    let ((id, workspace), _storage) = (world.ready(&[]), fail_with(&github, LOG));
    let first = world.json(&["gate", &id, "--yes", "--push"]).exits(1);
    world.git(&["switch", "--quiet", &first.string("/branch")]);
    world.json(&["verify", &id]).is(1, "working", "open").finds(&["ci_failed"]);
    put(&workspace.join("README.md"), "outside\n");
    world.json(&["verify", &id]).finds(&["out_of_boundary README.md"]);
    put(&workspace.join("README.md"), "# App\n");
    put(&workspace.join("src/app.txt"), "hello, world!\n");
    world.json(&["verify", &id]).is(0, "ready", "open");

    github.on(RUNS, [only("success")]);
    let second = world.json(&["gate", &id, "--yes", "--push"]).is(0, "closed", "completed");
    assert_eq!(second.at("/pushed_to"), first.at("/pushed_to"));
    assert_eq!(world.git(&["rev-parse", "HEAD"]), first.string("/commit"));
}

#[test]
fn a_rerun_that_passes_also_ends_a_repair_that_has_changed_nothing() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    let ((id, workspace), _storage) = (world.ready(&[]), fail_with(&github, LOG));
    let commit = world.json(&["gate", &id, "--yes", "--push"]).exits(1).at("/commit");
    world.json(&["resume", &id]).is(1, "working", "open").mentions("lacks its exclamation");
    github.on(RUNS, [only("success")]);
    put(&workspace.join("src/new.txt"), "work in progress\n");
    assert_eq!(world.json(&["ci", &id]).at("/phase"), "working");
    fs::remove_file(workspace.join("src/new.txt")).unwrap();
    assert_eq!(world.json(&["ci", &id]).is(0, "closed", "completed").at("/commit"), commit);
}

#[test]
fn no_next_task_starts_until_ci_is_green_or_the_person_says_so() {
    let (mut world, github) = hosted(World::new());
    let (id, _) = world.ready(&[]);
    world.json(&["gate", &id, "--yes", "--push", "--wait", "0s"]).is(3, "pushed", "open");
    let task = |file| world.approved(&["--agent", "manual", "--write", file]);
    let (next, later) = (task("README.md"), task("notes.txt"));
    world.json(&["run", &next]).is(1, "approved", "open").finds(&["ci_not_green"]);
    Said::of(world.selfdex(&["run", &next, "--despite-ci"]).env("CODEX_THREAD_ID", "1")).exits(3);
    world.json(&["run", &next, "--despite-ci"]).is(0, "working", "open");

    github.on(RUNS, [Reply::refusal(403, "Resource protected by SAML")]);
    assert_eq!(world.json(&["ci", &id]).is(3, "pushed", "open").at("/state"), "unknown");
    world.json(&["run", &later]).finds(&["ci_not_green"]);
    github.on(RUNS, [only("success")]);
    grace(&mut world, "1s");
    assert_eq!(world.json(&["ci", &id]).is(0, "closed", "completed").at("/state"), "passed");
    world.json(&["run", &later]).is(0, "working", "open");
}

#[test]
fn one_look_just_after_the_push_does_not_trust_a_quick_pass() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1m");
    let (id, _) = world.ready(&[]);
    let both = [workflow_run(1, 1, "success"), unfinished(workflow_run(2, 2, ""))];
    github.on(RUNS, [only("success"), runs(&both)]);
    world.json(&["gate", &id, "--yes", "--push", "--wait", "0s"]).is(3, "pushed", "open");
}

#[test]
fn when_nothing_starts_the_run_completes_and_names_the_likely_cause() {
    let workflow = |text| [(".github/workflows/ci.yml", text)];
    for (files, cause) in [
        (&[][..], "no GitHub workflow"),
        (&workflow("on: {push: {branches: [main]}, pull_request: }\n"), "only on pull requests"),
        (&workflow("on: [push, pull_request]\n"), "A filter may leave"),
    ] {
        let (mut world, _github) = hosted(World::with_files(files));
        grace(&mut world, "200ms");
        let (id, _) = world.ready(&[]);
        let gate = world.json(&["gate", &id, "--yes", "--push"]).is(0, "closed", "completed");
        assert_eq!(gate.mentions(cause).at("/ci/state"), "none");
    }
}

#[test]
fn green_names_the_next_candidate() {
    let code = "def f(a, b):\n    return a > 0 and a > 0\n";
    let (mut world, github) = hosted(World::with_files(&[("src/a.py", code), ("src/b.py", code)]));
    grace(&mut world, "1s");
    let plan = world.json(&["plan", "--agent", "manual", "--check", "true"]).exits(0);
    let id = plan.string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    let workspace = world.json(&["run", &id]).string("/workspace");
    let file = format!("{workspace}/{}", plan.string("/candidates/0/evidence/0/path"));
    put(file.as_ref(), &code.replace("and a", "and b"));
    world.json(&["verify", &id]).exits(0);
    github.on(RUNS, [only("success")]);
    world
        .text(&["gate", &id, "--yes", "--push"])
        .exits(0)
        .mentions(&plan.string("/candidates/1/title"));
}

#[test]
fn a_run_that_waits_for_ci_can_be_looked_at_and_cancelled() {
    let (world, github) = hosted(World::new());
    let (id, _) = world.ready(&[]);
    let mut gate = world.selfdex(&["gate", &id, "--yes", "--push"]);
    let mut gate = gate.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the first look", || !github.seen().is_empty());
    assert_eq!(world.json(&["ci", &id]).is(3, "pushed", "open").at("/checks"), json!([]));
    world.json(&["cancel", &id]).is(0, "closed", "stopped");
    assert_eq!(gate.wait().unwrap().code(), Some(0));
}

#[test]
fn closing_a_red_run_does_not_let_the_next_task_start() {
    for (close, is_green) in [("cancel", true), ("resume", false)] {
        let (world, [github, _storage], id) = red(&["--repairs", "0"], &["--push"]);
        let status = world.json(&[close, &id]).string("/status");
        let task = |file| world.approved(&["--agent", "manual", "--write", file]);
        let (next, later) = (task("README.md"), task("notes.txt"));
        world.json(&["run", &next]).is(1, "approved", "open").finds(&["ci_not_green"]);
        if is_green {
            github.on(RUNS, [only("success")]);
            world.json(&["ci", &id]).is(0, "closed", &status);
        } else {
            world.json(&["ci", &id]).is(1, "closed", &status);
            world.json(&["run", &later]).finds(&["ci_not_green"]);
            world.json(&["run", &next, "--despite-ci"]).exits(0);
        }
        world.json(&["status", &id]).mentions(&status);
        world.json(&["run", &later]).is(0, "working", "open");
    }
}

#[test]
fn ci_that_starts_after_the_run_has_completed_is_not_taken_for_green() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "200ms");
    let (id, _) = world.ready(&[]);
    world.json(&["gate", &id, "--yes", "--push"]).exits(0);
    world.json(&["ci", &id]).exits(0);
    let next = world.approved(&["--agent", "manual", "--write", "README.md"]);
    for (reply, code) in [
        (Reply::refusal(404, "Not Found"), 3),
        (runs(&[unfinished(workflow_run(1, 1, ""))]), 3),
        (only("failure"), 1),
    ] {
        github.on(RUNS, [reply]);
        world.json(&["ci", &id]).is(code, "closed", "completed");
    }
    has(&world.record(&id), &["CI: **failed**"]);
    world.json(&["run", &next]).finds(&["ci_not_green"]);
}

#[test]
fn checks_that_vanish_from_the_list_do_not_complete_the_run() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1ms");
    let (id, _) = world.ready(&[]);
    github.on(RUNS, [runs(&[unfinished(workflow_run(1, 1, ""))]), runs(&[])]);
    world.json(&["gate", &id, "--yes", "--push", "--wait", "1s"]).is(3, "pushed", "open");
    world.json(&["ci", &id]).is(3, "pushed", "open").mentions("no longer lists");
}

#[test]
fn only_a_persons_own_message_can_skip_ci() {
    for (flags, subject, cause) in [
        (&[][..], "greet (skip ci) and (No CI)", "no GitHub workflow"),
        (&["-m", "fix: greet [skip ci]"], "greet [skip ci]", "tells GitHub to skip"),
    ] {
        let (mut world, _github) = hosted(World::new());
        grace(&mut world, "1ms");
        let (id, _) = world.ready(&["--task", "Greet [skip ci] and [No CI]"]);
        let gate = world
            .json(&[&["gate", &id, "--yes", "--push"], flags].concat())
            .exits(0)
            .mentions(cause);
        has(&world.git(&["log", "-1", "--format=%s", &gate.string("/commit")]), &[subject]);
    }
}
