//! `selfdex plan` from the outside.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::world::{Said, World, contents, has, put, put_script};

const FAULTY: [(&str, &str); 1] =
    [("src/report.py", "def quiet(added, removed):\n    return added == 0 and added == 0\n")];

#[test]
fn the_sample_project_plans_with_no_set_up() {
    let world = World::new();
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/sample");
    let args = ["plan", "--project-root", sample.to_str().unwrap()];

    let plan = world.json(&args).exits(0);
    let place = format!(
        "{}:{}",
        plan.string("/candidates/0/evidence/0/path"),
        plan.at("/candidates/0/evidence/0/line")
    );
    let screen = world.text(&args).exits(0).stdout;
    has(
        &screen,
        &[
            &place,
            &plan.string("/candidates/0/evidence/0/text"),
            "Write",
            "Checks",
            "Risk",
            "Approval",
            "Runners-up",
        ],
    );
    assert!(screen.lines().count() <= 36, "{screen}");
    has(
        &world.text(&[&args[..], &["--format", "markdown"]].concat()).stdout,
        &["## Handoff prompt", &plan.string("/prompt")],
    );
}

#[test]
fn planning_changes_no_byte_and_runs_none_of_the_targets_programs() {
    let world = World::with_files(&[FAULTY[0], (".gitattributes", "* filter=spy diff=spy\n")]);
    let (spy, ran) = (world.dir.join("spy"), world.dir.join("ran"));
    put_script(&spy, &format!("touch {}; cat", ran.display()));
    for key in [
        "core.fsmonitor",
        "filter.spy.clean",
        "filter.spy.smudge",
        "diff.spy.textconv",
        "diff.external",
        "core.pager",
    ] {
        world.git(&["config", key, spy.to_str().unwrap()]);
    }
    put(&world.project.join("README.md"), "# Upp\n");
    let before = contents(&world.project);

    let plan = world.json(&["plan"]).exits(0);
    assert_eq!(plan.at("/contract/write/0"), "src/report.py");
    has(&plan.at("/notes").to_string(), &["Left out", "README.md"]);
    assert!(contents(&world.project) == before && !ran.exists());
}

#[test]
fn evidence_comes_from_the_base_commit() {
    let world = World::new();
    put(&world.project.join(FAULTY[0].0), FAULTY[0].1);
    assert_eq!(world.json(&["plan"]).exits(0).at("/contract"), json!(null));
    world.text(&["plan"]).exits(0).mentions("Nothing worth doing");
}

#[test]
fn the_id_is_the_content_and_the_clone() {
    let world = World::new();
    let id = world.plan(&[]);
    assert_eq!(world.plan(&[]), id);
    assert_ne!(world.plan(&["--repairs", "1"]), id);
    world.git(&["clone", "--quiet", ".", "../elsewhere/my app"]);
    assert_ne!(world.plan(&["--project-root", "../elsewhere/my app"]), id);
}

#[test]
fn flags_win_then_the_registry_then_the_team_file_then_detection() {
    let checks = |world: &World, flags: &[&str]| {
        world
            .json(&[&["plan", "--task", "x", "--write", "src"], flags].concat())
            .exits(0)
            .at("/contract/checks")
    };
    let world = World::with_files(&[("go.mod", "module app\n"), ("a_test.go", "package app\n")]);
    has(&checks(&world, &[]).to_string(), &["go test"]);

    put(&world.project.join(".selfdex.toml"), "\u{feff}checks = ['team']\r\n");
    assert_eq!(checks(&world, &[]), json!(["team"]));
    world.commit("chore: add settings");
    assert_eq!(checks(&world, &[]), json!(["team"]));

    let registry = json!({"projects": [{"project_id": "app", "path": "../../my app", "checks": ["registry"], "verification": ["never run"]}]});
    put(&world.home().join("project_registry.json"), &registry.to_string());
    assert_eq!(checks(&world, &[]), json!(["registry"]));
    assert_eq!(checks(&world, &["--check", "flag"]), json!(["flag"]));
}

