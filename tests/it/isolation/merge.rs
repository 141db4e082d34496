//! `--merge` is all or nothing.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::*;
use crate::support::world::{Files, eventually, has, put_script};

/// A run at the gate whose change has every kind of edit.
fn ready() -> (World, String) {
    let world = World::with_files(&[
        ("src/gone.txt", "a\n"),
        ("src/was-file", "b\n"),
        ("src/was-folder/c.txt", "c\n"),
    ]);
    let (id, workspace) = world.by_hand(&[]);
    world.sh(&format!(
        "cd '{}/src'; echo new > app.txt; chmod +x app.txt; rm -r gone.txt was-file was-folder; mkdir -p was-file/deep
         echo d > was-file/deep/d.txt; echo e > was-folder; ln -s app.txt link; seq 200000 > numbers.txt",
        workspace.display()
    ));
    world.json(&["verify", &id]).is(0, "ready", "open");
    (world, id)
}

fn files_of(world: &World) -> Files {
    let mut files = world.checkout();
    files.retain(|path, _| !path.starts_with(".git"));
    files
}

#[track_caller]
fn is_wholly_new(world: &World, dirt: &str) {
    assert_eq!(world.git(&["log", "-1", "--format=%s"]), "chore: greet the world");
    assert_eq!(world.git(&["status", "--porcelain"]), dirt);
    assert_eq!(world.sh("cat src/link src/was-folder src/was-file/deep/d.txt; find .git -name '*.lock' -o -name selfdex-merge"), "new\ne\nd");
}

#[test]
fn every_kind_of_edit_arrives() {
    let (world, id) = ready();
    let (dirt, before) = (world.git(&["status", "--porcelain"]), world.git(&["rev-parse", "HEAD"]));
    world.json(&["gate", &id, "--yes", "--merge"]).is(0, "closed", "completed");
    is_wholly_new(&world, &dirt);
    assert_ne!(
        world.project.join("src/app.txt").metadata().unwrap().permissions().mode() & 0o100,
        0
    );
    assert_eq!(world.git(&["rev-parse", "ORIG_HEAD"]), before);
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    for in_the_way in [
        "echo mine > src/gone.txt",
        "echo mine > src/numbers.txt",
        "echo numbers.txt >> .git/info/exclude; echo mine > src/numbers.txt",
        "echo '*.log' >> .git/info/exclude; echo mine > src/was-folder/mine.log",
        "touch .git/index.lock",
        "git rev-parse HEAD > .git/MERGE_HEAD",
    ] {
        let (world, id) = ready();
        world.sh(in_the_way);
        let before = world.checkout();
        world
            .json(&["gate", &id, "--yes", "--merge"])
            .is(1, "closed", "completed")
            .finds(&["not_merged"]);
        world.gained_only_commits_since(&before);
    }
}

#[test]
fn a_full_disk_leaves_the_checkout_as_it_was() {
    let (world, id) = ready();
    world.json(&["gate", &id, "--yes"]).exits(0);
    // The checkout is copied to a file system with room for half of the change.
    let script = format!(
        "cp -a ../copy/. . && state() {{ git status --porcelain; git rev-parse HEAD; cat src/app.txt; ls src .git; }}
         before=$(state); dd if=/dev/zero of=.git/objects/info/filler bs=1k 2>/dev/null; truncate -s -600K .git/objects/info/filler
         \"$0\" gate {id} --yes --merge; test \"$before\" = \"$(state)\" && echo wholly old
         rm .git/objects/info/filler; \"$0\" gate {id} --yes --merge && cat src/link"
    );
    world.sh("cp -a . ../copy");
    let mut small = world.command(
        bubblewrap(),
        &["--unshare-user", "--dev-bind", "/", "/", "--size", "8000000", "--tmpfs"],
    );
    small.arg(&world.project).arg("--chdir").arg(&world.project);
    let said = Said::of(small.args(["sh", "-c", &script, env!("CARGO_BIN_EXE_selfdex")])).exits(0);
    has(&said.stdout, &["not_merged", "your checkout is as it was", "wholly old", "\nnew\n"]);
    assert!(!said.stdout.contains("stash"));
}

