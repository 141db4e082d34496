//! Starting an agent in a new pane.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::processes::Processes;
use super::{AgentProgram, Bridge, Placement, Reason, State, deliver, message};
use crate::sys::fs;

#[derive(Debug, Serialize)]
pub struct Launch {
    /// The command line. None of its words needs quoting in a shell.
    pub command: Vec<String>,
    pub dir: PathBuf,
    pub placement: Placement,
    pub title: String,
}

#[derive(Serialize)]
pub struct Spawned {
    #[serde(flatten)]
    pub launch: Launch,
    /// `pane` and `state` are `None` after a dry run.
    pub pane: Option<String>,
    pub state: Option<State>,
}

impl Launch {
    pub fn new(
        agent: AgentProgram,
        model: Option<&str>,
        dir: Option<&Path>,
        placement: Placement,
    ) -> Result<Self> {
        if let Some(model) =
            model.filter(|model| !message::is_name(model) || model.starts_with('-'))
        {
            let cause = format!("{model:?} cannot be a model's name");
            return Err(Reason::BadSetting.because(cause, format!("Use {}.", message::NAME)));
        }
        let dir = fs::resolve(dir.unwrap_or(Path::new(".")))?;
        if !dir.is_dir() {
            return Err(Reason::BadSetting.because(
                format!("{} is not a folder", dir.display()),
                "Name the folder in which the agent is to work.",
            ));
        }
        let mut command = vec![agent.as_str()];
        // Under Codex's shared server, commands could not tell which pane they are in.
        command.extend((agent == AgentProgram::Codex).then_some("--no-daemon"));
        command.extend(model.into_iter().flat_map(|model| ["--model", model]));
        Ok(Self {
            command: command.into_iter().map(str::to_owned).collect(),
            dir,
            placement,
            title: format!("{agent}:{}", model.unwrap_or("default")),
        })
    }
}

impl Bridge<'_> {
    /// Waits a while for the agent's input box, so that a message can follow at once.
    pub fn spawn(&self, launch: Launch) -> Result<Spawned> {
        let program = &launch.command[0];
        if self.context.env.find_program(program).is_none() {
            let cause = format!("{program} is not on PATH");
            return Err(Reason::BadSetting.because(cause, "Install it, or start the other agent."));
        }
        let id = self.mux.open(self.own_pane()?, &launch)?;
        let mut state = None;
        deliver::until(|| {
            let pane = self.mux.panes()?.into_iter().find(|pane| pane.id == id);
            let Some(pane) = pane else {
                // cmux lists a new surface a moment late.
                return Ok(state.take().is_some());
            };
            state = Some(self.state(&pane, &Processes::list(self.context)?)?.0);
            Ok(state == Some(State::Ready))
        })?;
        if state.is_none() {
            return Err(Reason::MultiplexerFailed.because(
                format!("{program} ended as soon as it had started"),
                format!("Run `{}` in a terminal to see why.", launch.command.join(" ")),
            ));
        }
        Ok(Spawned { launch, pane: Some(id), state })
    }
}
