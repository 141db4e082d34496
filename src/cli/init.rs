//! `selfdex init`

use std::path::PathBuf;

use anyhow::Result;

use super::grants::GrantFlags;
use super::{Session, terminal};
use crate::contract::{Channel, Consent, Finding, Grants, Via};
use crate::init::{self, Question, Request};
use crate::plan::ProjectChoice;
use crate::run::Answer;
use crate::sys::{Problem, text};
use crate::view;

/// Find the project's setup and checks, try them in the sandbox, and write .selfdex.toml
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex init\n  selfdex init --port 5432 --pass-env DATABASE_URL"
)]
pub struct Args {
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    project_root: Option<PathBuf>,
    /// A command that prepares a fresh tree, in place of the detected ones ('' for none)
    #[arg(long, value_name = "CMD")]
    setup: Vec<String>,
    /// A command that must pass, in place of the detected ones ('' for none)
    #[arg(long = "check", value_name = "CMD")]
    checks: Vec<String>,
    /// Go on although no full sandbox starts here
    #[arg(long, value_name = "unconfined", value_parser = ["unconfined"], hide_possible_values = true)]
    allow: Option<String>,
    /// Give what the file asks for, and run a setup that fails in the sandbox as you. It adds no grant
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    grants: GrantFlags,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let request = Request {
            project: ProjectChoice::new(self.project_root, None),
            setup: self.setup,
            checks: self.checks,
            grants: Grants::from(self.grants),
            allows_unconfined: self.allow.is_some(),
        };
        if request.allows_unconfined || !request.grants.is_empty() {
            Channel::open(Via::Flag, &session.context.env).map_err(nobody_to_ask)?;
        }
        let channel = terminal::channel(self.yes, &session.context.env);
        let outcome = init::init(&session.context, &request, &session.meter, &mut |question| {
            agreed(session, &channel, &question)
        })?;
        session.meter.finish();
        session.out.answer(&outcome, &view::trial(&outcome))?;
        Ok(if outcome.passed { Answer::Yes } else { Answer::No })
    }
}

fn agreed(
    session: &Session,
    channel: &Result<Channel, Finding>,
    question: &Question<'_>,
) -> Result<Option<Consent>> {
    let channel = match (channel, question) {
        (Err(refusal), Question::GrantsOfTheFile(_)) => {
            return Err(nobody_to_ask(refusal.clone()).into());
        }
        (Err(_), _) => return Ok(None),
        // The project's own output suggested this grant, so only a person who reads it can give it.
        (Ok(channel), Question::Grant(..)) if channel.is_flag() => return Ok(None),
        (Ok(channel), _) => *channel,
    };
    if !channel.is_flag() {
        terminal::forget_typeahead();
    }
    let ask = |page, words: &str| terminal::consent(session, channel, &page, words);
    match question {
        Question::GrantsOfTheFile(terms) => {
            ask(view::trial_terms(terms), "Try these, with the grants that the file asks for?")
        }
        Question::SetupAsTheUser(failed) => {
            ask(view::tried(failed), "Run setup again as you, outside the sandbox?")
        }
        Question::Grant(failed, need) => {
            let flag = text::one_line(&need.grant.flag());
            ask(view::tried(failed), &format!("Grant `{flag}`, and try again?"))
        }
    }
}

fn nobody_to_ask(_: Finding) -> Problem {
    Problem::new(
        "only a person can give a grant, even one that .selfdex.toml has, and nobody can be asked here",
        "Run `selfdex init` in your own terminal, or with `--yes` in a script of your own.",
    )
}
