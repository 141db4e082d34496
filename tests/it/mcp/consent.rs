//! Only the phrase that a person typed, for the question they were shown, grants anything.

use serde_json::{Value, json};

use super::client::{BOTH, Client, Protocol, agree, phrase, stands, typing};
use crate::support::world::{World, has, put, put_script};

#[test]
fn only_the_whole_phrase_approves() {
    for protocol in BOTH {
        let world = World::new();
        let id = world.plan(&["--allow", "dependencies"]);
        let (mut client, run) = (Client::acting(&world, protocol), json!({"id": id}));
        let right = format!("approve {} dependencies", &id[..8]);
        for answer in [
            json!({"action": "accept"}),
            json!({"action": "accept", "content": {}}),
            json!({"action": "accept", "content": {"confirmation": true}}),
            json!({"action": "decline", "content": {"confirmation": right}}),
            json!({"action": "cancel", "content": {"confirmation": right}}),
            json!({}),
            typing(""),
            typing("yes"),
            typing(&format!("approve {}", &id[..8])),
            typing("approve 00000000 dependencies"),
        ] {
            let refused = client.call_asking("approve", run.clone(), |_| answer.clone());
            stands(&refused, "planned", &["not_approved"]);
            assert_eq!(
                refused["next"],
                format!("selfdex approve {} --allow dependencies", &id[..12])
            );
            assert!(refused["next_tool"].is_null() && !refused.to_string().contains(&right));
        }
        assert!(
            client.call("approve", json!({"id": id, "confirmation": right}))["error"].is_string()
        );
        for tool in ["run", "verify", "gate"] {
            stands(&client.call(tool, run.clone()), "planned", &["not_approved"]);
        }
        assert!(!world.home().join("journals").exists());

        let approved = client.call_asking("approve", run.clone(), |form| {
            let schema = &form["requestedSchema"];
            assert_eq!(schema["required"], json!(["confirmation"]));
            assert!(schema["properties"]["confirmation"]["default"].is_null());
            has(form["message"].as_str().unwrap(), &["opens dependencies"]);
            typing(&format!(" {} ", right.to_uppercase()))
        });
        stands(&approved, "approved", &[]);
        stands(&client.call("approve", run), "approved", &[]);
    }
}

#[test]
fn a_client_that_cannot_ask_or_is_an_agents_child_gets_the_terminal_command() {
    let world = World::new();
    let (planned, (ready, _)) = (world.plan(&[]), world.ready(&[]));
    for (capabilities, thread) in [
        (json!({}), ""),
        (json!({"elicitation": {"url": {}}}), ""),
        (json!({"elicitation": {"form": {}}}), "a-thread"),
    ] {
        for protocol in BOTH {
            let mut server = world.selfdex(&["mcp", "--actions"]);
            let mut client = Client::start(
                server.env("CODEX_THREAD_ID", thread),
                protocol,
                capabilities.clone(),
            );
            stands(&client.call("approve", json!({"id": planned})), "planned", &["not_approved"]);
            let gate = client
                .call("gate", json!({"id": ready, "message": "fix: $(greet)", "merge": true}));
            stands(&gate, "ready", &["not_approved"]);
            assert_eq!(
                gate["next"],
                format!("selfdex gate {} --message='fix: $(greet)' --merge", &ready[..12])
            );
        }
    }
}

/// Asks, and returns what a retry with the right answer adds to the call.
fn answered(client: &mut Client, tool: &str, arguments: &Value) -> Value {
    let asked = client.raw("tools/call", json!({"name": tool, "arguments": arguments}));
    let form = &asked["result"]["inputRequests"]["consent"]["params"];
    json!({"requestState": asked["result"]["requestState"], "inputResponses": {"consent": agree(form)}})
}

fn retry(client: &mut Client, tool: &str, arguments: &Value, mut answer: Value) -> Value {
    (answer["name"], answer["arguments"]) = (tool.into(), arguments.clone());
    client.raw("tools/call", answer)["result"]["structuredContent"].take()
}

#[test]
fn request_state_works_once_for_its_own_question_on_its_own_server() {
    const APPROVE: &str = "selfdex_approve";
    let world = World::new();
    let (run, other) =
        (json!({"id": world.plan(&[])}), json!({"id": world.plan(&["--task", "Wave"])}));
    let client = &mut Client::acting(&world, Protocol::Stateless);

    let good = answered(client, APPROVE, &run);
    let elsewhere = answered(&mut Client::acting(&world, Protocol::Stateless), APPROVE, &run);
    let mut borrowed = answered(client, APPROVE, &other);
    borrowed["inputResponses"] = good["inputResponses"].clone();
    for forged in [
        json!({"inputResponses": good["inputResponses"]}),
        json!({"inputResponses": good["inputResponses"], "requestState": "0".repeat(64)}),
        elsewhere,
        borrowed,
    ] {
        stands(&retry(client, APPROVE, &run, forged), "planned", &["not_approved"]);
    }

    let declined = answered(client, APPROVE, &run);
    let mut no = declined.clone();
    no["inputResponses"]["consent"] = json!({"action": "decline"});
    for answer in [no, declined] {
        stands(&retry(client, APPROVE, &run, answer), "planned", &["not_approved"]);
    }

    let spare = answered(client, APPROVE, &run);
    stands(&retry(client, APPROVE, &run, good.clone()), "approved", &[]);
    client.call("cancel", run.clone());
    for replayed in [good, spare] {
        stands(&retry(client, APPROVE, &run, replayed), "closed", &["not_approved"]);
    }
}

