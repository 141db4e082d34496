//! How much of what setup made would work in another folder.

use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::dependencies::is_bytecode;
use crate::isolation::is_portable;
use crate::lang::is_vendored;
use crate::run::cache::VerificationSlot;
use crate::sys::copy::Original;
use crate::sys::fs;

/// It lies beside the record of the install, once the first copy has looked.
const FILE: &str = "portable";
/// Scripts and settings are far smaller.
const MAX_REWRITTEN_BYTES: u64 = 1 << 20;
const CHUNK_BYTES: usize = 64 << 10;

#[derive(PartialEq, Serialize, Deserialize)]
pub enum Portable {
    /// These text files have to name the new folders.
    All {
        with_paths: Vec<String>,
    },
    Downloads,
}

impl Portable {
    /// A file may name the tree or its caches, as those of a virtual environment do.
    pub fn of(top: &Path, files: &[Original], caches: &[Original]) -> Result<Self> {
        let places = [top.as_os_str().as_bytes(), VerificationSlot::CACHES.as_bytes()];
        let places = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(places)?;
        if caches.par_iter().any(|file| !is_portable(&file.name) && names_any(file, &places)) {
            return Ok(Self::Downloads);
        }
        // An interpreter corrects the path in bytecode as it loads it.
        let naming =
            files.par_iter().filter(|file| !is_bytecode(&file.name) && names_any(file, &places));
        let with_paths: Option<Vec<String>> = naming
            .map(|file| file.name.to_str().filter(|_| can_rewrite(file)).map(Into::into))
            .collect();
        Ok(with_paths.map_or(Self::Downloads, |with_paths| Self::All { with_paths }))
    }

    pub fn load(slot: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(slot.join(FILE)).ok()?).ok()
    }

    pub fn save(&self, slot: &Path) -> Result<()> {
        fs::replace_cache(&slot.join(FILE), serde_json::to_vec(self)?)
    }

    pub fn forget(slot: &Path) -> Result<()> {
        fs::remove(&slot.join(FILE))
    }
}

/// Only dependencies are rewritten, since a project's own build may sign what it writes.
fn can_rewrite(file: &Original) -> bool {
    let text = || io::read_to_string(file.open()?).ok();
    is_vendored(&file.name)
        && file.metadata.len() <= MAX_REWRITTEN_BYTES
        && text().is_some_and(|text| !text.contains('\0'))
}

/// A link that does so by a full path can be made anew. A file that has changed is never copied.
fn names_any(file: &Original, places: &AhoCorasick) -> bool {
    match file.metadata.file_type() {
        kind if kind.is_dir() => false,
        kind if kind.is_symlink() => file.target.as_ref().is_some_and(|target| {
            target.is_relative() && places.is_match(target.as_os_str().as_bytes())
        }),
        kind if kind.is_file() => {
            file.open().is_some_and(|file| holds_any(file, places).unwrap_or(true))
        }
        _ => true,
    }
}

/// A search of slices is several times as fast as the library's search of a stream.
fn holds_any(mut file: impl Read, texts: &AhoCorasick) -> io::Result<bool> {
    let mut window = Vec::with_capacity(CHUNK_BYTES);
    while file.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut window)? > 0 {
        if texts.is_match(&window) {
            return Ok(true);
        }
        window.drain(..window.len().saturating_sub(texts.max_pattern_len()));
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_across_the_end_of_a_chunk() {
        let texts = AhoCorasick::new(["/tree"]).unwrap();
        for start in CHUNK_BYTES - 6..CHUNK_BYTES + 2 {
            let holds = |text| holds_any((" ".repeat(start) + text).as_bytes(), &texts).unwrap();
            assert_eq!(["/tree", "/tre"].map(holds), [true, false], "{start}");
        }
    }
}
