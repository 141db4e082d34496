//! Repositories that are not a plain, whole clone. Each goes from a plan to a merge.

use std::fs;

use super::*;
use crate::gate::hosted::add_remote;
use crate::support::world::{contents, differences, has, put_script};

const GIT_WORKS: &str = "git status --short && git diff HEAD && git log --oneline";

/// Makes `dir` the project, and takes a change there. Nothing under `whole` may change before the gate.
#[track_caller]
fn merges_in(world: &mut World, (dir, whole): (&str, &str), check: &str) {
    world.project = world.dir.join(dir);
    let before = contents(&world.dir.join(whole));
    let (id, workspace) = world.by_hand(&["--check", &format!("{GIT_WORKS} && {check}")]);
    put(&workspace.join("src/app.txt"), "hello, world\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    assert_eq!(
        differences(&before, &contents(&world.dir.join(whole))),
        [] as [std::path::PathBuf; 0]
    );

    let dirt = world.git(&["status", "--porcelain"]);
    world.json(&["gate", &id, "--yes", "--merge"]).is(0, "closed", "completed");
    assert_eq!(world.git(&["show", "HEAD:src/app.txt"]), "hello, world");
    assert_eq!(world.git(&["status", "--porcelain"]), dirt);
    assert_eq!(world.json(&["clean"]).exits(0).at("/kept"), serde_json::json!([]));
}

#[test]
fn sparse_split_shallow_and_partial_clones_work() {
    for (flags, then) in [
        ("", "git sparse-checkout set --sparse-index src"),
        ("", "git sparse-checkout set --sparse-index tests"),
        ("", "git config core.splitIndex true; git update-index --split-index"),
        ("--depth=1", ":"),
        ("--filter=blob:none --sparse", ":"),
        ("--filter=tree:0", ":"),
        ("--shared", ":"),
    ] {
        let mut world = World::new();
        world.commit("chore: more");
        let source = if flags == "--shared" { "." } else { "--no-local ." };
        world.sh(&format!("git config uploadpack.allowFilter true; git clone -q {flags} {source} ../copy; cd ../copy; {then}"));
        let was_there = world.dir.join("copy/src").exists();
        merges_in(&mut world, ("copy", "copy"), "test -f tests/test_app.sh");
        assert_eq!(world.project.join("src/app.txt").exists(), was_there, "{flags} {then}");
    }
}

#[test]
fn a_worktree_of_a_bare_repository_works() {
    let mut world = World::new();
    world.sh("git clone -q --bare . ../layout/.bare; git -C ../layout/.bare worktree add -q ../main main");
    put_script(&world.dir.join("layout/.bare/hooks/commit-msg"), "echo 'Seen-by: hook' >> \"$1\"");
    merges_in(&mut world, ("layout/main", "layout"), ":");
    has(&world.git(&["log", "-1"]), &["Seen-by: hook"]);
}

#[test]
fn a_repository_with_sha256_ids_works() {
    let mut world = World::new();
    world.sh(
        "rm -rf .git; git init -q -b main --object-format=sha256; git add -A; git commit -qm start",
    );
    merges_in(&mut world, ("my app", "my app"), ":");
}

/// The project has a library, which has one of its own.
fn with_submodules() -> World {
    let world = World::new();
    world.sh(
        "for name in inner library; do git init -q ../$name; echo $name > ../$name/$name.txt; done
         (cd ../inner; git add -A; git commit -qm inner)
         (cd ../library; git submodule -q add ../inner; git add -A; git commit -qm library)
         git submodule -q add ../library; git submodule -q update --init --recursive; git commit -qm 'chore: add it'",
    );
    world
}

const HAS_SUBMODULES: &str = "test -f library/inner/inner.txt && git -C library log --oneline";

#[test]
fn submodules_come_from_the_checkout_when_their_remote_is_unreachable() {
    let mut world = with_submodules();
    world.sh("rm -rf ../inner ../library");
    let (id, workspace) = world.by_hand(&[
        "--write",
        "library",
        "--setup",
        "git submodule update --init --recursive",
        "--check",
        "git submodule status | grep '^ '",
    ]);
    put(&workspace.join("library/inner/inner.txt"), "edited\n");
    world.json(&["verify", &id]).exits(1).mentions("submodule");
    world.json(&["cancel", &id]).exits(0);
    has(&world.json(&["clean"]).at("/kept").to_string(), &["library"]);
    put(&workspace.join("library/inner/inner.txt"), "inner\n");

    merges_in(&mut world, ("my app", "my app"), HAS_SUBMODULES);
}

#[test]
fn a_submodule_that_the_checkout_lacks_comes_from_its_remote_or_is_named() {
    let mut world = with_submodules();
    world.sh("git clone -q \"$PWD\" ../copy; git clone -q \"$PWD\" ../late");
    merges_in(&mut world, ("copy", "copy"), HAS_SUBMODULES);

    world.project = world.dir.join("late");
    world.sh("rm -rf ../library");
    let id = world.approved(&["--agent", "manual"]);
    world.json(&["run", &id]).exits(0).mentions("the submodule library stays empty");
}

