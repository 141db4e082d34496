//! Giving the workspace its own copy of what setup made in the verification tree.
//!
//! A copy shares its blocks where the file system can, and is never a link to the original, so
//! no agent can write that.

use std::collections::{BTreeSet, HashMap};
use std::fs::{File, Metadata, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result};
use rayon::prelude::*;

use super::record::Install;
use crate::isolation::{is_build_cache, is_portable};
use crate::run::cache::VerificationSlot;
use crate::run::{RunWorktrees, Side};
use crate::sys::fs;

impl RunWorktrees {
    /// Copies the downloads, and all the rest if it would work in another folder. Returns whether
    /// the workspace is then set up. No command may have run since the tree was staged.
    pub(in crate::run) fn copy_to_workspace(&self) -> Result<bool> {
        let Some(installed) = self.load() else { return Ok(false) };
        let (from, to) = (self.dirs(Side::Verification), self.dirs(Side::Workspace));
        let moves = [(&*from.tree.top, &*to.tree.top), (&*from.cache, &*to.cache)];
        let is_wanted =
            |path: &&Path| is_portable(path) || (installed.is_portable && is_lasting(path));
        fs::create_private_dir(&to.cache)?;
        let caches = installed.base.caches.paths().filter(is_wanted);
        Copier { from: &from.cache, to: &to.cache, moves, time: None }.copy(caches)?;
        if installed.is_portable {
            // To `make`, what is older than the workspace's sources would be out of date.
            let time = Some(SystemTime::now());
            Copier { from: &from.tree.top, to: &to.tree.top, moves, time }
                .copy(installed.base.files.paths())?;
            self.add_from_checkout(Side::Workspace)?;
        }
        Ok(installed.is_portable)
    }

    /// False if a file names the tree or its caches, as those of a virtual environment do.
    pub(super) fn is_portable(&self, install: &Install) -> Result<bool> {
        let dirs = self.dirs(Side::Verification);
        let places = [dirs.tree.top.as_os_str().as_bytes(), VerificationSlot::CACHES.as_bytes()];
        let places = AhoCorasick::new(places)?;
        let names_a_place = |path: &PathBuf| match path.symlink_metadata() {
            Ok(found) if found.is_dir() => false,
            Ok(found) if found.is_symlink() => path.read_link().is_ok_and(|target| {
                target.is_relative() && places.is_match(target.as_os_str().as_bytes())
            }),
            Ok(found) if found.is_file() => {
                File::open(path).map_or(true, |file| places.stream_find_iter(file).next().is_some())
            }
            _ => true,
        };
        let caches = install.caches.paths().filter(|path| is_lasting(path) && !is_portable(path));
        let files = install.files.paths().map(|path| dirs.tree.top.join(path));
        let all = Vec::from_iter(files.chain(caches.map(|path| dirs.cache.join(path))));
        // Some tools keep their downloads among their builds, which are not copied.
        Ok(self.builds()?.is_empty() && !all.par_iter().any(names_a_place))
    }
}

/// Whether a path among the caches is neither a build nor a temporary file.
fn is_lasting(path: &Path) -> bool {
    !is_build_cache(path) && !path.starts_with("tmp")
}

struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    /// A symbolic link into the first folder of a pair is made to lead into the second.
    moves: [(&'a Path, &'a Path); 2],
    /// The time that every file gets in place of its own.
    time: Option<SystemTime>,
}

impl Copier<'_> {
    fn copy<'p>(&self, paths: impl Iterator<Item = &'p Path>) -> Result<()> {
        let (mut folders, mut files, mut hard_links) = (BTreeSet::new(), Vec::new(), Vec::new());
        let mut first_names: HashMap<u64, &Path> = HashMap::new();
        // A tool may have removed from its cache what it can make again.
        let present: Vec<(&Path, Metadata)> = (Vec::from_iter(paths).into_par_iter())
            .filter_map(|path| Some((path, self.from.join(path).symlink_metadata().ok()?)))
            .collect();
        for (path, found) in present {
            for folder in path.ancestors().skip(usize::from(!found.is_dir())) {
                if !folders.insert(folder.as_os_str()) {
                    break;
                }
            }
            match *first_names.entry(found.ino()).or_insert(path) {
                first if first != path && found.is_file() => hard_links.push((first, path)),
                _ => files.push((path, found)),
            }
        }
        // An earlier agent may have left links and read-only folders among the workspace's caches.
        for folder in folders.into_iter().map(|folder| self.to.join(folder)) {
            if fs::is_real_dir(&folder) {
                std::fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
            } else {
                fs::remove(&folder)?;
                fs::create_private_dir(&folder)?;
            }
        }
        files.par_iter().try_for_each(|(path, found)| {
            self.copy_one(path, found)
                .with_context(|| format!("cannot copy {}", self.from.join(path).display()))
        })?;
        hard_links.par_iter().try_for_each(|(first, other)| {
            fs::remove(&self.to.join(other))?;
            Ok(std::fs::hard_link(self.to.join(first), self.to.join(other))?)
        })
    }

    fn copy_one(&self, path: &Path, found: &Metadata) -> Result<()> {
        let (source, copy) = (self.from.join(path), self.to.join(path));
        let stamp = |file: &Metadata| (file.is_file(), file.len(), file.modified().ok());
        if found.is_symlink() {
            let target = source.read_link()?;
            let moved = self
                .moves
                .iter()
                .find_map(|(from, to)| Some(to.join(target.strip_prefix(from).ok()?)));
            fs::remove(&copy)?;
            symlink(moved.unwrap_or(target), &copy)?;
        } else if found.is_file()
            && !copy.symlink_metadata().is_ok_and(|old| stamp(&old) == stamp(found))
        {
            fs::remove(&copy)?;
            std::fs::copy(source, &copy)?;
            File::open(copy)?.set_modified(self.time.map_or_else(|| found.modified(), Ok)?)?;
        }
        Ok(())
    }
}
