//! Where in today's code the recent commits were made.
//!
//! Blame would take a process for each file. Instead, one `git log` gives the patches, and a hunk
//! is found again by those of its lines that occur only once in today's file.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::source::{Source, Sources};
use crate::analysis::fixes::{is_code, unique_lines};
use crate::analysis::patches::{Hunk, Patch, Patches};
use crate::analysis::{Commit, History, Target, is_fix};
use crate::lang::Class;
use crate::plan::detect::excerpt;
use crate::store::Context;
use crate::sys::path;

/// What a commit that is no fix counts for, where a fix counts for 1.
const OTHER_COMMIT: f64 = 0.4;
const HALF_LIFE_DAYS: f64 = 365.0;

/// One commit's change to one file.
pub struct Edit<'a> {
    pub commit: &'a Commit,
    /// How many commits are newer.
    pub age: usize,
    /// How much older it is than the newest commit.
    pub days: i64,
    pub is_fix: bool,
    pub weight: f64,
    pub file: usize,
    /// Each hunk that changed code, with today's lines at or next to it.
    pub hunks: Vec<(Hunk, Vec<u32>)>,
}

#[derive(Default)]
pub struct Edits<'a> {
    /// Newest first.
    pub all: Vec<Edit<'a>>,
    /// What could not be read.
    pub note: Option<String>,
}

impl<'a> Edits<'a> {
    pub fn read(
        context: &Context,
        target: &Target,
        history: &'a History,
        sources: &Sources,
    ) -> Result<Self> {
        let (Some(repo), Some(_)) = (&target.repo, &target.base) else {
            let note = "Nothing is committed, so the leads come from the code's structure alone.";
            return Ok(Self { note: Some(note.to_owned()), ..Self::default() });
        };
        let by_name = (0..sources.files.len())
            .into_group_map_by(|&file| path::name(&sources.files[file].path));
        // A file that was deleted has probably moved, if just one file has its name now.
        let file_of = |path: &str| {
            sources.index_of(path).or_else(|| {
                history.deletion_of(path).filter(|_| Class::of(path.as_ref()) == Class::Source)?;
                by_name.get(path::name(path))?.iter().copied().exactly_one().ok()
            })
        };
        let (mut edits, mut index, mut paths) = (Vec::new(), HashMap::new(), BTreeSet::new());
        for (age, commit) in history.commits().iter().enumerate() {
            let is_fix = is_fix(&commit.subject);
            let days = history.days_since(commit).max(0);
            let fading = 0.5_f64.powf(days as f64 / HALF_LIFE_DAYS);
            let weight = fading * if is_fix { 1.0 } else { OTHER_COMMIT };
            for path in &commit.files {
                let Some(file) = file_of(path) else { continue };
                index.insert((commit.id.as_str(), path.as_str()), edits.len());
                paths.insert(path.as_str());
                edits.push(Edit { commit, age, days, is_fix, weight, file, hunks: Vec::new() });
            }
        }

        let commits = Vec::from_iter(edits.iter().map(|edit| &edit.commit.id).dedup());
        let reader = Patches { repo, target, env: &context.env, stop: &context.stop };
        let (patches, is_whole) = reader.of_commits(&commits, &Vec::from_iter(paths))?;
        for Patch { commit, path, hunks } in patches {
            if let Some(&at) = index.get(&(commit.as_str(), path.as_str())) {
                let hunks = changing_code(hunks, edits[at].is_fix).into_iter();
                edits[at].hunks = hunks.map(|hunk| (hunk, Vec::new())).collect();
            }
        }
        let by_file = edits.iter_mut().into_group_map_by(|edit| edit.file);
        by_file.into_par_iter().for_each(|(file, edits)| locate(&sources.files[file], edits));

        let note = match history.gap {
            Some(gap) => Some(format!("{gap}, so the leads may miss earlier fixes.")),
            None if is_whole => None,
            None => Some(
                "Git could not read the old versions of some files, as in a partial clone, so the \
                 leads may miss earlier fixes."
                    .to_owned(),
            ),
        };
        Ok(Self { all: edits, note })
    }
}

impl Edit<'_> {
    pub fn lines(&self) -> impl Iterator<Item = u32> {
        self.hunks.iter().flat_map(|(_, lines)| lines).copied()
    }

    /// The commit's id and subject, fit to be shown.
    pub fn citation(&self) -> String {
        format!("{} \"{}\"", self.commit.id.short(), excerpt(&self.commit.subject, 72))
    }
}

/// The hunks that do more than lay out code or edit comments.
fn changing_code(mut hunks: Vec<Hunk>, is_fix: bool) -> Vec<Hunk> {
    // A formatter also changes quotes and brackets, and sorts imports. A fix that does so means it.
    let is_layout = |c: &char| c.is_whitespace() || (!is_fix && "()[]{},;'\"\\".contains(*c));
    let code = |lines: &[String]| {
        let code = lines.iter().filter(|line| is_code(line)).flat_map(|line| line.chars());
        Vec::from_iter(code.filter(|c| !is_layout(c)))
    };
    hunks.retain(|hunk| code(&hunk.added) != code(&hunk.removed));
    let added = hunks.iter().flat_map(|hunk| code(&hunk.added));
    let removed = hunks.iter().flat_map(|hunk| code(&hunk.removed));
    if !is_fix && added.counts() == removed.counts() {
        hunks.clear();
    }
    hunks
}

fn locate(source: &Source, edits: Vec<&mut Edit<'_>>) {
    let today = unique_lines(source.lines.iter().map(|line| line.text.as_str()));
    let find = |line: &String| *today.get(line.as_str())?;
    for (hunk, lines) in edits.into_iter().flat_map(|edit| &mut edit.hunks) {
        *lines = hunk.added.iter().filter_map(find).collect();
        if lines.is_empty() {
            // The context in the middle is the nearest to the change.
            let (above, below) = hunk.context.split_at(hunk.context.len() / 2);
            lines.extend(above.iter().rev().interleave(below).find_map(find));
        }
    }
}