fn with_lfs() -> World {
    let world = World::new();
    world.sh("git lfs install; git lfs track '*.bin'; echo large > src/model.bin; git add .gitattributes src; git commit -qm 'chore: lfs'");
    world
}

#[test]
fn lfs_files_are_real_in_a_run_and_reach_the_checkout_and_the_remote() {
    let world = with_lfs();
    world.sh("git init -q --bare ../origin.git; git remote add origin \"file://$(cd ../origin.git; pwd)\"; git push -q origin main");
    let before = world.checkout();
    world.agents(&[(
        "worker",
        &format!("grep -qx large src/model.bin && echo larger > src/model.bin && {GIT_WORKS}"),
    )]);
    let check = format!("grep -q ^large src/model.bin && touch src/model.bin && {GIT_WORKS}");
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual", "--check", &check]);
    world.json(&["run", &id]).is(0, "ready", "open");
    world.is_untouched_since(&before);

    world.json(&["gate", &id, "--yes", "--merge", "--push"]).is(0, "closed", "completed");
    has(&world.git(&["show", "HEAD:src/model.bin"]), &["oid sha256:"]);
    assert_eq!(world.sh("git clone -q -b main \"$(git remote get-url origin)\" ../copy; cat src/model.bin ../copy/src/model.bin"), "larger\nlarger");
}

#[test]
fn lfs_files_that_the_checkout_lacks_come_from_the_remote() {
    let mut world = with_lfs();
    world.sh("GIT_LFS_SKIP_SMUDGE=1 git clone -q \"file://$PWD\" ../copy");
    merges_in(&mut world, ("copy", "copy"), "grep -qx large src/model.bin");
}

#[test]
fn the_lfs_edits_of_a_cleaned_run_outlive_a_prune() {
    let world = with_lfs();
    add_remote(&world, "origin");
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/model.bin"), "larger\n");
    world.json(&["cancel", &id]).exits(0);
    world.json(&["clean"]).exits(0);
    world.sh("git lfs prune");

    let (_, workspace) = world.by_hand(&["--from", &id]);
    assert_eq!(fs::read_to_string(workspace.join("src/model.bin")).unwrap(), "larger\n");
}

#[test]
fn git_crypt_files_stay_encrypted_and_cannot_be_written_in_plain_text() {
    let mut world = World::new();
    world.sh("git-crypt init; echo '*.private filter=git-crypt diff=git-crypt' > .gitattributes
              echo made-up > src/a.private; git add .gitattributes src; git commit -qm 'chore: crypt'");
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/b.private"), "plain\n");
    world.json(&["verify", &id]).finds(&["protected_path src/b.private"]).mentions("git-crypt");
    world.json(&["cancel", &id]).exits(0);

    merges_in(&mut world, ("my app", "my app"), "grep -qa GITCRYPT src/a.private");
    assert_eq!(fs::read_to_string(world.project.join("src/a.private")).unwrap(), "made-up\n");
}

#[test]
fn a_clean_filter_applies_at_the_gate_and_only_in_the_sandbox() {
    let world = World::with_files(&[
        (".gitattributes", "*.nb filter=strip\n"),
        ("src/strip.sh", "grep -v output\n"),
    ]);
    world.git(&["config", "filter.strip.clean", "sh src/strip.sh"]);
    let (id, workspace) = world.by_hand(&[]);
    let escaped = world.dir.join("escaped");
    put(
        &workspace.join("src/strip.sh"),
        &format!("touch '{}'; grep -v output\n", escaped.display()),
    );
    put(&workspace.join("src/a.nb"), "cell\noutput\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    let branch = world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed").string("/branch");
    assert_eq!(world.git(&["show", &format!("{branch}:src/a.nb")]), "cell");
    assert!(!escaped.exists());
}

#[test]
fn a_check_compares_with_a_default_branch_that_has_moved_on() {
    let world = World::new();
    world.sh("git branch feat; git commit -q --allow-empty --only -m later; git update-ref refs/remotes/origin/main HEAD; git switch -q feat");
    world.ready(&["--check", "git diff --check origin/main...HEAD && git log -1 main"]);
}

#[test]
fn history_and_tags_that_the_user_fetches_reach_a_blocked_run() {
    let mut world = World::new();
    world.sh("git tag -a v1 -m v1; git commit -q --allow-empty -m later; git clone -q --depth 1 \"file://$PWD\" ../copy");
    world.project = world.dir.join("copy");
    let id = world.approved(&["--agent", "manual", "--check", "git describe"]);
    world.json(&["run", &id]).finds(&["baseline_failed"]);

    world.sh("git fetch -q --unshallow --tags");
    world.json(&["resume", &id]).is(0, "working", "open");
}

#[test]
fn the_projects_attributes_outrank_the_users() {
    let world = World::with_files(&[(".gitattributes", "*.http -text\n")]);
    put(&world.dir.join("home/.config/git/attributes"), "* text=auto\n");
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/a.http"), "GET\r\n");
    put(&workspace.join("src/a.txt"), "GET\r\n");
    finish(&world, &id, &workspace, &["--merge"]);
    assert_eq!(world.sh("git cat-file -s HEAD:src/a.http; git cat-file -s HEAD:src/a.txt"), "5\n4");
}
