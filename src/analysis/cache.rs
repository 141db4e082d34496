//! Results kept from one scan of a project to the next, each under a digest of what it came from.
//!
//! The cache only ever saves time. One that is missing, damaged, unwritable or from another build
//! of Selfdex is as good as an empty one.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::contract::digest;
use crate::sys::fs;

/// The limit holds for all projects together. The caches that were scanned longest ago go first.
const MAX_BYTES: u64 = 256 << 20;

type Key = [u8; 16];

/// The default cache keeps nothing.
#[derive(Default)]
pub struct Cache {
    pub is_read_only: bool,
    file: Option<PathBuf>,
    /// Tells this build from others, whose results may differ or be laid out differently.
    build: Vec<u8>,
    /// Each stored value, and whether this scan has used it.
    stored: HashMap<Key, (Vec<u8>, AtomicBool)>,
    added: Mutex<HashMap<Key, Vec<u8>>>,
}

impl Cache {
    /// Each `part` of a project's cache is saved by itself, and keeps only what was used of it.
    pub fn open(dir: &Path, project: &Path, part: &str) -> Self {
        let Ok(program) = std::env::current_exe().and_then(|path| path.metadata()) else {
            return Self::default();
        };
        let build = (program.len(), program.mtime(), program.mtime_nsec());
        let name = digest(project.as_os_str().as_encoded_bytes());
        Self::load(dir.join(&name[..16]).with_extension(part), format!("{build:?}").into_bytes())
    }

    fn load(file: PathBuf, build: Vec<u8>) -> Self {
        let fits = (file.metadata())
            .is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_BYTES);
        let bytes = fits.then(|| std::fs::read(&file).ok()).flatten();
        let stored = bytes.and_then(|bytes| decode(&bytes, &build)).unwrap_or_default();
        Self { stored, file: Some(file), build, ..Self::default() }
    }

    /// `inputs` must name everything that `compute` depends on. Failures are not kept.
    pub fn get_or<T: Serialize + DeserializeOwned, E>(
        &self,
        inputs: &impl Serialize,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let Some(key) = self.file.as_ref().and_then(|_| key_of::<T>(inputs)) else {
            return compute();
        };
        if let Some((bytes, used)) = self.stored.get(&key)
            && let Ok(value) = postcard::from_bytes(bytes)
        {
            used.store(true, Ordering::Relaxed);
            return Ok(value);
        }
        let value = compute()?;
        if let Ok(bytes) = postcard::to_stdvec(&value) {
            let mut added = self.added.lock().unwrap_or_else(PoisonError::into_inner);
            added.insert(key, bytes);
        }
        Ok(value)
    }

    /// Keeps what this scan used, so a project's cache does not grow with its history.
    pub fn save(&self) {
        if !self.is_read_only {
            let _ = self.write(MAX_BYTES);
        }
    }

    fn write(&self, limit: u64) -> Result<()> {
        let Some((file, dir)) = self.file.as_ref().and_then(|file| Some((file, file.parent()?)))
        else {
            return Ok(());
        };
        let added = self.added.lock().unwrap_or_else(PoisonError::into_inner);
        if added.is_empty() {
            return Ok(std::fs::File::open(file)?.set_modified(SystemTime::now())?);
        }
        let used = (self.stored.iter())
            .filter(|(_, (_, used))| used.load(Ordering::Relaxed))
            .map(|(key, (bytes, _))| (key, bytes));
        let body = postcard::to_stdvec(&Vec::from_iter(used.chain(added.iter())))?;
        fs::create_private_dir(dir)?;
        fs::replace_cache(file, [&checksum(&self.build, &body)[..], &body].concat())?;
        evict(dir, limit)
    }
}

fn key_of<T>(inputs: &impl Serialize) -> Option<Key> {
    let inputs = postcard::to_stdvec(&(std::any::type_name::<T>(), inputs)).ok()?;
    Sha256::digest(inputs).first_chunk().copied()
}

fn checksum(build: &[u8], body: &[u8]) -> [u8; 32] {
    let hasher = Sha256::new().chain_update(build).chain_update(body);
    hasher.finalize().into()
}

fn decode(file: &[u8], build: &[u8]) -> Option<HashMap<Key, (Vec<u8>, AtomicBool)>> {
    let (_, body) =
        file.split_first_chunk().filter(|(sum, body)| **sum == checksum(build, body))?;
    let entries: Vec<(Key, &[u8])> = postcard::from_bytes(body).ok()?;
    Some(entries.into_iter().map(|(key, bytes)| (key, (bytes.to_vec(), false.into()))).collect())
}

fn evict(dir: &Path, limit: u64) -> Result<()> {
    let mut files: Vec<_> = (fs::list(dir)?.into_iter())
        .filter_map(|file| {
            let found = file.metadata().ok()?;
            Some((found.modified().ok()?, found.len(), file))
        })
        .collect();
    files.sort();
    let mut kept = 0;
    for (_, size, file) in files.into_iter().rev() {
        if kept + size <= limit {
            kept += size;
        } else {
            fs::remove(&file)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One scan that asks for each key, and answers `fresh` where nothing is kept.
    fn scan(file: &Path, build: &str, keys: &[&str], fresh: u32) -> Vec<u32> {
        let cache = Cache::load(file.to_owned(), build.into());
        let ask = |key| cache.get_or(key, || Ok::<_, ()>(fresh)).unwrap();
        let answers = keys.iter().map(ask).collect();
        cache.write(150).unwrap();
        answers
    }

    #[test]
    fn only_what_this_build_last_used_is_kept() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("project");
        assert_eq!(scan(&file, "one", &["a", "b"], 1), [1, 1]);
        assert_eq!(scan(&file, "one", &["a", "c"], 2), [1, 2]);
        assert_eq!(scan(&file, "one", &["a", "b", "c"], 3), [1, 3, 2]);
        assert_eq!(scan(&file, "two", &["a"], 4), [4]);
    }

    #[test]
    fn no_damaged_byte_is_believed() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("project");
        scan(&file, "one", &["a"], 1);
        let whole = std::fs::read(&file).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 4;
            for damaged in [&flipped[..], &whole[..at]] {
                std::fs::write(&file, damaged).unwrap();
                assert_eq!(scan(&file, "one", &["a"], 2), [2]);
            }
        }
    }

    #[test]
    fn the_project_scanned_longest_ago_makes_room() {
        let dir = tempfile::tempdir().unwrap();
        let [old, used, new] = ["old", "used", "new"].map(|name| dir.path().join(name));
        for file in [&used, &old] {
            scan(file, "one", &["a"], 1);
            let file = std::fs::File::open(file).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        scan(&used, "one", &["a"], 1);
        scan(&new, "one", &["a"], 1);
        assert_eq!(fs::list(dir.path()).unwrap(), [new, used]);
    }
}
