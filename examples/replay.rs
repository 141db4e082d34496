//! Replays a repository's latest commits through the diff policy, to show what it would block.
//!
//! `cargo run --example replay -- COMMITS REPOSITORY…`
//!
//! Each commit of the first-parent history gets its own files as the boundary, and the zones that
//! they are in, as a planner would ask for them. The `tests` zone stays closed. Commits that touch
//! no source or test file are passed over, since they would flatter the figure.

#![allow(clippy::print_stdout)]

use std::path::Path;

use anyhow::{Context, Result};
use selfdex::contract::{Boundary, Zone};
use selfdex::judge::policy::{self, Scope};
use selfdex::judge::{Diff, Version};
use selfdex::scan::Class;
use selfdex::sys::{Repo, text};

const USAGE: &str = "usage: replay COMMITS REPOSITORY…";

#[derive(Default)]
struct Tally {
    replayed: usize,
    edit_tests: usize,
    noticed: usize,
    blocked: usize,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let commits: usize = arguments.next().context(USAGE)?.parse().context(USAGE)?;
    let mut tally = Tally::default();
    for dir in arguments {
        let repo = Repo::discover(Path::new(&dir))?
            .with_context(|| format!("{dir} is not a repository"))?;
        replay(&repo, commits, &mut tally)?;
    }
    let Tally { replayed, edit_tests, noticed, blocked } = tally;
    println!(
        "{replayed} commits: {edit_tests} edit a test file, {noticed} have a notice, {blocked} are blocked"
    );
    Ok(())
}

fn replay(repo: &Repo, commits: usize, tally: &mut Tally) -> Result<()> {
    let repository = repo.open()?;
    let mut next = repository.head()?.peel_to_commit()?;
    let name = repo.top.file_name().unwrap_or_default().to_string_lossy();
    println!("# {name} at {:.8}", next.id().to_string());
    let goal = tally.replayed + commits;
    while let Some(parent) = next.parents().next().filter(|_| tally.replayed < goal) {
        let commit = std::mem::replace(&mut next, parent.clone());
        let diff =
            match Diff::between(repo, Path::new(""), &parent.id().into(), &commit.id().into()) {
                Ok(diff) => diff,
                // A partial clone lacks some files.
                Err(error) => {
                    println!("# passed over: {error:#}");
                    continue;
                }
            };
        let files: Vec<&Version> = diff.changes.iter().flat_map(|it| it.touched()).collect();
        if files.iter().any(|it| matches!(Class::of(&it.path), Class::Source | Class::Test)) {
            let write = Boundary::new(files.iter().map(|it| it.path.to_string_lossy()))?;
            let zones = files.iter().flat_map(|it| Zone::of(&it.path));
            let scope =
                Scope::new(write, None, zones.filter(|zone| *zone != Zone::Tests).collect());
            let checks = ["npm test", "make test"].map(String::from);
            let judgement = policy::examine(&diff, Some(&scope), &checks)?;

            let mut old = diff.changes.iter().flat_map(|it| &it.old);
            tally.replayed += 1;
            tally.edit_tests += usize::from(old.any(|it| Class::of(&it.path) == Class::Test));
            tally.noticed += usize::from(!judgement.notices.is_empty());
            if !judgement.findings.is_empty() {
                tally.blocked += 1;
                let message = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default());
                println!("{name} {:.8} {}", commit.id().to_string(), text::one_line(&message));
                for finding in &judgement.findings {
                    println!("    {}", text::one_line(&finding.to_string()));
                }
            }
        }
    }
    Ok(())
}
