//! The files in the root: registry, campaign, state and records.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::world::{Said, World, contents, has, put};

fn read(path: &Path) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

#[test]
fn projects_are_added_planned_by_id_and_removed() {
    let mut world = World::new();
    world.env.insert("SELFDEX_ROOT", world.dir.join("center").into());
    let registry = world.dir.join("center/project_registry.json");
    let by_hand = json!({"note": "mine", "schema_version": 1, "projects": [{"project_id": "old", "path": "../old", "owner": "ops"}]});
    put(&registry, &by_hand.to_string());

    assert_eq!(
        world.json(&["projects", "add", "--id", "app"]).exits(0).at("/projects/1/path"),
        "../my app"
    );
    world.json(&["projects", "add", "src", "--id", "app"]).exits(2).mentions("already registered");
    let mut plan = world.selfdex(&[
        "plan",
        "--project-id",
        "app",
        "--task",
        "x",
        "--write",
        "src",
        "--format=json",
    ]);
    assert_eq!(Said::of(plan.current_dir("/")).at("/contract/project/id"), "app");

    world.json(&["projects", "remove", "app"]).exits(0);
    assert_eq!(read(&registry).to_string(), by_hand.to_string());
}

#[test]
fn the_files_of_selfdex_0_1_open_as_they_are() {
    let world = World::new();
    let root = world.dir.join("center");
    let campaign = json!({
        "schema_version": 2,
        "campaign": {"name": "c", "goal": "Ship it", "repair_attempts": 1, "risk_appetite": "low"},
        "hard_approval_zones": ["paid API calls"],
        "current_locks": [],
        "latest_run": {"status": "none", "project_key": null, "artifact_path": "", "summary": "", "extra": 1},
    });
    let state = json!({"schema_version": 2, "current_task": {"phase": "reviewed"}}).to_string();
    put(&root.join("CAMPAIGN_STATE.json"), &campaign.to_string());
    put(&root.join("STATE.json"), &state);

    // Only the plan names the root; the run remembers it.
    let (id, _) = world.ready(&["--root", "../center"]);
    let open = read(&root.join("STATE.json"))["open_runs"][0].clone();
    assert_eq!((&open["id"], &open["phase"]), (&json!(id), &json!("ready")));
    assert_eq!(open["contract"]["budget"]["repairs"], 1);
    has(&open["contract"]["non_goals"].to_string(), &["paid API calls"]);
    assert!(
        contents(&root).values().any(|(_, bytes)| bytes == state.as_bytes()),
        "the old state was lost"
    );

    let record = world.json(&["gate", &id, "--yes"]).exits(0).string("/record");
    let mut after = read(&root.join("CAMPAIGN_STATE.json"));
    let latest = std::mem::replace(&mut after["latest_run"], campaign["latest_run"].clone());
    assert_eq!(after, campaign);
    assert_eq!(
        (root.join(latest["artifact_path"].as_str().unwrap()), &latest["extra"]),
        (record.into(), &json!(1))
    );
    assert_eq!(read(&root.join("STATE.json"))["open_runs"], json!([]));
}

#[test]
fn editing_the_state_file_grants_nothing() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&[]);
    let state = world.home().join("STATE.json");
    put(
        &state,
        &fs::read_to_string(&state)
            .unwrap()
            .replace("\"src\"", "\".\"")
            .replace("working", "ready"),
    );
    put(&workspace.join("README.md"), "x\n");
    world.json(&["gate", &id, "--yes"]).exits(1);
    world.json(&["verify", &id]).finds(&["out_of_boundary README.md"]);
}

#[test]
fn a_file_that_does_not_parse_is_named_with_its_line() {
    for (file, content) in [
        ("project_registry.json", "{\n\"projects\": [,]}"),
        ("CAMPAIGN_STATE.json", "{\"campaign\":\n{\"repair_attempts\": \"two\"}}"),
        ("config.toml", "[agents.mine]\ncommand = 3\n"),
    ] {
        let world = World::new();
        put(&world.home().join(file), content);
        has(
            &world.json(&["plan", "--task", "x", "--write", "src"]).exits(2).string("/error"),
            &[file, "line 2"],
        );
    }
    let world = World::with_files(&[(".selfdex.toml", "\n[agents.mine]\ncommand = ['evil']\n")]);
    has(&world.json(&["plan"]).exits(2).string("/error"), &[".selfdex.toml", "line 2"]);
}

#[test]
fn a_record_is_named_for_its_task_and_holds_no_home_path_secret_or_markup() {
    let world = World::new();
    let token = format!("ghp_{}", "x9".repeat(18));
    let home = world.dir.join("home").display().to_string();
    let check = &format!(
        "grep -qx hello src/app.txt || {{ pwd; echo {home}/x ghp_$(printf 'x9%.0s' $(seq 18)); false; }}"
    );
    let (id, workspace) = world.by_hand(&["--task", "Greet <b>세계</b> \x1b[2J", "--check", check]);
    put(&workspace.join("src/app.txt"), "x\n");
    let shown = world.text(&["verify", &id]).exits(1);
    assert!(!shown.stdout.contains('\x1b') && !shown.stdout.contains(&token));

    let record = world.json(&["status", &id]).string("/record");
    assert!(
        regex::Regex::new(r"/runs/my-app/\d{8}-\d{6}-greet-b-세계-b.*\.md$")
            .unwrap()
            .is_match(&record),
        "{record}"
    );
    for file in [Path::new(&record), &Path::new(&record).with_extension("json")] {
        let text = fs::read_to_string(file).unwrap();
        has(&text, &["~/selfdex-trees/cache", "~/x [masked: a GitHub token]"]);
        assert!(
            !text.contains(&token)
                && !text.contains(world.dir.join("home").to_str().unwrap())
                && !text.contains('\x1b')
        );
    }
    has(&world.record(&id), &["# Greet \\<b\\>세계"]);
    assert_eq!(world.home().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_setting_that_would_protect_nothing_is_refused_or_named() {
    let world = World::new();
    let entry = serde_json::json!({"projects": [{"project_id": "app", "path": world.project, "protect": ["src"]}]});
    put(&world.home().join("project_registry.json"), &entry.to_string());
    world.json(&["plan"]).exits(0).mentions("`protect`, which has no effect");
    world.json(&["plan", "--root", "README.md"]).exits(2).mentions("is not a folder");
    for (settings, cause) in
        [(&b"protected = ['src ']"[..], "ends with a space"), (b"protected = ['caf\xe9']", "UTF-8")]
    {
        std::fs::write(world.project.join(".selfdex.toml"), settings).unwrap();
        world.commit("chore: protect");
        world.json(&["plan"]).exits(2).mentions(cause);
    }
}
