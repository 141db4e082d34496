//! The terms of a contract that `plan`, `run` and `hunt` all take.

use std::time::Duration;

use super::grants::GrantFlags;
use crate::contract::Effort;
use crate::plan::Terms;

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub struct TermFlags {
    /// A command that must pass, in place of the project's own ('' for none)
    #[arg(long = "check", value_name = "CMD", help_heading = "Contract")]
    checks: Vec<String>,
    /// A command that prepares a fresh worktree, in place of the project's own ('' for none)
    #[arg(long, value_name = "CMD", help_heading = "Contract")]
    setup: Vec<String>,
    /// Accept a test, a file of tests or a check as unchecked, although it cannot run in the sandbox
    #[arg(long, value_name = "TEST", help_heading = "Contract")]
    unchecked: Vec<String>,
    /// The worker's model [default: the one in its route, else the agent's own]
    #[arg(long, help_heading = "Contract")]
    model: Option<String>,
    /// The worker's effort: low, medium, high, xhigh, max or ultra [default: high]
    #[arg(long, help_heading = "Contract")]
    effort: Option<Effort>,
    /// The deadline for each agent turn and each command [default: 30m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, help_heading = "Contract")]
    timeout: Option<Duration>,
    /// Stop the run once its agents have used this many tokens
    #[arg(long, value_name = "N", help_heading = "Contract")]
    max_tokens: Option<u64>,
    /// Stop the run once its steps have taken this long in all
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, help_heading = "Contract")]
    max_time: Option<Duration>,
    /// Give the agent and the checks the network
    #[arg(long, help_heading = "Contract")]
    network: bool,
    #[command(flatten)]
    grants: GrantFlags,
}

impl From<TermFlags> for Terms {
    fn from(flags: TermFlags) -> Self {
        Self {
            checks: flags.checks,
            setup: flags.setup,
            unchecked: flags.unchecked,
            model: flags.model,
            effort: flags.effort,
            timeout: flags.timeout,
            max_tokens: flags.max_tokens,
            max_time: flags.max_time,
            network: flags.network,
            grants: flags.grants.into(),
            ..Self::default()
        }
    }
}
