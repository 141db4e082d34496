//! Starting, doing and ending a job.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use chrono::Local;

use super::{Job, MAX_TEXT_BYTES, Request};
use crate::agent::{self, FailureKind};
use crate::contract::{Consent, Route};
use crate::run::{Failure, Progress, Status, Update};
use crate::store::Context;
use crate::sys::{Problem, Repo, Stop, Stopped};

/// A job whose lock this process holds.
pub(super) struct Work<'a> {
    pub context: &'a Context,
    pub checkout: Repo,
    /// Also triggers when another process cancels the job.
    pub stop: Stop,
    pub job: Job,
    progress: &'a dyn Progress,
}

impl Job {
    /// Does the job here and now. What goes wrong with it is in its report.
    pub fn run(
        context: &Context,
        checkout: &Repo,
        request: Request,
        progress: &dyn Progress,
    ) -> Result<Self> {
        Self::run_within(None, context, checkout, request, progress)
    }

    pub(super) fn run_within(
        limit: Option<Duration>,
        context: &Context,
        checkout: &Repo,
        request: Request,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let job = Self::admit(context, checkout, request)?;
        let _alive = job.lifecycle().lock()?;
        job.work(context, limit, progress)
    }

    /// Returns once the job has read the checkout and its agents are known to start, or has ended.
    pub fn start(context: &Context, checkout: &Repo, request: Request) -> Result<Self> {
        Self::admit(context, checkout, request)?.detach(context)
    }

    /// Does a job again that did not complete, on the checkout as it is now.
    pub fn resume(self, context: &Context, progress: &dyn Progress) -> Result<Self> {
        require_a_host(context)?;
        let _alive = self.lifecycle().lock()?;
        match self.reload()? {
            job if job.status() == Status::Completed => Ok(job),
            job => job.work(context, None, progress),
        }
    }

    /// Adds a person's words to the question or to the review's focus, for the job's next attempt.
    pub fn with_note(self, note: &str) -> Result<Self> {
        let _alive = self.lifecycle().lock()?;
        let mut job = self.reload()?;
        let words = format!("{}\n\n{note}", job.record.request.words()).trim().to_owned();
        if job.status() == Status::Completed || words.len() > MAX_TEXT_BYTES {
            let cause = format!("job {} has completed, or has no room for the note", job.id());
            bail!(Problem::new(cause, "Start another, with `selfdex review` or `selfdex ask`."));
        }
        match &mut job.record.request {
            Request::Review(review) => review.focus = Some(words),
            Request::Ask(question) => question.text = words,
        }
        job.save()?;
        Ok(job)
    }

    /// Does the job in a background process, unless it has completed.
    pub fn detach(mut self, context: &Context) -> Result<Self> {
        if self.status() == Status::Completed {
            return Ok(self);
        }
        let _launching = self.lifecycle().lock_launch()?;
        {
            let _alive = self.lifecycle().lock()?;
            self.reopen()?;
        }
        let has_begun = || Ok(self.reload()?.record.has_begun);
        let ended = self.lifecycle().launch(context, "resume", &[self.id()], has_begun)?;
        let job = self.reload()?;
        match ended.filter(|_| job.record.ended.is_none()) {
            Some(exit) => Err(self.lifecycle().died_error(exit).into()),
            None => Ok(job),
        }
    }

    /// Ends its agents first. A job that has ended stays as it is.
    pub fn cancel(&self, context: &Context) -> Result<Self> {
        let lifecycle = self.lifecycle();
        let try_lock = || Ok(lifecycle.try_lock()?.filter(|_| !lifecycle.is_launching()));
        let _alive = lifecycle.cancel(context, "", try_lock)?;
        let mut job = self.reload()?;
        if job.record.ended.is_none() {
            job.end(Status::Stopped)?;
        }
        lifecycle.forget_cancel()?;
        Ok(job)
    }

