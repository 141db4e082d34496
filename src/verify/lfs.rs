//! Files in Git LFS. A tree holds only a pointer to each, and the rules must read what it points to.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::{Oid, Repository};

use crate::sys::pattern::pattern;

/// Git LFS takes no larger file for a pointer.
const MAX_POINTER_BYTES: usize = 1024;
const PIECE_BYTES: usize = 8 << 20;
/// Pieces overlap by more than the longest secret, so that none is cut in both.
const OVERLAP_BYTES: usize = 16 << 10;

/// The file that `blob` points to, which need not exist. `None` if it is no pointer.
pub fn object(repository: &Repository, blob: Oid) -> Result<Option<PathBuf>> {
    if repository.odb()?.read_header(blob)?.0 > MAX_POINTER_BYTES {
        return Ok(None);
    }
    let blob = repository.find_blob(blob)?;
    let text = String::from_utf8_lossy(blob.content());
    let pointer = pattern!(
        r"\Aversion https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:ext-\d-\w{1,16} sha256:[0-9a-f]{64}\r?\n)*",
        r"oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*\z",
    );
    let Some([_, id]) = pointer.first(&text) else {
        return Ok(None);
    };
    let storage = repository.config()?.get_path("lfs.storage").unwrap_or_else(|_| "lfs".into());
    let name = PathBuf::from_iter(["objects", &id[..2], &id[2..4], id]);
    let own = repository.commondir();
    // A review has a repository of its own, which borrows the objects of the user's.
    let lenders = std::fs::read_to_string(own.join("objects/info/alternates")).unwrap_or_default();
    let lenders = lenders.lines().filter_map(|objects| Path::new(objects).parent());
    let mut places = std::iter::once(own)
        .chain(lenders)
        .flat_map(|git| [storage.as_path(), Path::new("lfs")].map(|dir| git.join(dir).join(&name)));
    Ok(places.find(|place| place.is_file()).or_else(|| Some(own.join("lfs").join(&name))))
}

/// `None` for an object of more than `limit` bytes.
pub fn read(object: &Path, limit: usize) -> Result<Option<Vec<u8>>> {
    let read = || -> std::io::Result<_> {
        let fits = object.metadata()?.len() <= limit as u64;
        fits.then(|| std::fs::read(object)).transpose()
    };
    read().with_context(|| format!("cannot read {}", object.display()))
}

/// Reads an object of any size, in pieces of text that overlap.
pub fn each_piece(object: &Path, mut visit: impl FnMut(&str)) -> Result<()> {
    let mut read = || -> std::io::Result<()> {
        let (mut file, mut piece) = (File::open(object)?, Vec::new());
        while file.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut piece)? > 0 {
            visit(&String::from_utf8_lossy(&piece));
            piece.drain(..piece.len().saturating_sub(OVERLAP_BYTES));
        }
        Ok(())
    };
    read().with_context(|| format!("cannot read {}", object.display()))
}
