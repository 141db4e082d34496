//! A model that follows a script, served on loopback to Codex, Claude Code and the Gemini CLI.
//!
//! Each call to the model takes the next step of its caller's script. A script that has run out
//! fails the call, so an unexpected call cannot go unnoticed.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use selfdex::agent::Role;
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

pub use super::wire::Program;

/// What every answered call costs.
pub const TOKENS_PER_CALL: u64 = 110;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Caller {
    /// A person's own session, or a role that has no script of its own.
    Host,
    Worker,
    Reviewer,
    Subagent,
}

#[derive(Clone)]
pub enum Step {
    Say(String),
    /// By the program's means of giving a structured answer, if it has one.
    Answer(Value),
    Shell(String),
    Read(String),
    Write(String, String),
    Patch(String),
    Code(String),
    Tool(Option<String>, String, Value),
    Http(u16, Value),
    Hang,
}

pub fn say(text: &str) -> Step {
    Step::Say(text.to_owned())
}

pub fn answer(value: Value) -> Step {
    Step::Answer(value)
}

pub fn shell(command: &str) -> Step {
    Step::Shell(command.to_owned())
}

pub fn view(path: &str) -> Step {
    Step::Read(path.to_owned())
}

/// Codex only: the lines between `*** Begin Patch` and `*** End Patch`.
pub fn patch(body: &str) -> Step {
    Step::Patch(body.to_owned())
}

/// Codex only: JavaScript that calls the tools, as a model in code mode writes it.
pub fn code(script: &str) -> Step {
    Step::Code(script.to_owned())
}

/// Creates or replaces a file. Claude Code may want to [`view`] one before it replaces it.
pub fn write(path: &str, content: &str) -> Step {
    Step::Write(path.to_owned(), content.to_owned())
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
    Step::Tool(namespace.map(str::to_owned), name.to_owned(), arguments.clone())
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

/// A worker that cannot go on without these, given as in its report.
pub fn needs(summary: &str, needs: Value) -> Step {
    answer(json!({"status": "blocked", "summary": summary, "needs": needs}))
}

fn report(status: &str, summary: &str) -> Step {
    let needs = json!({"write": [], "allow": [], "pass_env": [], "ports": [], "read": [], "network": false});
    answer(json!({
        "status": status, "summary": summary, "dead_ends": [], "risks": [], "not_done": [],
        "subject": null, "question": null, "needs": needs,
    }))
}

pub fn approve() -> Step {
    answer(
        json!({"verdict": "approve", "special_cases_tests": false, "summary": "Sound.", "findings": []}),
    )
}

/// A review with one finding.
pub fn object(severity: &str, path: &str, message: &str) -> Step {
    let findings = json!([{"severity": severity, "title": message, "file": path, "line_start": 1}]);
    let review = json!({"verdict": "needs-attention", "special_cases_tests": false, "summary": message, "findings": findings});
    answer(review)
}

/// One request. It holds the thread's whole history.
#[derive(Debug, Clone)]
pub struct Call {
    pub caller: Caller,
    pub program: Program,
    pub url: String,
    pub authorization: Option<String>,
    pub body: Value,
}

impl Call {
    /// The latest message from the user, which is the prompt of this turn.
    pub fn prompt(&self) -> String {
        let mut messages = self.messages("user").into_iter();
        messages.rfind(|text| !text.is_empty()).unwrap_or_default()
    }

    pub fn instructions(&self) -> String {
        match self.program {
            Program::Codex => self.messages("developer").join("\n"),
            Program::Claude => text_of(&self.body["system"]),
            Program::Gemini => text_of(&self.body["systemInstruction"]["parts"]),
        }
    }

    /// What each tool call so far has returned.
    pub fn tool_outputs(&self) -> Vec<String> {
        let parts = |key| self.input().filter_map(move |item| item[key].as_array()).flatten();
        match self.program {
            Program::Codex => {
                self.input().filter_map(|item| item.get("output")).map(text_of).collect()
            }
            Program::Claude => parts("content")
                .filter(|part| part["type"] == "tool_result")
                .map(|part| text_of(&part["content"]))
                .collect(),
            Program::Gemini => parts("parts")
                .filter_map(|part| part.pointer("/functionResponse/response"))
                .map(Value::to_string)
                .collect(),
        }
    }

    /// Whether the text occurs anywhere in the request, as JSON.
    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }

    fn messages(&self, role: &str) -> Vec<String> {
        let messages = self.input().filter(|item| item["role"] == role);
        let content = |item: &Value| text_of(item.get("content").unwrap_or(&item["parts"]));
        messages.map(content).collect()
    }

    fn input(&self) -> impl Iterator<Item = &Value> {
        let key = match self.program {
            Program::Codex => "input",
            Program::Claude => "messages",
            Program::Gemini => "contents",
        };
        self.body[key].as_array().into_iter().flatten()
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
    /// Scripts that every thread follows on its own.
    shared: HashMap<Caller, Vec<Step>>,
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

    pub fn origin(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.origin())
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

    /// For threads that run at once, whose calls come in no fixed order. Each follows these steps.
    pub fn each_thread(&self, caller: Caller, steps: impl IntoIterator<Item = Step>) -> &Self {
        self.state().shared.insert(caller, steps.into_iter().collect());
        self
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
        let (caller, program) = (call.caller, call.program);
        let shared =
            self.shared.get(&caller).and_then(|steps| steps.get(call.tool_outputs().len()));
        let shared = shared.cloned();
        self.calls.push(call);
        let number = self.calls.len();
        let step = shared.or_else(|| self.scripts.entry(caller).or_default().pop_front());
        let ran_out = || http(400, &format!("the {caller:?} script has run out"));
        let (status, content_type, body) = match step.unwrap_or_else(ran_out) {
            Step::Hang => return self.hanging.push(request),
            Step::Http(status, error) => {
                (status, "application/json", program.error(status, error).to_string())
            }
            step => {
                let events = program.events(step, &self.calls[number - 1].body, number);
                (200, "text/event-stream", events)
            }
        };
        let header = Header::from_bytes("Content-Type", content_type).unwrap();
        let response = Response::from_string(body).with_status_code(status);
        // The caller may be gone by now, which is for the test to judge.
        let _ = request.respond(response.with_header(header));
    }
}

fn read_call(request: &mut Request) -> Option<Call> {
    let body: Value = serde_json::from_reader(request.as_reader()).ok()?;
    let header = |name: &'static str| {
        let found = request.headers().iter().find(|header| header.field.equiv(name));
        found.map(|header| header.value.to_string())
    };
    let program = Program::of(request.url())?;
    // A TUI asks for a title on the side, at no fixed point of a script.
    let has_no_tools = body["tools"].get(0).is_none();
    if header("x-codex-turn-metadata").is_some_and(|turn| turn.contains("thread_title"))
        || (program == Program::Claude && has_no_tools)
    {
        return None;
    }
    let mut call = Call {
        caller: Caller::Host,
        program,
        url: request.url().to_owned(),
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
