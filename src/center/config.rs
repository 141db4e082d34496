//! The home's `config.toml`: the only place that can name an agent's command.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use super::{Center, document};
use crate::contract::{Agent, CommandAgent, SCHEMA_VERSION};
use crate::sys::Problem;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "schema_version")]
    _version: u32,
    agents: BTreeMap<String, Tool>,
    guard: Guard,
}

/// What `selfdex hook` stops in a host, besides what it always does.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Guard {
    pub destructive: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tool {
    command: Vec<String>,
    #[serde(default)]
    writable: Vec<String>,
}

pub struct Config {
    path: PathBuf,
    agents: Vec<Agent>,
    pub guard: Guard,
}

impl Config {
    pub fn load(center: &Center) -> Result<Self> {
        let path = center.home.config_file();
        let name = path.display().to_string();
        let text = document::read_text(&path)?.unwrap_or_default();
        let file: File = document::parse_toml(&text, &name, SCHEMA_VERSION)?;

        let mut agents = vec![Agent::Codex, Agent::Manual];
        for (agent, tool) in file.agents {
            let refuse = |why: &str, next_step: &str| {
                Problem::new(format!("{name}: [agents.{agent}] {why}"), next_step)
            };
            if agents.iter().any(|built_in| built_in.name() == agent) {
                return Err(
                    refuse("has the name of a built-in agent", "Give it another name.").into(),
                );
            }
            if tool.command.first().is_none_or(String::is_empty) {
                return Err(refuse(
                    "has no command",
                    "Write `command = [\"program\", \"argument\"]`.",
                )
                .into());
            }
            let absolute = |path: &String| match (path.strip_prefix("~/"), center.env.path("HOME"))
            {
                (Some(rest), Some(home)) => Ok(home.join(rest).display().to_string()),
                _ if path.starts_with('/') => Ok(path.clone()),
                _ => Err(refuse(
                    &format!("has the relative path {path:?}"),
                    "Start it with `/` or `~/`.",
                )),
            };
            let writable = tool
                .writable
                .iter()
                .map(absolute)
                .collect::<Result<_, _>>()?;
            agents.push(Agent::Command(CommandAgent {
                name: agent,
                command: tool.command,
                writable,
            }));
        }
        Ok(Self {
            path,
            agents,
            guard: file.guard,
        })
    }

    pub fn agent(&self, name: &str) -> Result<Agent> {
        let agent = self.agents.iter().find(|agent| agent.name() == name);
        agent.cloned().ok_or_else(|| {
            let known: Vec<&str> = self.agents.iter().map(Agent::name).collect();
            let next_step = format!(
                "Choose one of {}, or add `[agents.{name}]` with a `command` to {}.",
                known.join(", "),
                self.path.display()
            );
            Problem::new(format!("there is no agent called {name:?}"), next_step).into()
        })
    }
}
