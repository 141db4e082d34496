//! The MCP server: the same flows as the command line, for a model that talks to a person.
//!
//! A host runs this server outside the model's sandbox, so it is the model's only way to change a
//! run. No argument of any tool is consent: see [`consent`].

mod consent;
mod http;
mod reply;
mod sandbox;
mod server;
mod token;
mod tools;

use std::time::Duration;

use anyhow::Result;
use rmcp::service::ServerInitializeError;
use rmcp::{ServerHandler, ServiceExt};

use crate::store::Context;
use crate::sys::Stop;
pub use http::Http;
pub use sandbox::serve_sandbox;
use server::Server;
pub use token::Token;

const MAX_CALLS_AT_ONCE: usize = 32;
/// How long calls in progress get to end their children.
const GRACE: Duration = Duration::from_secs(5);

/// What a client may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Access {
    /// Read registered projects, and leave no trace.
    Remote,
    /// Read anything, and save a contract for the person to approve elsewhere.
    Read,
    Act,
}

/// Serves until stdin closes.
pub fn serve_stdio(context: &Context, actions: bool) -> Result<()> {
    let server = Server::new(context, if actions { Access::Act } else { Access::Read });
    over_stdio(server, &context.stop)
}

fn over_stdio(server: impl ServerHandler, stop: &Stop) -> Result<()> {
    until_stopped(stop, async {
        match server.serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(service) => Ok(service.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    })
}

/// A signal is how a server is told that it is done, so it is no error.
fn until_stopped(stop: &Stop, serving: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(MAX_CALLS_AT_ONCE)
        .build()?;
    let signalled = async {
        while stop.check().is_ok() {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    let served = runtime.block_on(async {
        tokio::select! {
            served = serving => served,
            () = signalled => Ok(()),
        }
    });
    stop.interrupt();
    runtime.shutdown_timeout(GRACE);
    served
}
