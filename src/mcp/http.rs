//! The read-only tools over HTTP, on loopback.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::{Access, Server, Token, until_stopped};
use crate::store::Context;
use crate::sys::Hint;

const PATH: &str = "/mcp";
const MAX_BODY_BYTES: usize = 256 << 10;

pub struct Http {
    listener: TcpListener,
    token: Option<Token>,
    more_hosts: Vec<String>,
}

impl Http {
    pub fn bind(port: u16, token: Option<Token>, more_hosts: Vec<String>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}"))
            .hint("Choose another with `--port`.")?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener, token, more_hosts })
    }

    pub fn url(&self) -> Result<String> {
        Ok(format!("http://{}{PATH}", self.listener.local_addr()?))
    }

    /// Serves until a signal comes.
    pub fn serve(self, context: &Context) -> Result<()> {
        let loopback = ["127.0.0.1", "localhost"].map(str::to_owned);
        // No origin is allowed: only a web page sends one. No session is kept, so none piles up.
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(loopback.into_iter().chain(self.more_hosts))
            .enforce_origin_validation()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_BODY_BYTES);
        let server = Server::new(context, Access::Remote);
        until_stopped(&context.stop, async {
            let sessions = Arc::new(NeverSessionManager::default());
            let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
            let mut router = Router::new().route_service(PATH, service);
            if let Some(token) = self.token {
                router = router.layer(middleware::from_fn_with_state(token, require_token));
            }
            Ok(axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await?)
        })
    }
}

async fn require_token(State(token): State<Token>, request: Request, next: Next) -> Response {
    let offered = (request.headers().get(header::AUTHORIZATION))
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    if offered
        .is_some_and(|(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && token.is(given))
    {
        return next.run(request).await;
    }
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    let how = "Send the server's token as `Authorization: Bearer TOKEN`.\n";
    (StatusCode::UNAUTHORIZED, challenge, how).into_response()
}
