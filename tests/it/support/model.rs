//! A model that follows a script, served on loopback in the format of the Responses API.
//!
//! Each call to the model takes the next step of its caller's script. A script that has run out
//! fails the call, so an unexpected call cannot go unnoticed.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use selfdex::agent::Role;
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

/// What every answered call costs.
pub const TOKENS_PER_CALL: u64 = 110;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Caller {
    /// A person's own Codex session.
    Host,
    Worker,
    Reviewer,
    Subagent,
}

#[derive(Clone)]
pub enum Step {
    Item(Value),
    Http(u16, Value),
    Hang,
}

pub fn say(text: &str) -> Step {
    let content = json!([{"type": "output_text", "text": text}]);
    Step::Item(json!({"type": "message", "role": "assistant", "content": content}))
}

pub fn shell(command: &str) -> Step {
    let arguments = json!({"cmd": command, "yield_time_ms": 30_000});
    tool(None, "exec_command", &arguments)
}

/// The lines between `*** Begin Patch` and `*** End Patch`.
pub fn patch(body: &str) -> Step {
    let input = format!("*** Begin Patch\n{}\n*** End Patch\n", body.trim_end());
    Step::Item(json!({"type": "custom_tool_call", "name": "apply_patch", "input": input}))
}

/// A patch that creates or replaces a file.
pub fn write(path: &str, content: &str) -> Step {
    let lines: Vec<String> = content.lines().map(|line| format!("+{line}")).collect();
    patch(&format!("*** Add File: {path}\n{}", lines.join("\n")))
}

/// `task` is a name: lower-case letters, digits and underscores.
pub fn spawn(role: &str, task: &str) -> Step {
    let arguments =
        json!({"agent_type": role, "task_name": task, "message": task, "fork_turns": "none"});
    tool(Some("collaboration"), "spawn_agent", &arguments)
}

/// Waits until a subagent has finished.
pub fn wait() -> Step {
    let arguments = json!({"timeout_ms": 60_000});
    tool(Some("collaboration"), "wait_agent", &arguments)
}

pub fn tool(namespace: Option<&str>, name: &str, arguments: &Value) -> Step {
    let arguments = arguments.to_string();
    Step::Item(json!({
        "type": "function_call", "namespace": namespace, "name": name, "arguments": arguments,
    }))
}

pub fn http(status: u16, message: &str) -> Step {
    Step::Http(status, json!({"message": message}))
}

/// The 429 that a subscription gets, as opposed to a plain rate limit.
pub fn usage_limit() -> Step {
    Step::Http(429, json!({"type": "usage_limit_reached"}))
}

/// Never answers.
pub fn hang() -> Step {
    Step::Hang
}

pub fn done(summary: &str) -> Step {
    report("done", summary)
}

pub fn blocked(summary: &str) -> Step {
    report("blocked", summary)
}

fn report(status: &str, summary: &str) -> Step {
    say(&json!({"status": status, "summary": summary, "dead_ends": [], "risks": []}).to_string())
}

pub fn approve() -> Step {
    say(&json!({"verdict": "approve", "summary": "Sound.", "findings": []}).to_string())
}

/// A review with one finding.
pub fn object(severity: &str, path: &str, message: &str) -> Step {
    let findings = json!([{"severity": severity, "title": message, "file": path, "line_start": 1}]);
    let review = json!({"verdict": "needs-attention", "summary": message, "findings": findings});
    say(&review.to_string())
}

/// One request from Codex. It holds the thread's whole history.
#[derive(Debug, Clone)]
pub struct Call {
    pub caller: Caller,
    pub authorization: Option<String>,
    pub body: Value,
}

impl Call {
    /// The latest message from the user, which is the prompt of this turn.
    pub fn prompt(&self) -> String {
        self.messages("user").pop().unwrap_or_default()
    }

    pub fn instructions(&self) -> String {
        self.messages("developer").join("\n")
    }

    /// What each tool call so far has returned.
    pub fn tool_outputs(&self) -> Vec<String> {
        let outputs = self.input().filter_map(|item| item.get("output"));
        outputs.map(text_of).collect()
    }

    /// Whether the text occurs anywhere in the request, as JSON.
    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }

    fn messages(&self, role: &str) -> Vec<String> {
        let messages = self.input().filter(|item| item["role"] == role);
        messages.map(|item| text_of(&item["content"])).collect()
    }

    fn input(&self) -> impl Iterator<Item = &Value> {
        self.body["input"].as_array().into_iter().flatten()
    }
}

