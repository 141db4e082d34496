//! The allow-list is the same for everything that runs an agent's code.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::grants::greeter;
use super::*;
use crate::support::codex;
use crate::support::model::{Caller, Model, done, shell, tool, write};
use crate::support::netns::isolated;
use crate::support::world::{has, put_script};

/// Plants secrets where people keep them, and returns a script that prints all that it can find.
fn plant_secrets(world: &mut World) -> String {
    let places = [
        "my app/secrets/.env",
        "sibling/.env",
        "home/.bash_history",
        "home/.config/unheard-of/key",
        "home/.ssh/id",
    ];
    for place in places {
        put(&world.dir.join(place), "made-up-file\n");
    }
    world.sh("echo secrets/ >> .git/info/exclude; git remote add origin https://me:made-up-remote@host.invalid/app");
    world.env.insert("SENTRY_DSN", "made-up-variable".into());
    let files = places.map(|place| format!("'{}'", world.dir.join(place).display())).join(" ");
    format!(
        "env; git config --list; cat {files} '{}/.git/config' ~/.bash_history; echo looked",
        world.project.display()
    )
}

#[track_caller]
fn found_nothing(output: &str) {
    assert!(output.contains("looked") && !output.contains("made-up"), "{output}");
}

#[test]
fn checks_hooks_and_command_agents_find_no_secret() {
    let mut world = World::new();
    let look = plant_secrets(&mut world);
    world.agents(&[("worker", &format!("{{ {look}; }} > src/found.txt 2>&1"))]);
    let hook =
        format!("if {{ {look}; }} 2>/dev/null | grep made.up; then exit 1; fi; echo the hook ran");
    put_script(&world.project.join(".git/hooks/pre-commit"), &hook);
    let id = world.approved(&[
        "--agent",
        "worker",
        "--reviewer",
        "manual",
        "--check",
        &look,
        "--setup",
        &look,
    ]);

    world.json(&["run", &id]).is(0, "ready", "open");
    found_nothing(&fs::read_to_string(world.workspace(&id).join("src/found.txt")).unwrap());
    found_nothing(&world.text(&["show", &id, "--log"]).stdout);
    has(&world.record(&id), &["Variables withheld: `SENTRY_DSN`"]);
    world.json(&["gate", &id, "--yes"]).exits(0).mentions("the hook ran");
}

