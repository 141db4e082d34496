//! A run's review is the same review.

use super::reviewers::meeting;
use super::{APPROVE, INJECTS, objects};
use crate::support::world::{World, has, put};

#[test]
fn a_rule_sends_a_run_back_and_a_person_may_overrule_it() {
    let world = World::with_files(&[("app/src/a.py", "")]);
    let (id, workspace) = world.by_hand(&["--project-root", "app", "--check", "true"]);
    put(&workspace.join("src/a.py"), INJECTS);

    world.json(&["verify", &id]).is(1, "working", "open").finds(&["review_failed src/a.py"]);
    has(&world.record(&id), &["Rule `sql-from-strings`: high, `app/src/a.py:1`"]);
    world.json(&["gate", &id, "--yes"]).exits(1);
    world.json(&["gate", &id, "--yes", "--waive", "the name is ours"]).is(0, "closed", "completed");
}

#[test]
fn reviewers_sit_together_and_only_a_missing_one_is_asked_again() {
    let world = World::new();
    let minor = objects(&[("low", "src/app.txt", 1, "A comma")]);
    let flaky = format!("test $PROMPT = $OUT/b.0 && exit 1; {minor}");
    world.critics(&[("a", &meeting("b", &minor)), ("b", &meeting("a", &flaky))]);
    let (id, workspace) = world.by_hand(&["--reviewer", "a", "--reviewer", "b"]);
    put(&workspace.join("src/app.txt"), "hello, world\n");

    world.json(&["verify", &id]).is(1, "reviewing", "blocked").finds(&["review_unavailable"]);
    world.json(&["resume", &id]).is(0, "ready", "open");
    assert_eq!(["a", "b"].map(|name| world.prompts(name).len()), [1, 2]);
    world.text(&["gate", &id, "--dry-run"]).exits(0).mentions("A comma (a and b, agreed)");
}

#[test]
fn a_runs_large_change_is_reviewed_in_parts_with_its_memory() {
    let world = World::clean(&[]);
    world.put("src/app.txt", "hello!\n");
    world.commit("fix: greet with joy");
    world.critics(&[("critic", APPROVE)]);
    let (id, workspace) = world.by_hand(&["--reviewer", "critic"]);
    put(&workspace.join("src/app.txt"), &"line\n".repeat(50_000));

    world.json(&["verify", &id]).is(0, "ready", "open");
    let prompts = world.prompts("critic");
    has(&prompts[1], &["part 2 of 2", "Greet the world", "greet with joy"]);
    assert!(!world.text(&["show", &id]).exits(0).stdout.contains("greet with joy"));
}
