//! Which run is meant when the id is left out.

use anyhow::Result;

use super::Session;
use crate::job::Job;
use crate::run::{Run, listing};
use crate::sys::Problem;

impl Session {
    /// Of this repository's open runs, returns the only one that fits, or else the only one there is.
    pub(super) fn open_run(&self, id: Option<String>, fits: impl Fn(&Run) -> bool) -> Result<Run> {
        self.find(&id.map_or_else(|| self.only_open(fits, Vec::new()), Ok)?)
    }

    /// As [`Self::open_run`], of runs and jobs that are moving.
    pub(super) fn under_way(&self, id: Option<String>) -> Result<String> {
        if let Some(id) = id {
            return Ok(id);
        }
        let mut jobs = Vec::new();
        if let Ok(checkout) = self.checkout() {
            let moving = Job::recent_in(&self.context.home, &checkout)?.filter(Job::is_moving);
            jobs.extend(moving.map(|job| job.id().to_owned()));
        }
        self.only_open(Run::is_moving, jobs)
    }

    /// The only plan that waits here. The newest will do if the person is going to read it first.
    pub(super) fn waiting_plan(&self, id: Option<String>, is_read_first: bool) -> Result<String> {
        if let Some(id) = id {
            return Ok(id);
        }
        let home = &self.context.home;
        let plans =
            listing::all_awaiting_approval(home)?.into_iter().filter(listing::is_here(home)?);
        let ids = plans.take(if is_read_first { 1 } else { usize::MAX }).map(|run| short(&run));
        Ok(the_one(ids.collect(), "no plan waits for approval here")?)
    }

    /// This repository's open runs that fit, oldest first.
    pub(super) fn open_here(&self, fits: impl Fn(&Run) -> bool) -> Result<Vec<Run>> {
        let (open, _) = listing::all_open(&self.context.home)?;
        Ok(open.into_iter().filter(listing::is_here(&self.context.home)?).filter(fits).collect())
    }

    fn only_open(&self, fits: impl Fn(&Run) -> bool, mut ids: Vec<String>) -> Result<String> {
        let open = self.open_here(|_| true)?;
        ids.extend(open.iter().filter(|run| fits(run)).map(short));
        if ids.is_empty() {
            ids.extend(open.iter().map(short));
        }
        Ok(the_one(ids, "nothing is under way in this project")?)
    }
}

fn short(run: &Run) -> String {
    run.id().short().to_owned()
}

fn the_one(mut ids: Vec<String>, none: &str) -> Result<String, Problem> {
    match ids.len() {
        1 => Ok(ids.remove(0)),
        0 => Err(Problem::new(none, "Give an id, or see where things stand with `selfdex`.")),
        _ => Err(Problem::new(
            format!("several could be meant: {}", ids.join(", ")),
            "Give an id. `selfdex` lists them.",
        )),
    }
}
