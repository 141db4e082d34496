//! Who can approve, what an approval covers, and how long it lasts.

use std::fs;

use crate::support::terminal::Terminal;
use crate::support::world::{CHECK, Said, World, contents, has, put};

#[test]
fn nothing_runs_without_approval() {
    let world = World::new();
    let id = world.plan(&["--agent", "manual"]);
    for args in [
        &["run", &id][..],
        &["verify", &id],
        &["resume", &id],
        &["gate", &id, "--yes"],
        &["approve", &id],
    ] {
        world.json(args).is(3, "planned", "open").finds(&["not_approved"]);
    }
    world.json(&["run", "--task", "Other", "--write", "src"]).is(3, "planned", "open");
    assert!(!world.trees().join("worktrees").exists());
}

#[test]
fn the_screen_shows_every_command_and_who_sees_the_code() {
    let world = World::new();
    world.agents(&[("mine", "my-agent --headless")]);
    let id = world.plan(&["--agent", "mine", "--setup", "make deps"]);
    let screen = world.text(&["approve", &id]).exits(3).stderr;
    has(
        &screen,
        &["make deps", CHECK, "sh -c 'my-agent --headless'", "codex, which sends the code"],
    );
}

#[test]
fn an_agent_cannot_consent_by_flag_or_by_prompt() {
    let world = World::new();
    let (ready, _) = world.ready(&[]);
    let planned = world.plan(&["--task", "Other"]);
    for marker in ["CODEX_THREAD_ID", "CLAUDECODE", "SELFDEX_RUN"] {
        for (command, id, phase) in [("approve", &planned, "planned"), ("gate", &ready, "ready")] {
            let by_flag =
                Said::of(world.selfdex(&[command, id, "--yes", "--format=json"]).env(marker, "1"));
            by_flag.is(3, phase, "open").mentions(marker);

            let mut by_prompt = world.selfdex(&[command, id]);
            by_prompt.env(marker, "1");
            let mut terminal = Terminal::start(by_prompt);
            terminal.sees("Refused inside an agent");
            assert_eq!(terminal.exit_code(), 3);
        }
    }
}

#[test]
fn what_selfdex_starts_cannot_approve_even_unconfined() {
    let world = World::new();
    let other = world.plan(&["--task", "Other"]);
    let setup = format!("'{}' approve {other} --yes", env!("CARGO_BIN_EXE_selfdex"));
    let id = world.approved(&["--agent", "manual", "--setup", &setup]);
    world.json(&["run", &id]).exits(1).mentions("Refused inside an agent");
    world.json(&["status", &other]).is(0, "planned", "open");
}

#[test]
fn only_a_yes_approves_at_the_terminal() {
    let world = World::new();
    let id = world.plan(&[]);
    for (answer, code, phase) in
        [("", 3, "planned"), ("yeah no", 3, "planned"), ("Y", 0, "approved")]
    {
        let mut person = Terminal::start(world.selfdex(&["approve", &id]));
        person.sees("[y/N]");
        person.types(answer);
        assert_eq!(person.exit_code(), code);
        world.json(&["status", &id]).is(0, phase, "open");
    }
}

#[test]
fn each_zone_is_confirmed_by_name() {
    let world = World::new();
    let id = world.plan(&["--allow", "deploy", "--allow", "dependencies"]);
    world
        .json(&["approve", &id, "--yes", "--allow", "deploy"])
        .is(3, "planned", "open")
        .mentions("--allow dependencies");
    world
        .json(&["approve", &id, "--yes", "--allow", "deploy", "dependencies"])
        .is(0, "approved", "open");
}

#[test]
fn naming_a_zone_at_approval_does_not_open_it() {
    let world = World::new();
    let id = world.plan(&["--agent", "manual"]);
    world.json(&["approve", &id, "--yes", "--allow", "secrets"]).exits(0);
    let workspace = world.json(&["run", &id]).string("/workspace");
    put(format!("{workspace}/src/server.key").as_ref(), "x");
    world.json(&["verify", &id]).finds(&["protected_path src/server.key"]);
}

#[test]
fn one_approval_starts_one_run() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let first = world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
    world.json(&["run", &id]).exits(3).finds(&["not_approved"]);

    assert_eq!(world.ready(&[]).0, id);
    let second = world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
    for field in ["/record", "/branch"] {
        assert_ne!(first.at(field), second.at(field));
    }
}

#[test]
fn an_edited_contract_loses_its_approval() {
    for (from, to) in [("\"src\"", "\".\""), ("/my app", "/home")] {
        let world = World::new();
        let id = world.approved(&["--agent", "manual"]);
        let contracts = world.home().join("contracts");
        let file = contracts.join(contents(&contracts).into_keys().next().unwrap());
        put(&file, &fs::read_to_string(&file).unwrap().replace(from, to));
        world.json(&["run", &id]).exits(1).finds(&["contract_changed"]);
    }
}

#[test]
fn a_rejection_closes_the_contract_on_the_record() {
    let world = World::new();
    let id = world.approved(&[]);
    world.json(&["reject", &id, "--why", "not now"]).is(0, "closed", "stopped");
    world.json(&["run", &id]).exits(3);
    has(&world.record(&id), &["**stopped**", "Rejected: not now"]);

    let unapproved = world.plan(&["--task", "Other"]);
    world.json(&["reject", &unapproved]).is(0, "closed", "stopped");
    has(&world.record(&unapproved), &["Approval: none"]);
}
