//! The read-only tools over HTTP, on a port that the server picks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::client::stands;
use super::{READ_ONLY, names};
use crate::support::world::{World, contents, has};

struct Remote {
    server: Child,
    address: String,
    /// What the server said about its token.
    note: String,
}

impl Remote {
    fn start(world: &World, flags: &[&str]) -> Self {
        let mut command = world.selfdex(&["mcp", "--http", "--port", "0"]);
        let mut server = command.args(flags).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(server.stderr.take().unwrap()).lines().map(Result::unwrap);
        let (serving, note) = (lines.next().unwrap(), lines.next().unwrap());
        let address = serving.split('/').nth(2).unwrap().to_owned();
        assert!(address.starts_with("127.0.0.1:"));
        Self { server, address, note }
    }

    fn post(&self, path: &str, headers: &[&str], method: &str, params: Value) -> (u16, Value) {
        let body =
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
        let request = format!(
            "POST {path} HTTP/1.1\r\n{}\r\nConnection: close\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}",
            headers.join("\r\n"),
            body.len()
        );
        let (mut stream, mut response) =
            (TcpStream::connect(&self.address).unwrap(), String::new());
        // A server that refuses early may hang up before all is written or read.
        let _ = stream.write_all(request.as_bytes());
        let _ = stream.read_to_string(&mut response);
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
    }

    fn call(&self, tool: &str, arguments: Value) -> Value {
        let params = json!({"name": format!("selfdex_{tool}"), "arguments": arguments});
        self.post("/mcp", &[HOST, &self.note], "tools/call", params)
            .1["result"]["structuredContent"]
            .take()
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

const HOST: &str = "Host: localhost";

#[test]
fn token_host_origin_and_size_are_checked() {
    let world = World::new();
    let remote = Remote::start(&world, &["--allow-host", "tunnel.test"]);
    let bearer = remote.note.as_str();
    let in_url = format!("/mcp?access_token={}", bearer.rsplit(' ').next().unwrap());
    for (path, headers, status) in [
        ("/mcp", &[HOST, bearer][..], 200),
        ("/mcp", &["Host: tunnel.test", bearer], 200),
        ("/mcp", &[HOST], 401),
        ("/mcp", &[HOST, &bearer[..bearer.len() - 1]], 401),
        (&in_url, &[HOST], 401),
        ("/mcp", &["Host: other.test", bearer], 403),
        ("/mcp", &[HOST, bearer, "Origin: https://other.test"], 403),
        ("/", &[HOST, bearer], 404),
    ] {
        assert_eq!(
            remote.post(path, headers, "tools/list", json!({})).0,
            status,
            "{path} {headers:?}"
        );
    }
    let huge = json!({"cursor": "x".repeat(257 << 10)});
    assert_eq!(remote.post("/mcp", &[HOST, bearer], "tools/list", huge).0, 413);
}

#[test]
fn the_token_may_be_given_or_waived_but_actions_are_never_served() {
    let mut world = World::new();
    world.text(&["mcp", "--http", "--actions"]).exits(2);
    let open = Remote::start(&world, &["--no-token"]);
    let hello = json!({"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    assert_eq!(
        open.post("/mcp", &[HOST], "initialize", hello).1["result"]["protocolVersion"],
        "2025-03-26"
    );
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let stateless = [HOST, "MCP-Protocol-Version: 2026-07-28", "Mcp-Method: tools/list"];
    assert_eq!(
        names(&open.post("/mcp", &stateless, "tools/list", json!({"_meta": meta})).1),
        READ_ONLY
    );
    let cancel = json!({"name": "selfdex_cancel", "arguments": {"id": "a"}});
    assert_eq!(open.post("/mcp", &[HOST], "tools/call", cancel).1["error"]["code"], -32602);

    world.env.insert("SELFDEX_MCP_TOKEN", "short".into());
    world.text(&["mcp", "--http", "--port", "0"]).exits(2).mentions("at least 16");
    world.env.insert("SELFDEX_MCP_TOKEN", "made-up-token-for-a-test".into());
    let guarded = Remote::start(&world, &[]);
    assert!(!guarded.note.contains("made-up"));
    let headers = [HOST, "Authorization: Bearer made-up-token-for-a-test"];
    assert_eq!(guarded.post("/mcp", &headers, "tools/list", json!({})).0, 200);
}

#[test]
fn only_registered_projects_are_read_and_nothing_is_saved() {
    let world = World::new();
    let closed = world.plan(&["--task", "Wave"]);
    world.json(&["reject", &closed]).exits(0);
    let id = world.approved(&[]);
    let remote = Remote::start(&world, &[]);
    for (tool, arguments) in [
        ("plan", json!({})),
        ("plan", json!({"project_root": world.project})),
        ("plan", json!({"from": id})),
        ("show", json!({"id": id})),
    ] {
        has(remote.call(tool, arguments)["error"].as_str().unwrap(), &["only registered"]);
    }
    for tool in ["runs", "control_surface_snapshot"] {
        let answer = remote.call(tool, json!({})).to_string();
        assert!(
            answer.contains("runs\":[]") && !answer.contains(&id) && !answer.contains("Wave"),
            "{answer}"
        );
    }

    world.json(&["projects", "add", "--id", "app"]).exits(0);
    let before = contents(&world.dir);
    let plan = remote.call("plan", json!({"project_id": "app", "task": "Bow", "write": ["src"]}));
    assert!(plan["contract"]["id"].is_string() && plan["saved"] == false, "{plan}");
    assert!(remote.call("plan", json!({"project_id": "app", "from": id}))["error"].is_string());
    stands(&remote.call("show", json!({"id": id})), "approved", &[]);
    stands(&remote.call("control_surface_snapshot", json!({}))["recent_runs"][0], "approved", &[]);
    assert_eq!(remote.call("runs", json!({}))["latest_run"]["summary"], "Wave");
    assert!(contents(&world.dir) == before);
}
