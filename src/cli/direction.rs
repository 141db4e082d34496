//! `selfdex direction`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::Session;
use super::output::Format;
use crate::plan::{self, ProjectChoice, Request, Terms};
use crate::run::Answer;
use crate::view::{self, Page};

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

#[derive(Serialize)]
struct Brief {
    prompt: String,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let request = Request {
            project: match (self.project_root, self.project_id) {
                (_, Some(id)) => ProjectChoice::Registered(id),
                (dir, None) => dir.map(ProjectChoice::Dir).unwrap_or_default(),
            },
            terms: Terms {
                agent: self.agent,
                model: self.model,
                timeout: self.timeout,
                ..Terms::default()
            },
            ..Request::default()
        };
        // A person is an agent only by pasting the brief somewhere.
        if self.prompt || request.terms.agent.as_deref() == Some("manual") {
            let prompt = plan::direction_prompt(&session.context, &request)?;
            match session.out.format {
                Format::Json => session.out.answer(&Brief { prompt }, &Page::default())?,
                _ => session.out.raw(&prompt)?,
            }
        } else {
            let outlook = plan::outlook(&session.context, &request, &mut |activity| {
                session.meter.follow(activity)
            })?;
            session.meter.finish();
            session.out.answer(&outlook, &view::outlook(&outlook))?;
        }
        Ok(Answer::Yes)
    }
}
