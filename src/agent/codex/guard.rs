//! The worker's hook. It is the only one that runs, and is trusted for one thread.

use anyhow::Result;
use serde_json::{Value, json};

use super::config::idle_settings;
use super::profile::Profile;
use super::protocol::{Hook, HookSource, ListHooks, StartThread, UserConfig};
use super::server::Server;
use crate::agent::{Assignment, Failure, FailureKind, GuardConfig, TurnResult};
use crate::sys::{fs, text};

/// Without it, Codex would list no hook of a user who has turned them off.
pub const LIST_HOOKS_FLAG: &str = "--enable=hooks";
const TIMEOUT_SECONDS: u32 = 10;

pub struct Guard<'a> {
    assignment: &'a Assignment<'a>,
    fence: &'a GuardConfig,
    /// The value of `hooks.PreToolUse`.
    definition: Value,
}

impl<'a> Guard<'a> {
    pub fn of(assignment: &'a Assignment<'a>) -> Result<Option<Self>> {
        let Some(fence) = assignment.fence else {
            return Ok(None);
        };
        let (program, file) = (assignment.selfdex, assignment.scratch.join(GuardConfig::FILE));
        let [program, file] = [program, &file].map(|path| path.to_string_lossy().into_owned());
        let command = text::shell_command(&[program, "hook".into(), "--fence".into(), file]);
        let hook = json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS});
        Ok(Some(Self {
            assignment,
            fence,
            definition: json!([{"matcher": "apply_patch|Bash", "hooks": [hook]}]),
        }))
    }

    /// Turns our hook on in a thread's settings, and each other one off. Returns whether it could.
    pub fn enable(
        &self,
        server: &mut Server<'_>,
        user: &UserConfig,
        profile: &Profile,
        config: &mut Value,
    ) -> TurnResult<bool> {
        let hooks = self.list_with_ours(server, user)?;
        // An administrator may allow only their own hooks, and an older Codex lists none of a
        // thread. Ours is only an early warning, so the turn goes on without it.
        if !hooks.iter().any(is_ours) {
            return Ok(false);
        }
        let fence = GuardConfig {
            writable: profile.writable().map(Into::into).collect(),
            ..self.fence.clone()
        };
        let file = self.assignment.scratch.join(GuardConfig::FILE);
        fs::replace(&file, json!(fence).to_string())?;

        let state = hooks.iter().map(|hook| {
            if is_ours(hook) {
                (&hook.key, json!({"enabled": true, "trusted_hash": hook.current_hash}))
            } else {
                (&hook.key, json!({"enabled": false}))
            }
        });
        config["hooks"] = json!({"PreToolUse": self.definition, "state": Value::from_iter(state)});
        config["features"]["hooks"] = true.into();
        Ok(true)
    }

    /// Trusting a hook takes its hash, which Codex gives for the hooks of an open thread. This
    /// thread takes no turn, and every hook is off in it.
    fn list_with_ours(&self, server: &mut Server<'_>, user: &UserConfig) -> TurnResult<Vec<Hook>> {
        let off = list(server, None)?.into_iter().map(|hook| (hook.key, json!({"enabled": false})));
        let mut settings = idle_settings(user);
        settings.config["features"]["hooks"] = true.into();
        settings.config["hooks"] =
            json!({"PreToolUse": self.definition, "state": Value::from_iter(off)});
        let opened = server.call(&StartThread { settings: &settings, ephemeral: true })?;
        list(server, Some(&opened.thread.id))
    }

    /// Hooks run outside the sandbox, so no turn starts with one that we did not ask for.
    pub fn confirm(&self, server: &mut Server<'_>, thread_id: &str) -> TurnResult<()> {
        let hooks = list(server, Some(thread_id))?;
        if let Some(hook) = hooks.iter().find(|hook| hook.runs_as_trusted() && !is_ours(hook)) {
            let message = format!("Codex left the hook {} on", hook.key);
            return Err(Failure::new(FailureKind::Sandbox, message).into());
        }
        Ok(())
    }
}

fn is_ours(hook: &Hook) -> bool {
    hook.source == HookSource::SessionFlags
}

fn list(server: &mut Server<'_>, thread_id: Option<&str>) -> TurnResult<Vec<Hook>> {
    let folders = server.call(&ListHooks { thread_id })?.data;
    Ok(folders.into_iter().flat_map(|folder| folder.hooks).collect())
}
