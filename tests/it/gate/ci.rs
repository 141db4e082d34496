//! `selfdex ci`, for a commit that is no run's.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use serde_json::{Value, json};

use super::hosted::{RUNS, fail_with, grace, hosted, only, runs, unfinished};
use crate::support::github::{GitHub, Reply, TOKEN, workflow_run};
use crate::support::world::{Said, World, has};

const SHA: &str = "5e1f09c5e1f09c5e1f09c5e1f09c5e1f09c5e1f0";
const CHECKS: &str = "GET /commits/*/check-runs";
const STATUSES: &str = "GET /commits/*/status";

fn ci(world: &World, flags: &[&str]) -> Said {
    world.json(&[&["ci", "--repo", "acme/my.app", "--sha", SHA], flags].concat())
}

#[track_caller]
fn is(said: Said, code: i32, state: &str) -> Said {
    assert_eq!(said.string("/state"), state, "{said:#?}");
    said.exits(code)
}

/// A check run in the suite of the workflow run with that id. With no conclusion it is under way.
fn check(id: u64, suite: u64, name: &str, conclusion: Option<&str>) -> Value {
    let status = conclusion.map_or("in_progress", |_| "completed");
    json!({"id": id, "name": name, "status": status, "conclusion": conclusion, "check_suite": {"id": suite}})
}

fn checks(checks: &[Value]) -> Reply {
    Reply::json(json!({"check_runs": checks}))
}

fn status(state: &str) -> Reply {
    Reply::json(
        json!({"statuses": [{"context": "jenkins", "state": state, "description": "3 tests failed"}]}),
    )
}

#[test]
fn nothing_is_pending_at_first_and_none_after_the_grace_period() {
    let (mut world, github) = hosted(World::new());
    assert_eq!(is(ci(&world, &[]), 3, "pending").at("/checks"), json!([]));
    assert_eq!(github.seen().len(), 3);
    assert!(github.seen().iter().all(|request| request.url.contains(SHA)));
    is(ci(&world, &["--wait", "100ms"]), 3, "pending");
    grace(&mut world, "200ms");
    is(ci(&world, &["--wait", "1h"]), 1, "none").mentions("only on pull requests");
    assert!(!world.home().exists());
}

#[test]
fn ci_that_starts_late_is_waited_for_and_a_quick_pass_does_not_hide_a_slow_failure() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "20s");
    let (quick, slow) = (workflow_run(1, 1, "success"), workflow_run(2, 2, "failure"));
    github.on(
        RUNS,
        [
            runs(&[]),
            only("success"),
            runs(&[quick.clone(), unfinished(slow.clone())]),
            runs(&[quick, slow]),
        ],
    );
    is(ci(&world, &["--wait", "1h"]), 1, "failed")
        .mentions("Nothing has started yet")
        .mentions("1 pending");
    github.on(RUNS, [runs(&[]), only("success")]);
    is(ci(&world, &["--wait"]), 0, "passed");
}

#[test]
fn a_failure_on_page_two_counts_and_an_unreadable_page_two_is_unknown() {
    let success = check(1, 70, "lint", Some("success"));
    for (route, first, second) in [
        (RUNS, only("success"), runs(&[workflow_run(2, 2, "failure")])),
        (CHECKS, checks(&[success]), checks(&[check(2, 71, "scan", Some("timed_out"))])),
        (STATUSES, status("success"), status("error")),
    ] {
        let (world, github) = hosted(World::new());
        let next = github.url(&format!("{}?page=2", route[4..].replace('*', SHA)));
        github.on(route, [first.then(&next)]);
        is(ci(&world, &[]), 3, "unknown");
        github.on(&format!("{route}?page=2"), [second]);
        is(ci(&world, &[]), 1, "failed");
    }
}

#[test]
fn the_newest_run_of_a_workflow_decides_and_other_workflows_stay_apart() {
    let (world, github) = hosted(World::new());
    for (old, new, code, state) in
        [("failure", "success", 0, "passed"), ("success", "failure", 1, "failed")]
    {
        let (first, second) = (workflow_run(1, 1, old), workflow_run(2, 1, new));
        for listed in [[first.clone(), second.clone()], [second, first]] {
            github.on(RUNS, [runs(&listed)]);
            github.on(
                CHECKS,
                [checks(&[check(11, 1, "test", Some(old)), check(12, 2, "test", Some(new))])],
            );
            is(ci(&world, &[]), code, state);
        }
    }
    github.on(RUNS, [runs(&[workflow_run(1, 1, "success"), workflow_run(2, 2, "success")])]);
    github.on(
        CHECKS,
        [checks(&[check(11, 1, "test", Some("failure")), check(12, 2, "test", Some("success"))])],
    );
    is(ci(&world, &[]), 1, "failed");
}

