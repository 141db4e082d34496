//! Adding to a run's task. A revision goes to the same worker in the same thread, and spends no repair.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use super::{Event, LockedRun, Phase, Progress, Run, Shipping, Status, Step, branch, preflight};
use crate::contract::{Attempt, Consent, Material, Revision, secret};
use crate::github::Client;
use crate::store::Context;
use crate::sys::{ObjectId, Problem, fs, text};

const MAX_WISH_BYTES: usize = 16 << 10;
/// The threads beyond this many come with the next revision.
const MAX_COMMENTS: usize = 50;

/// A person's words, which answer the worker's question if it has one open.
pub fn in_words(run: &Run, words: &str) -> Result<Revision, Problem> {
    if words.trim().is_empty() || words.len() > MAX_WISH_BYTES {
        let cause = "a revision must have 1 byte to 16 KiB of text";
        return Err(Problem::new(cause, "Say what to change, in a few sentences."));
    }
    let words = secret::mask(words.trim());
    Ok(match run.question() {
        Some(question) => Revision::Answer { question, reply: words },
        None => Revision::Wish(words),
    })
}

/// The unresolved threads of the run's pull request that its worker has not been given yet.
pub fn from_comments(context: &Context, run: &Run) -> Result<Revision> {
    let id = run.id().short();
    let pull = run.state.delivery.pull_request.as_ref().ok_or_else(|| {
        let next_step =
            format!("Open one with `selfdex gate {id} --pr`, or give the words yourself.");
        Problem::new(format!("run {id} has no pull request"), next_step)
    })?;
    let client = Client::new(pull.repository.clone(), &context.env, &context.stop)?;
    let next_step = "Set GH_TOKEN, or run `gh auth login`.";
    ensure!(
        client.has_token(),
        Problem::new("reading review threads needs a GitHub token", next_step)
    );
    let threads = match client.unresolved_threads(pull.number) {
        Ok(threads) => threads,
        Err(error) => {
            let cause = format!("the comments on {} cannot be read", pull.url);
            return Err(Problem::new(cause, error.reason()?.summary()).into());
        }
    };
    let is_sent = |comment: &Material| {
        (run.state.revisions.iter())
            .any(|sent| matches!(sent, Revision::Comments(sent) if sent.contains(comment)))
    };
    let comments = threads.iter().map(|thread| Material::new(thread.place(), &thread.text()));
    let comments = Vec::from_iter(comments.filter(|comment| !is_sent(comment)).take(MAX_COMMENTS));
    let cause = format!("{} has no new unresolved review comment", pull.url);
    let next_step = format!("To ask for a change yourself: `selfdex revise {id} \"…\"`.");
    ensure!(!comments.is_empty(), Problem::new(cause, next_step));
    Ok(Revision::Comments(comments))
}

/// Fails unless a worker could still act on a revision.
pub fn require_possible(run: &Run) -> Attempt<()> {
    run.require_approval()?;
    let (id, state) = (run.id().short(), &run.state);
    let has_turn_coming = state.is_open()
        && matches!(state.stage.step(), Step::Prepare | Step::Carry | Step::Slices | Step::Work);
    let start_anew = match &state.commit {
        Some(_) => format!("Start from its commit: `selfdex run --on {id} \"…\"`."),
        None => format!("Take its edits into a new run with `selfdex plan --from {id}`."),
    };
    let (cause, next_step) = if run.stored.contract.hunt.is_some() && !has_turn_coming {
        ("is a hunt whose agents have answered", "Start another with `selfdex hunt`.".to_owned())
    } else if run.status() == Status::Stopped {
        ("was stopped", start_anew)
    } else if run.budget().is_spent() {
        ("has spent its budget", start_anew)
    } else if !has_turn_coming && preflight::require_workspace(run).is_err() {
        ("no longer has its workspace", start_anew)
    } else {
        return Ok(());
    };
    Err(Problem::new(format!("run {id} {cause}"), next_step).into())
}

/// Queues it for a run that is moving, and adds it to any other.
pub fn send(
    context: &Context,
    run: &Run,
    progress: &dyn Progress,
    revision: Revision,
    consent: Consent,
) -> Attempt<()> {
    if run.is_moving() {
        queue(run, &revision, consent)
    } else {
        add(&mut LockedRun::take(context, run, progress)?, revision, consent)
    }
}

/// Records it. `drive::resume` then gives the worker its turn.
pub fn add(run: &mut LockedRun<'_>, revision: Revision, _consent: Consent) -> Attempt<()> {
    require_possible(run)?;
    take_queued(run)?;
    Ok(append(run, revision)?)
}

/// Leaves it for the process that holds the run, which takes it up after its current step.
fn queue(run: &Run, revision: &Revision, _consent: Consent) -> Attempt<()> {
    require_possible(run)?;
    let name = format!("{}-{}.json", chrono::Utc::now().timestamp_micros(), std::process::id());
    fs::create_private_dir(&queue_dir(run))?;
    let json = serde_json::to_vec(revision).context("cannot write the revision")?;
    Ok(fs::replace(&queue_dir(run).join(name), json)?)
}

pub fn queued(run: &Run) -> Vec<PathBuf> {
    let mut files = fs::list(&queue_dir(run)).unwrap_or_default();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files
}

pub(super) fn take_queued(run: &mut LockedRun<'_>) -> Result<()> {
    for file in queued(run) {
        let json = fs::read_text(&file)?.unwrap_or_default();
        let revision: Revision = serde_json::from_str(&json)
            .with_context(|| format!("cannot read {}", file.display()))?;
        let summary = text::one_line(&revision.summary());
        if require_possible(run).is_ok() {
            run.tell_result(format!("you added: {summary}"));
            append(run, revision)?;
        } else {
            run.tell_result(format!("too late to be followed: {summary}"));
        }
        fs::remove(&file)?;
    }
    Ok(())
}

fn append(run: &mut LockedRun<'_>, revision: Revision) -> Result<()> {
    if run.state.stage.phase() == Phase::Committed {
        branch::complete(run)?;
    }
    run.mark_open()?;
    run.append(Event::Revised(revision))
}

fn queue_dir(run: &Run) -> PathBuf {
    run.dir().join("revisions")
}

/// Whether a revision of a commit has left the files as that commit has them.
pub(super) fn is_as_committed(run: &Run, tree: &ObjectId) -> Result<bool> {
    let is_green = !run.state.delivery.is_fixable();
    let is_revised = run.state.delivery.reopened.is_some();
    Ok(is_revised && is_green && run.trees().objects().tree_of(run.parent()?)? == *tree)
}

pub(super) fn keep_the_commit(run: &mut LockedRun<'_>) -> Result<()> {
    run.tell_result("nothing has changed since the last commit, so that commit stands");
    run.ship(Shipping::Unchanged)?;
    if run.state.is_open() { Ok(()) } else { fs::remove(&run.open_marker()) }
}