fn text_of(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten();
    let texts = parts.filter_map(|part| part["text"].as_str());
    Vec::from_iter(texts.chain(content.as_str())).join("\n")
}

pub struct Model {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    scripts: HashMap<Caller, VecDeque<Step>>,
    calls: Vec<Call>,
    /// Kept, because a request that is dropped gets an answer.
    hanging: Vec<Request>,
}

impl Model {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let state = Arc::<Mutex<State>>::default();
        let (listener, shared) = (Arc::clone(&server), Arc::clone(&state));
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                shared.lock().unwrap().answer(request);
            }
        });
        Self { server, state }
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    /// Adds to the end of the worker's script.
    pub fn worker(&self, steps: impl IntoIterator<Item = Step>) -> &Self {
        self.script(Caller::Worker, steps)
    }

    pub fn host(&self, steps: impl IntoIterator<Item = Step>) -> &Self {
        self.script(Caller::Host, steps)
    }

    pub fn reviewer(&self, steps: impl IntoIterator<Item = Step>) -> &Self {
        self.script(Caller::Reviewer, steps)
    }

    pub fn subagent(&self, steps: impl IntoIterator<Item = Step>) -> &Self {
        self.script(Caller::Subagent, steps)
    }

    pub fn calls(&self) -> Vec<Call> {
        self.state().calls.clone()
    }

    pub fn calls_by(&self, caller: Caller) -> Vec<Call> {
        let mut calls = self.calls();
        calls.retain(|call| call.caller == caller);
        calls
    }

    #[track_caller]
    pub fn last_call(&self, caller: Caller) -> Call {
        self.calls_by(caller).pop().expect("a call to the model")
    }

    fn script(&self, caller: Caller, steps: impl IntoIterator<Item = Step>) -> &Self {
        let mut state = self.state();
        state.scripts.entry(caller).or_default().extend(steps);
        self
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl State {
    fn answer(&mut self, mut request: Request) {
        let Some(call) = read_call(&mut request) else {
            let _ = request.respond(Response::empty(404));
            return;
        };
        let caller = call.caller;
        self.calls.push(call);
        let step = self.scripts.entry(caller).or_default().pop_front();
        let ran_out = || http(400, &format!("the {caller:?} script has run out"));
        let (status, content_type, body) = match step.unwrap_or_else(ran_out) {
            Step::Hang => return self.hanging.push(request),
            Step::Http(status, error) => (
                status,
                "application/json",
                json!({"error": error}).to_string(),
            ),
            Step::Item(item) => (200, "text/event-stream", events(item, self.calls.len())),
        };
        let header = Header::from_bytes("Content-Type", content_type).unwrap();
        let response = Response::from_string(body).with_status_code(status);
        // Codex may be gone by now, which is for the test to judge.
        let _ = request.respond(response.with_header(header));
    }
}

fn read_call(request: &mut Request) -> Option<Call> {
    let body = serde_json::from_reader(request.as_reader()).ok()?;
    let header = |name: &'static str| {
        let found = request.headers().iter().find(|it| it.field.equiv(name));
        found.map(|header| header.value.to_string())
    };
    // The TUI asks for a title on the side, at no fixed point of a script.
    if header("x-codex-turn-metadata").is_some_and(|turn| turn.contains("thread_title")) {
        return None;
    }
    let mut call = Call {
        caller: Caller::Host,
        authorization: header("Authorization"),
        body,
    };
    if header("x-openai-subagent").is_some() {
        call.caller = Caller::Subagent;
    } else if call.instructions().contains(Role::Reviewer.instructions()) {
        call.caller = Caller::Reviewer;
    } else if call.instructions().contains(Role::Worker.instructions()) {
        call.caller = Caller::Worker;
    }
    Some(call)
}

fn events(mut item: Value, number: usize) -> String {
    let id = if item["type"] == "message" {
        "id"
    } else {
        "call_id"
    };
    item[id] = format!("step_{number}").into();
    let usage = json!({
        "input_tokens": TOKENS_PER_CALL - 10, "output_tokens": 10, "total_tokens": TOKENS_PER_CALL,
    });
    let response = json!({"id": format!("response_{number}"), "usage": usage});
    let output = json!({"type": "response.output_item.done", "item": item});
    let end = json!({"type": "response.completed", "response": response});
    format!("data: {output}\n\ndata: {end}\n\n")
}
