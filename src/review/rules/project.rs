//! A project's own rules, from each `.selfdex.toml` above a changed file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{MAX_PER_FILE, apply_allow_comment};
use crate::review::ReviewComment;
use crate::review::subject::Edited;
use crate::review::tree::Tree;
use crate::store::{Rule, Settings, Test};
use crate::sys::{Lines, Problem};

/// A rule, and the folder whose file declares it. It holds for what lies below that folder.
pub struct Declared {
    pub dir: PathBuf,
    rule: Rule,
}

/// The rules of all the trees together, so that a change can add a rule but cannot remove one.
pub fn declared<'a>(
    trees: &[&Tree],
    paths: impl Iterator<Item = &'a Path>,
) -> Result<Vec<Declared>> {
    let dirs: BTreeSet<&Path> = paths.flat_map(|path| path.ancestors().skip(1)).collect();
    let mut declared: Vec<Declared> = Vec::new();
    for dir in dirs {
        let file = dir.join(Settings::FILE);
        for (index, tree) in trees.iter().enumerate().filter(|(_, tree)| tree.contains(&file)) {
            let settings = match read(tree, &file) {
                // The old tree's file may be broken, and this change may be the one that fixes it.
                Err(_) if index + 1 < trees.len() => continue,
                settings => settings?,
            };
            for rule in settings.review.rules {
                if !declared
                    .iter()
                    .any(|known| known.dir == dir && known.rule.written == rule.written)
                {
                    declared.push(Declared { dir: dir.to_owned(), rule });
                }
            }
        }
    }
    Ok(declared)
}

fn read(tree: &Tree, file: &Path) -> Result<Settings> {
    let text = tree.text(file).map_err(|why| {
        Problem::new(format!("{}: {}", file.display(), why.meaning()), "Save it as UTF-8 text.")
    })?;
    match file.parent().filter(|dir| *dir != Path::new("")) {
        Some(dir) => Settings::parse(&text).with_context(|| format!("in {}", dir.display())),
        None => Settings::parse(&text),
    }
}

impl Declared {
    pub fn id(&self) -> &str {
        &self.rule.written.id
    }

    pub fn file(&self) -> String {
        self.dir.join(Settings::FILE).to_string_lossy().into_owned()
    }

    pub fn command(&self) -> Option<&str> {
        match &self.rule.test {
            Test::Command(line) => Some(line),
            Test::Pattern(_) => None,
        }
    }

    /// The settings file is left out: a pattern would find itself there.
    pub(super) fn covers(&self, file: &Edited) -> bool {
        let below = file.path.strip_prefix(&self.dir);
        !file.added.is_empty()
            && below.is_ok_and(|path| !path.ends_with(Settings::FILE) && self.rule.covers(path))
    }

    pub(super) fn matches(&self, files: &[&Edited]) -> Vec<ReviewComment> {
        let Test::Pattern(pattern) = &self.rule.test else {
            return Vec::new();
        };
        let search = |file: &&Edited| {
            let lines = Lines::of(&file.text);
            let spans = pattern.find_iter(&file.text).map(|found| {
                let last = found.end().saturating_sub(1).max(found.start());
                (lines.at(found.start()), lines.at(last))
            });
            self.report(file, spans)
        };
        files.iter().flat_map(search).collect()
    }

    /// What was matched is not quoted, since a rule may be there to find secrets.
    pub(super) fn report(
        &self,
        file: &Edited,
        spans: impl Iterator<Item = (u32, u32)>,
    ) -> Vec<ReviewComment> {
        let (written, lines) = (&self.rule.written, Vec::from_iter(file.text.lines()));
        let body = format!("The rule is in {}.", self.file());
        let words = [&written.message, &body, &written.recommendation].map(String::as_str);
        let mut changed: Vec<(u32, u32)> =
            spans.filter(|&(first, last)| !file.added_among(first, last).is_empty()).collect();
        changed.dedup();
        let remark = |span| {
            let remark = ReviewComment::of_rule(&written.id, written.severity, words);
            apply_allow_comment(remark.at(&file.name(), Some(span)), &lines)
        };
        let mut remarks: Vec<ReviewComment> = changed.into_iter().map(remark).collect();
        remarks.sort_by_key(|remark| remark.severity);
        remarks.truncate(MAX_PER_FILE);
        remarks
    }
}