#[test]
fn no_check_is_said_plainly() {
    World::new()
        .text(&["plan", "--task", "x", "--write", "src"])
        .exits(0)
        .mentions("no test will be run");
}

#[test]
fn a_queued_task_is_a_candidate_and_an_index_picks_another() {
    let world = World::with_files(&FAULTY);
    let campaign = json!({"candidate_queue": ["Be better", {"title": "Greet in Korean", "write": ["src/app.txt"]}]});
    put(&world.home().join("CAMPAIGN_STATE.json"), &campaign.to_string());

    let plan = world.json(&["plan", "--check", "true"]).exits(0);
    let titles = Vec::from_iter((0..3).map(|at| plan.string(&format!("/candidates/{at}/title"))));
    assert!(
        titles[..2].contains(&"Greet in Korean".to_owned()) && titles[2] == "Be better",
        "{titles:?}"
    );
    assert_eq!(
        world
            .json(&["plan", "--check", "true", "--candidate-index", "2"])
            .at("/contract/task/title"),
        titles[1]
    );
    world.json(&["plan", "--candidate-index", "3"]).exits(2).mentions("--write");
    world.json(&["plan", "--candidate-index", "4"]).exits(2).mentions("no candidate 4");
}

#[test]
fn a_home_that_cannot_be_written_still_gives_a_plan() {
    let world = World::with_files(&FAULTY);
    let plan = Said::of(
        world.selfdex(&["plan"]).env("SELFDEX_HOME", world.project.join("README.md/home")),
    );
    plan.exits(0).mentions("src/report.py:2").mentions("was not saved");
}

#[test]
fn a_plain_folder_can_be_planned_but_not_approved() {
    let world = World::with_files(&FAULTY);
    fs::remove_dir_all(world.project.join(".git")).unwrap();
    let id = world.json(&["plan"]).exits(0).mentions("needs a commit").string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(2).mentions("under git");
}

#[test]
fn a_plan_can_be_recorded_without_starting_a_run() {
    let world = World::with_files(&FAULTY);
    let plan = world
        .json(&["plan", "--record-run", "--project-name", "Shop API", "--root", "../center"])
        .exits(0);
    let record = plan.string("/record");
    assert!(Path::new(&record).starts_with(world.dir.join("center/runs/shop-api")), "{record}");
    has(&fs::read_to_string(record).unwrap(), &["phase: planned", "src/report.py:2"]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let world = World::new();
    for (flags, cause) in [
        (&["--task", " ", "--write", "src"][..], "task is empty"),
        (&["--task", "x", "--write", "../other"], "leaves the project"),
        (&["--task", "x", "--write", "src", "--agent", "nobody"], "no agent called"),
        (
            &["--task", "x", "--write", "src", "--proof", "finding-gone"],
            "needs a task that a detector found",
        ),
        (&["--allow", "everything"], "expected one of: secrets"),
        (&["--project-root", "missing"], "missing"),
        (&["--project-id", "missing"], "no project is registered"),
        (&["--from", "ffff"], "no contract"),
    ] {
        has(&world.json(&[&["plan"], flags].concat()).exits(2).string("/error"), &[cause]);
    }
}

#[test]
fn only_a_person_grants_the_network_that_a_lockfile_needs() {
    let world = World::with_files(&[
        ("package.json", "{}"),
        ("package-lock.json", r#"{"packages": {}}"#),
        ("main.js", "import pad from 'left-pad';\n"),
    ]);
    let plan = world.json(&["plan"]).exits(0).mentions("with `--network`");
    assert_eq!(plan.at("/candidates/0/detector"), "undeclared_import");
    assert_ne!(plan.at("/contract")["network"], true);

    let granted = world.json(&["plan", "--network"]).exits(0);
    assert_eq!(granted.at("/contract/network"), true);
    assert!(!granted.stdout.contains("with `--network`"));
}