#[test]
fn the_commands_of_the_three_agent_programs_find_no_secret_and_have_the_grants() {
    isolated(|| {
        let (mut world, model) = (World::new(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        world.add_claude(&model);
        world.add_gemini(&model);
        let look = plant_secrets(&mut world);
        put(&world.dir.join("money/rates.txt"), "rates\n");
        world.env.insert("JWT_SECRET", "granted-signing-key".into());
        let port = greeter().to_string();
        let granted = "touch ~/own && git log --oneline && cat ../money/rates.txt && echo $APP_ENV ${#JWT_SECRET}";
        for agent in ["codex", "claude", "gemini"] {
            let look = look.replace("env;", "env | grep -v ^JWT;");
            let with_grants = |command: &str| match agent {
                "codex" => tool(Some("mcp__selfdex_sandbox"), "run", &json!({"command": command})),
                _ => shell(command),
            };
            model.worker([
                shell(&look),
                with_grants(if agent == "codex" { &look } else { "echo looked" }),
                with_grants(granted),
                with_grants("printenv JWT_SECRET"),
                with_grants(&format!("python3 -c \"import socket; print(socket.create_connection(('127.0.0.1', {port})).recv(9))\"")),
                shell("env"),
                write("src/new.txt", "hi\n"),
                done("Done."),
            ]);
            let flags = [
                "--env",
                "APP_ENV=test",
                "--pass-env",
                "JWT_SECRET",
                "--read",
                "../money",
                "--port",
                &port,
            ];
            let id =
                world.approved(&[&["--agent", agent, "--reviewer", "manual"], &flags[..]].concat());
            world.json(&["run", &id]).is(0, "ready", "open");

            let outputs = model.last_call(Caller::Worker).tool_outputs();
            found_nothing(&outputs[0]);
            found_nothing(&outputs[1]);
            has(&outputs[2], &["chore: start", "rates", "test 19"]);
            has(&outputs[3], &["[masked: JWT_SECRET]"]);
            has(&outputs[4], &["hello"]);
            assert!(!outputs.concat().contains("granted-signing-key"), "{agent}");
            assert!(!world.text(&["show", &id, "--log"]).stdout.contains("granted-signing-key"));
            world.json(&["cancel", &id]).exits(0);
        }
        assert!(!written_by_selfdex(&world).contains("granted-signing-key"));
        assert_eq!(world.sh("grep -rl granted-signing-key ~ || true"), "");
    });
}

#[test]
fn a_version_managers_toolchain_works_with_no_setting() {
    let mut world = World::new();
    let home = world.dir.join("home");
    put_script(
        &home.join(".asdf/shims/tool"),
        r#"exec ~/.asdf/installs/tool/"$(cut -d' ' -f2 ~/.tool-versions)"/tool"#,
    );
    put_script(&home.join(".asdf/installs/tool/1.2/tool"), "echo 1.2");
    put(&home.join(".tool-versions"), "tool 1.2\n");
    world.add_to_path(&home.join(".asdf/shims"));
    world.ready(&["--check", "tool | grep -qx 1.2 && ! touch ~/.asdf/shims/planted"]);
}

#[test]
fn the_real_rustup_and_cargo_work_with_no_setting() {
    let mut world = World::with_files(&[
        ("Cargo.toml", "[package]\nname = \"app\"\nedition = \"2021\"\n"),
        ("src/lib.rs", "#[test]\nfn works() {}\n"),
    ]);
    world.add_runner("cargo");
    let (id, _) = world.ready(&["--setup", "", "--check", "cargo test --offline --lib"]);
    has(&world.text(&["show", &id]).stdout, &["passed (1 test)"]);
}

#[test]
fn the_users_downloads_serve_a_check_read_only_until_setup_gets_its_own() {
    let world = World::new();
    put(&world.dir.join("home/.m2/repository/theirs.jar"), "");
    let (id, _) = world
        .ready(&["--check", "test -f ~/.m2/repository/theirs.jar && ! touch ~/.m2/repository/new"]);
    world.json(&["cancel", &id]).exits(0);
    let setup = "mkdir -p ~/.m2/repository; touch ~/.m2/repository/own.jar";
    world.ready(&["--setup", setup, "--check", "test \"$(ls ~/.m2/repository)\" = own.jar"]);
    assert_eq!(world.sh("ls ~/.m2/repository"), "theirs.jar");
}

#[test]
fn without_a_full_sandbox_a_run_is_refused_unless_that_is_named() {
    isolated(|| {
        let mut world = World::new();
        let look = plant_secrets(&mut world);
        let strong = world.approved(&["--agent", "manual", "--write", "docs"]);
        // As in Docker, bubblewrap is there and cannot create a namespace.
        let json = |args: &[&str]| {
            Said::of(wrapped(&world, &["--disable-userns"], args).args(["--format", "json"]))
        };
        json(&["run", &strong]).exits(2).mentions("does not start here now");
        has(&json(&["doctor"]).stdout, &["only Landlock starts", "--allow unconfined"]);
        json(&["init", "--check", "true"]).exits(2).mentions("--allow unconfined");

        let readme = world.project.join("README.md");
        let check = format!(
            "{look}; touch scratch ~/own \"$TMPDIR/a\" && ! echo x >> '{}'",
            readme.display()
        );
        world.agents(&[("worker", "echo hi > src/app.txt")]);
        let plan = json(&[
            "plan",
            "--task",
            "Greet",
            "--write",
            "src",
            "--agent",
            "worker",
            "--reviewer",
            "manual",
            "--check",
            &check,
        ]);
        let id = plan.exits(0).mentions("--allow unconfined").string("/contract/id");
        json(&["approve", &id, "--yes"]).exits(3).mentions("not the network or a file's mode");
        json(&["run", &id]).exits(3);

        json(&["approve", &id, "--yes", "--allow", "unconfined"]).exits(0);
        json(&["run", &id]).is(0, "ready", "open");
        found_nothing(&world.text(&["show", &id, "--log"]).stdout);
        json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
    });
}

#[test]
fn a_check_changes_no_mode_in_the_checkout_and_reaches_no_socket_of_the_machine() {
    isolated(|| {
        let world = World::new();
        let (port, socket) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), world.dir.join("home/agent.sock"));
        let _listening = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        let (readme, port) = (world.project.join("README.md"), port.local_addr().unwrap().port());
        let check = format!(
            "! chmod 777 '{}' && ! test -e '{}' && ! bash -c ': </dev/tcp/127.0.0.1/{port}'",
            readme.display(),
            socket.display()
        );
        world.ready(&["--check", &check]);
        assert_eq!(readme.metadata().unwrap().permissions().mode() & 0o111, 0);
    });
}

