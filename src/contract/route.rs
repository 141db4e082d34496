//! Who fills a role: the agent, its model, and how hard that is to think.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Agent, Contract, Effort, keywords};

keywords! {
    pub enum Role {
        Explorer = "explorer",
        DocsResearcher = "docs_researcher",
        Worker = "worker",
        Reviewer = "reviewer",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    pub agent: Agent,
    /// `None` is the agent's own default.
    pub model: Option<String>,
    /// `None` is the role's own.
    pub effort: Option<Effort>,
}

impl From<Agent> for Route {
    fn from(agent: Agent) -> Self {
        Self { agent, model: None, effort: None }
    }
}

impl Contract {
    /// The worker's route for the turn that follows this many failed rounds.
    pub fn worker_route(&self, repairs: u32) -> Route {
        let is_last = repairs > 0 && repairs >= self.budget.repairs;
        let stronger = self.last_repair_model.as_ref().filter(|_| is_last);
        Route {
            agent: self.agent.clone(),
            model: stronger.or(self.model.as_ref()).cloned(),
            effort: self.effort,
        }
    }

    /// A slice with an agent of its own gets that agent's defaults.
    pub fn slice_route(&self, agent: &Agent) -> Route {
        if *agent == self.agent { self.worker_route(0) } else { agent.clone().into() }
    }

    /// A model's name means something to one agent only, so no other is given the worker's.
    pub fn reviewer_route(&self, reviewer: &Agent) -> Route {
        let routed = self.review_route.as_ref().filter(|route| route.agent == *reviewer);
        let mut route = routed.cloned().unwrap_or_else(|| reviewer.clone().into());
        if route.model.is_none() && (*reviewer == self.agent || self.agent == Agent::Manual) {
            route.model = self.model.clone();
        }
        route
    }
}
