//! The Landlock sandbox, which limits access to files on a machine without bubblewrap.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::{Result, anyhow};
use landlock::{
    ABI, Access as _, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, Scope, path_beneath_rules,
};

use super::{Access, Reach};
use crate::sys::fs;

/// The first version that also governs truncation.
const VERSION: ABI = ABI::V3;
const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/shm",
];

pub fn is_available() -> bool {
    ruleset().is_ok()
}

pub fn spawn(mut command: Command, access: &Access) -> Result<Child> {
    let listed = access.rules();
    let (mut readable, mut writable) =
        (vec![PathBuf::from("/proc")], Vec::from(DEVICES.map(PathBuf::from)));
    for (path, reach) in &listed {
        match reach {
            Reach::Read => around_denials(path, &listed, &mut readable),
            // A tree has to be granted whole, or nothing could be created at its top.
            Reach::Write => writable.push(path.clone()),
            Reach::Deny => {}
        }
    }
    let rules = ruleset()?
        .set_compatibility(CompatLevel::BestEffort)
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(VERSION)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(VERSION)))?;
    // Landlock binds the calling thread and its children, so a throwaway thread does the spawning.
    let spawner = std::thread::spawn(move || -> Result<Child> {
        rules.restrict_self()?;
        Ok(command.spawn()?)
    });
    spawner.join().map_err(|_| anyhow!("Landlock could not be applied"))?
}

/// Landlock has no rule that denies, so a folder that holds a hidden path is granted entry by entry.
fn around_denials(path: &Path, rules: &BTreeMap<PathBuf, Reach>, granted: &mut Vec<PathBuf>) {
    let mut below = rules.range(path.to_owned()..).take_while(|(other, _)| other.starts_with(path));
    if !below.any(|(_, reach)| *reach == Reach::Deny) {
        return granted.push(path.to_owned());
    }
    for entry in fs::list(path).unwrap_or_default() {
        if !entry.is_symlink() && !rules.contains_key(&entry) {
            around_denials(&entry, rules, granted);
        }
    }
}

fn ruleset() -> Result<RulesetCreated> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset = ruleset.handle_access(AccessFs::from_all(VERSION))?;
    let newer = Scope::AbstractUnixSocket | Scope::Signal;
    Ok(ruleset.set_compatibility(CompatLevel::BestEffort).scope(newer)?.create()?)
}
