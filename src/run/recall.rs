//! What a repository's earlier runs leave for a review to remember.

use std::path::PathBuf;

use anyhow::Result;

use super::{Run, listing};
use crate::contract::{Code, ContractId};
use crate::review::{HistoryNote, HistoryNoteKind};
use crate::store::Home;
use crate::sys::{Repo, path};

/// How many of the latest runs are read, counting all projects together.
pub(super) const MAX_RUNS: usize = 200;

/// The lessons of earlier runs, newest first. The runs of the contract `except` are left out.
pub fn lessons(home: &Home, repo: &Repo, except: Option<&ContractId>) -> Result<Vec<HistoryNote>> {
    lessons_in(home, Some(repo.common_dir()?), except)
}

pub(super) fn lessons_in(
    home: &Home,
    git_dir: Option<PathBuf>,
    except: Option<&ContractId>,
) -> Result<Vec<HistoryNote>> {
    let runs = listing::recent(home)?.take(MAX_RUNS);
    let ours = runs.filter(|run| run.stored.git_dir == git_dir && Some(run.id()) != except);
    Ok(ours.flat_map(|run| lessons_of(&run)).collect())
}

fn lessons_of(run: &Run) -> Vec<HistoryNote> {
    let subdir = &run.stored.contract.project.subdir;
    let lesson = |kind, file: &str, said: &str| {
        Some(HistoryNote::new(kind, &path::resolve(subdir, file)?, run.id().short(), said))
    };
    let mut lessons = Vec::new();
    for round in run.state.rounds.iter().rev() {
        // Findings with other codes are about that run's contract, and not about the file.
        let of_checks = (round.verification.findings.iter()).filter(|finding| {
            matches!(finding.code, Code::Secret | Code::TestWeakened | Code::ProofFailed)
        });
        lessons.extend(of_checks.filter_map(|found| {
            lesson(HistoryNoteKind::Finding, found.path.as_ref()?, &found.message)
        }));
        for remark in round.points().into_iter().map(|point| point.remark) {
            let said = format!("{}. {}", remark.title, remark.body);
            let file = remark.file.filter(|_| remark.place_exists == Some(true));
            lessons.extend(file.map(|file| {
                HistoryNote::new(HistoryNoteKind::Finding, &file, run.id().short(), &said)
            }));
        }
    }
    let changed = run.state.saved.iter().flat_map(|saved| &saved.changes);
    let cited = run.stored.contract.task.evidence.iter().map(|evidence| &evidence.path);
    let files: Vec<&String> = changed.map(|file| &file.path).chain(cited).take(50).collect();
    let reports = run.state.turns.iter().flat_map(|turn| &turn.report);
    for dead_end in reports.flat_map(|report| &report.dead_ends).take(20) {
        lessons.extend(
            files.iter().filter_map(|file| lesson(HistoryNoteKind::DeadEnd, file, dead_end)),
        );
    }
    lessons
}
