//! Through MCP, a person stands between a model and each pane.

use serde_json::{Value, json};

use super::desk::{Agent, Desk, Room, refused};
use crate::mcp::client::{BOTH, Client, agree, phrase, typing};
use crate::support::model::{Caller, say, tool};
use crate::support::netns::isolated;
use crate::support::world::{eventually, has};

fn decline(_: &Value) -> Value {
    json!({"action": "decline"})
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn the_first_contact_with_each_agent_is_confirmed() {
    isolated(|| {
        let room = Room::new();
        let desk = Desk::new(&room);
        let shell = desk.launch("true");
        let server = desk.tmux.run(&["display", "-p", "#{socket_path},#{pid},0"]);
        for protocol in BOTH {
            let connect = |capabilities| {
                // Cut off from whatever started the tests, which may be an agent.
                let selfdex = ["-f", env!("CARGO_BIN_EXE_selfdex"), "mcp", "--actions"];
                let mut command = room.world.command("setsid", &selfdex);
                command.env("TMUX", server.trim()).env("TMUX_PANE", "%0");
                Client::start(&mut command, protocol, capabilities)
            };
            let mut client = connect(json!({"elicitation": {"form": {}}}));
            let codex = json!({"agent": "codex"});
            assert_eq!(
                client.call_asking("bridge_spawn", codex.clone(), decline)["code"],
                "not_confirmed"
            );
            let pane = client.call_asking("bridge_spawn", codex, agree)["pane"].clone();
            let pane = pane.as_str().unwrap();
            desk.awaits(pane, "ready");
            assert_eq!(client.call("bridge_list", json!({}))["panes"].as_array().unwrap().len(), 3);
            assert_eq!(client.call("bridge_read", json!({"target": shell}))["code"], "no_agent");

            let (target, calls) = (json!({"target": pane}), room.codex.calls().len());
            let message = json!({"target": pane, "body": "Hello.", "attachment": "one\ntwo"});
            for refusal in [
                client.call_asking("bridge_message", message.clone(), decline),
                client.call_asking("bridge_message", message.clone(), |_| typing("yes")),
                client.call_asking("bridge_read", target.clone(), decline),
                connect(json!({})).call("bridge_message", message.clone()),
            ] {
                assert_eq!(refusal["code"], "not_confirmed", "{refusal:#}");
            }
            assert!(!desk.screen(pane).contains("Hello.") && room.codex.calls().len() == calls);

            room.codex.host([say("One."), say("Two.")]);
            let sent = client.call_asking("bridge_message", message.clone(), |form| {
                has(form["message"].as_str().unwrap(), &["Hello.", "one two", "codex in"]);
                assert_eq!(phrase(form), format!("talk to {pane}"));
                agree(form)
            });
            desk.sees(pane, "One.");
            assert_eq!(sent["line"], room.codex.last_call(Caller::Host).prompt());
            assert_eq!(client.call("bridge_message", message.clone())["sent"], true);
            desk.sees(pane, "Two.");
            has(client.call("bridge_read", target.clone())["text"].as_str().unwrap(), &["Two."]);
            assert_eq!(
                client.call_asking("bridge_clear", target.clone(), decline)["code"],
                "not_confirmed"
            );
            assert_eq!(client.call_asking("bridge_clear", target, agree)["to"]["id"], pane);

            // Another agent in the same pane is asked for anew, and one that comes during the form too.
            let restart = || {
                desk.tmux.run(&["respawn-pane", "-k", "-t", pane]);
                desk.awaits(pane, "ready");
            };
            restart();
            let swapped = client.call_asking("bridge_message", message, |form| {
                restart();
                agree(form)
            });
            assert_eq!(swapped["code"], "not_confirmed", "{swapped:#}");
            desk.tmux.run(&["kill-pane", "-t", pane]);
        }
    });
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn claude_code_gets_the_skill_and_the_tools_from_the_plugin() {
    isolated(|| {
        let room = Room::new();
        room.world.json(&["install", "--host", "claude", "--yes"]).exits(0);
        let desk = Desk::new(&room);
        let claude = desk.start(Agent::Claude, "--allowedTools mcp__plugin_selfdex_selfdex");
        let codex = desk.start(Agent::Codex, "");
        let message = json!({"target": "codex", "body": "Hello."});
        let name = "mcp__plugin_selfdex_selfdex__selfdex_bridge_message";
        room.claude.host([tool(None, name, &message), say("Sent.")]);
        room.codex.host([say("Heard.")]);

        desk.submits(&claude, "greet the Codex next to me");
        let phrase = format!("talk to {codex}");
        has(&desk.sees(&claude, "Decline"), &[&phrase, "Hello."]);
        refused(desk.bridge(&["message", &claude, &phrase]), 7, "dialog");
        desk.types(&claude, &phrase);
        eventually("the typing", || desk.screen(&claude).matches(&phrase).count() > 1);
        for (key, then) in [
            ("Enter", "❯ │"),
            ("Up", "❯ Answer"),
            ("Up", "❯ Decline"),
            ("Up", "❯ Accept"),
            ("Enter", "Sent."),
        ] {
            desk.presses(&claude, key);
            desk.sees(&claude, then);
        }
        desk.sees(&codex, "Heard.");
        assert_eq!(
            room.codex.last_call(Caller::Host).prompt(),
            format!("[cmux-bridge from:claude-code reply-to:{claude}] Hello.")
        );
        assert!(room.claude.last_call(Caller::Host).mentions("selfdex:selfdex-bridge"));
    });
}
