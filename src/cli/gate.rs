//! `selfdex gate`

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::gate_questions::{Asker, Choice};
use super::{Session, attend, terminal};
use crate::contract::{Channel, Finding, Via};
use crate::gate::{self, Proposal, Request};
use crate::run::{Account, Answer, Destination, LockedRun, NextStep, Report, Run, drive};
use crate::verify::ChangedFile;
use crate::view::{self, Page};

/// Show the verified change and its evidence, ask, and commit exactly that to a branch
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex gate 3fa9\n  selfdex gate 3fa9 -m \"fix: count removed lines\" --merge\n  selfdex gate 3fa9 --pr"
)]
pub struct Args {
    /// The contract's id, or the start of it [default: each run here that is ready, in turn]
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
    /// The commit message, in place of the proposed one
    #[arg(short, long, value_name = "MSG")]
    message: Option<String>,
    /// The name of the new branch [default: the branch prefix, then the task]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Also fast-forward your own branch. If it has moved, the change is replayed and verified first
    #[arg(long)]
    merge: bool,
    /// If your branch has moved, replay the change on it and verify it again
    #[arg(long, conflicts_with = "dry_run")]
    refresh: bool,
    /// As `--refresh`, and if the replay conflicts, have the worker resolve that as a repair
    #[arg(long, conflicts_with = "dry_run")]
    resolve: bool,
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

/// How a visit to the gate ended.
pub enum Passed {
    Ended(Answer),
    /// The person has added to the task, and the worker is next.
    Revised,
}

impl Options {
    /// Sends the next commit where the run's earlier ones went.
    pub fn along(route: Option<&Destination>) -> Self {
        let Request { merge, push, pull: pr, remote, base, .. } = Request::along(route);
        Self { merge, push, pr, remote, base, ..Self::default() }
    }

    fn request(&self) -> Request {
        Request {
            message: self.message.clone(),
            branch: self.branch.clone(),
            waive: self.waive.clone(),
            merge: self.merge,
            refresh: self.refresh,
            resolve: self.resolve,
            push: self.push,
            pull: self.pr,
            remote: self.remote.clone(),
            base: self.base.clone(),
            wait: self.wait,
            dry_run: self.dry_run,
        }
    }

    /// Whether each of these could mean the same for several runs.
    fn fit_any_run(&self) -> bool {
        self.message.is_none() && self.branch.is_none() && self.waive.is_none()
    }
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let is_at_gate =
            |run: &Run| matches!(run.report().next_step, Some(NextStep::Gate | NextStep::Push));
        let may_walk = self.id.is_none()
            && !self.yes
            && self.options.fit_any_run()
            && attend::someone_to_ask(session).is_some();
        let waiting = if may_walk { session.open_here(is_at_gate)? } else { Vec::new() };
        if waiting.len() < 2 {
            return self.visit(session, &session.open_run(self.id.clone(), is_at_gate)?);
        }
        let mut answer = Answer::Yes;
        for (number, run) in (1..).zip(&waiting) {
            terminal::forget_typeahead();
            let title = format!("Run {number} of {}", waiting.len());
            session.out.show(&Page::default().verbatim(" ").title(title));
            let visited = self.visit(session, run).or_else(|error| {
                // One run that is busy or broken does not keep the others from their turn.
                session.context.stop.check()?;
                session.out.error(error, &session.context.whereabouts(None));
                anyhow::Ok(Answer::CouldNot)
            })?;
            answer = if answer == Answer::Yes { visited } else { answer };
        }
        Ok(answer)
    }

    fn visit(&self, session: &Session, run: &Run) -> Result<Answer> {
        // These refusals come before the lock, which could not be taken in an agent's sandbox.
        let mut allowed = run.require_approval();
        if !self.options.dry_run {
            allowed = allowed.and(Channel::open(Via::Flag, &session.context.env).map(drop));
        }
        if let Err(refusal) = allowed {
            let mut report = run.report().refused(vec![refusal]);
            let is_gates_turn = report.next_step == Some(NextStep::Gate) || report.commit.is_some();
            if is_gates_turn || self.options.waive.is_some() {
                let command = self.options.request().command(run.id());
                report = report.or_at_the_terminal(command, NextStep::Gate);
            }
            return session.out.report(&report);
        }
        let channel = terminal::channel(self.yes, &session.context.env);
        let passed = pass(session, &mut session.take(run)?, &self.options, channel)?;
        match passed {
            Passed::Ended(answer) => Ok(answer),
            Passed::Revised => attend::go_on(session, run, drive::resume, Some(&self.options)),
        }
    }
}

pub fn pass(
    session: &Session,
    run: &mut LockedRun<'_>,
    options: &Options,
    channel: Result<Channel, Finding>,
) -> Result<Passed> {
    let mut request = options.request();
    if options.dry_run {
        let report = match run.state.commit.is_none().then(|| gate::propose(run, &request)) {
            Some(Ok(proposal)) => {
                return preview(session, run, &request, &proposal).map(Passed::Ended);
            }
            Some(Err(error)) => run.report_after(Err(error))?,
            None => run.report(),
        };
        return session.out.report(&gate::keeping(&request, run, report)?).map(Passed::Ended);
    }
    let may_unconfine = options.allow.is_some();
    let mut asker = Asker::new(session, channel, options.merge, may_unconfine);
    let report = loop {
        let report = gate::pass(run, &request, gate::DEFAULT_WAIT, |run, question| {
            asker.ask(run, question)
        })?;
        match (asker.take_choice(), asker.at_the_terminal()) {
            (Some(Choice::Message(message)), _) => request.message = Some(message),
            (Some(Choice::Revise), Some(channel)) => {
                if attend::ask_for_words(run, channel, "What should change?")? {
                    return Ok(Passed::Revised);
                }
            }
            _ if !request.resolve && asker.wants_conflict_resolved(run, &report)? => {
                request.resolve = true;
            }
            _ => break report,
        }
    };
    session.meter.finish();
    session.out.report(&report).map(Passed::Ended)
}

fn preview(
    session: &Session,
    run: &LockedRun<'_>,
    request: &Request,
    proposal: &Proposal,
) -> Result<Answer> {
    #[derive(Serialize)]
    struct Preview<'a> {
        #[serde(flatten)]
        report: Report,
        account: Option<Account>,
        message: &'a str,
        changes: &'a [ChangedFile],
    }
    let preview = Preview {
        report: Report {
            branch: Some(proposal.branch.clone()),
            ..gate::keeping(request, run, run.report().refused(Vec::new()))?
        },
        account: run.account(),
        message: &proposal.message,
        changes: &proposal.round.verification.changes,
    };
    let page = view::proposal(run, proposal, false)
        .prose("Dry run", "Nothing was committed.")
        .code("Next", &preview.report.next);
    session.out.done(&preview, &page)
}
