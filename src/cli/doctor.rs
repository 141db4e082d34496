//! `selfdex doctor`

use anyhow::{Result, bail};

use super::install::Hosts;
use super::{Session, terminal};
use crate::contract::{Agent, Role};
use crate::install::{self, Diagnosis};
use crate::run::Answer;
use crate::store::Config;
use crate::sys::Problem;
use crate::view::{self, Page};

/// Ask git, Codex and Claude Code whether Selfdex really works here, and say how to fix what does not
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex doctor --format json\n  selfdex doctor --self-test --live"
)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// Instead, show on a copy of the sample that the sandbox holds and the loop completes
    #[arg(long, conflicts_with = "named")]
    self_test: bool,
    /// Also have your real agent and model fix the sample, once you have agreed
    #[arg(long, requires = "self_test")]
    live: bool,
    /// The agent for that [default: your worker]
    #[arg(long, value_name = "AGENT", requires = "live")]
    agent: Option<String>,
    /// Pay the agent without being asked, from a script of your own
    #[arg(long, requires = "live")]
    yes: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let diagnosis = match (self.self_test, self.live) {
            (false, _) => install::doctor(&session.context, &self.hosts.or_found(session))?,
            (true, false) => install::self_test(&session.context, None)?,
            (true, true) => match self.test_live(session)? {
                Some(diagnosis) => diagnosis,
                None => return Ok(Answer::Waiting),
            },
        };
        session.out.answer(&diagnosis, &view::diagnosis(&diagnosis))?;
        Ok(if diagnosis.is_sound() { Answer::Yes } else { Answer::No })
    }

    /// Gives `None` if the person declines.
    fn test_live(&self, session: &Session) -> Result<Option<Diagnosis>> {
        let context = &session.context;
        let config = Config::load(context)?;
        let agent = config.choose(Role::Worker, self.agent.as_deref(), None, None)?.agent;
        if agent == Agent::Manual {
            bail!(Problem::new("`--live` needs an agent", "Name one, as in `--agent codex`."));
        }
        let Ok(channel) = terminal::channel(self.yes, &context.env) else {
            let cause = "`--live` pays an agent, and there is no person to ask";
            bail!(Problem::new(cause, "Run it at your own terminal, or give `--yes` there."));
        };
        let terms = format!(
            "{} fixes and reviews one line of Selfdex's sample, on your account. It is sent no code of yours.",
            agent.name()
        );
        let consent =
            terminal::consent(session, channel, &Page::default().prose("Live", terms), "Go on?")?;
        consent.map(|consent| install::self_test(context, Some((&agent, consent)))).transpose()
    }
}
