//! Bringing the change up to date with a branch that has moved, to be verified again there.

use anyhow::Result;

use super::three_way::{Merged, three_way};
use super::{Request, stack};
use crate::contract::{Attempt, AttemptError, Code, Finding};
use crate::run::{Commit, LockedRun, Step, Update, branch, drive, preflight};
use crate::sys::ObjectId;

const MAX_LISTED: usize = 50;

/// The tip of the branch to replay on, unless the change already stands on it or is part of it.
pub fn moved_tip(run: &LockedRun<'_>, request: &Request) -> Attempt<Option<ObjectId>> {
    let repo = run.repo();
    let Some(head) = repo.commit_at("HEAD")? else {
        return Ok(None);
    };
    let tip = stack::tip(run, request, head)?;
    let is_current = match &run.state.commit {
        Some(commit) if repo.contains(&tip, &commit.id)? => true,
        _ => tip == *run.base()? || tip == *run.parent()?,
    };
    Ok((!is_current).then_some(tip))
}

/// Whether the user has amended or reset away the commit that the change stands on. They may have
/// had a reason, such as a secret in it. The branches of other runs on that commit do not count.
pub fn base_is_dropped(run: &LockedRun<'_>) -> Result<bool> {
    let (repo, base) = (run.repo(), run.base()?);
    if repo.head_contains(base)? {
        return Ok(false);
    } else if !repo.has(base) {
        return Ok(true);
    } else if stack::holds_base(run)? {
        return Ok(false);
    }
    let holders = run.git().args(["for-each-ref", "--format=%(objectname) %(refname)"]);
    let holders = holders.args(["--contains", base.as_str()]);
    let holders = holders.args(["refs/heads", "refs/remotes", "refs/tags"]).line()?;
    let is_made = branch::made_by_the_gate(run)?;
    let is_of_a_run =
        |line: &str| line.split_once(" refs/heads/").is_some_and(|(_, name)| is_made(name));
    Ok(holders.lines().all(|line| is_of_a_run(line) && !line.starts_with(base.as_str())))
}

/// A refusal changes nothing. Otherwise the run's state says how verification went.
pub fn replay(run: &mut LockedRun<'_>, tip: ObjectId, resolves: bool) -> Attempt<()> {
    let (repo, store) = (run.repo(), run.trees().objects());
    let refuse = |code, message: &str| Err(Finding::new(code, message).into());
    if let Some(push) = run.state.delivery.pushes.last()
        && !repo.contains(&tip, &push.commit)?
    {
        let message = format!(
            "Your branch has moved, and {} is already pushed. Selfdex never rewrites history: bring the two together with `git merge`.",
            push.commit.short()
        );
        return refuse(Code::NotMerged, &message);
    }
    let ours = match &run.state.commit {
        Some(commit) if preflight::require_workspace(run).is_err() => {
            let message = format!(
                "Your branch has moved, and the run no longer has a workspace to verify it in. Bring it in with `{}`.",
                by_hand(run, commit)?
            );
            return refuse(Code::NotMerged, &message);
        }
        Some(commit) if run.workspace_tree()? != store.tree_of(&commit.id)? => {
            let message = format!(
                "Your branch has moved, and a replay would overwrite what was edited in the workspace after the commit. Move those edits out, or bring the commit in with `{}`.",
                by_hand(run, commit)?
            );
            return refuse(Code::NotMerged, &message);
        }
        Some(commit) => commit.id.clone(),
        None => run.workspace_tree()?,
    };
    // What the branch already has of an earlier commit is not applied twice.
    let ancestor = match run.parent()? {
        parent if repo.contains(&tip, parent)? => parent,
        _ => run.base()?,
    };
    run.import(&tip)?;
    let Merged { tree, conflicts } = three_way(&store.open()?, [ancestor, &tip, &ours])?;
    let resolves = resolves && run.can_repair();
    let advice = if resolves {
        "The file has both versions between conflict markers, or else only the branch's. Make it do what both meant to.".to_owned()
    } else if run.can_repair() {
        "Nothing was changed. `--resolve` gives the conflict to the worker, as a repair.".to_owned()
    } else if repo.has(run.base()?) {
        "Nothing was changed: gate without `--merge` or `--refresh`, and merge by hand.".to_owned()
    } else {
        format!(
            "Nothing was changed: `selfdex show {} --diff` prints the change to apply.",
            run.id().short()
        )
    };
    let whose = if resolves { "The user's" } else { "Your" };
    let message = format!("{whose} branch changed it too, up to {}. {advice}", tip.short());
    let conflict = |path: &String| {
        Finding::new(Code::ReplayConflict, &message).at(run.in_project(path.as_ref()))
    };
    let conflicts = Vec::from_iter(conflicts.iter().take(MAX_LISTED).map(conflict));
    if !conflicts.is_empty() && !resolves {
        return Err(AttemptError::Refused(conflicts));
    }
    if conflicts.is_empty() && tree == repo.tree_of(&tip)? {
        return refuse(Code::NoChange, "Your branch already has this change.");
    }
    let what = format!("your branch has moved: replaying the change on {}", tip.short());
    run.tell(Update::Step(Step::Gate, what));
    Ok(drive::verify_on(run, tip, tree, conflicts)?)
}

/// A merge would bring a dropped base back with it.
fn by_hand(run: &LockedRun<'_>, commit: &Commit) -> Result<String> {
    Ok(if base_is_dropped(run)? {
        format!("git cherry-pick {}", commit.id.short())
    } else {
        format!("git merge {}", commit.branch)
    })
}
