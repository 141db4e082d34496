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
const FOLDERS: [(&str, bool); 3] = [(".agents", true), (".aws", false), (SETTINGS, false)];
const SETTINGS: &str = ".codex";
/// The name of the project's link inside its stand-in, where it is found after a crash.
const KEPT_LINK: &str = ".selfdex-link";
const IGNORE_FILE: &str = ".gitignore";

/// Dropping it puts back what was there: a link, or nothing.
pub struct StandIn(PathBuf);

impl StandIn {
    pub fn for_links_in(worktree: &Worktree, scratch: &Path) -> Result<Vec<Self>> {
        let mut stand_ins = Vec::new();
        for (name, shows_entries) in FOLDERS {
            let path = worktree.top.join(name);
            if path.is_symlink() {
                let failed = || format!("cannot set the link {} aside", path.display());
                replace(&path, worktree, scratch, shows_entries).with_context(failed)?;
            }
            // Only a folder that is there can be kept read-only.
            let is_new = name == SETTINGS && std::fs::create_dir(&path).is_ok();
            if is_new || path.join(KEPT_LINK).is_symlink() {
                stand_ins.push(Self(path));
            }
        }
        Ok(stand_ins)
    }

    /// A folder that has gained a file stays, for the diff policy to judge.
    fn restore(&self) -> Result<()> {
        let entries = fs::list(&self.0)?;
        let is_ours = |entry: &PathBuf| entry.is_symlink() || entry.ends_with(IGNORE_FILE);
        if entries.is_empty() {
            std::fs::remove_dir(&self.0)?;
        } else if !self.0.is_symlink() && entries.iter().all(is_ours) {
            let target = self.0.join(KEPT_LINK).read_link()?;
            fs::remove(&self.0)?;
            symlink(target, &self.0)?;
        }
        Ok(())
    }
}

/// No command of a worker may write this folder, since Codex reads it at the next turn.
pub fn settings_folder(worktree: &Worktree) -> Option<PathBuf> {
    Some(worktree.top.join(SETTINGS)).filter(|folder| fs::is_real_dir(folder))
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

/// The folder is filled in `scratch`, where no command that is still running can put a link in the way.
fn replace(link: &Path, worktree: &Worktree, scratch: &Path, shows_entries: bool) -> Result<()> {
    let target = link.read_link()?;
    let is_shown =
        |real: &PathBuf| shows_entries && real.starts_with(&worktree.top) && real.is_dir();
    let shown = link.canonicalize().ok().filter(is_shown);
    let entries = shown.map(|real| fs::list(&real)).transpose()?.unwrap_or_default();
    let folder = scratch.join("stand-in");
    fs::remove(&folder)?;
    fs::create_private_dir(&folder)?;
    symlink(target, folder.join(KEPT_LINK))?;
    std::fs::write(folder.join(IGNORE_FILE), "*\n")?;
    for entry in entries {
        if let Some(name) =
            entry.file_name().filter(|name| *name != KEPT_LINK && *name != IGNORE_FILE)
        {
            symlink(&entry, folder.join(name))?;
        }
    }
    worktree.assume_unchanged(&[link.to_owned()])?;
    std::fs::remove_file(link)?;
    Ok(std::fs::rename(folder, link)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_link_comes_back_after_a_crash_and_a_new_file_is_never_dropped() {
        let scratch = tempfile::tempdir().unwrap();
        let top = fs::create_dir_below(&scratch.path().canonicalize().unwrap(), "tree").unwrap();
        let worktree = Worktree { top: top.clone(), dir: top.clone(), is_writable: true };
        fs::write_below(&top, "shared/skill.md", "Be brief.").unwrap();
        let link = top.join(".agents");
        symlink("shared", &link).unwrap();

        std::mem::forget(StandIn::for_links_in(&worktree, scratch.path()).unwrap());
        assert!(!link.is_symlink() && link.join("skill.md").is_file());
        drop(StandIn::for_links_in(&worktree, scratch.path()).unwrap());
        assert_eq!(link.read_link().unwrap(), Path::new("shared"));

        std::mem::forget(StandIn::for_links_in(&worktree, scratch.path()).unwrap());
        restore_links(&top);
        assert!(link.is_symlink());

        let stand_ins = StandIn::for_links_in(&worktree, scratch.path()).unwrap();
        std::fs::write(link.join("new.md"), "").unwrap();
        drop(stand_ins);
        assert!(link.join("new.md").is_file());
    }
}
