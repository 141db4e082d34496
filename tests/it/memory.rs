//! How rejections, earlier runs and uncommitted edits change the next plan.

use serde_json::json;

use crate::support::world::{Said, World, has, put};

fn faulty(name: &str) -> String {
    format!("def quiet({name}, other):\n    return {name} == 0 and {name} == 0\n")
}

fn two_faults() -> World {
    World::with_files(&[("src/a.py", &faulty("a")), ("src/b.py", &faulty("b"))])
}

/// The files of the repeated-operand candidates, in rank order.
fn ranking(world: &World) -> Vec<String> {
    let candidates = world.json(&["plan"]).exits(0).at("/candidates");
    let ours = candidates
        .as_array()
        .unwrap()
        .iter()
        .filter(|candidate| candidate["detector"] == "repeated_operand");
    ours.map(|candidate| candidate["evidence"][0]["path"].as_str().unwrap().to_owned()).collect()
}

fn approved(world: &World, flags: &[&str]) -> String {
    let id = world.json(&[&["plan"], flags].concat()).exits(0).string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    id
}

#[test]
fn a_rejection_by_either_id_outlasts_moved_lines_and_can_be_undone() {
    for pointer in ["/contract/id", "/candidates/0/id"] {
        let world = two_faults();
        let id = world.json(&["plan"]).string(pointer);
        Said::of(world.selfdex(&["reject", &id[..8], "--why", "on purpose"]).current_dir("/"))
            .exits(0);
        put(&world.project.join("src/a.py"), &format!("import os\n\n{}", faulty("a")));
        world.commit("chore: move it down");
        assert_eq!(ranking(&world), ["src/b.py"]);
        world.text(&["plan"]).mentions("1 rejected candidate");

        world.json(&["reject", &id, "--undo"]).exits(0);
        assert_eq!(ranking(&world).len(), 2);
        world.json(&["reject", &id, "--undo"]).exits(2);
    }
}

#[test]
fn a_finished_task_does_not_return_but_a_new_fault_in_its_file_does() {
    let world = two_faults();
    let id = approved(&world, &["--agent", "manual"]);
    let workspace = world.json(&["run", &id]).string("/workspace");
    put(format!("{workspace}/src/a.py").as_ref(), "def quiet(a, other):\n    return a == other\n");
    world.json(&["verify", &id]).exits(0);
    world.json(&["gate", &id, "--yes"]).exits(0);
    assert_eq!(ranking(&world), ["src/b.py"]);

    put(&world.project.join("src/a.py"), &faulty("another"));
    world.commit("feat: add another");
    assert_eq!(ranking(&world).len(), 2);
}

#[test]
fn a_failed_task_sinks_and_its_dead_ends_reach_the_next_prompt() {
    let world = two_faults();
    world.agents(&[(
        "idle",
        r#"echo '{"status": "done", "dead_ends": ["swapping the operands"]}'"#,
    )]);
    let id = approved(&world, &["--agent", "idle", "--reviewer", "manual", "--repairs", "0"]);
    world.json(&["run", &id]).is(1, "closed", "failed");

    assert_eq!(ranking(&world), ["src/b.py", "src/a.py"]);
    let again =
        world.json(&["plan", "--candidate-index", "2"]).mentions("an earlier run on it failed");
    has(&again.string("/prompt"), &["swapping the operands", "Nothing differs"]);
}

#[test]
fn a_cancelled_run_changes_no_ranking_and_an_uncommitted_edit_does() {
    let world = two_faults();
    world.json(&["cancel", &approved(&world, &[])]).exits(0);
    assert_eq!(ranking(&world), ["src/a.py", "src/b.py"]);

    put(&world.project.join("src/a.py"), "# being rewritten\n");
    assert_eq!(ranking(&world), ["src/b.py", "src/a.py"]);
    world.text(&["plan"]).mentions("uncommitted edits to src/a.py");
}

#[test]
fn each_score_is_explained() {
    let world = two_faults();
    let second = world.json(&["plan"]).at("/candidates/1");
    let id = second["id"].as_str().unwrap();
    let shown = world.text(&["plan", "--explain", &id[..6]]).exits(0).stdout;

    for reason in second["reasons"].as_object().unwrap().values() {
        has(&shown, &[reason.as_str().unwrap(), "ranked 2"]);
    }
    has(&shown, &["users: ", "survived: Nothing suggests that a comment marks it as intended"]);
    world.json(&["plan", "--explain", "zz"]).exits(2);
}

#[test]
fn all_registered_projects_are_ranked_together() {
    let world = World::with_files(&[("api/a.py", &faulty("a")), ("web/page.txt", "fine\n")]);
    world.json(&["plan", "--all"]).exits(2).mentions("projects add");
    let projects =
        ["gone", "api", "web"].map(|id| json!({"project_id": id, "path": world.project.join(id)}));
    put(&world.home().join("project_registry.json"), &json!({"projects": projects}).to_string());
    let queue = json!({"candidate_queue": [{"title": "Reword the page", "write": ["page.txt"], "project_id": "web"}]});
    put(&world.home().join("CAMPAIGN_STATE.json"), &queue.to_string());

    for (index, project) in [("1", "web"), ("2", "api")] {
        let plan = world
            .json(&["plan", "--all", "--check", "true", "--candidate-index", index])
            .exits(0)
            .mentions("gone was not planned");
        assert_eq!(
            [plan.at("/candidates/0/project_id"), plan.at("/candidates/1/project_id")],
            ["web", "api"]
        );
        assert_eq!(plan.at("/contract/project/id"), project);
    }
}
