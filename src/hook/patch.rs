//! The files that one of Codex's patches changes.

use std::path::Path;

use super::files::{Effect, FileChange};
use crate::sys::shell::{Command, UNKNOWN};

pub const BEGIN: &str = "*** Begin Patch";

pub fn changed_by(patch: &str, cwd: Option<&Path>) -> Vec<FileChange> {
    let (mut changes, mut updating) = (Vec::new(), false);
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        // Codex allows an indented header, except in an update, where that is a line of context.
        let line = if updating { line.trim_end() } else { line.trim() };
        let Some((header, name)) = line.strip_prefix("*** ").and_then(|rest| rest.split_once(": "))
        else {
            continue;
        };
        let is_moved = lines.peek().is_some_and(|lines| lines.starts_with("*** Move to: "));
        let (effect, must_exist) = match header {
            "Add File" | "Move to" => (Effect::Write, false),
            "Update File" if !is_moved => (Effect::Write, true),
            "Update File" | "Delete File" => (Effect::Remove, true),
            _ => continue,
        };
        updating = matches!(header, "Update File" | "Move to");
        // If the file is not there, the patch fails by itself or is meant for another folder.
        let is_possible =
            |change: &FileChange| !must_exist || change.path.symlink_metadata().is_ok();
        if !name.contains(UNKNOWN) {
            changes.extend(FileChange::new(cwd, name, effect).filter(is_possible));
        }
    }
    changes
}

/// What the `apply_patch` commands of a script change.
pub fn changed_in_shell(script: &str, commands: &[Command]) -> Vec<FileChange> {
    // Codex sends these two forms again as patch events, and only those name the right working
    // directory.
    let opening = script.trim_start().lines().next().unwrap_or_default();
    let comes_again = match commands {
        [_] => opening.starts_with("apply_patch <<"),
        [_, _] => opening.starts_with("cd ") && opening.contains("&& apply_patch <<"),
        _ => false,
    };
    (commands.iter())
        .filter(|command| !comes_again && matches!(command.program(), "apply_patch" | "applypatch"))
        .filter_map(|command| {
            let patch = command.args().first().or(command.stdin.as_ref())?;
            Some(changed_by(patch, command.cwd.as_deref()))
        })
        .flatten()
        .collect()
}
