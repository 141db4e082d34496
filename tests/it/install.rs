//! `install`, `uninstall` and `doctor`, judged by what the real Codex loads.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::codex;
use crate::support::model::Model;
use crate::support::netns::isolated;
use crate::support::world::{Said, World, contents, has, put};

const USERS_OWN: &str =
    "# my notes\nmodel_reasoning_effort = 'low'  # keep it cheap\n\n[tui]\nanimations = false\n";

/// A user with a Codex of their own, and a Selfdex home with a space in its path.
fn with_codex(test: impl FnOnce(&mut World, PathBuf)) {
    isolated(|| {
        let (mut world, model) = (World::new(), Model::start());
        let codex_home = world.dir.join("home/.codex");
        let _offline = codex::write_host_config(&codex_home, &model, USERS_OWN);
        world.env.insert("SELFDEX_HOME", world.dir.join("home/selfdex's home").into());
        test(&mut world, codex_home);
    });
}

fn listed_plugins(world: &World) -> Value {
    let listing =
        Said::of(&mut world.command("codex", &["plugin", "list", "--json"])).exits(0).stdout;
    let installed = serde_json::from_str::<Value>(&listing).unwrap()["installed"].take();
    installed
        .as_array()
        .unwrap()
        .iter()
        .map(|plugin| json!([plugin["pluginId"], plugin["enabled"]]))
        .collect()
}