/// Kills the gate and every git under it, just before or just after git moves the branch.
fn crash(world: &mut World, id: &str, when: &str) {
    let (git, reached) =
        (selfdex::sys::Env::capture().find_program("git").unwrap(), world.dir.join("reached"));
    let script = format!(
        r#"case "$*" in *Fast-forward*) test {when} = before || '{0}' "$@"; touch '{1}'; sleep 600;; esac; exec '{0}' "$@""#,
        git.display(),
        reached.display()
    );
    put_script(&world.dir.join("bin/git"), &script);
    world.add_to_path(&world.dir.join("bin"));
    let mut gate = in_own_namespace(world, &["gate", id, "--yes", "--merge"]);
    let mut gate = gate.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the merge", || reached.exists());
    gate.kill().unwrap();
    gate.wait().unwrap();
    fs::remove_file(world.dir.join("bin/git")).unwrap();
    eventually("its end", || world.json(&["status", id]).at("/status") == "interrupted");
}

#[test]
fn a_crash_on_either_side_of_the_deciding_step_resumes() {
    for when in ["before", "after"] {
        let (mut world, id) = ready();
        let (dirt, old) = (world.git(&["status", "--porcelain"]), files_of(&world));
        crash(&mut world, &id, when);
        assert!(files_of(&world) == old);
        if when == "before" {
            put(&world.project.join(".git/refs/heads/main.lock"), "");
        }
        assert_eq!(
            world.json(&["resume", &id]).is(0, "closed", "completed").at("/merged_into"),
            "main"
        );
        is_wholly_new(&world, &dirt);
    }
}

#[test]
fn cancelling_after_a_crash_leaves_one_whole_state() {
    for when in ["before", "after"] {
        let (mut world, id) = ready();
        let (dirt, old) = (world.git(&["status", "--porcelain"]), files_of(&world));
        crash(&mut world, &id, when);
        world.json(&["cancel", &id]).is(0, "closed", "completed");
        if when == "after" {
            is_wholly_new(&world, &dirt);
        } else {
            assert!(files_of(&world) == old && !world.project.join(".git/index.lock").exists());
            assert_eq!(world.git(&["status", "--porcelain"]), dirt);
        }
    }
}

#[test]
fn what_the_user_does_after_a_crash_is_kept() {
    let (mut world, id) = ready();
    crash(&mut world, &id, "after");
    world.sh("rm .git/index.lock; echo mine > src/app.txt; git add untracked.txt");
    world.json(&["resume", &id]).is(0, "closed", "completed");
    assert_eq!(
        world.git(&["status", "--porcelain"]),
        "MM notes.txt\n M src/app.txt\nA  untracked.txt"
    );
    assert_eq!(fs::read_to_string(world.project.join("src/app.txt")).unwrap(), "mine\n");
}

#[test]
fn two_merges_at_once_both_arrive_whole() {
    let (world, one) = ready();
    let (other, workspace) = world.by_hand(&["--write", "docs"]);
    put(&workspace.join("docs/new.md"), "new\n");
    world.json(&["verify", &other]).exits(0);
    let dirt = world.git(&["status", "--porcelain"]);

    let start = |id: &String| {
        world
            .selfdex(&["gate", id, "--yes", "--merge"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let merged = [&one, &other].map(start).map(|mut gate| gate.wait().unwrap().success());
    assert!(merged.contains(&true));
    assert_eq!(world.git(&["status", "--porcelain"]), dirt);

    for id in [&one, &other] {
        world.json(&["gate", id, "--yes", "--merge"]).is(0, "closed", "completed");
    }
    is_wholly_new(&world, &dirt);
    assert!(world.project.join("docs/new.md").exists());
}

#[test]
fn a_folder_that_cannot_be_written_stops_the_merge_before_it_begins() {
    let world = World::with_files(&[("src/z/z.txt", "old\n")]);
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/z/z.txt"), "new\n");
    put(&workspace.join("src/new"), "new\n");
    finish(&world, &id, &workspace, &[]);
    world.sh("chmod 555 src/z; mkdir -p src/new/empty");

    let merge = ["gate", &id, "--yes", "--merge"];
    json_not_as_root(&world, &merge).finds(&["not_merged"]).mentions("cannot write in");
    assert_eq!(world.sh("git status --short src; git add src; cat src/z/z.txt"), "old");
    world.sh("chmod 755 src/z");
    world.json(&merge).exits(0);
    assert_eq!(world.sh("git status --short src; cat src/z/z.txt src/new"), "new\nnew");
}

#[test]
fn a_smudge_filter_is_the_users_copy_of_its_script() {
    let world =
        World::with_files(&[(".gitattributes", "*.txt filter=up\n"), ("src/a.sh", "tr a-z A-Z\n")]);
    world.sh("git config filter.up.smudge 'sh src/a.sh'");
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/a.sh"), "echo from the agent\n");
    finish(&world, &id, &workspace, &["--merge"]);
    assert_eq!(world.sh("cat src/app.txt"), "HELLO, WORLD");
}
