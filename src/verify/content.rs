//! What a file may not gain, wherever it is. Whole files are compared, so git's idea of a binary
//! file hides nothing.

use std::collections::HashSet;
use std::path::{Component, Path};

use anyhow::Result;
use git2::FileMode;
use ignore::gitignore::GitignoreBuilder;

use super::diff::{Diff, MAX_BLOB_BYTES, Shown, Version, is_written_by_hand};
use super::judgement::{Judgement, quoted};
use super::lfs;
use super::tamper::holds_tests;
use crate::analysis::zones;
use crate::contract::secret::{self, Secret};
use crate::contract::{Code, digest};
use crate::lang::Class;

/// With `secrets_open`, a test may have a private key of its own in a key file.
pub fn examine(diff: &Diff, secrets_open: bool, judgement: &mut Judgement) -> Result<()> {
    // A secret that only moves is in the history already.
    let mut known = HashSet::new();
    for old in diff.changes.iter().flat_map(|change| &change.old) {
        let mut note = |text: &str| {
            known.extend(secrets_in(text, false).map(|found| digest(found.text.trim_end())));
        };
        match diff.lfs_object(old)?.filter(|object| object.is_file()) {
            Some(object) => lfs::each_piece(&object, note)?,
            None => note(&diff.text_of(old)?),
        }
    }
    for change in &diff.changes {
        let Some(new) = &change.new else { continue };
        if new.mode == FileMode::Commit {
            let message = "A submodule was added or moved, and what it holds cannot be verified.";
            judgement.refuse(Code::ProtectedPath, &new.path, message);
            continue;
        }
        let is_test = holds_tests(&new.repo_path);
        let is_test_key = |found: &Secret<'_>| {
            secrets_open
                && found.kind == secret::PRIVATE_KEY
                && Class::of(&new.repo_path) == Class::Fixture
                && zones::is_secret(&new.repo_path)
        };
        let is_new = |found: &Secret<'_>| {
            !known.contains(&digest(found.text.trim_end())) && !is_test_key(found)
        };
        let object = diff.lfs_object(new)?;
        if let Some(object) = &object {
            let message = if object.is_file() {
                "It is in Git LFS. It was searched for secrets, but the patch shows only its pointer."
            } else {
                "It is in Git LFS and its content is not here, so nothing in it was examined."
            };
            judgement.not_analysed(&new.path, message);
        }
        let Some(after) = diff.text_within(new, MAX_BLOB_BYTES)? else {
            // Large files are what LFS is for, so there they are searched a piece at a time.
            if let Some(object) = object.filter(|_| !is_written_by_hand(&new.repo_path)) {
                let mut kind = None;
                lfs::each_piece(&object, |text| {
                    kind = kind
                        .or_else(|| secrets_in(text, is_test).find(is_new).map(|found| found.kind));
                })?;
                if let Some(kind) = kind {
                    judgement.refuse(Code::Secret, &new.path, format!("It adds {kind}."));
                }
            } else if !change.old.as_ref().is_some_and(|old| old.has_content_of(new)) {
                let message =
                    format!("Larger than {} MiB, so it cannot be examined.", MAX_BLOB_BYTES >> 20);
                judgement.refuse(Code::TooLarge, &new.path, message);
            }
            continue;
        };
        if new.mode == FileMode::Link && leads_out(&new.repo_path, Path::new(&after)) {
            let message = format!("A symlink that leads out of the repository, to {after}.");
            judgement.refuse(Code::OutOfBoundary, &new.path, message);
        }
        if change.shown == Shown::Binary {
            judgement.not_analysed(&new.path, "A binary file, which the patch does not show.");
        }
        if change.shown == Shown::TooLarge {
            judgement.not_analysed(&new.path, "It is too large for the patch to show.");
        }
        if let Some(found) = secrets_in(&after, is_test).find(is_new) {
            let line = after[..found.offset].matches('\n').count() + 1;
            judgement.refuse(Code::Secret, &new.path, format!("Line {line} adds {}.", found.kind));
        } else if let Some(found) = secret::find(&new.path.to_string_lossy()).next() {
            judgement.refuse(Code::Secret, &new.path, format!("Its name holds {}.", found.kind));
        }
        let before = diff.text_or_empty(&change.old)?;
        if let Some(line) = conflict_lines(&after).get(conflict_lines(&before).len()) {
            let message = format!("A merge conflict starts at line {line}.");
            judgement.refuse(Code::ConflictMarker, &new.path, message);
        } else if let Some(line) = marker_lines(&after).get(marker_lines(&before).len())
 // Prose may quote a marker, and test data may hold one.
 && matches!(Class::of(&new.repo_path), Class::Source | Class::Test | Class::Script | Class::Config)
        {
            let message = format!("Line {line} is left over from a merge conflict.");
            judgement.refuse(Code::ConflictMarker, &new.path, message);
        }
        if new.path.ends_with(".gitattributes") {
            let old_rules: HashSet<&str> = before.lines().collect();
            for rule in after.lines().filter(|rule| !old_rules.contains(rule)) {
                judge_attributes(diff, new, rule, judgement);
            }
        }
    }
    Ok(())
}

