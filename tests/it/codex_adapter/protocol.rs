//! The app-server protocol is labelled experimental, so our use of it is checked against Codex's
//! own schema. A filter around the real Codex supplies what it cannot be made to send.

use selfdex::agent::FailureKind;
use selfdex::sys::Cmd;
use serde_json::Value;

use super::*;
use crate::support::model::*;
use crate::support::netns::isolated;

/// The words that are read from each type, whether as fields or as values.
const READ: [(&str, &str); 25] = [
    ("Model", "model supportedReasoningEfforts"),
    ("ReasoningEffortOption", "reasoningEffort"),
    ("InitializeResponse", "codexHome"),
    ("ConfigReadResponse", "config"),
    ("GetAccountResponse", "account requiresOpenaiAuth"),
    ("CommandExecResponse", "exitCode stderr"),
    ("HookMetadata", "key source enabled currentHash trustStatus"),
    ("HookSource", "sessionFlags"),
    ("HookTrustStatus", "trusted"),
    ("ThreadStartResponse", OPENED),
    ("ThreadResumeResponse", OPENED),
    ("Thread", "id agentRole"),
    ("SandboxPolicy", "readOnly workspaceWrite writableRoots networkAccess excludeSlashTmp"),
    (
        "ServerNotification",
        "turn/started turn/completed item/started item/completed thread/tokenUsage/updated \
        model/rerouted",
    ),
    (
        "ServerRequest",
        "item/commandExecution/requestApproval item/fileChange/requestApproval \
        item/permissions/requestApproval item/tool/requestUserInput mcpServer/elicitation/request",
    ),
    (
        "ThreadItem",
        "agentMessage text reasoning commandExecution command fileChange changes webSearch query \
        subAgentActivity agentThreadId agentPath collabAgentToolCall receiverThreadIds prompt \
        phase delivery",
    ),
    ("MessagePhase", "commentary"),
    ("ModelReroutedNotification", "threadId toModel"),
    ("FileUpdateChange", "path"),
    ("ThreadTokenUsage", "total last"),
    ("TokenUsageBreakdown", "totalTokens"),
    ("Turn", "status error"),
    ("TurnStatus", "completed interrupted"),
    ("TurnError", "message additionalDetails codexErrorInfo"),
    (
        "CodexErrorInfo",
        "unauthorized sandboxError usageLimitExceeded rateLimitExceeded \
        apiKeySpendLimitExceeded projectSpendLimitExceeded organizationSpendLimitExceeded \
        httpConnectionFailed responseStreamConnectionFailed responseStreamDisconnected \
        responseTooManyFailedAttempts httpStatusCode",
    ),
];
const OPENED: &str = "thread model cwd approvalPolicy approvalsReviewer sandbox";

/// Copies what Selfdex sends to `~/sent`, and edits what Codex sends with a `sed` script.
fn filter(bench: &mut Bench, sed: &str) {
    let real = codex::bin_dir().join("codex");
    bench.put("home/filter.sed", sed);
    let pipeline = format!("tee -a ~/sent | '{}' \"$@\" | sed -u -f ~/filter.sed", real.display());
    bench.install("codex", &pipeline);
}

fn sent(bench: &Bench) -> Vec<Value> {
    let lines = read(bench.path("home/sent"));
    Vec::from_iter(lines.lines().map(|line| line.parse().unwrap()))
}

fn schema(bench: &Bench) -> Value {
    let generate = Cmd::new(codex::bin_dir().join("codex"), bench.root.path(), &bench.env).args([
        "app-server",
        "generate-json-schema",
        "--out",
        "schema",
    ]);
    assert!(generate.output().unwrap().exit.success());
    let bundle = read(bench.path("schema/codex_app_server_protocol.schemas.json"));
    bundle.parse().unwrap()
}

#[test]
fn every_method_and_field_that_is_sent_is_in_the_schema() {
    isolated(|| {
        let mut bench = Bench::new();
        filter(&mut bench, "");
        agent::preflight(&bench.agent, &bench.env, &bench.stop).unwrap();
        bench.resume = Some("no such thread".into());
        let delegate = [spawn("explorer", "look"), wait(), say("done")];
        bench.model.worker(delegate).subagent([say("seen")]);
        bench.answer();

        let schema = schema(&bench);
        let known = schema["definitions"]["ClientRequest"]["oneOf"].as_array();
        let mut methods = std::collections::BTreeSet::new();
        for request in sent(&bench).iter().filter(|message| message["id"].is_number()) {
            let method = &request["method"];
            let definition = (known.unwrap().iter().map(|variant| &variant["properties"]))
                .find(|properties| properties["method"]["enum"][0] == *method)
                .unwrap_or_else(|| panic!("{method} is gone"));
            let params = definition["params"]["$ref"].as_str().unwrap();
            let fields = &schema.pointer(&params[1..]).unwrap()["properties"];
            for field in request["params"].as_object().unwrap().keys() {
                assert!(fields.get(field).is_some(), "{method} has no {field}");
            }
            methods.insert(method.to_string());
        }
        assert_eq!(methods.len(), 9, "{methods:?}");
    });
}

