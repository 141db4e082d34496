//! Who is calling, and from which pane.
//!
//! Codex runs every session's commands under one shared server, with the environment of the session
//! that started it. So the pane is read from the process table, and never from an agent's environment.

use anyhow::Result;
use serde::Serialize;

use super::processes::Process;
use super::{AgentProgram, Bridge, Occupant, Pane, Reason, State, message};
use crate::sys::Env;

const MAX_ANCESTORS: usize = 12;

#[derive(Debug, Clone, Serialize)]
pub struct Caller {
    #[serde(flatten)]
    pub occupant: Occupant,
    /// The name in the header of its messages. Nothing proves it.
    pub sender: String,
}

/// The pane that the caller claims to be in, from the variables that cmux-bridge uses for that.
pub fn claim_in(env: &Env) -> Result<Option<String>> {
    const NAMES: [&str; 2] = ["CMUX_BRIDGE_SELF_WORKSPACE", "CMUX_BRIDGE_SELF_SURFACE"];
    match NAMES.map(|name| env.get(name)) {
        [None, None] => Ok(None),
        [Some(_), Some(surface)] => Ok(Some(surface.to_string_lossy().into_owned())),
        _ => Err(Reason::BadSetting.because(
            format!("only one of {} is set", NAMES.join(" and ")),
            "Set both or neither.",
        )),
    }
}

impl Bridge<'_> {
    pub fn caller(&self) -> Result<Caller> {
        Ok(Caller { sender: self.sender()?, occupant: self.occupant(self.own_pane()?) })
    }

    pub(super) fn own_pane(&self) -> Result<&Pane> {
        let mut possible = self.possible_panes();
        if let Some(claim) = &self.claim {
            let id = self.mux.canonical(claim)?;
            let id = id.as_ref().unwrap_or(claim);
            possible.retain(|pane| pane.id == *id);
        }
        let is_own_without_tty =
            |pane: &&Pane| Some(&*pane.id) == self.mux.inherited_pane() && pane.tty.is_none();
        let cause = match (&possible[..], &self.claim) {
            ([pane], _) => return Ok(pane),
            (_, Some(claim)) => format!("this does not run in the pane {claim:?}"),
            ([], None) if let Some(pane) = self.panes.iter().find(is_own_without_tty) => {
                return Err(State::NoAgent.refusal(pane));
            }
            ([], None) => "no pane is known to be the one that this runs in".to_owned(),
            (several, None) => format!("this could run in any of {}", super::target::ids(several)),
        };
        Err(Reason::UnknownSelf
            .because(cause, "Name your own pane with `--from`, or start Codex with `--no-daemon`."))
    }

    fn possible_panes(&self) -> Vec<&Pane> {
        let ancestry = || self.processes.own_ancestry();
        let agent = ancestry().find(|process| process.program().is_some());
        // An agent's ancestors are ignored, since Codex's shared server is a child of the first
        // session, in another pane.
        let candidates = agent.map_or_else(|| Vec::from_iter(ancestry()), |agent| vec![agent]);
        let pane_of = |process: &&Process| self.panes.iter().find(|pane| process.is_in(pane));
        if let Some(pane) = candidates.iter().find_map(pane_of) {
            return vec![pane];
        }
        let in_codex = self.context.env.get("CODEX_THREAD_ID").is_some();
        let program = agent.map_or(in_codex.then_some(AgentProgram::Codex), Process::program);
        let could_be = |pane: &&Pane| match program {
            Some(_) => self.occupant(pane).agent == program,
            None => self.claim.is_some() || self.mux.inherited_pane() == Some(&pane.id),
        };
        self.panes.iter().filter(could_be).collect()
    }

    /// The sender's name, from the same sources as in cmux-bridge, and in the same order.
    fn sender(&self) -> Result<String> {
        let var = |name: &str| Some(self.context.env.get(name)?.to_string_lossy().into_owned());
        let ancestor = || {
            let ancestors = self.processes.own_ancestry().skip(1);
            (ancestors.take(MAX_ANCESTORS)).find_map(|ancestor| match ancestor.name.as_str() {
                "claude" => Some("claude-code".to_owned()),
                "codex" | "devin" | "cursor-agent" => Some(ancestor.name.clone()),
                _ => None,
            })
        };
        let claude = var("CLAUDECODE");
        let name = var("CMUX_AGENT_NAME")
            .or_else(|| (claude.as_deref() == Some("1")).then(|| "claude-code".to_owned()))
            .or_else(|| var("CODEX_THREAD_ID").map(|_| "codex".to_owned()))
            .or_else(|| claude.is_none().then(ancestor).flatten())
            .or_else(|| var("USER").or_else(|| var("LOGNAME")))
            .unwrap_or_else(|| "user".to_owned());
        if !message::is_name(&name) {
            return Err(Reason::BadSender.because(
                format!("{name:?} cannot be a sender's name"),
                format!("Set CMUX_AGENT_NAME to {}.", message::NAME),
            ));
        }
        Ok(name)
    }
}
