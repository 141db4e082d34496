//! The second layer of a review: what the project has already learnt about the touched files.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::redacted_copy::redact;
use super::subject::Subject;
use crate::analysis::{Commit, History, is_fix};
use crate::contract::{keywords, secret};
use crate::lang::Class;
use crate::sys::pattern::pattern;
use crate::sys::{path, text};

/// The limit for each kind of note, so that one file with a long history does not crowd out the
/// rest.
const MAX_PER_FILE: usize = 3;
const MAX_PER_KIND: usize = 10;
const MAX_DOCUMENTS: usize = 2_000;
/// A file is another's companion if it changed in three quarters of that file's latest commits, and
/// at least this many times.
const MIN_TOGETHER: usize = 4;
const LATEST_COMMITS: usize = 30;

keywords! {
    /// The kinds of note, from the most useful to the least.
    pub enum Kind {
        Postmortem = "postmortem",
        Revert = "revert",
        Companion = "companion",
        Finding = "finding",
        DeadEnd = "dead_end",
        Fix = "fix",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HistoryNote {
    pub kind: Kind,
    /// The touched file that it is about.
    pub file: String,
    /// A commit, a run, a document with its line, or the companion.
    pub source: String,
    pub text: String,
}

impl HistoryNote {
    pub fn new(kind: Kind, file: &str, source: &str, said: &str) -> Self {
        Self {
            kind,
            file: file.to_owned(),
            source: source.to_owned(),
            text: text::clip(secret::mask(said).trim(), 240).into_owned(),
        }
    }
}

impl std::fmt::Display for HistoryNote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { file, source, text, .. } = self;
        match self.kind {
            Kind::Postmortem => write!(f, "{file} is named in {source}: {text}"),
            Kind::Revert => write!(f, "{file} had a revert in {source}: {text}"),
            Kind::Companion => {
                write!(f, "{file} usually changes with {source}, which did not: {text}")
            }
            Kind::Finding => write!(f, "{file} had a finding in run {source}: {text}"),
            Kind::DeadEnd => write!(f, "{file} had a dead end in run {source}: {text}"),
            Kind::Fix => write!(f, "{file} had a fix in {source}: {text}"),
        }
    }
}

/// Collects the notes on the touched files. `of_runs` holds those of earlier runs, on any file,
/// newest first.
pub fn recall(subject: &Subject, history: &History, of_runs: Vec<HistoryNote>) -> Vec<HistoryNote> {
    let touched: BTreeSet<&str> = subject.touched().collect();
    let mut commits: BTreeMap<&str, Vec<&Commit>> = BTreeMap::new();
    let mut notes = postmortems(subject, &touched);
    for commit in history.commits() {
        let kind = if pattern!(r"(?i)\A(revert|roll ?back|back ?out)\b").is_in(&commit.subject) {
            Some(Kind::Revert)
        } else {
            is_fix(&commit.subject).then_some(Kind::Fix)
        };
        let files: Vec<&String> =
            commit.files.iter().filter(|file| touched.contains(file.as_str())).collect();
        for file in &files {
            commits.entry(file).or_default().push(commit);
        }
        // A fix also touches the changelog and a test, but those are not what it fixed.
        let is_fixable =
            |class| matches!(class, Class::Source | Class::Script | Class::Config | Class::Data);
        let fixed = files.iter().find(|file| is_fixable(Class::of(Path::new(file))));
        if let Some((kind, file)) = kind.zip(fixed) {
            notes.push(HistoryNote::new(kind, file, commit.id.short(), &commit.subject));
        }
    }
    for (file, commits) in &commits {
        let left_behind =
            |other: &str| !touched.contains(other) && subject.new.contains(Path::new(other));
        notes.extend(companions(file, commits, left_behind));
    }
    notes.extend(of_runs.into_iter().filter(|run| touched.contains(run.file.as_str())));

    let mut counts: HashMap<(Kind, Option<String>), usize> = HashMap::new();
    let mut said = BTreeSet::new();
    notes.sort_by_key(|note| note.kind);
    notes.retain(|note| {
        let mut is_within_limit = |file: Option<String>, limit: usize| {
            let count = counts.entry((note.kind, file)).or_default();
            *count += 1;
            *count <= limit
        };
        let what = if note.kind == Kind::Companion { &note.source } else { &note.text };
        said.insert((note.kind, what.clone()))
            && is_within_limit(Some(note.file.clone()), MAX_PER_FILE)
            && is_within_limit(None, MAX_PER_KIND)
    });
    notes
}

fn companions(
    file: &str,
    commits: &[&Commit],
    left_behind: impl Fn(&str) -> bool,
) -> Vec<HistoryNote> {
    let latest = &commits[..commits.len().min(LATEST_COMMITS)];
    let mut together: BTreeMap<&str, usize> = BTreeMap::new();
    for other in latest.iter().flat_map(|commit| &commit.files) {
        *together.entry(other).or_default() += 1;
    }
    (together.into_iter())
        .filter(|&(other, count)| {
            count >= MIN_TOGETHER && 4 * count >= 3 * latest.len() && left_behind(other)
        })
        .map(|(other, count)| {
            let often = format!("{count} of its last {} commits", latest.len());
            HistoryNote::new(Kind::Companion, file, other, &often)
        })
        .collect()
}

/// Finds the lines of postmortems that name a touched file. They are read from the old tree, so the
/// change cannot remove them.
fn postmortems(subject: &Subject, touched: &BTreeSet<&str>) -> Vec<HistoryNote> {
    let says_so = pattern!(
        r"(?i)(\b|_)(post[-_ ]?mortems?|incidents?|outages?|rca|retrospectives?|lessons[-_ ]learn\w+)(\b|_)"
    );
    let paths: Vec<&str> = subject.old.paths().filter_map(Path::to_str).collect();
    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    for file in &paths {
        *namesakes.entry(path::name(file)).or_default() += 1;
    }
    // A bare name counts only if no other file has it.
    let mut spellings: HashMap<&str, &str> = HashMap::new();
    for &file in touched {
        let name = path::name(file);
        spellings.insert(file, file);
        if namesakes.get(name) == Some(&1) && name.contains('.') {
            spellings.insert(name, file);
        }
    }

    let mut documents = paths.clone();
    documents.retain(|file| matches!(path::extension(file), "md" | "mdx" | "rst" | "adoc" | "txt"));
    documents.sort_by_cached_key(|file| !says_so.is_in(file));
    let mut notes = Vec::new();
    for document in documents.into_iter().take(MAX_DOCUMENTS) {
        let text = subject.old.text(Path::new(document)).unwrap_or_default();
        let title = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        if !says_so.is_in(document) && !says_so.is_in(title) {
            continue;
        }
        for (number, line) in (1..).zip(redact(Path::new(document), &text).lines()) {
            let words = line.split(|c: char| c.is_whitespace() || "`'\"()[]<>,:;#*".contains(c));
            let names = words.map(|word| {
                word.trim_end_matches('.').trim_start_matches("../").trim_start_matches("./")
            });
            let files = names.filter_map(|name| spellings.get(name));
            for file in files.filter(|file| **file != document) {
                let source = format!("{document}:{number}");
                notes.push(HistoryNote::new(Kind::Postmortem, file, &source, line));
            }
        }
    }
    notes
}
