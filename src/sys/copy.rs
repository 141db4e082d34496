//! Copying files out of a folder in which an untrusted command may be running.
//!
//! The files are listed before the command starts. Each is then copied only if the open file is
//! the one that was listed, so a link that the command puts in its place leads the copy nowhere.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{File, Metadata, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustix::fs::{Mode, OFlags};

use super::fs;

/// A symbolic link into the first folder of a pair is made to lead into the second.
pub type Moves<'a> = [(&'a Path, &'a Path)];

/// How a copy differs from its original.
#[derive(Clone, Copy, Default)]
pub struct Changes {
    pub time: Option<SystemTime>,
    /// Whether it is a text in which the folders that move are replaced too.
    pub names_folders: bool,
}

pub struct Original {
    /// From the top of the folder.
    pub name: PathBuf,
    pub metadata: Metadata,
    /// Where it leads, if it is a symbolic link.
    pub target: Option<PathBuf>,
    path: PathBuf,
}

/// The files, links and folders with these names below `top`. One that is not there is left out.
/// No folder on the way to them may be a link.
pub fn list<'a>(top: &Path, names: impl Iterator<Item = &'a Path>) -> Vec<Original> {
    let original = |name: &Path| {
        let path = top.join(name);
        let metadata = path.symlink_metadata().ok()?;
        let target = metadata.is_symlink().then(|| path.read_link()).transpose().ok()?;
        Some(Original { name: name.to_owned(), metadata, target, path })
    };
    Vec::from_iter(names).into_par_iter().filter_map(original).collect()
}

/// Copies them below `to`. Returns the names of those that have changed since they were listed,
/// which are left out.
pub fn all<'a>(
    originals: &[&'a Original],
    to: &Path,
    moves: &Moves<'_>,
    changes: impl Fn(&Path) -> Changes + Sync,
) -> Result<Vec<&'a Path>> {
    create_folders(originals, to)?;
    let (mut files, mut hard_links) = (Vec::new(), Vec::new());
    let mut first_names: HashMap<u64, &Path> = HashMap::new();
    for &original in originals.iter().filter(|original| !original.metadata.is_dir()) {
        let (name, found) = (original.name.as_path(), &original.metadata);
        match *first_names.entry(found.ino()).or_insert(name) {
            first if first != name && found.is_file() => hard_links.push((first, name)),
            _ => files.push(original),
        }
    }
    let unless_copied = |file: &'a Original| {
        let copied = file.copy(&to.join(&file.name), moves, changes(&file.name));
        let copied = copied.with_context(|| format!("cannot copy {}", file.path.display()));
        copied.map(|is_copied| (!is_copied).then_some(file.name.as_path())).transpose()
    };
    let changed: HashSet<&Path> =
        files.into_par_iter().filter_map(unless_copied).collect::<Result<_>>()?;
    let (orphans, hard_links): (Vec<_>, Vec<_>) =
        hard_links.into_iter().partition(|(first, _)| changed.contains(first));
    hard_links.par_iter().try_for_each(|(first, other)| link(&to.join(first), &to.join(other)))?;
    Ok(changed.into_iter().chain(orphans.into_iter().map(|(_, other)| other)).collect())
}

impl Original {
    /// `None` unless it is the regular file that was listed, and unchanged.
    pub fn open(&self) -> Option<File> {
        // Opening a pipe would otherwise wait for a writer.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(&self.path, flags, Mode::empty()).ok()?);
        (self.metadata.is_file() && self.is(file.metadata())).then_some(file)
    }

    fn is(&self, now: io::Result<Metadata>) -> bool {
        let identity = |file: &Metadata| (file.dev(), file.ino(), file.ctime(), file.ctime_nsec());
        now.is_ok_and(|now| identity(&now) == identity(&self.metadata))
    }

