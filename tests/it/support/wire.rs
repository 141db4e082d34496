//! A scripted step in the words of each vendor's API.

use serde_json::{Value, json};

use super::model::{Step, TOKENS_PER_CALL};

const OUTPUT_TOKENS: u64 = 10;
const INPUT_TOKENS: u64 = TOKENS_PER_CALL - OUTPUT_TOKENS;

/// The program that called, told by the API that it speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Program {
    Codex,
    Claude,
    Gemini,
}

/// What the model does, once a step has been put in the program's own tools.
enum Move {
    Text(String),
    Tool(String, Value),
}

impl Program {
    pub fn of(url: &str) -> Option<Self> {
        match url.split('?').next()? {
            "/v1/responses" => Some(Self::Codex),
            "/v1/messages" => Some(Self::Claude),
            path => path.ends_with(":streamGenerateContent").then_some(Self::Gemini),
        }
    }

    pub fn error(self, status: u16, mut error: Value) -> Value {
        if error["message"].is_null() && self != Self::Codex {
            error["message"] = "usage limit reached".into();
        }
        if self == Self::Gemini {
            error["code"] = status.into();
        }
        json!({"type": "error", "error": error})
    }

    /// The event stream that answers a request. `number` makes its ids unique.
    pub fn events(self, step: Step, request: &Value, number: usize) -> String {
        let id = format!("step_{number}");
        let events = match self {
            Self::Codex => codex(step, &id, number),
            Self::Claude => claude(claude_move(step, request), &id, request),
            Self::Gemini => gemini(gemini_move(step)),
        };
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) if self == Self::Claude => format!("event: {name}\ndata: {event}\n\n"),
            _ => format!("data: {event}\n\n"),
        };
        events.iter().map(frame).collect()
    }
}

fn codex(step: Step, id: &str, number: usize) -> Vec<Value> {
    let message = |text: String| {
        let content = json!([{"type": "output_text", "text": text}]);
        json!({"type": "message", "id": id, "role": "assistant", "content": content})
    };
    let function = |namespace: Option<String>, name: &str, arguments: Value| {
        json!({
            "type": "function_call", "call_id": id,
            "namespace": namespace, "name": name, "arguments": arguments.to_string(),
        })
    };
    let shell = |command: String| {
        let arguments = json!({"cmd": command, "yield_time_ms": 30_000});
        function(None, "exec_command", arguments)
    };
    let patch = |body: &str| {
        let input = format!("*** Begin Patch\n{}\n*** End Patch\n", body.trim_end());
        json!({"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": input})
    };
    let item = match step {
        Step::Say(text) => message(text),
        Step::Answer(value) => message(value.to_string()),
        Step::Shell(command) => shell(command),
        Step::Read(path) => shell(format!("cat '{path}'")),
        Step::Patch(body) => patch(&body),
        Step::Code(script) => {
            json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": script})
        }
        Step::Write(path, content) => {
            let lines = String::from_iter(content.lines().map(|line| format!("\n+{line}")));
            patch(&format!("*** Add File: {path}{lines}"))
        }
        Step::Tool(namespace, name, arguments) => function(namespace, &name, arguments),
        Step::Http(..) | Step::Hang => unreachable!("not an answer"),
    };
    let usage = json!({
        "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS,
        "total_tokens": TOKENS_PER_CALL,
    });
    let response = json!({"id": format!("response_{number}"), "usage": usage});
    vec![
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": response}),
    ]
}

fn claude_move(step: Step, request: &Value) -> Move {
    let tool = |name: &str, input| Move::Tool(name.to_owned(), input);
    let mut tools = request["tools"].as_array().into_iter().flatten();
    let answering = tools.find(|tool| tool["name"] == "StructuredOutput");
    match step {
        Step::Answer(mut value) if let Some(answering) = answering => {
            complete(&mut value, &answering["input_schema"]);
            tool("StructuredOutput", value)
        }
        Step::Shell(command) => tool("Bash", json!({"command": command})),
        Step::Read(path) => tool("Read", json!({"file_path": path})),
        Step::Write(path, content) => tool("Write", json!({"file_path": path, "content": content})),
        step => plain_move(step),
    }
}

/// Claude Code holds an answer to its schema, so what a script left out is given an empty value.
fn complete(value: &mut Value, schema: &Value) {
    for item in value.as_array_mut().into_iter().flatten() {
        complete(item, &schema["items"]);
    }
    for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
        if value.get(name).is_none() {
            value[name] = match schema["type"].as_str() {
                Some("array") => json!([]),
                Some("string") => json!(""),
                Some("integer" | "number") => json!(1),
                _ => Value::Null,
            };
        }
        complete(&mut value[name], schema);
    }
}

fn gemini_move(step: Step) -> Move {
    let tool = |name: &str, input| Move::Tool(name.to_owned(), input);
    match step {
        Step::Shell(command) => tool("run_shell_command", json!({"command": command})),
        Step::Read(path) => tool("read_file", json!({"file_path": path})),
        Step::Write(path, content) => {
            tool("write_file", json!({"file_path": path, "content": content}))
        }
        step => plain_move(step),
    }
}

fn plain_move(step: Step) -> Move {
    match step {
        Step::Say(text) => Move::Text(text),
        Step::Answer(value) => Move::Text(value.to_string()),
        Step::Tool(_, name, arguments) => Move::Tool(name, arguments),
        _ => panic!("only Codex takes a patch or code"),
    }
}

fn claude(action: Move, id: &str, request: &Value) -> Vec<Value> {
    let (block, delta, stop_reason) = match action {
        Move::Text(text) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Move::Tool(name, input) => (
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
    };
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "content": [],
        "model": request["model"], "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 0},
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({
            "type": "message_delta", "delta": {"stop_reason": stop_reason},
            "usage": {"output_tokens": OUTPUT_TOKENS},
        }),
        json!({"type": "message_stop"}),
    ]
}

fn gemini(action: Move) -> Vec<Value> {
    let part = match action {
        Move::Text(text) => json!({"text": text}),
        Move::Tool(name, args) => json!({"functionCall": {"name": name, "args": args}}),
    };
    vec![json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": TOKENS_PER_CALL,
        },
    })]
}