    fn admit(context: &Context, checkout: &Repo, request: Request) -> Result<Self> {
        require_a_host(context)?;
        if request.words().len() > MAX_TEXT_BYTES {
            let cause = format!("the text is longer than {} KiB", MAX_TEXT_BYTES >> 10);
            bail!(Problem::new(cause, "Put it in a file of the project, and name that file."));
        }
        Self::new(&context.home, checkout, request)
    }

    fn reopen(&mut self) -> Result<()> {
        if self.record.ended.take().is_some() {
            self.lifecycle().forget_cancel()?;
        }
        let record = &mut self.record;
        (record.has_begun, record.failure) = (false, None);
        (record.reviewed, record.answered) = (None, None);
        self.save()
    }

    fn end(&mut self, status: Status) -> Result<()> {
        self.record.ended = Some((status, Local::now().fixed_offset()));
        self.save()
    }

    fn work(
        mut self,
        context: &Context,
        limit: Option<Duration>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        self.reopen()?;
        let mut work = Work {
            checkout: Repo { top: self.record.checkout.clone() },
            stop: self.lifecycle().stop(context),
            job: self,
            context,
            progress,
        };
        work.stop.limit_to(limit);
        let done = match work.job.record.request.clone() {
            Request::Review(review) => review.carry_out(&mut work),
            Request::Ask(question) => question.carry_out(&mut work),
        };
        let mut job = work.job;
        let status = match done.map_err(|error| (Stopped::causing(&error), error)) {
            Ok(()) => Status::Completed,
            Err((Some(Stopped::Interrupted), error)) => return Err(error),
            Err((Some(Stopped::Cancelled), _)) => Status::Stopped,
            Err((stopped, error)) => {
                let error = if stopped.is_some() { anyhow!("it ran out of time") } else { error };
                job.record.failure = Some(Failure::from(&error));
                Status::Failed
            }
        };
        job.end(status)?;
        Ok(job)
    }
}

impl Work<'_> {
    /// Finds out, before anything is paid for, whether each agent can take a turn.
    pub fn preflight(&self, routes: &[Route]) -> Result<()> {
        let env = agent::without_checkout(&self.context.env, &self.checkout.top);
        routes.iter().try_for_each(|route| agent::preflight(&route.agent, &env, &self.stop))
    }

    pub fn begin(&mut self) -> Result<()> {
        self.job.record.has_begun = true;
        self.job.save()
    }

    /// Tells whoever is watching, and the job's log.
    pub fn tell(&self, update: Update) {
        update.publish(&self.job.lifecycle(), self.progress);
    }

    pub fn spent(&mut self, tokens: u64) -> Result<()> {
        self.job.record.tokens = tokens;
        self.tell(Update::Tokens(tokens));
        self.job.save()
    }
}

/// An agent that Selfdex started may spend only what its own contract or job allows.
fn require_a_host(context: &Context) -> Result<(), Problem> {
    match context.env.get(Consent::CHILD_MARKER) {
        Some(_) => Err(Problem::new(
            "an agent that Selfdex started cannot start another",
            "`selfdex review --rules-only` works here.",
        )),
        None => Ok(()),
    }
}

/// Explains an agent's failure. It quotes the provider, who may say when a limit lifts.
pub(super) fn outage(agent: &str, failure: &agent::Failure) -> Problem {
    let next_step = match failure.kind {
        FailureKind::SignedOut => format!("{}.", agent::sign_in_again(agent)),
        FailureKind::UsageLimit => {
            "Try again when the limit has lifted, or choose another agent.".to_owned()
        }
        FailureKind::TimedOut => "Give it longer with `--timeout`.".to_owned(),
        FailureKind::Sandbox | FailureKind::Other => {
            "`selfdex doctor` checks the set-up.".to_owned()
        }
    };
    let said = failure.message.trim();
    let said = said.strip_prefix(&format!("{agent}: ")).unwrap_or(said);
    Problem::new(format!("{agent} failed: {said}"), next_step)
}