    /// Returns false if it has changed.
    fn copy(&self, to: &Path, moves: &Moves<'_>, changes: Changes) -> Result<bool> {
        let found = &self.metadata;
        let stamp = |file: &Metadata| (file.is_file(), file.len(), file.modified().ok());
        match to.symlink_metadata() {
            Ok(old) if found.is_file() && stamp(&old) == stamp(found) => return Ok(true),
            Ok(_) => fs::remove(to)?,
            Err(_) => {}
        }
        if let Some(target) = &self.target {
            let moved =
                moves.iter().find_map(|(from, to)| Some(to.join(target.strip_prefix(from).ok()?)));
            symlink(moved.as_ref().unwrap_or(target), to)?;
        } else if found.is_file() {
            let Some(source) = self.open() else { return Ok(false) };
            let copy = if changes.names_folders {
                with_folders_moved(&source, to, moves)?
            } else {
                duplicate(&source, to)?
            };
            copy.set_permissions(found.permissions())?;
            copy.set_modified(changes.time.map_or_else(|| found.modified(), Ok)?)?;
            if !self.is(source.metadata()) {
                return fs::remove(to).map(|()| false);
            }
        }
        Ok(true)
    }
}

/// An earlier command may have left links and read-only folders below `to`.
fn create_folders(originals: &[&Original], to: &Path) -> Result<()> {
    let mut folders = BTreeSet::new();
    for Original { name, metadata, .. } in originals {
        for folder in name.ancestors().skip(usize::from(!metadata.is_dir())) {
            if !folders.insert(folder.as_os_str()) {
                break;
            }
        }
    }
    for folder in folders.into_iter().map(|folder| to.join(folder)) {
        match folder.symlink_metadata() {
            Ok(found) if found.is_dir() && found.mode() & 0o777 == 0o700 => {}
            Ok(found) if found.is_dir() => {
                std::fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
            }
            _ => {
                fs::remove(&folder)?;
                fs::create_private_dir(&folder)?;
            }
        }
    }
    Ok(())
}

fn link(first: &Path, other: &Path) -> Result<()> {
    let inode = |path: &Path| path.symlink_metadata().map(|found| found.ino()).ok();
    if let Some(old) = inode(other) {
        if Some(old) == inode(first) {
            return Ok(());
        }
        fs::remove(other)?;
    }
    Ok(std::fs::hard_link(first, other)?)
}

fn with_folders_moved(mut source: &File, copy: &Path, moves: &Moves<'_>) -> io::Result<File> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let text =
        moves.iter().fold(String::from_utf8_lossy(&bytes).into_owned(), |text, (from, to)| {
            text.replace(&*from.to_string_lossy(), &to.to_string_lossy())
        });
    let mut made = File::create_new(copy)?;
    made.write_all(text.as_bytes())?;
    Ok(made)
}

/// The two share their blocks where the file system can.
fn duplicate(mut source: &File, copy: &Path) -> io::Result<File> {
    #[cfg(target_os = "macos")]
    if rustix::fs::fclonefileat(source, rustix::fs::CWD, copy, rustix::fs::CloneFlags::empty())
        .is_ok()
    {
        return File::open(copy);
    }
    let mut made = File::create_new(copy)?;
    io::copy(&mut source, &mut made)?;
    Ok(made)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_takes_a_listed_files_place_is_copied() {
        type Swap = fn(&Path, &Path);
        let swaps: [Swap; 5] = [
            |top, _| std::fs::remove_file(top.join("a/file")).unwrap(),
            |top, secrets| fs::link_below(top, "a/file", &secrets.join("file")).unwrap(),
            |top, secrets| fs::link_below(top, "a", secrets).unwrap(),
            |top, secrets| std::fs::rename(secrets.join("file"), top.join("a/file")).unwrap(),
            |top, _| {
                let socket = fs::vacate_below(top, "a/file").unwrap();
                std::os::unix::net::UnixListener::bind(socket).unwrap();
            },
        ];
        for swap in swaps {
            let [top, to, secrets] = [(); 3].map(|()| tempfile::tempdir().unwrap());
            fs::write_below(secrets.path(), "file", "secret").unwrap();
            let paths = ["a/file", "kept"].map(Path::new);
            paths.iter().for_each(|path| fs::write_below(top.path(), path, "public").unwrap());
            let originals = list(top.path(), paths.into_iter());

            swap(top.path(), secrets.path());

            let changed = all(&Vec::from_iter(&originals), to.path(), &[], |_| Changes::default());
            assert_eq!(changed.unwrap(), [paths[0]]);
            assert!(to.path().join("a/file").symlink_metadata().is_err());
            assert_eq!(std::fs::read_to_string(to.path().join("kept")).unwrap(), "public");
        }
    }
}
