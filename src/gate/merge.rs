//! Bringing the commit into the user's branch: the one thing that moves their checkout.

use anyhow::{Context, Result};

use super::Verdict;
use crate::contract::{Code, Consent, Finding};
use crate::run::{Event, Live};
use crate::sys::{Git, text};

/// Only as a fast-forward, so that the branch ends at the verified tree.
pub fn merge(run: &mut Live<'_>, _consent: Consent) -> Result<Verdict<()>> {
    let commit = run.state.commit.clone().context("there is no commit to merge")?;
    let (repo, ours) = (run.repo(), text::shell_word(&commit.branch).into_owned());
    let refuse = |why: &str, how: String| {
        Finding::new(Code::NotMerged, format!("{why} The commit is safe on its branch; {how}."))
    };

    let Some(branch) = repo.branch()? else {
        return Ok(Err(vec![refuse(
            "Your checkout is on no branch.",
            format!("switch to one and run `git merge {ours}`"),
        )]));
    };
    let head = repo.commit_at("HEAD")?.context("your branch has no commit")?;
    if !repo.contains(&head, &commit.id)? {
        if !repo.contains(&commit.id, &head)? {
            let why =
                format!("`{branch}` has moved again, so the merged result has not been verified.");
            return Ok(Err(vec![refuse(
                &why,
                format!("gate again with `--merge`, or run `git merge {ours}`"),
            )]));
        }
        let merge = Git::with_hooks(&repo.top, &run.center.env).env(Consent::CHILD_MARKER, "1");
        let flags = [
            "merge",
            "--quiet",
            "--ff-only",
            "--no-squash",
            "--no-autostash",
            "--no-overwrite-ignore",
        ];
        let output = merge.args(flags).arg(&commit.id).output()?;
        if repo.commit_at("HEAD")?.as_ref() != Some(&commit.id) {
            let how = format!("commit or stash your edits, then run `git merge {ours}`");
            let finding = refuse("git would not fast-forward your checkout.", how);
            return Ok(Err(vec![finding.with_detail(&String::from_utf8_lossy(&output.stderr))]));
        }
    }
    run.append(Event::Merged { into: branch })?;
    Ok(Ok(()))
}
