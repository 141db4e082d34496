//! The stages of the gate, which are the same for every front end.
//!
//! Each stage is skipped if the journal shows it done, so the gate can be entered any number of times.

use std::time::Duration;

use anyhow::Result;

use super::hooks::{Confined, users_hook};
use super::{Committed, Hindered, Outgoing, Proposal, Request};
use super::{commit, follow, merge, next, propose, pull, push, replay, route};
use crate::contract::{Attempt, AttemptError, Code, Consent, Finding};
use crate::github::{CiTimeout, PullRequestDraft};
use crate::run::{Destination, LockedRun, Phase, Report, Shipping, Status, branch, drive};

/// A formatter settles in one pass. A hook that is still changing files after this never will.
const MAX_REFORMATS: usize = 2;

#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// Covers the merge too, if the request has one.
    Commit(&'a Proposal),
    /// Whether to merge a commit that was made earlier.
    Merge,
    /// Whether a hook that cannot work in the sandbox may run as the user. A plain `--yes` is no answer.
    UnconfinedHook(&'a Hindered),
    Push(&'a Outgoing),
    PullRequest(&'a PullRequestDraft),
}

/// `ask` refuses when the person does not consent. `usual_wait` holds if the request names none.
pub fn pass(
    run: &mut LockedRun<'_>,
    request: &Request,
    usual_wait: Duration,
    mut ask: impl FnMut(&LockedRun<'_>, Question<'_>) -> Attempt<Consent>,
) -> Result<Report> {
    let timeout = CiTimeout::new(request.wait.unwrap_or(usual_wait), &run.context.env)?;
    let attempt = stages(run, request, timeout, &mut ask);
    next::keeping(request, run, run.report_after(attempt)?)
}

type Ask<'a> = dyn FnMut(&LockedRun<'_>, Question<'_>) -> Attempt<Consent> + 'a;

fn stages(
    run: &mut LockedRun<'_>,
    request: &Request,
    timeout: CiTimeout,
    ask: &mut Ask<'_>,
) -> Attempt<()> {
    let request = &super::branch_name::still_asked(run, request)?;
    branch::settle_merge(run)?;
    let route = (request.push || request.pull).then(|| route::plan(run, request)).transpose()?;
    let replays =
        (request.refresh || request.merge || request.resolve) && run.state.merged_into.is_none();
    if replays && !run.checkout().exists() {
        let gone = run.checkout().display().to_string();
        let message = format!("The checkout {gone} is gone. Gate from the folder where it is now.");
        return Err(Finding::new(Code::NotMerged, message).into());
    }
    if run.stored.has_moved() {
        run.tell_result(format!("the project is now in {}", run.stored.project_dir.display()));
    }
    // A commit on that base would bring back what the user has purged.
    let is_purged = run.state.commit.is_none() && !run.repo().has(run.base()?);
    let moved = if replays || is_purged { replay::moved_tip(run, request)? } else { None };
    // Only what could be committed as it is gets replayed.
    if (moved.is_some() && run.state.commit.is_none()) || run.status() == Status::Stopped {
        propose(run, request)?;
    }
    if let Some(route @ Destination { through: Some(branch), .. }) = &route
        && run.state.merged_into.is_none()
    {
        push::require_up_to_date(run, route, branch)?;
    }
    if let Some(tip) = moved {
        replay::replay(run, tip, request.resolve)?;
        if !run.state.is_prepared() || !run.state.is_open() {
            return Ok(());
        }
    }

    if route.is_some()
        && !run.state.is_pushed()
        && let Some(finding) = push::dropped_base(run)?
    {
        return Err(finding.into());
    }
    // Once something is pushed, the run is done only when a push of it is green.
    let delivery = &run.state.delivery;
    let reroute = route != delivery.route && (route.is_some() || delivery.pushes.is_empty());
    let given = match run.state.commit {
        None => Some(make_commit(run, request, ask, reroute.then_some(&route))?),
        Some(_) if reroute && (route.is_some() || run.state.is_open()) => {
            run.ship(Shipping::Routed(route.clone()))?;
            None
        }
        Some(_) => None,
    };
    if run.state.stage.phase() == Phase::Committed {
        branch::complete(run)?;
    }
    if request.merge && run.state.merged_into.is_none() {
        let consent = given.map_or_else(|| ask(run, Question::Merge), Ok)?;
        merge::merge(run, consent)?;
        offer_post_merge_hook(run, ask)?;
    }
    match route {
        Some(route) => deliver(run, &route, timeout, ask),
        None => Ok(()),
    }
}

fn make_commit(
    run: &mut LockedRun<'_>,
    request: &Request,
    ask: &mut Ask<'_>,
    mut new_route: Option<&Option<Destination>>,
) -> Attempt<Consent> {
    let (mut reformats, mut confined) = (0, Confined::Yes);
    loop {
        let proposal = propose(run, request)?;
        let consent = ask(run, Question::Commit(&proposal))?;
        if let Some(route) = new_route.take() {
            // The route is recorded before the commit, so that no crash can close a run that was to be pushed.
            run.ship(Shipping::Routed(route.clone()))?;
        }
        let mut committed = commit(run, &proposal, consent, confined)?;
        if let Committed::Hindered(why) = &committed {
            ask_about_hook(run, why, ask)?;
            confined = Confined::No;
            committed = commit(run, &proposal, consent, confined)?;
        }
        match committed {
            Committed::Done => return Ok(consent),
            Committed::Reformatted if reformats < MAX_REFORMATS => {
                reformats += 1;
                drive::verify(run)?;
            }
            Committed::Reformatted | Committed::Hindered(_) => {
                return Err(AttemptError::Refused(run.state.findings.clone()));
            }
        }
    }
}

/// A refusal says why the hook needed the answer.
fn ask_about_hook(run: &LockedRun<'_>, why: &Hindered, ask: &mut Ask<'_>) -> Attempt<Consent> {
    ask(run, Question::UnconfinedHook(why)).map_err(|error| match error {
        AttemptError::Refused(_) => why.to_finding(Code::NotApproved).into(),
        failed => failed,
    })
}

/// The merge is done whatever the answer.
fn offer_post_merge_hook(run: &LockedRun<'_>, ask: &mut Ask<'_>) -> Result<()> {
    let Some(hook) = users_hook(&run.origin()?, "post-merge", &run.context.env)? else {
        return Ok(());
    };
    let reason = "Your post-merge hook works on your checkout, which the sandbox does not show.";
    let why = Hindered { reasons: vec![reason.to_owned()], output: String::new() };
    match ask(run, Question::UnconfinedHook(&why)) {
        Ok(consent) => merge::run_post_merge_hook(run, &hook, consent),
        Err(refusal) => {
            refusal.into_findings()?;
            run.tell_result(format!(
                "your post-merge hook was not run, as it could run the agent's code as you: {}",
                hook.display()
            ));
            Ok(())
        }
    }
}

fn deliver(
    run: &mut LockedRun<'_>,
    route: &Destination,
    timeout: CiTimeout,
    ask: &mut Ask<'_>,
) -> Attempt<()> {
    if !run.state.is_pushed() {
        let consent = ask(run, Question::Push(&push::outgoing(run, route)?))?;
        run.ship(Shipping::PushGranted(consent.via()))?;
        if let Some(why) = push::push(run, Confined::Yes)? {
            if let Err(refusal) = ask_about_hook(run, &why, ask) {
                run.ship(Shipping::PushFailed(why.to_finding(Code::PushFailed)))?;
                return Err(refusal);
            }
            push::push(run, Confined::No)?;
        }
    }
    if run.state.stage.phase() == Phase::Committed {
        return Ok(());
    }
    if run.state.delivery.lacks_pull_request() {
        let draft = pull::draft(run)?;
        let consent = ask(run, Question::PullRequest(&draft))?;
        pull::open(run, &draft, consent)?;
    }
    if run.state.stage.phase() == Phase::Pushed {
        follow::settle(run, timeout)?;
    }
    Ok(())
}
