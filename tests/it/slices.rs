//! Several slices under one contract.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::codex;
use crate::support::model::{self, Caller, Model};
use crate::support::netns::isolated;
use crate::support::world::{Said, World, eventually, has, put};

const TASKS: &str = r#"
title = "Add token auth"
checks = ["test -f src/routes.py && sh check.sh"]

[[slice]]
name = "routes"
task = "Serve the routes."
write = ["src/routes.py"]
checks = ["test -f src/token.py"]
after = ["token"]

[[slice]]
name = "token"
task = "Issue tokens."
write = ["src/token.py"]
checks = ["sh check.sh"]
signatures = ["def issue(user: str) -> str"]

[[slice]]
name = "docs"
task = "Describe it."
write = ["docs"]
"#;

const TOKEN: &str = "def issue(user: str) -> str: return user";

fn plan(world: &World, tasks: &str, flags: &[&str]) -> Said {
    let file = world.dir.join("tasks.toml");
    put(&file, tasks);
    world.json(&[&["plan", "--tasks", file.to_str().unwrap()], flags].concat())
}

fn approved(world: &World, tasks: &str, flags: &[&str]) -> String {
    let id = plan(world, tasks, flags).exits(0).string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    id
}

fn statuses(said: &Said) -> String {
    let slices = said.at("/slices");
    let each = slices.as_array().unwrap().iter().map(|slice| {
        format!("{}={}", slice["name"].as_str().unwrap(), slice["status"].as_str().unwrap())
    });
    Vec::from_iter(each).join(" ")
}

fn committed(world: &World, id: &str) -> String {
    let branch = world.json(&["gate", id, "--yes"]).is(0, "closed", "completed").string("/branch");
    assert_eq!(world.git(&["rev-list", "--count", &format!("main..{branch}")]), "1");
    world.git(&["diff", "--name-only", "main", &branch])
}

