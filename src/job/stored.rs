//! A job as it is on disk. Like a run, it is alive exactly while a process holds its lock.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use chrono::{DateTime, FixedOffset, Local};
use serde::{Deserialize, Serialize};

use super::{Answered, Request, Reviewed};
use crate::contract::SCHEMA_VERSION;
use crate::run::{Failure, Status};
use crate::store::{self, Context, Home, Lifecycle, StoredContract, poll};
use crate::sys::{Problem, Repo, fs};

const RECORD: &str = "job.json";

#[derive(Debug, Clone)]
pub struct Job {
    pub(super) record: Record,
    pub(super) dir: PathBuf,
    is_held: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Record {
    schema_version: u32,
    pub id: String,
    pub checkout: PathBuf,
    pub request: Request,
    pub created: DateTime<FixedOffset>,
    /// The checkout has been read, so that later edits do not reach the job.
    pub has_begun: bool,
    pub tokens: u64,
    pub ended: Option<(Status, DateTime<FixedOffset>)>,
    pub reviewed: Option<Reviewed>,
    pub answered: Option<Answered>,
    pub failure: Option<Failure>,
}

impl Job {
    /// Nothing is written yet.
    pub(super) fn new(home: &Home, checkout: &Repo, request: Request) -> Result<Self> {
        let mut random = [0; 6];
        getrandom::fill(&mut random)?;
        let record = Record {
            schema_version: SCHEMA_VERSION,
            id: hex::encode(random),
            checkout: checkout.top.clone(),
            request,
            created: Local::now().fixed_offset(),
            has_begun: false,
            tokens: 0,
            ended: None,
            reviewed: None,
            answered: None,
            failure: None,
        };
        Ok(Self { dir: home.jobs().join(&record.id), is_held: false, record })
    }

    /// Gives `None` if no job's id starts with `prefix`. Commands use [`super::find`], which finds runs too.
    pub(super) fn find(home: &Home, prefix: &str) -> Result<Option<Self>> {
        let prefix = prefix.to_ascii_lowercase();
        let mut dirs = fs::list(&home.jobs())?;
        dirs.retain(|dir| {
            !prefix.is_empty() && fs::name_of(dir).starts_with(&prefix) && dir.join(RECORD).exists()
        });
        let Some(dir) = dirs.pop() else {
            return Ok(None);
        };
        if !dirs.is_empty() || StoredContract::find(home, &prefix).is_ok() {
            let cause =
                format!("more than one job or contract has an id that starts with {prefix}");
            bail!(Problem::new(cause, "Type more of the id."));
        }
        Self::load(dir).map(Some)
    }

    /// All jobs, most recently changed first. Each is read only when it is reached.
    pub fn recent(home: &Home) -> Result<impl Iterator<Item = Result<Self>> + use<>> {
        let changed =
            |dir: PathBuf| Some((Reverse(dir.join(RECORD).metadata().ok()?.modified().ok()?), dir));
        let mut dirs: Vec<_> = fs::list(&home.jobs())?.into_iter().filter_map(changed).collect();
        dirs.sort();
        Ok(dirs.into_iter().map(|(_, dir)| Self::load(dir)))
    }

    /// The readable jobs of one checkout, most recently changed first.
    pub fn recent_in(home: &Home, checkout: &Repo) -> Result<impl Iterator<Item = Self> + use<>> {
        let top = checkout.top.clone();
        Ok(Self::recent(home)?.flatten().filter(move |job| job.record.checkout == top))
    }

    pub(super) fn load(dir: PathBuf) -> Result<Self> {
        // The locks are tested in the order in which they are released, or a job that starts meanwhile would look dead.
        let lifecycle = lifecycle_in(&dir);
        let is_held = || lifecycle.is_launching() || lifecycle.is_held();
        let was_held = is_held();
        let record = store::read_json(&dir.join(RECORD), SCHEMA_VERSION)?;
        let gone = || {
            Problem::new(format!("{} is gone", dir.display()), "`selfdex status` lists the jobs.")
        };
        Ok(Self { record: record.ok_or_else(gone)?, is_held: was_held || is_held(), dir })
    }

    pub fn reload(&self) -> Result<Self> {
        Self::load(self.dir.clone())
    }

    pub(super) fn save(&self) -> Result<()> {
        store::write_json(&self.dir.join(RECORD), &self.record)
    }

    pub fn id(&self) -> &str {
        &self.record.id
    }

    pub fn status(&self) -> Status {
        match self.record.ended {
            Some((status, _)) => status,
            None if self.is_held => Status::Open,
            None => Status::Interrupted,
        }
    }

    pub fn updated(&self) -> DateTime<FixedOffset> {
        self.record.ended.map_or(self.record.created, |(_, at)| at)
    }

    pub fn is_moving(&self) -> bool {
        self.status() == Status::Open
    }

    pub fn checkout(&self) -> &Path {
        &self.record.checkout
    }

    pub fn is_in(&self, checkout: &Repo) -> bool {
        self.record.checkout == checkout.top
    }

    /// The job when it has ended, or as it is after `timeout`.
    pub fn wait(self, context: &Context, timeout: Duration) -> Result<Self> {
        let started = Instant::now();
        poll(context, || {
            Ok(Some(self.reload()?).filter(|job| !job.is_moving() || started.elapsed() >= timeout))
        })
    }

    /// The change as the reviewers saw it.
    pub fn patch(&self) -> Result<String> {
        Ok(fs::read_text(&self.patch_file())?.unwrap_or_default())
    }

    pub fn lifecycle(&self) -> Lifecycle {
        lifecycle_in(&self.dir)
    }

    pub(super) fn patch_file(&self) -> PathBuf {
        self.dir.join("patch")
    }
}

fn lifecycle_in(dir: &Path) -> Lifecycle {
    let id = fs::name_of(dir);
    Lifecycle { noun: "job", id, dir: dir.to_owned(), lock_file: dir.join("lock") }
}
