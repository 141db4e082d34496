//! Measures how many of a repository's later fixes its leads would have held.
//!
//! `cargo run --release --example back_test -- [--years N] [--leads] REPOSITORY…`
//!
//! It goes back a year from the newest commit, and takes 3,000 lines of leads and 3,000 lines of
//! the files that were fixed most in the year before. Then it counts the later fixes that touch each.

#![allow(clippy::print_stdout)]

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::Parser;
use git2::{DiffOptions, Oid, Patch, Repository};
use selfdex::analysis::{Selection, is_fix};
use selfdex::hunt::leads::{self, Aim, Lead, is_source};
use selfdex::lang::Class;
use selfdex::plan::{Project, ProjectChoice};
use selfdex::store::Context;
use selfdex::sys::{Env, Git, Stop};

const LINES: u32 = 3_000;
const YEAR: i64 = 365 * 24 * 60 * 60;
/// A commit that changes more files is not counted as a fix.
const MAX_FILES: usize = 12;

#[derive(Parser)]
struct Args {
    /// How many years to go back. The fixes of the one year after that are counted.
    #[arg(long, default_value_t = 1)]
    years: i64,
    /// Print the leads too.
    #[arg(long)]
    leads: bool,
    /// Checkouts or bare repositories, which are only read.
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
}

/// One file's part in a fix.
struct Change {
    path: String,
    before: Oid,
    after: Oid,
}

/// How many fixes there were, and how many touched the leads and the most-fixed files.
#[derive(Default)]
struct Score {
    fixes: usize,
    leads: usize,
    files: usize,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut total = Score::default();
    println!("fixes leads files ratio");
    for repository in &args.repositories {
        let score = measure(repository, &args)?;
        score.print(&repository.display().to_string());
        total.fixes += score.fixes;
        total.leads += score.leads;
        total.files += score.files;
    }
    total.print("in all");
    Ok(())
}

impl Score {
    fn print(&self, name: &str) {
        let Self { fixes, leads, files } = self;
        println!("{fixes:5} {leads:5} {files:5} {:5.2} {name}", *leads as f64 / *files as f64);
    }
}

fn measure(repository: &Path, args: &Args) -> Result<Score> {
    let scratch = tempfile::tempdir()?;
    let env = Env::capture().with("SELFDEX_HOME", scratch.path().join("home"));
    let dir = scratch.path().join("clone");
    let clone = Git::new(scratch.path(), &env).args(["clone", "-q", "--shared", "--no-checkout"]);
    clone.arg(repository.canonicalize()?).arg(&dir).run()?;
    let (git, repo) = (Git::new(&dir, &env), Repository::open(&dir)?);

    let newest = repo.head()?.peel_to_commit()?;
    let then = newest.time().seconds() - args.years * YEAR;
    let base = commit_before(&git, then)?;
    let later = fixes(&git, &repo, &format!("{base}..{}", newest.id()), then)?;
    let earlier = fixes(&git, &repo, &base, then - YEAR)?;

    repo.set_head_detached(base.parse()?)?;
    let context = Context::new(None, env, Stop::default())?;
    let project = Project::load(&context, &ProjectChoice::Dir(dir), None)?;
    let leads = leads::find(&context, &project, &Aim { max_lines: LINES, ..Aim::default() })?.leads;
    for Lead { path, line_start, line_end, why } in leads.iter().filter(|_| args.leads) {
        println!("{path}:{line_start}-{line_end} {why}");
    }

    let selection = Selection::of(&project.files);
    let text_of = |path: &str| {
        let text = project.files.text(path).filter(|_| is_source(&selection, path))?;
        (!selection.is_generated(path, Class::Source, &text)).then_some(text)
    };
    let most_fixed = most_fixed(&earlier, text_of);
    let mut score = Score::default();
    for fix in &later {
        let mut touched = Vec::new();
        for change in fix {
            let Some(text) = text_of(&change.path) else { continue };
            touched.extend(
                lines_then(&repo, change, &text)?.into_iter().map(|line| (&change.path, line)),
            );
        }
        let holds = |lead: &Lead| {
            let lines = lead.line_start..=lead.line_end;
            touched.iter().any(|(path, line)| **path == lead.path && lines.contains(line))
        };
        score.fixes += usize::from(!touched.is_empty());
        score.leads += usize::from(leads.iter().any(holds));
        score.files += usize::from(most_fixed.iter().any(holds));
    }
    Ok(score)
}

