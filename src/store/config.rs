//! The home's `config.toml`: the only place that can name an agent's command, or route a role.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{CommitSettings, Context, Home, document};
use crate::contract::{Agent, CommandAgent, Effort, Role, Route, SCHEMA_VERSION};
use crate::sys::Problem;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    #[serde(rename = "schema_version")]
    _version: u32,
    /// A program and its arguments, to run when a run needs the person.
    notify: Vec<String>,
    pub(super) commit: CommitSettings,
    agents: BTreeMap<String, Tool>,
    roles: BTreeMap<Role, Routed>,
    guard: Guard,
}

/// What `selfdex hook` stops in a host, besides what it always does.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guard {
    pub destructive: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Tool {
    command: Vec<String>,
    #[serde(default)]
    writable: Vec<String>,
    #[serde(default)]
    read: Vec<String>,
    #[serde(default)]
    pass_env: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Routed {
    agent: String,
    model: Option<String>,
    effort: Option<Effort>,
    last_repair_model: Option<String>,
}

pub struct Config {
    path: PathBuf,
    agents: Vec<Agent>,
    routes: BTreeMap<Role, Route>,
    /// Only the worker's route may have this.
    pub last_repair_model: Option<String>,
    pub guard: Guard,
    pub notify: Vec<String>,
}

impl ConfigFile {
    pub(super) fn load(home: &Home) -> Result<Self> {
        let path = home.config_file();
        let text = document::read_text(&path)?.unwrap_or_default();
        document::parse_toml(&text, &path.display().to_string(), SCHEMA_VERSION)
    }
}

impl Config {
    pub fn load(context: &Context) -> Result<Self> {
        let path = context.home.config_file();
        let name = path.display().to_string();
        let file = ConfigFile::load(&context.home)?;

        let mut agents = vec![Agent::Codex, Agent::Claude, Agent::Gemini, Agent::Manual];
        for (agent, tool) in file.agents {
            let refuse = |why: &str, next_step: &str| {
                Problem::new(format!("{name}: [agents.{agent}] {why}"), next_step)
            };
            if agents.iter().any(|built_in| built_in.name() == agent) {
                bail!(refuse("has the name of a built-in agent", "Give it another name."));
            }
            if tool.command.first().is_none_or(String::is_empty) {
                bail!(refuse("has no command", "Write `command = [\"program\", \"argument\"]`."));
            }
            let absolute = |path: &String| match (path.strip_prefix("~/"), context.env.path("HOME"))
            {
                (Some(rest), Some(home)) => Ok(home.join(rest).display().to_string()),
                _ if path.starts_with('/') => Ok(path.clone()),
                _ => {
                    let why = format!("has the relative path {path:?}");
                    Err(refuse(&why, "Start it with `/` or `~/`."))
                }
            };
            let writable = tool.writable.iter().map(absolute).collect::<Result<_, _>>()?;
            agents.push(Agent::Command(CommandAgent {
                name: agent.clone(),
                command: tool.command,
                writable,
                read: tool.read.iter().map(absolute).collect::<Result<_, _>>()?,
                pass_env: tool.pass_env,
            }));
        }
        let (routes, guard, notify) = (BTreeMap::new(), file.guard, file.notify);
        let mut config = Self { path, agents, routes, last_repair_model: None, guard, notify };
        for (role, routed) in file.roles {
            config.add_route(role, routed).map_err(|problem| Problem {
                cause: format!("{name}: [roles.{role}]: {}", problem.cause),
                ..problem
            })?;
        }
        Ok(config)
    }

    fn add_route(&mut self, role: Role, routed: Routed) -> Result<(), Problem> {
        let route =
            Route { agent: self.agent(&routed.agent)?, model: routed.model, effort: routed.effort };
        Self::require_usable(&route)?;
        if role == Role::DocsResearcher {
            let cause = "it is a subagent of the worker, and runs on the worker's model";
            return Err(Problem::new(cause, "Remove that table."));
        }
        if role == Role::Worker {
            self.last_repair_model = routed.last_repair_model;
        } else if routed.last_repair_model.is_some() {
            let next_step = "Move `last_repair_model` to [roles.worker].";
            return Err(Problem::new("only a worker repairs", next_step));
        }
        self.routes.insert(role, route);
        Ok(())
    }

    pub fn route(&self, role: Role) -> Option<&Route> {
        self.routes.get(&role)
    }

    /// For work outside a contract: what is named wins, then the role's route, then the default.
    pub fn choose(
        &self,
        role: Role,
        agent: Option<&str>,
        model: Option<&str>,
        effort: Option<Effort>,
    ) -> Result<Route> {
        let named = agent.map(|name| self.agent(name)).transpose()?;
        let agent = named.unwrap_or_else(|| self.default_agent(role));
        if agent == Agent::Manual {
            let next_step = format!(
                "Name another agent, or route one under [roles.{role}] in {}. `selfdex review --rules-only` needs none.",
                self.path.display()
            );
            bail!(Problem::new("`manual` is a person, and cannot be asked", next_step));
        }
        let routed = self.route(role).filter(|route| route.agent == agent);
        let mut route = routed.cloned().unwrap_or_else(|| agent.into());
        route.model = model.map(str::to_owned).or(route.model);
        route.effort = effort.or(route.effort);
        Self::require_usable(&route)?;
        Ok(route)
    }

    /// An explorer without a route brings in no vendor that the other routes keep out.
    fn default_agent(&self, role: Role) -> Agent {
        let routed = |role| self.route(role).map(|route| route.agent.clone());
        let borrowed = || {
            let reviewer = routed(Role::Reviewer).filter(|agent| *agent != Agent::Manual);
            reviewer.or_else(|| routed(Role::Worker)).filter(|_| role == Role::Explorer)
        };
        routed(role).or_else(borrowed).unwrap_or(Agent::Codex)
    }

    /// A term that would be shown and then not applied is refused.
    pub fn require_usable(route: &Route) -> Result<(), Problem> {
        if route.agent == Agent::Gemini && route.effort.is_some() {
            let next_step = "Leave the effort out, and choose the model instead.";
            return Err(Problem::new("the Gemini CLI has no setting for effort", next_step));
        }
        Ok(())
    }

    pub fn agent(&self, name: &str) -> Result<Agent, Problem> {
        let agent = self.agents.iter().find(|agent| agent.name() == name);
        agent.cloned().ok_or_else(|| {
            let known: Vec<&str> = self.agents.iter().map(Agent::name).collect();
            let (known, path) = (known.join(", "), self.path.display());
            let next_step = format!(
                "Choose one of {known}, or add `[agents.{name}]` with a `command` to {path}."
            );
            Problem::new(format!("there is no agent called {name:?}"), next_step)
        })
    }
}