/// The ids of the checks that have this status.
fn checks(doctor: &Said, status: &str) -> Vec<String> {
    let all = doctor.at("/checks");
    let chosen = all.as_array().unwrap().iter().filter(|check| check["status"] == status);
    chosen.map(|check| check["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn codex_loads_the_plugin_after_install_and_not_after_uninstall() {
    with_codex(|world, codex_home| {
        let config = || fs::read_to_string(codex_home.join("config.toml")).unwrap();
        let original = config();
        let (id, _) = world.ready(&[]);

        let install = world.json(&["install", "--yes"]).exits(0);
        assert_eq!(
            checks(&install, "manual_action"),
            ["hook_trust", "model_access", "account_plugins", "github_token"]
        );
        assert_eq!(listed_plugins(world), json!([["selfdex@selfdex-local", true]]));
        has(&config(), &[USERS_OWN]);

        let installed =
            (config(), contents(&codex_home.join("plugins")), contents(&codex_home.join("agents")));
        assert_eq!(world.json(&["install"]).exits(0).at("/steps"), json!([]));
        assert!(
            (config(), contents(&codex_home.join("plugins")), contents(&codex_home.join("agents")))
                == installed
        );

        let trust = "\n[hooks.state.\"selfdex@selfdex-local:hooks/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = 'x'\n";
        put(&codex_home.join("config.toml"), &(config() + trust));
        world.json(&["uninstall", "--yes"]).exits(0);
        assert_eq!(listed_plugins(world), json!([]));
        assert_eq!(config().trim_end(), original.trim_end());
        assert!(
            contents(&codex_home.join("agents")).is_empty()
                && !codex_home.join("skills/selfdex").exists()
        );
        has(&world.record(&id), &["Greet the world"]);
        assert_eq!(world.json(&["uninstall"]).exits(0).at("/steps"), json!([]));
    });
}

#[test]
fn nothing_is_written_without_a_yes_or_over_a_bad_config() {
    with_codex(|world, codex_home| {
        let before = contents(&world.dir);
        world
            .text(&["install", "--dry-run", "--yes"])
            .exits(0)
            .mentions("codex plugin add selfdex@selfdex-local");
        world.json(&["install"]).exits(3);
        assert!(contents(&world.dir) == before);

        for (config, cause) in
            [("a = 1\n[unclosed\n", "line 2"), ("sandbox_mode = 7\n", "sandbox_mode")]
        {
            put(&codex_home.join("config.toml"), config);
            world.json(&["install", "--yes"]).exits(2).mentions(cause);
            assert_eq!(fs::read_to_string(codex_home.join("config.toml")).unwrap(), config);
            assert!(
                !codex_home.join("agents").exists()
                    && !world.dir.join("home/selfdex's home/hosts").exists()
            );
        }
    });
}

#[test]
fn the_users_own_roles_are_neither_replaced_nor_removed() {
    with_codex(|world, codex_home| {
        let agents = codex_home.join("agents");
        let role = |name| {
            format!("name = '{name}'\ndescription = 'mine'\ndeveloper_instructions = 'mine'\n")
        };
        put(&agents.join("reviewer.toml"), &role("reviewer"));
        put(&agents.join("my-scout.toml"), &role("explorer"));
        world.json(&["install", "--yes"]).exits(0);
        let worker = agents.join("worker.toml");
        put(&worker, &fs::read_to_string(&worker).unwrap().replace("high", "low"));

        let mut theirs = contents(&agents);
        assert!(theirs.remove(&PathBuf::from("docs_researcher.toml")).is_some());
        assert_eq!(theirs.len(), 3);
        world.json(&["install", "--yes"]).exits(0);
        world.json(&["uninstall", "--yes"]).exits(0);
        assert!(contents(&agents) == theirs);
    });
}

#[test]
fn another_build_is_noticed_and_upgrades_and_its_copy_outlives_it() {
    with_codex(|world, _| {
        world.json(&["install", "--yes"]).exits(0);
        let newer = world.dir.join("new build");
        fs::copy(env!("CARGO_BIN_EXE_selfdex"), &newer).unwrap();
        fs::File::options().append(true).open(&newer).unwrap().write_all(b"newer").unwrap();
        let with_newer = |args: &[&str]| Said::of(world.command(&newer, args).arg("--format=json"));

        assert_eq!(checks(&with_newer(&["doctor"]).exits(1), "fail"), ["plugin_version"]);
        with_newer(&["install", "--yes"]).exits(0);
        fs::remove_file(&newer).unwrap();
        assert!(checks(&world.json(&["doctor"]), "pass").contains(&"mcp".to_owned()));
    });
}

#[test]
fn each_fault_is_found_and_has_its_fix() {
    with_codex(|world, codex_home| {
        let failing = |world: &World, expected: &[&str], fix: &str| {
            let doctor = world.json(&["doctor"]).exits(1).mentions(fix);
            assert_eq!(checks(&doctor, "fail"), expected, "{}", doctor.stdout);
            doctor
        };
        failing(world, &["plugin", "plugin_version", "skills", "mcp", "roles"], "selfdex install");

        let old =
            "---\nname: selfdex\ndescription: 0.1\n---\nRun scripts/plan_external_project.py\n";
        put(&codex_home.join("skills/selfdex/SKILL.md"), old);
        world.json(&["install", "--yes"]).exits(1);
        failing(world, &["old_skill"], "Move that folder away");
        fs::remove_dir_all(codex_home.join("skills/selfdex")).unwrap();
        world.json(&["install", "--yes"]).exits(0);

        let home = world.dir.join("home/selfdex's home");
        fs::remove_dir_all(selfdex::sys::fs::list(&home.join("hosts")).unwrap()[0].join("bin"))
            .unwrap();
        put(&home.join("project_registry.json"), "{");
        failing(world, &["root", "plugin_version", "mcp"], "project_registry.json");

        world.env.insert("PATH", "/nowhere".into());
        let doctor = failing(world, &["git", "root", "codex"], "npm install -g @openai/codex");
        assert!(checks(&doctor, "not_checked").contains(&"plugin".to_owned()));
    });
}

#[test]
fn install_works_before_the_first_sign_in() {
    isolated(|| {
        let mut world = World::new();
        world.env.insert("CODEX_HOME", world.dir.join("elsewhere").into());
        let _offline = codex::write_host_config(&world.dir.join("elsewhere"), &Model::start(), "");
        let config = world.dir.join("elsewhere/config.toml");
        put(
            &config,
            &fs::read_to_string(&config).unwrap().replace("model_provider = \"scripted\"", ""),
        );
        world.env.insert("GH_TOKEN", "made-up-token".into());
        let install = world
            .json(&["install", "--yes"])
            .exits(0)
            .mentions("codex login")
            .mentions("from GH_TOKEN");
        assert!(
            !install.stdout.contains("made-up-token") && !world.dir.join("home/.codex").exists()
        );
    });
}
