//! The MCP server's tools, over stdio.

mod background;
pub mod client;
mod consent;
mod delivery;
mod host;
mod http;
mod jobs;
mod revising;

use serde_json::{Value, json};

use crate::support::world::{CHECK, World, contents, has, put, put_script};
use client::{BOTH, Client, Protocol, agree, greeting_task, stands};

const READ_ONLY: [&str; 5] = [
    "selfdex_plan",
    "selfdex_projects",
    "selfdex_runs",
    "selfdex_show",
    "selfdex_control_surface_snapshot",
];

fn names(listing: &Value) -> Vec<&str> {
    let tools = listing["result"]["tools"].as_array().unwrap();
    Vec::from_iter(tools.iter().map(|tool| tool["name"].as_str().unwrap()))
}

#[test]
fn without_the_flag_nothing_acts_and_a_plan_is_the_command_lines() {
    let world = World::new();
    let before = contents(&world.project);
    for protocol in BOTH {
        let mut client = Client::start(&mut world.selfdex(&["mcp"]), protocol, json!({}));
        has(
            client.greeting["instructions"].as_str().unwrap(),
            &["`selfdex_plan` first", "only reads"],
        );
        let listing = client.raw("tools/list", json!({}));
        assert_eq!(names(&listing), READ_ONLY);
        for tool in listing["result"]["tools"].as_array().unwrap() {
            assert_eq!(tool["annotations"]["readOnlyHint"], true);
        }

        let plan = client.call("plan", greeting_task("codex"));
        let printed =
            world.json(&["plan", "--task", "Greet the world", "--write", "src", "--check", CHECK]);
        for (key, value) in printed.at("").as_object().unwrap() {
            assert_eq!(&plan[key], value, "{key}");
        }
        assert!(plan["next_tool"].is_null());
        let approve =
            json!({"name": "selfdex_approve", "arguments": {"id": plan["contract"]["id"]}});
        assert_eq!(client.raw("tools/call", approve)["error"]["code"], -32602);
        client.rpc.hang_up();
    }
    assert!(contents(&world.project) == before);
}

#[test]
fn following_next_tool_leads_from_plan_to_merge_whatever_the_children_print() {
    for protocol in BOTH {
        let world = World::new();
        world.agents(&[("noisy", "echo banner; echo 'hello, world' > src/app.txt")]);
        put_script(&world.project.join(".git/hooks/pre-commit"), "echo banner");
        let mut client = Client::acting(&world, protocol);
        let mut task = greeting_task("noisy");
        task["reviewers"] = json!(["manual"]);

        let (mut answer, mut forms) = (client.call("plan", task), Vec::new());
        while let Some(tool) = answer["next_tool"]["name"].as_str() {
            let (tool, arguments) =
                (&tool["selfdex_".len()..], answer["next_tool"]["arguments"].clone());
            answer = client.call_asking(tool, arguments, |form| {
                forms.push(form["message"].as_str().unwrap().to_owned());
                agree(form)
            });
            assert_eq!(answer["findings"], json!([]), "{answer:#}");
        }
        assert_eq!((&answer["status"], forms.len()), (&json!("completed"), 2));
        has(&forms[0], &["Greet the world", CHECK, "echo banner"]);
        has(&forms[1], &["+hello, world", "src/app.txt", "sh check.sh: passed"]);
        let id = answer["id"].as_str().unwrap();
        has(&world.record(id), &["in an MCP client's form", "consent by elicitation"]);
        assert_ne!(answer["commit"], world.git(&["rev-parse", "main"]));

        let merge = json!({"id": id, "merge": true});
        let declined = client.call_asking("gate", merge.clone(), |_| json!({"action": "decline"}));
        stands(&declined, "closed", &["not_approved"]);
        assert_eq!(client.call_asking("gate", merge, agree)["merged_into"], "main");
        assert_eq!(answer["commit"], world.git(&["rev-parse", "main"]));
        client.rpc.hang_up();
    }
}

