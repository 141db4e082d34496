//! Files of a folder that has no commit, listed as git would add them.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use ignore::gitignore::Gitignore;
use walkdir::WalkDir;

use super::{Entry, Listing, MAX_FILE_BYTES, Unread};
use crate::analysis::Target;
use crate::lang::api::build::is_installed;
use crate::sys::Hint;

pub fn list(target: &Target) -> Result<Listing> {
    (fs::read_dir(&target.dir))
        .with_context(|| format!("cannot list {}", target.dir.display()))
        .hint("Check the folder's permissions.")?;

    // One set of rules for each folder from the top of the repository down to the current entry.
    let inherited = target.subdir.components().count() + 1;
    let mut rules: Vec<Gitignore> =
        (target.dir.ancestors().take(inherited).map(rules_in)).collect();
    rules.reverse();

    let mut listing = Listing::default();
    let mut walk = WalkDir::new(&target.dir).min_depth(1).into_iter();
    while let Some(found) = walk.next() {
        let Ok(found) = found else {
            listing.unlisted += 1;
            continue;
        };
        let kind = found.file_type();
        rules.truncate(inherited + found.depth() - 1);
        let nearest_rule = (rules.iter().rev())
            .map(|rules| rules.matched(found.path(), kind.is_dir()))
            .find(|rule| !rule.is_none());
        // What tools install is often not ignored in a folder that has no git yet.
        let ignored = nearest_rule.is_some_and(|rule| rule.is_ignore())
            || found.file_name().to_str().is_some_and(|name| name == ".git" || is_installed(name));

        match found.relative_path().to_str() {
            _ if ignored && kind.is_dir() => walk.skip_current_dir(),
            _ if ignored => {}
            _ if kind.is_dir() => rules.push(rules_in(found.path())),
            None => listing.unlisted += 1,
            Some(path) if kind.is_file() => {
                listing.entries.insert(path.into(), Entry::File(None));
            }
            Some(path) if kind.is_symlink() => {
                listing.entries.insert(path.into(), Entry::Opaque);
            }
            // Opening a FIFO or a device could wait for ever.
            Some(_) => {}
        }
    }
    Ok(listing)
}

fn rules_in(dir: &Path) -> Gitignore {
    let file = dir.join(".gitignore");
    match file.symlink_metadata() {
        Ok(found) if found.is_file() => Gitignore::new(file).0,
        _ => Gitignore::empty(),
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>, Unread> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|_| Unread::Unavailable)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Unread::TooLarge);
    }
    Ok(bytes)
}
