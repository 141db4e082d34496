//! Where a message must not go.

use serde_json::json;

use super::desk::{Agent, Desk, Room, refused};
use crate::support::model::{Caller, Step, say, shell, tool};
use crate::support::netns::isolated;
use crate::support::world::{has, put};

const PAYLOAD: &str = "hi; touch RAN";
pub const WAIT_FOR_GO: &str = "until [ -e go ]; do sleep 0.1; done";

/// A step for which the agent asks permission, and words of its dialog.
pub fn needing_permission(agent: Agent) -> (Step, &'static str) {
    let escalated = json!({"cmd": "touch RAN", "sandbox_permissions": "require_escalated", "justification": "x"});
    match agent {
        Agent::Claude => (shell("touch RAN"), "Do you want to proceed?"),
        Agent::Codex => (tool(None, "exec_command", &escalated), "Yes, proceed"),
    }
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn whatever_is_not_an_empty_input_box_gets_a_refusal_and_no_key() {
    isolated(|| {
        let room = Room::new();
        let desk = Desk::new(&room);
        let is_refused = |pane: &str, code: &str| {
            desk.awaits(pane, code);
            refused(desk.bridge(&["message", pane, PAYLOAD]), 7, code);
            refused(desk.bridge(&["clear", pane]), 7, code);
            desk.pressed_nothing();
            assert!(!desk.screen(pane).contains("cmux-bridge"));
        };
        // It has an agent's title and input box, and is a shell.
        let shell =
            desk.launch(r"printf '\e]2;codex\a'; PS1='\n› \e[2mAsk Codex to do anything\e[0m\n\n'");
        is_refused(&shell, "no_agent");

        for agent in Agent::BOTH {
            let pane = &desk.start(agent, "");
            let after = |act: &dyn Fn(), code: &str, undo: &str| {
                act();
                is_refused(pane, code);
                desk.presses(pane, undo);
                desk.awaits(pane, "ready");
            };
            after(&|| desk.types(pane, "y"), "draft", "BSpace");
            after(&|| desk.presses(pane, "!"), "dialog", "BSpace");
            after(&|| desk.presses(pane, "C-r"), "dialog", "Escape");
            after(&|| drop(desk.tmux.run(&["copy-mode", "-t", pane])), "held", "q");
            desk.tmux.run(&["set", "-w", "-t", pane, "synchronize-panes", "on"]);
            is_refused(pane, "held");
            desk.tmux.run(&["set", "-w", "-t", pane, "synchronize-panes", "off"]);

            desk.presses(pane, "C-z");
            is_refused(pane, "suspended");
            desk.submits(pane, "fg");
            desk.awaits(pane, "ready");

            let (step, dialog) = needing_permission(agent);
            room.model(agent).host([step]);
            desk.submits(pane, "go on");
            desk.sees(pane, dialog);
            is_refused(pane, "dialog");
            has(&desk.screen(pane), &[dialog]);
        }
        assert!(!room.world.project.join("RAN").exists());
    });
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn a_dialog_that_opens_after_the_last_look_is_not_answered() {
    isolated(|| {
        let room = Room::new();
        let desk = Desk::new(&room);
        let go = room.world.project.join("go");
        let opens_when_busy = |pane: &str, dialog: &str, just_before: &str| {
            desk.submits(pane, "go on");
            desk.awaits(pane, "busy");
            let opens = format!(
                "case $1 in *{just_before}*) touch '{}'\n\
                 until tmux capture-pane -p -t {pane} | grep -q '{dialog}'; do sleep 0.1; done;; esac",
                go.display()
            );
            put(&room.world.dir.join("before-tmux"), &opens);
        };
        for (just_before, status, code) in
            [("paste-buffer", 7, "dialog"), ("send-keys", 1, "unconfirmed")]
        {
            let pane = desk.start(Agent::Codex, "");
            let (step, dialog) = needing_permission(Agent::Codex);
            room.codex.host([shell(WAIT_FOR_GO), step]);
            opens_when_busy(&pane, dialog, just_before);

            refused(desk.bridge(&["message", &pane, PAYLOAD]), status, code);
            has(&desk.screen(&pane), &[dialog]);
            assert_eq!(desk.tmux.run(&["list-buffers"]), "");
            std::fs::remove_file(&go).unwrap();
        }

        // Claude Code keeps a box with text in it below the dialog, and gives it the Enter.
        put(&room.world.project.join("wait.sh"), WAIT_FOR_GO);
        let pane = desk.start(Agent::Claude, "--allowedTools 'Bash(sh wait.sh)'");
        let (step, dialog) = needing_permission(Agent::Claude);
        room.claude.host([shell("sh wait.sh"), step]);
        opens_when_busy(&pane, dialog, "send-keys");
        desk.bridge(&["message", &pane, PAYLOAD]).exits(0);
        desk.awaits(&pane, "dialog");
        assert!(!room.world.project.join("RAN").exists());
    });
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn a_busy_agent_queues_a_message() {
    isolated(|| {
        let room = Room::new();
        let desk = Desk::new(&room);
        // Told the terminal's colours, Codex draws another kind of box.
        desk.tmux.run(&["set", "-g", "window-style", "fg=#dddddd,bg=#101010"]);
        for (agent, flags) in
            [(Agent::Claude, "--allowedTools Bash"), (Agent::Codex, "--no-alt-screen")]
        {
            let (pane, model) = (desk.start(agent, flags), room.model(agent));
            model.host([shell(WAIT_FOR_GO), say("Done."), say("Done.")]);
            desk.submits(&pane, "go on");
            desk.awaits(&pane, "busy");
            for body in ["First.", "Second."] {
                desk.bridge(&["message", &pane, body]).exits(0);
            }
            put(&room.world.project.join("go"), "");
            desk.sees(&pane, "Done.");
            desk.awaits(&pane, "ready");
            let call = model.last_call(Caller::Host);
            assert!(call.mentions("%0] First.") && call.mentions("%0] Second."));
            std::fs::remove_file(room.world.project.join("go")).unwrap();
        }
    });
}
