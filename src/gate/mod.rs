//! The commit gate: what is committed is the tree that was verified and reviewed, or nothing.

mod audit;
mod branch_name;
mod commit;
mod filters;
mod follow;
mod hooks;
mod merge;
mod message;
mod next;
mod pass;
mod pull;
mod pull_template;
mod push;
mod replay;
mod route;
mod stack;
mod three_way;
mod trailers;
mod wording;

use anyhow::Result;

use crate::contract::{Attempt, AttemptError, Code, Finding, PublicTerms};
pub use crate::github::PullRequestDraft;
pub use crate::run::GateRequest as Request;
use crate::run::{Event, LockedRun, Round, Stage, Status, VerifiedTree, Waiver, preflight, revise};
use crate::sys::{ObjectId, Problem};
use crate::verify::Diff;
pub use audit::{Audit, Audited, Standing, audit};
use commit::{Committed, commit};
pub use follow::{DEFAULT_WAIT, Followed, follow, resume};
pub use hooks::Hindered;
pub use message::accept as accept_message;
pub use next::keeping;
pub use pass::{Question, pass};
pub use push::Outgoing;
use trailers::Trailers;

/// What a person is asked to consent to.
pub struct Proposal {
    tree: VerifiedTree,
    pub round: Round,
    /// The message as a person reads and edits it, without Selfdex's trailers.
    pub text: String,
    /// The whole message.
    pub message: String,
    pub branch: String,
    pub waiver: Option<Waiver>,
    pub patch: String,
    /// Whether the commit would stand on one that the user has dropped from their history.
    pub base_is_dropped: bool,
}

impl Proposal {
    pub fn tree(&self) -> &ObjectId {
        self.tree.id()
    }
}

pub fn propose(run: &mut LockedRun<'_>, request: &Request) -> Attempt<Proposal> {
    run.require_approval()?;
    let contract = run.approved()?;
    if contract.hunt.is_some() {
        let cause = format!("run {} is a hunt, which commits nothing", run.id().short());
        return Err(
            Problem::new(cause, "Once it has ended, `selfdex plan` offers its findings.").into()
        );
    }
    run.require_latest(&run.context.home)?;
    if run.status() == Status::Stopped {
        let id = run.id().short();
        let next_step = format!("Take its edits into a new run with `selfdex plan --from {id}`.");
        return Err(Problem::new(format!("run {id} was stopped"), next_step).into());
    }
    if !revise::queued(run).is_empty() {
        let message = "A revision is queued, and the worker has not had its turn for it.";
        return Err(Finding::new(Code::StaleEvidence, message).into());
    }
    let last = run.state.rounds.last();
    let verified = last.and_then(|round| Some((round.verified_tree(&contract)?, round.clone())));
    let Some((tree, round)) = verified else {
        let unverified =
            Finding::new(Code::StaleEvidence, "The workspace has not been verified and reviewed.");
        return Err(if run.state.findings.is_empty() {
            unverified.into()
        } else {
            AttemptError::Refused(run.state.findings.clone())
        });
    };

    preflight::require_workspace(run)?;
    if let Some(stale) = staleness(run, &tree)? {
        if !request.dry_run {
            run.refuse_at_gate(stale.clone())?;
        }
        return Err(AttemptError::Refused(stale));
    }
    let waiver = match (round.objections(), &request.waive) {
        (findings, _) if findings.is_empty() => None,
        (findings, None) => return Err(AttemptError::Refused(findings)),
        (findings, Some(why)) => Some(Waiver { why: crate::contract::secret::mask(why), findings }),
    };
    let trailers = Trailers {
        contract: contract.id().clone(),
        terms: PublicTerms::of(contract.content()),
        onto: run.state.delivery.replayed_onto.clone(),
        tree: tree.id().clone(),
        waived: waiver.as_ref().map(|waiver| waiver.why.clone()),
    };
    let (text, message) = compose(run, request, &round, &trailers)?;
    let branch = branch_name::choose(run, request.branch.as_deref())?;
    if waiver.is_none() && run.state.stage != Stage::Ready && !request.dry_run {
        run.append(Event::Ready)?;
    }
    let patch = run.change().diff_to(tree.id())?.patch();
    let base_is_dropped = replay::base_is_dropped(run)?;
    Ok(Proposal { tree, round, text, message, branch, waiver, patch, base_is_dropped })
}

/// The message without Selfdex's trailers, and the whole of it.
fn compose(
    run: &LockedRun<'_>,
    request: &Request,
    round: &Round,
    trailers: &Trailers,
) -> Attempt<(String, String)> {
    let settings = run.commit_settings()?;
    let mut text = match &request.message {
        Some(own) => message::accept(own)?,
        None => wording::propose(run, round)?,
    };
    if settings.signs_off() {
        let (name, email) = commit::identity_of(run, "GIT_COMMITTER")?;
        text = message::signed_off(&text, &name, &email);
    }
    // The audit judges a run's commits together, and would call one broken if an earlier had none.
    let mut earlier = run.state.delivery.fixed.iter();
    let whole = if settings.has_trailers() && earlier.all(|one| Trailers::are_in(&one.message)) {
        message::with_trailers(&text, &trailers.text())
    } else {
        text.clone()
    };
    Ok((text, whole + "\n"))
}

/// The files that differ from the verified tree, if any do.
fn staleness(run: &LockedRun<'_>, tree: &VerifiedTree) -> Result<Option<Vec<Finding>>> {
    let now = run.snapshot()?;
    if now == *tree.id() {
        return Ok(None);
    }
    let edits = Diff::between(&run.trees().objects(), run.subdir(), tree.id(), &now)?.summary();
    let stale =
        |path: &str| Finding::new(Code::StaleEvidence, "Edited after it was verified.").at(path);
    Ok(Some(edits.iter().take(20).map(|edit| stale(&edit.path)).collect()))
}
