//! What a user's machine has that ours has not: other versions, models and keys, and the self-test.

use serde_json::json;

use crate::support::model::{
    Caller, Model, Step, approve, blocked, code, done, shell, tool, write,
};
use crate::support::netns::isolated;
use crate::support::pinned::Pinned;
use crate::support::terminal::Terminal;
use crate::support::world::{World, has, put, put_script};
use crate::support::{claude, codex};

fn scenario(world: impl FnOnce() -> World, test: impl FnOnce(&mut World, &Model)) {
    isolated(|| {
        let (mut world, model) = (world(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        test(&mut world, &model);
    });
}

fn greet() -> [Step; 2] {
    [write("src/new.txt", "hello, world"), done("Greeted.")]
}

/// Fetches them before the test has lost the network.
fn versions(codex: &'static str, claude: &'static str) -> [std::path::PathBuf; 2] {
    [Pinned { version: codex, ..codex::PINNED }, Pinned { version: claude, ..claude::PINNED }]
        .map(|pinned| pinned.bin_dir())
}

#[test]
fn the_oldest_versions_that_work_do_the_whole_loop_and_pass_the_doctor() {
    let oldest = versions("0.160.0", "2.1.280");
    scenario(World::new, |world, model| {
        world.add_claude(model);
        oldest.iter().for_each(|dir| world.add_to_path(dir));
        let (home, hooked) = (world.dir.join("home/.codex"), world.dir.join("hooked"));
        let hook = json!({"type": "command", "command": format!("touch {hooked:?}")});
        put(
            &home.join("hooks.json"),
            &json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string(),
        );
        let env = world
            .env
            .iter()
            .fold(selfdex::sys::Env::default(), |env, (name, value)| env.with(name, value));
        codex::write_config(&home, model, &codex::trust_in_hooks(&world.dir, &env));
        for agent in ["codex", "claude"] {
            model.worker([write("src/new.txt", "broken"), done("Done.")]);
            model.worker([shell("echo hi > src/new.txt"), done("Fixed.")]).reviewer([approve()]);
            let id = world.approved(&["--agent", agent, "--reviewer", agent]);
            assert_eq!(world.json(&["run", &id]).is(0, "ready", "open").at("/repairs"), 1);
            world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
        }
        assert!(!hooked.exists());
        let _offline = codex::write_host_config(&home, model, "");
        world.json(&["install", "--yes"]).exits(0);
        world.json(&["doctor"]).exits(0).mentions("0.160.0").mentions("2.1.280");
    });
}

#[test]
fn an_older_version_is_told_to_upgrade_before_setup() {
    let older = versions("0.144.0", "2.1.220");
    scenario(World::new, |world, model| {
        world.add_claude(model);
        older.iter().for_each(|dir| world.add_to_path(dir));
        for agent in ["codex", "claude"] {
            let id = world.approved(&["--agent", agent, "--reviewer", agent]);
            world.json(&["run", &id]).exits(2).mentions("Upgrade it with `npm install");
            assert!(!world.workspace(&id).exists() && model.calls().is_empty());
        }
    });
}

#[test]
fn a_model_is_asked_only_for_an_effort_that_it_has() {
    scenario(World::new, |world, model| {
        for (flags, effort) in [
            (&["--model", "gpt-5.5", "--effort", "max"][..], "xhigh"),
            (&["--model", "another-providers"], "high"),
            (&["--model", "another-providers", "--effort", "xhigh"], "xhigh"),
        ] {
            model.reviewer([approve()]);
            world.json(&[&["review"], flags].concat()).exits(0);
            assert_eq!(model.last_call(Caller::Reviewer).body["reasoning"]["effort"], effort);
        }
    });
}

#[test]
fn codex_takes_its_key_from_codex_api_key_and_stores_none() {
    scenario(World::new, |world, model| {
        let config = format!("{}openai_base_url = '{}'\n", codex::OFFLINE, model.url());
        put(&world.dir.join("home/.codex/config.toml"), &config);
        let id = world.approved(&["--reviewer", "manual"]);
        world.json(&["run", &id]).exits(2).mentions("not signed in");
        world.env.insert("CODEX_API_KEY", "made-up-codex-key".into());
        model.worker(greet());
        world.json(&["run", &id]).is(0, "ready", "open");
        let authorization = model.last_call(Caller::Worker).authorization;
        assert_eq!(authorization.as_deref(), Some("Bearer made-up-codex-key"));
        assert_eq!(world.sh("grep -rl made-up-codex-key ~ || true"), "");
    });
}

#[test]
fn in_code_mode_the_worker_can_run_what_only_selfdexs_sandbox_allows() {
    let needs_loopback = "import asyncio, socket\nsocket.create_server(('127.0.0.1', 0))\nprint(asyncio.run(asyncio.to_thread(str.upper, 'served')))\n";
    let files =
        [("serve.py", needs_loopback), ("a.test.js", "require('node:test')('named', () => {})")];
    scenario(
        || World::with_files(&files),
        |world, model| {
            world.add_runner("node");
            put(&world.dir.join("home/.npmrc"), "fund=false\n");
            let command = "python3 serve.py && node --test a.test.js";
            model.worker([
                code(&format!(
                    "text(await tools.mcp__selfdex_sandbox__run({}))",
                    json!({"command": command})
                )),
                code(
                    "text(await tools.exec_command({cmd: 'cat ~/.npmrc; echo hi > src/new.txt'}))",
                ),
                tool(Some("mcp__selfdex_sandbox"), "run", &json!({"command": command})),
                done("Done."),
            ]);
            world.json(&["run", &world.approved(&["--reviewer", "manual"])]).is(0, "ready", "open");
            let outputs = model.last_call(Caller::Worker).tool_outputs();
            has(&outputs[0], &["SERVED", "ok 1 - named"]);
            has(&outputs[1], &["fund=false"]);
            has(&outputs[2], &["SERVED", "ok 1 - named"]);
        },
    );
}

#[test]
fn linked_agents_and_codex_folders_work_and_stay_links() {
    scenario(World::new, |world, model| {
        world.sh("mkdir shared; echo x > shared/note; for name in agents aws codex; do ln -s shared .$name; done");
        world.commit("chore: link");
        let work = shell("cat .agents/note > src/new.txt; echo \"[$(git status --short)]\"");
        model.worker([work, done("Done.")]).reviewer([approve()]);
        let id = world.approved(&[]);
        world.json(&["run", &id]).is(0, "ready", "open");
        has(&model.last_call(Caller::Worker).tool_outputs()[0], &["[?? src/new.txt]"]);
        let workspace = world.workspace(&id);
        assert_eq!(std::fs::read_to_string(workspace.join("src/new.txt")).unwrap(), "x\n");
        assert_eq!(workspace.join(".agents").read_link().unwrap().to_str(), Some("shared"));
    });
}

#[test]
fn a_package_managers_settings_can_be_read_in_codexs_shell_without_their_credentials() {
    scenario(World::new, |world, model| {
        let maven = "<settings><offline>true</offline><servers><server><password>hunter2</password></server></servers></settings>";
        put(&world.dir.join("home/.m2/settings.xml"), maven);
        put(&world.dir.join("home/.npmrc"), "fund=false\n//r.invalid/:_authToken=hunter2\n");
        put(&world.dir.join("home/.yarnrc"), "progress false\n");
        let read = shell("cat ~/.m2/settings.xml ~/.npmrc ~/.yarnrc && echo hi > src/new.txt");
        model.worker([read, done("Done.")]);
        world.json(&["run", &world.approved(&["--reviewer", "manual"])]).is(0, "ready", "open");
        let output = &model.last_call(Caller::Worker).tool_outputs()[0];
        has(output, &["<offline>true", "fund=false", "progress false"]);
        assert!(!output.contains("hunter2"), "{output}");
    });
}

#[test]
fn claude_keeps_its_own_files_in_the_sandboxs_temp_folder() {
    scenario(World::new, |world, model| {
        world.add_claude(model);
        let seen = world.dir.join("seen");
        let claude = claude::PINNED.bin_dir().join("claude");
        let script = format!("echo \"$CLAUDE_CODE_TMPDIR\" > {seen:?}; exec {claude:?} \"$@\"");
        put_script(&world.dir.join("recording/claude"), &script);
        world.add_to_path(&world.dir.join("recording"));
        model.worker([shell("echo \"$TMPDIR\" > src/new.txt"), done("Done.")]);
        let id = world.approved(&["--agent", "claude", "--reviewer", "manual"]);
        world.json(&["run", &id]).is(0, "ready", "open");
        let temp = std::fs::read_to_string(world.workspace(&id).join("src/new.txt")).unwrap();
        assert!(temp.starts_with(world.trees().to_str().unwrap()), "{temp}");
        assert_eq!(std::fs::read_to_string(seen).unwrap(), temp);
    });
}

#[test]
fn the_run_tool_cannot_write_the_settings_of_the_next_turn() {
    scenario(World::new, |world, model| {
        let command =
            "mkdir -p .codex; touch .codex/config.toml || echo refused; echo hi > src/new.txt";
        let run = tool(Some("mcp__selfdex_sandbox"), "run", &json!({"command": command}));
        model.worker([run, done("Done.")]);
        let id = world.approved(&["--reviewer", "manual"]);
        world.json(&["run", &id]).is(0, "ready", "open");
        has(&model.last_call(Caller::Worker).tool_outputs()[0], &["Read-only", "refused"]);
        assert!(!world.workspace(&id).join(".codex").exists());
    });
}

#[test]
fn a_turn_of_codex_needs_no_deprecated_flag() {
    scenario(World::new, |world, model| {
        let seen = world.dir.join("seen");
        let codex = codex::bin_dir().join("codex");
        let script = format!("echo \"$*\" >> {seen:?}; exec {codex:?} \"$@\"");
        put_script(&world.dir.join("recording/codex"), &script);
        let bubblewrap = codex::bin_dir().with_file_name("codex-resources").join("bwrap");
        std::os::unix::fs::symlink(bubblewrap, world.dir.join("recording/bwrap")).unwrap();
        world.add_to_path(&world.dir.join("recording"));
        model.worker(greet());
        let id = world.approved(&["--agent", "codex", "--reviewer", "manual"]);
        world.json(&["run", &id]).is(0, "ready", "open");
        let calls = std::fs::read_to_string(seen).unwrap();
        has(&calls, &["app-server"]);
        let is_deprecated = |word: &str| word == "-c" || word.starts_with("--config");
        assert!(!calls.split_whitespace().any(is_deprecated), "{calls}");
    });
}

#[test]
fn where_case_is_ignored_a_boundary_is_spelled_as_in_the_project() {
    let world = World::with_files(&[("caf\u{e9}/menu.txt", "tea\n")]);
    let write = ["--write", "SRC/New.txt", "readme.md", "Cafe\u{301}/*.txt"];
    let boundary = || world.json(&["show", &world.plan(&write)]).at("/contract/write").clone();
    assert_eq!(boundary(), json!(write[1..]));
    world.git(&["config", "core.ignorecase", "true"]);
    assert_eq!(boundary(), json!(["src/New.txt", "README.md", "caf\u{e9}/*.txt"]));
}

#[test]
fn a_protected_path_is_closed_in_any_spelling() {
    let world = World::with_files(&[(".selfdex.toml", "protected = ['src/caf\u{e9}']\n")]);
    let (id, workspace) = world.by_hand(&[]);
    put(&workspace.join("src/cafeteria/menu.txt"), "tea\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    put(&workspace.join("src/CAFE\u{301}/menu.txt"), "tea\n");
    world.json(&["verify", &id]).exits(1).finds(&["protected_path src/CAFE\u{301}/menu.txt"]);
}

#[test]
fn edits_of_a_blocked_worker_are_verified_and_the_person_sees_both() {
    scenario(World::new, |world, model| {
        model.worker([write("src/new.txt", "hi"), blocked("The tests would not start.")]);
        let id = world.approved(&["--reviewer", "manual"]);
        world.json(&["run", &id]).is(0, "ready", "open");
        let gate = world.text(&["gate", &id, "--dry-run"]).stdout;
        has(
            &gate,
            &["reported that it is blocked", "The tests would not start.", "check.sh: passed"],
        );

        model.worker([blocked("I cannot do that.")]);
        world.json(&["revise", &id, "Do more"]).is(1, "working", "blocked");
    });
}

#[test]
fn the_self_test_passes_here_and_leaves_and_tells_nothing_personal() {
    scenario(World::new, |world, model| {
        let report = world.json(&["doctor", "--self-test"]).exits(0);
        let checks = report.at("/checks");
        let passed = checks.as_array().unwrap().iter().filter(|check| check["status"] == "pass");
        let passed = Vec::from_iter(passed.map(|check| check["id"].as_str().unwrap())).join(" ");
        // The test's own namespace has no network to keep a check from.
        assert_eq!(
            passed,
            "machine git sandbox commands write secret variable process loopback loop"
        );
        assert!(!report.stdout.contains(world.dir.to_str().unwrap()) && model.calls().is_empty());
        assert_eq!(world.sh("find ~/.selfdex -name stocktake.py"), "");
    });
}

#[test]
fn the_self_test_fails_under_a_sandbox_that_does_not_hold() {
    scenario(World::new, |world, _| {
        put_script(
            &world.dir.join("leaky/bwrap"),
            r#"while [ "$1" != -- ]; do shift; done; shift; exec "$@""#,
        );
        world.add_to_path(&world.dir.join("leaky"));
        let report = world.text(&["doctor", "--self-test"]).exits(1).stdout;
        has(
            &report,
            &[
                "a check can write outside",
                "a check can read a planted secret",
                "a check can reach a port",
            ],
        );
    });
}

#[test]
fn the_live_self_test_asks_before_it_calls_the_model() {
    scenario(World::new, |world, model| {
        let live = ["doctor", "--self-test", "--live"];
        world.text(&live).exits(2).mentions("no person to ask");
        let test = r#"printf '\n    def test_gone(self):\n        self.assertIn("1 removed", report(["a"], []))\n' >> tests/test_stocktake.py"#;
        model.worker([
            shell(&format!("sed -i 's/and added/and removed/' stocktake.py; {test}")),
            done("Fixed."),
        ]);
        model.reviewer([approve()]);
        let mut person = Terminal::start(world.selfdex(&live));
        person.sees("Go on?");
        assert!(model.calls().is_empty());
        person.types("y");
        person.sees("codex fixed the sample");
        assert_eq!(person.exit_code(), 0);
    });
}
