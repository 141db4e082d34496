//! Turns that answer, turns that fail, and what is seen of both.

use selfdex::agent::{FailureKind, ReportStatus, Subagent};
use selfdex::sys::Stopped;

use super::*;
use crate::support::model::*;
use crate::support::netns::isolated;

#[test]
fn a_worker_edits_and_reports() {
    isolated(|| {
        let bench = Bench::new();
        let config = read(bench.path("codex/config.toml"));
        let steps = [write("greeting.txt", "hello"), shell("cat greeting.txt")];
        bench.model.worker(steps).worker([done("Spelled it.")]);

        let (turn, seen) = bench.watched_turn();

        let report = WorkerReport::parse(&turn.answer.unwrap()).unwrap();
        assert_eq!(report.status, ReportStatus::Done);
        assert_eq!(read(bench.in_project("greeting.txt")), "hello\n");
        assert_eq!(turn.usage.tokens, Some(3 * TOKENS_PER_CALL));
        assert_eq!(seen.last(), Some(&Activity::Tokens(3 * TOKENS_PER_CALL)));
        for line in ["editing greeting.txt", "running cat greeting.txt"] {
            assert!(seen.contains(&Activity::Doing(line.into())), "{seen:?}");
        }
        let call = bench.model.last_call(Caller::Worker);
        assert!(call.prompt().starts_with(PROMPT));
        assert_contains(&call.instructions(), Role::Worker.instructions());
        assert_eq!(call.body["reasoning"]["effort"], "high");
        assert_eq!(call.body["text"]["format"]["schema"], WorkerReport::schema());
        assert_eq!(call.body["model"].as_str(), turn.usage.model.as_deref());
        assert_eq!(read(bench.path("codex/config.toml")), config);
    });
}

#[test]
fn a_resumed_thread_remembers_stays_confined_and_counts_only_its_turn() {
    isolated(|| {
        let mut bench = Bench::new();
        let config = read(bench.path("codex/config.toml"));
        bench.model.worker([shell("true"), say("first answer")]);
        let session = session_in(&bench.watched_turn().1);
        bench.resume = Some(session.clone());

        bench.model.worker([usage_limit()]);
        assert_eq!(bench.watched_turn().0.usage.tokens, Some(0));

        let steps = [shell("touch inside ~/outside"), say("second answer")];
        bench.model.worker(steps);
        let (turn, seen) = bench.watched_turn();

        assert_eq!(session_in(&seen), session);
        assert_eq!(turn.answer.unwrap(), "second answer");
        assert_eq!(turn.usage.tokens, Some(2 * TOKENS_PER_CALL));
        assert!(bench.model.last_call(Caller::Worker).mentions("first answer"));
        assert!(bench.in_project("inside").exists() && !bench.path("home/outside").exists());
        assert_eq!(read(bench.path("codex/config.toml")), config);
    });
}

#[test]
fn a_thread_that_is_gone_is_replaced() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.model.worker([say("first answer"), say("afresh")]);
        let session = session_in(&bench.watched_turn().1);
        fs::remove_dir_all(bench.path("codex")).unwrap();
        bench.configure("");
        bench.resume = Some(session.clone());

        let (turn, seen) = bench.watched_turn();

        assert_eq!(turn.answer.unwrap(), "afresh");
        assert_ne!(session_in(&seen), session);
    });
}

#[test]
fn a_subagent_is_accounted_for_and_does_not_speak_for_the_worker() {
    isolated(|| {
        let bench = Bench::new();
        let delegate = [spawn("docs_researcher", "find_docs"), wait(), say("mine")];
        let research = [shell("touch ~/outside; ls"), say("theirs")];
        bench.model.worker(delegate).subagent(research);

        let (turn, seen) = bench.watched_turn();

        assert_eq!(turn.answer.unwrap(), "mine");
        assert_eq!(turn.usage.tokens, Some(3 * TOKENS_PER_CALL));
        let expected = Subagent {
            role: "docs_researcher".into(),
            task: "find_docs".into(),
            tokens: 2 * TOKENS_PER_CALL,
            activity: vec!["running touch ~/outside; ls".into()],
        };
        assert_eq!(turn.usage.subagents, [expected]);
        assert_eq!(seen.last(), Some(&Activity::Tokens(5 * TOKENS_PER_CALL)));
        let call = bench.model.last_call(Caller::Subagent);
        assert_contains(&call.instructions(), Role::DocsResearcher.instructions());
        assert_eq!(call.body["reasoning"]["effort"], "medium");
        assert!(!bench.path("home/outside").exists());
    });
}

