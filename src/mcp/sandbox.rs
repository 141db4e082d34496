//! The server that a Codex worker gets: one tool, which runs a command in the sandbox of the checks.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::agent::shell;
use crate::sys::{Env, Stop};

const DESCRIPTION: &str = "Runs a bash command at the project root, in the sandbox in which your \
    work is verified. Returns the end of its output, and how it exited.";

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    command: String,
}

struct Server {
    /// Holds the terms of the worker's turn.
    dir: PathBuf,
    stop: Stop,
}

/// Serves until stdin closes.
pub fn serve_sandbox(dir: &Path) -> Result<()> {
    let stop = Stop::on_signals()?;
    super::over_stdio(Server { dir: dir.to_owned(), stop: stop.clone() }, &stop)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let schema = schemars::schema_for!(Arguments).ensure_object().clone();
        Ok(ListToolsResult::with_all_items(vec![Tool::new("run", DESCRIPTION, schema)]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Arguments { command } =
            serde_json::from_value(request.arguments.unwrap_or_default().into())
                .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let (dir, stop) = (self.dir.clone(), self.stop.clone());
        let run = move || shell::output_of(&dir, &command, &Env::capture(), &stop);
        let ended = tokio::task::spawn_blocking(run).await.unwrap_or_else(|why| Err(why.into()));
        let result = match ended {
            Ok(output) => CallToolResult::success(vec![ContentBlock::text(output)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}
