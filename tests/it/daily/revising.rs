//! Adding to a task: in words, from a pull request's comments, and after a conflict.

use serde_json::{Value, json};

use super::{WAITS, file_at, message_of, waiting_worker, worked};
use crate::gate::hosted::{RUNS, grace, hosted, only, refs};
use crate::gate::pull::{posted, pull_request};
use crate::support::github::Reply;
use crate::support::terminal::Terminal;
use crate::support::world::{Said, World, has, put};

/// Writes the last word in capitals that its prompt has after "Say".
const OBEDIENT: &str = r"grep -o 'Say [A-Z]\{3,\}' | tail -1 | sed 's/^/hello /' | grep . > src/app.txt || echo hi > src/app.txt";

#[test]
fn revisions_are_unlimited_and_all_reach_the_commit() {
    let world = World::new();
    let (id, _) = worked(&world, OBEDIENT, &["--repairs", "0"]);
    world.json(&["revise", &id, "Say ONE"]).is(0, "ready", "open");
    for note in ["Say TWO", "Say THREE", "Say FOUR"] {
        let ready = world.json(&["resume", &id, "--note", note]).is(0, "ready", "open");
        assert_eq!(ready.at("/repairs"), 0);
    }
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    assert_eq!(file_at(&world, &commit, "src/app.txt"), "hello Say FOUR");
    has(&message_of(&world, &commit), &["greet the world", "- Say ONE", "- Say FOUR"]);
}

#[test]
fn an_agent_cannot_revise_and_neither_can_empty_words() {
    let world = World::new();
    let (id, _) = worked(&world, OBEDIENT, &[]);
    for args in [["revise", &id, "--", "Say ONE"], ["resume", &id, "--note", "Say ONE"]] {
        Said::of(world.selfdex(&args).env("CODEX_THREAD_ID", "1"))
            .exits(3)
            .mentions("inside an agent");
    }
    world.json(&["revise", &id, " "]).exits(2).mentions("Say what to change");
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    assert_eq!(file_at(&world, &commit, "src/app.txt"), "hi");
}

#[test]
fn a_note_is_queued_while_the_agent_works() {
    let world = World::new();
    let worker = format!("{WAITS}; {OBEDIENT}");
    world.agents(&[("worker", &worker)]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual"]);
    world.json(&["run", &id, "--background"]).exits(0);
    let go = waiting_worker(&world, &id);
    world.text(&["revise", &id, "Say LATE"]).exits(0).mentions("Queued");
    put(&go, "");
    world.json(&["status", &id, "--wait"]).is(0, "ready", "open");
    world.text(&["show", &id, "--diff"]).mentions("+hello Say LATE");
}

fn threads(threads: &[(bool, &str)]) -> Reply {
    let thread = |(is_resolved, body): &(bool, &str)| {
        let comments = json!({"nodes": [{"author": {"login": "colleague"}, "body": body}]});
        json!({"isResolved": is_resolved, "path": "src/app.txt", "line": 1, "comments": comments})
    };
    let nodes = Value::from_iter(threads.iter().map(thread));
    Reply::json(
        json!({"data": {"repository": {"pullRequest": {"reviewThreads": {"nodes": nodes}}}}}),
    )
}

#[test]
fn a_colleagues_comment_becomes_a_commit_on_the_same_branch_after_green_ci() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    let (id, _) = worked(&world, OBEDIENT, &[]);
    world.json(&["revise", &id, "--comments", "--yes"]).exits(2).mentions("no pull request");
    let first = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    github.get("/pulls", json!([])).on(RUNS, [only("success")]);
    github.on("POST /pulls", [Reply::json(pull_request(&first)).status(201)]);
    let green = world.json(&["gate", &id, "--yes", "--pr"]).is(0, "closed", "completed");
    github
        .on("POST (elsewhere)", [threads(&[(false, "Say PLEASE\x1b[2J"), (true, "Say SETTLED")])]);

    world.json(&["revise", &id, "--comments"]).exits(3).finds(&["not_approved"]);
    let mut person = Terminal::start(world.selfdex(&["revise", &id, "--comments"]));
    let shown = person.answers("Send these to the worker?", "y");
    has(&shown, &["src/app.txt:1, as material", "colleague: Say PLEASE", "[2J"]);
    assert!(!shown.contains("SETTLED"), "{shown}");
    person.answers("Commit?", "y");
    person.answers("Push to", "y");
    person.sees("is completed");
    assert_eq!(person.exit_code(), 0);

    let second = world.git(&["rev-parse", &green.string("/branch")]);
    assert_eq!(world.git(&["rev-parse", &format!("{second}^")]), first);
    assert_eq!(file_at(&world, &second, "src/app.txt"), "hello Say PLEASE");
    assert!(refs(&world, "origin").contains(&second) && posted(&github).len() == 1);
    world.json(&["audit", &format!("main..{second}"), "--require"]).exits(0);
    world.json(&["revise", &id, "--comments", "--yes"]).exits(2).mentions("no new unresolved");
}

#[test]
fn a_revision_that_changes_nothing_leaves_the_commit_standing() {
    let world = World::new();
    let (id, _) = worked(&world, "echo hi > src/app.txt", &[]);
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).at("/commit");
    let after = world.json(&["revise", &id, "Make sure of it"]).is(0, "closed", "completed");
    assert_eq!(after.at("/commit"), commit);
}

#[test]
fn a_conflict_with_the_users_branch_goes_to_the_worker_as_a_repair() {
    let world = World::new();
    let worker = "if grep -q '^<<<<<<<' src/app.txt; then echo both; else echo ours; fi > build.txt; mv build.txt src/app.txt";
    let (id, _) = worked(&world, worker, &[]);
    put(&world.project.join("src/app.txt"), "theirs\n");
    world.commit("chore: greet otherwise");

    let refused = world.json(&["gate", &id, "--yes", "--merge"]).exits(1);
    has(&refused.string("/next"), &["--merge", "--resolve"]);
    let merged = world.follows(&refused, &["--yes"]).is(0, "closed", "completed");
    assert_eq!(merged.at("/repairs"), 1);
    assert_eq!(file_at(&world, "main", "src/app.txt"), "both");
}

#[test]
fn without_a_repair_left_the_next_step_avoids_the_conflict() {
    let world = World::new();
    let (id, _) = worked(&world, "echo ours > src/app.txt", &["--repairs", "0"]);
    put(&world.project.join("src/app.txt"), "theirs\n");
    world.commit("chore: greet otherwise");
    let refused =
        world.json(&["gate", &id, "--yes", "--merge"]).finds(&["replay_conflict src/app.txt"]);
    let commit = world.follows(&refused, &["--yes"]).is(0, "closed", "completed").string("/commit");
    assert_eq!(file_at(&world, &commit, "src/app.txt"), "ours");
}
