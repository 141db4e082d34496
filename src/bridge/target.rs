//! Finding the one pane that a name means.

use anyhow::Result;

use super::{AgentProgram, Bridge, Occupant, Pane, Reason};

impl Bridge<'_> {
    /// Finds a pane by its id, or else by its title or agent. If several match, the caller's own
    /// pane is left out.
    pub fn find(&self, name: &str) -> Result<Occupant> {
        let by_id = |id: &str| self.panes.iter().find(|pane| pane.id == id);
        let mut found = match by_id(name) {
            Some(pane) => vec![pane],
            None => Vec::from_iter(self.panes.iter().filter(|pane| self.matches_name(pane, name))),
        };
        if found.is_empty() {
            found.extend(self.mux.canonical(name)?.and_then(|id| by_id(&id)));
        }
        if found.len() > 1
            && let Ok(own) = self.own_pane()
        {
            found.retain(|pane| pane.id != own.id);
        }
        match found[..] {
            [pane] => Ok(self.occupant(pane)),
            [] => Err(Reason::NoTarget.because(
                format!("no pane has the id, title or agent {name:?}"),
                "`selfdex bridge list` shows the panes.",
            )),
            _ => Err(Reason::AmbiguousTarget.because(
                format!("{name:?} could mean any of {}", ids(&found)),
                "Name one by its id.",
            )),
        }
    }

    fn matches_name(&self, pane: &Pane, name: &str) -> bool {
        // An agent puts a changing status symbol before its title.
        let bare = pane.title.trim_start_matches(|c: char| !c.is_alphanumeric());
        let agent: &[&str] = match self.processes.agent_in(pane) {
            Some((AgentProgram::Claude, _)) => &["claude", "claude-code"],
            Some((AgentProgram::Codex, _)) => &["codex"],
            None => &[],
        };
        let mut names = [&pane.title, bare].into_iter().chain(agent.iter().copied());
        !name.is_empty() && names.any(|known| known.to_lowercase() == name.to_lowercase())
    }
}

pub fn ids(panes: &[&Pane]) -> String {
    let described = |pane: &&Pane| format!("{} ({})", pane.id, pane.place);
    Vec::from_iter(panes.iter().map(described)).join(", ")
}