#[test]
fn every_field_that_is_read_is_in_the_schema() {
    isolated(|| {
        let types = &schema(&Bench::new())["definitions"];
        for (name, words) in READ {
            let definition = types["v2"].get(name).unwrap_or(&types[name]).to_string();
            for word in words.split_whitespace() {
                assert!(definition.contains(&format!("\"{word}\"")), "{name} has no {word}");
            }
        }
    });
}

#[test]
fn codex_knows_every_setting_that_it_is_given() {
    isolated(|| {
        let mut bench = Bench::new();
        let received = bench.path("received");
        filter(&mut bench, &format!("w {}", received.display()));
        bench.model.worker([say("done")]);
        bench.answer();

        let received = read(received);
        assert_contains(&received, "turn/completed");
        let complaint =
            |line: &&str| line.contains("unrecognized") || line.contains("deprecationNotice");
        assert_eq!(received.lines().find(complaint), None);
    });
}

#[test]
fn every_request_from_codex_gets_a_no() {
    isolated(|| {
        let mut bench = Bench::new();
        let requests = r#"/"method":"thread\/started"/ {
            a {"id":0,"method":"item/commandExecution/requestApproval","params":{}}
            a {"id":"later","method":"not/invented/yet"}
            a a line that is not JSON
        }"#;
        filter(&mut bench, requests);
        bench.model.worker([say("done")]);

        assert_eq!(bench.answer(), "done");

        let mut replies = sent(&bench);
        replies.retain(|message| message["method"].is_null());
        assert_eq!(replies[0]["id"], 0);
        assert_eq!(replies[0]["result"]["decision"], "decline");
        assert_eq!(replies[1]["id"], "later");
        assert_eq!(replies[1]["error"]["code"], -32601);
    });
}

#[test]
fn a_thread_on_other_terms_is_never_prompted() {
    isolated(|| {
        let mut bench = Bench::new();
        filter(&mut bench, "s/workspaceWrite/dangerFullAccess/");

        assert_eq!(bench.failure().kind, FailureKind::Sandbox);
        assert!(bench.model.calls().is_empty());
    });
}

#[test]
fn an_interrupted_turn_has_no_answer() {
    isolated(|| {
        let mut bench = Bench::new();
        filter(&mut bench, r#"s/"status":"completed"/"status":"interrupted"/"#);
        bench.model.worker([done("All of it.")]);

        assert_contains(&bench.failure().message, "interrupted");
    });
}

#[test]
fn a_crash_and_an_endless_line_are_failures() {
    for (script, words) in [
        ("echo out of memory >&2; exit 7", "exit status 7\nout of memory"),
        ("exec cat /dev/zero", "over 64 MiB"),
    ] {
        let mut bench = Bench::new();
        bench.install("codex", script);
        assert_contains(&bench.failure().message, words);
    }
}

#[test]
fn an_aside_is_not_the_answer_and_a_rerouted_turn_names_its_real_model() {
    isolated(|| {
        let mut bench = Bench::new();
        let aside = |mark| format!(r#""item":{{"type":"agentMessage","text":"aside",{mark}}}"#);
        let before_the_end = [
            ("item/completed", aside(r#""phase":"commentary""#)),
            ("item/completed", aside(r#""delivery":"async""#)),
            ("model/rerouted", r#""toModel":"stand-in""#.to_owned()),
        ]
        .map(|(method, fields)| {
            let message = format!(r#"{{"method":"{method}","params":{{\1,{fields}}}}}"#);
            format!(r#"h; s|.*\("threadId":"[^"]*"\).*|{message}|p; g"#)
        })
        .join("\n");
        filter(&mut bench, &format!("/\"turn\\/completed\"/ {{\n{before_the_end}\n}}"));
        bench.model.worker([say("done")]);

        let (turn, _) = bench.watched_turn();

        assert_eq!(turn.usage.model.as_deref(), Some("stand-in"));
        assert_eq!(turn.answer.unwrap(), "done");
    });
}

#[test]
fn a_failure_keeps_its_details() {
    isolated(|| {
        let mut bench = Bench::new();
        filter(&mut bench, r#"s/"additionalDetails":null/"additionalDetails":"in full"/"#);
        bench.model.worker([http(400, "in short")]);

        let message = bench.failure().message;

        assert_contains(&message, "in short");
        assert_contains(&message, "in full");
    });
}

#[test]
fn a_thread_needs_no_field_outside_the_stable_schema() {
    isolated(|| {
        let mut bench = Bench::new();
        filter(&mut bench, "s/activePermissionProfile/renamed/");
        bench.model.worker([say("done")]);
        assert_eq!(bench.answer(), "done");
    });
}
