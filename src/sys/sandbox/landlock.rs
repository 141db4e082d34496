//! Confinement of writes by the kernel alone, for a machine without bubblewrap.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::{Result, anyhow};
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, path_beneath_rules,
};

use super::Access;

/// The first version that also governs truncation.
const VERSION: ABI = ABI::V3;
const DEVICES: [&str; 6] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/ptmx", "/dev/pts", "/dev/shm"];

pub fn is_available() -> bool {
    ruleset().is_ok()
}

pub fn spawn(mut command: Command, access: &Access) -> Result<Child> {
    let writable = (access.writable.iter().map(PathBuf::as_path)).chain(DEVICES.map(Path::new));
    let rules = ruleset()?
        .set_compatibility(CompatLevel::BestEffort)
        .add_rules(path_beneath_rules(writable, AccessFs::from_write(VERSION)))?;
    // Landlock binds the calling thread and its children, so a throwaway thread does the spawning.
    let spawner = std::thread::spawn(move || -> Result<Child> {
        rules.restrict_self()?;
        Ok(command.spawn()?)
    });
    spawner.join().map_err(|_| anyhow!("Landlock could not be applied"))?
}

fn ruleset() -> Result<RulesetCreated> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    Ok(ruleset.handle_access(AccessFs::from_write(VERSION))?.create()?)
}
