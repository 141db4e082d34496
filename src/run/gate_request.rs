//! What a person asks of the gate, and the command that asks for it.

use std::time::Duration;

use super::Destination;
use crate::contract::ContractId;
use crate::sys::text;

#[derive(Debug, Clone, Default)]
pub struct GateRequest {
    pub message: Option<String>,
    /// The name of the run's branch.
    pub branch: Option<String>,
    /// Why the person overrules the review.
    pub waive: Option<String>,
    pub merge: bool,
    /// Replays the change if the user's branch has moved, as `merge` does.
    pub refresh: bool,
    /// If the replay conflicts, has the worker resolve that as a repair.
    pub resolve: bool,
    pub push: bool,
    /// Pushes, and opens a pull request.
    pub pull: bool,
    pub remote: Option<String>,
    /// The pull request's base branch.
    pub base: Option<String>,
    /// How long to wait for CI, if the person has said. Zero looks once.
    pub wait: Option<Duration>,
    /// Changes nothing about the run.
    pub dry_run: bool,
}

impl GateRequest {
    /// The request that sends a commit along `route`, or only commits it.
    pub fn along(route: Option<&Destination>) -> Self {
        route.map_or_else(Self::default, |route| Self {
            merge: route.through.is_some(),
            push: route.pull.is_none(),
            pull: route.pull.is_some(),
            base: route.pull.as_ref().map(|pull| pull.base.clone()),
            remote: Some(route.remote.clone()).filter(|remote| remote != "origin"),
            ..Self::default()
        })
    }

    /// The same request, for a person to run in their terminal.
    pub fn command(&self, id: &ContractId) -> String {
        let switch = |name: &str, is_on: bool| is_on.then(|| format!(" --{name}"));
        let option = |name: &str, value: &Option<String>| {
            value.as_ref().map(|value| format!(" --{name}={}", text::shell_word(value)))
        };
        let flags = [
            option("message", &self.message),
            option("branch", &self.branch),
            option("waive", &self.waive),
            switch("merge", self.merge),
            switch("push", self.push),
            switch("pr", self.pull),
            option("base", &self.base),
            option("remote", &self.remote),
            option("wait", &self.wait.map(|wait| format!("{}s", wait.as_secs()))),
            switch("refresh", self.refresh),
            switch("resolve", self.resolve),
        ];
        format!("selfdex gate {}{}", id.short(), String::from_iter(flags.into_iter().flatten()))
    }
}
