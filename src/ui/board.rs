//! The list: each project, and under it its runs and its next task.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::workers::Overview;
use crate::contract::ContractId;
use crate::plan::Plan;
use crate::run::{Failure, Run};
use crate::store::StoredContract;

#[derive(Default)]
pub struct Board {
    pub overview: Overview,
    /// Whether the home has been read yet.
    pub is_loaded: bool,
    scans: BTreeMap<PathBuf, Scan>,
}

pub enum Scan {
    UnderWay,
    Done(Box<Plan>),
    Failed(Failure),
}

pub enum Row<'a> {
    Project { name: &'a str, tokens: u64 },
    Run(&'a Run),
    Next(&'a Path, &'a Scan),
}

/// What keeps a row selected while others come and go.
#[derive(Debug, Clone, PartialEq)]
pub enum Key {
    Contract(ContractId),
    Next(PathBuf),
}

impl Row<'_> {
    pub fn contract(&self) -> Option<&StoredContract> {
        match self {
            Self::Run(run) => Some(&run.stored),
            Self::Next(_, Scan::Done(plan)) => plan.stored.as_ref(),
            _ => None,
        }
    }

    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Project { .. } => None,
            Self::Run(run) => Some(Key::Contract(run.id().clone())),
            Self::Next(dir, _) => Some(Key::Next(dir.to_path_buf())),
        }
    }
}

impl Board {
    /// Returns the projects to scan: new ones, and those in which a run has just closed.
    pub fn update(&mut self, overview: Overview) -> Vec<PathBuf> {
        let is_closed = |run: &&Run| run.state.stage.is_closed() && !run.is_held();
        for run in overview.runs.iter().filter(is_closed) {
            if !self.overview.runs.iter().filter(is_closed).any(|known| known.id() == run.id()) {
                self.scans.remove(&run.stored.project_dir);
            }
        }
        let dirs = overview.projects.iter().map(|(_, dir)| dir.clone());
        let unscanned: Vec<PathBuf> = dirs.filter(|dir| !self.scans.contains_key(dir)).collect();
        self.scans.extend(unscanned.iter().map(|dir| (dir.clone(), Scan::UnderWay)));
        (self.overview, self.is_loaded) = (overview, true);
        unscanned
    }

    pub fn scanned(&mut self, dir: PathBuf, plan: Result<Box<Plan>, Failure>) {
        self.scans.insert(dir, plan.map_or_else(Scan::Failed, Scan::Done));
    }

    /// Returns the projects whose scans had finished, which are to be scanned again.
    pub fn forget_scans(&mut self) -> Vec<PathBuf> {
        let done = self.scans.iter_mut().filter(|(_, scan)| !matches!(scan, Scan::UnderWay));
        done.map(|(dir, scan)| {
            *scan = Scan::UnderWay;
            dir.clone()
        })
        .collect()
    }

    pub fn rows(&self) -> Vec<Row<'_>> {
        let Overview { projects, runs, .. } = &self.overview;
        let known = projects.iter().map(|(name, dir)| (name, dir));
        let of_runs =
            runs.iter().map(|run| (&run.stored.contract.project.id, &run.stored.project_dir));
        let (mut rows, mut listed): (Vec<Row<'_>>, Vec<&PathBuf>) = Default::default();
        for (name, dir) in known.chain(of_runs) {
            if listed.contains(&dir) {
                continue;
            }
            listed.push(dir);
            let runs = runs.iter().filter(|run| run.stored.project_dir == *dir);
            let (closed, current): (Vec<&Run>, Vec<&Run>) =
                runs.clone().partition(|run| run.state.stage.is_closed());
            let is_taken = |next: &StoredContract| {
                let candidate = &next.contract.task.origin.candidate;
                current.iter().any(|run| run.stored.contract.task.origin.candidate == *candidate)
            };
            let next = self.scans.get(dir).map(|scan| Row::Next(dir, scan));
            let next = next.filter(|next| !next.contract().is_some_and(is_taken));
            rows.push(Row::Project { name, tokens: runs.map(|run| run.state.tokens()).sum() });
            rows.extend(current.iter().copied().map(Row::Run));
            rows.extend(next);
            rows.extend(closed.into_iter().map(Row::Run));
        }
        rows
    }
}

/// The place of the selected row, or of the first that can be selected.
pub fn place(rows: &[Row<'_>], selected: Option<&Key>) -> Option<usize> {
    let first = || rows.iter().position(|row| row.key().is_some());
    selected
        .and_then(|key| rows.iter().position(|row| row.key().as_ref() == Some(key)))
        .or_else(first)
}
