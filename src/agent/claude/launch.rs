//! The flags, settings and environment of one turn. No file of the user's changes.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::user::UserSettings;
use crate::agent::shell::Shell;
use crate::agent::worktree::Worktree;
use crate::agent::{Assignment, Failure, GuardConfig, Role, TurnResult};
use crate::contract::Effort;
use crate::sys::{Cmd, Env, fs};

/// The tool through which Claude Code returns an answer that follows a schema.
pub const ANSWER_TOOL: &str = "StructuredOutput";
pub const SHELL_TOOL: &str = "Bash";

/// `--restricted` ignores the settings of the user and the project, and with them their hooks and
/// plugins. It also keeps the file tools inside the worktree.
pub const FLAGS: [&str; 8] = [
    "--print",
    "--output-format=stream-json",
    "--verbose",
    "--restricted",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-chrome",
    "--permission-mode=dontAsk",
];

const SWITCHES: [&str; 4] = [
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS",
    // With git instructions, Claude Code runs `git status` outside the sandbox, among files that
    // the worker wrote.
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS",
    // The contract names the model, so no other may replace it.
    "CLAUDE_CODE_NO_MODEL_FALLBACK",
];

/// These variables would tie Claude Code to the session that started Selfdex, or override our
/// settings.
const UNSET: [&str; 10] = [
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_EFFORT_LEVEL",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SAFE_MODE",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SHELL_PREFIX",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PROJECT_DIR",
];

pub struct Launch {
    pub env: Env,
    /// The only tools that the model may have, besides [`ANSWER_TOOL`].
    pub tools: Vec<&'static str>,
    pub command: Cmd,
    /// The file that `command` names. It is deleted when it is dropped.
    pub settings: NamedTempFile,
}

impl Launch {
    pub fn prepare(
        assignment: &Assignment<'_>,
        worktree: &Worktree,
        shell: Option<&Shell>,
    ) -> TurnResult<Self> {
        let program = super::program(assignment.env).map_err(Failure::not_started)?;
        let user = UserSettings::load(assignment.env).map_err(Failure::not_started)?;
        let mut env = user.applied_to(assignment.env.clone());
        env = env.without(|name, _| UNSET.contains(&name));
        env = SWITCHES.iter().fold(env, |env, name| env.with(name, "1"));

        // On macOS it would write to `/tmp` whatever `TMPDIR` says, and from there fail each command.
        if let Some(temp) = assignment.sandbox.env.get("TMPDIR") {
            env = env.with("CLAUDE_CODE_TMPDIR", temp);
        }

        let mut tools = vec!["Read", "Grep", "Glob"];
        if assignment.role == Role::Worker {
            tools.extend(["Edit", "Write"]);
        }
        if let Some(shell) = shell {
            tools.push(SHELL_TOOL);
            env = shell.added_to(env).with("CLAUDE_CODE_SHELL", shell.program());
        }
        if assignment.sandbox.access.network {
            tools.extend(["WebFetch", "WebSearch"]);
        }

        let mut settings = Value::Object(user.kept);
        let closed = worktree.secrets();
        let denied = Value::from_iter(closed.iter().flat_map(|path| deny_rules(path)));
        settings["permissions"] = json!({"allow": tools, "deny": denied});
        if let Some(fence) = assignment.fence {
            settings["hooks"] = guard(fence, assignment.scratch)?;
        }
        let mut file = NamedTempFile::with_suffix_in(".json", assignment.scratch)?;
        file.write_all(settings.to_string().as_bytes())?;

        let effort = match assignment.effort.unwrap_or(assignment.role.effort()) {
            Effort::Ultra => Effort::Max,
            effort => effort,
        };
        let mut schema = assignment.answer_schema.clone();
        // Claude Code refuses a schema that names a draft it does not know.
        if let Some(keys) = schema.as_object_mut() {
            keys.remove("$schema");
        }
        let command = Cmd::new(program, &worktree.dir, &env)
            .args(FLAGS)
            .arg(format!("--tools={}", tools.join(",")))
            .arg(format!("--effort={effort}"))
            .args(assignment.model.map(|model| format!("--model={model}")))
            .args(schema.is_object().then(|| format!("--json-schema={schema}")))
            .args((!assignment.is_resumable()).then_some("--no-session-persistence"))
            .args(["--append-system-prompt", &assignment.role.briefing()])
            .args([Path::new("--settings"), file.path()])
            .args([Path::new("--add-dir"), &worktree.top])
            .input(assignment.prompt_as_text());
        Ok(Self { env, tools, command, settings: file })
    }
}

/// A rule is a gitignore pattern, and a second slash makes it absolute.
fn deny_rules(path: &Path) -> [String; 2] {
    let pattern = Worktree::ignore_pattern(path);
    ["Read", "Edit"].map(|tool| format!("{tool}(/{pattern})"))
}

fn guard(fence: &GuardConfig, scratch: &Path) -> Result<Value> {
    let file = scratch.join(GuardConfig::FILE);
    fs::replace(&file, serde_json::to_vec(fence)?)?;
    let hook = json!({
        "type": "command",
        "command": std::env::current_exe()?.to_string_lossy(),
        "args": ["hook", "--fence", file.to_string_lossy()],
        "timeout": 10,
    });
    Ok(json!({"PreToolUse": [{"matcher": "Edit|Write", "hooks": [hook]}]}))
}
