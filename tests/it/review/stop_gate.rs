//! The stop gate, given the events that a host would send.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{APPROVE, INJECTS, objects};
use crate::support::world::{Said, World, contents, has, put};

/// Its reviewer objects to the word "wrong", and is down while `$OUT/down` exists.
fn gated() -> World {
    let world = World::clean(&[]);
    let objection = objects(&[("high", "src/app.txt", 1, "It is wrong")]);
    let down = "test -e $OUT/down && echo 'quota spent' && exit 1";
    let critic =
        format!("{down}; if grep -q '^+wrong' $PROMPT; then {objection}; else {APPROVE}; fi");
    world.critics(&[("critic", &critic)]);
    world
        .text(&["review", "--stop-gate", "on", "--reviewer", "critic"])
        .exits(0)
        .mentions("on, with critic");
    world
}

fn hook(world: &World, fields: Value) -> Command {
    let mut event =
        json!({"hook_event_name": "Stop", "session_id": "s", "cwd": world.project.join("src")});
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, event.to_string()).unwrap();
    let mut hook = world.selfdex(&["hook"]);
    hook.stdin(file.reopen().unwrap());
    hook
}

fn prompt(world: &World) {
    assert_eq!(answer(&mut hook(world, json!({"hook_event_name": "UserPromptSubmit"}))), "");
}

/// `block: REASON`, the note for the person, or nothing.
fn answer(hook: &mut Command) -> String {
    let said = Said::of(hook).exits(0);
    assert_eq!(said.stderr, "");
    let answer: Value = serde_json::from_str(&said.stdout).unwrap_or_default();
    match (answer["decision"].as_str(), answer["reason"].as_str()) {
        (Some(decision), Some(reason)) => format!("{decision}: {reason}"),
        _ => answer["systemMessage"].as_str().unwrap_or(&said.stdout).to_owned(),
    }
}

fn stop(world: &World) -> String {
    answer(&mut hook(world, json!({})))
}

fn blocks(world: &World) -> bool {
    stop(world).starts_with("block: ")
}

fn reviews(world: &World) -> usize {
    world.prompts("critic").len()
}

#[test]
fn it_is_off_until_turned_on_and_only_for_that_project() {
    let (world, other) = (World::clean(&[]), World::clean(&[]));
    world.put("a.py", INJECTS);
    other.put("a.py", INJECTS);
    prompt(&world);
    assert_eq!(stop(&world), "");
    assert!(!world.home().exists());

    world.json(&["review", "--stop-gate", "on", "--rules-only"]).exits(0);
    assert_eq!(world.json(&["status"]).at("/stop_gate/on"), true);
    assert_eq!(answer(&mut hook(&world, json!({"cwd": other.project}))), "");
    has(&stop(&world), &["block: ", "a.py:1", "bound parameter"]);
    assert_eq!(world.json(&["review", "--stop-gate", "off"]).at("/stop_gate/on"), false);
    assert_eq!(stop(&world), "");
}

#[test]
fn twenty_stops_on_one_tree_cost_one_review() {
    for (text, blocked) in [("right\n", 0), ("wrong\n", 2)] {
        let world = gated();
        assert_eq!((stop(&world).as_str(), reviews(&world)), ("", 0));
        world.put("src/app.txt", text);
        let before = contents(&world.project);
        assert_eq!((0..20).filter(|_| blocks(&world)).count(), blocked);
        assert_eq!(reviews(&world), 1);
        assert!(contents(&world.project) == before);
    }
}

