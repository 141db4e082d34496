//! The first layer of a review: rules, which cost no tokens. Only changed lines count.

mod approved;
mod built_in;
mod command;
mod project;

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::subject::{Edited, Subject};
use super::tree::MAX_TEXT_BYTES;
use super::{RedactedCopy, ReviewComment};
use crate::analysis::SkipReason;
pub use crate::analysis::rules::Declared;
use crate::contract::{Code, Finding, Severity};
use crate::lang::Class;
use crate::sys::pattern::pattern;
use crate::verify::{Change, Diff, LineChanges, Notice, Version, policy, signs_of_faking};
pub use approved::Approved;
pub use project::declared;

/// The id of a finding which says that something could not be checked.
const UNCHECKED: &str = "unchecked";
/// The limit on findings of one rule in one file. More would add nothing.
const MAX_PER_FILE: usize = 20;

/// The diff policy's checks that need no contract. A run has made them before its review.
pub fn of_policy(subject: &Subject) -> Result<(Vec<ReviewComment>, Vec<Notice>)> {
    let judgement = policy::examine(&subject.diff, None, &[])?;
    let mut remarks: Vec<ReviewComment> =
        judgement.findings.iter().filter_map(from_policy).collect();
    for file in &subject.unshown {
        if file.why.prevents_review() {
            let why = format!("It is {}.", file.why.meaning());
            let advice = "Have git ignore it, or read it yourself.";
            remarks.push(unchecked("This file", &file.path, &why, advice));
        }
    }
    Ok((remarks, [signs_of_faking(&subject.diff)?, judgement.notices].concat()))
}

fn from_policy(finding: &Finding) -> Option<ReviewComment> {
    let (severity, title, advice) = match finding.code {
        Code::Secret => (
            Severity::Critical,
            "A secret is added",
            "Read it from the environment, and replace it if it was ever shared.",
        ),
        Code::ConflictMarker => (Severity::High, "A merge conflict is left in", "Resolve it."),
        Code::TestWeakened => (
            Severity::High,
            "A test is removed or weakened",
            "Restore it, unless what it tested is gone too.",
        ),
        _ => return None,
    };
    let line = pattern!(r"(?i)\bline (\d+)").first(&finding.message);
    let line = line.and_then(|[_, number]| number.parse().ok());
    let rule = finding.code.as_str().replace('_', "-");
    let remark = ReviewComment::of_rule(&rule, severity, [title, &finding.message, advice]);
    Some(remark.at(finding.path.as_deref()?, line.map(|line| (line, line))))
}

pub fn built_in(subject: &Subject) -> Vec<ReviewComment> {
    let removed = subject.files.iter().flat_map(|file| &file.removed);
    let removed: HashSet<&str> = removed.map(String::as_str).collect();
    let (mut generated_or_vendored, mut in_lfs, mut remarks) =
        (HashSet::new(), HashMap::new(), Vec::new());
    for change in &subject.diff.changes {
        let Some(new) = &change.new else { continue };
        // A file that cannot be read is not known to be generated or vendored, and keeps its
        // severity.
        if subject.diff.was_generated_or_vendored(change).unwrap_or(false) {
            generated_or_vendored.insert(&new.repo_path);
        }
        match content_in_lfs(&subject.diff, change, new) {
            Ok(file) => in_lfs.extend(file.map(|file| (&new.repo_path, file))),
            Err(why) => {
                let (name, why) = (new.repo_path.to_string_lossy(), format!("{why:#}"));
                remarks.push(unchecked("This file", &name, &why, "Read it yourself."));
            }
        }
    }
    let search = |file: &Edited| {
        let file = in_lfs.get(&file.path).unwrap_or(file);
        let (name, lines) = (file.name(), Vec::from_iter(file.text.lines()));
        let line = |number: u32| lines.get(number as usize - 1).map_or("", |line| line.trim());
        // A line that only moved, or was indented, is not this change's doing.
        let is_new = |remark: &ReviewComment| {
            let (first, last) = remark.lines().unwrap_or_default();
            file.added_among(first, last).iter().any(|&number| !removed.contains(line(number)))
        };
        match built_in::find(file, generated_or_vendored.contains(&file.path)) {
            Ok(found) => gravest(found.into_iter().filter(is_new), &lines),
            Err(why) => vec![skipped("This file", &name, why)],
        }
    };
    let files = subject.files.par_iter().filter(|file| !file.added.is_empty());
    remarks.par_extend(files.flat_map_iter(search));
    remarks
}

