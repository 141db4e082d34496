//! The part of the app-server protocol that Selfdex uses. Unknown fields and items are ignored.
//!
//! `codex app-server generate-json-schema` prints the whole of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::import::Imported;
use crate::contract::Effort;

pub trait Request: Serialize {
    const METHOD: &'static str;
    type Reply: DeserializeOwned;
}

macro_rules! requests {
    ($($method:literal: $request:ty => $reply:ty,)+) => {
        $(impl Request for $request {
            const METHOD: &'static str = $method;
            type Reply = $reply;
        })+
    };
}

requests! {
    "initialize": Initialize => Initialized,
    "config/read": ReadConfig<'_> => ConfigReply,
    "account/read": ReadAccount => AccountReply,
    "command/exec": Exec => ExecReply,
    "hooks/list": ListHooks<'_> => HooksReply,
    "thread/start": StartThread<'_> => Opened,
    "thread/resume": ResumeThread<'_> => Opened,
    "thread/read": ReadThread<'_> => ThreadReply,
    "turn/start": StartTurn<'_> => IgnoredAny,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    pub client_info: ClientInfo,
    pub capabilities: Capabilities,
}

#[derive(Serialize)]
pub struct ClientInfo {
    pub name: &'static str,
    pub version: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub opt_out_notification_methods: &'static [&'static str],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialized {
    pub codex_home: PathBuf,
}

#[derive(Serialize)]
pub struct ReadConfig<'a> {
    pub cwd: &'a str,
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
    pub openai_base_url: Option<String>,
    model_provider: Option<String>,
    model_providers: Option<BTreeMap<String, Provider>>,
}

impl UserConfig {
    pub fn uses_openai(&self) -> bool {
        self.model_provider.as_deref().is_none_or(|name| name == "openai")
    }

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

#[derive(Serialize)]
pub struct ReadAccount {}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AccountReply {
    pub account: Option<IgnoredAny>,
    pub requires_openai_auth: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Exec {
    pub command: &'static [&'static str],
    pub sandbox_policy: SandboxPolicy,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecReply {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Lists the hooks of a thread, or else those of the folder that the server runs in.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListHooks<'a> {
    pub thread_id: Option<&'a str>,
}

#[derive(Deserialize)]
pub struct HooksReply {
    pub data: Vec<FolderHooks>,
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
    pub source: HookSource,
    pub enabled: bool,
    pub current_hash: String,
    trust_status: HookTrust,
}

impl Hook {
    pub fn runs_as_trusted(&self) -> bool {
        self.enabled && self.trust_status == HookTrust::Trusted
    }
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HookSource {
    SessionFlags,
    #[serde(other)]
    Other,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum HookTrust {
    /// The user trusts the hook. An administrator's hooks are `managed`, and not ours to turn off.
    Trusted,
    #[serde(other)]
    Other,
}

/// These settings have no `cwd`: given one, Codex marks the project as trusted in the user's
/// `config.toml`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadSettings<'a> {
    pub approval_policy: &'static str,
    pub approvals_reviewer: &'static str,
    pub developer_instructions: &'static str,
    pub model: Option<&'a str>,
    /// Keys of `config.toml`.
    pub config: Value,
}

#[derive(Serialize)]
pub struct StartThread<'a> {
    #[serde(flatten)]
    pub settings: &'a ThreadSettings<'a>,
    pub ephemeral: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResumeThread<'a> {
    #[serde(flatten)]
    pub settings: &'a ThreadSettings<'a>,
    pub thread_id: &'a str,
    pub exclude_turns: bool,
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
    /// This is not in the stable schema, so it is checked only if it is there.
    pub active_permission_profile: Option<ActiveProfile>,
}

#[derive(Serialize, Deserialize)]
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadThread<'a> {
    pub thread_id: &'a str,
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StartTurn<'a> {
    pub thread_id: &'a str,
    pub input: Vec<Input<'a>>,
    pub effort: Option<Effort>,
    pub output_schema: &'a Value,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Input<'a> {
    Text { text: &'a str },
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
    phase: Option<Phase>,
    /// This is set on a progress note to the user, which is not the answer.
    delivery: Option<IgnoredAny>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Commentary,
    #[serde(other)]
    Answer,
}

impl AgentMessage {
    pub fn may_be_the_answer(&self) -> bool {
        self.phase != Some(Phase::Commentary) && self.delivery.is_none()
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
