//! Git, set up to read a project's history the same way whatever the user's settings.

use anyhow::Result;

use super::Target;
use crate::sys::{Env, Git, Repo, Stop};

/// Starts a commit's header in a log. Nothing else that git prints starts with it.
pub const HEADER: char = '\u{1}';

/// A command such as `log` or `diff`. It fetches nothing, and gives paths relative to the project.
pub fn command(name: &str, repo: &Repo, target: &Target, env: &Env, stop: &Stop) -> Result<Git> {
    let relative = if target.subdir.as_os_str().is_empty() {
        "--no-relative".to_owned()
    } else {
        format!("--relative={}/", target.subdir.display())
    };
    Ok(Git::new(&repo.top, env)
        // Git may be set to find no bare repository by itself, and a run's store is one.
        .env("GIT_DIR", repo.open()?.path())
        .offline()
        // An older git ignores `offline`, and would fetch each blob that a partial clone lacks.
        .env("GIT_ALLOW_PROTOCOL", "none")
        // Without replacements, a commit's id stands for all of its history.
        .env("GIT_NO_REPLACE_OBJECTS", "1")
        // Without this, git flushes the pipe once for each commit.
        .env("GIT_FLUSH", "0")
        .stop(stop)
        .config("core.quotePath=false")
        // The oldest commit of a shallow clone would seem to change every file.
        .config("log.showRoot=false")
        .config("log.follow=false")
        .args([name, &relative, "--no-color"]))
}
