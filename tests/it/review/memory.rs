//! The second layer: what history, documents and earlier runs say of the touched files.

use super::{APPROVE, objects};
use crate::support::world::{World, has};

#[test]
fn fixes_reverts_postmortems_and_companions_reach_the_person_and_the_model() {
    let world = World::clean(&[
        (
            "docs/postmortems/may.md",
            "# May\n\nThe retry in `src/pay.py` charged twice.\nNot src/repay.py.\n",
        ),
        ("docs/june.md", "# Incident of June\n\npay.py hung.\n"),
        ("docs/guide.md", "# Guide\n\nSee src/pay.py.\n"),
    ]);
    for subject in
        ["feat: pay", "fix: charge once", "fix: typo", "Revert \"cache prices\"", "feat: refund"]
    {
        world.put("src/pay.py", &format!("# {subject}\n"));
        world.put("schema.sql", &format!("-- {subject}\n"));
        world.commit(subject);
    }
    world.put("src/other.py", "1\n");
    world.commit("fix: something else");
    world.put("src/pay.py", "pay()\n");
    world.critics(&[("critic", APPROVE)]);

    let lessons = [
        "postmortem The retry in `src/pay.py` charged twice.",
        "postmortem pay.py hung.",
        "revert Revert \"cache prices\"",
        "companion 5 of its last 5 commits",
        "fix fix: charge once",
    ];
    world.by_rules(&[]).exits(0).lists("/memory", &["kind", "text"], &lessons);
    let shown = world.text(&["review", "--reviewer", "critic"]).exits(0).stdout;
    for text in [&shown, &world.prompts("critic")[0]] {
        has(text, &["docs/postmortems/may.md:3", "charge once", "usually changes with schema.sql"]);
    }

    world.put("schema.sql", "-- too\n");
    assert!(!world.by_rules(&[]).stdout.contains("companion"));
}

#[test]
fn an_earlier_runs_findings_and_dead_ends_are_remembered() {
    let world = World::clean(&[]);
    let report = r#"{"status": "done", "dead_ends": ["A cache made it stale"]}"#;
    world.critics(&[
        ("worker", &format!("echo hi > src/app.txt; echo '{report}'")),
        ("critic", &objects(&[("high", "src/app.txt", 1, "Too curt")])),
    ]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "critic", "--repairs", "0"]);
    world.json(&["run", &id]).is(1, "closed", "failed");

    world.put("README.md", "# Other\n");
    world.by_rules(&[]).lists("/memory", &["kind"], &[]);
    world.put("src/app.txt", "hey\n");
    let lessons = ["finding src/app.txt Too curt.", "dead_end src/app.txt A cache made it stale"];
    world.by_rules(&[]).lists("/memory", &["kind", "file", "text"], &lessons).mentions(&id[..12]);
}
