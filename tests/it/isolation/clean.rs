//! `selfdex clean` removes only what Selfdex made, and loses nothing unasked.

use std::fs;

use serde_json::json;

use super::*;
use crate::support::terminal::Terminal;
use crate::support::world::has;

#[test]
fn it_leaves_the_users_worktree_and_an_open_run_alone() {
    let world = World::new();
    let (old, workspace) = world.by_hand(&["--write", "docs"]);
    world.json(&["cancel", &old]).exits(0);
    fs::remove_dir_all(workspace).unwrap();
    world.git(&["worktree", "add", "--quiet", "../workspace"]);
    put(&world.trees().join("worktrees/mine/notes.txt"), "mine\n");
    let (id, workspace) = world.by_hand(&[]);
    let before = world.checkout();

    let cleaned = world.json(&["clean"]).exits(0);

    assert_eq!(cleaned.at("/removed"), json!([format!("{}-1", &old[..12])]));
    has(&cleaned.at("/kept").to_string(), &["still open", "mine: not a run's folder"]);
    world.is_untouched_since(&before);
    assert!(world.trees().join("worktrees/mine/notes.txt").exists());
    finish(&world, &id, &workspace, &[]);
}

#[test]
fn the_last_edits_outlive_an_amend_and_earlier_rounds_are_freed() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&[]);
    let mut random = fastrand::Rng::with_seed(1);
    fs::write(workspace.join("src/noise.bin"), Vec::from_iter((0..2 << 20).map(|_| random.u8(..))))
        .unwrap();
    world.json(&["verify", &id]).exits(0);
    fs::remove_file(workspace.join("src/noise.bin")).unwrap();
    put(&workspace.join("src/app.txt"), "one\n");
    world.json(&["verify", &id]).exits(0);
    world.json(&["cancel", &id]).exits(0);
    put(&workspace.join("src/app.txt"), "edited after the end\n");

    world.json(&["clean"]).exits(0);
    world.sh("git commit -q --amend -m again; git stash clear; git reflog expire --expire=now --all; git gc -q --prune=now");

    assert!(selfdex::sys::fs::size_of(&world.dir.join("home")) < 1 << 20);
    world.text(&["show", &id, "--diff"]).exits(0).mentions("+edited after the end");
    let (_, workspace) = world.by_hand(&["--from", &id]);
    assert_eq!(
        fs::read_to_string(workspace.join("src/app.txt")).unwrap(),
        "edited after the end\n"
    );
}

#[test]
fn a_persons_commits_are_kept_and_their_ignored_files_are_asked_about() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&[]);
    let commit = world.sh(&format!(
        "cd '{}'; git switch -qc idea; echo idea > src/idea.txt; git add src; git commit -qm idea; git rev-parse HEAD
         git switch -q -; mkdir build; echo mine > build/notes.txt",
        workspace.display()
    ));
    world.json(&["cancel", &id]).exits(0);

    has(&world.json(&["clean"]).exits(0).at("/kept").to_string(), &["build/", "--force"]);
    for answer in ["n", "y"] {
        assert!(workspace.join("build/notes.txt").exists());
        let mut person = Terminal::start(world.selfdex(&["clean"]));
        has(&person.sees("Delete them? "), &["build/"]);
        person.types(answer);
        assert_eq!(person.exit_code(), 0);
    }

    assert!(!workspace.exists());
    let store = selfdex::sys::fs::list(&world.home().join("stores")).unwrap().remove(0);
    assert_eq!(
        world.git(&["-C", store.to_str().unwrap(), "show", &format!("{commit}:src/idea.txt")]),
        "idea"
    );
}

