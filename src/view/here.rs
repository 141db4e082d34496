//! Where things stand in the project that the person is in.

use std::path::{Path, PathBuf};

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::page::{Line, Page};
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
        let all =
            [listing::all_open(&context.home)?.0, listing::all_awaiting_approval(&context.home)?]
                .concat();
        let runs: Vec<Report> = all
            .into_iter()
            .filter(listing::is_here(&context.home)?)
            .map(|run| run.report())
            .collect();
        let first_step =
            if project_root.is_some() { "selfdex plan" } else { "selfdex plan --project-root DIR" };
        let next = runs.iter().find_map(|run| run.next.clone()).unwrap_or(first_step.to_owned());
        Ok(Self { project_root, runs, next })
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        page.code("Project", self.project_root.iter().map(|dir| dir.display()));
        if self.runs.is_empty() {
            page.prose("Runs", "None is open, and no plan waits for approval.")
                .code("Next", [&self.next]);
        }
        for run in &self.runs {
            page.gap().append(super::run::standing(run)).code("Next", &run.next);
        }
        let others = [
            "`selfdex run` leads you from a plan to a commit.",
            "`selfdex ui` is the dashboard, and `selfdex --help` lists the rest.",
        ];
        page.gap().field("Also", others.map(|line| Line::Prose(line.to_owned())));
        page
    }
}
