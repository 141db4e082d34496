//! The protocol: listing and calling tools, and carrying a question to the person and back.

use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CancelledNotificationParam, ClientResult,
    ElicitRequest, ElicitResult, Implementation, InputRequest, InputRequiredResult,
    ListToolsResult, MetaObject, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Deserialize;
use serde_json::{Value, json};

use super::consent::{FORM_TIMEOUT, FormState, Pending};
use super::tools::{self, Effect, Entry, ToolCall};
use super::{Access, reply};
use crate::store::Context;

/// Codex shows a model only the first line until it looks a tool up, so that line must do alone.
const READING: &str = include_str!("reading.md");
const ACTING: &str = include_str!("acting.md");
/// Names our one question among a result's input requests.
const CONSENT: &str = "consent";
const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

#[derive(Clone)]
pub struct Server {
    context: Context,
    access: Access,
    pending: Arc<Pending>,
}

impl Server {
    pub fn new(context: &Context, access: Access) -> Self {
        Self { context: context.clone(), access, pending: Arc::default() }
    }

    /// Before 2026-07-28 a server asks in mid-call. Since then it returns the question, and the
    /// client repeats the call with the answer.
    async fn converse(
        &self,
        tool: Entry,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse> {
        let mut form_state = self.form_state(&request, context);
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let stop = self.context.stop.child();
        loop {
            let mut call =
                ToolCall { context: self.context.clone(), access: self.access, form_state };
            call.context.stop = stop.clone();
            let arguments = arguments.clone();
            let mut called = tokio::task::spawn_blocking(move || {
                ((tool.call)(arguments, &mut call), call.form_state)
            });
            // An action goes on: a client's timeout must not cut a commit or a push in half.
            let called = tokio::select! {
                called = &mut called => called,
                () = context.ct.cancelled(), if tool.effect == Effect::Reads => {
                    stop.interrupt();
                    called.await
                }
            };
            let question = match called? {
                (_, FormState::MustAsk(question)) => *question,
                (reply, _) => return Ok(reply?.into_result(self.access)?.into()),
            };
            let form = ElicitRequest::new(question.form(context.client_info()));
            if is_stateless(context) {
                let ticket = self.pending.issue(question)?.reveal().to_owned();
                let requests = [(CONSENT.to_owned(), InputRequest::Elicitation(form))].into();
                return Ok(InputRequiredResult::new(Some(requests), Some(ticket)).into());
            }
            form_state = match ask(form, context).await {
                Some(answer) => FormState::Answer(Box::new((question, answer))),
                None => FormState::Unavailable("The client brought no answer."),
            };
        }
    }

    fn form_state(
        &self,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> FormState {
        let elicitation = context.client_capabilities().and_then(|client| client.elicitation);
        if !elicitation.is_some_and(|elicitation| elicitation.supports_form()) {
            return FormState::Unavailable("This client cannot ask the person.");
        }
        if request.request_state.is_none() && request.input_responses.is_none() {
            return FormState::NotAsked;
        }
        let question = (request.request_state.as_ref())
            .and_then(|request_state| self.pending.redeem(request_state));
        let answer = (request.input_responses.as_ref()).and_then(|answers| answers.get(CONSENT));
        if question.is_some() && answer.is_none() {
            return FormState::NotAsked;
        }
        let answer = answer.and_then(|answer| Deserialize::deserialize(answer).ok());

        match question.zip(answer) {
            Some(given) => FormState::Answer(Box::new(given)),
            None => FormState::Unavailable("This is no answer to a question that is still open."),
        }
    }
}

fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| !version.has_initialize())
}

/// If the call is cancelled, so is the form: nobody should fill in one that can grant nothing.
async fn ask(form: ElicitRequest, context: &RequestContext<RoleServer>) -> Option<ElicitResult> {
    if context.ct.is_cancelled() {
        return None;
    }
    let (form, timeout) =
        (ServerRequest::ElicitRequest(form), PeerRequestOptions::with_timeout(FORM_TIMEOUT));
    let asked = context.peer.send_cancellable_request(form, timeout).await.ok()?;
    let withdrawal = CancelledNotificationParam::new(Some(asked.id.clone()), None);
    match context.ct.run_until_cancelled(asked.await_response()).await {
        Some(Ok(ClientResult::ElicitResult(answer))) if !context.ct.is_cancelled() => Some(answer),
        Some(_) => None,
        None => {
            context.peer.notify_cancelled(withdrawal).await.ok()?;
            None
        }
    }
}

fn identity() -> Implementation {
    Implementation::new("selfdex", env!("CARGO_PKG_VERSION"))
}

/// With no handshake, each result says whose it is.
fn signature(context: &RequestContext<RoleServer>) -> Option<MetaObject> {
    is_stateless(context).then(|| {
        let mut meta = MetaObject::default();
        meta.insert(SERVER_INFO.to_owned(), json!(identity()));
        meta
    })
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
            .with_server_info(identity())
            .with_instructions(format!("{READING}\n{then}"))
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("this server gives out no cursor", None));
        }
        let tools = tools::offered(self.access).map(|tool| (tool.describe)());
        let mut listing = ListToolsResult::with_all_items(tools.collect());
        listing.meta = signature(&context);
        Ok(listing)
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
        let mut response = (self.converse(tool, request, &context).await)
            .or_else(|error| reply::failure(error, self.access).map(Into::into))
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        match &mut response {
            CallToolResponse::Complete(result) => result.meta = signature(&context),
            CallToolResponse::InputRequired(result) => result.meta = signature(&context),
            _ => {}
        }
        Ok(response)
    }
}
