//! Where things stand in the project that the person is in.

use std::path::{Path, PathBuf};

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::page::Page;
use crate::run::{Report, listing};
use crate::store::Context;
use crate::sys::Repo;

#[derive(Serialize, JsonSchema)]
pub struct Here {
    /// `null` outside a repository, where the runs are those of every project.
    project_root: Option<PathBuf>,
    /// The open ones, and then the plans that wait for approval.
    runs: Vec<Report>,
    next: String,
}

impl Here {
    pub fn load(context: &Context) -> Result<Self> {
        let project_root = Repo::discover(Path::new("."))?.map(|repo| repo.top);
        let home = &context.home;
        let all =
            listing::all_open(home)?.0.into_iter().chain(listing::all_awaiting_approval(home)?);
        let runs = Vec::from_iter(all.filter(listing::is_here(home)?).map(|run| run.report()));
        let plan = if project_root.is_some() { "plan" } else { "plan --project-root DIR" };
        let first_step = context.whereabouts(None).command(plan);
        let next = runs.iter().find_map(|run| run.next.clone()).unwrap_or(first_step);
        Ok(Self { project_root, runs, next })
    }

    pub fn page(&self) -> Page {
        let none = "None is open, and no plan waits for approval.";
        let others = [
            "`selfdex run` leads you from a plan to a commit.",
            "`selfdex ui` is the dashboard, and `selfdex --help` lists the rest.",
        ];
        Page::default()
            .code("Project", self.project_root.iter().map(|dir| dir.display()))
            .list("Runs", self.runs.is_empty().then_some(none))
            .code("Next", self.runs.is_empty().then_some(&self.next))
            .sections(self.runs.iter().map(|run| super::run::standing(run).code("Next", &run.next)))
            .gap()
            .list("Also", others)
    }
}
