//! Making the user's hooks run in the proving ground as they would in the checkout.
//!
//! Husky and its kind point `core.hooksPath` at a folder of ignored files inside the checkout.
//! A fresh worktree lacks them, and git would then skip the hooks without a word.

use std::path::{Component, Path};

use anyhow::{Result, ensure};

use crate::run::{Ground, Live};
use crate::sys::{Env, Git, fs};

pub fn git_with_hooks(run: &Live<'_>, ground: &Ground, env: &Env) -> Result<Git> {
    let checkout = run.repo().top;
    let git = ground.proving.git_with_hooks(env);
    let read = Git::with_hooks(&checkout, &run.center.env).args([
        "config",
        "--type=path",
        "--default",
        "",
        "core.hooksPath",
    ]);
    let configured = read.line()?;
    if configured.is_empty() {
        let from_setup =
            run.state.baseline.as_ref().and_then(|baseline| baseline.hooks_path.as_ref());
        return Ok(from_setup
            .into_iter()
            .fold(git, |git, path| git.config(&format!("core.hooksPath={path}"))));
    }

    let folder = Path::new(&configured);
    let plain =
        folder.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if !plain || folder.starts_with(".git") {
        // Not among the project's files, so the one folder serves every worktree.
        return Ok(git.config(&format!("core.hooksPath={}", checkout.join(folder).display())));
    }
    let untracked =
        Git::new(&checkout, &run.center.env).args(["ls-files", "-z", "--others", "--"]).arg(folder);
    for file in untracked.paths()?.into_iter().filter(|file| checkout.join(file).is_file()) {
        let copy = ground.proving.top.join(&file);
        let parent = copy.parent().unwrap_or(&copy);
        // A check may have left a symlink on the way.
        ensure!(fs::resolve(parent)? == parent, "{} is not a plain folder", parent.display());
        std::fs::create_dir_all(parent)?;
        fs::remove(&copy)?;
        std::fs::copy(checkout.join(&file), &copy)?;
    }
    Ok(git)
}
