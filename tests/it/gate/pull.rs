//! Pull requests.

use serde_json::{Value, json};

use super::hosted::{RUNS, add_remote, grace, hosted, only, put_on_github, refs};
use crate::support::github::{GitHub, Reply};
use crate::support::terminal::Terminal;
use crate::support::world::{World, has};

pub fn pull_request(commit: &str) -> Value {
    json!({"number": 7, "html_url": "https://github.com/acme/my.app/pull/7", "head": {"sha": commit}})
}

/// Commits a run, and has GitHub accept a pull request for it.
fn committed(world: &World, github: &GitHub, flags: &[&str]) -> (String, String) {
    let (id, _) = world.ready(flags);
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    github
        .get("/pulls", json!([]))
        .on("POST /pulls", [Reply::json(pull_request(&commit)).status(201)]);
    (id, commit)
}

pub fn posted(github: &GitHub) -> Vec<Value> {
    let posts = github.seen().into_iter().filter(|request| request.route == "POST /pulls");
    posts.map(|post| serde_json::from_str(&post.body).unwrap()).collect()
}

#[test]
fn a_pull_request_is_shown_asked_about_and_says_what_was_seen() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    let review = r#"echo '{"verdict": "approve", "summary": "Fine, @everyone. Closes #1", "findings": [{"severity": "low", "title": "Terse"}]}'"#;
    world.agents(&[("critic", review)]);
    let check = format!("sh check.sh {}/home/data", world.dir.display());
    let (id, _) = committed(&world, &github, &["--reviewer", "critic", "--check", &check]);
    let mut person = Terminal::start(world.selfdex(&["gate", &id, "--pr"]));
    person.sees("Push to");
    person.types("y");
    has(&person.sees("Open this pull request in acme/my.app?"), &["## Checks", "acme/my.app:main"]);
    person.types("n");
    assert_eq!((person.exit_code(), posted(&github).len()), (3, 0));
    has(&world.json(&["resume", &id]).is(3, "pushed", "open").string("/next"), &["--pr"]);

    github.on(RUNS, [only("success")]);
    let gate = world.json(&["gate", &id, "--pr", "--yes"]).is(0, "closed", "completed");
    has(&gate.string("/pull_request"), &["/pull/7"]);
    let sent = &posted(&github)[0];
    assert_eq!(
        (&sent["head"], &sent["base"]),
        (&json!(format!("acme:{}", gate.string("/branch"))), &json!("main"))
    );
    has(sent["title"].as_str().unwrap(), &["greet the world"]);
    has(
        sent["body"].as_str().unwrap(),
        &[
            "Greet the world",
            "May write: `src`",
            "`sh check.sh ~/data`: passed",
            "low, from `critic`: `Terse`",
            "**approve**, `Fine, @everyone. Closes #1`",
        ],
    );
    world.json(&["gate", &id, "--pr", "--yes"]).is(0, "closed", "completed");
    assert_eq!(posted(&github).len(), 1);
}

#[test]
fn a_duplicate_is_found_and_used_only_if_it_holds_the_verified_commit() {
    let (world, github) = hosted(World::new());
    let (id, commit) = committed(&world, &github, &[]);
    let gate = ["gate", &id, "--pr", "--yes", "--wait", "0s"];
    let invalid = |error: Value| {
        Reply::json(json!({"message": "Validation Failed", "errors": [error]})).status(422)
    };
    github.on("POST /pulls", [invalid(json!({"field": "base", "code": "invalid"}))]);
    world
        .json(&gate)
        .is(1, "pushed", "open")
        .finds(&["pull_request_failed"])
        .mentions("base is invalid");

    github.get("/pulls", json!([pull_request(&"a".repeat(40))]));
    world.json(&gate).finds(&["pull_request_failed"]).mentions("not the verified commit");
    assert_eq!(posted(&github).len(), 1);

    let exists = json!({"resource": "PullRequest", "code": "custom", "message": "A pull request already exists."});
    github.on("POST /pulls", [invalid(exists)]);
    github.on("GET /pulls", [Reply::json(json!([])), Reply::json(json!([pull_request(&commit)]))]);
    has(&world.json(&gate).is(3, "pushed", "open").string("/pull_request"), &["/pull/7"]);
}

