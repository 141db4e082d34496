//! `selfdex show`

use std::fs::File;
use std::io::{BufRead, BufReader, IsTerminal, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Session;
use super::output::Format;
use crate::job::{Found, Job};
use crate::run::{Answer, listing};
use crate::store::poll;
use crate::sys::{Problem, Stream, text};
use crate::view::{Page, Shown, ShownJob};

/// Show a run's contract and evidence or a job's result, its diff, or its log
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex show 3fa9\n  selfdex show 3fa9 --diff")]
pub struct Args {
    /// The id of the contract or job, or the start of it [default: this project's latest]
    id: Option<String>,
    /// The change, as of the last turn or verification. At a terminal, through git's pager
    #[arg(long, conflicts_with = "log")]
    diff: bool,
    /// What the agent did, and what setup and the checks printed. Follows a live run
    #[arg(long)]
    log: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let id = self.id.clone().map_or_else(|| latest(session), Ok)?;
        let run = match session.find_any(&id)? {
            Found::Job(job) => return self.show_job(session, &job),
            Found::Run(run) => run,
        };
        let mut shown = Shown::new(&run);
        if self.diff {
            let patch = shown.diff.insert(run.change().patch(&session.context.env)?);
            if session.out.format == Format::Text && !std::io::stdout().is_terminal() {
                // The patch is printed byte for byte, so that it can be applied.
                return session.out.raw(patch).map(|()| Answer::Yes);
            }
            return show_diff(session, &shown, &shown.page(&run), &run.checkout());
        } else if self.log && session.out.format == Format::Text {
            return follow(session, &run.lifecycle().log_file(), || {
                Ok(session.find(run.id().as_str())?.is_moving())
            });
        } else if self.log {
            shown.log = Some(run.lifecycle().read_log()?);
        }
        session.out.done(&shown, &shown.page(&run))
    }

    fn show_job(&self, session: &Session, job: &Job) -> Result<Answer> {
        let is_text = session.out.format == Format::Text;
        if self.log && is_text {
            return follow(session, &job.lifecycle().log_file(), || Ok(job.reload()?.is_moving()));
        }
        if !self.diff && !self.log {
            return session.out.job(&job.report()).map(|_| Answer::Yes);
        }
        let shown = ShownJob {
            report: job.report(),
            diff: self.diff.then(|| job.patch()).transpose()?,
            log: self.log.then(|| job.lifecycle().read_log()).transpose()?,
        };
        show_diff(session, &shown, &shown.page(), job.checkout())
    }
}

fn show_diff(
    session: &Session,
    json: &impl Serialize,
    page: &Page,
    checkout: &Path,
) -> Result<Answer> {
    if session.out.format != Format::Text {
        return session.out.done(json, page);
    }
    session.paged(page, Stream::Stdout, checkout).map(|()| Answer::Yes)
}

/// The job or run that changed last.
fn latest(session: &Session) -> Result<String> {
    let (home, checkout) = (&session.context.home, session.checkout()?);
    let job = Job::recent_in(home, &checkout)?.next();
    let run = listing::recent(home)?.find(|run| run.repo().top == checkout.top);
    let job = job.map(|job| (Some(job.updated()), job.id().to_owned()));
    let run = run.map(|run| (run.state.updated, run.id().to_string()));
    let next_step = "Start one with `selfdex review` or `selfdex run`.";
    let (_, id) =
        job.max(run).ok_or(Problem::new("this project has had no job or run", next_step))?;
    Ok(id)
}

/// Prints the log as it grows, until its run or job is at rest.
fn follow(session: &Session, file: &Path, is_moving: impl Fn() -> Result<bool>) -> Result<Answer> {
    let mut printed = 0;
    poll(&session.context, || {
        // This is asked first, so that its last lines are not missed.
        let goes_on = is_moving()?;
        if let Ok(mut log) = File::open(file) {
            log.seek(SeekFrom::Start(printed))?;
            let (mut log, mut line) = (BufReader::new(log), Vec::new());
            while log.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                printed += line.len() as u64;
                session.out.raw(&text::printable(&String::from_utf8_lossy(&line)))?;
                line.clear();
            }
        }
        Ok((!goes_on).then_some(Answer::Yes))
    })
}
