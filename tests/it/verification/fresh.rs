//! What passes here passes on a fresh clone after setup.

use std::fs;

use crate::support::world::{World, has, put};

fn setups(world: &World, id: &str) -> usize {
    world.text(&["show", id, "--log"]).stdout.lines().filter(|line| *line == "installed").count()
}

#[test]
fn what_setup_built_from_the_source_is_built_again() {
    let mut world = World::with_files(&[
        (".gitignore", ".env\ndist\nnode_modules\n"),
        (
            "package.json",
            r#"{"scripts": {"prepare": "cp -r src dist && echo installed", "test": "grep -rq hello dist && ! grep -r broken dist"}}"#,
        ),
    ]);
    world.add_runner("npm");
    let setup = "npm install --no-package-lock --offline";
    let (id, workspace) =
        world.by_hand(&["--write", "src", "docs", "--setup", setup, "--check", "npm test"]);
    put(&workspace.join("docs/more.md"), "More.\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    assert_eq!(setups(&world, &id), 1);

    for (file, text, is_good) in
        [("app.txt", "bye", false), ("app.txt", "hello!", true), ("new/more.txt", "broken", false)]
    {
        put(&workspace.join("src").join(file), text);
        let said = world.json(&["verify", &id]);
        let _ = if is_good { said.is(0, "ready", "open") } else { said.finds(&["check_failed"]) };
    }
}

#[test]
fn a_build_of_changed_code_has_no_network() {
    let world = World::new();
    let setup = "mkdir -p build; cp src/app.txt build; readlink /proc/self/ns/net > build/net";
    let own = fs::read_link("/proc/self/ns/net").unwrap();
    let check = format!("grep -qx hello src/app.txt || ! grep -F '{}' build/net", own.display());
    world.ready(&["--setup", setup, "--check", &check]);
}

/// Runs the project's code, as a test would.
const RUN_CODE: &str = r#"eval "$(cat src/code.sh)""#;

fn with_code(setup: &str) -> (World, String, std::path::PathBuf) {
    let world = World::with_files(&[("src/code.sh", "true\n")]);
    let (id, workspace) = world.by_hand(&["--setup", setup, "--check", RUN_CODE]);
    (world, id, workspace)
}

const INSTALL: &str = "mkdir -p build/dep ~/.m2/repository; echo a > build/dep/index; echo a > ~/.m2/repository/jar; echo installed";

#[test]
fn nothing_that_an_earlier_round_wrote_decides_a_result() {
    let (world, id, workspace) = with_code(INSTALL);
    for place in [
        "build/dep/index",
        "build/dep/new",
        "~/.m2/repository/jar",
        "~/.profile",
        "$GOCACHE/x",
        "$XDG_CACHE_HOME/x",
    ] {
        let patch = format!(
            "mkdir -p $GOCACHE $XDG_CACHE_HOME; touch -r src/app.txt when; echo b > {place}; touch -r when {place}"
        );
        put(&workspace.join("src/code.sh"), &patch);
        world.json(&["verify", &id]).is(0, "ready", "open");
        put(&workspace.join("src/code.sh"), &format!("grep b {place}"));
        world.json(&["verify", &id]).finds(&["check_failed"]);
    }
    put(&workspace.join("src/code.sh"), "grep a build/dep/index && grep a ~/.m2/repository/jar");
    world.json(&["verify", &id]).is(0, "ready", "open");
    // Once at the start, and once for each dependency that was changed.
    assert_eq!(setups(&world, &id), 3);
}

#[test]
fn nothing_that_a_cancelled_run_wrote_decides_a_result() {
    let (world, id, workspace) = with_code(INSTALL);
    put(&workspace.join("src/code.sh"), "mkdir -p $GOCACHE ~/.cache; touch $GOCACHE/x ~/.cache/x");
    world.json(&["verify", &id]).is(0, "ready", "open");
    world.json(&["cancel", &id]).exits(0);

    let (id, workspace) =
        world.by_hand(&["--task", "Again", "--setup", INSTALL, "--check", RUN_CODE]);
    put(&workspace.join("src/code.sh"), "test -e $GOCACHE/x || test -e ~/.cache/x");
    world.json(&["verify", &id]).finds(&["check_failed"]);
}

#[test]
fn changed_dependencies_are_installed_in_a_fresh_tree_on_both_sides() {
    let world =
        World::with_files(&[("src/requirements.txt", "one\n"), (".gitignore", ".env\nvenv\n")]);
    let worker = "grep two venv/* && echo hi > src/app.txt; echo two > src/requirements.txt";
    world.agents(&[("worker", worker)]);
    let id = world.approved(&[
        "--agent",
        "worker",
        "--reviewer",
        "manual",
        "--allow",
        "dependencies",
        "--setup",
        "mkdir venv && cp src/requirements.txt venv",
        "--check",
        "grep one venv/* || grep -x hi src/app.txt",
    ]);
    assert_eq!(world.json(&["run", &id]).is(0, "ready", "open").at("/repairs"), 1);
}

#[test]
fn a_tracked_file_that_the_suite_writes_again_is_left_out_with_a_notice() {
    let world = World::with_files(&[("types/index.d.ts", "old\n")]);
    let (id, _) = world.ready(&["--check", "grep old types/index.d.ts && date > types/index.d.ts"]);
    let status = world.json(&["status", &id]);
    assert_eq!(
        [status.at("/notices/0/code"), status.at("/notices/0/path")],
        ["regenerated", "types/index.d.ts"]
    );
    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "src/app.txt");
    has(&world.record(&id), &["committed without that"]);
}

