//! Jobs: a review or a question, which only reads and so needs no contract.
//!
//! A job is a folder in the home, so it outlives the terminal or conversation that started it.

mod ask;
mod clean;
mod find;
mod report;
mod review;
pub mod stop_gate;
mod stored;
mod work;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::agent::Role;
use crate::contract::{Effort, Route};
use crate::store::{Config, Context};
use crate::sys::{Problem, Repo};
pub use ask::{Answered, Question};
pub use clean::clean;
pub use find::{Found, find};
pub use report::{Kind, Report};
pub use review::{ReviewRequest, Reviewed, unapproved_commands};
pub use stored::Job;

/// The deadline for each turn of an agent.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const MAX_TEXT_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Review(ReviewRequest),
    Ask(Question),
}

/// Agents as a person names them. What is left open comes from the home's `config.toml`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub agents: Vec<String>,
    pub model: Option<String>,
    pub effort: Option<Effort>,
}

impl Request {
    pub fn routes(&self) -> &[Route] {
        match self {
            Self::Review(review) => &review.routes,
            Self::Ask(question) => std::slice::from_ref(&question.route),
        }
    }

    fn words(&self) -> &str {
        match self {
            Self::Review(review) => review.focus.as_deref().unwrap_or_default(),
            Self::Ask(question) => &question.text,
        }
    }
}

impl Choice {
    pub fn reviewers(&self, context: &Context) -> Result<Vec<Route>> {
        self.routes(context, Role::Reviewer)
    }

    /// The chosen agents, or else the default one for the role.
    fn routes(&self, context: &Context, role: Role) -> Result<Vec<Route>> {
        let (config, mut routes) = (Config::load(context)?, Vec::new());
        let named = self.agents.iter().map(|name| Some(name.as_str()));
        for name in named.chain(self.agents.is_empty().then_some(None)) {
            let route = config.choose(role, name, self.model.as_deref(), self.effort)?;
            if !routes.contains(&route) {
                routes.push(route);
            }
        }
        if routes.len() > 1 && self.model.is_some() {
            let next_step =
                "Leave it out. [roles.reviewer] in config.toml can give one reviewer its model.";
            let cause = "`--model` names a model of one agent, and there are several";
            bail!(Problem::new(cause, next_step));
        }
        Ok(routes)
    }
}

/// The checkout that `dir` lies in.
pub fn checkout_at(dir: &Path) -> Result<Repo> {
    let cause = || format!("{} is not in a git repository", dir.display());
    let next_step = "Run this in the project's folder, or start one there with `git init`.";
    Repo::discover(dir)?.ok_or_else(|| Problem::new(cause(), next_step).into())
}
