//! A project whose `origin` is a bare repository to git, and the loopback GitHub to everything else.

use serde_json::{Value, json};

use crate::support::github::{GitHub, Reply, workflow_run};
use crate::support::world::World;

pub const RUNS: &str = "GET /actions/runs";

/// Adds a bare repository that holds `main`, as a remote of this name.
pub fn add_remote(world: &World, name: &str) {
    let path = format!("../{name}.git");
    world.git(&["init", "--quiet", "--bare", "--initial-branch=main", &path]);
    world.git(&["remote", "add", name, &path]);
    world.git(&["push", "--quiet", name, "main"]);
}

/// Gives a remote the address of a repository on GitHub, which git takes to mean the bare one.
pub fn put_on_github(world: &World, name: &str, repository: &str) {
    let address = format!("git@github.com:{repository}.git");
    let rewrite = format!("url.{}/{name}.git.insteadOf", world.dir.display());
    world.git(&["config", &rewrite, &address]);
    world.git(&["remote", "set-url", name, &address]);
}

/// No CI has started, and it has a minute to. Tests that wait for a pass shorten that.
pub fn hosted(mut world: World) -> (World, GitHub) {
    let github = GitHub::serving(&mut world);
    world.git(&["remote", "remove", "origin"]);
    add_remote(&world, "origin");
    put_on_github(&world, "origin", "acme/my.app");
    grace(&mut world, "1h");
    github
        .on(RUNS, [runs(&[])])
        .get("/commits/*/check-runs", json!({"check_runs": []}))
        .get("/commits/*/status", json!({"state": "pending", "statuses": []}));
    (world, github)
}

pub fn grace(world: &mut World, time: &str) {
    world.env.insert("SELFDEX_CI_GRACE", time.into());
}

pub fn runs(runs: &[Value]) -> Reply {
    Reply::json(json!({"total_count": runs.len(), "workflow_runs": runs}))
}

pub fn only(conclusion: &str) -> Reply {
    runs(&[workflow_run(1, 1, conclusion)])
}

pub fn unfinished(mut run: Value) -> Value {
    (run["status"], run["conclusion"]) = (json!("in_progress"), Value::Null);
    run
}

/// Workflow run 1 fails, with a log that is kept on the server which is returned.
pub fn fail_with(github: &GitHub, log: &str) -> GitHub {
    let storage = GitHub::start();
    storage.on("GET /log", [Reply::text(200, log)]);
    github
        .on(RUNS, [only("failure")])
        .get(
            "/actions/runs/1/jobs",
            json!({"jobs": [{"id": 9, "name": "test", "conclusion": "failure"}]}),
        )
        .on(
            "GET /actions/jobs/9/logs",
            [Reply::text(302, "").with("Location", &storage.url("/log?signature=s3"))],
        );
    storage
}

/// Each ref of a remote, with its commit.
pub fn refs(world: &World, name: &str) -> String {
    world.git(&[
        "-C",
        &format!("../{name}.git"),
        "for-each-ref",
        "--format=%(refname) %(objectname)",
    ])
}
