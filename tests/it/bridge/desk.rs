//! A tmux server with agents in its windows, and a pane `%0` from which Selfdex is called.

use std::fs;

use selfdex::sys::text::shell_word;
use serde_json::json;

use crate::support::codex;
use crate::support::model::Model;
use crate::support::tmux::Tmux;
use crate::support::world::{Said, World, eventually, put, put_script};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Agent {
    Claude,
    Codex,
}

impl Agent {
    pub const BOTH: [Self; 2] = [Self::Claude, Self::Codex];
}

/// A world, and a model for each agent.
pub struct Room {
    pub world: World,
    pub claude: Model,
    pub codex: Model,
}

pub struct Desk<'a> {
    world: &'a World,
    pub tmux: Tmux<'a>,
}

impl Room {
    pub fn without_agents(mut world: World) -> Self {
        world.env.insert("SHELL", "/bin/sh".into());
        Self { world, claude: Model::start(), codex: Model::start() }
    }

    /// Both agents are past their first-run questions.
    pub fn new() -> Self {
        let mut room = Self::without_agents(World::new());
        room.world.add_claude(&room.claude);
        let home = room.world.dir.join("home");
        codex::write_config(&home.join(".codex"), &room.codex, &room.trust());
        room.world.onboard_claude();
        room
    }

    pub fn trust(&self) -> String {
        format!("[projects.{}]\ntrust_level = 'trusted'\n", json!(self.world.project))
    }

    pub fn model(&self, agent: Agent) -> &Model {
        match agent {
            Agent::Claude => &self.claude,
            Agent::Codex => &self.codex,
        }
    }
}

impl<'a> Desk<'a> {
    /// Selfdex finds a `tmux` that notes each call and runs `before-tmux`, if there is one.
    pub fn new(room: &'a Room) -> Self {
        let (world, dir) = (&room.world, room.world.dir.display());
        let spy = format!(
            "PATH=${{PATH#*:}}\necho \"$*\" >> '{dir}/tmux-calls'\n\
             if [ -e '{dir}/before-tmux' ]; then sh '{dir}/before-tmux' \"$*\" </dev/null >&2; fi\n\
             exec tmux \"$@\""
        );
        put_script(&world.dir.join("bin/tmux"), &spy);
        let tmux = Tmux::start(world, &["cat"]);
        Self { world, tmux }
    }

    pub fn bridge(&self, args: &[&str]) -> Said {
        self.bridge_under(&[], args)
    }

    /// Runs in `%0`, so that whatever started the tests is none of its ancestors.
    pub fn bridge_under(&self, wrapper: &[&str], args: &[&str]) -> Said {
        let selfdex = [env!("CARGO_BIN_EXE_selfdex"), "--format", "json", "bridge"];
        let words = [wrapper, &selfdex, args].concat();
        let command = Vec::from_iter(words.into_iter().map(shell_word)).join(" ");
        let scratch = tempfile::tempdir_in(&self.world.dir).unwrap();
        let (dir, out) = (self.world.dir.display(), scratch.path().display());
        let script = format!(
            "PATH='{dir}/bin':$PATH {command} >'{out}/out' 2>'{out}/err'\necho $? >'{out}/code'\nexec cat"
        );
        let file = scratch.path().join("script");
        put(&file, &script);
        self.tmux.run(&["respawn-pane", "-k", "-t", "%0", "sh", file.to_str().unwrap()]);
        let read = |name| fs::read_to_string(scratch.path().join(name)).unwrap_or_default();
        eventually("the bridge's answer", || read("code").ends_with('\n'));
        Said {
            code: read("code").trim().parse().unwrap(),
            stdout: read("out"),
            stderr: read("err"),
        }
    }

    /// Types a command into the shell of a new window, and returns its pane.
    pub fn launch(&self, command: &str) -> String {
        let window =
            ["new-window", "-d", "-P", "-F", "#{pane_id}", "env", "PS1=sh> ", "bash", "--norc"];
        let pane = self.tmux.run(&window).trim().to_owned();
        self.sees(&pane, "sh>");
        self.submits(&pane, command);
        pane
    }

    pub fn start(&self, agent: Agent, flags: &str) -> String {
        let pane = self.launch(&match agent {
            Agent::Claude => format!("claude --permission-mode default {flags}"),
            Agent::Codex => format!("codex --no-daemon {flags}"),
        });
        self.awaits(&pane, "ready");
        pane
    }

    #[track_caller]
    pub fn awaits(&self, pane: &str, state: &str) {
        self.until(pane, state, || {
            let panes = self.bridge(&["list"]).exits(0).at("/panes");
            (panes.as_array().unwrap().iter())
                .any(|listed| listed["id"] == pane && listed["state"] == state)
        });
    }

    #[track_caller]
    pub fn sees(&self, pane: &str, text: &str) -> String {
        self.until(pane, text, || self.screen(pane).contains(text));
        self.screen(pane)
    }

    #[track_caller]
    fn until(&self, pane: &str, what: &str, mut happened: impl FnMut() -> bool) {
        for _ in 0..400 {
            if happened() {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(150));
        }
        panic!("{pane} never got to {what:?}:\n{}", self.screen(pane));
    }

    pub fn screen(&self, pane: &str) -> String {
        self.tmux.run(&["capture-pane", "-p", "-J", "-t", pane])
    }

    pub fn types(&self, pane: &str, text: &str) {
        self.tmux.run(&["set-buffer", "--", text, ";", "paste-buffer", "-p", "-d", "-t", pane]);
    }

    pub fn presses(&self, pane: &str, key: &str) {
        self.tmux.run(&["send-keys", "-t", pane, key]);
    }

    pub fn submits(&self, pane: &str, text: &str) {
        self.types(pane, text);
        self.presses(pane, "Enter");
    }

    /// Selfdex has asked tmux for things, and never for a paste or a key.
    #[track_caller]
    pub fn pressed_nothing(&self) {
        let calls = fs::read_to_string(self.world.dir.join("tmux-calls")).unwrap();
        assert!(
            calls.contains("list-panes") && !calls.contains("-buffer") && !calls.contains("send-"),
            "{calls}"
        );
    }
}

#[track_caller]
pub fn refused(said: Said, status: i32, code: &str) -> Said {
    let said = said.exits(status);
    assert_eq!(said.string("/code"), code, "{}", said.stderr);
    said
}