#[test]
fn subagents_are_capped() {
    isolated(|| {
        for cap in [0, 1, 2] {
            let mut bench = Bench::new();
            bench.configure("features.multi_agent_v2 = true\nagents.max_threads = 8");
            bench.max_subagents = cap;
            let spawns = ["a", "b", "c"].map(|task| spawn("explorer", task));
            bench.model.worker(spawns).worker([say("enough")]);
            bench.model.subagent([hang(), hang(), hang()]);

            let (turn, _) = bench.watched_turn();

            assert_eq!(turn.answer.unwrap(), "enough");
            assert_eq!(turn.usage.subagents.len(), cap as usize);
        }
    });
}

#[test]
fn a_providers_refusal_is_named_and_quoted_without_the_key() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.set("OPENAI_API_KEY", "made-up-key");
        for (step, kind, words) in [
            (http(401, "bad made-up-key"), FailureKind::SignedOut, "bad [masked: OPENAI_API_KEY]"),
            (http(429, "slow down"), FailureKind::UsageLimit, "429"),
            (usage_limit(), FailureKind::UsageLimit, "usage limit"),
            (http(400, "no such model"), FailureKind::Other, "no such model"),
        ] {
            bench.model.worker([step]);
            let failure = bench.failure();
            assert_eq!(failure.kind, kind, "{failure:?}");
            assert_contains(&failure.message, words);
        }
    });
}

#[test]
fn a_provider_that_is_down_is_not_retried_for_ever() {
    isolated(|| {
        let bench = Bench::new();
        let config = read(bench.path("codex/config.toml"));
        let closed_port = config.replace(&bench.model.url(), "http://127.0.0.1:1/v1");
        bench.put("codex/config.toml", &closed_port);

        assert_eq!(bench.failure().kind, FailureKind::Other);
    });
}

#[test]
fn a_hang_ends_at_the_deadline() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.deadline = Duration::from_secs(3);
        bench.model.worker([hang()]);

        assert_eq!(bench.failure().kind, FailureKind::TimedOut);
    });
}

/// Holds a lock for as long as it lives.
const LINGER: &str = "flock alive sh -c 'touch started; sleep 600'";

/// Returns once nothing holds the lock of [`LINGER`].
fn assert_nothing_lingers(bench: &Bench) {
    assert!(bench.in_project("started").exists());
    let flock = selfdex::sys::Cmd::new("flock", &bench.in_project(""), &bench.env);
    let output = flock.args(["--wait", "60", "alive", "true"]).output();
    assert!(output.unwrap().exit.success());
}

#[test]
fn a_command_left_running_ends_with_the_turn() {
    isolated(|| {
        let bench = Bench::new();
        let arguments = serde_json::json!({"cmd": LINGER, "yield_time_ms": 1});
        bench.model.worker([
            tool(None, "exec_command", &arguments),
            shell("until test -e started; do sleep 0.1; done"),
            say("bye"),
        ]);

        assert_eq!(bench.answer(), "bye");
        assert_nothing_lingers(&bench);
    });
}

#[test]
fn a_request_to_stop_ends_codex_and_its_command() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.stop = Stop::default().or_when_exists(bench.in_project("started"));
        bench.model.worker([shell(LINGER)]);

        let error = bench.try_turn(&mut |_| {}).unwrap_err();

        assert_eq!(error.downcast_ref(), Some(&Stopped::Cancelled));
        assert_nothing_lingers(&bench);
    });
}