#[test]
fn tests_see_a_committed_build_as_setup_or_an_earlier_check_made_it() {
    let (build, test) = ("cp src/app.txt dist", "grep hello dist/app.txt");
    for flags in [["--setup", build], ["--check", build]] {
        let world = World::with_files(&[("dist/app.txt", "hello\n")]);
        let (id, workspace) = world.by_hand(&[&flags[..], &["--check", test]].concat());
        put(&workspace.join("src/app.txt"), "bye\n");
        world.json(&["verify", &id]).finds(&["check_failed"]);
        // Setup does not run again for this file, and what it built stays.
        put(&workspace.join("src/other.md"), "More.\n");
        world.json(&["verify", &id]).finds(&["check_failed"]);
        put(&workspace.join("src/other.md"), "Still more.\n");
        world.json(&["verify", &id]).finds(&["check_failed"]);

        put(&workspace.join("src/app.txt"), "hello, world\n");
        let said = world.json(&["verify", &id]).is(0, "ready", "open");
        assert_eq!(said.at("/notices/0/path"), "dist/app.txt");
        let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
        assert_eq!(
            world.git(&["diff", "--name-only", "main", &branch]),
            "src/app.txt\nsrc/other.md"
        );
    }
}

#[test]
fn go_does_not_repeat_the_result_of_a_test_that_starts_a_program() {
    let test = r#"package e2e

import ("os/exec"; "testing")

func TestRuns(t *testing.T) {
	if exec.Command("go", "run", "../src").Run() != nil { t.Fail() }
}
"#;
    let mut world = World::with_files(&[
        ("go.mod", "module shop\n"),
        ("src/main.go", "package main\n\nfunc main() {}\n"),
        ("e2e/cli_test.go", test),
    ]);
    world.add_runner("go test");
    let (id, workspace) = world.by_hand(&["--check", "go test ./..."]);
    put(&workspace.join("src/main.go"), "package main\n\nfunc main() { panic(0) }\n");
    world.json(&["verify", &id]).finds(&["check_failed"]).mentions("TestRuns");
    put(&workspace.join("src/main.go"), "package main\n\nfunc main() { println() }\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
}
