//! The store: nothing reaches the user's repository before the gate, and nothing they do reaches a run.

use std::fs;

use super::*;
use crate::gate::hosted::{add_remote, refs};
use crate::support::world::{has, put_script};

#[test]
fn a_blocked_token_and_a_refused_file_never_enter_the_repository() {
    let world = World::new();
    add_remote(&world, "origin");
    let before = world.checkout();
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/key.txt"), &token());
    world.json(&["verify", &id]).finds(&["secret src/key.txt"]);
    fs::remove_file(workspace.join("src/key.txt")).unwrap();
    for round in 0..3 {
        fs::write(workspace.join("src/large.bin"), vec![round; 33 << 20]).unwrap();
        world.json(&["verify", &id]).finds(&["too_large src/large.bin"]);
    }
    world.is_untouched_since(&before);

    fs::remove_file(workspace.join("src/large.bin")).unwrap();
    finish(&world, &id, &workspace, &[]);
    world.gained_only_commits_since(&before);
    world.git(&["push", "--quiet", "--mirror", "origin"]);
    for repository in [".", "../origin.git"] {
        let objects = world.sh(&format!(
            "git -C {repository} cat-file --batch-all-objects --batch | tr -d '\\200-\\377'"
        ));
        assert!(
            objects.contains("hello, world")
                && !objects.contains(&token())
                && objects.len() < 1 << 20
        );
    }
}

