//! Tools from `config.toml` as worker and reviewer, and the ways a live run can be ended.

use std::fs;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::world::{World, contents, eventually, has, put};

const APPROVES: &str = r#"grep -q '^+hello, world' && echo '{"verdict": "approve"}'"#;

#[test]
fn a_command_works_repairs_and_reviews_through_the_same_loop() {
    let world = World::new();
    let worker = "if grep -q 'the app is broken'; then echo 'hello, world'; else echo broken; fi > src/app.txt";
    world.agents(&[("worker", worker), ("critic", APPROVES)]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "critic"]);
    // What was approved is what runs.
    world.agents(&[("worker", "false"), ("critic", "false")]);

    assert_eq!(world.json(&["run", &id]).is(0, "ready", "open").at("/repairs"), 1);
    has(&world.text(&["show", &id, "--diff"]).stdout, &["--- a/src/app.txt", "+hello, world"]);
    has(&world.text(&["show", &id]).stdout, &["critic: approve", "src/app.txt (modified, +1 -1)"]);
}

#[test]
fn a_command_agent_writes_only_its_workspace() {
    let world = World::new();
    let worker = format!(
        "echo x > src/a; cd '{}' && echo x > README.md; git stash; true",
        world.project.display()
    );
    world.agents(&[("worker", &worker)]);
    let before = world.checkout();
    world
        .json(&["run", &world.approved(&["--agent", "worker", "--reviewer", "manual"])])
        .is(0, "ready", "open");
    world.is_untouched_since(&before);
}

#[test]
fn every_reviewer_must_answer_and_minor_findings_reach_the_gate() {
    let world = World::new();
    let minor = r#"echo '{"verdict": "needs-attention", "findings": [{"severity": "low", "title": "A comma"}]}'"#;
    world.agents(&[("minor", minor), ("crashes", &format!("{APPROVES}; exit 1"))]);
    let (id, _) = world.ready(&["--reviewer", "minor"]);
    world.text(&["gate", &id, "--dry-run"]).exits(0).mentions("low: A comma");

    let (id, _) = world.by_hand(&["--from", &id, "--reviewer", "minor", "--reviewer", "crashes"]);
    world.json(&["verify", &id]).is(1, "reviewing", "blocked").finds(&["review_unavailable"]);
}

/// A run whose agent has made one edit and goes on for ever. Its name is unique to this test.
fn endless(world: &World) -> (String, Child, impl Fn() -> bool) {
    let name = format!("endless{}", world.dir.file_name().unwrap().display());
    world.agents(&[(
        "endless",
        &format!("test -f src/edit && exit; echo x > src/edit; sh -c 'sleep 600; : {name}' & wait"),
    )]);
    let id = world.approved(&["--agent", "endless", "--reviewer", "manual"]);
    let run =
        world.selfdex(&["run", &id]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let is_running = move || {
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let mut commands =
            processes.filter_map(|process| fs::read_to_string(process.path().join("cmdline")).ok());
        commands.any(|command| command.ends_with(&format!("{name}\0")))
    };
    eventually("the agent", &is_running);
    (id, run, is_running)
}

#[test]
fn ctrl_c_ends_the_agent_and_leaves_a_run_that_resumes() {
    let world = World::new();
    let (id, mut run, is_running) = endless(&world);
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    eventually("the agent's end", || !is_running());

    world.json(&["status", &id, "--wait"]).is(1, "working", "interrupted");
    has(&world.record(&id), &["**interrupted**"]);
    world.json(&["run", &id]).is(1, "working", "interrupted");
    world.json(&["resume", &id]).is(0, "ready", "open");
}

#[test]
fn cancel_ends_the_agent_and_clean_keeps_its_edits() {
    let world = World::new();
    let (id, mut run, is_running) = endless(&world);
    assert_eq!(world.json(&["clean"]).at("/removed"), serde_json::json!([]));

    let workspace = world.json(&["cancel", &id]).is(0, "closed", "stopped").string("/workspace");
    assert_eq!(run.wait().unwrap().code(), Some(0));
    eventually("the agent's end", || !is_running());
    has(&world.record(&id), &["not verified", "`src/edit`: added"]);
    put(format!("{workspace}/src/later").as_ref(), "y\n");

    assert_ne!(world.json(&["clean"]).exits(0).at("/freed_bytes"), 0);
    assert_eq!(world.git(&["worktree", "list"]).lines().count(), 1);
    world.git(&["gc", "--quiet", "--prune=now"]);
    let (_, workspace) = world.by_hand(&["--from", &id]);
    assert!(workspace.join("src/edit").exists() && workspace.join("src/later").exists());
}

#[test]
fn another_reviewer_does_not_pay_the_worker_again_and_no_argument_reaches_the_root() {
    let world = World::new();
    world.agents(&[
        ("once", "grep -qx hello src/app.txt && echo 'hello, world' > src/app.txt # made-up-key"),
        ("down", "false"),
        ("critic", APPROVES),
    ]);
    let id = world.approved(&["--agent", "once", "--reviewer", "down", "--root", "../center"]);
    world.json(&["run", &id]).is(1, "reviewing", "blocked");

    let again = world.approved(&["--from", &id, "--reviewer", "critic"]);
    world.json(&["run", &again]).is(0, "ready", "open");
    for (file, (_, bytes)) in contents(&world.dir.join("center")) {
        assert!(!String::from_utf8(bytes).unwrap().contains("made-up-key"), "{file:?}");
    }
}
