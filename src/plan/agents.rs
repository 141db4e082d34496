//! Who works and who reviews: flags first, then the home's routes, then the defaults.

use anyhow::Result;

use super::request::Terms;
use crate::agent::Role;
use crate::contract::{Agent, Contract};
use crate::store::Config;

/// Gives a new contract the agents from the user's config, before flags are applied.
pub fn by_default(contract: &mut Contract, config: &Config) {
    if let Some(route) = config.route(Role::Worker) {
        set_worker(contract, route.agent.clone(), config);
    }
    if let Some(route) = config.route(Role::Reviewer) {
        contract.reviewers = vec![route.agent.clone()];
    }
}

pub fn as_asked(contract: &mut Contract, terms: &Terms, config: &Config) -> Result<()> {
    let agent = terms.agent.as_deref().map(|name| config.agent(name));
    if let Some(agent) = agent.transpose()?.filter(|agent| *agent != contract.agent) {
        set_worker(contract, agent, config);
    }
    if !terms.reviewers.is_empty() {
        contract.reviewers.clear();
    }
    for name in &terms.reviewers {
        let reviewer = config.agent(name)?;
        if !contract.reviewers.contains(&reviewer) {
            contract.reviewers.push(reviewer);
        }
    }
    let route = config.route(Role::Reviewer).cloned();
    contract.review_route = route.filter(|route| contract.reviewers.contains(&route.agent));
    contract.model = terms.model.clone().or(contract.model.take());
    contract.effort = terms.effort.or(contract.effort);
    Ok(Config::require_usable(&contract.worker_route(0))?)
}

/// Sets the worker, and resets the models, since the previous agent's would mean nothing to this
/// one.
fn set_worker(contract: &mut Contract, agent: Agent, config: &Config) {
    let routed = config.route(Role::Reviewer).is_some();
    if !routed && contract.reviewers == [default_reviewer(&contract.agent)] {
        contract.reviewers = vec![default_reviewer(&agent)];
    }
    let route = config.route(Role::Worker).filter(|route| route.agent == agent);
    contract.model = route.and_then(|route| route.model.clone());
    contract.effort = route.and_then(|route| route.effort);
    contract.last_repair_model = route.and(config.last_repair_model.clone());
    contract.agent = agent;
}

/// A manual worker gets a manual reviewer, so that the whole run needs no account.
pub fn default_reviewer(agent: &Agent) -> Agent {
    match agent {
        Agent::Manual => Agent::Manual,
        _ => Agent::Codex,
    }
}
