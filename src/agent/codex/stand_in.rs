//! Folders that stand in for a project's links while Codex works.
//!
//! Codex keeps `.agents`, `.aws` and `.codex` read-only, and its sandbox does not start if one is a link.
//! A rule that made the link writable would open whatever a worker then pointed it at.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::agent::worktree::Worktree;
use crate::sys::fs;

/// Each with whether its entries are shown. Settings are not, since the worker could write them at
/// the link's target.
const FOLDERS: [(&str, bool); 3] = [(".agents", true), (".aws", false), (".codex", false)];
/// The name of the project's link inside its stand-in, where it is found after a crash.
const KEPT_LINK: &str = ".selfdex-link";
const IGNORE_FILE: &str = ".gitignore";

/// Dropping it puts the link back.
pub struct StandIn(PathBuf);

impl StandIn {
    pub fn for_links_in(worktree: &Worktree) -> Result<Vec<Self>> {
        let mut stand_ins = Vec::new();
        for (name, shows_entries) in FOLDERS {
            let path = worktree.top.join(name);
            if path.is_symlink() {
                let failed = || format!("cannot set the link {} aside", path.display());
                replace(&path, worktree, shows_entries).with_context(failed)?;
            }
            if path.join(KEPT_LINK).is_symlink() {
                stand_ins.push(Self(path));
            }
        }
        Ok(stand_ins)
    }

    /// A folder that has gained a file stays, for the diff policy to judge.
    fn restore(&self) -> Result<()> {
        let entries = fs::list(&self.0)?;
        let is_ours = |entry: &PathBuf| entry.is_symlink() || entry.ends_with(IGNORE_FILE);
        if !self.0.is_symlink() && entries.iter().all(is_ours) {
            let target = self.0.join(KEPT_LINK).read_link()?;
            fs::remove(&self.0)?;
            symlink(target, &self.0)?;
        }
        Ok(())
    }
}

/// Puts back the links that a turn which was killed has left aside.
pub fn restore_links(top: &Path) {
    let folders = FOLDERS.into_iter().map(|(name, _)| top.join(name));
    folders.filter(|folder| folder.join(KEPT_LINK).is_symlink()).map(StandIn).for_each(drop);
}

impl Drop for StandIn {
    fn drop(&mut self) {
        // If this fails, verification finds the folder in a closed zone.
        let _ = self.restore();
    }
}

fn replace(link: &Path, worktree: &Worktree, shows_entries: bool) -> Result<()> {
    let target = link.read_link()?;
    let is_shown =
        |real: &PathBuf| shows_entries && real.starts_with(&worktree.top) && real.is_dir();
    let shown = link.canonicalize().ok().filter(is_shown);
    let entries = shown.map(|real| fs::list(&real)).transpose()?.unwrap_or_default();
    worktree.assume_unchanged(&[link.to_owned()])?;
    std::fs::remove_file(link)?;
    std::fs::create_dir(link)?;
    symlink(target, link.join(KEPT_LINK))?;
    std::fs::write(link.join(IGNORE_FILE), "*\n")?;
    for entry in entries {
        if let Some(name) =
            entry.file_name().filter(|name| *name != KEPT_LINK && *name != IGNORE_FILE)
        {
            symlink(&entry, link.join(name))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_link_comes_back_after_a_crash_and_a_new_file_is_never_dropped() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let worktree = Worktree { top: top.clone(), dir: top.clone(), is_writable: true };
        fs::write_below(&top, "shared/skill.md", "Be brief.").unwrap();
        let link = top.join(".agents");
        symlink("shared", &link).unwrap();

        std::mem::forget(StandIn::for_links_in(&worktree).unwrap());
        assert!(!link.is_symlink() && link.join("skill.md").is_file());
        drop(StandIn::for_links_in(&worktree).unwrap());
        assert_eq!(link.read_link().unwrap(), Path::new("shared"));

        std::mem::forget(StandIn::for_links_in(&worktree).unwrap());
        restore_links(&top);
        assert!(link.is_symlink());

        let stand_ins = StandIn::for_links_in(&worktree).unwrap();
        std::fs::write(link.join("new.md"), "").unwrap();
        drop(stand_ins);
        assert!(link.join("new.md").is_file());
    }
}