#[test]
fn a_rerun_is_pending_while_the_old_failure_is_still_listed_and_then_passes() {
    let (world, github) = hosted(World::new());
    let (mut rerun, old) = (workflow_run(1, 1, "success"), check(11, 1, "test", Some("failure")));
    rerun["run_attempt"] = json!(2);
    github
        .on(RUNS, [runs(&[unfinished(rerun.clone())])])
        .on(CHECKS, [checks(std::slice::from_ref(&old))]);
    is(ci(&world, &[]), 3, "pending");
    github
        .on(RUNS, [runs(&[rerun])])
        .on(CHECKS, [checks(&[old, check(12, 1, "test", Some("success"))])]);
    is(ci(&world, &[]), 0, "passed");
}

#[test]
fn only_a_success_with_nothing_against_it_passes() {
    let (mut world, github) = hosted(World::new());
    github.get("/actions/runs/2/jobs", json!({"jobs": []}));
    for (conclusion, code, state, said) in [
        ("skipped", 0, "passed", "1 skipped"),
        ("neutral", 0, "passed", "1 skipped"),
        ("cancelled", 1, "failed", "1 cancelled"),
        ("startup_failure", 1, "failed", "ci2.yml did not start"),
        ("action_required", 3, "pending", "waits for a person"),
        ("something_new", 3, "unknown", "something_new"),
    ] {
        github.on(RUNS, [runs(&[workflow_run(1, 1, "success"), workflow_run(2, 2, conclusion)])]);
        is(ci(&world, &[]), code, state).mentions(said);
    }
    github.on(RUNS, [only("success")]);
    for (word, code, state) in
        [("success", 0, "passed"), ("pending", 3, "pending"), ("failure", 1, "failed")]
    {
        github.on(STATUSES, [status(word)]);
        is(ci(&world, &[]), code, state);
    }
    world.text(&["ci"]).exits(1).mentions("│ 3 tests failed");

    github.on(RUNS, [only("skipped")]).get("/commits/*/status", json!({"statuses": []}));
    is(ci(&world, &[]), 3, "pending");
    grace(&mut world, "100ms");
    is(ci(&world, &["--wait", "1h"]), 1, "none").mentions("skipped");
}

#[test]
fn no_access_is_unknown_at_once_and_a_rate_limit_or_hiccup_is_sat_out() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    let limit = |seconds| Reply::refusal(429, "Slow down").with("Retry-After", seconds);
    for (reply, said) in [
        (Reply::refusal(403, "Resource protected by SAML"), "token with access"),
        (Reply::refusal(404, "Not Found"), "token with access"),
        (limit("7200"), "lifts in 2h"),
    ] {
        let before = github.seen().len();
        github.on(CHECKS, [reply]);
        is(ci(&world, &["--wait", "1h"]), 3, "unknown").mentions(said);
        assert_eq!(github.seen().len(), before + 1);
    }
    github.on(CHECKS, [Reply::refusal(502, "Bad gateway")]);
    is(ci(&world, &["--wait", "1h"]), 3, "unknown");
    github
        .on(CHECKS, [limit("1"), Reply::refusal(502, "Bad gateway"), checks(&[])])
        .on(RUNS, [only("success")]);
    is(ci(&world, &["--wait", "1h"]), 0, "passed");
}

#[test]
fn an_unchanged_list_is_asked_for_by_its_tag() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    github.on(RUNS, [only("success").with("ETag", "\"v1\""), Reply::text(304, "")]);
    is(ci(&world, &["--wait", "1h"]), 0, "passed");
    let tags = github
        .seen()
        .into_iter()
        .filter(|request| request.route == RUNS)
        .map(|request| request.if_none_match);
    assert_eq!(Vec::from_iter(tags), [None, Some("\"v1\"".to_owned())]);
}

#[test]
fn a_log_is_fetched_without_the_token_and_shown_as_text() {
    let (world, github) = hosted(World::new());
    let secret = format!("ghp_{}", "a".repeat(36));
    let log = format!(
        "\u{feff}2026-01-01T00:00:00.0000000Z \x1b[31mexpected 2\x1b[2J\r\n{TOKEN} {secret}\r\n##[error]Exit 1\r\nCleaning up\r\n"
    );
    let storage: GitHub = fail_with(&github, &log);
    let screen = world.text(&["ci"]).exits(1).stdout;
    has(&screen, &["CI 1 (push)", "│ expected 2", "(job test)"]);
    for hidden in [TOKEN, &secret, "\x1b", "signature", "Cleaning up"] {
        assert!(!screen.contains(hidden), "{screen}");
    }
    assert_eq!(storage.seen()[0].authorization, None);
    assert!(github.seen().iter().all(|request| request.authorization.is_some()));
}

