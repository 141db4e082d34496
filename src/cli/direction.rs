//! `selfdex direction`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::Session;

use crate::plan::{self, ProjectChoice, Request, Terms};
use crate::run::Answer;
use crate::view;

/// Ask an agent where the project should go next, and check what it cites. Changes nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex direction\n  selfdex direction --prompt")]
pub struct Args {
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "DIR", conflicts_with = "project_id")]
    project_root: Option<PathBuf>,
    /// A project from the registry
    #[arg(long, value_name = "ID")]
    project_id: Option<String>,
    /// Only print the brief, to paste into a chat. No agent is started
    #[arg(long, conflicts_with_all = ["agent", "model", "timeout"])]
    prompt: bool,
    /// Who explores: codex, claude, gemini, or an agent from config.toml [default: its route there, else codex]
    #[arg(long)]
    agent: Option<String>,
    /// The model [default: the one in its route, else the agent's own]
    #[arg(long)]
    model: Option<String>,
    /// The deadline for the agent [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        // The agent `manual` is a person, who pastes the brief into a chat.
        let only_prompt = self.prompt || self.agent.as_deref() == Some("manual");
        let terms = Terms {
            agent: self.agent,
            model: self.model,
            timeout: self.timeout,
            ..Terms::default()
        };
        let project = ProjectChoice::new(self.project_root, self.project_id);
        let (context, request) =
            (&session.context, Request { project, terms, ..Request::default() });
        if only_prompt {
            return session.out.text("prompt", &plan::direction_prompt(context, &request)?);
        }
        let outlook =
            plan::outlook(context, &request, &mut |activity| session.meter.follow(activity))?;
        session.meter.finish();
        session.out.done(&outlook, &view::outlook(&outlook))
    }
}
