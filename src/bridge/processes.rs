//! Which agent is in the foreground of each terminal. This asks `ps`, since a pane's title and its
//! child processes still show an agent that is suspended.

use std::collections::HashMap;

use anyhow::Result;

use super::mux::{self, Pane};
use crate::contract::keywords;
use crate::store::Context;

const COLUMNS: [&str; 7] = ["pid=", "ppid=", "pgid=", "tpgid=", "stat=", "tty=", "comm="];
const MAX_ANCESTORS: usize = 64;

keywords! {
    /// An agent whose input box the bridge can recognise.
    pub enum AgentProgram {
        Claude = "claude",
        Codex = "codex",
    }
}

pub struct Process {
    pid: u32,
    parent: u32,
    is_foreground: bool,
    is_stopped: bool,
    tty: String,
    pub name: String,
}

pub struct Processes(HashMap<u32, Process>);

impl Process {
    fn parse(line: &str) -> Option<Self> {
        let words = Vec::from_iter(line.split_whitespace());
        let [pid, parent, group, foreground, state, tty, path @ ..] = &words[..] else {
            return None;
        };
        // macOS gives the whole path.
        let path = path.join(" ");
        let name = path.rsplit('/').next()?.trim_end_matches(".exe");
        (!state.starts_with('Z')).then_some(Self {
            pid: pid.parse().ok()?,
            parent: parent.parse().ok()?,
            is_foreground: group == foreground,
            is_stopped: state.starts_with(['T', 't']),
            tty: (*tty).to_owned(),
            name: name.to_owned(),
        })
    }

    pub fn program(&self) -> Option<AgentProgram> {
        self.name.parse().ok()
    }

    pub fn is_in(&self, pane: &Pane) -> bool {
        pane.tty.as_ref() == Some(&self.tty)
    }
}

impl Processes {
    pub fn list(context: &Context) -> Result<Self> {
        let columns = COLUMNS.iter().flat_map(|column| ["-o", column]);
        let ps = mux::command("ps", context, None).args(["-A", "-ww"]);
        Ok(Self::parse(&mux::stdout_of("ps", ps.args(columns))?))
    }

    fn parse(table: &str) -> Self {
        let processes = table.lines().filter_map(Process::parse);
        Self(processes.map(|process| (process.pid, process)).collect())
    }

    /// The agent that receives what is typed in the pane, and its pid. If one agent runs another,
    /// this is the outer one.
    pub fn agent_in(&self, pane: &Pane) -> Option<(AgentProgram, u32)> {
        let agents = self.agents_of(pane);
        let listening = agents.filter(|agent| agent.is_foreground && !agent.is_stopped);
        let outer = listening.min_by_key(|agent| (self.ancestry(agent.pid).count(), agent.pid))?;
        Some((outer.program()?, outer.pid))
    }

    pub fn has_suspended_agent(&self, pane: &Pane) -> bool {
        self.agents_of(pane).any(|agent| agent.is_stopped)
    }

    /// This process and then its ancestors, the nearest first.
    pub fn own_ancestry(&self) -> impl Iterator<Item = &Process> {
        self.ancestry(std::process::id())
    }

    fn ancestry(&self, pid: u32) -> impl Iterator<Item = &Process> {
        std::iter::successors(self.0.get(&pid), |process| self.0.get(&process.parent))
            .take(MAX_ANCESTORS)
    }

    fn agents_of(&self, pane: &Pane) -> impl Iterator<Item = &Process> {
        (self.0.values()).filter(|process| process.is_in(pane) && process.program().is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_running_agent_in_the_foreground_has_the_pane() {
        let processes = Processes::parse(
            "10 1 10 11 Ss pts/1 bash\n11 10 11 11 Sl+ pts/1 node\n12 11 11 11 Sl+ pts/1 codex\n\
             20 1 20 20 Ss+ pts/2 bash\n21 20 21 20 T pts/2 claude\n\
             31 1 31 31 S+ ttys003 /Users/a b/.local/bin/claude\n30 31 31 31 S+ ttys003 codex\n\
             40 1 40 40 Ss+ pts/4 bash\n41 40 41 40 Sl pts/4 codex\n42 40 40 40 Z+ pts/4 claude\n\
             50 1 50 50 Tsl+ pts/5 claude\n60 1 60 60 Ss+ pts/6 not codex\n",
        );
        for (tty, agent, suspended) in [
            ("pts/1", Some((AgentProgram::Codex, 12)), false),
            ("pts/2", None, true),
            ("ttys003", Some((AgentProgram::Claude, 31)), false),
            ("pts/4", None, false),
            ("pts/5", None, true),
            ("pts/6", None, false),
        ] {
            let pane = Pane { tty: Some(tty.to_owned()), ..Pane::default() };
            assert_eq!(processes.agent_in(&pane), agent, "{tty}");
            assert_eq!(processes.has_suspended_agent(&pane), suspended, "{tty}");
        }
    }
}
