//! The files that a project's `GEMINI.md` imports. No setting turns imports off or excludes a
//! secret, so they are checked here.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::agent::worktree::Worktree;
use crate::agent::{Failure, FailureKind, TurnResult};
use crate::sys::fs;

pub const NOTES: &str = "GEMINI.md";

pub fn require_no_secret(worktree: &Worktree, secrets: &[PathBuf]) -> TurnResult<()> {
    let mut pending = worktree.files_named(|name| name == NOTES);
    let mut seen = BTreeSet::new();
    while let Some(file) = pending.pop().filter(|_| !secrets.is_empty()) {
        let text = fs::read_text(&file).ok().flatten().unwrap_or_default();
        let names = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
        let folder = file.parent().unwrap_or(&worktree.top);
        for import in names.filter_map(|name| folder.join(name).canonicalize().ok()) {
            if secrets.iter().any(|secret| import.starts_with(secret)) {
                let [file, import] = [&file, &import]
                    .map(|path| path.strip_prefix(&worktree.top).unwrap_or(path).display());
                let message =
                    format!("{file} would send {import} to the model. Remove that import");
                return Err(Failure::new(FailureKind::Sandbox, message).into());
            }
            if import.starts_with(&worktree.top) && import.is_file() && seen.insert(import.clone())
            {
                pending.push(import);
            }
        }
    }
    Ok(())
}