#[test]
fn an_enterprise_host_is_reached_through_the_proxy() {
    let (mut world, proxy) = (World::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    world.env.insert("HTTPS_PROXY", format!("http://{}", proxy.local_addr().unwrap()).into());
    let asked =
        std::thread::spawn(move || BufReader::new(proxy.accept().unwrap().0).lines().next());
    let said = world.json(&["ci", "--repo", "code.acme.invalid/acme/my.app", "--sha", SHA]);
    is(said, 3, "unknown").mentions("HTTPS_PROXY");
    has(&asked.join().unwrap().unwrap().unwrap(), &["CONNECT code.acme.invalid:443"]);
}

#[test]
fn a_public_repository_needs_no_token_and_bad_names_are_refused() {
    let (mut world, github) = hosted(World::new());
    world.env.remove("GH_TOKEN");
    github
        .on(RUNS, [only("success")])
        .get("/commits/*/status", json!({"sha": SHA, "statuses": []}));
    let short = world.json(&["ci", "--repo", "github.com/acme/my.app", "--sha", "5E1F09C"]);
    assert_eq!(is(short, 0, "passed").at("/commit"), SHA);
    assert!(github.seen().iter().all(|request| request.authorization.is_none()));
    for (args, said) in [
        (&["ci", "--repo", "acme", "--sha", SHA][..], "OWNER/NAME"),
        (&["ci", "--sha", "main"], "commit's id"),
        (&["ci", &world.plan(&[])], "pushed nothing"),
    ] {
        world.json(args).exits(2).mentions(said);
    }
}

#[test]
fn a_skipped_run_hides_no_earlier_result() {
    let (world, github) = hosted(World::new());
    for (earlier, code, state) in [("failure", 1, "failed"), ("success", 0, "passed")] {
        let listed = [
            workflow_run(1, 1, earlier),
            workflow_run(2, 2, "success"),
            workflow_run(3, 1, "skipped"),
        ];
        github.on(RUNS, [runs(&listed)]);
        is(ci(&world, &[]), code, state);
    }
}

#[test]
fn a_short_id_without_access_is_unknown_too() {
    let (world, github) = hosted(World::new());
    github.on(STATUSES, [Reply::refusal(404, "Not Found")]);
    let said = world.json(&["ci", "--repo", "acme/my.app", "--sha", &SHA[..7]]);
    is(said, 3, "unknown").mentions("token with access");
}

pub fn not_permitted() -> [Reply; 1] {
    [Reply::refusal(403, "Resource not accessible by personal access token")]
}

#[test]
fn a_fine_grained_token_goes_by_what_it_can_read_and_says_what_it_cannot() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "200ms");
    github.on(CHECKS, not_permitted());
    is(ci(&world, &["--wait", "1h"]), 3, "unknown")
        .mentions("may not read the checks of other apps");
    github.on(RUNS, [only("success")]);
    is(ci(&world, &[]), 0, "passed").mentions("may not read the checks of other apps");
    github.on(STATUSES, [status("failure")]);
    is(ci(&world, &[]), 1, "failed");
    github.on(RUNS, not_permitted()).on(STATUSES, [status("success")]);
    is(ci(&world, &[]), 3, "unknown").mentions("workflow runs");
    github.on(STATUSES, not_permitted());
    is(ci(&world, &[]), 3, "unknown").mentions("not accessible");
}

#[test]
fn only_runs_that_a_push_or_pull_request_started_count() {
    let (world, github) = hosted(World::new());
    github.on(CHECKS, [checks(&[check(7, 2, "update", Some("failure"))])]);
    for (event, code) in [("dynamic", 0), ("schedule", 0), ("issues", 0), ("pull_request", 1)] {
        let mut other = workflow_run(2, 2, "failure");
        other["event"] = event.into();
        github.on(RUNS, [runs(&[workflow_run(1, 1, "success"), other])]);
        ci(&world, &[]).exits(code);
    }
}

#[test]
fn a_labeler_alone_is_no_pass() {
    let (world, github) = hosted(World::new());
    for (conclusion, code, state) in [("success", 3, "pending"), ("failure", 1, "failed")] {
        let mut labeler = workflow_run(1, 1, conclusion);
        labeler["event"] = "pull_request_target".into();
        github
            .on(RUNS, [runs(&[labeler])])
            .on(CHECKS, [checks(&[check(7, 1, "label", Some(conclusion))])]);
        is(ci(&world, &[]), code, state);
    }
}

#[test]
fn a_wait_without_a_token_stays_within_the_limit() {
    let (mut world, github) = hosted(World::new());
    world.env.remove("GH_TOKEN");
    grace(&mut world, "1ms");
    let reset = (chrono::Utc::now().timestamp() + 3600).to_string();
    let leaving = |requests: &str| {
        status("pending").with("x-ratelimit-remaining", requests).with("x-ratelimit-reset", &reset)
    };
    github.on(STATUSES, ["9", "6", "3", "0"].map(leaving));
    is(ci(&world, &["--wait", "2s"]), 3, "pending");
    assert!((6..=12).contains(&github.seen().len()), "{:#?}", github.seen());
}
