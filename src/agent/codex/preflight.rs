//! Whether Codex could take a turn here, found out before anything is created or paid for.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use super::config::{KEY_VARIABLE, idle_settings};
use super::protocol::StartThread;
use super::server::Server;
use crate::sys::sandbox::SandboxKind;
use crate::sys::{Env, Hint, Problem, Stop};

const DEADLINE: Duration = Duration::from_secs(60);
pub const INSTALL: &str = "Install the current Codex with `npm install -g @openai/codex`.";
const FIX_CONFIG: &str = "Correct Codex's config.toml, then try again.";

pub fn preflight(env: &Env, stop: &Stop) -> Result<()> {
    ask(env, stop, |server| {
        require_abilities(server)?;
        require_account(server, env)?;
        try_sandbox(server, env)
    })
}

pub fn abilities(env: &Env, stop: &Stop) -> Result<()> {
    ask(env, stop, require_abilities)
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

/// Opens a thread with the settings of a turn, which an old Codex refuses. No model is called.
fn require_abilities(server: &mut Server<'_>) -> Result<()> {
    let settings = &idle_settings(&server.read_config(Path::new("/")).hint(FIX_CONFIG)?);
    let upgrade = "Upgrade it with `npm install -g @openai/codex`.";
    if let Err(refusal) =
        server.try_call(&StartThread { settings, ephemeral: true }).hint(upgrade)?
    {
        let cause =
            format!("this Codex does not take Selfdex's settings: {}", refusal.message.trim());
        bail!(Problem::new(cause, upgrade));
    }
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
    let sign_in = "Run `codex login`, set CODEX_API_KEY, or choose another agent.";
    let has_key = config.uses_openai() && env.get(KEY_VARIABLE).is_some();
    if !has_key && !server.has_account().hint(sign_in)? {
        bail!(Problem::new("Codex is not signed in", sign_in));
    }

    Ok(())
}
