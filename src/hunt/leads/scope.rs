//! The code that the user's paths and ref leave for a hunt.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::clue::quoted;
use super::minor::{self, Minor};
use super::source::Sources;
use super::{Aim, is_source};
use crate::analysis::patches::{Hunk, Patches};
use crate::analysis::{Files, Selection, Target};
use crate::contract::Boundary;
use crate::plan::Project;
use crate::store::Context;
use crate::sys::{Hint, ObjectId, Problem};

/// The first and last line of each change, in order, by file.
type Changes = HashMap<String, Vec<(u32, u32)>>;

pub struct Scope {
    /// The whole project, if the user gave none.
    paths: Vec<Boundary>,
    changes: Option<Changes>,
}

impl Scope {
    pub fn of(
        context: &Context,
        project: &Project,
        selection: &Selection<'_>,
        aim: &Aim,
    ) -> Result<Self> {
        for entry in &aim.paths {
            require_source(&project.files, selection, entry)?;
        }
        let whole = aim.paths.is_empty().then_some(".");
        let entries = aim.paths.iter().map(String::as_str).chain(whole);
        let paths = entries.map(|entry| Boundary::new([entry])).collect::<Result<_>>()?;
        let changes = aim.since.as_ref().map(|since| changes(context, &project.target, since));
        Ok(Self { paths, changes: changes.transpose()? })
    }

    /// Whether each source file is to be hunted in, and a note on those that are not. A minor file
    /// is, only if a path matches nothing better.
    pub fn files(&self, sources: &Sources, minor: &[Option<Minor>]) -> (Vec<bool>, Option<String>) {
        let (mut is_wanted, mut passed) = (vec![false; minor.len()], Vec::new());
        for path in &self.paths {
            let matched = sources.files.iter().positions(|file| path.contains(file.path.as_ref()));
            let (main, rest): (Vec<_>, Vec<_>) = matched.partition(|&file| minor[file].is_none());
            for &file in if main.is_empty() { &rest } else { &main } {
                is_wanted[file] = true;
            }
            passed.extend(rest);
        }
        let left_out = passed.into_iter().filter(|&file| !is_wanted[file]);
        let note = minor::note(left_out.filter_map(|file| minor[file]));
        (is_wanted, note)
    }

    pub fn has_lines(&self, path: &str, start: u32, end: u32) -> bool {
        let Some(changes) = &self.changes else { return true };
        let changes = changes.get(path).map_or(&[][..], Vec::as_slice);
        let next = changes.partition_point(|(_, last)| *last < start);
        changes.get(next).is_some_and(|(first, _)| *first <= end)
    }
}

fn require_source(files: &Files, selection: &Selection<'_>, entry: &str) -> Result<()> {
    let boundary = Boundary::new([entry])?;
    let mut matched = files.paths().filter(|path| boundary.contains(Path::new(path))).peekable();
    if matched.peek().is_none() {
        bail!(Problem::new(
            format!("{} matches no file of the project", quoted(entry)),
            "Name a file, folder or glob, relative to the project's folder. Commit new files first.",
        ));
    }
    if !matched.any(|path| is_source(selection, path)) {
        bail!(Problem::new(
            format!("{} holds no source code to hunt in", quoted(entry)),
            "Name the project's own code. Tests, docs, examples and ignored files are left out.",
        ));
    }
    Ok(())
}

/// A branch is compared from where it forked, so that its own later commits do not count.
fn changes(context: &Context, target: &Target, since: &str) -> Result<Changes> {
    let name = quoted(since);
    let (Some(repo), Some(base)) = (&target.repo, &target.base) else {
        let cause = format!("the project has no commit to compare with {name}");
        bail!(Problem::new(cause, "Commit the project, or leave out `--since`."));
    };
    // The ref never reaches git's command line, where it could be read as an option.
    let git = repo.open()?;
    let Ok(commit) = git.revparse_single(since).and_then(|object| object.peel_to_commit()) else {
        bail!(Problem::new(
            format!("{name} is not a commit of this repository"),
            "Give `--since` a branch, tag or commit, such as `HEAD~5`. Fetch it if this clone lacks it.",
        ));
    };
    let Some(fork) = repo.merge_base(&[&ObjectId::from(commit.id()), base]) else {
        bail!(Problem::new(
            format!("{name} shares no history with HEAD"),
            "Give `--since` an earlier commit. In a shallow clone, run `git fetch --unshallow`.",
        ));
    };
    let reader = Patches { repo, target, env: &context.env, stop: &context.stop };
    let patches = reader.between(&fork, base).hint(format!(
        "If this is a partial clone, run `git diff {}` to fetch the old files.",
        fork.short()
    ))?;
    let lines = |hunk: &Hunk| {
        let first = hunk.line.max(1);
        (first, first + (hunk.added.len() as u32).saturating_sub(1))
    };
    Ok(patches
        .into_iter()
        .map(|patch| (patch.path, patch.hunks.iter().map(lines).collect()))
        .collect())
}