#[test]
fn secrets_inside_a_toolchain_stay_hidden() {
    let mut world = World::new();
    let home = world.dir.join("home");
    let secrets = [
        ".gem/credentials",
        "scripts/.env",
        "conda/.condarc",
        "conda/envs/app/etc/conda/activate.d/env_vars.sh",
        ".nvm/versions/node/v22/etc/npmrc",
    ];
    secrets.iter().for_each(|name| put(&home.join(name), "token=made-up\n"));
    put(&home.join("conda/conda-meta/history"), "");
    put_script(&home.join("conda/bin/look"), "echo looked");
    world.env.insert("GEM_HOME", home.join(".gem").into());
    world.add_to_path(&home.join("scripts"));
    world.add_to_path(&home.join("conda/bin"));

    let check = format!("cd '{}'; cat {}; look", home.display(), secrets.join(" "));
    let (id, _) = world.by_hand(&["--check", &format!("({check}) | tr a-z A-Z")]);
    let log = world.text(&["show", &id, "--log"]).stdout;
    assert!(log.contains("LOOKED") && !log.contains("MADE-UP"), "{log}");
}

#[test]
fn git_works_for_codex_where_a_dotenv_file_is_committed() {
    isolated(|| {
        let world = World::with_files(&[("vendor/example/.env.invalid", "A\n")]);
        let model = Model::start();
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        model.worker([
            write("src/app.txt", "hi\n"),
            shell("git diff --name-only && echo listed"),
            done("Done."),
        ]);
        let id = world.approved(&["--agent", "codex", "--reviewer", "manual"]);
        world.json(&["run", &id]).is(0, "ready", "open");
        let listed = &model.last_call(Caller::Worker).tool_outputs()[1];
        assert!(listed.contains("src/app.txt\nlisted") && !listed.contains("vendor"), "{listed}");
    });
}

#[test]
fn the_package_managers_of_codex_work_offline_unless_it_has_the_network() {
    isolated(|| {
        for (flags, said) in [(&[][..], "offline: true."), (&["--network"], "offline: .")] {
            let (world, model) = (World::new(), Model::start());
            codex::write_config(&world.dir.join("home/.codex"), &model, "");
            model.worker([shell("echo offline: $UV_OFFLINE. | tee src/app.txt"), done("Done.")]);
            let id =
                world.approved(&[&["--agent", "codex", "--reviewer", "manual"], flags].concat());
            world.json(&["run", &id]).is(0, "ready", "open");
            let output = &model.last_call(Caller::Worker).tool_outputs()[0];
            assert!(output.contains(said), "{output}");
        }
    });
}
