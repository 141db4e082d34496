//! Hard approval zones: kinds of file that stay closed inside a boundary until a person names them.

use super::keywords;

keywords! {
    pub enum Zone {
        Secrets = "secrets",
        Deploy = "deploy",
        Database = "database",
        Dependencies = "dependencies",
        Tests = "tests",
        AgentConfig = "agent-config",
        /// It has no paths. It lets a run go on where no full sandbox starts.
        Unconfined = "unconfined",
    }
}

impl Zone {
    pub fn covers(self) -> &'static str {
        match self {
            Self::Secrets => "keys and credential files",
            Self::Deploy => "CI workflows, release and infrastructure files",
            Self::Database => "migrations",
            Self::Dependencies => "manifests and lockfiles",
            Self::Tests => "removing or weakening tests, and test-runner config",
            Self::AgentConfig => "agent instructions and settings, and git hooks",
            Self::Unconfined => "running an agent's code without a full sandbox",
        }
    }
}
