//! `selfdex init`

use std::fs;

use serde_json::json;

use super::*;
use crate::support::terminal::Terminal;
use crate::support::world::{differences, has};

const NEEDS_A_KEY: &str = "import os, unittest\nclass T(unittest.TestCase):\n    def test_a(self): os.environ['JWT_SECRET']\n";

fn settings(world: &World) -> String {
    fs::read_to_string(world.project.join(".selfdex.toml")).unwrap()
}

fn needing_a_key() -> World {
    let mut world = World::with_files(&[("src/app.py", ""), ("tests/test_it.py", NEEDS_A_KEY)]);
    world.env.insert("JWT_SECRET", "made-up-signing-key".into());
    world
}

#[test]
fn it_names_the_grant_that_is_missing_and_writes_only_its_file() {
    let world = needing_a_key();
    let before = world.checkout();

    let first = world.json(&["init", "--yes"]).exits(1);
    assert_eq!(
        first.at("/tried/0/needs"),
        json!([{"grant": {"pass_env": "JWT_SECRET"}, "is_shown": true}])
    );
    assert_eq!(first.at("/next"), "selfdex init --pass-env JWT_SECRET");
    assert!(settings(&world).contains("unittest") && !settings(&world).contains("JWT_SECRET"));

    world.text(&["init", "--pass-env", "JWT_SECRET"]).exits(0).mentions("passed (1 test)");
    has(&settings(&world), &["pass_env = [\"JWT_SECRET\"]"]);
    assert_eq!(differences(&before, &world.checkout()), [Path::new(".selfdex.toml")]);
    assert_eq!(world.sh("ls ~/selfdex-trees/trials"), "");

    let plan = world.json(&["plan", "--task", "Greet", "--write", "src"]).exits(0);
    assert_eq!(
        (plan.at("/contract/grants/pass_env"), plan.at("/contract/uncommitted_settings")),
        (json!(["JWT_SECRET"]), json!(true))
    );
}

#[test]
fn at_a_terminal_it_offers_the_grant_and_tries_again() {
    let world = needing_a_key();
    let mut person = Terminal::start(world.selfdex(&["init"]));
    person.sees("Grant `--pass-env JWT_SECRET`, and try again? ");
    person.types("y");
    person.sees("Setup and checks work in the sandbox");
    assert_eq!(person.exit_code(), 0);
    has(&settings(&world), &["pass_env = [\"JWT_SECRET\"]"]);
}

#[test]
fn the_projects_file_cannot_give_itself_a_grant_and_neither_can_an_agent() {
    let mut world = needing_a_key();
    put(&world.project.join(".selfdex.toml"), "pass_env = ['JWT_SECRET']\n");
    world.json(&["init"]).exits(2).mentions("only a person can give a grant");
    world.json(&["init", "--yes"]).exits(0);

    world.env.insert("CODEX_THREAD_ID", "1".into());
    world.json(&["init", "--yes"]).exits(2);
    world.json(&["init", "--pass-env", "JWT_SECRET"]).exits(2);
}

#[test]
fn a_setup_that_needs_the_user_leaves_the_sandbox_only_when_told() {
    let world = World::new();
    put(&world.dir.join("home/token"), "made-up\n");
    let flags = ["init", "--setup", "cp ~/token ~/used", "--check", "true"];
    world.text(&flags).exits(1).mentions("--read '~/token'");
    assert!(!world.dir.join("home/used").exists());
    world.text(&[&flags[..], &["--yes"]].concat()).exits(0).mentions("as you");
}

#[test]
fn a_file_that_exists_keeps_its_comments_keys_and_line_ends() {
    let world = World::new();
    let file = world.project.join(".selfdex.toml");
    put(
        &file,
        "\u{feff}# Ours\r\nchecks = ['false'] # 검사\r\nprotected = ['docs']\r\n\r\n[review]\r\n",
    );
    world.json(&["init", "--check", "true", "--env", "APP_ENV=test"]).exits(0);
    assert_eq!(
        settings(&world),
        "# Ours\r\nchecks = [\"true\"] # 검사\r\nprotected = ['docs']\r\nenv = { APP_ENV = \"test\" }\r\n\r\n[review]\r\n"
    );

    put(&file, "checks = [\n");
    world.json(&["init"]).exits(2).mentions("line 1");
    assert_eq!(settings(&world), "checks = [\n");
}
