//! The commit gate, with real hooks and real signing.

mod audit;
mod ci;
pub mod hosted;
pub mod pull;
mod push;
mod repair;
mod replay;

use std::fs;

use crate::support::terminal::Terminal;
use crate::support::world::{Said, World, contents, has, put, put_script};

fn branches(world: &World) -> String {
    world.git(&["for-each-ref", "--format=%(refname:short)", "refs/heads/selfdex"])
}

#[test]
fn nothing_is_committed_without_consent() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    world.json(&["gate", &id]).is(3, "ready", "open");
    has(
        &world.json(&["gate", &id, "--dry-run", "--yes"]).is(0, "ready", "open").string("/message"),
        &["greet the world", &id],
    );

    let mut person = Terminal::start(world.selfdex(&["gate", &id]));
    person.sees("Commit? ");
    person.types("n");
    assert_eq!(person.exit_code(), 3);
    assert_eq!(branches(&world), "");
}

#[test]
fn an_unverified_or_later_edit_is_stale() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/app.txt"), "one\n");
    world.json(&["gate", &id, "--yes"]).is(1, "working", "open").finds(&["stale_evidence"]);
    world.json(&["verify", &id]).exits(0);

    put(&workspace.join("src/app.txt"), "two\n");
    world
        .json(&["gate", &id, "--yes", "--waive", "x"])
        .is(1, "working", "open")
        .finds(&["stale_evidence src/app.txt"]);
    world.json(&["verify", &id]).exits(0);

    let mut person = Terminal::start(world.selfdex(&["gate", &id]));
    person.sees("Commit? ");
    put(&workspace.join("src/app.txt"), "three\n");
    person.types("y");
    person.sees("stale_evidence");
    assert_eq!((person.exit_code(), branches(&world)), (1, String::new()));
}

#[test]
fn the_message_is_checked_and_a_second_gate_commits_nothing() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    world.json(&["gate", &id, "--yes", "-m", " "]).exits(1).finds(&["bad_message"]);

    let commit = world
        .json(&["gate", &id, "--yes", "-m", "fix: greet $(everyone)\n\n# Why\n\nRefs: #1"])
        .exits(0)
        .string("/commit");
    let tree = world.git(&["rev-parse", &format!("{commit}^{{tree}}")]);
    let message = world.git(&["log", "-1", "--format=%B", &commit]);
    let start = format!("fix: greet $(everyone)\n\n# Why\n\nRefs: #1\nSelfdex-Contract: {id}\n");
    assert!(
        message.starts_with(&start) && message.ends_with(&format!("\nSelfdex-Tree: {tree}")),
        "{message}"
    );
    assert_eq!(
        world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed").at("/commit"),
        commit
    );
}

#[test]
fn a_rejecting_hook_stops_the_commit_and_loses_nothing() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let hook = world.project.join(".git/hooks/pre-commit");
    put_script(&hook, "echo 'lint says no'; exit 1");
    world
        .json(&["gate", &id, "--yes"])
        .is(1, "working", "open")
        .finds(&["commit_failed"])
        .mentions("lint says no");
    assert_eq!(branches(&world), "");

    fs::remove_file(hook).unwrap();
    world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
}

#[test]
fn what_a_hook_reformats_is_verified_and_asked_about_again() {
    let shout = "sed -i s/hello/HELLO/ src/app.txt";
    for hook in
        [format!("{shout}; git add src"), format!("{shout}; git diff --quiet"), shout.to_owned()]
    {
        let world = World::new();
        let (id, _) = world.ready(&[]);
        put_script(&world.project.join(".git/hooks/pre-commit"), &hook);

        let mut person = Terminal::start(world.selfdex(&["gate", &id]));
        person.sees("Commit? ");
        person.types("y");
        has(&person.sees("Commit? "), &["sh check.sh: passed", "+HELLO, world"]);
        assert_eq!(branches(&world), "");
        person.types("y");
        assert_eq!(person.exit_code(), 0);
        assert_eq!(
            world.git(&["show", &format!("{}:src/app.txt", branches(&world))]),
            "HELLO, world"
        );
    }
}

#[test]
fn a_hook_cannot_diagnostic_a_change_past_verification() {
    for (hook, finding) in [
        ("echo x >> README.md; git add README.md", "out_of_boundary README.md"),
        ("echo broken > src/app.txt; git add src", "check_failed"),
        ("echo again >> src/app.txt; git add src", "stale_evidence"),
    ] {
        let world = World::new();
        let (id, _) = world.ready(&[]);
        put_script(&world.project.join(".git/hooks/pre-commit"), hook);
        world.json(&["gate", &id, "--yes"]).is(1, "working", "open").finds(&[finding]);
        assert_eq!(branches(&world), "");
    }
}

/// Husky's layout: a tracked hook, called by an ignored one that its installer writes.
const INSTALL_HUSKY: &str = "mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; \
    printf '#!/bin/sh\\nsh .husky/pre-commit\\n' > .husky/_/pre-commit; chmod +x .husky/_/pre-commit; \
    git config core.hooksPath .husky/_";

