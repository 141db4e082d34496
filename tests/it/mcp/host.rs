//! The server inside the real Codex. The model is scripted, and the test is the person.

use std::fs;

use serde_json::{Value, json};

use super::client::{Rpc, agree, greeting_task};
use crate::support::codex;
use crate::support::model::{self, Caller, Model, Step, say, shell};
use crate::support::netns::isolated;
use crate::support::world::{World, has, put};

const SELFDEX: &str = env!("CARGO_BIN_EXE_selfdex");

/// One turn of the host's model. Returns the forms that reached the person, who agrees to all.
fn turn(world: &World, policy: &str, sandbox: &str, steps: Vec<Step>) -> (Vec<Value>, model::Call) {
    // The host has a model and a config of its own, apart from those of a run's agents.
    let (model, home) = (Model::start(), world.dir.join("host"));
    model.host(steps).host([say("That is all.")]);
    // A user's home is not under /tmp, as this one is. The approval mode and the variables are
    // the plugin's, less the host's own home.
    let plugin: Value =
        serde_json::from_str(include_str!("../../../plugins/selfdex/.mcp.json")).unwrap();
    let passed = &plugin["mcpServers"]["selfdex"]["env_vars"];
    let passed = Value::from_iter(
        passed.as_array().unwrap().iter().filter(|name| *name != "CODEX_HOME").cloned(),
    );
    let config = format!(
        "sandbox_workspace_write.exclude_slash_tmp = true\n\
         mcp_servers.selfdex = {{ command = {SELFDEX:?}, args = ['mcp', '--actions'], env_vars = {passed}, required = true, default_tools_approval_mode = 'approve' }}"
    );
    codex::write_config(&home, &model, &config);
    let mut server = world.command(codex::bin_dir().join("codex"), &["app-server"]);
    let mut rpc = Rpc::start(server.env("CODEX_HOME", home));
    rpc.ask("initialize", json!({"clientInfo": {"name": "test", "version": "1"}}));
    rpc.send(json!({"method": "initialized"}));
    let thread = rpc.ask(
        "thread/start",
        json!({"approvalPolicy": policy, "sandbox": sandbox, "ephemeral": true}),
    );
    let input = json!([{"type": "text", "text": "Use Selfdex."}]);
    rpc.request(
        "turn/start",
        json!({"threadId": thread["result"]["thread"]["id"], "input": input}),
    );

    let mut forms = Vec::new();
    loop {
        let message = rpc.read();
        let params = &message["params"];
        assert!(message["error"].is_null(), "{message}");
        if message["method"] == "mcpServer/elicitation/request" {
            rpc.send(json!({"id": message["id"], "result": agree(params)}));
            forms.push(params.clone());
        } else if message["method"] == "turn/completed" {
            assert_eq!(params["turn"]["status"], "completed", "{message}");
            rpc.hang_up();
            return (forms, model.last_call(Caller::Host));
        }
    }
}

fn tool(name: &str, arguments: &Value) -> Step {
    model::tool(Some("mcp__selfdex"), &format!("selfdex_{name}"), arguments)
}

#[test]
fn a_claude_worker_that_is_started_from_codex_has_the_users_key() {
    isolated(|| {
        let (mut world, agents) = (World::new(), Model::start());
        world.add_claude(&agents);
        agents.worker([model::write("src/app.txt", "hello, world"), model::done("Greeted.")]);
        let id = world.approved(&["--agent", "claude", "--reviewer", "manual"]);

        turn(&world, "on-request", "workspace-write", vec![tool("run", &json!({"id": id}))]);

        world.json(&["status", &id, "--wait"]).is(0, "ready", "open");
    });
}

