//! `selfdex gate`

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::{Session, terminal};
use crate::contract::{Attempt, Channel, Code, Consent, Finding, Via};
use crate::gate::{self, Proposal, Question, Request};
use crate::run::{Answer, LockedRun, NextStep, Report};
use crate::sys::text;
use crate::verify::ChangedFile;
use crate::view::{self, Page};

/// Show the verified change and its evidence, ask, and commit exactly that to a branch
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex gate 3fa9\n  selfdex gate 3fa9 -m \"fix: count removed lines\" --merge\n  selfdex gate 3fa9 --pr"
)]
pub struct Args {
    /// The contract's id, or the start of it [default: the only run here that is ready]
    id: Option<String>,
    /// Do what the other flags name without being asked, from a script of your own
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Default, clap::Args)]
#[command(group = clap::ArgGroup::new("pushing").multiple(true))]
pub struct Options {
    /// A Conventional Commit message, in place of the proposed one
    #[arg(short, long, value_name = "MSG")]
    message: Option<String>,
    /// Also fast-forward your own branch. If it has moved, the change is replayed and verified first
    #[arg(long)]
    merge: bool,
    /// If your branch has moved, replay the change on it and verify it again
    #[arg(long, conflicts_with = "dry_run")]
    refresh: bool,
    /// Also push the run's branch, or with `--merge` your own, and wait for CI
    #[arg(long, group = "pushing")]
    push: bool,
    /// Also push the run's branch, open a pull request on GitHub, and wait for CI
    #[arg(long, group = "pushing", conflicts_with = "merge")]
    pr: bool,
    /// Where to push [default: the remote that git would choose, or origin]
    #[arg(long, value_name = "NAME", requires = "pushing")]
    remote: Option<String>,
    /// The pull request's base [default: your branch if GitHub has it, or the default branch]
    #[arg(long, value_name = "BRANCH", requires = "pr")]
    base: Option<String>,
    /// How long to wait for CI; 0s looks once [default: 30m]
    #[arg(long, value_name = "TIME", requires = "pushing", value_parser = humantime::parse_duration)]
    wait: Option<Duration>,
    /// Overrule the reviewer's findings, on the record
    #[arg(long, value_name = "WHY", value_parser = reason)]
    waive: Option<String>,
    /// Let a hook that cannot work in the sandbox run as you, on the agent's code
    #[arg(long, value_name = "unconfined", value_parser = ["unconfined"], hide_possible_values = true)]
    allow: Option<String>,
    /// Show what would be committed, and stop
    #[arg(long)]
    dry_run: bool,
}

fn reason(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("say why, for the record")
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let run = session.open_run(self.id, |run| {
            matches!(run.report().next_step, Some(NextStep::Gate | NextStep::Push))
        })?;
        // These refusals come before the lock, which could not be taken in an agent's sandbox.
        let mut allowed = run.require_approval();
        if !self.options.dry_run {
            allowed = allowed.and(Channel::open(Via::Flag, &session.context.env).map(drop));
        }
        if let Err(refusal) = allowed {
            return session.conclude(&run, Err(refusal.into()));
        }
        let channel = terminal::channel(self.yes, &session.context.env);
        pass(session, &mut session.take(&run)?, &self.options, channel)
    }
}

pub fn pass(
    session: &Session,
    run: &mut LockedRun<'_>,
    options: &Options,
    channel: Result<Channel, Finding>,
) -> Result<Answer> {
    let request = Request {
        message: options.message.clone(),
        waive: options.waive.clone(),
        merge: options.merge,
        refresh: options.refresh,
        push: options.push,
        pull: options.pr,
        remote: options.remote.clone(),
        base: options.base.clone(),
        wait: options.wait.unwrap_or(gate::DEFAULT_WAIT),
        dry_run: options.dry_run,
    };
    let mut report = if !options.dry_run {
        let mut asked = false;
        gate::pass(run, &request, |run, question| {
            session.meter.finish();
            if std::mem::replace(&mut asked, true) {
                terminal::forget_typeahead();
            }
            agreed(session, run, &channel, question, options)
        })?
    } else if run.state.commit.is_some() {
        run.report()
    } else {
        match gate::propose(run, &request) {
            Ok(proposal) => return preview(session, run, &proposal),
            Err(error) => run.report_after(Err(error))?,
        }
    };
    if matches!(report.next_step, Some(NextStep::Gate | NextStep::Push)) {
        let mut next = Request::along(run.state.delivery.route.as_ref());
        if report.next_step == Some(NextStep::Gate) {
            // What was asked for and not yet done is still wanted.
            next.merge |= request.merge;
            next.push |= request.push;
            next.pull |= request.pull;
        }
        next.refresh = (request.push || request.pull) && gate::base_is_dropped(run)?;
        report.next = Some(next.command(run.id()));
    }
    session.meter.finish();
    session.out.report(&report)
}

/// Asks, unless the flag has answered already or nobody can be asked.
fn agreed(
    session: &Session,
    run: &LockedRun<'_>,
    channel: &Result<Channel, Finding>,
    question: Question<'_>,
    options: &Options,
) -> Attempt<Consent> {
    let asking = (channel.as_ref()).is_ok_and(|channel| !channel.is_flag());
    let (question, patch) = match question {
        Question::Merge => ("Merge into your branch? [y/N]".to_owned(), ""),
        Question::UnconfinedHook(_) if options.allow.is_some() => {
            channel.clone()?;
            return Channel::open(Via::Flag, &session.context.env)?.ask(|| Ok(()));
        }
        Question::UnconfinedHook(_) if !asking => {
            let refusal = "`--yes` does not let a hook leave the sandbox.";
            return Err(Finding::new(Code::NotApproved, refusal).into());
        }
        Question::UnconfinedHook(hook) => {
            session.out.show(&view::hindered(hook));
            ("Run it as you, outside the sandbox, on the agent's code? [y/N]".to_owned(), "")
        }
        Question::Push(outgoing) => {
            session.out.show(&view::outgoing(outgoing));
            let place = text::one_line(&format!("{}/{}", outgoing.remote, outgoing.branch));
            (format!("Push to {place}? [y/N]"), "")
        }
        Question::PullRequest(draft) => {
            session.out.show(&view::pull_request(draft));
            (format!("Open this pull request in {}? [y/N]", draft.target.repository), "")
        }
        Question::Commit(proposal) => {
            session.out.show(&view::proposal(run, proposal, asking));
            let and = if options.merge { ", and merge into your branch" } else { "" };
            (format!("Commit{and}? [y/N, d for the diff]"), proposal.patch.as_str())
        }
    };
    channel.clone()?.ask(|| {
        loop {
            match terminal::line(&question, &run.stop)?.as_str() {
                "y" | "yes" => return Ok(()),
                "d" if !patch.is_empty() => session.out.show(&Page::default().patch(patch)),
                _ => {
                    let declined = "You did not consent. The work is kept.";
                    return Err(Finding::new(Code::NotApproved, declined).into());
                }
            }
        }
    })
}

fn preview(session: &Session, run: &LockedRun<'_>, proposal: &Proposal) -> Result<Answer> {
    #[derive(Serialize)]
    struct Preview<'a> {
        #[serde(flatten)]
        report: Report,
        message: &'a str,
        changes: &'a [ChangedFile],
    }
    let preview = Preview {
        report: run.report().refused(Vec::new()),
        message: &proposal.message,
        changes: &proposal.round.verification.changes,
    };
    let page = view::proposal(run, proposal, false).prose("Dry run", "Nothing was committed.");
    session.out.done(&preview, &page)
}
