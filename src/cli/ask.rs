//! `selfdex ask`

use std::io::Read;
use std::time::Duration;

use anyhow::Result;

use super::Session;
use crate::contract::Effort;
use crate::job::{self, Choice, Question, Request};
use crate::run::Answer;
use crate::sys::Hint;

/// Have an agent investigate a question about this project. It changes nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex ask why does the import drop the last row\n  \
    selfdex ask --resume and what would a fix look like\n  selfdex ask --background - < question.md")]
pub struct Args {
    /// The question, or `-` to read it from stdin
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    /// Go on from this project's last question, or from the one with this id
    #[arg(long, value_name = "ID", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    resume: Option<String>,
    /// Start a new conversation, which is the default
    #[arg(long, conflicts_with = "resume")]
    fresh: bool,
    /// Who answers [default: the explorer in config.toml, else codex]
    #[arg(long)]
    agent: Option<String>,
    #[command(flatten)]
    how: How,
}

/// The flags that `review` and `ask` share.
#[derive(clap::Args)]
pub struct How {
    /// The model [default: the one in config.toml, else the agent's own]
    #[arg(long)]
    model: Option<String>,
    /// The effort: low, medium, high, xhigh, max or ultra [default: the role's]
    #[arg(long)]
    effort: Option<Effort>,
    /// The deadline for each turn of an agent [default: 30m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// Return once it has started, and go on in the background
    #[arg(long)]
    pub background: bool,
    /// Wait for the answer, which is the default
    #[arg(long, conflicts_with = "background")]
    wait: bool,
}

impl How {
    pub fn choice(&self, agents: impl IntoIterator<Item = String>) -> Choice {
        Choice {
            agents: agents.into_iter().collect(),
            model: self.model.clone(),
            effort: self.effort,
        }
    }

    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(job::DEFAULT_TIMEOUT)
    }
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let (context, checkout) = (&session.context, session.checkout()?);
        let mut text = self.words.join(" ");
        if text == "-" {
            let mut bytes = Vec::new();
            (std::io::stdin().take(1 << 20).read_to_end(&mut bytes))
                .hint("Give the question as arguments.")?;
            text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        }
        let (choice, resume) = (self.how.choice(self.agent), self.resume.as_deref());
        let question =
            Question::new(context, &checkout, text, &choice, resume, self.how.timeout())?;
        session.do_job(&checkout, Request::Ask(question), self.how.background)
    }
}
