//! The protocol: listing and calling tools, and carrying a question to the person and back.

use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, Implementation, InputRequest,
    InputRequiredResult, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Deserialize;
use serde_json::Value;

use super::consent::{Heard, PATIENCE, Pending, Question};
use super::tools::{self, Call, Entry};
use super::{Access, reply};
use crate::center::Center;

/// Codex shows a model only the first line until it looks a tool up, so that line must do alone.
const READING: &str = include_str!("reading.md");
const ACTING: &str = include_str!("acting.md");
/// Names our one question among a result's input requests.
const CONSENT: &str = "consent";

#[derive(Clone)]
pub struct Server {
    center: Center,
    access: Access,
    pending: Arc<Pending>,
}

impl Server {
    pub fn new(center: &Center, access: Access) -> Self {
        Self {
            center: center.clone(),
            access,
            pending: Arc::default(),
        }
    }

    /// Before 2026-07-28 a server asks in mid-call. Since then it returns the question, and the
    /// client repeats the call with the answer.
    async fn converse(
        &self,
        tool: Entry,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse> {
        let asks_in_mid_call = context
            .protocol_version()
            .is_none_or(|it| it.has_initialize());
        let mut heard = self.heard_in(&request, context);
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        loop {
            let mut call = Call {
                center: self.center.clone(),
                access: self.access,
                heard,
            };
            let arguments = arguments.clone();
            let called = tokio::task::spawn_blocking(move || (tool.call)(arguments, &mut call));
            let question: Question = match called.await? {
                Ok(reply) => return Ok(reply.into_result(self.access)?.into()),
                Err(error) => error.downcast()?,
            };
            if !asks_in_mid_call {
                let form = InputRequest::Elicitation(ElicitRequest::new(
                    question.form(context.client_info()),
                ));
                let ticket = self.pending.issue(question)?.reveal().to_owned();
                let requests = [(CONSENT.to_owned(), form)].into();
                return Ok(InputRequiredResult::new(Some(requests), Some(ticket)).into());
            }
            let asking = (context.peer).create_elicitation_with_timeout(
                question.form(context.client_info()),
                Some(PATIENCE),
            );
            heard = match context.ct.run_until_cancelled(asking).await {
                Some(Ok(answer)) if !context.ct.is_cancelled() => {
                    Heard::Answer(Box::new((question, answer)))
                }
                _ => Heard::Nothing("The client brought no answer."),
            };
        }
    }

    fn heard_in(
        &self,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Heard {
        let elicitation = context.client_capabilities().and_then(|it| it.elicitation);
        if !elicitation.is_some_and(|it| it.supports_form()) {
            return Heard::Nothing("This client cannot ask the person.");
        }
        if request.request_state.is_none() && request.input_responses.is_none() {
            return Heard::NotAsked;
        }
        let question = (request.request_state.as_ref()).and_then(|it| self.pending.redeem(it));
        let answer = (request.input_responses.as_ref())
            .and_then(|answers| Deserialize::deserialize(answers.get(CONSENT)?).ok());
        match question.zip(answer) {
            Some(heard) => Heard::Answer(Box::new(heard)),
            None => Heard::Nothing("This is no answer to a question that is still open."),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let then = match self.access {
            Access::Act => ACTING,
            Access::Read => {
                "This server only reads. To go on, show the person the command in `next`, for their own terminal."
            }
            Access::Remote => {
                "This server only reads registered projects, and saves nothing. To go on, the person runs `selfdex run --project-id ID` in their own terminal."
            }
        };
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("selfdex", env!("CARGO_PKG_VERSION")))
            .with_instructions(format!("{READING}\n{then}"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = tools::offered(self.access).map(|tool| (tool.describe)());
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::offered(self.access).find(|tool| tool.name == request.name) else {
            let unknown = format!("this server has no tool {:?}", request.name);
            return Err(ErrorData::invalid_params(unknown, None));
        };
        (self.converse(tool, request, &context).await)
            .or_else(|error| reply::failure(&error, self.access).map(Into::into))
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}
