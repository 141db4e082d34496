//! Selfdex inside the real Claude Code: installed, typed at, and removed.

use std::fs;

use serde_json::{Value, json};

use crate::support::codex;
use crate::support::model::{Call, Caller, Model, approve, done, object, say, shell, tool, write};
use crate::support::netns::isolated;
use crate::support::tmux::Tmux;
use crate::support::world::{Said, World, contents, eventually, has, put};

const USERS_OWN: &str =
    r#"{"model": "sonnet", "permissions": {"allow": ["Bash", "mcp__plugin_selfdex_selfdex"]}}"#;

/// Selfdex is not on `PATH`, and its home has a quote and a space in its name.
fn with_claude(test: impl FnOnce(&mut World, &Model)) {
    isolated(|| {
        let (mut world, model) = (World::new(), Model::start());
        let _offline = codex::write_host_config(&world.dir.join("home/.codex"), &model, "");
        world.add_claude(&model);
        put(&world.dir.join("home/.claude/settings.json"), USERS_OWN);
        world.env.insert("SELFDEX_HOME", world.dir.join("home/selfdex's home").into());
        test(&mut world, &model);
    });
}

fn install(world: &World) -> Said {
    world.json(&["install", "--host", "claude", "--yes"]).exits(0)
}

/// What a session starts with.
fn loaded(world: &World, model: &Model) -> String {
    model.host([say("Hello.")]);
    let events = Said::of(&mut world.claude("Hi")).exits(0).stdout;
    events.lines().find(|line| line.contains(r#""subtype":"init""#)).unwrap().to_owned()
}

/// What the model was sent when the person typed this.
#[track_caller]
fn types(world: &World, model: &Model, line: &str) -> Call {
    model.host([say("Relayed.")]);
    Said::of(&mut world.claude(line)).exits(0).mentions("Relayed.");
    model.last_call(Caller::Host)
}

#[track_caller]
fn sent(call: &Call, texts: &[&str]) {
    has(&call.body["messages"].to_string(), texts);
}

fn failures(doctor: &Said) -> Vec<Value> {
    let checks = doctor.at("/checks");
    let failed = checks.as_array().unwrap().iter().filter(|check| check["status"] == "fail");
    failed.map(|check| check["id"].clone()).collect()
}

#[test]
fn the_plugin_is_valid_installs_loads_and_uninstalls() {
    with_claude(|world, model| {
        let before = contents(&world.dir);
        let dry_run = world.text(&["install", "--dry-run"]).exits(0);
        dry_run.mentions("in Codex and Claude Code").mentions("claude plugin install selfdex@");
        assert!(contents(&world.dir) == before);

        install(world).mentions("Claude Code loads all 10").mentions("codex can take a turn");
        assert!(model.calls().is_empty() && !world.dir.join("home/.codex/agents").exists());
        assert_eq!(install(world).at("/steps"), json!([]));
        let hosts = world.dir.join("home/selfdex's home/hosts");
        let installed = selfdex::sys::fs::list(&hosts).unwrap().remove(0);
        for top in [env!("CARGO_MANIFEST_DIR").into(), installed] {
            for dir in [top.join("plugins/selfdex"), top] {
                let args = ["plugin", "validate", "--strict", dir.to_str().unwrap()];
                Said::of(&mut world.command("claude", &args)).exits(0);
            }
        }
        has(&loaded(world, model), &["selfdex:adversarial-review", "plugin:selfdex:selfdex"]);

        world.json(&["uninstall", "--yes"]).exits(0);
        assert!(!loaded(world, model).contains("selfdex:"));
        let settings = fs::read_to_string(world.dir.join("home/.claude/settings.json")).unwrap();
        assert!(settings.contains("sonnet") && !settings.contains("selfdex-local"));
        assert!(contents(&hosts).is_empty());
        assert_eq!(world.json(&["uninstall"]).exits(0).at("/steps"), json!([]));
    });
}

#[test]
fn the_doctor_finds_each_fault_and_install_fixes_it() {
    with_claude(|world, _| {
        let failing = || failures(&world.json(&["doctor", "--host", "claude"]).exits(1));
        assert_eq!(failing(), ["claude_plugin", "claude_plugin_version"]);
        install(world);

        let disable = ["plugin", "disable", "selfdex@selfdex-local"];
        Said::of(&mut world.command("claude", &disable)).exits(0);
        let hosts = selfdex::sys::fs::list(&world.dir.join("home/selfdex's home/hosts")).unwrap();
        fs::remove_file(hosts[0].join("bin/selfdex")).unwrap();
        fs::remove_file(hosts[0].join("plugins/selfdex/claude/commands/result.md")).unwrap();
        assert_eq!(
            failing(),
            ["claude_plugin", "claude_plugin_version", "claude_commands", "claude_mcp"]
        );
        install(world);

        let settings = world.dir.join("home/.claude/settings.json");
        let text = fs::read_to_string(&settings).unwrap();
        put(&settings, &text.replacen('{', r#"{"disableAllHooks": true,"#, 1));
        assert_eq!(failing(), ["claude_hooks"]);
        put(&settings, "{\n\"model\": ");
        world.json(&["install", "--yes"]).exits(2).mentions("line 2");
        assert_eq!(fs::read_to_string(settings).unwrap(), "{\n\"model\": ");
    });
}

#[test]
fn commands_run_the_binary_and_the_guard_holds() {
    with_claude(|world, model| {
        install(world);
        let (id, _) = world.by_hand(&[]);
        let short = &id[..12];
        sent(&types(world, model, "/selfdex:status"), &["output of `selfdex status`", short]);
        sent(&types(world, model, &format!("/selfdex:result {short}")), &["Greet the world"]);
        sent(&types(world, model, "/selfdex:result $(touch pwned)"), &["exit status 2"]);
        sent(&types(world, model, "/selfdex:setup"), &["Selfdex is ready"]);
        types(world, model, &format!("/selfdex:cancel {short}"));
        world.json(&["status", &id]).is(0, "closed", "stopped");
        assert!(!world.project.join("pwned").exists());

        model.host([say("Moved.")]);
        Said::of(world.claude("/selfdex:transfer").arg("--continue")).exits(0);
        sent(&model.last_call(Caller::Host), &["codex resume 0"]);

        let config = world.dir.join("home/selfdex's home/config.toml");
        model.host([
            shell(&format!("selfdex approve {id} --yes")),
            write(config.to_str().unwrap(), ""),
        ]);
        let outputs = types(world, model, "Go on").tool_outputs();
        has(&outputs[0], &["a person's consent"]);
        has(&outputs[1], &["not for an agent to edit"]);
    });
}

#[test]
fn a_review_or_question_gets_the_arguments_as_text_and_is_relayed() {
    with_claude(|world, model| {
        install(world);
        let before = world.checkout();
        let text = "it's \"odd $(touch a); `touch b` !`touch c`\n--base main";
        for command in ["review", "adversarial-review"] {
            model.reviewer([object("high", "notes.txt", "The notes are wrong")]);
            let call =
                types(world, model, &format!("/selfdex:{command} --model careful --wait {text}"));
            sent(&call, &["(exit status 1)", "The notes are wrong", "Do not soften"]);
            let review = model.last_call(Caller::Reviewer);
            assert_eq!(review.body["model"], "careful");
            has(&review.prompt(), &[text]);
        }

        model.host([say("The cause is a typo.")]);
        sent(
            &types(world, model, &format!("/selfdex:rescue --fresh {text}")),
            &["The cause is a typo."],
        );
        let calls = model.calls();
        has(&calls[calls.len() - 2].prompt(), &[text]);
        sent(&types(world, model, "/selfdex:result"), &["The cause is a typo."]);
        sent(&types(world, model, "/selfdex:rescue --fix the typo"), &["has run nothing yet"]);
        sent(&types(world, model, "/selfdex:review --base"), &["--base has no value"]);

        let gate = || world.json(&["review", "--stop-gate", "status"]).stdout;
        let off = gate();
        types(world, model, "/selfdex:setup --stop-gate on --rules-only");
        assert_ne!(gate(), off);
        types(world, model, "/selfdex:setup --disable-review-gate");
        assert_eq!(gate(), off);
        world.is_untouched_since(&before);
    });
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn a_task_is_planned_approved_in_a_form_and_run_from_the_tui() {
    with_claude(|world, model| {
        install(world);
        world.onboard_claude();
        let id = world.plan(&["--agent", "claude"]);
        let selfdex = |name: &str, arguments| {
            tool(None, &format!("mcp__plugin_selfdex_selfdex__selfdex_{name}"), &arguments)
        };
        model.worker([write("src/new.txt", "hello, world\n"), done("Greeted.")]);
        model.reviewer([approve()]).host([
            selfdex("approve", json!({"id": id})),
            selfdex("run", json!({"id": id})),
            say("It is under way."),
        ]);

        let claude = Tmux::start(world, &["claude", "--permission-mode", "acceptEdits"]);
        claude.sees("accept edits");
        claude.types("/selfdex:plan Greet the world");
        claude.sees("Greet the world");
        claude.presses("Enter");
        let phrase = format!("approve {}", &id[..8]);
        claude.sees(&format!("To agree, type: {phrase}"));
        // All of the contract, of which Claude Code would show three lines if it were the message.
        has(&claude.sees("Decline"), &["sh check.sh", "claude, which sends", "checks run in"]);
        claude.types(&phrase);
        eventually("the typing", || claude.screen().matches(&phrase).count() > 1);
        claude.presses_until("Enter", "❯ │");
        for place in ["❯ Answer", "❯ Decline", "❯ Accept"] {
            claude.presses_until("Up", place);
        }
        claude.presses_until("Enter", "It is under way.");

        world.json(&["status", &id, "--wait"]).is(0, "ready", "open");
        has(&world.record(&id), &["in an MCP client's form"]);
    });
}