#[test]
fn a_tree_sees_neither_another_runs_work_nor_a_purged_commit() {
    let world = World::new();
    world.sh(
        "for n in $(seq 70); do git commit -q --allow-empty -m $n; done; git tag -am old v1 HEAD~3",
    );
    world.sh("echo made-up-purged > key; git add key; git commit -qm key key");
    let (first, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/key.txt"), &format!("made-up-blocked {}", token()));
    world.json(&["verify", &first]).finds(&["secret src/key.txt"]);
    world.json(&["cancel", &first]).exits(0);
    world.sh("git rm -q key; git commit -q --amend --allow-empty -m purged key");

    let look = "git fsck --full && git describe && ! git cat-file --batch-all-objects --batch | grep -a made.up";
    let (second, _) = world.ready(&["--check", look]);
    has(&world.text(&["show", &second, "--log"]).stdout, &["v1-4-g"]);
    // The history before the last 64 commits was not copied again.
    let objects = "cat-file --batch-all-objects --batch-check | wc -l";
    let store = world.sh(&format!("echo '{}'/stores/*", world.home().display()));
    let distinct: usize = world.sh(&format!("git -C '{store}' {objects}")).parse().unwrap();
    let packed = world.sh(&format!("git -C '{store}' count-objects -v | sed -n 's/in-pack: //p'"));
    assert!(packed.parse::<usize>().unwrap() <= distinct + 64, "{packed} for {distinct}");
}

#[test]
fn setups_that_install_hooks_side_by_side_reach_nobody() {
    let world = World::new();
    let before = world.checkout();
    let setup = "git config core.hooksPath .husky/_; echo 'exit 1' > \"$(git rev-parse --git-common-dir)/hooks/pre-commit\"";
    let ids = ["src", "docs"]
        .map(|folder| world.approved(&["--agent", "manual", "--write", folder, "--setup", setup]));
    let runs = ids.each_ref().map(|id| {
        world
            .selfdex(&["run", id])
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap()
    });
    for mut run in runs {
        assert!(run.wait().unwrap().success());
    }
    world.is_untouched_since(&before);

    // A person may run git in the workspace, so setup's hooks do not stay there either.
    let git_dir = world.workspace(&ids[0]).join(".git");
    assert!(!git_dir.join("hooks/pre-commit").exists());
    assert!(!fs::read_to_string(git_dir.join("config")).unwrap().contains("husky"));
}

#[test]
fn git_works_for_agents_and_checks_and_shows_only_the_history_of_the_base() {
    let world = World::new();
    world.git(&["tag", "--annotate", "--message", "One", "v1.0"]);
    world.sh("git stash push --quiet --all -- .env && git remote add origin https://me:made-up-password@host.invalid/app");
    let git = "git status --short && git diff main && git log --oneline | grep -q start && git describe | grep -qx v1.0 \
               && git symbolic-ref HEAD | grep -q selfdex/ && git remote get-url origin | grep -qx https://host.invalid/app \
               && ! git cat-file --batch-all-objects --batch | grep -a 'made.up'";
    world.agents(&[(
        "worker",
        &format!("echo hi > src/app.txt && git diff | grep -q '^+hi' && {git} && ! git add src"),
    )]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual", "--check", git]);
    world.json(&["run", &id]).is(0, "ready", "open");
}

#[test]
fn a_run_outlives_an_amend_a_collection_and_a_new_clone() {
    let rewrites = [
        "git commit -q --amend -m 'chore: start again'; git stash clear; git reflog expire --expire=now --all; git gc -q --prune=now",
        "git commit -q --amend -m 'chore: start again'; mv .git ../old.git; git init -q -b main; git fetch -q --update-head-ok ../old.git main:main; git reset -q; rm -rf ../old.git",
    ];
    for rewrite in rewrites {
        let world = World::new();
        let base = world.git(&["rev-parse", "HEAD"]);
        let approved = world.approved(&["--agent", "manual", "--write", "docs"]);
        let (id, workspace) = world.by_hand(&[]);
        world.sh(&format!("{rewrite}; ! git cat-file -e {base}"));

        world.json(&["run", &approved]).is(0, "working", "open");
        finish(&world, &id, &workspace, &["--merge"]);
        assert_eq!(
            world.git(&["log", "--format=%s"]),
            "chore: greet the world\nchore: start again"
        );
        world.sh(&format!("git fsck --no-dangling && ! git cat-file -e {base}"));
    }
}

#[test]
fn a_run_follows_its_project_to_a_new_folder() {
    let mut world = World::new();
    let (id, workspace) = world.by_hand(&[]);
    let renamed = world.dir.join("renamed");
    fs::rename(&world.project, &renamed).unwrap();

    world.project.clone_from(&world.dir);
    put(&workspace.join("src/app.txt"), "hello, world\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    world.json(&["gate", &id, "--yes"]).exits(2).mentions("run this command in its new folder");

    world.project.clone_from(&renamed);
    assert_eq!(world.json(&[]).string("/runs/0/id"), id);
    let (next, _) = world.by_hand(&["--from", &id, "--write", "docs"]);
    world.json(&["verify", &next]).is(0, "ready", "open");
    world.project.clone_from(&world.dir);
    world.json(&["gate", &next, "--yes", "--merge"]).is(0, "closed", "completed");
    assert_eq!(fs::read_to_string(renamed.join("src/app.txt")).unwrap(), "hello, world\n");
}

#[test]
fn an_unrelated_repository_is_not_taken_for_a_project_that_has_gone() {
    let mut world = World::new();
    let (id, _) = world.ready(&[]);
    world.sh("git init -q ../other && git -C ../other commit -q --allow-empty -m other");
    fs::remove_dir_all(&world.project).unwrap();
    world.project = world.dir.join("other");
    let before = world.checkout();
    world.json(&["gate", &id, "--yes"]).exits(2);
    world.is_untouched_since(&before);
    world.json(&["cancel", &id]).is(0, "closed", "stopped");
}

#[test]
fn a_base_that_the_user_dropped_is_not_pushed() {
    for commits_first in [false, true] {
        let world = World::new();
        add_remote(&world, "origin");
        put(&world.project.join("private.txt"), "not for others\n");
        world.commit("chore: a slip");
        let dropped = world.git(&["rev-parse", "HEAD"]);
        let (id, _) = world.ready(&[]);
        world.git(&["reset", "--quiet", "--hard", "HEAD~"]);
        if commits_first {
            world.text(&["gate", &id, "--yes"]).exits(0).mentions("You have dropped the commit");
        }

        let before = refs(&world, "origin");
        let refusal = world.json(&["gate", &id, "--yes", "--push"]).exits(1);
        refusal.finds(&["push_failed"]).mentions("--refresh");
        assert_eq!(refs(&world, "origin"), before);

        world.json(&["gate", &id, "--yes", "--refresh", "--push"]).is(0, "closed", "completed");
        world.sh(&format!("! git -C ../origin.git cat-file -e {dropped}"));
    }
}

#[test]
fn whatever_is_disposable_is_rebuilt() {
    let world = World::new();
    let flags = ["--setup", "mkdir build && touch build/tool", "--check", "test -f build/tool"];
    let (id, workspace) = world.by_hand(&flags);
    let run = world.home().join(format!("journals/{id}/1"));
    let damage = || {
        let verification = world.in_verification("").unwrap();
        for index in [run.join("index-workspace"), verification.with_file_name("index")] {
            put(&index, "");
            put(&index.with_extension("lock"), "");
        }
        fs::remove_dir_all(verification).unwrap();
        fs::remove_dir_all(workspace.join(".git")).unwrap();
    };
    put(&workspace.join("src/app.txt"), "hello, world\n");
    damage();
    let branch = world.json(&["verify", &id]).is(0, "ready", "open").string("/branch");
    assert_eq!(
        world.git(&["-C", workspace.to_str().unwrap(), "status", "--short"]),
        " M src/app.txt"
    );

    damage();
    put(&world.project.join(format!(".git/refs/heads/{branch}.lock")), "");
    put_script(&world.project.join(".git/hooks/pre-commit"), "test -f build/tool");
    world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
    has(&world.git(&["show", &branch]), &["+hello, world"]);
}

#[test]
fn a_run_goes_to_no_other_repository_than_its_project() {
    let mut world = World::new();
    let (id, _) = world.ready(&[]);
    let project = world.project.clone();
    world.sh("git clone -q . ../fork; mv \"$PWD\" ../away");
    world.project = world.dir.join("fork");
    let fork = world.checkout();
    world.json(&["clean"]).exits(0);
    world.is_untouched_since(&fork);

    world.project = world.dir.join("away");
    world.git(&["init", "-q", &project.to_string_lossy()]);
    let stranger = crate::support::world::contents(&project);
    let gate = world.json(&["gate", &id, "--yes", "--merge"]).is(0, "closed", "completed");
    gate.mentions("the project is now in");
    assert_eq!(world.sh("cat src/app.txt"), "hello, world");
    assert!(stranger == crate::support::world::contents(&project));
}

#[test]
fn a_moved_worktree_gets_the_merge_on_its_own_branch() {
    let mut world = World::new();
    world.sh("git worktree add -q ../feat -b feat");
    world.project = world.dir.join("feat");
    let (id, _) = world.ready(&[]);
    world.sh("git worktree move \"$PWD\" ../moved");
    world.project = world.dir.join("moved");

    world.json(&["gate", &id, "--yes", "--merge"]).is(0, "closed", "completed");
    assert_eq!(world.sh("git rev-list --count main..feat; git status --short"), "1");
}

#[test]
fn the_gate_brings_no_purged_commit_back() {
    let world = World::new();
    world.sh("echo private > notes.txt");
    world.commit("docs: add notes");
    let purged = world.git(&["rev-parse", "HEAD"]);
    let (id, _) = world.ready(&[]);
    world.sh("git reset -q --hard HEAD~; rm .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now");

    world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
    assert_eq!(world.sh(&format!("git cat-file -e {purged} || echo gone")), "gone");
}
