//! Asking a model only for an effort that it has.

use serde::{Deserialize, Serialize};

use super::protocol::Request;
use super::server::Server;
use crate::agent::{Assignment, TurnResult};
use crate::contract::Effort;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListModels {
    include_hidden: bool,
}

#[derive(Deserialize)]
struct Models {
    data: Vec<Model>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    model: String,
    supported_reasoning_efforts: Vec<Supported>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Supported {
    reasoning_effort: String,
}

impl Request for ListModels {
    const METHOD: &'static str = "model/list";
    type Reply = Models;
}

/// `None` leaves it to Codex, for a model that has none of Selfdex's efforts.
pub fn choose(
    server: &mut Server<'_>,
    assignment: &Assignment<'_>,
    model: &str,
) -> TurnResult<Option<Effort>> {
    let models = server.try_call(&ListModels { include_hidden: true })?.ok();
    let listed = models.and_then(|models| models.data.into_iter().find(|one| one.model == model));
    let usual = assignment.role.effort();
    let Some(Model { supported_reasoning_efforts: supported, .. }) = listed else {
        // Of another provider's model, only the person can know whether it goes beyond `high`.
        return Ok(Some(assignment.effort.unwrap_or(usual.min(Effort::High))));
    };
    let wanted = assignment.effort.unwrap_or(usual);
    let has = |effort: &Effort| supported.iter().any(|one| one.reasoning_effort == effort.as_str());
    let mut efforts = Effort::ALL.iter().copied().filter(has);
    Ok(efforts.clone().rfind(|effort| *effort <= wanted).or_else(|| efforts.next()))
}
