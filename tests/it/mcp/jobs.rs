//! Reviews and questions, which no model can pay for by itself.

use serde_json::json;

use super::client::{BOTH, Client, agree, typing};
use crate::support::world::{World, has, put};

#[test]
fn only_the_person_starts_a_paid_job_and_the_rules_are_free() {
    for protocol in BOTH {
        let world = World::new();
        world.agents(&[("critic", r#"echo '{"verdict": "approve", "answer": "Because."}'"#)]);
        put(&world.project.join("a.py"), "breakpoint()\n");
        let mut client = Client::acting(&world, protocol);
        let free = client.call("review", json!({"rules_only": true}));
        assert_eq!(free["findings"][0]["rule"], "debugger");

        let review = json!({"reviewers": ["critic"], "focus": "it's; $(odd)"});
        let refused = client.call_asking("review", review.clone(), |_| typing("yes"));
        assert_eq!(refused["findings"][0]["code"], "not_approved");
        let next = shlex::split(refused["next"].as_str().unwrap()).unwrap();
        assert_eq!(next, ["selfdex", "review", "--reviewer=critic", "--", "it's; $(odd)"]);
        assert_eq!(client.call("runs", json!({}))["jobs"], json!([]));

        let question = json!({"agent": "critic", "question": "Why?"});
        for (tool, arguments, key, result) in [
            ("review", review, "verdict", "needs-attention"),
            ("ask", question, "answer", "Because."),
        ] {
            let started = client.call_asking(tool, arguments, |form| {
                has(form["message"].as_str().unwrap(), &["critic", "my app", "pays"]);
                agree(form)
            });
            let job = json!({"id": started["id"]});
            assert_eq!(client.call("status", job.clone())[key], result);
            assert_eq!(client.call("show", job.clone())[key], result);
            assert_eq!(client.call("cancel", job)["status"], "completed");
        }
    }
}
