//! Removing the worktrees of closed runs, when the user asks. Their edits stay under a ref.

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Event, Live, Phase, Run, Side, journal};
use crate::center::{Center, Filed};
use crate::sys::fs;

#[derive(Debug, Default, Serialize)]
pub struct Cleaned {
    /// Runs whose worktrees were removed.
    pub removed: Vec<String>,
    /// Reviews and questions that had ended, and were removed.
    pub removed_jobs: Vec<String>,
    pub freed_bytes: u64,
    /// Runs and jobs that were left alone, each with the reason.
    pub kept: Vec<String>,
}

pub fn clean(center: &Center) -> Result<Cleaned> {
    let mut cleaned = Cleaned::default();
    for dir in fs::list(&center.home.worktrees())? {
        center.stop.check()?;
        let name = dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match remove(center, &name) {
            Ok(bytes) => {
                cleaned.freed_bytes += bytes;
                // A slice's folder is named after its run's.
                cleaned.removed.extend((name.matches('-').count() == 1).then_some(name));
            }
            Err(why) => cleaned.kept.push(format!("{name}: {why:#}")),
        }
    }
    Ok(cleaned)
}

fn remove(center: &Center, name: &str) -> Result<u64> {
    let mut parts = name.splitn(3, '-');
    let (id, number) = parts.next().zip(parts.next()).context("not a run's folder")?;
    let filed = Filed::find(&center.home, id)?;
    let _held = Live::take(center, &Run::latest(&center.home, filed.clone())?, &())?;
    let run = Run::numbered(&center.home, filed, number.parse()?)?;
    anyhow::ensure!(run.state.phase == Phase::Closed, "still open");
    let run = parts.next().map(|name| run.slice(name)).unwrap_or(Ok(run))?;
    let note = |event: Event| {
        journal::append(
            &run.journal_file(),
            match &run.part {
                Some(part) => {
                    Event::InSlice { name: part.slice.name.clone(), event: Box::new(event) }
                }
                None => event,
            },
        )
    };

    let bytes = fs::size_of(&run.worktrees());
    if run.state.git_dirs.is_some() {
        let workspace = run.worktree(Side::Workspace, &center.env)?;
        if let Some(saved) = run.save(&center.env)? {
            let nested = run.snapshot(&workspace)?.nested_repositories;
            anyhow::ensure!(nested.is_empty(), "it holds a repository, which a ref cannot keep");
            note(Event::Saved(saved))?;
        }
        // First, so that a half-removed workspace is never read as a change that deletes files.
        note(Event::Cleaned)?;
        workspace.remove()?;
        run.worktree(Side::Proving, &center.env)?.remove()?;
    }
    fs::remove(&run.worktrees())?;
    Ok(bytes)
}
