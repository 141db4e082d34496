//! A Claude Code transcript made into a thread, by Codex's own importer.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::INSTALL;
use super::protocol::{Event, Request};
use super::server::Server;
use crate::sys::{Env, Hint, Problem, Stop, fs};

const DEADLINE: Duration = Duration::from_secs(300);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Import {
    migration_items: [Value; 1],
}

impl Request for Import {
    const METHOD: &'static str = "externalAgentConfig/import";
    type Reply = IgnoredAny;
}

#[derive(Deserialize)]
pub struct Imported {
    successes: Vec<Success>,
    failures: Vec<Refusal>,
}

#[derive(Deserialize)]
struct Success {
    target: Option<String>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

/// Returns the id of the new thread.
pub fn import(transcript: &str, dir: &Path, env: &Env, stop: &Stop) -> Result<String> {
    let mut server = Server::start(Path::new("/"), None, env, DEADLINE, stop).hint(INSTALL)?;
    server.initialize().hint(INSTALL)?;

    // Codex reads transcripts from this folder only, and each path once.
    let projects = env.path("HOME").context("HOME is not set")?.join(".claude/projects");
    fs::create_private_dir(&projects)?;
    let folder = tempfile::TempDir::with_prefix_in("selfdex-", projects)?;
    let file = folder.path().join("transfer.jsonl");
    fs::replace(&file, transcript)?;

    let session = json!({"path": file.to_string_lossy(), "cwd": dir.to_string_lossy()});
    let item = json!({
        "itemType": "SESSIONS",
        "description": "A Claude Code conversation",
        "details": {"sessions": [session]},
    });
    server.call(&Import { migration_items: [item] }).hint(INSTALL)?;
    let results = loop {
        if let Event::Imported(results) = server.next_notification()?.event {
            break results;
        }
    };
    server.close();

    let mut successes = results.iter().flat_map(|result| &result.successes);
    if let Some(thread_id) = successes.find_map(|success| success.target.clone()) {
        return Ok(thread_id);
    }
    let refusal = results.iter().flat_map(|result| &result.failures).next();
    let why = refusal.map_or("it found no request of yours in it", |refusal| &refusal.message);
    bail!(Problem::new(
        format!("Codex did not import the conversation: {why}"),
        "Name another transcript with `--source FILE`, or update Codex.",
    ))
}
