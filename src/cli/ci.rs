//! `selfdex ci`

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::Session;
use crate::gate;
use crate::github::{Check, CiState, CiTimeout, Client, Remote, Unknown, Watch};
use crate::run::{Answer, NextStep, Phase, Progress, Run, Status, Step, Update};
use crate::sys::{ObjectId, Problem, Repo};
use crate::view::{self, Page};

/// Say whether CI is green for a run's pushed commit, or for any commit on GitHub
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex ci 3fa9 --wait 10m\n  selfdex ci --repo acme/app --sha 5e1f09c\n  selfdex ci"
)]
pub struct Args {
    /// The contract's id, or the start of it [default: the run here that was pushed, else the commit that is checked out]
    #[arg(conflicts_with_all = ["repo", "sha"])]
    id: Option<String>,
    /// The repository, as OWNER/NAME or HOST/OWNER/NAME [default: this clone's]
    #[arg(long, value_name = "O/R", requires = "sha")]
    repo: Option<String>,
    /// The commit's id, or the start of it
    #[arg(long, value_parser = hex)]
    sha: Option<String>,
    /// Wait this long at most for a result, in place of looking once
    #[arg(long, value_name = "TIME", num_args = 0..=1, default_missing_value = "30m", value_parser = humantime::parse_duration)]
    wait: Option<Duration>,
}

fn hex(text: &str) -> Result<String, &'static str> {
    let valid = (4..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    valid
        .then(|| text.to_ascii_lowercase())
        .ok_or("give a commit's id, as `git rev-parse HEAD` prints it")
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let context = &session.context;
        let timeout = CiTimeout::new(self.wait.unwrap_or_default(), &context.env)?;
        let is_pushed = |run: &Run| run.state.stage.phase() == Phase::Pushed;
        let run = match &self.id {
            Some(id) => Some(session.find(id)?),
            None if self.sha.is_none() => session.open_run(None, is_pushed).ok().filter(is_pushed),
            None => None,
        };
        if let Some(run) = run {
            let mut followed = gate::follow(context, &run, timeout, &session.meter)?;
            if let Some(wait) =
                self.wait.filter(|wait| !wait.is_zero() && *wait != gate::DEFAULT_WAIT)
            {
                // The next command ends in `--wait`, and this is its value.
                let time = format!("{}s", wait.as_secs());
                followed.report = followed.report.keeping(&time, &[NextStep::Ci]);
            }
            session.meter.finish();
            session.out.answer(&followed, &view::outcome(&followed.report))?;
            return Ok(match followed.ci.state {
                CiState::Absent if followed.report.status == Status::Open => Answer::Waiting,
                CiState::Absent => Answer::Yes,
                CiState::Unknown if !followed.is_on_github => Answer::Yes,
                state => answer(state),
            });
        }

        let client = Client::new(self.remote(session)?, &context.env, &context.stop)?;
        let repository = client.remote.to_string();
        let commit = match &self.sha {
            Some(sha) => match ObjectId::try_from(sha.clone()).or_else(|_| client.resolve(sha)) {
                Ok(commit) => commit,
                Err(error) => return unresolved(session, &repository, error.reason()?),
            },
            None => (here()?.commit_at("HEAD")?)
                .ok_or_else(|| Problem::new("nothing is committed here", NAME_THEM))?,
        };
        if self.wait.is_some() {
            let what = format!("{repository} at {}", commit.short());
            session.meter.report(Update::Step(Step::Ci, what));
        }
        let watch = Watch {
            commit: &commit,
            age: None,
            has_started: false,
            base: None,
            likely_cause: "The repository may have none, or run it only on pull requests.",
            timeout,
        };
        let ci =
            client.watch(&watch, |line| session.meter.report(Update::Doing(line.to_owned())))?;

        session.meter.finish();
        let looked = view::Looked { repository: &repository, ci: &ci };
        session.out.answer(&looked, &view::ci(&repository, &ci))?;
        Ok(answer(ci.state))
    }

    fn remote(&self, session: &Session) -> Result<Remote> {
        let env = &session.context.env;
        let found = match &self.repo {
            Some(name) => Remote::from_name(name, env).ok_or_else(|| {
                Problem::new(format!("{name:?} names no repository"), "Write it as OWNER/NAME.")
            }),
            None => Remote::of(&here()?, env)?
                .ok_or_else(|| Problem::new("this clone has no remote on GitHub", NAME_THEM)),
        };
        Ok(found?)
    }
}

/// GitHub did not say which commit a short id means, which is as `unknown` as any other refusal.
fn unresolved(session: &Session, repository: &str, why: Unknown) -> Result<Answer> {
    #[derive(Serialize)]
    struct Unresolved<'a> {
        repository: &'a str,
        state: CiState,
        commit: Option<ObjectId>,
        summary: &'a str,
        checks: [Check; 0],
    }
    let (state, summary) = (CiState::Unknown, &why.summary());
    let page = Page::titled(repository).prose("CI", format!("{state}. {summary}"));
    session
        .out
        .answer(&Unresolved { repository, state, commit: None, summary, checks: [] }, &page)?;
    Ok(answer(state))
}

const NAME_THEM: &str = "Give a run's id, or `--repo OWNER/NAME --sha SHA`.";

fn here() -> Result<Repo> {
    let repo = Repo::discover(Path::new("."))?;
    Ok(repo.ok_or_else(|| Problem::new("this folder is not under git", NAME_THEM))?)
}

fn answer(state: CiState) -> Answer {
    match state {
        CiState::Passed => Answer::Yes,
        CiState::Failed | CiState::Absent => Answer::No,
        CiState::Pending | CiState::Unknown => Answer::Waiting,
    }
}