#[test]
fn read_only_folders_stop_neither_a_check_nor_clean() {
    let world = World::new();
    let lock_up =
        r#"for dir in made "$XDG_CACHE_HOME/mod"; do mkdir -p $dir/a; chmod 555 $dir; done"#;
    let id = world.approved(&["--agent", "manual", "--check", lock_up]);
    let workspace = json_not_as_root(&world, &["run", &id]).exits(0).string("/workspace");
    put(&Path::new(&workspace).join("src/app.txt"), "hi\n");
    json_not_as_root(&world, &["verify", &id]).is(0, "ready", "open");
    json_not_as_root(&world, &["cancel", &id]).exits(0);

    assert_eq!(json_not_as_root(&world, &["clean"]).exits(0).at("/kept"), json!([]));
    assert_eq!(world.sh("cd ~/selfdex-trees; find worktrees cache -mindepth 2"), "");
}

#[test]
fn thirty_runs_are_mentioned_and_freed_with_their_merged_branches() {
    let world = World::new();
    let commit = |number: usize, flags: &[&str]| {
        let (id, workspace) = world.by_hand(&["--task", &format!("Task {number}"), "--check", ""]);
        put(&workspace.join(format!("src/{number}.txt")), "new\n");
        world.json(&["verify", &id]).exits(0);
        world.json(&[&["gate", &id, "--yes"], flags].concat()).exits(0).string("/branch")
    };
    let (moved, checked_out) = (commit(0, &["--merge"]), commit(1, &["--merge"]));
    assert!(world.json(&["status"]).at("")["leftovers"].is_null());
    (2..29).for_each(|number| drop(commit(number, &["--merge"])));
    let unmerged = commit(29, &[]);
    world.git(&["branch", "--force", &moved, "main"]);
    world.git(&["worktree", "add", "--quiet", "../linked", &checked_out]);

    world.text(&["status"]).mentions("30 closed runs").mentions("`selfdex clean` frees them");
    world.text(&["doctor"]).mentions("30 closed runs").mentions("Run `selfdex clean`");
    let cleaned = world.json(&["clean"]).exits(0);

    assert_eq!(cleaned.at("/removed_branches").as_array().unwrap().len(), 27);
    let left = world.git(&["for-each-ref", "--format=%(refname:short)", "refs/heads/selfdex"]);
    assert_eq!(left, [moved, checked_out, unmerged].join("\n"));
    assert!(world.json(&["status"]).at("")["leftovers"].is_null());
    assert_eq!(world.sh("cd ~/selfdex-trees; find worktrees cache -mindepth 2"), "");
}

#[test]
fn one_large_run_is_mentioned_once_it_has_closed() {
    let world = World::new();
    let (id, _) = world.by_hand(&["--setup", "truncate -s 300M \"$HOME/large\""]);
    assert!(world.json(&["status"]).at("")["leftovers"].is_null());
    world.json(&["cancel", &id]).exits(0);
    assert_eq!(world.json(&["status"]).at("/leftovers/closed_runs"), 1);
}

#[test]
fn every_stash_is_kept_and_named() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&[]);
    let stashes = world.sh(&format!(
        "cd '{}'; for n in 1 2; do echo $n > src/app.txt; git stash -q; done; git stash list --format=%H",
        workspace.display()
    ));
    world.json(&["cancel", &id]).exits(0);

    let kept = world.json(&["clean"]).exits(0).at("/kept");
    for line in kept.as_array().unwrap() {
        world.sh(line.as_str().unwrap().split('`').nth(1).unwrap());
    }
    let contents =
        stashes.lines().map(|stash| world.git(&["show", &format!("{stash}:src/app.txt")]));
    assert_eq!(Vec::from_iter(contents), ["2", "1"]);
}

#[test]
fn a_note_among_setups_files_and_a_nested_repository_need_force() {
    let world = World::with_files(&[(".gitignore", "made\n")]);
    let (id, workspace) = world.by_hand(&["--setup", "mkdir -p made; touch made/generated"]);
    world.sh(&format!(
        "cd '{}'; echo mine > made/notes.txt; git init -q src/x; touch src/x/a",
        workspace.display()
    ));
    world.json(&["cancel", &id]).exits(0);

    world.json(&["clean"]).mentions("(made/notes.txt, src/x");
    assert!(workspace.exists());
    world.json(&["clean", "--force"]).exits(0);
    assert!(!workspace.exists());
}
