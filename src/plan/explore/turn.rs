//! One turn of the explorer, in a masked copy of the base commit.
//!
//! A worktree would write to the project's `.git`, and the checkout holds what is not committed.

use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::brief::{self, Mode};
use crate::agent::{self, Activity, FailureKind, Role, parse_answer, without_checkout};
use crate::plan::Plan;
use crate::plan::sources::ProjectIndex;
use crate::review::{AgentRequest, RedactedCopy};
use crate::store::{Config, Context};
use crate::sys::Problem;

const DEFAULT_DEADLINE: Duration = Duration::from_secs(10 * 60);

/// A callback for the explorer's progress.
pub type Watch<'a> = &'a mut dyn FnMut(Activity);

pub fn ask<T: DeserializeOwned>(
    context: &Context,
    index: &ProjectIndex<'_>,
    plan: &mut Plan,
    mode: Mode<'_>,
    watch: Watch<'_>,
) -> Result<T> {
    let (terms, target) = (index.terms, &index.project.target);
    let named = terms.agent.as_deref().filter(|name| *name != "manual");
    let route =
        Config::load(context)?.choose(Role::Explorer, named, terms.model.as_deref(), None)?;
    let env = without_checkout(&context.env, target.top());
    agent::preflight(&route.agent, &env, &context.stop)?;
    let copy = RedactedCopy::for_planning(context, target, index.files)?;

    let name = route.agent.name();
    watch(Activity::Doing(format!("{name} reads a copy of the project")));
    let request = AgentRequest {
        role: Role::Explorer,
        prompt: &brief::render(mode, index, plan)?,
        schema: &mode.schema(),
        deadline: terms.timeout.unwrap_or(DEFAULT_DEADLINE),
    };
    let turn = copy.turn(&route, &request, watch)?;
    let answer = turn.answer.map_err(|failure| {
        let sign_in = format!("{}.", agent::sign_in_again(name));
        let next_step = match failure.kind {
            FailureKind::SignedOut => &sign_in,
            FailureKind::UsageLimit => "Try again when the limit has lifted.",
            FailureKind::TimedOut => "Give it longer with `--timeout`.",
            FailureKind::Sandbox | FailureKind::Other => "`selfdex doctor` checks the set-up.",
        };
        Problem::new(format!("{name} could not explore: {}", failure.message), next_step)
    })?;
    if turn.usage.tokens.is_some() {
        plan.notes
            .push(format!("Exploring with {name} took {} tokens.", turn.usage.total_tokens()));
    }
    Ok(parse_answer(&copy.relative(&answer)).map_err(|why| {
        let cause = format!("{name} explored, but its answer is of no use: {why}");
        Problem::new(cause, "Try again, perhaps with another `--model`.")
    })?)
}
