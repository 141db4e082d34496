//! Claude Code and the Gemini CLI as workers and reviewers. Only the model is scripted.

mod confinement;
mod routing;

use std::fs;
use std::time::Duration;

use selfdex::agent::{self, Activity, Assignment, Role};
use selfdex::contract::Agent;
use selfdex::sys::sandbox::{Sandbox, SandboxKind};
use selfdex::sys::{Env, Stop};
use serde_json::json;

use crate::support::codex;
use crate::support::model::*;
use crate::support::netns::isolated;
use crate::support::world::{World, has, put};

const BOTH: [&str; 2] = ["claude", "gemini"];

/// A user with all three programs. Their dirty checkout must stay as it was.
fn scenario(files: &[(&str, &str)], test: impl FnOnce(&mut World, &Model)) {
    isolated(|| {
        let (mut world, model) = (World::with_files(files), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        world.add_claude(&model);
        world.add_gemini(&model);
        let before = world.checkout();
        test(&mut world, &model);
        world.is_untouched_since(&before);
    });
}

fn alone(world: &World, agent: &str) -> String {
    world.approved(&["--agent", agent, "--reviewer", agent])
}

/// Makes way for the next agent's run on the same files.
fn close(world: &World, id: &str) {
    world.json(&["cancel", id]).exits(0);
}

fn greet() -> Step {
    write("src/greeting.txt", "hello, world\n")
}

#[test]
fn each_works_repairs_on_its_thread_and_reviews() {
    scenario(&[], |world, model| {
        for (agent, program) in BOTH.into_iter().zip([Program::Claude, Program::Gemini]) {
            model.worker([shell("echo broken > src/app.txt"), done("First try.")]);
            model.worker([shell("echo hello > src/app.txt"), greet(), done("Fixed.")]);
            model.reviewer([view("src/greeting.txt"), approve()]);
            let (id, earlier) = (alone(world, agent), model.calls().len());

            let run = world.json(&["run", &id]).is(0, "ready", "open");
            assert_eq!(run.at("/repairs"), 1);
            let repair = model.last_call(Caller::Worker);
            assert!(repair.mentions("the app is broken") && repair.mentions("First try."));
            let review = model.last_call(Caller::Reviewer);
            assert!(review.mentions("+hello, world") && !review.mentions("Fixed."));
            has(&review.tool_outputs()[0], &["hello, world"]);
            assert!(model.calls()[earlier..].iter().all(|call| call.program == program));

            let tokens = format!("Tokens: {}", 7 * TOKENS_PER_CALL);
            has(&world.record(&id), &[&tokens, "Fixed.", "**approve**", "were the same model"]);
            let log = world.text(&["show", &id, "--log"]);
            log.mentions("running echo broken").mentions("editing src/greeting.txt");
            close(world, &id);
        }
    });
}

#[test]
fn a_refusal_by_the_provider_is_a_pause() {
    scenario(&[], |world, model| {
        for (agent, sign_in) in BOTH.into_iter().zip(["`claude auth login`", "`gemini`"]) {
            let id = alone(world, agent);
            let stops = |command, phase, code, words| {
                let said = world.json(&[command, &id]).is(1, phase, "blocked").finds(&[code]);
                assert!(!said.mentions(words).stdout.contains("made-up-"));
            };
            let keys = "bad key made-up-anthropic-key made-up-gemini-key";
            model.worker([http(401, keys)]);
            stops("run", "working", "agent_failed", sign_in);
            model.worker([greet(), usage_limit()]);
            stops("resume", "working", "agent_failed", "usage limit");

            model.worker([done("Greeted.")]).reviewer([http(401, keys)]);
            stops("resume", "reviewing", "review_unavailable", sign_in);
            assert!(model.last_call(Caller::Worker).mentions("src/greeting.txt"));
            model.reviewer([usage_limit()]);
            stops("resume", "reviewing", "review_unavailable", "usage limit");

            model.reviewer([approve()]);
            let run = world.json(&["resume", &id]).is(0, "ready", "open");
            assert_eq!(run.at("/repairs"), 0);
            close(world, &id);
        }
    });
}

#[test]
fn words_in_place_of_a_structured_answer_approve_nothing() {
    scenario(&[], |world, model| {
        // Claude Code reminds the model once.
        for (agent, times) in BOTH.into_iter().zip([2, 1]) {
            model.worker([greet()]).worker(vec![say("All done."); times]);
            model.reviewer(vec![say("Looks good, I approve."); times]);
            let id = alone(world, agent);
            let run = world.json(&["run", &id]).is(1, "reviewing", "blocked");
            run.finds(&["review_unavailable"]).mentions("did not answer with a review");
            has(&world.record(&id), &["Gave no readable report"]);
            close(world, &id);
        }
    });
}

#[test]
fn claude_is_not_left_to_retry_a_bad_key() {
    scenario(&[], |world, model| {
        world.env.remove("CLAUDE_CODE_MAX_RETRIES");
        model.worker(vec![http(401, "bad key"); 11]);
        let run = world.json(&["run", &alone(world, "claude")]);
        run.is(1, "working", "blocked").mentions("Sign in again");
        assert!(model.calls().len() <= 3);
    });
}

#[test]
fn a_program_that_is_missing_or_signed_out_is_found_before_the_run() {
    scenario(&[], |world, model| {
        let ids = BOTH.map(|agent| alone(world, agent));
        world.env.retain(|name, _| !name.ends_with("_API_KEY"));
        fs::remove_file(world.dir.join("home/.gemini/settings.json")).unwrap();
        for id in &ids {
            world.json(&["run", id]).exits(2).mentions("is not signed in");
        }
        world.env.insert("PATH", codex::search_path());
        for id in &ids {
            world.json(&["run", id]).exits(2).mentions("npm install -g");
        }
        assert!(model.calls().is_empty());
    });
}

#[test]
fn a_worker_resumes_its_thread_or_starts_anew_if_that_is_gone() {
    scenario(&[], |world, model| {
        let env =
            (world.env.iter()).fold(Env::default(), |env, (name, value)| env.with(name, value));
        let (dir, scratch) = (world.dir.join("copy"), world.dir.join("scratch"));
        put(&dir.join("README.md"), "# Copy\n");
        fs::create_dir(&scratch).unwrap();
        let mut sandbox = Sandbox::new(SandboxKind::detect(&env), &env, &[]);
        sandbox.access.writable.push(dir.clone());
        let ask = |agent: &Agent, prompt: &str, resume: Option<&str>| {
            let assignment = Assignment {
                selfdex: env!("CARGO_BIN_EXE_selfdex").as_ref(),
                role: Role::Worker,
                prompt,
                answer_schema: &json!({"type": "object"}),
                dir: &dir,
                env: &env,
                sandbox: &sandbox,
                fence: None,
                model: None,
                effort: None,
                max_subagents: 0,
                deadline: Duration::from_secs(180),
                resume,
                scratch: &scratch,
                stop: &Stop::default(),
            };
            model.worker([answer(json!({"it": "is so"}))]);
            let mut session = None;
            let turn = agent::take_turn(agent, &assignment, &mut |activity| {
                if let Activity::Session(id) = activity {
                    session = Some(id);
                }
            });
            assert_eq!(turn.unwrap().answer.unwrap(), r#"{"it":"is so"}"#);
            (session.unwrap(), model.last_call(Caller::Worker))
        };
        for agent in [Agent::Codex, Agent::Claude, Agent::Gemini] {
            let (first, _) = ask(&agent, "/help is a route here. Where?", None);
            let (second, call) = ask(&agent, "And why?", Some(&first));
            assert!(first == second && call.mentions("is a route here"), "{agent:?}");
            let (_, call) = ask(&agent, "Anew.", Some("11111111-1111-4111-8111-111111111111"));
            assert!(!call.mentions("is a route here"));
        }
    });
}
