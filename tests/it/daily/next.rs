//! The command that an answer names as the next keeps the person's flags, and gets further.

use serde_json::json;

use crate::gate::hosted::hosted;
use crate::support::world::{Said, World, has, put};

use super::{message_of, worked};

fn inside_an_agent(world: &World, args: &[&str]) -> Said {
    let mut command = world.selfdex(&[&["--format", "json"], args].concat());
    Said::of(command.env("CODEX_THREAD_ID", "1")).exits(3).finds(&["not_approved"])
}

#[test]
fn a_start_in_the_background_that_ci_holds_back_is_refused_and_stays_in_the_background() {
    let (world, _github) = hosted(World::new());
    let (id, _) = world.ready(&[]);
    world.json(&["gate", &id, "--yes", "--push", "--wait", "0s"]).is(3, "pushed", "open");
    let task = |file| world.approved(&["--agent", "manual", "--write", file]);
    let (one, two) = (task("README.md"), task("notes.txt"));
    let despite = |id: &str| format!("selfdex run {} --despite-ci --background", &id[..12]);

    let both = world.json(&["run", &one, &two, "--background"]).exits(1);
    assert_eq!(both.at("/runs/1/findings/0/code"), "ci_not_green");
    assert_eq!(both.string("/runs/1/next"), despite(&two));
    let page = world.text(&["run", &one, &two]).exits(1).stdout;
    assert!(!page.contains(&format!("selfdex run {} {}", &one[..12], &two[..12])), "{page}");

    let held = world.json(&["run", &one, "--background"]).exits(1).finds(&["ci_not_green"]);
    assert_eq!(held.string("/next"), despite(&one));
    let refused = inside_an_agent(&world, &["run", &one, "--despite-ci", "--background"]);
    assert_eq!(refused.string("/next"), despite(&one));
    world.follows(&held, &[]).exits(0);
    world.json(&["status", &one, "--wait"]).is(0, "working", "open");
}

#[test]
fn a_dry_run_leads_to_the_same_gate() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let flags = ["gate", &id, "--dry-run", "-m", "Hi", "--branch", "mine", "--merge"];
    world.text(&flags).exits(0).mentions("--message=Hi --branch=mine --merge");
    let merged = world.follows(&world.json(&flags).exits(0), &["--yes"]).exits(0);
    assert_eq!(merged.at("/branch"), "mine");
    has(&message_of(&world, "main"), &["Hi\n"]);
}

#[test]
fn a_time_to_wait_is_kept() {
    let (world, _github) = hosted(World::new());
    let (id, _) = world.ready(&[]);
    let refused = inside_an_agent(&world, &["gate", &id, "--push", "--wait", "1s"]);
    assert_eq!(refused.string("/next"), format!("selfdex gate {} --push --wait=1s", &id[..12]));
    world.follows(&refused, &["--yes"]).is(3, "pushed", "open");
    let pending = world.json(&["ci", &id, "--wait", "1s"]).is(3, "pushed", "open");
    assert_eq!(pending.string("/next"), format!("selfdex ci {} --wait 1s", &id[..12]));
}

#[test]
fn a_merge_that_an_agent_may_not_ask_for_is_left_to_the_person() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    world.json(&["gate", &id, "--yes"]).exits(0);
    let refused = inside_an_agent(&world, &["gate", &id, "--merge"]);
    assert_eq!(world.follows(&refused, &["--yes"]).exits(0).at("/merged_into"), "main");
}

#[test]
fn words_that_an_agent_may_not_send_are_left_to_the_person() {
    let world = World::new();
    let worker = "case $(cat) in *\"It's loud\"*) echo 'hello!';; *) echo 'hello, world';; esac > src/app.txt";
    let (id, _) = worked(&world, worker, &[]);
    let noted = inside_an_agent(&world, &["resume", &id, "--note", "-- It's loud"]);
    let revised = inside_an_agent(&world, &["revise", &id, "--", "-- It's loud"]);
    assert_eq!(noted.at("/next"), revised.at("/next"));
    let words = shlex::split(&revised.string("/next")).unwrap();
    world.text(&Vec::from_iter(words[1..].iter().map(String::as_str))).exits(0);
    world.text(&["show", &id, "--diff"]).mentions("+hello!");
}

#[test]
fn a_project_that_was_named_from_elsewhere_is_named_again() {
    let world = World::new();
    put(&world.dir.join("elsewhere/.keep"), "");
    let project = world.project.to_str().unwrap();
    let from_elsewhere = |args: &[&str]| {
        let mut command = world.selfdex(&[args, &["--format", "json"]].concat());
        Said::of(command.current_dir(world.dir.join("elsewhere"))).string("/next")
    };
    let named = |verb| format!("selfdex {verb} --project-root '{project}'");
    let init = ["init", "--project-root", project, "--setup", "", "--check", "true"];
    assert_eq!(shlex::split(&from_elsewhere(&init)), shlex::split(&named("plan")));
    let plan = ["plan", "--project-root", project];
    assert_eq!(shlex::split(&from_elsewhere(&plan)), shlex::split(&named("hunt")));
    assert_eq!(world.json(&["plan"]).at("/next"), "selfdex hunt");
}

#[test]
fn a_root_that_was_named_is_named_again() {
    let world = World::new();
    let root = world.dir.join("my center");
    let registry = json!({"schema_version": 1, "projects": [
        {"project_id": "app", "path": world.project, "checks": ["test -f README.md"]},
    ]});
    put(&root.join("project_registry.json"), &registry.to_string());
    let root = root.to_str().unwrap();
    let in_root = |args: &[&str]| world.json(&[&["--root", root], args].concat());
    let words = |said: &Said| shlex::split(&said.string("/next")).unwrap();
    assert_eq!(
        words(&in_root(&["plan", "--project-id", "app"])),
        ["selfdex", "hunt", "--root", root]
    );
    world.text(&["--root", root, "status"]).mentions("selfdex plan --root");
    let planned = world.follows(&in_root(&[]), &["--task", "Greet", "--write", "src"]).exits(0);
    assert_eq!(planned.at("/contract/checks"), json!(["test -f README.md"]));

    let id = world.plan(&["--agent", "manual"]);
    world.follows(&in_root(&["approve", &id]).exits(3), &["--yes"]).exits(0);
    assert!(world.json(&["status", &id]).string("/record").starts_with(root));

    let contract = world.home().join(format!("contracts/{}/{id}.json", &id[..2]));
    put(&contract, &std::fs::read_to_string(&contract).unwrap().replace("Greet", "Great"));
    let changed = in_root(&["status", &id]).finds(&["contract_changed"]);
    assert_eq!(words(&changed), ["selfdex", "plan", "--root", root]);
}
