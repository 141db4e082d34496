//! A private home for the Gemini CLI, since no flag turns off the user's hooks or sets ours.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::imports;
use super::user::User;
use crate::agent::worktree::Worktree;
use crate::agent::{Assignment, TurnResult};
use crate::contract::digest;
use crate::sys::fs;

const SIGN_IN_FILES: [&str; 4] =
    ["gemini-credentials.json", "google_accounts.json", "installation_id", "oauth_creds.json"];

pub struct Home {
    dir: PathBuf,
    /// Deletes the home on drop, for a turn that will not be resumed.
    _temp_dir: Option<TempDir>,
}

impl Home {
    pub fn prepare(
        assignment: &Assignment<'_>,
        worktree: &Worktree,
        user: &User,
        tools: &[&str],
    ) -> TurnResult<Self> {
        let temp_dir =
            (!assignment.is_resumable()).then(|| tempfile::tempdir_in(assignment.scratch));
        let temp_dir = temp_dir.transpose()?;
        let parent = temp_dir.as_ref().map_or(assignment.scratch, TempDir::path);
        let dir = parent.join("gemini");
        let inner = dir.join(".gemini");
        fs::create_private_dir(&inner)?;

        let secrets = worktree.secrets();
        imports::require_no_secret(worktree, &secrets)?;
        fs::replace(&inner.join(imports::NOTES), assignment.role.briefing())?;
        let ignore_file = inner.join("closed");
        fs::replace(&ignore_file, closed(&secrets, worktree))?;
        fs::replace(&inner.join("policies/selfdex.toml"), policy(tools))?;

        let ignore_file = pathdiff::diff_paths(fs::resolve(&ignore_file)?, &worktree.dir);
        let mut settings = user.settings.clone();
        merge_into(
            &mut settings,
            json!({
                "advanced": {"ignoreLocalEnv": true},
                "context": {
                    // Otherwise `GEMINI.md` could import files up to the nearest `.git`, which a
                    // worker can remove.
                    "memoryBoundaryMarkers": [],
                    "includeDirectories": [worktree.top.to_string_lossy()],
                    "fileFiltering": {"customIgnoreFilePaths": [ignore_file.map(|path| path.display().to_string())]},
                },
                "experimental": {"enableAgents": false},
                "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
                "hooksConfig": {"enabled": false},
                // `useExternal` skips the CLI's sign-in check. That check runs after `--skip-trust`
                // and so loads the project's `.gemini/.env`, which could send the code and the key
                // anywhere.
                "security": {"auth": {"useExternal": true}, "folderTrust": {"enabled": true}},
                "skills": {"enabled": false},
            }),
        );
        fs::replace(&inner.join("settings.json"), settings.to_string())?;

        let home = Self { dir, _temp_dir: temp_dir };
        home.sign_out()?;
        for name in SIGN_IN_FILES.iter().filter(|name| user.dir.join(name).exists()) {
            symlink(user.dir.join(name), inner.join(name))?;
        }
        Ok(home)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Saves the prompt as a custom command, and returns what calls it. In a plain prompt, each
    /// `@word` would be replaced by a file of about that name, secret or not.
    pub fn command_for(&self, prompt: &str) -> Result<String> {
        // A command template cannot escape its three special sequences, so a backslash breaks them
        // up.
        let marks = [("!{", "!\\{"), ("@{", "@\\{"), ("{{args}}", "{{args\\}}")];
        let prompt =
            marks.iter().fold(prompt.to_owned(), |text, (mark, broken)| text.replace(mark, broken));
        // A project's command of the same name would override ours, so the name holds a digest.
        let name = format!("turn-{}", &digest(&prompt)[..32]);
        let commands = self.dir.join(".gemini/commands");
        fs::remove(&commands)?;
        let command = toml::Table::from_iter([("prompt".to_owned(), prompt.into())]);
        fs::replace(&commands.join(format!("{name}.toml")), command.to_string())?;
        Ok(format!("/{name}"))
    }

    /// Removes the sign-in files. Renewing a token replaces our link with a copy, which must not
    /// stay here.
    fn sign_out(&self) -> Result<()> {
        let inner = self.dir.join(".gemini");
        SIGN_IN_FILES.iter().try_for_each(|name| fs::remove(&inner.join(name)))
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let _ = self.sign_out();
    }
}

fn policy(tools: &[&str]) -> String {
    let tools = toml::Value::from(tools.to_vec());
    let rules = toml::toml! {
        [[rule]]
        toolName = "*"
        decision = "deny"
        priority = 900

        [[rule]]
        toolName = tools
        decision = "allow"
        priority = 950
        allowRedirection = true
        allowCommandSubstitution = true
    };
    rules.to_string()
}

/// The secrets of the worktree, as the lines of an ignore file.
fn closed(secrets: &[PathBuf], worktree: &Worktree) -> String {
    let inside = secrets.iter().filter_map(|path| path.strip_prefix(&worktree.dir).ok());
    inside.map(|path| format!("/{}\n", Worktree::ignore_pattern(path))).collect()
}

fn merge_into(theirs: &mut Value, ours: Value) {
    match (theirs, ours) {
        (Value::Object(theirs), Value::Object(ours)) => {
            for (key, value) in ours {
                merge_into(theirs.entry(key).or_insert(Value::Null), value);
            }
        }
        (theirs, ours) => *theirs = ours,
    }
}
