//! Files as git objects.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use git2::{FileMode, ObjectType, Oid, Repository};

use super::{Entry, Listing, MAX_FILE_BYTES, Unread};
use crate::sys::{Hint, Repo, path};

pub fn list(git: &Repository, root: Oid) -> Result<Listing> {
    let mut listing = Listing::default();
    // libgit2's own walk recurses and stops at a name that is not UTF-8, so this keeps a stack.
    let mut folders = vec![(String::new(), root)];
    while let Some((dir, id)) = folders.pop() {
        let tree = (git.find_tree(id))
            .hint("If this is a partial clone, check the whole commit out once, to fetch it.")?;
        for entry in &tree {
            let Ok(name) = entry.name() else {
                listing.unlisted += 1;
                continue;
            };
            let path = path::join(&dir, name);
            let entry = match entry.kind() {
                Some(ObjectType::Tree) => {
                    folders.push((path, entry.id()));
                    continue;
                }
                Some(ObjectType::Blob) if entry.filemode() != i32::from(FileMode::Link) => {
                    Entry::File(Some(entry.id()))
                }
                _ => Entry::Opaque,
            };
            listing.entries.insert(path, entry);
        }
    }
    Ok(listing)
}

/// Reads blobs from any thread. A git2 handle serves one thread at a time, so they are pooled.
pub struct Objects {
    repo: Repo,
    idle: Mutex<Vec<Repository>>,
}

impl Objects {
    pub fn new(repo: Repo, opened: Repository) -> Self {
        let idle = Mutex::new(vec![opened]);
        Self { repo, idle }
    }

    pub fn read(&self, blob: Oid) -> Result<Vec<u8>, Unread> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let free = idle().pop();
        let git = (free.map_or_else(|| self.repo.open(), Ok)).map_err(|_| Unread::Unavailable)?;
        let bytes = read_if_small(&git, blob);
        idle().push(git);
        (bytes.map_err(|_| Unread::Unavailable)?).ok_or(Unread::TooLarge)
    }
}

fn read_if_small(git: &Repository, blob: Oid) -> Result<Option<Vec<u8>>, git2::Error> {
    let objects = git.odb()?;
    let (size, _) = objects.read_header(blob)?;
    if size > MAX_FILE_BYTES {
        return Ok(None);
    }
    Ok(Some(objects.read(blob)?.data().to_vec()))
}
