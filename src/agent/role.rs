//! The four roles. Their files are Codex's own format, and are built into the binary.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::contract::{Effort, Role};

#[derive(Deserialize)]
struct Definition {
    description: String,
    model_reasoning_effort: Effort,
    developer_instructions: String,
}

impl Role {
    pub fn description(self) -> &'static str {
        &self.definition().description
    }

    pub fn effort(self) -> Effort {
        self.definition().model_reasoning_effort
    }

    pub fn instructions(self) -> &'static str {
        self.definition().developer_instructions.trim_end()
    }

    /// The role's instructions with a pointer to `AGENTS.md`, for a program that does not load all
    /// such files by itself.
    pub(super) fn briefing(self) -> String {
        format!(
            "{}\n\nIf the project has an AGENTS.md, CLAUDE.md or GEMINI.md, read it for its conventions.",
            self.instructions()
        )
    }

    /// The text of the role's file.
    pub fn source(self) -> &'static str {
        match self {
            Self::Explorer => include_str!("../../.codex/agents/explorer.toml"),
            Self::DocsResearcher => include_str!("../../.codex/agents/docs_researcher.toml"),
            Self::Worker => include_str!("../../.codex/agents/worker.toml"),
            Self::Reviewer => include_str!("../../.codex/agents/reviewer.toml"),
        }
    }

    fn definition(self) -> &'static Definition {
        static DEFINITIONS: LazyLock<BTreeMap<Role, Definition>> = LazyLock::new(|| {
            let parse = |role: Role| toml::from_str(role.source()).expect("a valid role file");
            Role::ALL.iter().map(|&role| (role, parse(role))).collect()
        });
        &DEFINITIONS[&self]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_names_its_role_and_pins_no_model() {
        let efforts = [Effort::Low, Effort::Medium, Effort::High, Effort::ExtraHigh];
        for (role, effort) in Role::ALL.iter().zip(efforts) {
            let file: toml::Table = toml::from_str(role.source()).unwrap();
            assert_eq!(file["name"].as_str(), Some(role.as_str()));
            assert!(!file.contains_key("model"));
            assert_eq!(role.effort(), effort);
        }
    }
}