#[test]
fn conversations_that_stop_at_once_share_a_review() {
    let world = gated();
    world.put("src/app.txt", "right\n");
    let start = |id: u8| {
        hook(&world, json!({"session_id": id.to_string()})).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut hook in Vec::from_iter((0..4).map(start)) {
        assert!(hook.wait().unwrap().success());
    }
    assert_eq!(reviews(&world), 1);
}

#[test]
fn it_blocks_at_most_twice_in_a_row_and_then_says_that_nothing_is_approved() {
    let world = gated();
    let attempt = |number: u8| {
        world.put("src/app.txt", &format!("wrong {number}\n"));
        stop(&world)
    };
    prompt(&world);
    has(&attempt(1), &["block: ", "It is wrong", "src/app.txt:1"]);
    has(&attempt(2), &["block: "]);
    let third = attempt(3);
    assert!(third.starts_with("Selfdex: the change is NOT approved"), "{third}");

    prompt(&world);
    has(&attempt(4), &["block: "]);
    world.put("src/app.txt", "right\n");
    assert_eq!(stop(&world), "Selfdex: critic found nothing in the change.");
}

#[test]
fn an_outage_lets_the_agent_stop_with_a_note_and_is_made_up_for() {
    let world = gated();
    prompt(&world);
    world.put("src/app.txt", "wrong\n");
    put(&world.out().join("down"), "");
    let note = stop(&world);
    assert!(
        note.starts_with("Selfdex: the change was NOT reviewed") && note.contains("quota spent"),
        "{note}"
    );
    world.json(&["status"]).lists("/jobs", &["status", "verdict"], &["failed null"]);

    fs::remove_file(world.out().join("down")).unwrap();
    prompt(&world);
    assert!(blocks(&world));

    put(&world.out().join("down"), "");
    world.put("src/app.txt", "right\n");
    assert!((0..6).all(|_| stop(&world).starts_with("Selfdex: the change was NOT reviewed")));
    assert_eq!(reviews(&world), 2 + 3);
    world.put("a.py", INJECTS);
    assert!(blocks(&world), "the rules need no reviewer");
}

#[test]
fn a_turn_that_changes_nothing_is_free_and_one_that_commits_is_still_reviewed() {
    let world = gated();
    world.put("notes.txt", "the person's own\n");
    prompt(&world);
    assert_eq!((stop(&world).as_str(), reviews(&world)), ("", 0));

    prompt(&world);
    world.put("src/app.txt", "wrong\n");
    world.commit("feat: by the agent");
    assert!(blocks(&world));
}

#[test]
fn a_rules_finding_that_outlasted_the_blocks_does_not_block_every_later_turn() {
    let world = gated();
    world.put("a.py", INJECTS);
    assert_eq!([(); 3].map(|()| blocks(&world)), [true, true, false]);

    prompt(&world);
    world.put("src/app.txt", "right\n");
    assert!(stop(&world).starts_with("Selfdex: the change is NOT approved"));
    prompt(&world);
    world.put("b.py", INJECTS);
    assert!(blocks(&world));
}

#[test]
fn it_does_not_fire_inside_selfdexs_own_workers() {
    let world = gated();
    let (_, workspace) = world.by_hand(&[]);
    world.put("src/app.txt", "wrong\n");
    put(&workspace.join("src/app.txt"), "wrong\n");
    assert_eq!(answer(hook(&world, json!({})).env("SELFDEX_RUN", "1")), "");
    assert_eq!(answer(&mut hook(&world, json!({"cwd": workspace}))), "");
    Said::of(world.selfdex(&["review", "--stop-gate", "off"]).env("SELFDEX_RUN", "1")).exits(2);
    assert_eq!(reviews(&world), 0);

    world.git(&["worktree", "add", "--quiet", "../linked"]);
    put(&world.dir.join("linked/src/app.txt"), "wrong\n");
    has(&answer(&mut hook(&world, json!({"cwd": world.dir.join("linked")}))), &["block: "]);
}

#[test]
fn no_damaged_file_turns_it_off_in_silence() {
    let world = gated();
    prompt(&world);
    world.put("src/app.txt", "wrong\n");
    assert!(blocks(&world));
    let truncate = |is_setting: bool| {
        for file in contents(&world.home()).keys() {
            if file.extension().is_some_and(|extension| extension == "json")
                && file.ends_with("stop-gate.json") == is_setting
            {
                put(&world.home().join(file), "");
            }
        }
    };
    truncate(false);
    assert!(blocks(&world));
    truncate(true);
    has(&stop(&world), &["NOT reviewed", "stop-gate.json"]);
}

#[test]
fn a_review_that_was_resumed_on_another_tree_clears_only_that_one() {
    let world = gated();
    world.put("src/app.txt", "wrong\n");
    put(&world.out().join("down"), "");
    has(&stop(&world), &["NOT reviewed"]);
    fs::remove_file(world.out().join("down")).unwrap();
    world.put("src/app.txt", "right\n");
    let id = world.json(&["status"]).string("/jobs/0/id");
    world.json(&["resume", &id]).exits(0);
    world.put("src/app.txt", "wrong\n");
    assert!(blocks(&world));
}

#[test]
fn a_merge_does_not_hide_the_commits_of_the_turn() {
    let world = gated();
    prompt(&world);
    world.git(&["switch", "--quiet", "--create", "work"]);
    world.put("src/app.txt", "wrong\n");
    world.commit("feat: go wrong");
    world.git(&["switch", "--quiet", "main"]);
    world.git(&["merge", "--quiet", "--no-ff", "--no-edit", "work"]);
    assert!(blocks(&world));
}

#[test]
fn a_pass_says_what_was_not_shown() {
    let world = gated();
    world.put("src/app.txt", "right\n");
    world.put("logo.png", "\0");
    has(&stop(&world), &["found nothing", "not shown 1 file"]);
}
