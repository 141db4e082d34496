//! Commit, push and pull request through forms: one for each.

use serde_json::json;

use super::client::{BOTH, Client, agree, phrase, stands, typing};
use crate::gate::hosted::{RUNS, grace, hosted, only, refs};
use crate::gate::pull::pull_request;
use crate::support::github::Reply;
use crate::support::world::{World, has};

#[test]
fn push_and_pull_request_each_need_their_own_phrase() {
    for protocol in BOTH {
        let (mut world, github) = hosted(World::new());
        let (id, _) = world.ready(&[]);
        let (mut client, gate) = (Client::acting(&world, protocol), json!({"id": id, "pr": true}));

        let mut first = None;
        let refused = client.call_asking("gate", gate.clone(), |form| {
            typing(first.get_or_insert(phrase(form).to_owned()))
        });
        stands(&refused, "committed", &["not_approved"]);
        assert_eq!(refused["next"], format!("selfdex gate {} --pr", &id[..12]));
        let commit = refused["commit"].as_str().unwrap();
        assert!(!refs(&world, "origin").contains(commit));

        github
            .get("/pulls", json!([]))
            .on("POST /pulls", [Reply::json(pull_request(commit)).status(201)]);
        let refused = client.call_asking("gate", gate.clone(), |form| {
            if phrase(form).starts_with("pr ") {
                return json!({"action": "decline"});
            }
            has(form["message"].as_str().unwrap(), &["Push to origin/selfdex/greet"]);
            agree(form)
        });
        stands(&refused, "pushed", &["not_approved"]);
        assert!(refs(&world, "origin").contains(commit) && github.seen().is_empty());

        let pending = client.call_asking("gate", gate, agree);
        stands(&pending, "pushed", &[]);
        assert_eq!(pending["next_tool"]["name"], "selfdex_ci");

        github.on(RUNS, [only("success")]);
        grace(&mut world, "1s");
        let green = Client::acting(&world, protocol).call("ci", json!({"id": id}));
        assert_eq!((&green["state"], &green["status"]), (&json!("passed"), &json!("completed")));
    }
}
