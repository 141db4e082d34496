//! Whether Codex could take a turn here, found out before anything is created or paid for.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use super::protocol::ReadAccount;
use super::server::Server;
use crate::sys::sandbox::SandboxKind;
use crate::sys::{Env, Hint, Problem, Stop};

const DEADLINE: Duration = Duration::from_secs(60);
pub const INSTALL: &str = "Install the current Codex with `npm install -g @openai/codex`.";
const FIX_CONFIG: &str = "Correct Codex's config.toml, then try again.";

pub fn preflight(env: &Env, stop: &Stop) -> Result<()> {
    ask(env, stop, |server| {
        require_account(server, env)?;
        try_sandbox(server, env)
    })
}

pub fn sign_in(env: &Env, stop: &Stop) -> Result<()> {
    ask(env, stop, |server| require_account(server, env))
}

pub fn sandbox(env: &Env, stop: &Stop) -> Result<()> {
    ask(env, stop, |server| try_sandbox(server, env))
}

fn ask(env: &Env, stop: &Stop, question: impl FnOnce(&mut Server<'_>) -> Result<()>) -> Result<()> {
    let mut server = Server::start(Path::new("/"), None, env, DEADLINE, stop)
        .hint(format!("{INSTALL} `--agent manual` needs none."))?;
    server.initialize().hint(INSTALL)?;
    question(&mut server)?;
    server.close();
    Ok(())
}

fn try_sandbox(server: &mut Server<'_>, env: &Env) -> Result<()> {
    let how = SandboxKind::how_to_get_one(env);
    let fix = format!("{how} `codex sandbox -- true` shows whether it works.");
    server.try_sandbox().map(drop).hint(fix)
}

fn require_account(server: &mut Server<'_>, env: &Env) -> Result<()> {
    let config = server.read_config(Path::new("/")).hint(FIX_CONFIG)?;
    if let Some(name) = config.key_variable().filter(|name| env.get(name).is_none()) {
        bail!(Problem::new(
            format!("Codex's model provider takes its key from {name}, which is not set"),
            format!("Export {name}, then try again."),
        ));
    }
    let sign_in = "Run `codex login`, or choose another agent.";
    let reply = server.call(&ReadAccount {}).hint(sign_in)?;
    if reply.requires_openai_auth && reply.account.is_none() {
        bail!(Problem::new("Codex is not signed in", sign_in));
    }

    Ok(())
}
