//! `selfdex mcp`

use anyhow::Result;

use super::Session;
use super::output::comment;
use crate::mcp::{self, Http, Token};
use crate::run::Answer;

/// Serve Selfdex's tools to an MCP client, on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex mcp\n  selfdex mcp --actions\n  selfdex mcp --http")]
pub struct Args {
    /// Add the tools that approve, run and commit. Approving and committing ask the person
    #[arg(long, conflicts_with = "http")]
    actions: bool,
    /// Serve the read-only tools at http://127.0.0.1:PORT/mcp, to holders of $SELFDEX_MCP_TOKEN
    #[arg(long)]
    http: bool,
    /// The port; 0 picks a free one
    #[arg(long, requires = "http", default_value_t = 8765)]
    port: u16,
    /// Also answer to this host name, such as a tunnel's
    #[arg(long, requires = "http", value_name = "HOST")]
    allow_host: Vec<String>,
    /// Ask for no token: whoever reaches the port can read the registered projects' plans and runs
    #[arg(long, requires = "http")]
    no_token: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let context = &session.context;
        if !self.http {
            return mcp::serve_stdio(context, self.actions).map(|()| Answer::Yes);
        }
        let (token, note) = match Token::from_env(&context.env)? {
            _ if self.no_token => (None, "No token is asked for.".to_owned()),
            Some(token) => (Some(token), format!("The token is ${}.", Token::VARIABLE)),
            None => {
                let token = Token::generate()?;
                let note = format!("Authorization: Bearer {}", token.reveal());
                (Some(token), note)
            }
        };
        let http = Http::bind(self.port, token, self.allow_host)?;
        comment(&format!("Serving {}\n{note}\n", http.url()?));
        http.serve(context).map(|()| Answer::Yes)
    }
}
