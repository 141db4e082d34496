//! `selfdex gate`

use anyhow::Result;
use serde::Serialize;

use super::{Session, ask};
use crate::contract::{Code, Consent, Finding, Via};
use crate::gate::{self, Committed, Proposal, Request};
use crate::judge::ChangedFile;
use crate::run::{Answer, Live, Phase, Report};
use crate::view::{self, Page};

/// A formatter settles in one pass. A hook that is still changing files after this never will.
const MAX_REFORMATS: usize = 2;

/// Show the verified change and its evidence, ask, and commit exactly that to a branch
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex gate 3fa9\n  selfdex gate 3fa9 -m \"fix: count removed lines\" --merge"
)]
pub struct Args {
    /// The contract's id, or the start of it
    id: String,
    /// Commit without being asked, from a script of your own
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Default, clap::Args)]
pub struct Options {
    /// A Conventional Commit message, in place of the proposed one
    #[arg(short, long, value_name = "MSG")]
    message: Option<String>,
    /// Also fast-forward your own branch, if that is safe
    #[arg(long)]
    merge: bool,
    /// Overrule the reviewer's findings, on the record
    #[arg(long, value_name = "WHY", value_parser = reason)]
    waive: Option<String>,
    /// Show what would be committed, and stop
    #[arg(long)]
    dry_run: bool,
}

fn reason(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned())
        .filter(|text| !text.is_empty())
        .ok_or("say why, for the record")
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let run = session.find(&self.id)?;
        // Before the lock, which an agent's sandbox could not take.
        let allowed = run
            .approved()
            .map(drop)
            .and_then(|()| match self.options.dry_run {
                true => Ok(()),
                false => Consent::new(Via::Flag, &session.center.env).map(drop),
            });
        if let Err(refusal) = allowed {
            return session.conclude(&run, Err(refusal.into()));
        }
        pass(
            session,
            &mut session.take(&run)?,
            &self.options,
            ask::channel(self.yes, &session.center.env),
        )
    }
}

pub fn pass(
    session: &Session,
    run: &mut Live<'_>,
    options: &Options,
    consent: Result<Consent, Finding>,
) -> Result<Answer> {
    let request = Request {
        message: options.message.clone(),
        waive: options.waive.clone(),
        dry_run: options.dry_run,
    };
    let refuse = |run: &Live<'_>, findings: Vec<Finding>| {
        session.meter.finish();
        session.out.report(&run.report().refused(findings))
    };
    let was_committed = run.state.commit.is_some();
    let mut reformats = 0;
    while run.state.commit.is_none() {
        let proposal = match gate::propose(run, &request)? {
            Ok(proposal) => proposal,
            Err(findings) => return refuse(run, findings),
        };
        session.meter.finish();
        if options.dry_run {
            return preview(session, run, &proposal);
        }
        let asking = consent
            .as_ref()
            .is_ok_and(|consent| consent.via() == Via::Terminal);
        session.out.show(&view::proposal(run, &proposal, asking));
        let question = if options.merge {
            "Commit, and merge into your branch?"
        } else {
            "Commit?"
        };
        let consent = match agreed(session, run, &consent, question, &proposal.patch)? {
            Ok(consent) => consent,
            Err(refusal) => return refuse(run, vec![refusal]),
        };
        match gate::commit(run, proposal, consent)? {
            Committed::Done => {}
            Committed::Reformatted if reformats < MAX_REFORMATS => {
                reformats += 1;
                run.verify()?;
                ask::forget_typeahead();
            }
            Committed::Reformatted | Committed::Refused => return session.conclude(run, Ok(())),
        }
    }
    if run.state.phase == Phase::Committed && !options.dry_run {
        run.complete()?;
    }
    if options.merge && !options.dry_run && run.state.merged_into.is_none() {
        let consent = if was_committed {
            agreed(session, run, &consent, "Merge into your branch?", "")?
        } else {
            consent
        };
        let merged = match consent {
            Ok(consent) => gate::merge(run, consent)?,
            Err(refusal) => Err(vec![refusal]),
        };
        if let Err(findings) = merged {
            return refuse(run, findings);
        }
    }
    session.conclude(run, Ok(()))
}

/// Asks, unless the flag has answered already or nobody can be asked.
fn agreed(
    session: &Session,
    run: &Live<'_>,
    channel: &Result<Consent, Finding>,
    question: &str,
    patch: &str,
) -> Result<Result<Consent, Finding>> {
    if channel
        .as_ref()
        .is_ok_and(|consent| consent.via() == Via::Terminal)
    {
        let choices = if patch.is_empty() {
            "[y/N]"
        } else {
            "[y/N, d for the diff]"
        };
        loop {
            match ask::line(&format!("{question} {choices}"), &run.stop)?.as_str() {
                "y" | "yes" => break,
                "d" => session.out.show(Page::default().patch(patch)),
                _ => {
                    return Ok(Err(Finding::new(
                        Code::NotApproved,
                        "You did not consent. The work is kept.",
                    )));
                }
            }
        }
    }
    Ok(channel.clone())
}

fn preview(session: &Session, run: &Live<'_>, proposal: &Proposal) -> Result<Answer> {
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
    session.out.answer(
        &preview,
        view::proposal(run, proposal, false).prose("Dry run", "Nothing was committed."),
    )?;
    Ok(Answer::Yes)
}
