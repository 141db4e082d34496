//! Files are replaced, never truncated, so a crash leaves the old content or the new.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;

/// Creates the folder and any missing parent, open to this user only.
pub fn create_private_dir(path: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.with_context(|| format!("cannot create {}", path.display()))
}

/// Writes through a symlink, and keeps the mode of a file that exists.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let parent = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(parent)?;
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(parent)?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content.as_ref())?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Does not wait for the disk, which is slow after a large install. A power cut may leave the old
/// content or a part of the new, so this is for files that only save time.
pub fn replace_cache(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(content.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// The text of a UTF-8 file without its byte order mark, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let text = absent_as_none(fs::read_to_string(path))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.map(|text| text.trim_start_matches('\u{feff}').to_owned()))
}

/// The Finder of macOS leaves this in each folder that it has shown.
pub const FINDERS_FILE: &str = ".DS_Store";

/// The entries of a folder, sorted and without the Finder's. A missing folder has none.
pub fn list(dir: &Path) -> Result<Vec<PathBuf>> {
    let read = || -> io::Result<Vec<PathBuf>> {
        let entries = absent_as_none(fs::read_dir(dir))?.into_iter().flatten();
        entries.map(|entry| Ok(entry?.path())).collect()
    };
    let mut paths = read().with_context(|| format!("cannot read {}", dir.display()))?;
    paths.retain(|path| !path.ends_with(FINDERS_FILE));
    paths.sort();
    Ok(paths)
}

/// The last component of a path, as text.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The total size in bytes of all that can be read in a folder. A file with several names counts once.
pub fn size_of(dir: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(dir).into_iter().flatten();
    let files = entries.flat_map(|entry| entry.path().symlink_metadata());
    files.unique_by(MetadataExt::ino).map(|found| found.len()).sum()
}

/// Removes a file, link or folder of Selfdex's own, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let removal = match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            make_folders_writable(path)?;
            fs::remove_dir_all(path)
        }),
        _ => fs::remove_file(path),
    };
    absent_as_none(removal).with_context(|| format!("cannot remove {}", path.display()))?;
    Ok(())
}

/// Go's module cache and some test suites leave folders that only root could empty.
pub fn make_folders_writable(top: &Path) -> io::Result<()> {
    let mut folders = Vec::from_iter(is_real_dir(top).then(|| top.to_owned()));
    while let Some(folder) = folders.pop() {
        fs::set_permissions(&folder, Permissions::from_mode(folder.metadata()?.mode() | 0o700))?;
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            folders.extend(entry.file_type()?.is_dir().then(|| entry.path()));
        }
    }
    Ok(())
}

/// Makes `root/path` a real folder. Sandboxed code may have left a link on the way to it, so
/// whatever is in the way is replaced and never followed.
pub fn create_dir_below(root: &Path, path: impl AsRef<Path>) -> Result<PathBuf> {
    let mut dir = root.to_owned();
    for name in path.as_ref() {
        dir.push(name);
        if !is_real_dir(&dir) {
            remove(&dir)?;
            create_private_dir(&dir)?;
        }
    }
    Ok(dir)
}

/// Clears `root/path` for a new file or link, as carefully as [`create_dir_below`].
pub fn vacate_below(root: &Path, path: impl AsRef<Path>) -> Result<PathBuf> {
    let path = path.as_ref();
    create_dir_below(root, path.parent().unwrap_or(Path::new("")))?;
    remove(&root.join(path))?;
    Ok(root.join(path))
}

pub fn write_below(root: &Path, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
    let file = vacate_below(root, path)?;
    // Only a new file will do, since a command that is still running may have put a link there again.
    let written = fs::File::create_new(&file).and_then(|mut new| new.write_all(content.as_ref()));
    written.with_context(|| format!("cannot write {}", file.display()))
}

pub fn link_below(root: &Path, path: impl AsRef<Path>, target: &Path) -> Result<()> {
    let link = vacate_below(root, path)?;
    symlink(target, &link).with_context(|| format!("cannot create {}", link.display()))
}

pub fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// Whether the path is a folder, and not a link to one.
pub fn is_real_dir(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// Git compares a file's time with that of its index, so a copy of an index must be as old.
pub fn copy_with_time(from: &Path, to: &Path) -> Result<()> {
    let copy = || -> io::Result<()> {
        fs::copy(from, to)?;
        fs::File::open(to)?.set_modified(from.metadata()?.modified()?)
    };
    copy().with_context(|| format!("cannot write {}", to.display()))
}

/// Resolves `.` and `..` in an absolute path without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// An absolute path with symlinks resolved as far as it exists, fit for comparing with others.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let path =
        std::path::absolute(path).with_context(|| format!("cannot use {}", path.display()))?;
    let resolved = path.ancestors().find_map(|ancestor| {
        let mut real = fs::canonicalize(ancestor).ok()?;
        real.extend(path.strip_prefix(ancestor).ok()?);
        Some(real)
    });
    Ok(resolved.unwrap_or(path))
}

fn absent_as_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replace_follows_a_link_and_keeps_the_mode() {
        let dir = tempfile::tempdir().unwrap();
        let (real, link) = (dir.path().join("real"), dir.path().join("link"));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o600)).unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();

        replace(&link, "new").unwrap();

        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "new");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_write_below_a_root_follows_no_link_out_of_it() {
        for planted in ["a", "a/b", "a/b/file"] {
            let (root, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            link_below(root.path(), planted, outside.path()).unwrap();

            write_below(root.path(), "a/b/file", "ours").unwrap();

            assert_eq!(fs::read_to_string(root.path().join("a/b/file")).unwrap(), "ours");
            assert_eq!(list(outside.path()).unwrap(), [] as [PathBuf; 0], "{planted}");
        }
    }
}
