//! `selfdex audit`, in a plain clone.

use selfdex::contract::digest;

use crate::support::world::{Said, World, contents, has, put};

/// A world whose project is now a fresh clone, with the gate's commit checked out and no home.
fn cloned(flags: &[&str]) -> World {
    let mut world = World::new();
    let (id, _) = world.ready(flags);
    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    world.git(&["clone", "--quiet", "--no-local", "--branch", &branch, ".", "../clone"]);
    world.project = world.dir.join("clone");
    std::fs::remove_dir_all(world.home()).unwrap();
    world
}

#[track_caller]
fn broken(world: &World, codes: &[&str]) {
    let audit = world.json(&["audit", "HEAD"]).exits(1);
    assert_eq!(audit.at("/commits/0/standing"), "broken");
    let findings = audit.at("/commits/0/findings");
    assert_eq!(
        Vec::from_iter(findings.as_array().unwrap().iter().map(|finding| &finding["code"])),
        codes
    );
}

#[test]
fn a_gated_commit_is_consistent_and_any_other_is_unsupervised() {
    let world = cloned(&["--write", "src", "문서/my notes.md"]);
    world.git(&["commit", "--quiet", "--allow-empty", "--message", "by hand \x1b[2J"]);
    let before = contents(&world.dir);
    let audit =
        Said::of(world.selfdex(&["audit", "origin/main..HEAD"]).env_remove("HOME")).exits(0);
    has(
        &audit.stdout,
        &["1 consistent, 0 broken, 1 unsupervised", "문서/my notes.md", "by hand \\u{1b}"],
    );
    world.json(&["audit", "origin/main..HEAD", "--require"]).exits(1);
    world.json(&["audit", "origin/main...HEAD^", "--require"]).exits(0);
    assert!(contents(&world.dir) == before);
}

#[test]
fn the_trailers_give_the_id_to_anyone_and_hold_nothing_private() {
    let world = World::new();
    world.agents(&[("critic", r#"echo '{"verdict": "approve"}' # --key made-up-key"#)]);
    let (id, _) = world.ready(&["--reviewer", "critic"]);
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    let show = |format: &str| world.git(&["log", "-1", &format!("--format={format}"), &commit]);
    assert_eq!(digest(show("%(trailers:key=Selfdex-Terms,valueonly,separator=)")), id);
    assert!(!show("%B").contains("made-up-key") && show("%(trailers)").len() < 400);
}

#[test]
fn a_commit_changed_after_the_gate_is_caught() {
    let world = cloned(&[]);
    let (gated, message) =
        (world.git(&["rev-parse", "HEAD"]), world.git(&["log", "-1", "--format=%B"]));
    let tree = world.git(&["rev-parse", "HEAD^{tree}"]);
    let amend = |file: &str, reword: &dyn Fn(&str) -> String| {
        world.git(&["reset", "--quiet", "--hard", &gated]);
        put(&world.project.join(file), "slipped in\n");
        world.git(&["add", "--all"]);
        let message = reword(&world.git(&["write-tree"]));
        world.git(&["commit", "--quiet", "--amend", "--message", &message]);
    };
    amend("src/app.txt", &|_| message.clone());
    broken(&world, &["stale_evidence"]);
    amend("README.md", &|new| message.replace(&tree, new));
    broken(&world, &["out_of_boundary"]);
    amend("src/.env.local", &|new| message.replace(&tree, new));
    broken(&world, &["protected_path"]);
    amend("README.md", &|new| message.replace(&tree, new).replace("\"src\"", "\"**\""));
    broken(&world, &["contract_changed"]);
    for damaged in [
        message.replace("Selfdex-Tree", "X"),
        message.replace('{', "["),
        format!("{message}\n\n{message}"),
    ] {
        amend("src/app.txt", &|_| damaged.clone());
        broken(&world, &["bad_message"]);
    }

    // The same files on another parent are another change.
    let other =
        world.git(&["commit-tree", "origin/main^{tree}", "-p", "origin/main", "-m", "other"]);
    let moved = world.git(&["commit-tree", &tree, "-p", &other, "-m", &message]);
    world.git(&["reset", "--quiet", "--hard", &moved]);
    broken(&world, &["stale_evidence"]);

    world.git(&["reset", "--quiet", "--hard", &gated]);
    let reworded = message.replace("greet", "salute").replace('\n', "\r\n");
    world.git(&["commit", "--quiet", "--amend", "--cleanup=verbatim", "--message", &reworded]);
    world.json(&["audit", "HEAD", "--require"]).exits(0);
}

#[test]
fn a_project_below_the_top_is_judged_from_its_own_root() {
    let world = World::new();
    let (id, workspace) =
        world.by_hand(&["--project-root", "src", "--write", "app.txt", "--check", "true"]);
    put(&workspace.join("app.txt"), "hello, world\n");
    world.json(&["verify", &id]).exits(0);
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    world.json(&["audit", &commit, "--require"]).exits(0);
}

#[test]
fn what_cannot_be_read_is_an_error_and_no_pass() {
    let mut world = cloned(&[]);
    world.json(&["audit", "nowhere..HEAD"]).exits(2).mentions("origin/main..HEAD");
    world.git(&["clone", "--quiet", "--no-local", "--depth=1", ".", "../shallow"]);
    world.project = world.dir.join("shallow");
    for range in ["HEAD", "HEAD^..HEAD"] {
        world.json(&["audit", range]).exits(2).mentions("fetch-depth: 0");
    }
}