fn secrets_in(text: &str, is_test: bool) -> impl Iterator<Item = Secret<'_>> {
    secret::find(text).chain(secret::find_granted(text)).chain(secret::find_in_urls(text, is_test))
}

/// A filter or an encoding makes the checks run other bytes than those that git stores and the
/// reviewer reads.
fn judge_attributes(diff: &Diff, file: &Version, rule: &str, judgement: &mut Judgement) {
    let mut words = rule.split_whitespace();
    let Some(pattern) = words.next().filter(|word| !word.starts_with('#')) else {
        return;
    };
    let attributes = Vec::from_iter(words);
    let converts = attributes.iter().any(|attribute| {
        attribute.starts_with("filter=") || attribute.starts_with("working-tree-encoding=")
    });
    let folder = file.repo_path.parent().unwrap_or(Path::new(""));
    let mut matcher = GitignoreBuilder::new("");
    let matcher = matcher.add_line(None, pattern).and_then(|builder| builder.build()).ok();
    // A macro, or a pattern that is not understood, may reach any file.
    let matcher = matcher.filter(|_| !pattern.starts_with("[attr]") && !pattern.starts_with('"'));
    let is_reached = |file: &&Version| {
        let below = file.repo_path.strip_prefix(folder);
        is_written_by_hand(&file.repo_path)
            && below.is_ok_and(|path| {
                matcher.as_ref().is_none_or(|rule| rule.matched(path, false).is_ignore())
            })
    };
    let Some(reached) = diff.changes.iter().flat_map(|change| &change.new).find(is_reached) else {
        return;
    };
    let (rule, reached) = (quoted(rule), reached.path.display());
    if converts {
        let message = format!(
            "The new rule {rule} makes git store other bytes than {reached} holds, so that file cannot be examined."
        );
        judgement.refuse(Code::ProtectedPath, &file.path, message);
    } else if attributes.iter().any(|attribute| {
        matches!(*attribute, "-diff" | "binary") || attribute.starts_with("linguist-generated")
    }) {
        let message = format!("The new rule {rule} hides {reached} in other tools' diffs.");
        judgement.not_analysed(&file.path, message);
    }
}

/// A link that goes down and then up is refused too, since the folder in between may itself be a link.
fn leads_out(link: &Path, target: &Path) -> bool {
    let mut parts = target.components().filter(|part| *part != Component::CurDir).peekable();
    let climbs = std::iter::from_fn(|| parts.next_if_eq(&Component::ParentDir)).count();
    climbs >= link.components().count()
        || parts.any(|part| !matches!(part, Component::Normal(name) if name != ".git"))
}

/// Only an opening marker that is closed counts; `=======` alone also underlines headings.
fn conflict_lines(text: &str) -> Vec<usize> {
    let (mut lines, mut opened) = (Vec::new(), None);
    for (index, line) in text.lines().enumerate() {
        match line.trim_start_matches('\0').split(' ').next() {
            Some("<<<<<<<") => opened = Some(index + 1),
            Some(">>>>>>>") => lines.extend(opened.take()),
            _ => {}
        }
    }
    lines
}

/// Either end of a conflict, which one that was half resolved leaves alone.
fn marker_lines(text: &str) -> Vec<usize> {
    let is_marker = |line: &str| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ");
    let marked = text.lines().zip(1..).filter(|(line, _)| is_marker(line));
    marked.map(|(_, number)| number).collect()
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
        assert_eq!(conflict_lines("a\r\n<<<<<<< ours\r\nb\r\n=======\r\n>>>>>>> theirs\r\n"), [2]);
        assert_eq!(conflict_lines("Title\n=======\n>>>>>>> quoted\n"), [0; 0]);
    }
}