#[test]
fn huskys_hooks_apply_whether_the_user_or_setup_installed_them() {
    for by_setup in [false, true] {
        let world = World::with_files(&[(".husky/pre-commit", "echo 'husky says no'; exit 1\n")]);
        if !by_setup {
            Said::of(&mut world.command("sh", &["-ec", INSTALL_HUSKY])).exits(0);
        }
        let before = world.checkout();
        // The second run's setup is confined.
        for _ in 0..2 {
            let (id, _) = world.ready(&["--setup", if by_setup { INSTALL_HUSKY } else { "" }]);
            world.json(&["gate", &id, "--yes"]).finds(&["commit_failed"]).mentions("husky says no");
            world.is_untouched_since(&before);
            world.json(&["cancel", &id]).exits(0);
        }
    }
}

#[test]
fn signing_applies_and_a_failing_signer_commits_nothing() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let signer = world.dir.join("signer");
    world.git(&["config", "commit.gpgSign", "true"]);
    world.git(&["config", "gpg.program", signer.to_str().unwrap()]);
    put_script(&signer, "exit 1");
    world.json(&["gate", &id, "--yes"]).exits(1).finds(&["commit_failed"]);

    put_script(
        &signer,
        "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED x\\n' >&2; echo made-up-signature",
    );
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    has(&world.git(&["cat-file", "commit", &commit]), &["gpgsig made-up-signature"]);
}

#[test]
fn merge_fast_forwards_and_keeps_the_users_other_edits() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let dirt = world.git(&["status", "--porcelain"]);
    let gate = world.json(&["gate", &id, "--yes", "--merge"]).is(0, "closed", "completed");
    assert_eq!(
        (gate.string("/commit"), gate.string("/merged_into")),
        (world.git(&["rev-parse", "main"]), "main".into())
    );
    assert_eq!(fs::read_to_string(world.project.join("src/app.txt")).unwrap(), "hello, world\n");
    assert_eq!(world.git(&["status", "--porcelain"]), dirt);
}

#[test]
fn merge_says_how_when_it_is_not_a_safe_fast_forward() {
    for interference in ["echo mine > src/app.txt", "git switch -q --detach"] {
        let world = World::new();
        let (id, _) = world.ready(&[]);
        Said::of(&mut world.command("sh", &["-ec", interference])).exits(0);
        let before = world.checkout();

        let gate = world
            .json(&["gate", &id, "--yes", "--merge"])
            .is(1, "closed", "completed")
            .finds(&["not_merged"]);
        gate.mentions(&format!("git merge {}", branches(&world)));
        world.gained_only_commits_since(&before);
    }
}

#[test]
fn a_crash_after_the_commit_resumes_without_a_second_one() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let commit = world.json(&["gate", &id, "--yes"]).string("/commit");
    world.git(&["branch", "-D", &branches(&world)]);
    let journal = world.home().join(format!("journals/{id}/1/journal.jsonl"));
    let events = fs::read_to_string(&journal).unwrap();
    put(&journal, &events[..events.len() - 10]);

    world.json(&["status", &id]).is(0, "committed", "interrupted");
    world.json(&["resume", &id]).is(0, "closed", "completed");
    assert_eq!(world.git(&["rev-parse", &branches(&world)]), commit);
}

#[test]
fn carrying_edits_on_changes_no_byte_of_the_repository() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("README.md"), "never verified\n");
    let before = contents(&world.project);
    world.plan(&["--from", &id, "--write", "README.md"]);
    assert!(contents(&world.project) == before);

    let (_, workspace) = world.by_hand(&["--from", &id, "--write", "README.md"]);
    assert_eq!(fs::read_to_string(workspace.join("README.md")).unwrap(), "never verified\n");
}

#[test]
fn a_hook_may_add_to_the_message_but_not_drop_its_trailers() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let hook = world.project.join(".git/hooks/commit-msg");
    put_script(&hook, "echo rewritten > \"$1\"");
    world.json(&["gate", &id, "--yes"]).exits(1).finds(&["commit_failed"]);
    put_script(&hook, "echo 'Change-Id: I1' >> \"$1\"");
    world.json(&["gate", &id, "--yes"]).exits(0);
    has(&world.record(&id), &["Change-Id: I1"]);
}

#[test]
fn neither_a_removed_checkout_nor_a_branch_called_selfdex_strands_the_work() {
    let world = World::new();
    world.git(&["worktree", "add", "--quiet", "-b", "selfdex", "../linked"]);
    let (id, _) = world.ready(&["--project-root", "../linked"]);
    world.git(&["worktree", "remove", "../linked"]);
    let branch = world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed").string("/branch");
    assert_eq!(world.git(&["show", &format!("{branch}:src/app.txt")]), "hello, world");
}
