//! The pane bridge, in real tmux, between the real Claude Code and Codex.

mod cmux;
mod desk;
mod guards;
mod mcp;

use std::fs;

use serde_json::json;

use crate::support::codex;
use crate::support::model::{Caller, Step, say, shell, tool};
use crate::support::netns::isolated;
use crate::support::world::{World, has, put};
use desk::{Agent, Desk, Room, refused};

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn codex_and_claude_code_ask_inform_and_close() {
    isolated(|| {
        let room = Room::new();
        let home = room.world.dir.join("home/.codex");
        let _offline = codex::write_host_config(&home, &room.codex, &room.trust());
        room.world.json(&["install", "--yes"]).exits(0);
        let desk = Desk::new(&room);
        let claude = desk.start(Agent::Claude, "--allowedTools Bash");
        let codex = desk.launch("codex --no-daemon");
        desk.sees(&codex, "Hooks need review");
        desk.tmux.run(&["select-window", "-t", &codex]);
        desk.tmux.presses_until("Down", "› 2. Trust");
        desk.tmux.presses_until("Enter", "Ask Codex");
        desk.awaits(&codex, "ready");

        // Codex goes through MCP, as its sandbox cannot reach tmux; Claude Code through its shell.
        let by_tool = |act: &str, body: &str| -> Step {
            let message = json!({"target": "claude", "act": act, "id": "review-1", "body": body});
            tool(Some("mcp__selfdex"), "selfdex_bridge_message", &message)
        };
        let selfdex = env!("CARGO_BIN_EXE_selfdex");
        let by_shell = |act: &str, body: &str| -> Step {
            let send =
                format!("'{selfdex}' bridge message {codex} '{body}' --act {act} --id review-1");
            shell(&format!("until [ -e go ]; do sleep 0.1; done; {send}"))
        };
        room.codex.host([by_tool("ask", "Is src/app.txt sound?"), say("Asked.")]);
        room.claude.host([by_shell("inform", "It is."), say("Informed.")]);
        desk.submits(&codex, "ask the Claude next to me");
        let phrase = format!("talk to {claude}");
        has(&desk.sees(&codex, &phrase), &["Is src/app.txt sound?"]);
        // The form is a dialog too, and a neighbour cannot fill it in.
        refused(desk.bridge(&["message", &codex, &phrase]), 7, "dialog");
        assert!(room.claude.calls().is_empty());
        desk.submits(&codex, &phrase);
        desk.sees(&codex, "Asked.");

        room.codex.host([say("Heard.")]);
        put(&room.world.project.join("go"), "");
        desk.sees(&codex, "Heard.");
        desk.sees(&claude, "Informed.");
        let (from_codex, from_claude) = (
            format!("[cmux-bridge from:codex reply-to:{codex}]"),
            format!("[cmux-bridge from:claude-code reply-to:{claude}]"),
        );
        has(
            &room.claude.last_call(Caller::Host).prompt(),
            &[&format!("{from_codex} [act:ask id:review-1] Is src/app.txt sound?")],
        );
        assert_eq!(
            room.codex.last_call(Caller::Host).prompt(),
            format!("{from_claude} [act:inform id:review-1] It is.")
        );

        // No second form; and the thanks that a polite model would send go nowhere.
        room.codex.host([by_tool("close", "Thanks."), say("Closed.")]);
        room.claude.host([by_shell("react", "You are welcome."), say("Stopped.")]);
        desk.submits(&codex, "close it");
        desk.sees(&codex, "Closed.");
        desk.sees(&claude, "Stopped.");
        let call = room.claude.last_call(Caller::Host);
        assert!(call.mentions(&format!("{from_codex} [act:close id:review-1] Thanks.")));
        has(&call.tool_outputs()[1], &["the topic review-1 is closed"]);
        assert!(!desk.screen(&codex).contains("You are welcome"));
    });
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn awkward_and_long_text_arrives_as_it_was_sent() {
    isolated(|| {
        let room = Room::new();
        let desk = Desk::new(&room);
        let wide = "한글 words ".repeat(60);
        let bodies = [
            "!touch RAN",
            "/clear",
            "$(touch RAN) `id` #{pane_id} 'a' \"b\" ❤️ 👨‍👩‍👧 नमस्ते;",
            "ends in \\",
            "ends in @src",
            "ends in $s",
            wide.trim(),
        ];
        for agent in Agent::BOTH {
            let (pane, model) = (desk.start(agent, ""), room.model(agent));
            // Small enough that the box has to scroll.
            desk.tmux.run(&["resize-window", "-t", &pane, "-x", "60", "-y", "16"]);
            let exchange = |args: &[&str]| {
                let answer = format!("Answer {}.", model.calls().len());
                model.host([say(&answer)]);
                let sent = desk.bridge(&[&["message", &pane], args].concat()).exits(0);
                desk.sees(&pane, &answer);
                desk.awaits(&pane, "ready");
                (sent, model.last_call(Caller::Host).prompt())
            };
            for body in bodies {
                let (_, prompt) = exchange(&[body]);
                let line = format!("[cmux-bridge from:user reply-to:%0] {body}");
                assert!(prompt.trim_end().ends_with(&line), "{agent:?}: {prompt}");
            }
            has(&exchange(&["cafe\u{301} noir"]).1, &[" noir"]);

            let (long, notes) = ("word ".repeat(1000) + "end", room.world.dir.join("notes"));
            put(&notes, "\u{feff}one\r\n\ttwo\r\n");
            let attached = ["See these.", "--file", notes.to_str().unwrap()];
            for (args, ending) in
                [(&[&*long][..], "word end\n"), (&attached, "these.\n\none\n\ttwo\n")]
            {
                let (sent, prompt) = exchange(args);
                has(&prompt, &[&sent.string("/file")]);
                assert!(fs::read_to_string(sent.string("/file")).unwrap().ends_with(ending));
            }

            desk.bridge(&["clear", &pane]).exits(0);
            desk.awaits(&pane, "ready");
            exchange(&["Who are you?"]);
            assert!(!model.last_call(Caller::Host).mentions("See these."));
        }
        assert!(!room.world.project.join("RAN").exists());
    });
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn a_spawned_agent_is_found_by_its_title_and_a_name_must_mean_one_pane() {
    isolated(|| {
        let room = Room::new();
        let desk = Desk::new(&room);
        let dir = room.world.project.join("a #(touch RAN) b;");
        fs::create_dir(&dir).unwrap();
        let spawn = ["spawn", "--agent", "codex", "--cwd", dir.to_str().unwrap()];
        let planned = desk.bridge(&[&spawn[..], &["--dry-run"]].concat()).exits(0);
        assert_eq!(planned.at("/command"), json!(["codex", "--no-daemon"]));
        assert_eq!(desk.tmux.run(&["list-panes", "-a"]).lines().count(), 1);

        let first = desk.bridge(&spawn).exits(0).string("/pane");
        let tab = ["spawn", "--agent", "codex", "--model", "gpt-6-sol", "--placement", "tab"];
        let second = desk.bridge(&tab).exits(0).string("/pane");
        let about =
            |pane: &str, format: &str| desk.tmux.run(&["display", "-p", "-t", pane, format]);
        assert_eq!(about(&first, "#{pane_current_path}").trim(), dir.to_str().unwrap());
        assert_eq!(about(&first, "#{window_index} #{pane_active}").trim(), "0 0");
        assert_eq!(about(&second, "#{window_index} #{window_active}").trim(), "1 0");
        desk.awaits(&first, "ready");
        desk.awaits(&second, "ready");

        refused(desk.bridge(&["message", "codex", "Hi"]), 6, "ambiguous_target").mentions(&second);
        let dry = desk.bridge(&["message", "codex:gpt-6-sol", "Hi", "--dry-run"]).exits(0);
        assert_eq!((dry.at("/to/id"), dry.at("/sent")), (json!(second), json!(false)));
        desk.pressed_nothing();

        // As under Codex's shared server: no terminal, and the environment of another pane.
        let server = room.world.dir.join("codex");
        std::os::unix::fs::symlink("/bin/sh", &server).unwrap();
        let server = ["setsid", "-w", server.to_str().unwrap(), "-c", "\"$@\"; exit $?", "-"];
        refused(desk.bridge_under(&server, &["id"]), 5, "unknown_self");
        refused(desk.bridge_under(&server, &["id", "--from", "%0"]), 5, "unknown_self");
        let to_other = ["message", "codex", "Hi", "--dry-run", "--from", &first];
        let dry = desk.bridge_under(&server, &to_other).exits(0);
        assert_eq!(dry.string("/to/id"), second);
        assert_eq!(dry.string("/line"), format!("[cmux-bridge from:codex reply-to:{first}] Hi"));
        desk.tmux.run(&["kill-pane", "-t", &first]);
        refused(desk.bridge_under(&server, &["message", &second, "Hi"]), 9, "own_pane");
    });
}

#[test]
fn bad_input_gets_the_exit_status_of_cmux_bridge() {
    let room = Room::without_agents(World::new());
    let desk = Desk::new(&room);
    for (args, status, code) in [
        (&["message", "%1"][..], 1, "missing_argument"),
        (&["spawn", "--agent", "codex", "--model", "a;b"], 2, "bad_setting"),
        (&["spawn", "--agent", "codex", "--cwd", "absent"], 2, "bad_setting"),
        (&["message", "%1", " "], 4, "bad_body"),
        (&["message", "%1", "a\nb"], 4, "bad_body"),
        (&["message", "%1", "a\x1b[201~b"], 4, "bad_body"),
        (&["message", "%1", r"a\rb"], 4, "bad_body"),
        (&["message", "%1", "[act:shout id:a] b"], 4, "bad_body"),
        (&["message", "%1", "[act:ask id:a] b", "--act", "ask", "--id", "c"], 4, "bad_body"),
        (&["message", "%1", "b", "--act", "ask", "--id", "a] b"], 4, "bad_body"),
        (&["message", "%1", "b", "--file", "src"], 4, "bad_body"),
        (&["id", "--from", "%7"], 5, "unknown_self"),
        (&["message", "%7", "b"], 6, "no_target"),
        (&["message", "", "b"], 6, "no_target"),
        (&["message", "%0", "b", "--dry-run"], 9, "own_pane"),
        (&["clear", "%0"], 9, "own_pane"),
    ] {
        refused(desk.bridge(args), status, code);
    }
    desk.bridge(&["message", "%1", "b", "c"]).exits(2);
    let no_server = format!("TMUX={}/absent,1,0", room.world.dir.display());
    let under = |setting: &str| desk.bridge_under(&["env", setting], &["id"]);
    refused(under("CMUX_BRIDGE_SELF_SURFACE=%0"), 2, "bad_setting");
    refused(under(&no_server), 1, "multiplexer_failed");
    refused(under("CMUX_AGENT_NAME=a]b"), 4, "bad_sender");
    refused(under("TMUX="), 8, "outside");
    refused(under("SELFDEX_RUN=1"), 8, "outside");
    for (setting, sender) in [
        ("CMUX_AGENT_NAME=lead", "lead"),
        ("CLAUDECODE=1", "claude-code"),
        ("CODEX_THREAD_ID=1", "codex"),
        ("USER=me", "me"),
    ] {
        assert_eq!(under(setting).string("/sender"), sender);
    }
    assert_eq!(under("TMUX_PANE=%7").string("/id"), "%0");
    desk.pressed_nothing();
}

#[test]
fn a_pane_is_read_without_its_secrets_and_not_over_and_over() {
    let room = Room::without_agents(World::new());
    let desk = Desk::new(&room);
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let pane = desk.launch(&format!("clear; seq 200; echo {token}; echo the' 'end; cat"));
    desk.sees(&pane, "the end");
    let read = |lines: &str| desk.bridge(&["read", &pane, lines]);
    assert_eq!(read("1").string("/text"), "the end");
    let far = read("150").string("/text");
    assert!(far.starts_with("53\n") && !far.contains(&token), "{far}");
    read("1").exits(0);
    refused(read("1"), 4, "too_many_reads");
    desk.bridge(&["read", "%0"]).exits(0);
}

#[test]
fn a_dead_pane_is_not_taken_for_the_one_that_has_its_terminal_now() {
    let world = World::new();
    let tmux = crate::support::tmux::Tmux::start(&world, &["sleep", "600"]);
    tmux.run(&["set", "-g", "remain-on-exit", "on", ";", "new-window", "true"]);
    // Tmux does not always draw its notice for a dead pane.
    crate::support::world::eventually("its end", || {
        tmux.run(&["display", "-p", "#{pane_dead}"]).trim() == "1"
    });
    let ask = format!("echo \"$('{}' bridge id) is me\"; sleep 600", env!("CARGO_BIN_EXE_selfdex"));
    tmux.run(&["new-window", &ask]);
    has(&tmux.sees("is me"), &["%2 is me"]);
}
