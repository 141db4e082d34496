use serde_json::json;

use super::{from, shop};
use crate::support::world::{has, put};

#[test]
fn only_a_roadmap_item_that_can_be_started_is_worth_doing() {
    let items = [
        ("Let `total()` take a discount", "strong", "capability"),
        ("Add a `--quiet` flag", "usable", "capability"),
        ("Run the tests in CI", "usable", "automation"),
        ("Document the `rounding` rule", "usable", "direction"),
        ("Add a plugin system for `total()`", "split", "capability"),
        ("Dark mode", "split", "capability"),
        ("Add refunds, vouchers, and tips", "split", "capability"),
        ("Improve `render()`", "defer", "capability"),
        ("Maybe add a `--euro` flag", "defer", "capability"),
        ("Deploy it to a server", "defer", "capability"),
        ("Add a `--json` flag", "defer", "capability"),
    ];
    let roadmap: String = items.iter().map(|(item, ..)| format!("- [ ] {item}\n")).collect();
    let world = shop(&[
        ("README.md", &format!("# Shop\n\n## Roadmap\n\n{roadmap}")),
        ("src/cli.py", "FLAGS = ['--json']\n"),
        (".github/pull_request_template.md", "## TODO\n- [ ] Add tests for `total()`\n"),
    ]);
    let plan = world.json(&["plan", "--limit", "50"]).exits(0);
    let found = from(&plan, "roadmap");
    assert_eq!(found.len(), items.len());
    for (title, verdict, work_type) in items {
        let task = found.iter().find(|task| task["title"] == title).unwrap();
        assert_eq!([&task["verdict"], &task["work_type"]], [verdict, work_type], "{task:#}");
    }
    assert_eq!(
        plan.at("/contract/write"),
        json!(["src/cart.py", "tests/test_cart.py", "README.md"])
    );
    assert_eq!(plan.at("/contract/proof"), "red-green");
    world.text(&["plan"]).mentions("A till for market traders");
    world.text(&["plan", "--proof", "finding-gone"]).exits(2).mentions("a detector found");
}

#[test]
fn a_goal_or_a_priority_decides_between_equals() {
    let todo = ("TODO.md", "- Let `total()` take a discount\n- Let `render()` show the date\n");
    let first =
        |world: &crate::support::world::World| world.json(&["plan"]).exits(0).at("/candidates/0");
    let world = shop(&[todo]);
    assert_eq!(first(&world)["title"], "Let `total()` take a discount");

    put(
        &world.home().join("CAMPAIGN_STATE.json"),
        r#"{"campaign": {"goal": "Make the receipts better"}}"#,
    );
    for (world, reason) in [
        (world, "campaign's goal"),
        (
            shop(&[
                todo,
                (
                    "AGENTS.md",
                    "# Notes\n## Priorities\n- Receipts\n## Style\n- No discounts on tests\n",
                ),
            ]),
            "AGENTS.md",
        ),
    ] {
        let first = first(&world);
        assert_eq!(first["scores"]["user_value"], 3);
        has(&first.to_string(), &["show the date", reason]);
    }
}

#[test]
fn the_brief_is_printed_without_an_agent_and_from_the_commit() {
    let mut world = shop(&[("README.md", "# Shop\n\n## Roadmap\n- [ ] Dark mode\n")]);
    put(&world.project.join("README.md"), "my unfinished thoughts\n");
    world.env.insert("PATH", "/usr/bin:/bin".into());
    let brief = world.text(&["direction", "--prompt"]).exits(0).stdout;
    has(&brief, &["A till for market traders", "roadmap: `Dark mode`", "`src/` (3)", "milestones"]);
    assert!(!brief.contains("unfinished"));
    assert_eq!(world.json(&["direction", "--prompt"]).string("/prompt"), brief);
}

#[test]
fn roadmap_items_that_are_not_ready_are_a_note_and_other_lines_are_no_tasks() {
    let roadmap = "# Roadmap\n- [ ] Looks\n  - [ ] Dark mode\n- [ ] Continue to support `total()`\n\
        ## Under consideration\n- [ ] Let `total()` take a discount\n";
    let world = shop(&[("ROADMAP.md", roadmap)]);
    let plan = world.json(&["plan"]);
    assert_eq!(plan.at("/candidates"), json!([]));
    has(&plan.at("/notes").to_string(), &["1 roadmap item", "(Looks: Dark mode)"]);

    let asked = from(&world.json(&["plan", "--limit", "5"]), "roadmap");
    assert_eq!(Vec::from_iter(asked.iter().map(|task| &task["title"])), ["Looks: Dark mode"]);
}

#[test]
fn a_repository_that_has_moved_gets_a_task_only_on_request() {
    let world = shop(&[
        ("README.md", "This repository has moved to https://codeberg.org/a/shop.\n"),
        ("TODO.md", "- Let `total()` take a discount\n"),
    ]);
    let plan = world.json(&["plan"]);
    assert_eq!(plan.at("/candidates"), json!([]));
    assert_eq!(plan.at("/contract"), json!(null));
    has(&plan.at("/notes").to_string(), &["codeberg.org/a/shop"]);

    let taken = world.json(&["plan", "--candidate-index", "1"]).exits(0);
    assert_eq!(taken.at("/contract/task/title"), "Let `total()` take a discount");
}
