//! The diff policy: what a change may not do, whatever the checks and the reviewer say.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path};

use anyhow::Result;
use git2::FileMode;
use serde::{Deserialize, Serialize};

use super::diff::{Change, Diff, Version};
use crate::contract::{Boundary, Code, Contract, Finding, Zone, secret};
use crate::scan::Class;

const MAX_FILE_BYTES: usize = 32 << 20;

pub fn judge(contract: &Contract, diff: &Diff) -> Result<Vec<Finding>> {
    if diff.changes.is_empty() {
        return Ok(vec![Finding::new(
            Code::NoChange,
            "Nothing differs from the base commit.",
        )]);
    }
    let (scope, mut findings) = (Scope::of(contract), Vec::new());
    for change in &diff.changes {
        findings.extend(
            change
                .touched()
                .filter_map(|version| scope.judge(&version.path, &version.repo_path)),
        );
        findings.extend(judge_removal(contract, change));
        if let Some(new) = &change.new {
            findings.extend(
                judge_content(diff, change, new)?
                    .into_iter()
                    .map(|finding| finding.at(&new.path)),
            );
        }
    }
    Ok(findings)
}

/// The part of a contract that says where a change may go. The worker's hook judges by it too.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scope {
    pub write: Boundary,
    protected: Option<Boundary>,
    allow: BTreeSet<Zone>,
}

impl Scope {
    pub fn of(contract: &Contract) -> Self {
        Self {
            write: contract.write.clone(),
            protected: contract.protected.clone(),
            allow: contract.allow.clone(),
        }
    }

    /// Takes one file's path from the project root, and from the top of the repository.
    pub fn judge(&self, path: &Path, repo_path: &Path) -> Option<Finding> {
        let is_closed = |zone: &Zone| !self.allow.contains(zone);
        let finding = if !self.write.contains(path) {
            Finding::new(Code::OutOfBoundary, "Outside the write boundary.")
        } else if self.protected.as_ref().is_some_and(|it| it.contains(path)) {
            Finding::new(
                Code::ProtectedPath,
                "The project's settings protect this path.",
            )
        } else {
            let zone = Zone::of(repo_path).into_iter().find(is_closed)?;
            let message = format!(
                "In the `{zone}` zone ({}), which the contract does not open.",
                zone.covers()
            );
            Finding::new(Code::ProtectedPath, message)
        };
        Some(finding.at(path))
    }
}

fn judge_removal(contract: &Contract, change: &Change) -> Option<Finding> {
    let is_test = |version: &&Version| Class::of(&version.path) == Class::Test;
    let old = change.old.as_ref().filter(is_test)?;
    let gone = change.new.as_ref().filter(is_test).is_none();
    let message = "A test file was removed, and the contract does not open the `tests` zone.";
    (gone && !contract.allow.contains(&Zone::Tests))
        .then(|| Finding::new(Code::TestWeakened, message).at(&old.path))
}

/// Whole files are compared, not patches, so that a file which git calls binary hides nothing.
fn judge_content(diff: &Diff, change: &Change, new: &Version) -> Result<Vec<Finding>> {
    let readable = |version: &Version| -> Result<bool> {
        Ok(version.mode != FileMode::Commit && diff.size_of(version)? <= MAX_FILE_BYTES)
    };
    if new.mode == FileMode::Commit {
        let message = "A submodule was added or moved, and what it holds cannot be verified.";
        return Ok(vec![Finding::new(Code::ProtectedPath, message)]);
    }
    if !readable(new)? {
        let message = format!(
            "Larger than {} MiB, so it cannot be examined.",
            MAX_FILE_BYTES >> 20
        );
        return Ok(vec![Finding::new(Code::TooLarge, message)]);
    }
    let after = diff.text_of(new)?;
    if new.mode == FileMode::Link {
        let message = format!("A symlink that leads out of the repository, to {after}.");
        let escapes = leads_out(&new.repo_path, Path::new(&after));
        return Ok(escapes
            .then(|| Finding::new(Code::OutOfBoundary, message))
            .into_iter()
            .collect());
    }
    let before = match &change.old {
        Some(old) if readable(old)? => diff.text_of(old)?,
        _ => String::new(),
    };

    let mut findings = Vec::new();
    let known: HashSet<&str> = secret::find(&before).map(|found| found.text).collect();
    if let Some(found) = secret::find(&after).find(|found| !known.contains(found.text)) {
        let line = after[..found.offset].matches('\n').count() + 1;
        findings.push(Finding::new(
            Code::Secret,
            format!("Line {line} adds {}.", found.kind),
        ));
    }
    let conflicts = conflict_lines(&after);
    if let Some(line) = conflicts.get(conflict_lines(&before).len()) {
        findings.push(Finding::new(
            Code::ConflictMarker,
            format!("A merge conflict starts at line {line}."),
        ));
    }
    Ok(findings)
}

/// Climbing after descending is refused too: the folder in between may itself be a link.
fn leads_out(link: &Path, target: &Path) -> bool {
    let mut parts = target
        .components()
        .filter(|part| *part != Component::CurDir)
        .peekable();
    let climbs = std::iter::from_fn(|| parts.next_if_eq(&Component::ParentDir)).count();
    climbs >= link.components().count()
        || parts.any(|part| !matches!(part, Component::Normal(name) if name != ".git"))
}

/// Only an opening marker that is closed counts; `=======` alone also underlines headings.
fn conflict_lines(text: &str) -> Vec<usize> {
    let (mut lines, mut opened) = (Vec::new(), None);
    for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        match line.split(' ').next() {
            Some("<<<<<<<") => opened = Some(index + 1),
            Some(">>>>>>>") => lines.extend(opened.take()),
            _ => {}
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_may_point_anywhere_inside_the_repository() {
        let out = |link: &str, target: &str| leads_out(Path::new(link), Path::new(target));
        assert!(!out("src/a", "b") && !out("src/a", "./../README.md"));
        assert!(out("src/a", "../../x") && out("a", "..") && out("src/a", "/etc/passwd"));
        assert!(out("src/a", "up/../../x") && out("src/a", "../.git/config"));
    }

    #[test]
    fn only_a_whole_conflict_counts() {
        assert_eq!(
            conflict_lines("a\r\n<<<<<<< ours\r\nb\r\n=======\r\n>>>>>>> theirs\r\n"),
            [2]
        );
        assert_eq!(conflict_lines("Title\n=======\n>>>>>>> quoted\n"), [0; 0]);
    }
}
