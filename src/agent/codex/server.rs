//! One `codex app-server` process, spoken to in JSON lines.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::protocol::{
    Capabilities, ClientInfo, Exec, Initialize, Notification, ReadAccount, ReadConfig, Request,
    SandboxPolicy, UserConfig,
};
use crate::agent::process::Process;
use crate::agent::{Failure, FailureKind, TurnResult, find_program};
use crate::sys::{Cmd, Env, Stop};

const MAX_BACKLOG: usize = 10_000;
const METHOD_NOT_FOUND: i32 = -32601;

/// Notifications that are frequent or large, and that Selfdex does not use.
const UNWANTED: &[&str] =
    &["item/agentMessage/delta", "item/commandExecution/outputDelta", "turn/diff/updated"];

pub struct Server<'a> {
    process: Process<'a>,
    /// The notifications that arrived while a reply was awaited.
    backlog: VecDeque<Notification>,
    last_id: u64,
}

/// Codex's own words for why it turned a request down.
#[derive(Deserialize)]
pub struct Refusal {
    pub message: String,
}

#[derive(Deserialize)]
struct Message {
    id: Option<Value>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
    #[serde(default)]
    result: Value,
    error: Option<Refusal>,
}

impl<'a> Server<'a> {
    pub fn start(
        dir: &Path,
        flags: impl IntoIterator<Item = String>,
        env: &'a Env,
        deadline: Duration,
        stop: &Stop,
    ) -> TurnResult<Self> {
        // Plugins are fetched at start-up, before any thread's settings apply.
        let flags = Vec::from_iter(["--disable=plugins".to_owned()].into_iter().chain(flags));
        Self::start_as_configured(dir, &flags, env, deadline, stop)
    }

    pub fn start_as_configured(
        dir: &Path,
        flags: &[String],
        env: &'a Env,
        deadline: Duration,
        stop: &Stop,
    ) -> TurnResult<Self> {
        let program = find_program("codex", super::INSTALL, env).map_err(Failure::not_started)?;
        let command = Cmd::new(program, dir, env).arg("app-server").args(flags);
        Ok(Self {
            process: Process::start("Codex", command.deadline(deadline).stop(stop), env)?,
            backlog: VecDeque::new(),
            last_id: 0,
        })
    }

    /// Returns Codex's home folder.
    pub fn initialize(&mut self) -> TurnResult<PathBuf> {
        let reply = self.call(&Initialize {
            client_info: ClientInfo {
                name: env!("CARGO_PKG_NAME"),
                version: env!("CARGO_PKG_VERSION"),
            },
            capabilities: Capabilities { opt_out_notification_methods: UNWANTED },
        })?;
        self.process.send(&json!({"method": "initialized"}));
        Ok(reply.codex_home)
    }

    pub fn read_config(&mut self, dir: &Path) -> TurnResult<UserConfig> {
        let cwd = &dir.to_string_lossy();
        Ok(self.call(&ReadConfig { cwd })?.config)
    }

    /// Whether it is signed in, or its provider needs no account.
    pub fn has_account(&mut self) -> TurnResult<bool> {
        let reply = self.call(&ReadAccount {})?;
        Ok(reply.account.is_some() || !reply.requires_openai_auth)
    }

    /// Checks that Codex's sandbox starts, since a model whose commands all fail would still
    /// answer. Returns the path of Codex's real program, which may be behind launcher scripts.
    pub fn try_sandbox(&mut self) -> TurnResult<PathBuf> {
        let probe = Exec {
            command: &["/bin/sh", "-c", r#"readlink "$(command -v apply_patch)"; :"#],
            sandbox_policy: SandboxPolicy::ReadOnly { network_access: false },
        };
        let why = match self.try_call(&probe)? {
            Ok(reply) if reply.exit_code == 0 => return Ok(reply.stdout.trim_end().into()),
            Ok(reply) => reply.stderr,
            Err(refusal) => refusal.message,
        };
        let message = format!("Codex's sandbox does not start: {}", why.trim());
        Err(Failure::new(FailureKind::Sandbox, message).into())
    }

    pub fn call<R: Request>(&mut self, request: &R) -> TurnResult<R::Reply> {
        let refused = |Refusal { message }| format!("Codex refused {}: {message}", R::METHOD);
        let reply = self.try_call(request)?;
        Ok(reply.map_err(|refusal| Failure::new(FailureKind::Other, refused(refusal)))?)
    }

    /// Like [`Self::call`], but returns a refusal as a value, for a caller that can go on after
    /// one.
    pub fn try_call<R: Request>(&mut self, request: &R) -> TurnResult<Result<R::Reply, Refusal>> {
        self.last_id += 1;
        let id = Value::from(self.last_id);
        self.process.send(&json!({"id": id, "method": R::METHOD, "params": request}));
        loop {
            let Some(reply) = self.receive()?.filter(|message| message.id.as_ref() == Some(&id))
            else {
                continue;
            };
            if let Some(refusal) = reply.error {
                return Ok(Err(refusal));
            }
            let reply = serde_json::from_value(reply.result);
            return Ok(Ok(reply.map_err(|why| self.unreadable(R::METHOD, &why))?));
        }
    }

    pub fn next_notification(&mut self) -> TurnResult<Notification> {
        loop {
            if let Some(notification) = self.backlog.pop_front() {
                return Ok(notification);
            }
            self.receive()?;
        }
    }

    /// Drops what is in stderr, so that start-up warnings are not shown as the cause of a later
    /// failure.
    pub fn clear_stderr(&mut self) {
        self.process.stderr.clear();
    }

    pub fn failure(&self, kind: FailureKind, message: &str) -> Failure {
        self.process.failure(kind, message)
    }

    /// Lets Codex save the thread. Commands that it left running end with it.
    pub fn close(self) {
        self.process.child.finish();
    }

    /// Deals with one message, and hands it back if it is a reply.
    fn receive(&mut self) -> TurnResult<Option<Message>> {
        let message: Message = self.process.receive()?;
        match (&message.method, &message.id) {
            (None, _) => return Ok(Some(message)),
            (Some(method), Some(id)) => self.process.send(&decline(method, id)),
            (Some(method), None) => {
                let parsed = Notification::parse(method, &message.params);
                let notification = parsed.map_err(|why| self.unreadable(method, &why))?;
                self.backlog.extend(notification);
            }
        }
        if self.backlog.len() > MAX_BACKLOG {
            return Err(self.failure(FailureKind::Other, "Codex left a request unanswered").into());
        }
        Ok(None)
    }

    fn unreadable(&self, method: &str, why: &serde_json::Error) -> Failure {
        let message =
            format!("this version of Codex sent a {method} that is not understood: {why}");
        self.failure(FailureKind::Other, &message)
    }
}

/// Declines a request from Codex, which waits for an answer. No person is there to approve it.
fn decline(method: &str, id: &Value) -> Value {
    let result = match method {
        "item/commandExecution/requestApproval" | "item/fileChange/requestApproval" => {
            json!({"decision": "decline"})
        }
        "item/permissions/requestApproval" => json!({"permissions": {}}),
        "item/tool/requestUserInput" => json!({"answers": {}}),
        "mcpServer/elicitation/request" => json!({"action": "decline"}),
        _ => {
            let error = json!({"code": METHOD_NOT_FOUND, "message": "not supported by Selfdex"});
            return json!({"id": id, "error": error});
        }
    };
    json!({"id": id, "result": result})
}