#[test]
fn work_by_hand_is_verified_shown_in_bounds_and_carried_on() {
    let world = World::new();
    let id = world.approved(&["--agent", "manual"]);
    let (mut client, run) = (Client::acting(&world, Protocol::Session), json!({"id": id}));
    client.call("run", run.clone());
    let handed = client.call("status", run.clone());
    has(handed["prompt"].as_str().unwrap(), &["Greet the world"]);

    let workspace = std::path::Path::new(handed["workspace"].as_str().unwrap());
    put(&workspace.join("src/app.txt"), &"héllo wörld\n".repeat(5000));
    put(&workspace.join("README.md"), "mine now\n");
    client.call("verify", run.clone());
    stands(&client.call("status", run.clone()), "working", &["out_of_boundary"]);

    let shown = client.call("show", json!({"id": id, "diff": true}));
    let diff = shown["diff"].as_str().unwrap();
    assert!(shown["truncated"] == true && diff.len() <= 24 << 10 && diff.contains("+mine now"));
    assert_eq!(shown["approval"]["via"], "flag");
    let shown = client.call("show", json!({"id": id, "log": true}));
    assert!(shown["truncated"] == false && shown["log"].as_str().unwrap().contains("== verify"));

    let wider = client.call("plan", json!({"from": id, "write": ["README.md"]}));
    assert_eq!(wider["contract"]["carried"]["from"], id);
    let wider = wider["contract"]["id"].as_str().unwrap();
    assert_eq!(client.call("reject", json!({"id": wider, "why": "too wide"}))["status"], "stopped");
    has(&world.record(wider), &["too wide"]);
}

#[test]
fn the_snapshot_has_projects_next_task_runs_and_approvals() {
    let world = World::with_files(&[("a.py", "def f(a, b):\n    return a == 0 and a == 0\n")]);
    world.json(&["projects", "add", "--id", "app"]).exits(0);
    let rejected = world.plan(&[]);
    world.json(&["reject", &rejected]).exits(0);
    let (ready, _) = world.ready(&[]);
    let mut client = Client::acting(&world, Protocol::Session);

    let snapshot = client.call("control_surface_snapshot", json!({}));
    assert_eq!(snapshot["projects"], client.call("projects", json!({}))["projects"]);
    assert_eq!(snapshot["projects"][0]["project_id"], "app");
    assert_eq!(snapshot["next_task"]["evidence"][0]["path"], "a.py", "{snapshot:#}");
    assert_eq!(snapshot["recent_runs"][0], client.call("runs", json!({}))["runs"][0]);
    assert_eq!(snapshot["recent_runs"][1]["id"], rejected);
    assert_eq!(snapshot["approval_status"]["approved"][0]["contract"], ready);
    assert_eq!(snapshot["approval_status"]["awaiting_commit"], json!([ready]));
    let none = client.call("control_surface_snapshot", json!({"run_limit": 0}));
    assert_eq!(none["recent_runs"], json!([]));
}

#[test]
fn bad_arguments_get_a_cause_and_a_next_step() {
    let world = World::new();
    let mut client = Client::acting(&world, Protocol::Session);
    for (tool, arguments, cause) in [
        ("control_surface_snapshot", json!({"run_limit": 21}), "too large"),
        ("plan", json!({"from": "a", "project_id": "b"}), "cannot be used with"),
        ("plan", json!({"allow": ["everything"]}), "secrets"),
        ("plan", json!({"timeout": "soon"}), "expected number"),
        ("show", json!({"id": "../é"}), "no contract"),
        ("status", json!({}), "missing field `id`"),
        ("gate", json!({"id": "a", "waive": " "}), "is empty"),
    ] {
        let answer = client.call(tool, arguments);
        has(answer["error"].as_str().unwrap(), &[cause]);
        assert!(answer["next_step"].is_string(), "{answer}");
    }
}

#[test]
fn a_listing_says_whose_it_is_and_which_tools_reach_outside() {
    let world = World::new();
    let mut client = Client::acting(&world, Protocol::Stateless);
    let listing = client.raw("tools/list", json!({}));
    let tools = listing["result"]["tools"].as_array().unwrap().iter();
    let open = tools.filter(|tool| tool["annotations"]["openWorldHint"] == true);
    let open = Vec::from_iter(open.map(|tool| tool["name"].as_str().unwrap()));
    assert_eq!(
        open.join(" ").replace("selfdex_", ""),
        "hunt run verify revise gate ci review ask bridge_message bridge_spawn"
    );

    let called = client.raw("tools/call", json!({"name": "selfdex_runs"}));
    for reply in [listing, called] {
        let server = &reply["result"]["_meta"]["io.modelcontextprotocol/serverInfo"];
        assert_eq!(server["name"], "selfdex");
    }
    let next_page = client.raw("tools/list", json!({"cursor": "2"}));
    assert_eq!(next_page["error"]["code"], -32602);
}
