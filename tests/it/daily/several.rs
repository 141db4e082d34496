//! Several runs at once, and being told when one needs a person.

use std::fs;

use super::{CRITIC, worked};
use crate::support::terminal::Terminal;
use crate::support::world::{World, eventually, has, put};

const OWN_FILE: &str = "echo done > src/$(basename $(dirname $PWD)).txt";

fn approved(world: &World, count: usize) -> Vec<String> {
    let flags = ["--agent", "worker", "--reviewer", "critic", "--write", "src", "tests", "--task"];
    Vec::from_iter(
        (0..count).map(|at| world.approved(&[&flags[..], &[&format!("Greet {at}")]].concat())),
    )
}

#[test]
fn overlapping_runs_all_start_in_the_background_and_all_merge() {
    let world = World::new();
    world.agents(&[("worker", OWN_FILE), ("critic", CRITIC)]);
    let ids = approved(&world, 5);
    let mut run = vec!["run", "--background"];
    run.extend(ids.iter().map(String::as_str));
    assert_eq!(world.json(&run).exits(0).at("/runs").as_array().unwrap().len(), 5);
    for id in &ids {
        eventually("its turn", || world.json(&["status", id]).at("/phase") == "ready");
        world.json(&["status", id, "--wait"]).is(0, "ready", "open");
        world.json(&["gate", id, "--yes", "--merge"]).is(0, "closed", "completed");
    }
    assert_eq!(world.git(&["ls-files", "src"]).lines().count(), 6);
}

#[test]
fn nothing_unapproved_starts_and_the_others_still_do() {
    let world = World::new();
    world.agents(&[("worker", OWN_FILE), ("critic", CRITIC)]);
    let (unapproved, ids) = (world.plan(&["--agent", "worker"]), approved(&world, 1));
    let said = world.json(&["run", &unapproved, &ids[0]]).exits(3);
    assert_eq!([said.at("/runs/0/phase"), said.at("/runs/1/phase")], ["planned", "ready"]);
    assert!(!world.workspace(&unapproved).exists());
}

#[test]
fn a_usage_limit_is_waited_out_only_if_it_names_its_end() {
    for (message, phase) in
        [("Try again in 2 seconds.", "ready"), ("Upgrade your plan.", "working")]
    {
        let world = World::new();
        let worker = format!(
            "mkdir -p build; [ -e build/tried ] || {{ touch build/tried; echo 'You have hit your usage limit. {message}' >&2; exit 1; }}; {OWN_FILE}"
        );
        world.agents(&[("worker", &worker), ("critic", CRITIC)]);
        let ids = approved(&world, 2);
        let said = world.json(&["run", &ids[0], &ids[1]]);
        assert_eq!([said.at("/runs/0/phase"), said.at("/runs/1/phase")], [phase; 2], "{said:#?}");
        assert_eq!(said.stderr.contains("for a usage limit"), phase == "ready");
    }
}

#[test]
fn the_notify_command_gets_a_task_only_as_text() {
    let world = World::new();
    let (id, _) = worked(&world, OWN_FILE, &["--task", "Greet $(touch ran) the world"]);
    let config = world.home().join("config.toml");
    let notify = r#"notify = ['sh', '-c', 'echo "$SELFDEX_MESSAGE; $SELFDEX_NEXT" >> told']"#;
    put(&config, &format!("{notify}\n{}", fs::read_to_string(&config).unwrap()));

    let mut person = Terminal::start(world.selfdex(&["revise", &id, "Look again"]));
    person.answers("Commit?", "n");
    assert_eq!(person.exit_code(), 3);
    let told = fs::read_to_string(world.home().join("told")).unwrap();
    assert_eq!(told, format!("Ready: Greet $(touch ran) the world; selfdex gate {}\n", &id[..12]));
    assert!(!world.home().join("ran").exists());

    put(&config, "notify = ['false']\n");
    has(
        &world.json(&["revise", &id, "Once more"]).is(0, "ready", "open").stderr,
        &["`notify` command failed"],
    );
}
