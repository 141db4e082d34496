//! Bringing the commit into the user's branch: the one thing that moves their checkout.

use std::path::Path;

use anyhow::{Context, Result};

use crate::contract::{Attempt, Code, Consent, Finding, secret};
use crate::run::{LockedRun, Shipping, branch};
use crate::sys::{Cmd, FastForward, Git, Obstacle, text};

/// Merges only as a fast-forward, so that the branch ends at the verified tree.
pub fn merge(run: &mut LockedRun<'_>, _consent: Consent) -> Attempt<()> {
    let Some(branch) = run.repo().branch()? else {
        return Err(refusal(run, "Your checkout is on no branch.", "switch to one").into());
    };
    run.ship(Shipping::Merging(branch))?;
    finish(run)
}

/// Goes on with a merge that the journal shows as begun.
pub fn finish(run: &mut LockedRun<'_>) -> Attempt<()> {
    let attempt = fast_forward(run);
    branch::settle_merge(run)?;
    attempt
}

fn fast_forward(run: &LockedRun<'_>) -> Attempt<()> {
    let (repo, state) = (run.repo(), &run.state);
    let merging = state.commit.as_ref().zip(state.delivery.merging.as_ref());
    let (commit, merge) = merging.context("there is no commit to merge")?;
    let branch = &merge.into;
    run.trees().export(run.context)?;
    let _only_merge = run.context.home.lock(&repo.top)?;
    let checkout = FastForward::of(&repo, &run.context.env)?;
    checkout.recover()?;

    let head =
        repo.commit_at(&format!("refs/heads/{branch}"))?.context("your branch has no commit")?;
    if repo.contains(&head, &commit.id)? {
        return Ok(());
    } else if repo.branch()?.as_ref() != Some(branch) {
        let why = format!("Your checkout is no longer on `{branch}`.");
        return Err(refusal(run, &why, "switch back").into());
    } else if !repo.contains(&commit.id, &head)? {
        let why =
            format!("`{branch}` has moved again, so the merged result has not been verified.");
        return Err(refusal(run, &why, "have it replayed").into());
    }
    checkout.run(branch, &head, &commit.id)?.map_err(|obstacle| {
        let (why, how, detail) = match obstacle {
            Obstacle::Edits(detail) if run.stored.contract.own_edits().is_some() => (
                "Your checkout still has uncommitted edits, such as those that the commit took over.",
                "set them aside with `git stash --include-untracked` (drop that stash if the commit has it all)",
                detail,
            ),
            Obstacle::Edits(detail) => (
                "The merge would overwrite work in your checkout.",
                "commit or stash your edits",
                detail,
            ),
            Obstacle::Busy(detail) => ("Git is busy in your checkout.", "let it finish", detail),
            Obstacle::Failed(detail) => (
                "The merge could not be written, and your checkout is as it was.",
                "fix the cause",
                detail,
            ),
        };
        refusal(run, why, how).with_detail(&detail).into()
    })
}

fn refusal(run: &LockedRun<'_>, why: &str, how: &str) -> Finding {
    let (id, branch) = (run.id().short(), run.branch());
    let message = format!(
        "{why} The commit is safe on its branch: {how}, and run `selfdex gate {id} --merge` or `git merge {}`.",
        text::shell_word(&branch)
    );
    Finding::new(Code::NotMerged, message)
}

/// It acts on the checkout, where the merged code now is, so no sandbox can hold it.
pub fn run_post_merge_hook(run: &LockedRun<'_>, hook: &Path, _consent: Consent) -> Result<()> {
    let env = Git::without_redirects(run.context.env.clone()).with(Consent::CHILD_MARKER, "1");
    let ended = (Cmd::new("/bin/sh", &run.repo().top, &env).args(["-c", r#""$0" 0"#]).arg(hook))
        .merge_stderr()
        .without_terminal()
        .deadline(run.stored.contract.budget.timeout())
        .stop(&run.stop)
        .output()?;
    let printed =
        text::tail(&console::strip_ansi_codes(&String::from_utf8_lossy(&ended.stdout)), 10);
    for line in printed.lines() {
        run.tell_result(secret::mask_command(line));
    }
    if !ended.exit.success() {
        let exit = ended.exit;
        run.tell_result(format!("the merge is done, and your post-merge hook failed ({exit})"));
    }
    Ok(())
}
