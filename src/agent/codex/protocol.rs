//! The replies and notifications of the app-server that Selfdex reads. Unknown fields and items are
//! ignored.
//!
//! `codex app-server generate-json-schema` prints the whole protocol.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::import::Imported;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialized {
    pub codex_home: PathBuf,
}

#[derive(Deserialize)]
pub struct ConfigReply {
    pub config: UserConfig,
}

/// The user's and the project's settings, merged. Selfdex's settings override them key by key.
#[derive(Deserialize)]
pub struct UserConfig {
    pub mcp_servers: Option<BTreeMap<String, IgnoredAny>>,
    pub permissions: Option<BTreeMap<String, IgnoredAny>>,
    pub shell_environment_policy: Option<UserShellPolicy>,
    model_provider: Option<String>,
    model_providers: Option<BTreeMap<String, Provider>>,
}

impl UserConfig {
    /// The variable from which a custom provider takes its key.
    pub fn key_variable(&self) -> Option<&str> {
        let providers = self.model_providers.as_ref()?;
        let provider = providers.get(self.model_provider.as_ref()?)?;
        provider.env_key.as_deref()
    }
}

#[derive(Deserialize)]
pub struct UserShellPolicy {
    pub set: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct Provider {
    env_key: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AccountReply {
    pub account: Option<IgnoredAny>,
    pub requires_openai_auth: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecReply {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Deserialize)]
pub struct Listing<T> {
    pub data: Vec<T>,
}

#[derive(Deserialize)]
pub struct FolderHooks {
    pub hooks: Vec<Hook>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hook {
    pub key: String,
    pub plugin_id: Option<String>,
    pub source: String,
    pub enabled: bool,
    pub current_hash: String,
    trust_status: String,
}

impl Hook {
    /// Whether it runs because the user trusts it. An administrator's hooks are `managed` instead,
    /// and are not ours to turn off.
    pub fn runs_as_trusted(&self) -> bool {
        self.enabled && self.trust_status == "trusted"
    }
}

/// An opened thread, with the permissions that Codex reports for it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub thread: Thread,
    pub model: String,
    pub cwd: PathBuf,
    /// Either a policy's name, or a table of finer rules.
    pub approval_policy: Value,
    pub approvals_reviewer: String,
    pub sandbox: SandboxPolicy,
    pub active_permission_profile: Option<ActiveProfile>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum SandboxPolicy {
    ReadOnly {
        network_access: bool,
    },
    WorkspaceWrite {
        /// The working directory is never listed here, even if it is writable.
        writable_roots: Vec<PathBuf>,
        network_access: bool,
        exclude_slash_tmp: bool,
    },
    #[serde(other)]
    Unconfined,
}

#[derive(Deserialize)]
pub struct ActiveProfile {
    pub id: String,
}

#[derive(Deserialize)]
pub struct ThreadReply {
    pub thread: Thread,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub id: String,
    pub agent_role: Option<String>,
}

/// Something that happened in the thread that we opened, or in a subagent's.
pub struct Notification {
    pub thread_id: String,
    pub event: Event,
}

pub enum Event {
    TurnStarted,
    ItemStarted(Item),
    ItemCompleted(Item),
    Tokens(TokenUsage),
    /// The provider has put this model in place of the thread's own.
    Rerouted(String),
    TurnCompleted(TurnEnd),
    /// An import has finished. This event belongs to no thread.
    Imported(Vec<Imported>),
}

impl Notification {
    /// `None` for a notification that Selfdex has no use for.
    pub fn parse(method: &str, params: &Value) -> serde_json::Result<Option<Self>> {
        let event = match method {
            "turn/started" => Event::TurnStarted,
            "item/started" => Event::ItemStarted(Item::deserialize(&params["item"])?),
            "item/completed" => Event::ItemCompleted(Item::deserialize(&params["item"])?),
            "thread/tokenUsage/updated" => {
                Event::Tokens(TokenUsage::deserialize(&params["tokenUsage"])?)
            }
            "model/rerouted" => Event::Rerouted(String::deserialize(&params["toModel"])?),
            "turn/completed" => Event::TurnCompleted(TurnEnd::deserialize(&params["turn"])?),
            "externalAgentConfig/import/completed" => {
                let event = Event::Imported(Vec::deserialize(&params["itemTypeResults"])?);
                return Ok(Some(Self { thread_id: String::new(), event }));
            }
            _ => return Ok(None),
        };
        let thread_id = String::deserialize(&params["threadId"])?;
        Ok(Some(Self { thread_id, event }))
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Item {
    AgentMessage(AgentMessage),
    Reasoning {},
    CommandExecution {
        command: String,
    },
    FileChange {
        changes: Vec<Change>,
    },
    McpToolCall {
        arguments: Value,
    },
    WebSearch {
        query: String,
    },
    SubAgentActivity {
        agent_thread_id: String,
        agent_path: String,
    },
    /// How older models spawn a subagent.
    CollabAgentToolCall {
        receiver_thread_ids: Vec<String>,
        prompt: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct AgentMessage {
    pub text: String,
    /// Not every provider gives a phase.
    phase: Option<String>,
    /// This is set on a progress note to the user, which is not the answer.
    delivery: Option<IgnoredAny>,
}

impl AgentMessage {
    pub fn may_be_the_answer(&self) -> bool {
        self.phase.as_deref() != Some("commentary") && self.delivery.is_none()
    }
}

#[derive(Deserialize)]
pub struct Change {
    pub path: PathBuf,
}

#[derive(Deserialize)]
pub struct TokenUsage {
    /// The tokens of the whole thread, earlier turns included.
    pub total: Tokens,
    /// The tokens of the latest call to the model.
    pub last: Tokens,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tokens {
    pub total_tokens: u64,
}

#[derive(Deserialize)]
pub struct TurnEnd {
    pub status: TurnStatus,
    pub error: Option<TurnError>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TurnStatus {
    Completed,
    Interrupted,
    #[serde(other)]
    Failed,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnError {
    pub message: String,
    pub additional_details: Option<String>,
    pub codex_error_info: Option<ErrorInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ErrorInfo {
    Unauthorized,
    SandboxError,
    #[serde(
        alias = "rateLimitExceeded",
        alias = "apiKeySpendLimitExceeded",
        alias = "projectSpendLimitExceeded",
        alias = "organizationSpendLimitExceeded"
    )]
    UsageLimitExceeded,
    #[serde(
        alias = "responseStreamConnectionFailed",
        alias = "responseStreamDisconnected",
        alias = "responseTooManyFailedAttempts"
    )]
    HttpConnectionFailed {
        http_status_code: Option<u16>,
    },
    #[serde(untagged)]
    Other(IgnoredAny),
}
