//! Raw JSON-RPC, so that a test can send what no well-behaved client would.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::world::{CHECK, World, eventually};

/// A program that speaks one JSON message a line. Any other line on its stdout fails the test.
pub struct Rpc {
    pub child: Child,
    lines: Receiver<String>,
    sent: u64,
}

impl Rpc {
    pub fn start(command: &mut Command) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = piped.process_group(0).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines, sent: 0 }
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        self.send(json!({"id": self.sent, "method": method, "params": params}));
        self.sent
    }

    #[track_caller]
    pub fn read(&mut self) -> Value {
        let line = self.lines.recv_timeout(Duration::from_secs(90)).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not protocol: {line}"))
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        loop {
            let message = self.read();
            if message["id"] == id && message["method"].is_null() {
                return message;
            }
        }
    }

    #[track_caller]
    pub fn hang_up(&mut self) {
        self.child.stdin = None;
        eventually("its exit", || self.child.try_wait().unwrap().is_some());
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Rpc {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    /// The server asks in mid-call.
    Session,
    /// The server returns its question, and is called again.
    Stateless,
}

pub const BOTH: [Protocol; 2] = [Protocol::Session, Protocol::Stateless];

pub struct Client {
    pub rpc: Rpc,
    pub greeting: Value,
    meta: Option<Value>,
}

impl Client {
    pub fn acting(world: &World, protocol: Protocol) -> Self {
        let can_ask = json!({"elicitation": {"form": {}}});
        Self::start(&mut world.selfdex(&["mcp", "--actions"]), protocol, can_ask)
    }

    pub fn start(command: &mut Command, protocol: Protocol, capabilities: Value) -> Self {
        let (mut rpc, info) = (Rpc::start(command), json!({"name": "test", "version": "1"}));
        let meta = (protocol == Protocol::Stateless).then(|| {
            json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": capabilities,
                "io.modelcontextprotocol/clientInfo": info,
            })
        });
        let mut greeting = if meta.is_some() {
            rpc.ask("server/discover", json!({"_meta": meta}))
        } else {
            let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": info});
            let greeting = rpc.ask("initialize", hello);
            rpc.send(json!({"method": "notifications/initialized"}));
            greeting
        };
        Self { rpc, greeting: greeting["result"].take(), meta }
    }

    /// Returns the next message, which may be a question.
    #[track_caller]
    pub fn raw(&mut self, method: &str, mut params: Value) -> Value {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.rpc.request(method, params);
        self.rpc.read()
    }

    /// The structured content of a call that asks nothing.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.call_asking(tool, arguments, |form| panic!("asked {form}"))
    }

    #[track_caller]
    pub fn call_asking(
        &mut self,
        tool: &str,
        arguments: Value,
        mut person: impl FnMut(&Value) -> Value,
    ) -> Value {
        let mut params = json!({"name": format!("selfdex_{tool}"), "arguments": arguments});
        let mut message = self.raw("tools/call", params.clone());
        loop {
            let result = &message["result"];
            message = if message["method"] == "elicitation/create" {
                assert!(self.meta.is_none());
                self.rpc.send(json!({"id": message["id"], "result": person(&message["params"])}));
                self.rpc.read()
            } else if result["resultType"] == "input_required" {
                params["requestState"] = result["requestState"].clone();
                params["inputResponses"] =
                    json!({"consent": person(&result["inputRequests"]["consent"]["params"])});
                self.raw("tools/call", params.clone())
            } else {
                let answer = &result["structuredContent"];
                assert!(result["content"][0]["text"].is_string(), "{message}");
                assert_eq!(result["isError"], answer["error"].is_string(), "{message}");
                return answer.clone();
            };
        }
    }
}

/// The arguments of a plan for the usual task.
pub fn greeting_task(agent: &str) -> Value {
    json!({"task": "Greet the world", "write": ["src"], "checks": [CHECK], "agent": agent})
}

pub fn phrase(form: &Value) -> &str {
    let title = form["requestedSchema"]["properties"]["confirmation"]["title"].as_str();
    title.unwrap().split_once(": ").unwrap().1
}

pub fn typing(text: &str) -> Value {
    json!({"action": "accept", "content": {"confirmation": text}})
}

pub fn agree(form: &Value) -> Value {
    typing(phrase(form))
}

#[track_caller]
pub fn stands(answer: &Value, phase: &str, findings: &[&str]) {
    let found = answer["findings"].as_array().into_iter().flatten();
    let codes = Vec::from_iter(found.filter_map(|finding| finding["code"].as_str()));
    assert_eq!((answer["phase"].as_str(), &codes[..]), (Some(phase), findings), "{answer:#}");
}
