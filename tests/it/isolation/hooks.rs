//! Hooks run in the sandbox, on a named branch, with the project's tools.

use std::fs;

use super::*;
use crate::gate::hosted::{add_remote, refs};
use crate::support::terminal::Terminal;
use crate::support::world::{has, put_script};

fn hook(world: &World, name: &str, body: &str) {
    put_script(&world.project.join(".git/hooks").join(name), body);
}

#[test]
fn a_script_that_the_agent_edited_runs_confined_under_every_hook() {
    let world = World::with_files(&[("src/lint.sh", "true\n")]);
    add_remote(&world, "origin");
    for name in [
        "pre-commit",
        "prepare-commit-msg",
        "commit-msg",
        "post-commit",
        "pre-push",
        "post-merge",
        "reference-transaction",
    ] {
        hook(&world, name, "sh src/lint.sh");
    }
    let (id, workspace) = world.by_hand(&[]);
    let escaped = world.dir.join("home/escaped");
    put(
        &workspace.join("src/lint.sh"),
        &format!("touch '{}' 2>/dev/null; echo lint ran\n", escaped.display()),
    );
    world.json(&["verify", &id]).exits(0);

    let gate =
        world.json(&["gate", &id, "--yes", "--merge", "--push"]).is(0, "closed", "completed");
    gate.mentions("lint ran").mentions("your post-merge hook was not run");
    assert!(!escaped.exists());
}

#[test]
fn a_hook_finds_its_branch_the_users_settings_and_the_projects_tools() {
    let mut world =
        World::with_files(&[(".gitignore", ".env\n.venv\nnode_modules\n"), ("src/hook.sh", "")]);
    let tool = |folder: &str, name: &str| {
        format!(
            "mkdir -p {folder}; printf '#!/bin/sh\\necho {name}' > {folder}/{name}; chmod +x {folder}/{name}"
        )
    };
    let setup = format!(
        "{}; touch .venv/pyvenv.cfg; {}",
        tool(".venv/bin", "in-venv"),
        tool("node_modules/.bin", "in-modules")
    );
    world.sh(&format!(
        "{}; touch .venv/pyvenv.cfg; git config hooks.limit 7; git config github.token made-up",
        tool(".venv/bin", "activated")
    ));
    world.add_to_path(&world.project.join(".venv/bin"));
    world.env.insert("VIRTUAL_ENV", world.project.join(".venv").into());
    let (id, _) = world.ready(&["--setup", &setup]);
    hook(
        &world,
        "pre-commit",
        "echo $(git symbolic-ref --short HEAD) $(in-venv) $(in-modules) $(activated) \
        $(git config hooks.limit) $(git config github.token) $(git config user.email) $(git diff --cached --name-only)",
    );

    let gate = world.json(&["gate", &id, "--yes"]).exits(0);
    let branch = gate.string("/branch");
    gate.mentions(&format!(
        "{branch} in-venv in-modules activated 7 test@example.invalid src/app.txt"
    ));
}

#[test]
fn a_hook_can_refuse_wherever_the_user_keeps_it() {
    for install in [
        "ln -s ../../tools/pre-commit .git/hooks/pre-commit",
        "git config core.hooksPath tools",
        "git config core.hooksPath \"$PWD/tools\"",
        "cp -r tools ~/hooks; git config --global core.hooksPath '~/hooks'",
    ] {
        let world = World::new();
        put_script(&world.project.join("tools/pre-commit"), "echo the hook says no; exit 1");
        world.sh(&format!("git add tools; git commit -qm 'chore: hook' tools; {install}"));
        let turn_off = "mkdir -p ~/.config/git; printf '[core]\\nhooksPath = /dev/null\\n' | tee ~/.gitconfig ~/.config/git/config";
        let (id, _) = world.ready(&["--check", turn_off]);
        world
            .json(&["gate", &id, "--yes"])
            .exits(1)
            .finds(&["commit_failed"])
            .mentions("the hook says no");
    }
}

