//! Granted folders, and putting them where the project expects them.
//!
//! A project that depends on `../money` needs that name to lead somewhere from a tree in the home.
//! So such a tree is nested in folders that stand for the checkout's parents, and these hold links.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use crate::analysis::zones;
use crate::lang::api::build::is_installed;
use crate::store::Context;
use crate::sys::{Env, Problem, fs};

/// A granted folder may be a whole data set, so the search for secrets in it is limited.
const SEARCHED_DEPTH: usize = 8;
const MAX_SEARCHED: usize = 20_000;

/// Where the project is on the user's disk.
#[derive(Clone)]
pub struct Layout {
    /// The top of the checkout.
    pub checkout: PathBuf,
    /// The path from the top of the checkout to the project root.
    pub subdir: PathBuf,
    /// How many folders above the checkout the grants reach.
    pub(super) depth: usize,
}

impl Layout {
    pub fn new(checkout: PathBuf, subdir: &Path, granted: &BTreeSet<String>) -> Self {
        let climb = |path: &String| {
            let (mut level, mut lowest) = (0_isize, 0);
            for part in subdir.join(path).components().filter(|part| *part != Component::CurDir) {
                level += if part == Component::ParentDir { -1 } else { 1 };
                lowest = level.min(lowest);
            }
            lowest.unsigned_abs()
        };
        let depth = granted.iter().filter(|path| is_relative(path)).map(climb).max().unwrap_or(0);
        Self { checkout, subdir: subdir.to_owned(), depth }
    }

    /// Where a tree goes inside `dir`: nested deep enough that the links for `../` grants stay
    /// inside `dir`.
    pub fn top_in(&self, dir: &Path) -> PathBuf {
        dir.iter().chain(std::iter::repeat_n("_".as_ref(), self.depth)).collect()
    }

    pub(super) fn folder_of_links(&self, top: &Path) -> Option<PathBuf> {
        top.ancestors().nth(self.depth).filter(|_| self.depth > 0).map(Path::to_owned)
    }

    pub(super) fn path_of(&self, granted: &str, env: &Env) -> PathBuf {
        let in_home =
            granted.strip_prefix("~/").or((granted == "~").then_some("")).zip(env.path("HOME"));
        let path = in_home.map_or_else(|| granted.into(), |(rest, home)| home.join(rest));
        fs::normalize(&self.checkout.join(&self.subdir).join(path))
    }

    /// Fails for a grant that leads nowhere, or that would open more than it seems to.
    pub fn resolve(&self, granted: &BTreeSet<String>, context: &Context) -> Result<Vec<PathBuf>> {
        let resolve = |name: &String| {
            let path = self.path_of(name, &context.env);
            let refuse = |why: &str, next_step: &str| {
                Problem::new(format!("the grant to read {name} {why}"), next_step)
            };
            let real = path
                .canonicalize()
                .map_err(|_| refuse("leads to nothing", "Create it, or take the grant out."))?;
            let whole = (context.home.folders().map(Path::to_owned))
                .chain([self.checkout.clone()])
                .chain(context.env.path("HOME"));
            let holds_too_much =
                whole.flat_map(|dir| fs::resolve(&dir)).any(|dir| dir.starts_with(&real));
            let is_private =
                context.home.holds(&real) || real.starts_with(self.checkout.join(".git"));
            if holds_too_much || is_private {
                let why = "would open your home, your checkout or Selfdex's own files";
                bail!(refuse(why, "Name the folder that the tests need."));
            }
            if real != path && path.starts_with(&self.checkout) {
                let why = format!("is a link to {}", real.display());
                bail!(refuse(&why, "Grant that path by its own name."));
            }
            Ok(path)
        };
        granted.iter().map(resolve).collect()
    }

    pub(super) fn link(&self, granted: &BTreeSet<String>, top: &Path, env: &Env) -> Result<()> {
        let root = top.ancestors().nth(self.depth).unwrap_or(top);
        for name in granted.iter().filter(|name| is_relative(name)) {
            let place = fs::normalize(&top.join(&self.subdir).join(name));
            let is_free =
                place.symlink_metadata().is_err() || !place.starts_with(top) && place.is_symlink();
            if is_free {
                fs::link_below(root, place.strip_prefix(root)?, &self.path_of(name, env))?;
            }
        }
        Ok(())
    }
}

pub(super) fn is_relative(granted: &str) -> bool {
    !granted.starts_with(['/', '~'])
}

/// The `.env` files, keys and `.git` folders inside a granted folder. Each stays hidden unless a
/// grant names it.
pub(super) fn secrets_in(granted: &Path) -> Vec<PathBuf> {
    let is_bulk = |name: &std::ffi::OsStr| {
        // A hidden folder such as a virtual environment may hold settings beside its packages.
        name.to_str()
            .is_some_and(|name| name == "objects" || (is_installed(name) && !name.starts_with('.')))
    };
    let entries = WalkDir::new(granted).min_depth(1).max_depth(SEARCHED_DEPTH).into_iter();
    let entries =
        entries.filter_entry(|entry| !is_bulk(entry.file_name())).flatten().take(MAX_SEARCHED);
    let is_secret = |entry: &walkdir::DirEntry| match entry.file_name() {
        name if name == ".git" => true,
        name => entry.file_type().is_file() && zones::is_secret(Path::new(name)),
    };
    entries.filter(is_secret).map(walkdir::DirEntry::into_path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_is_nested_as_deep_as_its_grants_climb() {
        for (subdir, granted, top) in [
            ("", "~/data", "/t"),
            ("", "./data", "/t"),
            ("app", "../shared", "/t"),
            ("", "../money", "/t/_"),
            ("app", "../../../libs/money", "/t/_/_"),
        ] {
            let layout =
                Layout::new("/u/shop".into(), subdir.as_ref(), &[granted.to_owned()].into());
            assert_eq!(layout.top_in("/t".as_ref()), Path::new(top), "{granted}");
        }
    }
}
