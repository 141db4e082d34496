//! The tmux backend. tmux runs one client's commands without interruption, so checking a pane and
//! pressing a key can be one step.

use std::collections::HashSet;

use anyhow::Result;

use super::Launch;
use super::mux::{self, Mux, Pane, Placement};
use super::screen::{Cursor, Screen};
use crate::store::Context;
use crate::sys::Cmd;

/// Agents overwrite a pane's title, so the one that `spawn` gives is kept in an option.
const TITLE_OPTION: &str = "@selfdex_title";
/// A dead pane still names its terminal, which the next new pane takes over.
const PANE: &str = "#{pane_id}\t#{?pane_dead,,#{pane_tty}}\t#{session_name}:#{window_index}.#{pane_index}\t\
    #{?@selfdex_title,#{@selfdex_title},#{pane_title}}";
/// A format whose value changes when a dialog opens, the agent exits, or keys would go elsewhere.
const STAMP: &str = "#{cursor_x} #{cursor_y} #{cursor_flag} \
    #{pane_in_mode}#{pane_synchronized}#{pane_input_off} #{pane_current_command}";
const CHANGED: &str = "changed";

pub struct Tmux<'a> {
    context: &'a Context,
    server: &'a str,
}

impl<'a> Tmux<'a> {
    /// `$TMUX` is `socket,pid,session`.
    pub fn detect(context: &'a Context) -> Option<Self> {
        let (server, _session) = context.env.get("TMUX")?.to_str()?.rsplit_once(',')?;
        Some(Self { context, server })
    }

    fn command(&self) -> Cmd {
        mux::command("tmux", self.context, None).arg("-u")
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        mux::stdout_of("tmux", self.command().args(args))
    }

    fn if_unchanged(command: Cmd, pane: &Pane, seen: &Screen, then: &str) -> Result<bool> {
        let stamp = (seen.stamp.replace('#', "##").replace(',', "#,")).replace('}', "#}");
        let command = command
            .args(["if-shell", "-F", "-t", &pane.id])
            .arg(format!("#{{==:{STAMP},{stamp}}}"))
            .args([then, &format!("display-message -p {CHANGED}")]);
        Ok(mux::stdout_of("tmux", command)?.trim() != CHANGED)
    }
}

impl Mux for Tmux<'_> {
    fn server(&self) -> &str {
        self.server
    }

    fn panes(&self) -> Result<Vec<Pane>> {
        let printed = self.run(&["list-panes", "-a", "-F", PANE])?;
        let panes: Option<Vec<Pane>> = printed.lines().map(pane).collect();
        let mut panes = panes.ok_or_else(|| mux::unexpected("tmux", &printed))?;
        // A window that is linked into two sessions is listed twice.
        let mut seen = HashSet::new();
        panes.retain(|pane| seen.insert(pane.id.clone()));
        Ok(panes)
    }

    fn inherited_pane(&self) -> Option<&str> {
        self.context.env.get("TMUX_PANE")?.to_str()
    }

    fn can_paste(&self) -> bool {
        true
    }

    fn screen(&self, pane: &Pane) -> Result<Screen> {
        let stamp = ["display-message", "-p", "-t", &pane.id, STAMP, ";"];
        let capture = ["capture-pane", "-p", "-e", "-t", &pane.id];
        let printed = self.run(&[&stamp[..], &capture].concat())?;
        screen(&printed).ok_or_else(|| mux::unexpected("tmux", &printed))
    }

    fn read(&self, pane: &Pane, lines: u16) -> Result<String> {
        let start = format!("-{lines}");
        self.run(&["capture-pane", "-p", "-J", "-S", &start, "-t", &pane.id])
    }

    fn insert(&self, pane: &Pane, seen: &Screen, text: &str) -> Result<bool> {
        // The text goes through stdin, so that tmux never parses it.
        let buffer = format!("selfdex-{}", std::process::id());
        let load = ["load-buffer", "-b", &buffer, "-", ";"];
        let paste = format!("paste-buffer -p -d -b {buffer} -t '{}'", pane.id);
        let pasted = Self::if_unchanged(self.command().args(load).input(text), pane, seen, &paste)?;
        if !pasted {
            self.run(&["delete-buffer", "-b", &buffer])?;
        }
        Ok(pasted)
    }

    fn enter(&self, pane: &Pane, seen: &Screen) -> Result<bool> {
        let press = format!("send-keys -t '{}' Enter", pane.id);
        Self::if_unchanged(self.command(), pane, seen, &press)
    }

    fn open(&self, beside: &Pane, launch: &Launch) -> Result<String> {
        let (how, at) = match launch.placement {
            Placement::Pane => (["split-window", "-h"], beside.id.clone()),
            Placement::Tab => {
                let window = ["display-message", "-p", "-t", &beside.id, "#{window_id}"];
                (["new-window", "-a"], self.run(&window)?.trim().to_owned())
            }
        };
        // The pane starts in the client's folder. `-c` would expand `#(command)` in a folder's name.
        let command = mux::command("tmux", self.context, Some(&launch.dir))
            .args(how)
            .args(["-d", "-t", &at, "-P", "-F", "#{pane_id}", "--"])
            .args(&launch.command);
        let printed = mux::stdout_of("tmux", command)?;
        let id = printed.trim();
        if !is_id(id) {
            return Err(mux::unexpected("tmux", &printed));
        }
        // This fails if the agent has ended already, which the caller finds out and reports.
        let _ = self.run(&["set-option", "-p", "-t", id, TITLE_OPTION, &launch.title]);
        Ok(id.to_owned())
    }
}

fn is_id(word: &str) -> bool {
    (word.strip_prefix('%')).is_some_and(|number| number.parse::<u32>().is_ok())
}

fn pane(line: &str) -> Option<Pane> {
    let [id, tty, place, title] = Vec::from_iter(line.splitn(4, '\t'))[..] else {
        return None;
    };
    is_id(id).then(|| Pane {
        id: id.to_owned(),
        place: place.to_owned(),
        title: title.to_owned(),
        tty: tty.strip_prefix("/dev/").map(str::to_owned),
        is_terminal: !tty.is_empty(),
    })
}

fn screen(printed: &str) -> Option<Screen> {
    let (stamp, rows) = printed.split_once('\n')?;
    let [column, row, shown, modes, _] = Vec::from_iter(stamp.splitn(5, ' '))[..] else {
        return None;
    };
    let cursor =
        Cursor { column: column.parse().ok()?, row: row.parse().ok()?, is_shown: shown == "1" };
    let mut screen = Screen::new(rows, Some(cursor));
    screen.stamp = stamp.to_owned();
    screen.is_held = modes != "000";
    Some(screen)
}
