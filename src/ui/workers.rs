//! Everything that takes time, on threads, so that the screen never waits.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::contract::ContractId;
use crate::plan::{self, Plan, ProjectChoice, Request};
use crate::run::{Failure, Run, listing};
use crate::store::{Context, Registry};
use crate::sys::Repo;

const REFRESH: Duration = Duration::from_secs(1);
const MAX_CLOSED: usize = 100;

pub enum News {
    Overview(Overview),
    Scan(PathBuf, Result<Box<Plan>, Failure>),
    Done(String),
}

/// What the root and the home hold now.
#[derive(Default)]
pub struct Overview {
    /// The name and folder of each registered project, and of the one that the person is in.
    pub projects: Vec<(String, PathBuf)>,
    /// Open ones first, then those that wait for approval, then the latest that closed.
    pub runs: Vec<Run>,
    pub problems: Vec<String>,
}

pub struct Workers {
    news: Receiver<News>,
    to_screen: Sender<News>,
    to_scanner: Sender<PathBuf>,
    to_surveyor: Sender<()>,
}

impl Workers {
    pub fn start(context: &Context) -> Self {
        let (to_screen, news) = mpsc::channel();
        let ((to_scanner, scans), (to_surveyor, nudges)) =
            (mpsc::channel::<PathBuf>(), mpsc::channel());
        let (scanning, tell) = (context.clone(), to_screen.clone());
        thread::spawn(move || {
            for dir in scans {
                let project = ProjectChoice::Dir(dir.clone());
                let request = Request { project, limit: 5, ..Request::default() };
                let plan = plan::draft(&scanning, &request).map(Box::new);
                let _ = tell.send(News::Scan(dir, plan.map_err(|error| Failure::from(&error))));
            }
        });
        let (mut surveyor, tell) = (Surveyor::new(context), to_screen.clone());
        thread::spawn(move || {
            while tell.send(News::Overview(surveyor.overview())).is_ok() {
                match nudges.recv_timeout(REFRESH) {
                    Ok(()) => surveyor.others = None,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
        });
        Self { news, to_screen, to_scanner, to_surveyor }
    }

    pub fn news(&self, timeout: Duration) -> Option<News> {
        self.news.recv_timeout(timeout).ok()
    }

    pub fn scan(&self, dir: PathBuf) {
        let _ = self.to_scanner.send(dir);
    }

    /// Does something, and reports what it says or why it failed.
    pub fn act(&self, action: impl FnOnce() -> Result<String> + Send + 'static) {
        let (tell, nudge) = (self.to_screen.clone(), self.to_surveyor.clone());
        thread::spawn(move || {
            let said = action().unwrap_or_else(|error| Failure::from(&error).to_string());
            let _ = tell.send(News::Done(said));
            let _ = nudge.send(());
        });
    }
}

struct Surveyor {
    context: Context,
    here: Option<PathBuf>,
    /// Closed runs may be many, so they are read again only when the others have changed.
    closed: Vec<Run>,
    others: Option<Vec<ContractId>>,
}

impl Surveyor {
    fn new(context: &Context) -> Self {
        let here = Repo::discover(Path::new(".")).ok().flatten().map(|repo| repo.top);
        // A run's workspace is a repository too, and no project.
        let here = here.filter(|top| !context.home.holds(top));
        Self { context: context.clone(), here, closed: Vec::new(), others: None }
    }

    fn overview(&mut self) -> Overview {
        let mut overview = Overview::default();
        let results = [self.add_projects(&mut overview), self.add_runs(&mut overview)];
        let errors = results.into_iter().filter_map(Result::err);
        overview.problems.extend(errors.map(|error| Failure::from(&error).to_string()));
        overview
    }

    fn add_projects(&self, overview: &mut Overview) -> Result<()> {
        let root = self.context.root();
        for project in Registry::load(&root)?.projects {
            overview.projects.push((project.project_id.clone(), project.dir(&root)));
        }
        if let Some(here) = &self.here
            && !overview.projects.iter().any(|(_, dir)| dir.starts_with(here))
        {
            let name = here.file_name().unwrap_or_default().to_string_lossy().into_owned();
            overview.projects.insert(0, (name, here.clone()));
        }
        Ok(())
    }

    fn add_runs(&mut self, overview: &mut Overview) -> Result<()> {
        let home = &self.context.home;
        let (open, unreadable) = listing::all_open(home)?;
        overview.problems.extend(unreadable.iter().map(|error| format!("{error:#}")));
        overview.runs = [open, listing::all_awaiting_approval(home)?].concat();
        let ids: Vec<ContractId> = overview.runs.iter().map(|run| run.id().clone()).collect();
        if self.others.as_ref() != Some(&ids) || self.closed.iter().any(Run::is_held) {
            let closed = listing::recent(home)?
                .filter(|run| !ids.contains(run.id()) && run.state.trees_passed_to.is_none());
            self.closed = closed.take(MAX_CLOSED).collect();
            self.others = Some(ids);
        }
        overview.runs.extend(self.closed.iter().cloned());
        Ok(())
    }
}
