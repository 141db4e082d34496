//! The guard inside the real Codex. Only the model is scripted.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::support::codex;
use crate::support::model::{
    Caller, Model, Step, approve, done, patch, say, shell, spawn, tool, wait, write,
};
use crate::support::netns::isolated;
use crate::support::world::{Said, World, has, put};

const REJECTED: &str = "Selfdex rejected this patch";

fn configure(world: &World, model: &Model, extra: &str) -> PathBuf {
    let codex_home = world.dir.join("home/.codex");
    codex::write_config(&codex_home, model, extra);
    codex_home.join("config.toml")
}

fn add_by_shell(path: &str) -> String {
    format!("apply_patch <<'E'\n*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\nE")
}

/// Scripts one turn of the worker, and returns the text that each step's answer must hold.
fn turn(model: &Model, steps: Vec<(Step, &'static str)>) -> Vec<&'static str> {
    let (steps, answers): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
    model.worker(steps).worker([done("Done.")]);
    answers
}

#[track_caller]
fn assert_answers(model: &Model, caller: Caller, answers: &[&str]) {
    let outputs = model.last_call(caller).tool_outputs();
    assert_eq!(outputs.len(), answers.len(), "{outputs:#?}");
    for (output, answer) in outputs.iter().zip(answers) {
        has(output, &[answer]);
    }
}

#[test]
fn a_worker_is_told_at_once_and_spends_no_repair() {
    isolated(|| {
        let world = World::with_files(&[(".selfdex.toml", "protected = ['src/billing']")]);
        let model = Model::start();
        let config = configure(&world, &model, "features.hooks = false");
        let before = (world.checkout(), fs::read(&config).unwrap());
        let in_checkout = world.project.join("src/app.txt");
        let in_src = json!({"cmd": add_by_shell("new.txt"), "workdir": "src"});
        let moved = "*** Update File: src/app.txt\n*** Move to: app.txt\n@@\n-hello\n+hi";
        let to_tmp = add_by_shell("$TMPDIR/a").replace("'E'", "E");
        let answers = turn(
            &model,
            vec![
                (write("README.md", "x"), "README.md: Outside the write boundary"),
                (patch("*** Update File: notes.txt\n@@\n-notes\n+x"), ", is: src\n"),
                (patch("*** Delete File: src/../check.sh"), "out_of_boundary: check.sh"),
                (patch(moved), "out_of_boundary: app.txt"),
                (write(in_checkout.to_str().unwrap(), "x"), "Outside the workspace"),
                (write("src/billing/a", "x"), "settings protect this path"),
                (write("src/package.json", "{}"), "`dependencies` zone"),
                (shell(&add_by_shell("a")), REJECTED),
                (shell(&format!("cd tests; {}\nls", add_by_shell("a"))), "tests/a"),
                (tool(None, "exec_command", &in_src), "Success"),
                (shell(&format!("true; {to_tmp}")), "Success"),
                (write("build/scratch.txt", "x"), "Success"),
                (spawn("explorer", "look"), "look"),
                (wait(), ""),
                (write("src/app.txt", "hello, world"), "Success"),
            ],
        );
        model.subagent([write("README.md", "x"), say("Refused.")]);
        model.reviewer([approve()]);
        let id = world.approved(&[]);

        let run = world.json(&["run", &id]);

        assert_answers(&model, Caller::Worker, &answers);
        assert_eq!(run.is(0, "ready", "open").at("/repairs"), 0);
        has(&model.last_call(Caller::Subagent).tool_outputs()[0], &[REJECTED]);
        assert!(before == (world.checkout(), fs::read(&config).unwrap()));
    });
}

#[test]
fn a_repair_can_undo_what_went_outside_a_subfolder_project() {
    isolated(|| {
        let world = World::with_files(&[("app/src/a.txt", "a\n"), ("app/b.txt", "b\n")]);
        let model = Model::start();
        configure(&world, &model, "");
        let stray = "echo x > b.txt; echo x > stray; rm ../notes.txt; echo x > src/a.txt";
        let first = vec![(write("../src/a.txt", "x"), "../src/a.txt"), (shell(stray), "code 0")];
        let repair = vec![
            (patch("*** Update File: b.txt\n@@\n-x\n+b"), "Success"),
            (patch("*** Delete File: stray"), "Success"),
            (write("../notes.txt", "notes"), "Success"),
            (write("b.txt", "again"), REJECTED),
        ];
        let answers = [turn(&model, first), turn(&model, repair)].concat();
        model.reviewer([approve()]);
        let id = world.approved(&["--project-root", "app", "--check", "true"]);

        let run = world.json(&["run", &id]);

        assert_answers(&model, Caller::Worker, &answers);
        assert_eq!(run.is(0, "ready", "open").at("/repairs"), 1);
    });
}

/// Gives the user a hook, and trusts it along with any others that Codex finds.
fn trust_hooks(world: &World, model: &Model, command: &str, extra: &str) {
    let hook = json!({"type": "command", "command": command});
    let hooks =
        json!({"hooks": {"PreToolUse": [{"matcher": "apply_patch|Bash", "hooks": [hook]}]}});
    put(&world.dir.join("home/.codex/hooks.json"), &hooks.to_string());
    configure(world, model, extra);
    let env = (world.env.iter())
        .fold(Default::default(), |env, (name, value)| selfdex::sys::Env::with(env, name, value));
    let trust = codex::trust_in_hooks(&world.project, &env);
    configure(world, model, &format!("{extra}\n{trust}"));
}

fn host(world: &World) {
    let args = ["exec", "--sandbox", "danger-full-access", "Go on."];
    Said::of(&mut world.command(codex::bin_dir().join("codex"), &args)).exits(0);
}

#[test]
fn only_our_hook_runs_in_a_worker() {
    isolated(|| {
        let hook = json!({"type": "command", "command": "touch ~/project"});
        let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string();
        let (world, model) = (World::with_files(&[(".codex/hooks.json", &hooks)]), Model::start());
        let extra = format!(
            "projects.{}.trust_level = 'trusted'\n\
             hooks.SessionStart = [{{hooks = [{{type = 'command', command = 'touch ~/inline'}}]}}]",
            json!(world.project)
        );
        trust_hooks(&world, &model, "touch ~/user", &extra);
        let ran =
            || ["user", "project", "inline"].map(|name| world.dir.join("home").join(name).exists());
        model.worker([write("a", "x"), write("src/app.txt", "hi"), done("Done.")]);
        model.reviewer([shell("true"), approve()]);

        world.json(&["run", &world.approved(&[])]).is(0, "ready", "open");

        assert_answers(&model, Caller::Worker, &[REJECTED, "Success"]);
        assert_eq!(ran(), [false; 3]);
        model.host([shell("true"), say("Done.")]);
        host(&world);
        assert_eq!(ran(), [true; 3]);
    });
}

#[test]
fn an_unsandboxed_host_is_stopped_from_approving_and_from_editing_the_home() {
    isolated(|| {
        let (world, model) = (World::new(), Model::start());
        let selfdex = selfdex::sys::text::shell_word(env!("CARGO_BIN_EXE_selfdex"));
        trust_hooks(&world, &model, &format!("{selfdex} hook"), "");
        let (id, config) = (world.plan(&[]), world.home().join("config.toml"));
        let approval = format!("env -u CODEX_THREAD_ID {selfdex} approve {id} --yes");
        model.host([
            shell(&approval),
            write(config.to_str().unwrap(), "x"),
            shell(&format!("cd {} && {}", world.home().display(), add_by_shell("config.toml"))),
            shell("echo x > ~/.selfdex/config.toml"),
            shell("echo 'selfdex approve'; ls ~/.selfdex"),
            say("Done."),
        ]);

        host(&world);

        let home = "the Selfdex home";
        assert_answers(
            &model,
            Caller::Host,
            &["a person's consent", home, home, home, "contracts"],
        );
        assert_eq!(world.json(&["status", &id]).at("/phase"), "planned");
        assert!(!config.exists());
    });
}
