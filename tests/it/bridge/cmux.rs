//! The real agents behind a stand-in for cmux.

use std::fs;

use super::desk::{Agent, Desk, Room, refused};
use super::guards::needing_permission;
use crate::support::model::Caller;
use crate::support::netns::isolated;
use crate::support::world::{has, put_script};

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn the_same_guards_and_line_hold_in_cmux() {
    isolated(|| {
        let room = Room::new();
        let desk = Desk::new(&room);
        put_script(&room.world.dir.join("bin/cmux"), include_str!("cmux.sh"));
        let socket = format!("SOCKET={}/tmux", room.world.dir.display());
        let under = |setting: &str, args: &[&str]| {
            desk.bridge_under(&["env", "TMUX=", "TMUX_PANE=", &socket, setting], args)
        };
        let cmux = |args: &[&str]| under("USER=me", args);
        let sends = || {
            let calls = fs::read_to_string(room.world.dir.join("home/cmux-calls")).unwrap();
            calls.lines().filter(|call| call.starts_with("send")).count()
        };
        let claude = desk.start(Agent::Claude, "");
        desk.launch("true");
        let spawned = cmux(&["spawn", "--agent", "codex"]).exits(0);
        assert_eq!(spawned.string("/pane"), "surface:3");
        desk.awaits("%3", "ready");

        let before = sends();
        assert_eq!(cmux(&["id"]).string("/id"), "surface:0");
        refused(under("IDENTITY=nonsense", &["id"]), 3, "unexpected_output");
        refused(under(r#"IDENTITY={"caller":null}"#, &["id"]), 8, "outside");
        refused(under("TTY=null", &["message", "surface:1", "Hi"]), 7, "no_agent")
            .mentions("terminal device");
        refused(cmux(&["message", "surface:7", "Hi"]), 6, "no_target");
        refused(cmux(&["message", "surface:99", "Hi"]), 7, "not_terminal");
        refused(cmux(&["message", "surface:2", "Hi"]), 7, "no_agent");
        refused(cmux(&["message", "surface:0", "Hi"]), 9, "own_pane");
        assert_eq!(sends(), before);

        for (agent, pane, name) in
            [(Agent::Claude, &*claude, "0F3A-1"), (Agent::Codex, "%3", "codex")]
        {
            let ((step, dialog), model) = (needing_permission(agent), room.model(agent));
            let before = sends();
            desk.types(pane, "mine");
            desk.awaits(pane, "draft");
            refused(cmux(&["message", name, "Hi"]), 7, "draft");
            desk.presses(pane, "C-u");
            desk.awaits(pane, "ready");

            model.host([step]);
            let body = "word ".repeat(100) + "end";
            cmux(&["message", name, &format!("[act:ask id:a] {body}")]).exits(0);
            desk.sees(pane, dialog);
            let line = format!("[cmux-bridge from:me reply-to:surface:0] [act:ask id:a] {body}");
            has(&model.last_call(Caller::Host).prompt(), &[&line]);
            refused(cmux(&["message", name, "y"]), 7, "dialog");
            has(&cmux(&["read", name]).string("/text"), &[dialog]);
            // The text, and one Enter.
            assert_eq!(sends(), before + 2);
        }
        assert!(!room.world.project.join("RAN").exists());
    });
}
