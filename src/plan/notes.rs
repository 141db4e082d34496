//! What a person should know about a plan before approving it.

use std::path::{Path, PathBuf};

use super::{Candidate, Impact};
use crate::analysis::{Target, zones};
use crate::lang::Class;
use crate::store::{Registered, StoredContract};
use crate::sys::text;

pub fn about_checkout(target: &Target, edited: &[PathBuf]) -> Option<String> {
    if target.base.is_none() {
        let note = "Nothing here is committed to git, so it was read from disk. A run needs a commit to start from.";
        return Some(note.to_owned());
    }

    // The settings file is not left out: it is read from disk, and the contract says so.
    let edited =
        Vec::from_iter(edited.iter().filter(|path| !path.ends_with(crate::store::Settings::FILE)));
    let mut names: Vec<String> =
        edited.iter().take(3).map(|path| path.display().to_string()).collect();
    if edited.len() > names.len() {
        names.push(format!("and {} more", edited.len() - names.len()));
    }
    let count = text::count(edited.len(), "uncommitted file");
    (!edited.is_empty())
        .then(|| format!("Left out without `--with-changes`: {count} ({}).", names.join(", ")))
}

/// Says so if tidying leads the ranking, which it does only for want of anything better.
pub fn about_tidying(ranked: &[Candidate]) -> Option<String> {
    let first = ranked.first()?;
    (first.impact == Impact::Tidy && first.verdict.is_worth_doing()).then(|| {
        "Only tidying is left: nothing was found that users or maintainers would notice.".to_owned()
    })
}

/// Warns of boundary entries that are closed to changes, or that do not exist.
pub fn about_boundary(stored: &StoredContract) -> Vec<String> {
    let contract = &stored.contract;
    // The checkout says nothing of the files of another commit, or of those that edits add or delete.
    let is_as_checked_out = contract.start.is_none() && contract.carried.is_none();
    let mut notes = Vec::new();
    for entry in contract.write.entries() {
        let (path, zones) =
            (Path::new(entry), zones::of(&Path::new(&contract.project.subdir).join(entry)));
        if let Some(zone) = zones.iter().find(|zone| !contract.allow.contains(zone)) {
            notes.push(format!("{entry} stays closed unless you add `--allow {zone}`."));
        } else if contract.is_protected(entry) {
            notes.push(format!("{entry} stays closed: the project's settings protect it."));
        } else if is_as_checked_out
            && !entry.contains(['*', '?'])
            && !contract.reproduction.iter().any(|tests| tests.files().contains(&entry))
            && stored.project_dir.join(path).symlink_metadata().is_err()
        {
            notes.push(format!("{entry} does not exist yet."));
        }
    }
    notes.truncate(5);
    notes
}

/// A lockfile that lacks a package is refreshed from the registry, which only a person may allow.
pub fn about_network(stored: &StoredContract) -> Option<String> {
    let contract = &stored.contract;
    let lockfile = (contract.task.evidence.iter().map(|evidence| Path::new(&evidence.path)))
        .find(|file| Class::of(file) == Class::Lockfile && contract.write.contains(file))?;
    (!contract.network).then(|| {
        format!(
            "The agent has no network, and needs it to refresh {}. Plan again with `--network` to grant it.",
            lockfile.display()
        )
    })
}

/// Lists a registry entry's notes on verification, which are shown and never run, and its unknown
/// keys, which may be misspelt.
pub fn about_entry(entry: &Registered) -> Vec<String> {
    let verification =
        entry.verification.iter().map(|note| format!("The registry says of verification: {note}"));
    let no_effect = |key| format!("Its entry in the registry has `{key}`, which has no effect.");
    let unknown = entry.unknown.keys().take(5).map(no_effect);
    verification.chain(unknown).collect()
}
