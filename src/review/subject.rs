//! The change under review: its lines for the rules, and its patch for the models.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;
use git2::{DiffOptions, FileMode, Patch};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::redacted_copy::redact;
use super::tree::{Tree, Withheld};
use crate::analysis::Analysis;
use crate::lang::Class;
use crate::sys::{Hint, ObjectId, Repo, text};
use crate::verify::{Change, Diff, LineChanges, Shown};

/// A lockfile is generated, and a patch above this size would crowd out what people wrote.
const MAX_LOCKFILE_PATCH: usize = 16 << 10;

/// The change under review. Paths are relative to the top of the repository.
pub struct Subject {
    pub diff: Diff,
    pub old: Tree,
    pub new: Tree,
    pub files: Vec<Edited>,
    pub unshown: Vec<OmittedFile>,
}

/// A changed text file.
#[derive(Default)]
pub struct Edited {
    pub path: PathBuf,
    /// Its new text, not masked.
    pub text: String,
    /// The numbers of the added lines, ascending.
    pub added: Vec<u32>,
    pub removed: Vec<String>,
    pub header: String,
    /// The diff of the two texts after masking, so that no hunk starts in the middle of a secret.
    pub hunks: String,
    pub(super) analysis: OnceLock<Analysis>,
}

/// A changed file whose content no model is shown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OmittedFile {
    pub path: String,
    pub why: Withheld,
}

impl OmittedFile {
    pub fn new(path: &Path, why: Withheld) -> Self {
        let path = path.to_string_lossy().into_owned();
        Self { path, why }
    }
}

impl Subject {
    pub fn between(repo: &Repo, old: &ObjectId, new: &ObjectId) -> Result<Self> {
        let next_step =
            "If this is a partial clone, run `git diff` on the change once, to fetch it.";
        let diff = Diff::between(repo, Path::new(""), old, new).hint(next_step)?;
        let (old, new) = (Tree::open(repo, old)?, Tree::open(repo, new)?);
        let mut subject = Self { diff, old, new, files: Vec::new(), unshown: Vec::new() };
        for change in &subject.diff.changes {
            let Some(path) = change.touched().last().map(|file| &file.repo_path) else {
                continue;
            };
            let before = change.old.as_ref().map(|old| subject.old.text(&old.repo_path));
            let after = change.new.as_ref().map(|new| match change.shown {
                Shown::Text => subject.new.known_text(&new.repo_path),
                Shown::Binary => Err(Withheld::Binary),
                Shown::TooLarge => match subject.new.text(&new.repo_path) {
                    Err(Withheld::Binary) if Class::of(path).is_maintained() => {
                        Err(Withheld::TooLarge)
                    }
                    text => text,
                },
            });
            let (before, after) = match (before.transpose(), after.transpose()) {
                (Ok(before), Ok(after)) => (before, after),
                // The old version cannot be shown but the new one can, so the whole file counts as
                // added.
                (Err(why), Ok(Some(after))) if why != Withheld::Credentials => (None, Some(after)),
                (_, Err(why)) | (Err(why), _) => {
                    subject.unshown.push(OmittedFile::new(path, why));
                    continue;
                }
            };
            let mut file =
                Edited::new(change, path, &before.unwrap_or_default(), after.unwrap_or_default())?;
            if file.hunks.len() > MAX_LOCKFILE_PATCH && Class::of(path) == Class::Lockfile {
                file.hunks.clear();
                subject.unshown.push(OmittedFile::new(path, Withheld::Lockfile));
            } else if file.hunks.is_empty() && !(file.added.is_empty() && file.removed.is_empty()) {
                // Only masked text has changed.
                subject.unshown.push(OmittedFile::new(path, Withheld::Credentials));
            }
            subject.files.push(file);
        }
        Ok(subject)
    }

    pub fn is_empty(&self) -> bool {
        self.diff.changes.is_empty() && self.unshown.is_empty()
    }

    /// Whether something changed, and a model would be shown none of it.
    pub fn is_all_unshown(&self) -> bool {
        let is_unshown = |file: &Edited| {
            self.unshown.iter().any(|unshown| Path::new(&unshown.path) == file.path)
        };
        !self.unshown.is_empty() && self.files.iter().all(is_unshown)
    }

    /// The masked patch, as reviewers see it.
    pub fn patch(&self) -> String {
        (self.files.iter().flat_map(|file| [file.header.as_str(), &file.hunks])).collect()
    }

    /// The changed paths, with both sides of a rename.
    pub fn touched(&self) -> impl Iterator<Item = &str> {
        let versions = self.diff.changes.iter().flat_map(Change::touched);
        versions.filter_map(|version| version.repo_path.to_str())
    }
}

impl Edited {
    /// The new text is parsed when a rule first asks for it.
    pub fn analysis(&self) -> &Analysis {
        self.analysis.get_or_init(|| Analysis::of(&self.name(), &self.text))
    }

    fn new(change: &Change, path: &Path, before: &str, after: String) -> Result<Self> {
        let LineChanges { added, removed } = LineChanges::between(before, &after)?;
        let old_path = change.old.as_ref().map_or(path, |old| &old.repo_path);
        let (old, new, mut hunks) = (redact(old_path, before), redact(path, &after), String::new());
        let mut options = DiffOptions::new();
        let options = Some(options.force_text(true));
        Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, options)?.print(
            &mut |_, _, line| {
                hunks.extend(matches!(line.origin(), '+' | '-' | ' ').then(|| line.origin()));
                if line.origin() != 'F' {
                    hunks.push_str(&String::from_utf8_lossy(line.content()));
                }
                true
            },
        )?;
        Ok(Self {
            path: path.to_owned(),
            header: header(change, old_path, path),
            text: after,
            added,
            removed,
            hunks,
            analysis: OnceLock::new(),
        })
    }

    pub fn name(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }

    /// The added lines from `first` to `last`.
    pub fn added_among(&self, first: u32, last: u32) -> &[u32] {
        let from = &self.added[self.added.partition_point(|&line| line < first)..];
        &from[..from.partition_point(|&line| line <= last)]
    }
}

fn header(change: &Change, old: &Path, new: &Path) -> String {
    let [old, new] = [old, new].map(|path| text::one_line(&path.to_string_lossy()));
    let octal = |mode: FileMode| format!("{:o}", i32::from(mode));
    let (mut from, mut to) = (format!("a/{old}"), format!("b/{new}"));
    let mut header = format!("diff --git {from} {to}\n");
    match (change.old.as_ref().map(|old| old.mode), change.new.as_ref().map(|new| new.mode)) {
        (None, Some(mode)) => {
            header += &format!("new file mode {}\n", octal(mode));
            from = "/dev/null".to_owned();
        }
        (Some(mode), None) => {
            header += &format!("deleted file mode {}\n", octal(mode));
            to = "/dev/null".to_owned();
        }
        (Some(was), Some(is)) if was != is => {
            header += &format!("old mode {}\nnew mode {}\n", octal(was), octal(is));
        }
        _ => {}
    }
    if old != new {
        header += &format!("rename from {old}\nrename to {new}\n");
    }
    header + &format!("--- {from}\n+++ {to}\n")
}