fn one_at_a_time(world: &World) {
    put(&world.home().join("CAMPAIGN_STATE.json"), r#"{"campaign": {"max_subagent_threads": 1}}"#);
}

#[test]
fn an_unsound_file_is_refused_with_the_slices_named() {
    let world = World::new();
    for (old, new, expected) in [
        (
            r#"["docs"]"#,
            r#"["src/*.py"]"#,
            "`token` (src/token.py) and `docs` (src/*.py) may run together",
        ),
        (r#"["token"]"#, r#"["tokn"]"#, "`routes` comes after `tokn`"),
        ("signatures =", "after = ['routes']\nsignatures =", "cycle: `"),
        (r#""docs""#, r#""../docs""#, "slice `../docs`"),
        (r#"name = "docs""#, r#"name = "a/b""#, "cannot be a slice's name"),
        (r#"name = "docs""#, r#"name = "Token""#, "two slices are named"),
        ("after =", "afer =", "at line 10"),
        (r#"["src/token.py"]"#, r#"["src/token.lua"]"#, "writes no file in a language"),
        ("after =", "agent = 'nobody'\nafter =", "nobody"),
    ] {
        plan(&world, &TASKS.replace(old, new), &[]).exits(2).mentions(expected);
    }
    let in_turn = TASKS.replace(r#"["src/routes.py"]"#, r#"["src"]"#);
    let id = plan(&world, &in_turn, &[]).exits(0).string("/contract/id");
    has(
        &world.text(&["show", &id]).stdout,
        &["1 ┬─ token", "└─ docs", "2 ── routes ← token", "test -f src/token.py"],
    );
    let as_windows_saves_it = format!("\u{feff}{}", in_turn.replace('\n', "\r\n"));
    assert_eq!(plan(&world, &as_windows_saves_it, &[]).string("/contract/id"), id);
}

#[test]
fn ready_slices_run_side_by_side_and_end_in_one_commit() {
    let world = World::new();
    let meeting = world.dir.join("home/meeting");
    fs::create_dir(&meeting).unwrap();
    // Neither of the first two ends until the other has begun.
    let script = format!(
        r#"prompt=$(cat); meet() {{ touch ~/meeting/$1; until test -f ~/meeting/$2; do sleep 0.05; done; }}
        case $prompt in
        *'slice `token`'*) meet token docs; echo '{TOKEN}' > src/token.py; echo '{{"status": "done", "risks": ["no expiry"], "dead_ends": ["JWT"]}}';;
        *'slice `docs`'*) meet docs token; mkdir docs; echo x > docs/auth.md;;
        *) test ! -e docs && echo "$prompt" > src/routes.py;;
        esac"#
    );
    put(
        &world.home().join("config.toml"),
        &format!(
            "[agents.team]\ncommand = ['sh', '-c', {}]\nwritable = [{}]\n",
            json!(script),
            json!(meeting)
        ),
    );
    let before = world.checkout();
    let id = approved(
        &world,
        TASKS,
        &["--agent", "team", "--reviewer", "manual", "--timeout", "90s", "--setup", "true"],
    );

    let run = world.json(&["run", &id]).is(0, "ready", "open");

    assert_eq!(statuses(&run), "token=passed routes=passed docs=passed");
    let told = fs::read_to_string(format!("{}/src/routes.py", run.string("/workspace"))).unwrap();
    has(
        &told,
        &[
            "`token`: `src/token.py`",
            "Declares `def issue(user: str) -> str`",
            "Risk: no expiry",
            "In slice token: JWT",
        ],
    );
    assert_eq!(committed(&world, &id), "docs/auth.md\nsrc/routes.py\nsrc/token.py");
    has(
        &world.record(&id),
        &["## Slice token: passed", "## Slice docs: passed", "`test -f src/token.py`: passed"],
    );
    assert_eq!(world.json(&["clean"]).at("/kept"), json!([]));
    assert_eq!(world.git(&["worktree", "list"]).lines().count(), 1);
    world.gained_only_commits_since(&before);
}

#[test]
fn a_slice_is_held_to_its_own_boundary_and_signatures_and_its_edits_are_not_stranded() {
    let world = World::new();
    let id = approved(&world, TASKS, &["--agent", "manual"]);
    let run = world.json(&["run", &id]).is(0, "working", "open");
    assert_eq!(statuses(&run), "token=working routes=waiting docs=working");
    has(&run.string("/prompt"), &["Issue tokens.", "Describe it."]);
    let edit = |slice: usize, file: &str, text: &str| {
        let workspace = world.json(&["status", &id]).string(&format!("/slices/{slice}/workspace"));
        put(format!("{workspace}/{file}").as_ref(), text);
    };
    world.json(&["gate", &id, "--yes"]).finds(&["stale_evidence"]);

    edit(0, "src/token.py", "# def issue(user: str) -> str\n");
    edit(2, "src/routes.py", "not mine\n");
    world
        .json(&["verify", &id])
        .is(1, "working", "open")
        .finds(&["out_of_boundary src/routes.py", "proof_failed"]);

    edit(0, "src/token.py", TOKEN);
    let verified = world.json(&["verify", &id]).finds(&["out_of_boundary src/routes.py"]);
    assert_eq!(statuses(&verified), "token=passed routes=working docs=working");

    let (whole, _) = world.by_hand(&["--from", &id]);
    world.json(&["verify", &whole]).is(0, "ready", "open");
    assert_eq!(committed(&world, &whole), "src/routes.py\nsrc/token.py");
}

#[test]
fn the_joined_result_is_checked_and_repaired_as_a_whole() {
    let world = World::new();
    let script = format!(
        "case $(cat) in *'slice `token`'*) echo '{TOKEN}' > src/token.py;; *'slice `docs`'*) mkdir docs; echo x > docs/a;; \
         *'slice `routes`'*) echo broken > src/routes.py;; *'No file of slice token'*) echo '{TOKEN}' > src/token.py;; \
         *'the app is broken'*) echo fixed | tee src/routes.py > src/token.py;; esac"
    );
    world.agents(&[("team", &script)]);
    let id = approved(&world, TASKS, &["--agent", "team", "--reviewer", "manual"]);
    assert_eq!(world.json(&["run", &id]).is(0, "ready", "open").at("/repairs"), 2);
}

#[test]
fn with_codex_a_failure_stops_only_what_needs_it_and_a_crash_redoes_only_the_unfinished() {
    isolated(|| {
        let (world, model) = (World::new(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        one_at_a_time(&world);
        let id = approved(&world, TASKS, &["--repairs", "0"]);
        model.worker([
            model::write("src/token.py", "pass"),
            model::done("Half."),
            model::write("docs/auth.md", "x"),
            model::done("Described."),
        ]);
        let run = world.json(&["run", &id]).is(1, "working", "blocked").finds(&["proof_failed"]);
        assert_eq!(statuses(&run), "token=failed routes=waiting docs=passed");

        model.worker([
            model::shell(&format!("echo '{TOKEN}' > src/token.py")),
            model::done("Issued."),
            model::write("src/routes.py", "kept"),
            model::hang(),
        ]);
        let mut resume = world
            .selfdex(&["resume", &id, "--note", "Mind the types."])
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        eventually("the last slice", || model.calls().len() == 8);
        resume.kill().unwrap();
        resume.wait().unwrap();
        let crashed = world.json(&["status", &id]).is(0, "working", "interrupted");
        assert_eq!(statuses(&crashed), "token=passed routes=working docs=passed");
        assert!(model.calls()[4].mentions("Mind the types.") && model.calls()[4].mentions("Half."));

        model.worker([model::done("Served.")]);
        model.reviewer([model::approve()]);
        let resumed = world.json(&["resume", &id]).is(0, "ready", "open");
        assert!(resumed.at("/tokens").as_u64().unwrap() >= 8 * model::TOKENS_PER_CALL);
        let review = model.last_call(Caller::Reviewer);
        assert!(["docs/auth.md", "src/routes.py", TOKEN].iter().all(|path| review.mentions(path)));
        assert_eq!(committed(&world, &id), "docs/auth.md\nsrc/routes.py\nsrc/token.py");
    });
}

#[test]
fn a_cancel_ends_every_slice_and_keeps_their_edits() {
    let world = World::new();
    world.agents(&[("slow", "if grep -q 'slice `token`'; then f=src/token.py; else mkdir docs; f=docs/a; fi; echo x > $f; sleep 600")]);
    let id = approved(&world, TASKS, &["--agent", "slow", "--reviewer", "manual"]);
    world.json(&["run", &id, "--background"]).exits(0);
    eventually("both edits", || {
        let status = world.json(&["status", &id]);
        [(0, "src/token.py"), (2, "docs/a")].iter().all(|(slice, file)| {
            status
                .at(&format!("/slices/{slice}/workspace"))
                .as_str()
                .is_some_and(|dir| fs::exists(format!("{dir}/{file}")).unwrap())
        })
    });
    world.json(&["cancel", &id]).is(0, "closed", "stopped");
    has(&world.text(&["show", &id, "--diff"]).stdout, &["src/token.py", "docs/a"]);
}

#[test]
fn a_note_sends_a_ready_run_back_to_its_worker() {
    let world = World::new();
    world.agents(&[("worker", "grep -c 'Shout it' > src/app.txt; true")]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual", "--repairs", "1"]);
    world.json(&["run", &id]).is(0, "ready", "open");
    world.json(&["resume", &id, "--note", "Shout it"]).is(0, "ready", "open");
    has(&world.text(&["show", &id, "--diff"]).stdout, &["+1"]);
}

#[test]
fn the_explorer_proposes_a_file_that_plans_to_the_same_contract() {
    let world = World::new();
    let propose = |path: &str| {
        let slices = json!({"slices": [
            {"name": "a", "task": "One.", "write": ["src/a.py"], "agent": "lead"},
            {"name": "b", "task": "Two.", "write": [path], "after": ["a"]},
        ]});
        world.agents(&[("lead", &format!("grep -q 'Cut the task' && echo '{slices}'"))]);
        world.json(&["plan", "--task", "Do both", "--explore", "--split", "--agent", "lead"])
    };
    propose(".github/workflows/ci.yml").exits(2).mentions("cannot be used");
    let proposed = propose("src/b.py").exits(0).mentions("A model proposed the slices");
    assert_eq!(proposed.at("/contract/slices/0/agent"), json!(null));
    let again = plan(&world, &proposed.string("/tasks_file"), &["--agent", "lead"]);
    assert_eq!(again.at("/contract/id"), proposed.at("/contract/id"));
}

#[test]
fn edits_by_hand_are_carried_and_a_failed_agents_are_not_taken_for_them() {
    let world = World::new();
    world.agents(&[("failing", "mkdir docs; echo half > docs/a; exit 1")]);
    let id = approved(&world, &format!("{TASKS}agent = 'failing'"), &["--agent", "manual"]);
    let run = world.json(&["run", &id]).is(1, "working", "blocked");
    put(format!("{}/src/token.py", run.string("/slices/0/workspace")).as_ref(), TOKEN);
    let verified = world.json(&["verify", &id]);
    assert_eq!(statuses(&verified), "token=passed routes=working docs=failed");

    put(format!("{}/src/routes.py", verified.string("/slices/1/workspace")).as_ref(), "x");
    let (whole, _) = world.by_hand(&["--from", &id]);
    world.json(&["verify", &whole]).exits(0);
    assert_eq!(committed(&world, &whole), "docs/a\nsrc/routes.py\nsrc/token.py");
}

#[test]
fn a_check_must_be_able_to_run_unless_a_slice_writes_it() {
    let world = World::new();
    let tasks = |check: &str| {
        format!(
            "title = 'x'\nchecks = ['./src/app.txt/run']\n[[slice]]\nname = 'a'\ntask = 'x'\nwrite = ['src']\nchecks = ['{check}']"
        )
    };
    world.agents(&[("worker", "touch coverage; cd src; rm app.txt; mkdir app.txt; echo true > app.txt/run; chmod +x app.txt/run")]);
    let flags = ["--agent", "worker", "--reviewer", "manual"];
    let id = approved(&world, &tasks("nosuchtool"), &flags);
    world.json(&["run", &id]).is(1, "working", "blocked").finds(&["baseline_failed"]);
    world.json(&["cancel", &id]).exits(0);

    let id = approved(&world, &tasks("touch coverage; src/app.txt/run"), &flags);
    world.json(&["run", &id]).is(0, "ready", "open");
    assert_eq!(committed(&world, &id), "src/app.txt\nsrc/app.txt/run");
}

#[test]
fn the_record_says_when_a_slices_worker_also_reviewed() {
    let world = World::new();
    let script = r#"cat > /dev/null; case $SELFDEX_ROLE in
        worker) echo 1 > src/one.txt;;
        *) echo '{"verdict": "approve"}';;
        esac"#;
    let config = format!("[agents.both]\ncommand = ['sh', '-c', {}]\n", json!(script));
    put(&world.home().join("config.toml"), &config);
    let tasks =
        "title = 'Count'\n[[slice]]\nname = 'one'\ntask = 'Write it.'\nwrite = ['src/one.txt']\n";
    let id = approved(&world, tasks, &["--agent", "both", "--reviewer", "both"]);
    world.json(&["run", &id]).is(0, "ready", "open");
    has(&world.record(&id), &["were the same model"]);
}
