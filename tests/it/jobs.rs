//! Runs under crashes, spent budgets, crowds and floods.

use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};

use crate::support::codex;
use crate::support::model::{self, Caller, Model, TOKENS_PER_CALL};
use crate::support::netns::isolated;
use crate::support::world::{Said, World, eventually, has, put};

const APPROVES: &str = r#"echo '{"verdict": "approve"}'"#;

fn start(world: &World, args: &[&str]) -> Child {
    world.selfdex(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn is_running(marker: &str) -> bool {
    let mut processes = fs::read_dir("/proc").unwrap().flatten();
    processes.any(|process| {
        fs::read_to_string(process.path().join("cmdline"))
            .is_ok_and(|line| line.ends_with(&format!("{marker}\0")))
    })
}

/// Kills `run` or `gate` once the journal has this many events. False if they ended before that.
fn survives_a_kill_after(events: usize) -> bool {
    let world = World::new();
    let worker = "touch src/kept; if grep -q 'the app is broken'; then echo fixed; else echo broken; fi > src/next; mv src/next src/app.txt";
    world.agents(&[("worker", worker), ("critic", APPROVES)]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "critic", "--setup", "true"]);
    let journal = world.home().join(format!("journals/{id}/1/journal.jsonl"));
    let reached = || fs::read_to_string(&journal).unwrap().matches('\n').count() >= events;

    let killed = [&["run", &id][..], &["gate", &id, "--yes"]].into_iter().any(|args| {
        let mut process = start(&world, args);
        while process.try_wait().unwrap().is_none() && !reached() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        process.kill().unwrap();
        process.wait().unwrap();
        reached()
    });
    fs::File::options().append(true).open(&journal).unwrap().write_all(b"{\"torn").unwrap();

    let status = world.json(&["status", &id]).exits(0);
    let at_rest = ["ready", "closed"].contains(&status.string("/phase").as_str());
    assert!(
        at_rest || status.at("/status") == "interrupted",
        "after {events} events: {}",
        status.stdout
    );
    world.json(&["resume", &id]).exits(0);
    let gate = world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
    assert_eq!(gate.at("/repairs"), 1, "after {events} events");
    assert_eq!(world.git(&["rev-list", "--count", "--branches", "--not", "main"]), "1");
    assert_eq!(
        world.git(&["diff", "--name-only", "main", &gate.string("/branch")]),
        "src/app.txt\nsrc/kept"
    );
    killed
}

#[test]
fn a_kill_after_any_event_leaves_a_run_that_finishes_with_one_commit() {
    let steps = (3..).take_while(|&events| survives_a_kill_after(events)).count();
    assert!(steps >= 15, "only {steps} steps were tried");
}

#[test]
fn a_full_disk_leaves_a_run_that_resumes() {
    let world = World::new();
    world.agents(&[("hoarder", "test -f src/kept || { echo x > src/kept; mkdir build; cat /dev/zero > build/filler; }; true")]);
    let script = r#"cp ~/.selfdex/config.toml "$SELFDEX_HOME"
        id=$("$0" plan --task x --write src --agent hoarder --reviewer manual --format json | grep -Eom1 '[0-9a-f]{64}')
        "$0" approve $id --yes >/dev/null 2>&1
        "$0" run $id 2>&1 | grep 'No space left' >&2
        "$0" status $id | grep interrupted >&2
        rm "$SELFDEX_HOME"/worktrees/*/workspace/build/filler
        "$0" resume $id >&2 && "$0" gate $id --yes --format json"#;
    let small = world.dir.join("small");
    fs::create_dir(&small).unwrap();
    let mut in_a_small_home = world.command(
        codex::bin_dir().join("../codex-resources/bwrap"),
        &["--unshare-user", "--dev-bind", "/", "/", "--size", "2000000", "--tmpfs"],
    );
    in_a_small_home
        .arg(&small)
        .args(["sh", "-ec", script, env!("CARGO_BIN_EXE_selfdex")])
        .env("SELFDEX_HOME", &small);

    let branch = Said::of(&mut in_a_small_home).is(0, "closed", "completed").string("/branch");
    assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "src/kept");
}

#[test]
fn the_last_turn_outlives_a_deleted_workspace() {
    let world = World::new();
    let (id, workspace) = world.ready(&[]);
    fs::remove_dir_all(workspace).unwrap();
    world.json(&["gate", &id, "--yes"]).exits(2).mentions("plan --from");
    let (_, workspace) = world.by_hand(&["--from", &id]);
    assert_eq!(fs::read_to_string(workspace.join("src/app.txt")).unwrap(), "hello, world\n");
}

#[test]
fn three_identical_failures_stop_a_run_that_still_has_repairs() {
    let world = World::new();
    world.agents(&[("stubborn", "date +%N > src/noise; echo broken > src/app.txt")]);
    let id = world.approved(&["--agent", "stubborn", "--reviewer", "manual", "--repairs", "9"]);
    assert_eq!(world.json(&["run", &id]).is(1, "closed", "failed").at("/repairs"), 2);
    has(&world.record(&id), &["The run is stuck"]);
}

#[test]
fn a_deadline_or_a_spent_time_budget_leaves_no_child_and_loses_no_edit() {
    for (flag, phase, status) in
        [("--timeout", "working", "blocked"), ("--max-time", "closed", "failed")]
    {
        let world = World::new();
        let marker = format!("left{}", world.dir.file_name().unwrap().display());
        world.agents(&[(
            "slow",
            &format!("echo x > src/kept; setsid sh -c 'sleep 600; : {marker}' & sleep 600"),
        )]);
        let id = world.approved(&["--agent", "slow", "--reviewer", "manual", flag, "5s"]);
        world.json(&["run", &id]).is(1, phase, status);
        eventually("the end of the child", || !is_running(&marker));
        has(&world.text(&["show", &id, "--diff"]).stdout, &["src/kept"]);
    }
}

#[test]
fn a_token_budget_stops_a_turn_and_a_crash_does_not_refill_it() {
    isolated(|| {
        let (world, model) = (World::new(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        model.worker([
            model::write("src/app.txt", "hi"),
            model::hang(),
            model::shell("true"),
            model::hang(),
        ]);
        let id = world.approved(&["--max-tokens", &(2 * TOKENS_PER_CALL).to_string()]);
        let mut run = start(&world, &["run", &id]);
        eventually("the first call's tokens", || {
            model.calls().len() == 2
                && world.json(&["status", &id]).at("/tokens") == TOKENS_PER_CALL
        });
        run.kill().unwrap();
        run.wait().unwrap();

        assert_eq!(
            world.json(&["resume", &id]).is(1, "closed", "failed").at("/tokens"),
            2 * TOKENS_PER_CALL
        );
        has(&world.record(&id), &["The token budget is spent", "`src/app.txt`: modified"]);
    });
}

#[test]
fn the_older_of_two_paused_runs_resumes_on_its_own_thread() {
    isolated(|| {
        let (world, model) = (World::new(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        let pause = |folder: &str| {
            model.worker([
                model::write(&format!("{folder}/new.txt"), &format!("thread-of-{folder}")),
                model::usage_limit(),
            ]);
            let id = world.approved(&["--write", folder, "--reviewer", "manual"]);
            world.json(&["run", &id]).is(1, "working", "blocked").mentions("hit your usage limit");
            id
        };
        let (older, _) = (pause("src"), pause("docs"));

        model.worker([model::done("Done.")]);
        world.json(&["resume", &older]).is(0, "ready", "open");
        let call = model.last_call(Caller::Worker);
        assert!(call.mentions("thread-of-src") && !call.mentions("thread-of-docs"));
    });
}

#[test]
fn runs_with_overlapping_boundaries_all_start() {
    let world = World::new();
    let ids = ["src", "src/*.txt", "."]
        .map(|write| world.approved(&["--agent", "manual", "--write", write]));
    let exits = ids
        .each_ref()
        .map(|id| start(&world, &["run", id]))
        .map(|mut run| run.wait().unwrap().code().unwrap());
    assert_eq!(exits, [0; 3]);
    for id in &ids {
        world.json(&["status", id]).is(0, "working", "open");
    }
}

#[test]
fn thirty_two_starts_at_once_leave_thirty_two_whole_records() {
    let world = World::new();
    let ids =
        Vec::from_iter((0..32).map(|number| {
            world.approved(&["--agent", "manual", "--write", &format!("part{number}")])
        }));
    for mut run in Vec::from_iter(ids.iter().map(|id| start(&world, &["run", id]))) {
        assert!(run.wait().unwrap().success());
    }
    for id in &ids {
        has(&world.record(id), &[id, "sh check.sh`: passed"]);
    }
    let state: serde_json::Value =
        serde_json::from_slice(&fs::read(world.home().join("STATE.json")).unwrap()).unwrap();
    assert_eq!(
        state["open_runs"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|run| run["phase"] == "working")
            .count(),
        32
    );
}

#[test]
fn the_log_of_a_background_run_is_followed_to_its_end() {
    let world = World::new();
    world.agents(&[("patient", "until test -f src/go; do sleep 0.05; done")]);
    let id = world.approved(&["--agent", "patient", "--reviewer", "manual"]);
    world.json(&["run", &id, "--background"]).exits(0);

    let followed = world.dir.join("followed");
    let mut show = world
        .selfdex(&["show", &id, "--log"])
        .stdout(fs::File::create(&followed).unwrap())
        .spawn()
        .unwrap();
    eventually("the log so far", || {
        fs::read_to_string(&followed).unwrap().contains("patient works")
    });
    put(&world.workspace(&id).join("src/go"), "");
    assert!(show.wait().unwrap().success());
    has(&fs::read_to_string(&followed).unwrap(), &["1 file changed"]);
}

#[test]
fn a_flood_of_output_takes_little_memory_and_feeds_a_repair() {
    let world = World::new();
    let flood = "! grep -q broken src/app.txt || { head -c 500000000 /dev/zero; echo; echo the-last-line; false; }";
    world.agents(&[(
        "worker",
        "if grep -q '^the-last-line'; then echo fixed; else echo broken; fi > src/app.txt",
    )]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual", "--check", flood]);

    let (mut run, mut peak_kib) = (start(&world, &["run", &id]), 0);
    eventually("the run", || {
        let status = fs::read_to_string(format!("/proc/{}/status", run.id())).unwrap_or_default();
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        peak_kib = peak.unwrap_or(peak_kib);
        run.try_wait().unwrap().is_some()
    });
    assert!((1..150_000).contains(&peak_kib), "{peak_kib} KiB");
    world.json(&["status", &id]).is(0, "ready", "open");
}

#[test]
fn a_change_too_large_to_show_whole_is_refused() {
    let world = World::new();
    world.agents(&[("critic", APPROVES)]);
    let (id, workspace) = world.by_hand(&["--reviewer", "critic"]);
    put(&workspace.join("src/big.txt"), &"line\n".repeat(10_000_000));
    world.json(&["verify", &id]).finds(&["too_large src/big.txt"]);
    put(&workspace.join("src/big.txt"), &"line\n".repeat(1_000_000));
    world.json(&["verify", &id]).is(1, "reviewing", "blocked").finds(&["review_unavailable"]);
}

#[test]
fn a_kill_during_setup_leaves_no_child_and_no_setting_behind() {
    let world = World::new();
    let (before, marker) =
        (world.checkout(), format!("left{}", world.dir.file_name().unwrap().display()));
    let setup =
        format!("git config core.hooksPath .husky/_; sh -c 'touch began; sleep 600; : {marker}'");
    let id = world.approved(&["--agent", "manual", "--setup", &setup]);
    let mut run = start(&world, &["run", &id]);
    eventually("the setup", || world.in_verification("began").is_some());
    run.kill().unwrap();
    run.wait().unwrap();

    eventually("the end of the child", || !is_running(&marker));
    world.json(&["cancel", &id]).exits(0);
    world.is_untouched_since(&before);
}

#[test]
fn crashes_do_not_refill_the_time_budget() {
    let world = World::new();
    world.agents(&[("slow", "sleep 3; echo >> src/turns; sleep 600")]);
    let id = world.approved(&["--agent", "slow", "--reviewer", "manual", "--max-time", "8s"]);
    let turns = || {
        fs::read(world.trees().join(format!("worktrees/{}-1/workspace/src/turns", &id[..12])))
            .map_or(0, |metadata| metadata.len())
    };
    for _ in 0..6 {
        let (before, mut run) = (turns(), start(&world, &["resume", &id]));
        eventually("a turn, or the end", || turns() > before || run.try_wait().unwrap().is_some());
        run.kill().unwrap();
        run.wait().unwrap();
    }
    world.json(&["status", &id]).is(0, "closed", "failed");
}