/// The last commits before a time may be on side branches, so the one with most history is taken.
fn commit_before(git: &Git, time: i64) -> Result<String> {
    let last =
        git.clone().args(["rev-list", "-20", &format!("--min-age={time}"), "HEAD"]).line()?;
    let mut counted = Vec::new();
    for id in last.lines() {
        let count: u64 = git.clone().args(["rev-list", "--count", id]).line()?.parse()?;
        counted.push((count, id));
    }
    Ok(counted.into_iter().max().context("the history is too short")?.1.to_owned())
}

/// The fixes among some revisions that were committed in the year from `start`.
fn fixes(git: &Git, repo: &Repository, revisions: &str, start: i64) -> Result<Vec<Vec<Change>>> {
    let log = git.clone().args(["log", "--no-merges", "--format=%H %ct %s", revisions]).line()?;
    let mut fixes = Vec::new();
    for line in log.lines() {
        let [id, time, subject] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { continue };
        if !(start + 1..=start + YEAR).contains(&time.parse()?) || !is_fix(subject) {
            continue;
        }
        let commit = repo.find_commit(id.parse()?)?;
        let Ok(parent) = commit.parent(0) else { continue };
        let diff = repo.diff_tree_to_tree(Some(&parent.tree()?), Some(&commit.tree()?), None)?;
        let modified = diff.deltas().filter(|delta| delta.status() == git2::Delta::Modified);
        let changes = modified.filter_map(|delta| {
            let path = delta.old_file().path()?.to_str()?.to_owned();
            Some(Change { path, before: delta.old_file().id(), after: delta.new_file().id() })
        });
        if diff.deltas().len() <= MAX_FILES {
            fixes.push(changes.collect());
        }
    }
    Ok(fixes)
}

/// Whole files, most fixed first. The last one is cut off where the lines run out.
fn most_fixed(fixes: &[Vec<Change>], text_of: impl Fn(&str) -> Option<String>) -> Vec<Lead> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for change in fixes.iter().flatten() {
        *counts.entry(&change.path).or_default() += 1;
    }
    let mut paths = Vec::from_iter(counts);
    paths.sort_by_key(|&(path, count)| (Reverse(count), path));
    let (mut files, mut left) = (Vec::new(), LINES);
    for (path, _) in paths {
        let Some(text) = text_of(path) else { continue };
        let line_end = left.min(text.lines().count() as u32);
        files.push(Lead { path: path.to_owned(), line_start: 1, line_end, why: String::new() });
        left -= line_end;
    }
    files
}

/// The lines of the year-old text that a fix changed or added to. Code written since has none.
fn lines_then(repo: &Repository, change: &Change, then: &str) -> Result<Vec<u32>> {
    let (before, after) = (repo.find_blob(change.before)?, repo.find_blob(change.after)?);
    let drift = hunks(then.as_bytes(), before.content())?;
    let line_then = |line: u32| {
        let Some([old, new]) = drift.iter().rfind(|[_, new]| new.start <= line) else {
            return Some(line);
        };
        if line >= new.end {
            return Some(old.end + (line - new.end));
        }
        // A rewritten line stands for the one that it replaced.
        (!old.is_empty()).then(|| (old.start + (line - new.start)).min(old.end - 1))
    };
    let changed = hunks(before.content(), after.content())?
        .into_iter()
        .flat_map(|[old, _]| if old.is_empty() { old.start - 1..old.start } else { old });
    Ok(changed.filter(|line| *line > 0).filter_map(line_then).collect())
}

/// The old and new lines of each hunk. An empty range starts at the line below the gap.
fn hunks(old: &[u8], new: &[u8]) -> Result<Vec<[std::ops::Range<u32>; 2]>> {
    let mut options = DiffOptions::new();
    let patch = Patch::from_buffers(old, None, new, None, Some(options.context_lines(0)))?;
    let range = |start: u32, lines: u32| {
        let start = start + u32::from(lines == 0);
        start..start + lines
    };
    let ranges = |at| {
        let (hunk, _) = patch.hunk(at)?;
        Ok([range(hunk.old_start(), hunk.old_lines()), range(hunk.new_start(), hunk.new_lines())])
    };
    (0..patch.num_hunks()).map(ranges).collect()
}
