//! A conversation as Claude Code saves it: one JSON object to a line.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::config_dir;
use crate::agent::output::mask;
use crate::contract::secret::{TextKind, redact};
use crate::sys::{Env, Hint, Problem, fs};

const MAX_BYTES: u64 = 512 << 20;
const NAME_ONE: &str =
    "Name a transcript with `--source FILE`. Claude Code keeps them under ~/.claude/projects.";

/// A conversation's messages and titles, with secrets masked. The format is not ours, so they stay
/// untyped JSON.
pub struct Transcript(Vec<Value>);

impl Transcript {
    /// Finds the transcript of the session that started Selfdex, or else the latest one of `dir` or
    /// of its nearest parent that has one.
    pub fn find(dir: &Path, env: &Env) -> Result<PathBuf> {
        let projects = config_dir(env)?.join("projects");
        if let Some(session) = env.get("CLAUDE_CODE_SESSION_ID") {
            let name = Path::new(session).with_extension("jsonl");
            let mut files = fs::list(&projects)?.into_iter().map(|folder| folder.join(&name));
            if let Some(file) = files.find(|file| file.is_file()) {
                return Ok(file);
            }
        }
        // Conversations in folders above the repository are about something else.
        let top = dir.ancestors().position(|folder| folder.join(".git").exists());
        for folder in dir.ancestors().take(top.unwrap_or(0) + 1) {
            let mut files = fs::list(&projects.join(folder_name(folder)))?;
            files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
            let written =
                |file: &PathBuf| file.metadata().and_then(|metadata| metadata.modified()).ok();
            if let Some(latest) = files.into_iter().max_by_key(written) {
                return Ok(latest);
            }
        }
        bail!(Problem::new("Claude Code has no conversation in this folder", NAME_ONE))
    }

    /// Reads a transcript, and sets its working directory to `dir`.
    pub fn read(file: &Path, dir: &Path, env: &Env) -> Result<Self> {
        let mut bytes = Vec::new();
        (std::fs::File::open(file)
            .and_then(|opened| opened.take(MAX_BYTES + 1).read_to_end(&mut bytes)))
        .with_context(|| format!("cannot read {}", file.display()))
        .hint(NAME_ONE)?;
        if bytes.len() as u64 > MAX_BYTES {
            let cause = format!("{} is larger than {} MiB", file.display(), MAX_BYTES >> 20);
            bail!(Problem::new(cause, "Ask Claude Code for a summary, and give Codex that."));
        }
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let mut entries = Vec::new();
        for entry in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
            let mut entry = match entry {
                // Claude Code may be writing the last line just now.
                Err(error) if error.is_eof() => break,
                entry => entry
                    .with_context(|| format!("{} is not a transcript", file.display()))
                    .hint(NAME_ONE)?,
            };
            if is_message(&entry)
                || entry["type"].as_str().is_some_and(|kind| kind.ends_with("-title"))
            {
                mask_texts(&mut entry, env);
                entry["cwd"] = dir.to_string_lossy().into();
                entries.push(entry);
            }
        }
        let transcript = Self(entries);
        if transcript.messages() == 0 {
            bail!(Problem::new(format!("{} holds no conversation", file.display()), NAME_ONE));
        }
        Ok(transcript)
    }

    pub fn messages(&self) -> usize {
        self.0.iter().filter(|entry| is_message(entry)).count()
    }

    pub fn to_lines(&self) -> String {
        self.0.iter().map(|entry| format!("{entry}\n")).collect()
    }
}

fn is_message(entry: &Value) -> bool {
    matches!(entry["type"].as_str(), Some("user" | "assistant"))
}

/// Claude Code puts a dash for each UTF-16 unit that is not an ASCII letter or digit.
fn folder_name(dir: &Path) -> String {
    let plain = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric);
    dir.to_string_lossy().encode_utf16().map(|unit| plain(unit).unwrap_or('-')).collect()
}

fn mask_texts(value: &mut Value, env: &Env) {
    match value {
        Value::String(text) => *text = redact(&mask(text, env), TextKind::SettingsOrProse),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_texts(item, env)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask_texts(field, env)),
        _ => {}
    }
}
