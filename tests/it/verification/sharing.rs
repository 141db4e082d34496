//! Equal files are stored once, and nothing that runs can tell or write through to another tree.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::support::world::{World, eventually, put};

/// It installs from its cache as uv does.
const INSTALL: &str = "cache=$UV_CACHE_DIR/archive-v0; mkdir -p node_modules build $cache; \
    test -e $cache/dep || { echo downloaded; cp deps.txt $cache/dep; }; \
    cp $cache/dep node_modules/dep; cp deps.txt build/out; echo installed";
const CHECK: &str = r#"cmp deps.txt node_modules/dep && eval "$(cat src/code.sh)""#;
/// The first turn makes a change and leaves a second name for the dependency. A later one patches both.
const WORKER: &str = "if test -e src/done; then echo patched | tee -a src/app.txt node_modules/dep \
    node_modules/handle $UV_CACHE_DIR/archive-v0/dep; else ln node_modules/dep node_modules/handle; fi; touch src/done";

fn project() -> World {
    let world = World::with_files(&[
        (".gitignore", "node_modules\nbuild\n"),
        ("deps.txt", "one\n"),
        ("src/code.sh", "true\n"),
    ]);
    world.agents(&[("worker", WORKER)]);
    world
}

fn at_the_gate(world: &World, task: &str, flags: &[&str]) -> (String, PathBuf) {
    let terms = ["--task", task, "--setup", INSTALL, "--check", CHECK];
    let id = world
        .approved(&[&terms, &["--agent", "worker", "--reviewer", "manual"][..], flags].concat());
    world.json(&["run", &id]).is(0, "ready", "open");
    let workspace = world.workspace(&id);
    (id, workspace)
}

fn inode(file: &Path) -> u64 {
    file.metadata().unwrap().ino()
}

fn is_writable(file: &Path) -> bool {
    file.metadata().unwrap().mode() & 0o200 != 0
}

fn times(world: &World, id: &str, said: &str) -> usize {
    world.text(&["show", id, "--log"]).stdout.lines().filter(|line| *line == said).count()
}

#[test]
fn waiting_runs_share_their_dependencies_until_an_agent_goes_on() {
    let world = project();
    let (first, one) = at_the_gate(&world, "First", &[]);
    let dep = |workspace: &Path| workspace.join("node_modules/dep");
    assert!(is_writable(&dep(&one)));
    let (_, two) = at_the_gate(&world, "Second", &[]);
    let (_, three) = at_the_gate(&world, "Third", &[]);
    assert_eq!([&two, &three].map(|other| inode(&dep(other))), [inode(&dep(&one)); 2]);
    assert!(!is_writable(&dep(&one)) && is_writable(&one.join("build/out")));
    assert_ne!(inode(&dep(&one)), inode(&world.in_verification("node_modules/dep").unwrap()));

    world.json(&["revise", &first, "Patch it"]).is(0, "ready", "open");
    assert_eq!(fs::read_to_string(dep(&one)).unwrap(), "one\npatched\n");
    for other in [&two, &three] {
        assert_eq!(fs::read_to_string(dep(other)).unwrap(), "one\n");
    }
}

#[test]
fn caches_that_were_shared_are_private_again_for_the_next_run() {
    let world = project();
    let (first, _) = at_the_gate(&world, "First", &[]);
    let (_, two) = at_the_gate(&world, "Second", &[]);
    world.json(&["gate", &first, "--yes"]).exits(0);
    // It names its folder, and so runs in the workspace too.
    let patches = "mkdir -p build; pwd > build/place; dep=$UV_CACHE_DIR/archive-v0/dep; \
        case $PWD in */workspace) test -e $dep && echo patched | tee -a $dep; esac";
    let (third, _) = world.by_hand(&["--task", "Third", "--setup", patches]);
    assert_eq!(times(&world, &third, "patched"), 1);
    assert_eq!(fs::read_to_string(two.join("node_modules/dep")).unwrap(), "one\n");
}

#[test]
fn a_person_who_works_by_hand_and_a_run_with_other_grants_share_nothing() {
    let world = project();
    let (_, mine) = world.ready(&["--task", "Mine", "--setup", INSTALL, "--check", CHECK]);
    let (_, granted) = at_the_gate(&world, "Granted", &["--pass-env", "TOKEN"]);
    at_the_gate(&world, "First", &[]);
    let (_, shared) = at_the_gate(&world, "Second", &[]);
    let is_private = |workspace: &PathBuf| is_writable(&workspace.join("node_modules/dep"));
    assert_eq!([&mine, &granted, &shared].map(is_private), [true, true, false]);
}

#[test]
fn a_download_outlives_its_installed_copy_but_not_an_edit_to_it() {
    for (spoil, downloads) in [("rm node_modules/dep", 1), ("echo bad > node_modules/dep", 2)] {
        let world = project();
        let (id, workspace) = world.by_hand(&["--setup", INSTALL, "--check", CHECK]);
        assert_eq!(
            world.in_verification("node_modules/dep").unwrap().metadata().unwrap().nlink(),
            2
        );
        put(&workspace.join("src/code.sh"), spoil);
        world.json(&["verify", &id]).is(0, "ready", "open");
        put(&workspace.join("src/code.sh"), "grep one $UV_CACHE_DIR/archive-v0/dep");
        world.json(&["verify", &id]).is(0, "ready", "open");
        assert_eq!(times(&world, &id, "downloaded"), downloads);
    }
}

#[test]
fn a_run_that_the_gate_hands_back_has_its_own_files_again() {
    let world = project();
    let (first, one) = at_the_gate(&world, "First", &[]);
    at_the_gate(&world, "Second", &[]);
    put(&one.join("src/app.txt"), "edited after the review\n");
    world.json(&["gate", &first, "--yes"]).finds(&["stale_evidence src/app.txt"]);
    assert!(is_writable(&one.join("node_modules/dep")));
}

#[test]
fn downloads_are_linked_while_an_agent_works() {
    let world = project();
    // An agent cannot see the verification tree, so it waits for a sign in its workspace.
    world.agents(&[("worker", "until test -e src/go; do sleep 0.05; done")]);
    let terms = ["--setup", INSTALL, "--check", CHECK, "--agent", "worker", "--reviewer", "manual"];
    let id = world.approved(&terms);
    std::thread::scope(|scope| {
        scope.spawn(|| world.json(&["run", &id]).is(0, "ready", "open"));
        let links = || Some(world.in_verification("node_modules/dep")?.metadata().ok()?.nlink());
        eventually("the link", || links() == Some(2));
        put(&world.workspace(&id).join("src/go"), "");
    });
    assert_eq!(times(&world, &id, "installed"), 1);
}

#[test]
fn linking_does_not_vouch_for_what_the_baseline_changed() {
    let world = project();
    let spoils = "grep -q hello, src/app.txt || echo two | tee node_modules/dep $UV_CACHE_DIR/archive-v0/dep";
    let check = format!("grep one node_modules/dep && ({spoils})");
    let (id, workspace) = world.by_hand(&["--setup", INSTALL, "--check", &check]);
    put(&workspace.join("src/app.txt"), "hello, world\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
}
