//! The bundle of tidy items, from the plan to the commit.

use serde_json::{Value, json};

use crate::support::world::{World, has, put};

const DEAD: &str = "# Guide\n\nSee [the options](#options).\n";
const FIXED: &str = "# Guide\n\nSee [the guide](#guide).\n";
const ONLY_TIDYING: &str = "Only tidying is left";

/// A project with a dead link in each of so many documents, from `0.md` on.
fn untidy(documents: usize) -> World {
    let names = Vec::from_iter((0..documents).map(|number| format!("{number}.md")));
    World::with_files(&Vec::from_iter(names.iter().map(|name| (name.as_str(), DEAD))))
}

fn listed(world: &World, key: &str) -> Vec<Value> {
    let candidates = world.json(&["plan", "--limit", "50"]).exits(0).at("/candidates");
    candidates.as_array().unwrap().iter().map(|candidate| candidate[key].clone()).collect()
}

#[test]
fn tidy_items_are_one_bounded_candidate_that_leads_only_alone() {
    let world = untidy(7);
    let plan = world.json(&["plan"]).exits(0).mentions(ONLY_TIDYING).mentions("2 more tidy items");
    assert_eq!(listed(&world, "detector"), ["tidy"]);
    assert_eq!(plan.at("/contract/write"), json!(["0.md", "1.md", "2.md", "3.md", "4.md"]));
    assert_eq!(plan.at("/candidates/0/items/4/detector"), "dead_anchor");

    let (id, item) = (plan.string("/candidates/0/id"), plan.string("/candidates/0/items/1/id"));
    has(&world.text(&["plan", "--explain", &id]).exits(0).stdout, &["dead_anchor", &item[..6]]);
    world.text(&["plan", "--explain", &item]).exits(0).mentions("headings in 1.md");

    put(&world.project.join("0.md"), FIXED);
    put(&world.project.join("a.py"), "def quiet(a, b):\n    return a == 0 and a == 0\n");
    world.commit("feat: add a fault");
    assert_eq!(listed(&world, "impact"), ["users", "tidy"]);
    assert_eq!(listed(&world, "id")[1], id);
    assert!(!world.text(&["plan"]).stdout.contains(ONLY_TIDYING));
}

#[test]
fn a_bundle_is_proved_once_every_item_is_gone_and_the_rest_comes_next() {
    let world = untidy(6);
    let id = world.json(&["plan", "--agent", "manual"]).exits(0).string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    let workspace = world.json(&["run", &id]).string("/workspace");
    let fix = |number: usize| put(format!("{workspace}/{number}.md").as_ref(), FIXED);
    (0..4).for_each(fix);
    world.json(&["verify", &id]).exits(1).mentions("still finds").mentions("4.md:3");
    fix(4);
    world.json(&["verify", &id]).is(0, "ready", "open");
    world.json(&["gate", &id, "--yes"]).exits(0);

    assert_eq!(listed(&world, "detector"), ["dead_anchor"]);
    assert_eq!(listed(&world, "write"), [json!(["5.md"])]);
}

#[test]
fn an_item_or_the_whole_bundle_can_be_rejected() {
    let world = untidy(3);
    let plan = world.json(&["plan"]).exits(0);
    world.json(&["reject", &plan.string("/candidates/0/items/1/id")]).exits(0);
    assert_eq!(listed(&world, "write"), [json!(["0.md", "2.md"])]);

    let id = plan.string("/candidates/0/id");
    world.json(&["reject", &plan.string("/contract/id")]).exits(0);
    assert_eq!(world.json(&["plan"]).mentions(&id).at("/candidates"), json!([]));
    world.json(&["reject", &id, "--undo"]).exits(0);
    assert_eq!(listed(&world, "write"), [json!(["0.md", "2.md"])]);
}

#[test]
fn an_item_with_uncommitted_edits_waits() {
    let world = untidy(3);
    put(&world.project.join("0.md"), "Being rewritten.\n");
    assert_eq!(listed(&world, "write"), [json!(["1.md", "2.md"])]);
}
