//! The user's clean filters, such as nbstripout, which change a file before git stores it.

use anyhow::Result;

use super::hooks::{Confined, Hindered, Hooks, Ran};
use crate::sys::{Git, GitConfig, ObjectId, fs, is_cipher, nul_joined};

/// The settings of the filters that the gate runs. The store runs LFS, and a run has no cipher's key.
pub fn of(users: &GitConfig) -> GitConfig {
    users.only(|key, _| {
        key.starts_with("filter.")
            && !key.ends_with(".smudge")
            && !key.starts_with("filter.lfs.")
            && !is_cipher(key)
    })
}

/// Filters the changed files, and writes the result back, where it counts as a hook's reformatting.
/// Returns how git ended if a filter failed.
pub fn apply(
    hooks: &Hooks<'_>,
    users: &GitConfig,
    tree: &ObjectId,
    confined: Confined,
) -> Result<Option<Ran>> {
    let Hooks { run, worktrees, .. } = hooks;
    let (diff, settings) = (run.change().diff_to(tree)?, of(users));
    let written = diff.changes.iter().filter_map(|change| Some(&change.new.as_ref()?.repo_path));
    let mut filtered = worktrees.verification.filters_of(written)?;
    let is_set = |name: &str, kind: &str| settings.get(&format!("filter.{name}.{kind}")).is_some();
    filtered.retain(|(_, name)| is_set(name, "clean") || is_set(name, "process"));
    if filtered.is_empty() {
        return Ok(None);
    }
    let paths = nul_joined(filtered.iter().map(|(path, _)| path));
    let git = |confined| -> Result<Git> {
        let git = Git::from(hooks.command("git", confined)?);
        Ok(git.env("GIT_LITERAL_PATHSPECS", "1").input(paths.clone()))
    };
    let mut add = git(confined)?;
    for (key, value) in settings.iter() {
        add = add.config(&format!("{key}={value}"));
    }
    // Git would store a file unfiltered where only the sandbox made its filter fail.
    for (_, name) in filtered.iter().filter(|_| confined == Confined::Yes) {
        add = add.config(&format!("filter.{name}.required=true"));
    }
    let add = add.args(["add", "--renormalize", "--pathspec-from-file=-", "--pathspec-file-nul"]);
    let mut ran = hooks.run(add.into_cmd(), confined)?;
    if !ran.exit.success() {
        if confined == Confined::Yes && ran.hindered.is_none() {
            let reasons = vec!["A clean filter failed there.".to_owned()];
            ran.hindered = Some(Hindered { reasons, output: ran.output.clone() });
        }
        return Ok(Some(ran));
    }
    for (path, _) in &filtered {
        // Git would not rewrite a file that it takes to be up to date.
        fs::vacate_below(&worktrees.verification.top, path)?;
    }
    git(Confined::Yes)?.args(["checkout-index", "--force", "-z", "--stdin"]).run().map(|_| None)
}
