//! A project's own rules, from each `.selfdex.toml` above a changed file.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::{Declared, gravest, skipped};
use crate::review::ReviewComment;
use crate::review::subject::Edited;
use crate::review::tree::Tree;
use crate::store::{Settings, Test};
use crate::sys::{Lines, Problem};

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
            let rules = match read(tree, dir) {
                // The old tree's file may be broken, and this change may be the one that fixes it.
                Err(_) if index + 1 < trees.len() => continue,
                rules => rules?,
            };
            for new in rules {
                let is_same =
                    |known: &Declared| known.dir == dir && known.rule.written == new.rule.written;
                if !declared.iter().any(is_same) {
                    declared.push(new);
                }
            }
        }
    }
    Ok(declared)
}

fn read(tree: &Tree, dir: &Path) -> Result<Vec<Declared>> {
    let file = dir.join(Settings::FILE);
    let text = tree.text(&file).map_err(|why| {
        Problem::new(format!("{}: {}", file.display(), why.meaning()), "Save it as UTF-8 text.")
    })?;
    Declared::parse(dir, &text)
}

/// Applies a rule that is a pattern, or is about syntax.
pub fn search(rule: &Declared, file: &Edited) -> Vec<ReviewComment> {
    if let Test::Pattern(pattern) = &rule.rule.test {
        let lines = Lines::of(&file.text);
        let spans = pattern.find_iter(&file.text).map(|found| {
            let last = found.end().saturating_sub(1).max(found.start());
            (lines.at(found.start()), lines.at(last))
        });
        return report(rule, file, spans);
    }
    match rule.syntax_for(&file.name()).map(|_| file.analysis().analyzed()) {
        Some(Ok(model)) => report(rule, file, rule.find(model).iter().map(|hit| hit.lines)),
        Some(Err(why)) => vec![skipped(&format!("The rule {}", rule.id()), &file.name(), why)],
        None => Vec::new(),
    }
}

/// What was matched is not quoted, since a rule may be there to find secrets.
pub fn report(
    rule: &Declared,
    file: &Edited,
    spans: impl Iterator<Item = (u32, u32)>,
) -> Vec<ReviewComment> {
    let (written, lines) = (&rule.rule.written, Vec::from_iter(file.text.lines()));
    let body = format!("The rule is in {}.", rule.file());
    let words = [&written.message, &body, &written.recommendation].map(String::as_str);
    let mut changed: Vec<(u32, u32)> =
        spans.filter(|&(first, last)| !file.added_among(first, last).is_empty()).collect();
    changed.dedup();
    let remark = ReviewComment::of_rule(&written.id, written.severity, words);
    gravest(changed.into_iter().map(|span| remark.clone().at(&file.name(), Some(span))), &lines)
}
