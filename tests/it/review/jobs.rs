//! Reviews and questions as jobs.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::json;

use super::{APPROVE, objects};
use crate::support::world::{Said, World, contents, eventually, has, put};

fn patient(then: &str) -> String {
    format!("until test -e $OUT/go; do sleep 0.05; done; {then}")
}

#[test]
fn a_background_review_outlives_its_launcher_and_keeps_the_change_that_it_was_given() {
    let world = World::new();
    world.critics(&[("critic", &patient(&objects(&[("high", "notes.txt", 1, "Wrong")])))]);
    let mut launcher =
        world.selfdex(&["review", "--reviewer", "critic", "--background", "--format", "json"]);
    let launcher = launcher.process_group(0).stdout(Stdio::null()).spawn().unwrap();
    let group = Pid::from_child(&launcher);
    assert!(launcher.wait_with_output().unwrap().status.success());
    assert!(kill_process_group(group, Signal::KILL).is_err(), "the job is in its launcher's group");
    world.put("notes.txt", "edited later\n");

    let listed = world.json(&["status"]).lists("/jobs", &["kind", "status"], &["review open"]);
    let id = listed.string("/jobs/0/id");
    world.json(&["resume", &id]).exits(2).mentions("is busy");
    put(&world.out().join("go"), "");
    let mut elsewhere = world.selfdex(&["status", &id[..5], "--wait", "--format", "json"]);
    let done = Said::of(elsewhere.current_dir(&world.dir)).exits(1);
    assert_eq!([done.at("/status"), done.at("/verdict")], ["completed", "needs-attention"]);
    assert_eq!(world.json(&["show"]).exits(0).at("/findings"), done.at("/findings"));
    assert!(!world.text(&["show", &id, "--diff"]).mentions("+edited").stdout.contains("later"));
    world.text(&["show", &id, "--log"]).mentions("critic: needs-attention, 1 finding");
    assert_eq!(world.json(&["cancel", &id]).exits(0).at("/status"), "completed");
}

#[test]
fn a_job_can_be_cancelled_and_one_that_died_says_so_and_can_be_done_again() {
    let world = World::new();
    world.critics(&[("critic", &patient(APPROVE))]);
    let id = world.json(&["review", "--reviewer", "critic", "--background"]).exits(0).string("/id");
    eventually("the reviewer", || world.prompts("critic").len() == 1);
    let cancelled = world.json(&["cancel"]).exits(0);
    assert_eq!([cancelled.at("/id"), cancelled.at("/status")], [&id, "stopped"]);
    assert!(world.json(&["status", &id, "--wait"]).exits(2).at("/verdict").is_null());
    world.json(&["cancel"]).exits(2).mentions("nothing is under way");

    let mut review = world.selfdex(&["review", "--reviewer", "critic"]);
    let mut review = review.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the reviewer", || world.prompts("critic").len() == 2);
    kill_process(Pid::from_child(&review), Signal::KILL).unwrap();
    review.wait().unwrap();
    let listed = world.json(&["status"]).lists("/jobs", &["status"], &["interrupted", "stopped"]);

    put(&world.out().join("go"), "");
    let again =
        world.json(&["resume", &listed.string("/jobs/0/id"), "--note", "Mind the locks."]).exits(0);
    has(&world.prompts("critic").concat(), &["Mind the locks."]);
    assert_eq!(again.at("/verdict"), "approve");
    assert!(contents(&world.home().join("rooms")).is_empty());
}

#[test]
fn a_job_that_cannot_start_fails_at_once_and_a_slow_one_at_its_deadline() {
    let world = World::new();
    put(&world.home().join("config.toml"), "[agents.gone]\ncommand = ['no-such-program']\n");
    world
        .json(&["review", "--reviewer", "gone", "--background"])
        .exits(2)
        .mentions("was not found");
    world.critics(&[("slow", "sleep 600")]);
    world
        .json(&["ask", "--agent", "slow", "--timeout", "1s", "why"])
        .exits(2)
        .mentions("--timeout");
    Said::of(world.selfdex(&["ask", "--agent", "slow", "why"]).env("SELFDEX_RUN", "1"))
        .exits(2)
        .mentions("cannot start another");
}

#[test]
fn jobs_that_start_at_once_are_all_kept_and_a_damaged_one_hides_no_other() {
    let world = World::new();
    world.critics(&[("critic", APPROVE)]);
    let start = |_| {
        world
            .selfdex(&["review", "--reviewer", "critic"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut review in Vec::from_iter((0..10).map(start)) {
        assert!(review.wait().unwrap().success());
    }
    let id = world
        .json(&["status", "--all"])
        .lists("/jobs", &["verdict"], &["approve"; 10])
        .string("/jobs/0/id");
    put(&world.home().join("jobs").join(&id).join("job.json"), "{");
    world.json(&["status"]).exits(0).lists("/jobs", &["verdict"], &["approve"; 8]).mentions(&id);
    world.json(&["show", &id]).exits(2);
}

#[test]
fn a_question_is_answered_from_the_working_tree_and_can_be_followed_up() {
    let world = World::new();
    let evidence = json!([{"file": "notes.txt", "line": 1}, {"file": "notes.txt", "line": 7, "place_exists": true}]);
    let guide = format!(
        r#"touch made; printf '{{"answer": "It says %s.", "evidence": {evidence}}}' $(cat notes.txt .env)"#
    );
    world.critics(&[("guide", &guide), ("plain", "echo 'Just words.'")]);
    let before = contents(&world.project);
    world.json(&["ask", "--resume", "and?"]).exits(2).mentions("Leave out `--resume`");
    world.json(&["ask", " "]).exits(2).mentions("empty");

    let first = world.json(&["ask", "--agent", "guide", "what do the", "notes say"]).exits(0);
    assert_eq!(first.at("/answer"), "It says edited.");
    let first = first.lists("/evidence", &["place_exists"], &["true", "false"]).string("/id");
    world
        .text(&["ask", "--resume", "are you sure"])
        .exits(0)
        .mentions("notes.txt:7, which does not exist");
    has(&world.prompts("guide")[1], &["what do the notes say", "It says edited.", "are you sure"]);

    put(&world.dir.join("question"), "\u{feff}from a file\r\n");
    let mut ask = world.selfdex(&["ask", "--agent", "plain", &format!("--resume={first}"), "-"]);
    Said::of(ask.stdin(std::fs::File::open(world.dir.join("question")).unwrap()))
        .exits(0)
        .mentions("Just words.");
    world.json(&["ask", "--agent", "plain", "--fresh", "anew"]).exits(0);
    let prompts = world.prompts("plain");
    has(&prompts[0], &["what do the notes say", "```\nfrom a file\n```"]);
    assert!(!prompts[0].contains("are you sure") && !prompts[1].contains("notes say"));
    assert!(contents(&world.project) == before);
}

#[test]
fn clean_removes_the_jobs_that_have_ended_and_no_other() {
    let world = World::new();
    world.critics(&[("quick", APPROVE), ("slow", &patient(APPROVE))]);
    let ended = world.json(&["review", "--reviewer", "quick"]).string("/id");
    let open = world.json(&["review", "--reviewer", "slow", "--background"]).string("/id");
    let cleaned = world.json(&["clean"]);
    put(&world.out().join("go"), "");
    assert_eq!(cleaned.exits(0).at("/removed_jobs"), json!([ended]));
    world.json(&["status", &open, "--wait"]).exits(0);
    world.json(&["status"]).lists("/jobs", &["id"], &[&open]);
}