#[test]
fn the_gates_answer_does_not_cover_other_arguments() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let client = &mut Client::acting(&world, Protocol::Stateless);
    for changed in [json!({"id": id, "merge": true}), json!({"id": id, "message": "fix: other"})] {
        let answer = answered(client, "selfdex_gate", &json!({"id": id}));
        stands(&retry(client, "selfdex_gate", &changed, answer), "ready", &["not_approved"]);
    }
}

#[test]
fn a_tree_that_changes_while_the_person_reads_is_not_committed() {
    for protocol in BOTH {
        let world = World::new();
        let (id, workspace) = world.ready(&[]);
        let (mut client, run, mut old) =
            (Client::acting(&world, protocol), json!({"id": id}), Value::Null);
        let swapped = client.call_asking("gate", run.clone(), |form| {
            put(&workspace.join("src/app.txt"), "hello, moon\n");
            world.json(&["verify", &id]).is(0, "ready", "open");
            old = agree(form);
            old.clone()
        });
        stands(&swapped, "ready", &["not_approved"]);
        stands(
            &client.call_asking("gate", run.clone(), |_| old.clone()),
            "ready",
            &["not_approved"],
        );
        stands(&client.call_asking("gate", run, agree), "closed", &[]);
    }
}

#[test]
fn a_reformatted_tree_is_asked_about_again_and_a_waiver_is_named() {
    for protocol in BOTH {
        let world = World::new();
        let review = json!({"verdict": "needs-attention", "summary": "No.", "findings": [{"severity": "high", "title": "Rude"}]});
        world.agents(&[("critic", &format!("echo '{review}'"))]);
        let (id, workspace) = world.by_hand(&["--reviewer", "critic"]);
        put(&workspace.join("src/app.txt"), "hello,   world\n");
        world.json(&["verify", &id]).exits(1);
        put_script(
            &world.project.join(".git/hooks/pre-commit"),
            "echo 'hello, world' > src/app.txt",
        );

        let (mut client, mut phrases) = (Client::acting(&world, protocol), Vec::new());
        stands(&client.call("gate", json!({"id": id})), "working", &["review_failed"]);
        let done = client.call_asking("gate", json!({"id": id, "waive": "It is polite"}), |form| {
            has(form["message"].as_str().unwrap(), &["Rude", "It is polite"]);
            phrases.push(phrase(form).to_owned());
            agree(form)
        });
        stands(&done, "closed", &[]);
        assert!(
            phrases.len() == 2
                && phrases[0] != phrases[1]
                && phrases[1].starts_with("commit waive ")
        );
    }
}

#[test]
fn an_answer_after_the_call_was_cancelled_grants_nothing_and_an_open_form_holds_nothing_up() {
    let world = World::new();
    let id = world.plan(&[]);
    let mut client = Client::acting(&world, Protocol::Session);
    let approve = json!({"name": "selfdex_approve", "arguments": {"id": id}});
    let call = client.rpc.request("tools/call", approve.clone());
    let form = client.rpc.read();
    client.rpc.send(json!({"method": "notifications/cancelled", "params": {"requestId": call}}));
    let withdrawal = client.rpc.read();
    assert_eq!(withdrawal["method"], "notifications/cancelled");
    assert_eq!(withdrawal["params"]["requestId"], form["id"]);
    client.rpc.send(json!({"id": form["id"], "result": agree(&form["params"])}));

    client.rpc.request("tools/call", approve);
    while client.rpc.read()["method"] != "elicitation/create" {}
    client.rpc.hang_up();
    world.json(&["status", &id]).is(0, "planned", "open");
}

#[test]
fn a_retry_without_the_answer_is_asked_again() {
    let world = World::new();
    let mut call = json!({"name": "selfdex_approve", "arguments": {"id": world.plan(&[])}});
    let mut client = Client::acting(&world, Protocol::Stateless);
    let first = client.raw("tools/call", call.clone())["result"].take();

    call["requestState"] = first["requestState"].clone();
    let second = client.raw("tools/call", call)["result"].take();

    assert_eq!(second["resultType"], "input_required");
    assert_eq!(second["inputRequests"], first["inputRequests"]);
    assert_ne!(second["requestState"], first["requestState"]);
}
