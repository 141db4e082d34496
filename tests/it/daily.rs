//! A day's work: starting from a sentence, revising, widening, trying and committing.

mod commits;
mod next;
mod revising;
mod several;
mod starting;
mod trying;
mod tutorial;
mod widening;
mod with_codex;

use std::path::PathBuf;

use crate::support::world::{Said, World, eventually};

const CRITIC: &str = r#"echo '{"verdict": "approve"}'"#;
/// The start of a worker's script, which holds it until the test lets it go.
const WAITS: &str =
    "mkdir -p build; touch build/waiting; until [ -e build/go ]; do sleep 0.1; done";

/// Waits until the worker has begun, and returns the file that lets it go on.
#[track_caller]
fn waiting_worker(world: &World, id: &str) -> PathBuf {
    let build = world.workspace(id).join("build");
    eventually("the worker", || build.join("waiting").exists());
    build.join("go")
}

/// Runs a task with this script as its worker, until it comes to rest.
#[track_caller]
fn worked(world: &World, worker: &str, flags: &[&str]) -> (String, Said) {
    world.agents(&[("worker", worker), ("critic", CRITIC)]);
    let id = world.approved(&[&["--agent", "worker", "--reviewer", "critic"], flags].concat());
    let said = world.json(&["run", &id]);
    (id, said)
}

fn file_at(world: &World, commit: &str, path: &str) -> String {
    world.git(&["show", &format!("{commit}:{path}")])
}

fn message_of(world: &World, commit: &str) -> String {
    world.git(&["log", "-1", "--format=%B", commit])
}
