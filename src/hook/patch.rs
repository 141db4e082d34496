//! The files that one of Codex's patches changes.

use std::path::Path;

use super::files::{Effect, Touch};
use super::shell::{Command, UNKNOWN};

pub const BEGIN: &str = "*** Begin Patch";

pub fn touched_by(patch: &str, cwd: Option<&Path>) -> Vec<Touch> {
    let (mut touched, mut updating) = (Vec::new(), false);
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
        let is_possible = |touch: &Touch| !must_exist || touch.path.symlink_metadata().is_ok();
        if !name.contains(UNKNOWN) {
            touched.extend(Touch::new(cwd, name, effect).filter(is_possible));
        }
    }
    touched
}

/// What the `apply_patch` commands of a script change.
pub fn touched_in_shell(script: &str, commands: &[Command]) -> Vec<Touch> {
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
            Some(touched_by(patch, command.cwd.as_deref()))
        })
        .flatten()
        .collect()
}
