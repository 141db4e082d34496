//! Commits and pull requests that a person would push as they are.

use serde_json::json;

use super::{message_of, worked};
use crate::gate::hosted::{add_remote, hosted, refs};
use crate::gate::pull::{posted, pull_request};
use crate::support::github::Reply;
use crate::support::world::{World, has, put_script};

const CANDID: &str = r#"echo hi > src/app.txt; echo '{"status": "done", "summary": "Shortened it.", "subject": "fix(app): shorten the greeting", "not_done": ["I could NOT run the tests"], "risks": ["Too curt, @everyone"]}'"#;

#[test]
fn the_subject_is_the_workers_in_the_style_of_the_history() {
    for (earlier, expected) in [
        ("feat: add part", "fix: shorten the greeting"),
        ("Add part", "Shorten the greeting"),
        ("app: add part", "app: shorten the greeting"),
        ("SHOP-1 Add part", "SHOP-12 Shorten the greeting"),
    ] {
        let world = World::new();
        world.sh(&format!(
            "for n in 1 2 3 4 5; do git commit -q --allow-empty -m \"{earlier} $n\"; done"
        ));
        let (id, _) = worked(&world, CANDID, &["--task", "SHOP-12: the greeting is too long"]);
        let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
        assert_eq!(message_of(&world, &commit).lines().next(), Some(expected));
    }
}

#[test]
fn a_long_task_is_never_cut_with_an_ellipsis() {
    let world = World::new();
    let task = "withBase treats a path such as /admin-dashboard as already having the base /admin, and so leaves it as it is";
    let (id, _) = world.ready(&["--task", task, "--proof", "checks"]);
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    let message = message_of(&world, &commit);
    assert!(message.starts_with("fix: withBase treats") && !message.contains('…'), "{message}");
    has(&message, &[task]);
}

#[test]
fn message_branch_sign_off_and_trailers_are_the_persons_choice() {
    let settings = "[commit]\nbranch_prefix = 'test/'\nsign_off = true\ntrailers = false\n";
    let world = World::with_files(&[(".selfdex.toml", settings)]);
    let (id, _) = world.ready(&[]);
    has(&world.json(&["gate", &id, "--dry-run"]).string("/branch"), &["test/greet"]);
    for (name, why) in [("main", "exists"), ("a..b", "cannot be the name")] {
        world.json(&["gate", &id, "--yes", "--branch", name]).exits(2).mentions(why);
    }
    world.json(&["gate", &id, "--yes", "--branch", "shop-12", "-m", "SHOP-12 greet"]).exits(0);
    assert_eq!(
        message_of(&world, "shop-12"),
        "SHOP-12 greet\n\nSigned-off-by: Test <test@example.invalid>"
    );
    world.text(&["audit", "main..shop-12", "--require"]).exits(1).mentions("trailers");
}

#[test]
fn the_agents_word_leads_and_the_pull_request_fills_the_template() {
    let template =
        "## Summary\n<!-- What and why? -->\n\n## Testing\n\n## Checklist\n- [ ] I read it\n";
    let (world, github) =
        hosted(World::with_files(&[(".github/pull_request_template.md", template)]));
    let (id, _) = worked(&world, CANDID, &[]);
    let in_order = |text: &str, parts: &[&str]| {
        has(text, parts);
        assert!(parts.iter().map(|part| text.find(part)).is_sorted(), "{text}");
    };
    let said = ["own word", "Shortened it.", "I could NOT run the tests", "Too curt"];
    for command in [&["show", &id][..], &["gate", &id, "--dry-run"]] {
        in_order(&world.text(command).stdout, &[&said[..], &["check.sh"]].concat());
    }

    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    github.get("/pulls", json!([]));
    github.on("POST /pulls", [Reply::json(pull_request(&commit)).status(201)]);
    world.json(&["gate", &id, "--yes", "--pr", "--wait", "0s"]).is(3, "pushed", "open");
    let body = posted(&github)[0]["body"].as_str().unwrap().to_owned();
    let rest = ["## Testing", "check.sh", "## Checklist\n- [ ] I read it"];
    in_order(&body, &[&["<!-- What and why? -->"], &said[..], &rest].concat());
}

#[test]
fn the_next_command_keeps_every_flag() {
    let world = World::new();
    add_remote(&world, "private");
    let (id, _) = world.ready(&[]);
    let hook = world.project.join(".git/hooks/pre-commit");
    put_script(&hook, "exit 1");
    let gate =
        ["gate", &id, "--push", "--remote", "private", "--branch", "mine", "-m", "It's $mine"];
    let no_terminal = world.json(&gate).exits(3);
    let failed_hook = world.follows(&no_terminal, &["--yes"]).exits(1);
    std::fs::remove_file(hook).unwrap();
    let pushed = world.follows(&failed_hook, &["--yes"]);
    has(&refs(&world, "private"), &[&format!("refs/heads/mine {}", pushed.string("/commit"))]);
    has(&message_of(&world, "mine"), &["It's $mine\n"]);
}

#[test]
fn a_commit_is_listed_until_it_is_merged() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let merge = format!("selfdex gate {} --merge", &id[..12]);
    world.text(&["gate", &id, "--yes"]).exits(0).mentions(&merge);
    let listed = world.json(&["status"]);
    world.text(&["status"]).mentions(&merge);
    world.git(&["merge", "--quiet", &listed.string("/unmerged/0/branch")]);
    assert!(!world.text(&["status"]).exits(0).stdout.contains(&merge));
}

#[test]
fn a_replay_keeps_the_persons_message_and_branch() {
    for again in [&[][..], &["--branch", "fix/scan"]] {
        let world = World::new();
        let (id, _) = world.ready(&[]);
        world
            .json(&["gate", &id, "--yes", "-m", "SEM-12 Greet\n\nBecause.", "--branch", "fix/scan"])
            .exits(0);
        world.commit("chore: move on");
        let merged = world.json(&[&["gate", &id, "--yes", "--merge"], again].concat()).exits(0);
        assert_eq!(merged.at("/branch"), "fix/scan-again");
        let message = message_of(&world, "main");
        assert!(message.starts_with("SEM-12 Greet\n\nBecause.\n\nSelfdex-Contract"), "{message}");
        world.json(&["audit", "main^..main", "--require"]).exits(0);
    }
}