/// The change to the content behind a Git LFS pointer, if that content is code.
fn content_in_lfs(diff: &Diff, change: &Change, new: &Version) -> Result<Option<Edited>> {
    let is_code =
        matches!(Class::by_purpose(&new.repo_path), Class::Source | Class::Test | Class::Script);
    let Some(object) = diff.lfs_object(new)?.filter(|_| is_code) else {
        return Ok(None);
    };
    ensure!(object.is_file(), "It is in Git LFS, and its content is not in this repository.");
    let text = diff.text_within(new, MAX_TEXT_BYTES)?.context("It is too large to read.")?;
    let LineChanges { added, removed } =
        LineChanges::between(&diff.text_or_empty(&change.old)?, &text)?;
    Ok(Some(Edited { path: new.repo_path.clone(), text, added, removed, ..Edited::default() }))
}

/// Runs the project's own rules. `copy` is called only for an approved command that has a changed
/// file to look at.
pub fn of_project<'r>(
    subject: &Subject,
    rules: &[Declared],
    approved: &Approved,
    copy: impl Fn() -> Result<&'r RedactedCopy>,
) -> Result<Vec<ReviewComment>> {
    let mut remarks: Vec<ReviewComment> = Vec::new();
    for rule in rules {
        let is_covered = |file: &&Edited| !file.added.is_empty() && rule.covers(&file.path);
        let files: Vec<&Edited> = subject.files.iter().filter(is_covered).collect();
        let hits = match rule.command() {
            _ if files.is_empty() => continue,
            None => Ok(files.iter().flat_map(|file| project::search(rule, file)).collect()),
            Some(_) if !approved.covers(rule) => Err((
                "Its command comes from the repository, and has not been approved on this machine."
                    .to_owned(),
                "Read and approve it with `selfdex review --approve-commands`.",
            )),
            Some(line) => command::run(copy()?, &subject.new, rule, line, &files)?
                .map_err(|why| (why, "Fix the command, or install what it needs.")),
        };
        let name = format!("The rule {}", rule.id());
        let found = match hits {
            Ok(hits) => hits,
            Err((why, advice)) => vec![unchecked(&name, &rule.file(), &why, advice)],
        };
        // A rule that this change rewords is run in both of its forms.
        let place =
            |remark: &ReviewComment| (remark.title.clone(), remark.file.clone(), remark.line_start);
        let known: HashSet<_> = remarks.iter().map(place).collect();
        remarks.extend(found.into_iter().filter(|remark| !known.contains(&place(remark))));
    }
    Ok(remarks)
}

/// The gravest of one file's findings, after the comments in its `lines` that allow some.
fn gravest(found: impl Iterator<Item = ReviewComment>, lines: &[&str]) -> Vec<ReviewComment> {
    let mut remarks = Vec::from_iter(found.map(|remark| apply_allow_comment(remark, lines)));
    remarks.sort_by_key(|remark| remark.severity);
    remarks.truncate(MAX_PER_FILE);
    remarks
}

/// Applies a `selfdex: allow` comment. The change's author can write one, so it lowers the severity
/// and never hides the finding.
fn apply_allow_comment(mut remark: ReviewComment, lines: &[&str]) -> ReviewComment {
    let (first, last) = remark.lines().unwrap_or_default();
    let mark = format!("selfdex: allow {}", remark.rule.as_deref().unwrap_or_default());
    let mut near = lines.iter().take(last as usize).skip((first as usize).saturating_sub(2));
    if near.any(|line| line.contains(&mark)) {
        remark.severity = Severity::Low;
        remark.body = format!("{} A comment there allows it.", remark.body).trim().to_owned();
    }
    remark
}

fn skipped(what: &str, file: &str, why: SkipReason) -> ReviewComment {
    unchecked(what, file, &format!("The file is {why}."), "Read it yourself.")
}

fn unchecked(what: &str, file: &str, why: &str, advice: &str) -> ReviewComment {
    let title = format!("{what} was not checked");
    ReviewComment::of_rule(UNCHECKED, Severity::Medium, [&title, why, advice]).at(file, None)
}
