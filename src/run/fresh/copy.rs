//! Giving the workspace its own copy of what setup made in the verification tree.
//!
//! A copy shares its blocks where the file system can, and is never a link to the original, so
//! no agent can write that.

use std::collections::{BTreeSet, HashMap};
use std::fs::{File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::portable::{Portable, is_lasting};
use super::record::Installed;
use crate::isolation::is_portable;
use crate::lang::is_vendored;
use crate::run::{RunWorktrees, Side};
use crate::sys::fs;

impl RunWorktrees {
    /// Copies the downloads, and as much else as works in another folder. Returns whether the
    /// workspace is then set up. No command may have run since the tree was staged.
    ///
    /// `may_top_up` says that setup can start from a copy, since it gets a clean try if that fails.
    pub(in crate::run) fn copy_to_workspace(&self, may_top_up: bool) -> Result<bool> {
        let Some(Installed { base, portable, .. }) = self.load() else { return Ok(false) };
        let portable = match portable {
            Portable::Dependencies { .. } if !may_top_up => Portable::Downloads,
            portable => portable,
        };
        let (from, to) = (self.dirs(Side::Verification), self.dirs(Side::Workspace));
        // The first of these paths begins with the second.
        let moves = [(&*from.cache, &*to.cache), (&*from.tree.top, &*to.tree.top)];
        let is_wanted = |path: &&Path| {
            is_portable(path) || (portable != Portable::Downloads && is_lasting(path))
        };
        fs::create_private_dir(&to.cache)?;
        let caches = base.caches.paths().filter(is_wanted);
        Copier { from: &from.cache, to: &to.cache, moves, time: None }.copy(caches)?;

        let copier = Copier { from: &from.tree.top, to: &to.tree.top, moves, time: None };
        match &portable {
            Portable::All => {
                // To `make`, what is older than the workspace's sources would be out of date.
                Copier { time: Some(SystemTime::now()), ..copier }.copy(base.files.paths())?;
                self.add_from_checkout(Side::Workspace)?;
            }
            Portable::Dependencies { with_paths } => {
                copier.copy(base.files.paths().filter(|path| is_vendored(path)))?;
                with_paths.iter().try_for_each(|file| copier.move_paths_in(file.as_ref()))?;
            }
            Portable::Downloads => {}
        }
        Ok(portable == Portable::All)
    }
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

    /// Makes the copy of a text file name the new folders.
    fn move_paths_in(&self, path: &Path) -> Result<()> {
        let text = std::fs::read_to_string(self.from.join(path))?;
        let moved = self.moves.iter().fold(text, |text, (from, to)| {
            text.replace(&*from.to_string_lossy(), &to.to_string_lossy())
        });
        let copy = self.to.join(path);
        let permissions = copy.metadata()?.permissions();
        // It may be read-only.
        fs::remove(&copy)?;
        std::fs::write(&copy, moved)?;
        Ok(std::fs::set_permissions(copy, permissions)?)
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
