//! Where a run starts: a sentence, uncommitted edits, a ref or another run.

use serde_json::json;

use super::{CRITIC, WAITS, file_at, waiting_worker};
use crate::gate::hosted::hosted;
use crate::gate::pull::{posted, pull_request};
use crate::support::github::Reply;
use crate::support::terminal::Terminal;
use crate::support::world::{CHECK, World, has, put};

#[test]
fn the_boundary_can_be_edited_at_the_approval() {
    let world = World::new();
    let run = [
        "run",
        "Greet the world",
        "--write",
        "src",
        "tests",
        "--check",
        CHECK,
        "--agent",
        "manual",
    ];
    let mut person = Terminal::start(world.selfdex(&run));
    person.answers("Approve contract", "e");
    person.answers("plain paths replace all", "+../outside");
    has(&person.answers("Approve contract", "e"), &["Unchanged"]);
    person.answers("plain paths replace all", "-tests +README.md");
    person.answers("Approve contract", "y");
    person.sees("selfdex verify");
    assert_eq!(person.exit_code(), 0);

    let workspace = std::path::PathBuf::from(world.json(&["show"]).string("/workspace"));
    put(&workspace.join("README.md"), "# Hello\n");
    put(&workspace.join("tests/more.sh"), "true\n");
    world.json(&["verify"]).finds(&["out_of_boundary tests/more.sh"]);
}

#[test]
fn a_task_that_is_approved_at_the_terminal_can_go_on_in_the_background() {
    let world = World::new();
    let worker = format!("{WAITS}; echo hi > src/app.txt");
    world.agents(&[("worker", &worker), ("critic", CRITIC)]);
    let mut run = world.selfdex(&["run", "--background", "--task", "Greet", "--write", "src"]);
    run.args(["--check", CHECK, "--agent", "worker", "--reviewer", "critic"]);
    let mut person = Terminal::start(run);
    person.answers("Approve contract", "y");
    assert_eq!(person.exit_code(), 0);

    let id = world.json(&["status"]).string("/runs/0/id");
    put(&waiting_worker(&world, &id), "");
    world.json(&["status", &id, "--wait"]).is(0, "ready", "open");
}

#[test]
fn uncommitted_edits_come_along_without_secrets_and_stay_in_the_checkout() {
    let world = World::new();
    put(&world.project.join("build/cache"), "ignored\n");
    put(&world.project.join("deploy.pem"), "made-up\n");
    let before = world.checkout();
    let (id, workspace) = world.ready(&["--with-changes"]);
    world.is_untouched_since(&before);
    for private in [".env", "build/cache", "deploy.pem"] {
        assert!(!workspace.join(private).exists(), "{private}");
    }

    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    let changed = world.git(&["diff", "--name-only", "main", &commit]);
    assert_eq!(changed, "notes.txt\nsrc/app.txt\nuntracked.txt");
    assert_eq!(file_at(&world, &commit, "notes.txt"), "edited");
    world.gained_only_commits_since(&before);
}

#[test]
fn an_edit_of_the_persons_that_the_agent_undid_is_named_at_the_gate() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&["--with-changes"]);
    std::fs::remove_file(workspace.join("untracked.txt")).unwrap();
    let ready = world.json(&["verify", &id]).is(0, "ready", "open");
    assert_eq!(ready.at("/notices").as_array().unwrap().len(), 1);
    let gate = world.text(&["gate", &id, "--dry-run"]).stdout;
    has(&gate, &["untracked.txt: Your uncommitted edit is not in this change"]);
}

#[test]
fn an_uncommitted_file_that_is_taken_out_of_the_boundary_stays_behind() {
    let world = World::new();
    let plan = ["plan", "Greet", "--with-changes", "--write", "src", "--agent", "manual"];
    world.json(&plan).exits(0).mentions("come along in notes.txt, untracked.txt");
    let mut person = Terminal::start(world.selfdex(&["approve"]));
    person.answers("Approve contract", "e");
    person.answers("plain paths replace all", "-untracked.txt");
    person.answers("Approve contract", "y");
    assert_eq!(person.exit_code(), 0);
    let id = world.json(&["status"]).string("/runs/0/id");
    world.json(&["run", &id]).exits(0);
    world.json(&["verify", &id]).is(0, "ready", "open");
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    assert_eq!(world.git(&["diff", "--name-only", "main", &commit]), "notes.txt");
}

#[test]
fn a_script_whose_old_failure_hides_a_step_is_taken_apart_by_the_next_command() {
    let mut world = World::with_files(&[
        ("package.json", r#"{"scripts": {"test": "node --test a.test.js && eslint src"}}"#),
        (
            "a.test.js",
            "const t = require('node:test'); t('old', () => { throw 1 }); t('ok', () => {})",
        ),
        (".gitignore", ".env\nnode_modules\n"),
    ]);
    world.add_runner("npm");
    let setup = "mkdir -p node_modules/.bin; ln -sf /bin/true node_modules/.bin/eslint";
    let id = world.approved(&["--agent", "manual", "--setup", setup, "--check", "npm test"]);
    let blocked = world.json(&["run", &id]).finds(&["baseline_failed"]);
    let split = world.follows(&blocked, &[]).exits(0).string("/contract/id");
    world.json(&["approve", &split, "--yes"]).exits(0);
    world.json(&["run", &split]).is(0, "working", "open");
}

#[test]
fn a_run_starts_on_a_ref_and_is_not_merged_without_it() {
    let world = World::new();
    world.sh("git worktree add -q ../other -b topic; cd ../other; echo x > src/topic.txt; git add .; git commit -qm topic");
    let (id, workspace) = world.ready(&["--on", "topic"]);
    assert!(workspace.join("src/topic.txt").exists());
    let refused = world.json(&["gate", &id, "--yes", "--merge"]).exits(1).finds(&["not_merged"]);
    let commit = world.follows(&refused, &["--yes"]).exits(0).string("/commit");
    assert_eq!(
        world.git(&["rev-parse", &format!("{commit}^")]),
        world.git(&["rev-parse", "topic"])
    );
    world.json(&["plan", "--task", "Greet", "--on", "absent"]).exits(2).mentions("git fetch");
}

#[test]
fn a_follow_up_builds_on_an_unmerged_commit_and_its_pull_request_stacks() {
    for flags in [&["--on"][..], &["--task", "Greet again", "--from"]] {
        let (world, github) = hosted(World::new());
        let (first, _) = world.ready(&[]);
        world.json(&["plan", "--task", "Go on", "--on", &first]).exits(2).mentions("selfdex gate");
        let below = world.json(&["gate", &first, "--yes"]).is(0, "closed", "completed");
        world.git(&["push", "--quiet", "origin", &below.string("/branch")]);

        let (id, workspace) = world.by_hand(&[flags, &[&first]].concat());
        put(&workspace.join("src/more.txt"), "more\n");
        world.json(&["verify", &id]).is(0, "ready", "open");
        let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
        assert_eq!(world.git(&["rev-parse", &format!("{commit}^")]), below.string("/commit"));

        github.get("/pulls", json!([]));
        github.on("POST /pulls", [Reply::json(pull_request(&commit)).status(201)]);
        world.json(&["gate", &id, "--yes", "--pr", "--wait", "0s"]).is(3, "pushed", "open");
        assert_eq!(posted(&github)[0]["base"], below.at("/branch"));
    }
}
