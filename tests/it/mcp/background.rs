//! Runs that go on without whoever started them.

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;

use super::client::{Client, Protocol, stands};
use crate::support::world::{World, eventually, has, put};

/// An approved run whose agent edits nothing until `src/go` appears in its workspace.
fn held_back(world: &World) -> String {
    let script = "for _ in $(seq 1800); do test -e src/go && exit; sleep 0.05; done; exit 1";
    world.agents(&[("patient", script)]);
    world.approved(&["--agent", "patient", "--reviewer", "manual"])
}

fn release(world: &World, id: &str) {
    let status = || world.json(&["status", id]);
    eventually("a workspace", || status().at("/workspace").is_string());
    put(format!("{}/src/go", status().string("/workspace")).as_ref(), "go\n");
}

#[test]
fn a_run_outlives_the_servers_process_group() {
    let world = World::new();
    let id = held_back(&world);
    let (mut client, run) = (Client::acting(&world, Protocol::Session), json!({"id": id}));
    for _ in 0..2 {
        stands(&client.call("run", run.clone()), "working", &[]);
    }
    let waited = client.call("status", json!({"id": id, "wait_seconds": 1}));
    assert_eq!(waited["next_tool"]["name"], "selfdex_status");

    kill_process_group(Pid::from_child(&client.rpc.child), Signal::KILL).unwrap();
    client.rpc.child.wait().unwrap();
    release(&world, &id);
    world.json(&["status", &id, "--wait"]).is(0, "ready", "open");
    world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
}

#[test]
fn cancel_ends_a_background_run_and_its_approval() {
    let world = World::new();
    let id = held_back(&world);
    world.json(&["run", &id, "--background"]).is(0, "working", "open");
    world.json(&["resume", &id, "--background"]).exits(2).mentions("busy");
    let (mut client, run) = (Client::acting(&world, Protocol::Session), json!({"id": id}));
    assert_eq!(client.call("cancel", run.clone())["status"], "stopped");
    stands(&client.call("run", run), "closed", &["not_approved"]);
}

#[test]
fn a_failed_preflight_is_the_callers_error_and_keeps_the_approval() {
    let world = World::new();
    put(&world.home().join("config.toml"), "[agents.gone]\ncommand = ['no-such-agent']\n");
    let flags = ["--agent", "gone", "--reviewer", "manual"];
    world.json(&["run", &world.plan(&flags), "--background"]).is(3, "planned", "open");
    let id = world.approved(&flags);
    let printed = world.json(&["run", &id, "--background"]).exits(2);
    assert_eq!(printed.at(""), world.json(&["run", &id]).at(""));
    let answer = Client::acting(&world, Protocol::Session).call("run", json!({"id": id}));
    has(answer["error"].as_str().unwrap(), &["no-such-agent"]);
    world.json(&["status", &id]).is(0, "approved", "open");
}

#[test]
fn waiting_after_a_resume_never_finds_the_old_block() {
    let world = World::new();
    world.agents(&[("second", "test -e src/tried || { echo 1 > src/tried; exit 1; }")]);
    let id = world.approved(&["--agent", "second", "--reviewer", "manual"]);
    world.json(&["run", &id, "--background"]);
    world.json(&["status", &id, "--wait"]).is(1, "working", "blocked");
    world.json(&["resume", &id, "--background"]).exits(0);
    world.json(&["status", &id, "--wait"]).is(0, "ready", "open");
}

#[test]
fn an_error_in_the_background_is_shown_with_the_run() {
    let world = World::new();
    let id = held_back(&world);
    world.json(&["run", &id, "--background"]).exits(0);
    // No snapshot can be kept below a file of this name.
    let store = selfdex::sys::fs::list(&world.home().join("stores")).unwrap().remove(0);
    std::fs::write(store.join("refs/selfdex"), "").unwrap();
    release(&world, &id);
    let status = world.json(&["status", &id, "--wait"]).is(1, "verifying", "interrupted");
    has(&status.string("/failure/error"), &["refs/selfdex"]);

    std::fs::remove_file(store.join("refs/selfdex")).unwrap();
    let resumed = world.json(&["resume", &id]).is(0, "ready", "open");
    assert!(resumed.at("")["failure"].is_null());
}

#[test]
fn a_cancelled_wait_ends_and_the_run_goes_on() {
    let world = World::new();
    let id = held_back(&world);
    let (mut client, run) = (Client::acting(&world, Protocol::Session), json!({"id": id}));
    stands(&client.call("run", run.clone()), "working", &[]);

    // Left to wait, these would hold every thread for longer than the agent lasts.
    for _ in 0..100 {
        let wait = json!({"name": "selfdex_status", "arguments": run});
        let call = client.rpc.request("tools/call", wait);
        let cancel = json!({"method": "notifications/cancelled", "params": {"requestId": call}});
        client.rpc.send(cancel);
    }

    let now = client.call("status", json!({"id": id, "wait_seconds": 0}));
    stands(&now, "working", &[]);
    assert_eq!(client.call("cancel", run)["status"], "stopped");
}
