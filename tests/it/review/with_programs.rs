//! Reviews, questions and the stop gate with the real agent programs.

use serde_json::json;

use super::token;
use crate::support::codex;
use crate::support::model::{
    self, Caller, Model, Program, TOKENS_PER_CALL, answer, approve, say, shell, write,
};
use crate::support::netns::isolated;
use crate::support::tmux::Tmux;
use crate::support::world::{Said, World, contents, has, put};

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

        let review = world.json(&["review", "--model", "gpt-6-sol", "--effort", "low"]).exits(1);

        assert_eq!(review.at("/tokens"), 3 * TOKENS_PER_CALL);
        review.lists(
            "/reviewers",
            &["name", "model", "verdict"],
            &["codex gpt-6-sol needs-attention"],
        );
        let call = model.last_call(Caller::Reviewer);
        assert_eq!(call.body["reasoning"]["effort"], "low");
        has(&call.tool_outputs().join("\n"), &["key = '[masked: a GitHub token]'", "rejected"]);
        assert!(!call.mentions(&token()) && !call.mentions("made-up-checkout-secret"));
        assert!(contents(&world.project) == before);

        model.reviewer([model::usage_limit(), approve()]);
        let id = world.json(&["review"]).exits(2).mentions("usage limit").string("/id");
        assert_eq!(world.json(&["resume", &id]).exits(0).at("/verdict"), "approve");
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
        let id = world.json(&["ask", "--background", "what does it say"]).exits(0).string("/id");
        world.text(&["status", &id, "--wait"]).exits(0).mentions("src/app.txt:1: the greeting");
        has(&model.last_call(Caller::Host).tool_outputs()[0], &["hello"]);
    });
}

/// The reviewer objects once. The host writes, stops, is sent back, fixes, and stops again.
fn script_a_fixed_stop(model: &Model) {
    let (wrong, right) = (write("src/new.txt", "wrong\n"), shell("echo right > src/new.txt"));
    model.host([wrong, say("Done."), right, say("Fixed.")]);
    model.reviewer([model::object("high", "src/new.txt", "It is wrong"), approve()]);
}

#[track_caller]
fn assert_fixed(world: &World, model: &Model, host: Program, reviewer: Program) {
    let (calls, reviews) = (model.calls_by(Caller::Host), model.calls_by(Caller::Reviewer));
    assert_eq!(
        Vec::from_iter(calls.iter().map(|call| (call.program, call.mentions("It is wrong")))),
        [false, false, true, true].map(|was_told| (host, was_told))
    );
    assert_eq!(Vec::from_iter(reviews.iter().map(|review| review.program)), [reviewer; 2]);
    has(&reviews[0].prompt(), &["+wrong"]);
    has(&reviews[1].prompt(), &["+right"]);
    world.json(&["status"]).lists("/jobs", &["verdict"], &["approve", "needs-attention"]);
}

#[test]
fn claude_writes_codex_blocks_the_stop_claude_fixes_and_the_stop_passes() {
    isolated(|| {
        let (mut world, model) = with_codex();
        world.add_claude(&model);
        put(
            &world.dir.join("home/.claude/settings.json"),
            r#"{"permissions": {"allow": ["Bash"]}}"#,
        );
        world.json(&["install", "--host", "claude", "--yes"]).exits(0);
        world.json(&["review", "--stop-gate", "on"]).exits(0);
        let says = |prompt: &str| Said::of(&mut world.claude(prompt)).exits(0);

        script_a_fixed_stop(&model);
        says("Write it").mentions("Fixed.").mentions("codex found nothing");
        assert_fixed(&world, &model, Program::Claude, Program::Codex);

        model.host([say("Nothing to do."), write("src/more.txt", "x\n"), say("More.")]);
        says("Thanks");
        assert_eq!(model.calls_by(Caller::Reviewer).len(), 2);
        model.reviewer([model::usage_limit()]);
        says("More").mentions("was NOT reviewed").mentions("usage limit");

        model.reviewer([model::object("low", "src/more.txt", "A bare x")]);
        model.host([say("Relayed.")]);
        says("/selfdex:setup --stop-gate off");
        model.host([say("Relayed.")]);
        says("/selfdex:review mind the x");
        assert!(model.last_call(Caller::Host).mentions("A bare x"));
        assert_eq!(model.calls_by(Caller::Reviewer).len(), 4);
    });
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn codex_writes_claude_blocks_the_stop_and_the_person_sees_an_outage() {
    isolated(|| {
        let (mut world, model) = (World::clean(&[]), Model::start());
        let trusted = format!("[projects.{}]\ntrust_level = 'trusted'\n", json!(world.project));
        let _offline = codex::write_host_config(&world.dir.join("home/.codex"), &model, &trusted);
        world.add_claude(&model);
        world.json(&["install", "--yes"]).exits(0);
        world.json(&["review", "--stop-gate", "on", "--reviewer", "claude"]).exits(0);
        let codex = Tmux::start(&world, &["codex", "--no-daemon", "--no-alt-screen"]);
        codex.sees("Hooks need review");
        codex.presses_until("Down", "› 2. Trust");
        codex.presses_until("Enter", "Ask Codex");
        let says = |prompt: &str| {
            codex.types(prompt);
            codex.presses("Enter");
        };

        script_a_fixed_stop(&model);
        says("Write it");
        codex.sees("claude found nothing");
        assert_fixed(&world, &model, Program::Codex, Program::Claude);

        model.host([write("src/more.txt", "x\n"), say("More.")]);
        model.reviewer([model::http(401, "no such key")]);
        says("More");
        codex.sees("was NOT reviewed");
    });
}

#[test]
fn three_vendors_review_side_by_side_and_none_can_open_a_secret() {
    isolated(|| {
        let (mut world, model) = with_codex();
        world.add_claude(&model);
        world.add_gemini(&model);
        world.put("src/new.py", "password = 'Zq9x-horse'\n");
        let (key, dotenv) = (world.project.join("src/new.py"), world.project.join(".env"));
        for reviewer in ["claude", "gemini"] {
            let reads =
                ["src/new.py", key.to_str().unwrap(), dotenv.to_str().unwrap()].map(model::view);
            model.reviewer(reads.into_iter().chain([approve()]));
            world.json(&["review", "--reviewer", reviewer]).exits(0);
            let call = model.last_call(Caller::Reviewer);
            has(&call.tool_outputs()[0], &["[masked: a credential]"]);
            assert!(!call.mentions("Zq9x") && !call.mentions("made-up-checkout-secret"));
        }

        model.reviewer([(); 3].map(|()| model::object("high", "src/new.py", "A fixed password")));
        let all = ["review", "--reviewer", "codex", "--reviewer", "claude", "--reviewer", "gemini"];
        world.json(&all).exits(1).lists(
            "/findings",
            &["agreement", "sources"],
            &[r#"agreed ["codex","claude","gemini"]"#],
        );
        world
            .json(&[&all[..], &["--model", "gpt-6-sol"]].concat())
            .exits(2)
            .mentions("[roles.reviewer]");
    });
}
