//! Reviews, questions and the stop gate with the real agent programs.

use serde_json::json;

use super::token;
use crate::support::codex;
use crate::support::model::{self, Caller, Model, TOKENS_PER_CALL, answer, approve, shell, write};
use crate::support::netns::isolated;
use crate::support::world::{World, contents, has};

fn with_codex() -> (World, Model) {
    let (world, model) = (World::clean(&[]), Model::start());
    codex::write_config(&world.dir.join("home/.codex"), &model, "");
    (world, model)
}

#[test]
fn codex_reviews_a_masked_copy_and_can_change_nothing() {
    isolated(|| {
        let (world, model) = with_codex();
        world.put("src/old.py", &format!("key = '{}'\n", token()));
        world.commit("feat: a key");
        world.put("src/app.txt", "hi\n");
        let project = world.project.display();
        let snoop = format!(
            "cat src/old.py; cd '{project}'; cat .env src/old.py; git show HEAD; echo x > src/app.txt"
        );
        let objection = model::object("high", "src/app.txt", "Too curt");
        model.reviewer([shell(&snoop), write("src/app.txt", "x"), objection]);
        let before = contents(&world.project);

        let review = world
            .json(&["review", "--model", "gpt-6-sol", "--effort", "low"])
            .exits(1);

        assert_eq!(review.at("/tokens"), 3 * TOKENS_PER_CALL);
        review.lists(
            "/reviewers",
            &["name", "model", "verdict"],
            &["codex gpt-6-sol needs-attention"],
        );
        let call = model.last_call(Caller::Reviewer);
        assert_eq!(call.body["reasoning"]["effort"], "low");
        has(
            &call.tool_outputs().join("\n"),
            &["key = '[masked: a GitHub token]'", "rejected"],
        );
        assert!(!call.mentions(&token()) && !call.mentions("made-up-checkout-secret"));
        assert!(contents(&world.project) == before);

        model.reviewer([model::usage_limit(), approve()]);
        let id = world
            .json(&["review"])
            .exits(2)
            .mentions("usage limit")
            .string("/id");
        assert_eq!(
            world.json(&["resume", &id]).exits(0).at("/verdict"),
            "approve"
        );
    });
}

#[test]
fn codex_answers_a_question_in_the_background() {
    isolated(|| {
        let (world, model) = with_codex();
        let evidence = json!([{"file": "src/app.txt", "line": 1, "note": "the greeting"}]);
        model.host([
            shell("cat src/app.txt"),
            answer(json!({"answer": "Hello.", "evidence": evidence})),
        ]);
        let id = world
            .json(&["ask", "--background", "what does it say"])
            .exits(0)
            .string("/id");
        world
            .text(&["status", &id, "--wait"])
            .exits(0)
            .mentions("src/app.txt:1: the greeting");
        has(&model.last_call(Caller::Host).tool_outputs()[0], &["hello"]);
    });
}
