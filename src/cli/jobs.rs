//! What the commands share that start a job, or take the id of either a job or a run.

use std::path::Path;

use anyhow::Result;

use super::Session;
use crate::job::{self, Found, Job, Request};
use crate::run::Answer;
use crate::sys::Repo;

impl Session {
    pub(super) fn checkout(&self) -> Result<Repo> {
        job::checkout_at(&std::path::absolute(Path::new("."))?)
    }

    pub(super) fn find_any(&self, id: &str) -> Result<Found> {
        job::find(&self.context.home, id)
    }

    pub(super) fn do_job(
        &self,
        checkout: &Repo,
        request: Request,
        background: bool,
    ) -> Result<Answer> {
        self.after_job(if background {
            Job::start(&self.context, checkout, request)?
        } else {
            Job::run(&self.context, checkout, request, &self.meter)?
        })
    }

    /// A job that goes on in the background was started as asked.
    pub(super) fn after_job(&self, job: Job) -> Result<Answer> {
        self.meter.finish();
        let answer = self.out.job(&job.report())?;
        Ok(if job.is_moving() { Answer::Yes } else { answer })
    }
}
