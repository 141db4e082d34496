//! Replays a repository's latest commits through the diff policy, to show what it would say of them.
//!
//! `cargo run --example replay -- tests|fixes COMMITS REPOSITORY…`
//!
//! Each commit of the first-parent history gets its own files as the boundary, and the zones that
//! they are in, as a planner would ask for them. The `tests` zone stays closed.

#![allow(clippy::print_stdout)]

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use git2::{Commit, Repository};
use selfdex::analysis;
use selfdex::analysis::zones;
use selfdex::contract::{Boundary, Zone};
use selfdex::lang::{Class, Language};
use selfdex::sys::{Repo, text};
use selfdex::verify::policy::{self, Scope};
use selfdex::verify::{self, Diff, Version};

#[derive(Parser)]
struct Arguments {
    sample: Sample,
    /// How many commits to take from each repository.
    commits: usize,
    /// Checkouts or bare repositories.
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sample {
    /// Commits that edit or delete a test file. Shows what blocks them.
    Tests,
    /// Commits that edit source and call themselves a fix. Shows their notices of a faked fix.
    Fixes,
}

fn main() -> Result<()> {
    let Arguments { sample, commits, repositories } = Arguments::parse();
    let (mut replayed, mut flagged) = (0, 0);
    for top in repositories {
        let (seen, found) = replay(&Repo { top }, sample, commits)?;
        (replayed, flagged) = (replayed + seen, flagged + found);
    }
    println!("{flagged} of {replayed} commits");
    Ok(())
}

/// Returns how many commits were replayed, and how many of them were flagged.
fn replay(repo: &Repo, sample: Sample, commits: usize) -> Result<(usize, usize)> {
    let repository = repo.open()?;
    let head = repository.head()?.peel_to_commit()?;
    let history = std::iter::successors(Some(head.clone()), |commit| commit.parents().next());
    let (mut replayed, mut flagged) = (0, 0);
    for commit in history {
        let Some(parent) = commit.parents().next().filter(|_| replayed < commits) else { break };
        if !sample.takes(&repository, &parent, &commit)? {
            continue;
        }
        let diff = Diff::between(repo, Path::new(""), &parent.id().into(), &commit.id().into());
        match diff.and_then(|diff| sample.remarks(&diff)) {
            Ok(remarks) => {
                replayed += 1;
                if !remarks.is_empty() {
                    flagged += 1;
                    println!("{:.8} {}", commit.id().to_string(), subject(&commit));
                }
                remarks.iter().for_each(|remark| println!("    {}", text::one_line(remark)));
            }
            // A partial clone lacks some files.
            Err(error) => println!("# passed over: {error:#}"),
        }
    }
    println!("# {} at {:.8}: {flagged} of {replayed}", repo.top.display(), head.id().to_string());
    Ok((replayed, flagged))
}

/// A merge of a pull request has the request's title in its body.
fn subject(commit: &Commit<'_>) -> String {
    let message = String::from_utf8_lossy(commit.message_bytes());
    let is_title = |line: &&str| !line.is_empty() && !line.starts_with("Merge pull request");
    text::one_line(message.lines().find(is_title).unwrap_or_default())
}

impl Sample {
    fn takes(
        self,
        repository: &Repository,
        parent: &Commit<'_>,
        commit: &Commit<'_>,
    ) -> Result<bool> {
        let wanted = match self {
            Self::Tests => Class::Test,
            Self::Fixes if analysis::is_fix(&subject(commit)) => Class::Source,
            Self::Fixes => return Ok(false),
        };
        let (old, new) = (parent.tree()?, commit.tree()?);
        let diff = repository.diff_tree_to_tree(Some(&old), Some(&new), None)?;
        let old_files = diff.deltas().map(|delta| delta.old_file()).filter(|file| file.exists());
        Ok(old_files.filter_map(|file| file.path()).any(|path| {
            Class::of(path) == wanted && Language::of(&path.to_string_lossy()).is_some()
        }))
    }

    fn remarks(self, diff: &Diff) -> Result<Vec<String>> {
        if let Self::Fixes = self {
            let notices = verify::signs_of_faking(diff)?.into_iter();
            let signs = notices.filter(|notice| notice.code != verify::NoticeCode::NotAnalysed);
            return Ok(signs.map(|notice| format!("{}: {notice}", notice.code)).collect());
        }
        let files: Vec<&Version> =
            diff.changes.iter().flat_map(|change| change.touched()).collect();
        let write = Boundary::new(files.iter().map(|file| file.path.to_string_lossy()))
            .context("its paths make no boundary")?;
        let zones = files.iter().flat_map(|file| zones::of(&file.path));
        let scope = Scope::new(write, None, zones.filter(|zone| *zone != Zone::Tests).collect());
        let checks = ["npm test", "make test"].map(String::from);
        let judgement = policy::examine(diff, Some(&scope), &checks)?;
        Ok(judgement.findings.iter().map(ToString::to_string).collect())
    }
}