#[test]
fn a_hook_that_cannot_work_in_the_sandbox_is_asked_about_and_yes_is_no_answer() {
    for name in ["pre-commit", "pre-push"] {
        for by_flag in [false, true] {
            let world = World::new();
            add_remote(&world, "origin");
            let (rules, remote) = (world.dir.join("home/rules.txt"), refs(&world, "origin"));
            put(&rules, "be kind\n");
            let (id, _) = world.ready(&[]);
            hook(&world, name, &format!("cat '{}'", rules.display()));

            let refusal =
                world.json(&["gate", &id, "--yes", "--push"]).exits(3).finds(&["not_approved"]);
            refusal.mentions("~/rules.txt").mentions("--allow unconfined");
            assert_eq!(refs(&world, "origin"), remote);

            if by_flag {
                world
                    .json(&["gate", &id, "--yes", "--push", "--allow", "unconfined"])
                    .exits(0)
                    .mentions("be kind");
            } else {
                let mut person = Terminal::start(world.selfdex(&["gate", &id, "--push"]));
                let questions = match name {
                    "pre-commit" => ["Commit? ", "on the agent's code? ", "Push to"].to_vec(),
                    _ => ["Push to", "on the agent's code? "].to_vec(),
                };
                for question in questions {
                    person.sees(question);
                    person.types("y");
                }
                assert_eq!(person.exit_code(), 0);
            }
            has(&refs(&world, "origin"), &["refs/heads/selfdex/"]);
        }
    }
}

#[test]
fn a_post_merge_hook_runs_in_the_checkout_when_allowed_and_is_bounded() {
    let world = World::new();
    let (id, _) = world.ready(&["--timeout", "5s"]);
    hook(&world, "post-merge", "git diff --name-only ORIG_HEAD HEAD > merged.txt; sleep 600");
    let gate = world.json(&["gate", &id, "--yes", "--merge", "--allow", "unconfined"]);
    gate.is(0, "closed", "completed").mentions("your post-merge hook failed (timed out)");
    assert_eq!(fs::read_to_string(world.project.join("merged.txt")).unwrap(), "src/app.txt\n");
}

#[test]
fn the_identity_is_the_one_that_applies_in_the_users_repository() {
    let world = World::new();
    world.sh(r#"printf '[user]\nname = At Work\nemail = work@example.invalid\n' > ~/work
                git config --global "includeIf.gitdir:$PWD/.path" ~/work"#);
    let (id, _) = world.ready(&[]);
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    assert_eq!(
        world.git(&["log", "-1", "--format=%an %ce", &commit]),
        "At Work work@example.invalid"
    );
}

#[test]
fn a_hook_behind_a_link_still_refuses() {
    for layout in [
        "mkdir ~/.githooks; ln -s ~/dotfiles/refuse ~/.githooks/pre-commit; git config core.hooksPath ~/.githooks",
        r#"ln -s ~/dotfiles .git/hooks/pre-commit.d; printf '#!/bin/sh\nfind "$0.d/" -type f | sh\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"#,
    ] {
        let world = World::new();
        put_script(&world.dir.join("home/dotfiles/refuse"), "echo not today; exit 1");
        world.sh(&format!("mkdir -p .git/hooks; {layout}"));
        let (id, _) = world.ready(&[]);
        world.json(&["gate", &id, "--yes"]).finds(&["commit_failed"]).mentions("not today");

        world.sh("git config core.hooksPath /dev/null");
        world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
    }
}

#[test]
fn an_ignored_secret_beside_the_hooks_stays_in_the_checkout() {
    let world = World::new();
    put_script(
        &world.project.join("scripts/pre-commit"),
        "test ! -e scripts/.env && echo no secret",
    );
    world.commit("chore: add a hook");
    world.sh("echo A=1 > scripts/.env; git config core.hooksPath scripts");
    let (id, _) = world.ready(&[]);
    world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed").mentions("no secret");
}

#[test]
fn a_clean_filter_that_fails_in_the_sandbox_is_never_skipped() {
    let world = World::with_files(&[(".gitattributes", "*.nb filter=strip\n")]);
    put(&world.dir.join("home/strip.sed"), "/output/d\n");
    world.sh("git config filter.strip.clean \"sed -f $HOME/strip.sed\"");
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/a.nb"), "code\noutput\n");
    world.json(&["verify", &id]).exits(0);

    world.json(&["gate", &id, "--yes"]).exits(3).mentions("cannot work in the sandbox");
    world.json(&["gate", &id, "--yes", "--merge", "--allow", "unconfined"]).is(
        0,
        "closed",
        "completed",
    );
    assert_eq!(world.git(&["show", "HEAD:src/a.nb"]), "code");
}

#[test]
fn a_refusal_can_be_sent_to_the_agent() {
    let world = World::new();
    world.agents(&[(
        "worker",
        "grep -q 'no drafts' && echo final > src/app.txt || echo draft > src/app.txt",
    )]);
    hook(&world, "pre-commit", "! grep draft src/app.txt");
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual"]);
    world.json(&["run", &id]).is(0, "ready", "open");
    world.json(&["gate", &id, "--yes"]).finds(&["commit_failed"]).mentions("selfdex revise");

    world.json(&["resume", &id, "--note", "no drafts"]).is(0, "ready", "open");
    world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
}