#[test]
fn from_a_fork_the_branch_goes_to_the_fork_and_the_rest_to_upstream() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    world.git(&["remote", "remove", "origin"]);
    world.git(&["config", "--remove-section", &format!("url.{}/origin.git", world.dir.display())]);
    for (name, repository) in [("upstream", "acme/my.app"), ("origin", "me/fork")] {
        add_remote(&world, name);
        put_on_github(&world, name, repository);
    }
    world.git(&["branch", "--set-upstream-to", "upstream/main"]);
    let (id, commit) = committed(&world, &github, &[]);
    github.on(RUNS, [only("success")]);
    let gate = world.json(&["gate", &id, "--pr", "--yes"]).is(0, "closed", "completed");
    assert_eq!(posted(&github)[0]["head"], format!("me:{}", gate.string("/branch")));
    assert!(
        refs(&world, "origin").contains(&commit) && !refs(&world, "upstream").contains(&commit)
    );
    assert_eq!(gate.at("/ci/state"), "passed");
}

#[test]
fn a_required_check_that_has_not_reported_keeps_it_pending() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    let (id, _) = committed(&world, &github, &[]);
    let rule = json!({"type": "required_status_checks", "parameters": {"required_status_checks": [{"context": "e2e"}]}});
    let protection = json!({"required_status_checks": {"contexts": ["cla"]}});
    github
        .on(RUNS, [only("success")])
        .get("/rules/branches/main", json!([{"type": "deletion"}, rule]))
        .get("/branches/main", json!({"protection": protection}));
    world
        .text(&["gate", &id, "--pr", "--yes", "--wait", "0s"])
        .exits(3)
        .mentions("e2e: expected")
        .mentions("cla: expected");

    let reported = ["e2e", "cla"].map(|name| json!({"context": name, "state": "success"}));
    github.get("/commits/*/status", json!({"statuses": reported}));
    world.json(&["ci", &id]).is(0, "closed", "completed");
}

#[test]
fn a_token_that_cannot_read_checks_finds_the_required_ones_among_the_jobs() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1s");
    let (id, _) = committed(&world, &github, &[]);
    let protection = json!({"required_status_checks": {"contexts": ["e2e"]}});
    let jobs = |name: &str| json!({"jobs": [{"id": 9, "name": name, "conclusion": "success"}]});
    github
        .on("GET /commits/*/check-runs", super::ci::not_permitted())
        .on(RUNS, [only("success")])
        .get("/branches/main", json!({"protection": protection}))
        .get("/actions/runs/1/jobs", jobs("lint"));
    world.text(&["gate", &id, "--pr", "--yes"]).exits(3).mentions("e2e: unreadable");
    github.get("/actions/runs/1/jobs", jobs("e2e"));
    world.json(&["ci", &id]).is(0, "closed", "completed");
}

#[test]
fn with_no_token_nothing_is_committed_and_a_local_branch_is_no_base() {
    let (mut world, github) = hosted(World::new());
    world.git(&["switch", "--quiet", "--create", "local-only"]);
    let token = world.env.remove("GH_TOKEN").unwrap();
    let (id, _) = world.ready(&[]);
    world.json(&["gate", &id, "--pr", "--yes"]).exits(2).mentions("GH_TOKEN");
    world.json(&["status", &id]).is(0, "ready", "open");

    world.env.insert("GH_TOKEN", token);
    github.get("", json!({"default_branch": "trunk"})).get("/pulls", json!([]));
    world.json(&["gate", &id, "--pr", "--yes"]).finds(&["pull_request_failed"]);
    assert_eq!(posted(&github)[0]["base"], "trunk");
}

#[test]
fn a_run_that_lacks_its_pull_request_is_not_completed_by_a_look_at_ci() {
    let (mut world, github) = hosted(World::new());
    grace(&mut world, "1ms");
    let (id, _) = committed(&world, &github, &[]);
    github.on("POST /pulls", [Reply::refusal(403, "Resource not accessible")]);
    world.json(&["gate", &id, "--pr", "--yes"]).finds(&["pull_request_failed"]);
    has(&world.json(&["ci", &id]).is(3, "pushed", "open").string("/next"), &["--pr"]);
    world.json(&["gate", &id, "--push", "--yes"]).is(0, "closed", "completed");
}
