//! A revision through a form.

use serde_json::json;

use super::client::{BOTH, Client, agree, stands};
use crate::support::world::{World, has};

#[test]
fn a_revision_reaches_the_worker_only_once_the_person_has_confirmed_it() {
    for protocol in BOTH {
        let world = World::new();
        world.agents(&[("worker", "{ grep -o LOUDER || echo hi; } | tail -1 > src/app.txt")]);
        let id = world.approved(&["--agent", "worker", "--reviewer", "manual"]);
        world.json(&["run", &id]).is(0, "ready", "open");
        let (mut client, wish) =
            (Client::acting(&world, protocol), json!({"id": id, "text": "LOUDER"}));

        let declined = client.call_asking("revise", wish.clone(), |form| {
            has(form["message"].as_str().unwrap(), &["LOUDER"]);
            json!({"action": "decline"})
        });
        stands(&declined, "ready", &["not_approved"]);
        assert!(!world.record(&id).contains("LOUDER"));

        client.call_asking("revise", wish, agree);
        world.json(&["status", &id, "--wait"]).is(0, "ready", "open");
        world.text(&["show", &id, "--diff"]).mentions("+LOUDER");
    }
}