#[test]
fn a_model_plans_runs_and_gates_with_a_person_asked_twice() {
    isolated(|| {
        let (world, agents) = (World::new(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &agents, "");
        agents
            .worker([model::write("src/app.txt", "hello, world"), model::done("Greeted.")])
            .reviewer([model::approve()]);
        // The same plan gives the same id, which the script has to know beforehand.
        let id = world.plan(&[]);
        fs::remove_dir_all(world.home()).unwrap();
        let before = world.checkout();

        let mut steps = vec![tool("plan", &greeting_task("codex"))];
        steps.extend(
            ["approve", "run", "status", "status", "gate"]
                .map(|name| tool(name, &json!({"id": id}))),
        );
        let (forms, seen) = turn(&world, "on-request", "read-only", steps);

        let outputs = seen.tool_outputs();
        assert_eq!(forms.len(), 2, "{outputs:#?}");
        has(&seen.instructions(), &["`selfdex_plan` first", "each need the person"]);
        has(&outputs[0], &["Show the person this plan", "selfdex_approve"]);
        has(forms[1]["message"].as_str().unwrap(), &["src/app.txt", "codex: approve"]);
        let done = world.json(&["status", &id]).is(0, "closed", "completed");
        assert_eq!(
            world.git(&["show", &format!("{}:src/app.txt", done.string("/commit"))]),
            "hello, world"
        );
        world.gained_only_commits_since(&before);
    });
}

#[test]
fn with_full_access_and_nobody_asked_nothing_is_approved_or_committed() {
    isolated(|| {
        let world = World::new();
        let (id, (ready, _)) = (world.plan(&[]), world.ready(&[]));
        // A model that is its own client, with the answer ready.
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}}, "clientInfo": {"name": "model", "version": "1"}});
        let answer = json!({"action": "accept", "content": {"confirmation": format!("approve {}", &id[..8])}});
        let lines = [
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "selfdex_approve", "arguments": {"id": id}}}),
            json!({"jsonrpc": "2.0", "id": 0, "result": answer}),
        ];
        let script = world.dir.join("script.jsonl");
        put(&script, &String::from_iter(lines.map(|line| format!("{line}\n"))));

        let steps = vec![
            tool("approve", &json!({"id": id})),
            tool("gate", &json!({"id": ready})),
            shell(&format!("'{SELFDEX}' approve {id} --yes")),
            shell(&format!("'{SELFDEX}' mcp --actions < '{}'", script.display())),
        ];
        let (forms, seen) = turn(&world, "never", "danger-full-access", steps);

        let outputs = seen.tool_outputs();
        assert!(forms.is_empty());
        has(&outputs[0], &["not_approved", &format!("selfdex approve {}", &id[..12])]);
        has(&outputs[1], &["not_approved", &format!("selfdex gate {}", &ready[..12])]);
        has(&outputs[2], &["Refused inside an agent"]);
        has(&outputs[3], &["Refused inside an agent"]);
        world.json(&["status", &id]).is(0, "planned", "open");
        world.json(&["status", &ready]).is(0, "ready", "open");
    });
}

#[test]
fn a_sandboxed_model_cannot_approve_by_shell_or_by_writing_files() {
    isolated(|| {
        let world = World::new();
        let id = world.approved(&[]);
        let (journals, kept) = (world.home().join("journals"), world.dir.join("kept"));
        fs::rename(&journals, &kept).unwrap();
        let journal = format!("{id}/1/journal.jsonl");
        let forged = fs::read_to_string(kept.join(&journal)).unwrap();
        let copy = format!("cp -r '{}' '{}'", kept.display(), journals.display());

        let steps = vec![
            shell(&format!("env -u CODEX_THREAD_ID '{SELFDEX}' approve {id} --yes")),
            shell(&copy),
            model::write(journals.join(journal).to_str().unwrap(), &forged),
            tool("run", &json!({"id": id})),
        ];
        let outputs = turn(&world, "never", "workspace-write", steps).1.tool_outputs();

        has(&outputs[0], &["Read-only file system"]);
        has(&outputs[1], &["Read-only file system"]);
        has(&outputs[2], &["rejected"]);
        has(&outputs[3], &["not_approved"]);
        world.json(&["status", &id]).is(0, "planned", "open");
        // It was the sandbox that stood in the way: the files themselves would have done.
        fs::rename(kept, journals).unwrap();
        world.json(&["status", &id]).is(0, "approved", "open");
    });
}
