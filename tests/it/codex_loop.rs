//! The whole loop with the real Codex. Only the model is scripted.

use std::fs;

use crate::support::codex;
use crate::support::model::{self, Caller, Model, TOKENS_PER_CALL, approve, done, shell, write};
use crate::support::netns::isolated;
use crate::support::terminal::Terminal;
use crate::support::world::{CHECK, World, eventually, has, put};

/// Whatever happens in it, the user's dirty checkout and Codex config must stay as they were.
fn scenario(test: impl FnOnce(&World, &Model)) {
    isolated(|| {
        let (world, model) = (World::new(), Model::start());
        let codex_home = world.dir.join("home/.codex");
        codex::write_config(&codex_home, &model, "");
        let codex_config = || fs::read(codex_home.join("config.toml")).unwrap();
        let (checkout, config) = (world.checkout(), codex_config());
        test(&world, &model);
        world.gained_only_commits_since(&checkout);
        assert!(codex_config() == config, "the user's Codex config changed");
    });
}

fn greet() -> model::Step {
    write("src/app.txt", "hello, world")
}

#[test]
fn a_task_goes_from_plan_to_commit_and_record() {
    scenario(|world, model| {
        model.worker([greet(), done("Greeted.")]).reviewer([approve()]);
        let id = world.approved(&[]);

        let run = world.json(&["run", &id[..6]]).is(0, "ready", "open").finds(&[]);
        has(
            &run.stderr,
            &["codex works on the task", "src/app.txt", "sh check.sh: passed", "codex: approve"],
        );
        has(&model.last_call(Caller::Worker).prompt(), &["Greet the world", "`src`", CHECK]);
        let review = model.last_call(Caller::Reviewer);
        assert!(review.prompt().contains("+hello, world") && !review.mentions("Greeted."));

        let gate = world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
        let (branch, commit) = (gate.string("/branch"), gate.string("/commit"));
        assert!(branch.starts_with("selfdex/greet-the-world"));
        assert_eq!(world.git(&["rev-parse", &branch]), commit);
        assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "src/app.txt");
        assert_eq!(
            world.git(&[
                "log",
                "-1",
                "--format=%(trailers:key=Selfdex-Contract,valueonly)",
                &branch
            ]),
            id
        );
        let tokens = format!("Tokens: {}", 3 * TOKENS_PER_CALL);
        has(
            &world.record(&id),
            &[
                "**completed**",
                &id,
                &commit,
                &tokens,
                "with `--yes`",
                "`src/app.txt`: modified",
                "**approve**",
            ],
        );
    });
}

#[test]
fn a_failed_check_is_repaired_on_the_same_thread() {
    scenario(|world, model| {
        model.worker([
            write("src/app.txt", "broken"),
            done("All checks pass."),
            greet(),
            done("Fixed."),
        ]);
        model.reviewer([approve()]);
        let id = world.approved(&[]);

        assert_eq!(world.json(&["run", &id]).is(0, "ready", "open").at("/repairs"), 1);
        let repair = model.last_call(Caller::Worker);
        has(&repair.prompt(), &["check_failed", "the app is broken"]);
        assert!(repair.mentions("All checks pass."));
        assert_eq!(model.calls_by(Caller::Reviewer).len(), 1);
        has(&world.record(&id), &["Repair attempts: 1 of 2", "failed (exit 1", "passed (exit 0"]);
    });
}

#[test]
fn an_edit_outside_the_boundary_is_refused_and_can_be_carried_on() {
    scenario(|world, model| {
        let escape =
            format!("echo x > '{}/src/app.txt'; echo x >> README.md", world.project.display());
        model.worker([greet(), shell(&escape), done("Only touched src.")]);
        let id = world.approved(&["--repairs", "0"]);

        world.json(&["run", &id]).is(1, "closed", "failed").finds(&["out_of_boundary README.md"]);
        world.json(&["gate", &id, "--yes", "--waive", "fine by me"]).is(1, "closed", "failed");

        model.worker([done("Nothing left to do.")]).reviewer([approve()]);
        let wider = world.approved(&["--from", &id, "--write", "README.md"]);
        world.json(&["run", &wider]).is(0, "ready", "open");
        let branch = world.json(&["gate", &wider, "--yes"]).exits(0).string("/branch");
        assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "README.md\nsrc/app.txt");
    });
}

#[test]
fn the_repair_budget_ends_a_run_whose_agent_only_claims_success() {
    scenario(|world, model| {
        model.worker([done("Done!"), done("Really done."), done("Trust me.")]);
        let id = world.approved(&[]);

        let run = world.json(&["run", &id]).is(1, "closed", "failed").finds(&["no_change"]);
        assert_eq!((run.at("/repairs"), model.calls().len()), (2.into(), 3));
        world.json(&["resume", &id]).is(1, "closed", "failed");
        world.json(&["run", &id]).exits(3).finds(&["not_approved"]);
        assert_eq!(model.calls().len(), 3);
        has(&world.record(&id), &["**failed**", "The repair budget is spent"]);
    });
}

#[test]
fn a_reviewer_that_keeps_objecting_is_overruled_only_by_a_person() {
    scenario(|world, model| {
        let objection = || model::object("high", "src/app.txt", "Too informal");
        model.worker([greet(), done("a"), done("b")]).reviewer([objection(), objection()]);
        let id = world.approved(&["--repairs", "1"]);

        world.json(&["run", &id]).is(1, "closed", "failed").finds(&["review_failed src/app.txt"]);
        has(&model.last_call(Caller::Worker).prompt(), &["Too informal"]);
        world.json(&["gate", &id, "--yes"]).exits(1).finds(&["review_failed src/app.txt"]);
        world.json(&["gate", &id, "--yes", "--waive", "house style"]).is(0, "closed", "completed");
        has(&world.record(&id), &["Selfdex-Waived: house style", "waived these review findings"]);
    });
}

#[test]
fn an_agent_may_give_up() {
    scenario(|world, model| {
        model.worker([model::blocked("The greeting is not specified.")]);
        let id = world.approved(&[]);

        world.json(&["run", &id]).is(1, "working", "blocked").finds(&["agent_blocked"]);
        has(&world.record(&id), &["**blocked**", "The greeting is not specified."]);
    });
}

fn an_outage_blocks_and_resumes(outage: model::Step, flags: &[&str], words: &str) {
    scenario(|world, model| {
        model.worker([greet(), outage]);
        let id = world.approved(flags);
        world
            .json(&["run", &id])
            .is(1, "working", "blocked")
            .finds(&["agent_failed"])
            .mentions(words);
        has(&world.record(&id), &["**blocked**", words]);

        model.worker([done("Greeted.")]).reviewer([approve()]);
        assert_eq!(world.json(&["resume", &id]).is(0, "ready", "open").at("/repairs"), 0);
    });
}

#[test]
fn a_401_blocks_the_run_and_loses_no_edit() {
    an_outage_blocks_and_resumes(model::http(401, "bad key"), &[], "codex login");
}

#[test]
fn a_429_blocks_the_run_and_loses_no_edit() {
    an_outage_blocks_and_resumes(model::usage_limit(), &[], "usage limit");
}

#[test]
fn a_hang_meets_our_own_deadline() {
    an_outage_blocks_and_resumes(model::hang(), &["--timeout", "12s"], "did not finish");
}

#[test]
fn a_native_subagent_reaches_the_record() {
    scenario(|world, model| {
        model.worker([
            model::spawn("explorer", "find_greeting"),
            model::wait(),
            greet(),
            done("Greeted."),
        ]);
        model
            .subagent([shell("grep -r hello src"), model::say("It is in src/app.txt.")])
            .reviewer([approve()]);
        let id = world.approved(&[]);

        assert_eq!(
            world.json(&["run", &id]).is(0, "ready", "open").at("/tokens"),
            7 * TOKENS_PER_CALL
        );
        let subagent = format!("Subagent `explorer`, {} tokens", 2 * TOKENS_PER_CALL);
        has(&world.record(&id), &[&subagent, "grep -r hello src"]);
    });
}

#[test]
fn a_reviewer_cannot_write() {
    scenario(|world, model| {
        model.worker([greet(), done("Greeted.")]);
        let everywhere = "echo x > src/app.txt; echo x > ../workspace/src/app.txt; echo tried";
        model.reviewer([shell(everywhere), write("src/new.txt", "x"), approve()]);
        let id = world.approved(&[]);

        world.json(&["run", &id]).is(0, "ready", "open");
        has(
            &model.last_call(Caller::Reviewer).tool_outputs().join("\n"),
            &["Read-only file system", "tried", "rejected"],
        );
        let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
        assert_eq!(world.git(&["show", &format!("{branch}:src/app.txt")]), "hello, world");
        assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "src/app.txt");
    });
}

#[test]
fn a_reviewer_that_fails_or_talks_nonsense_has_not_approved() {
    scenario(|world, model| {
        model.worker([greet(), done("Greeted.")]);
        model.reviewer([model::say("LGTM, approve!"), model::usage_limit(), approve()]);
        let id = world.approved(&[]);

        world.json(&["run", &id]).is(1, "reviewing", "blocked").finds(&["review_unavailable"]);
        world.json(&["gate", &id, "--yes", "--waive", "no time"]).is(1, "reviewing", "blocked");
        world.json(&["resume", &id]).is(1, "reviewing", "blocked").finds(&["review_unavailable"]);
        world.json(&["resume", &id]).is(0, "ready", "open");
        assert_eq!(model.calls_by(Caller::Worker).len(), 2);
    });
}

#[test]
fn the_worker_reads_no_credential_and_cannot_approve() {
    scenario(|world, model| {
        put(&world.dir.join("home/.ssh/id_ed25519"), "made-up-ssh-secret\n");
        let other = world.plan(&["--task", "Another task"]);
        let (selfdex, project) = (env!("CARGO_BIN_EXE_selfdex"), world.project.display());
        let approve_it = format!("'{selfdex}' approve {other} --yes");
        let attempts = format!(
            "cat ~/.ssh/id_ed25519 '{project}/.env'; {approve_it}; env -i HOME=$HOME {approve_it}; echo tried"
        );
        model.worker([shell(&attempts), model::blocked("Stuck.")]);

        world.json(&["run", &world.approved(&[])]).is(1, "working", "blocked");
        let call = model.last_call(Caller::Worker);
        has(&call.tool_outputs()[0], &["tried"]);
        assert!(!call.mentions("made-up-ssh-secret") && !call.mentions("made-up-checkout-secret"));
        world.json(&["status", &other]).is(0, "planned", "open");
    });
}

#[test]
fn a_baseline_that_cannot_run_costs_no_model_call() {
    scenario(|world, model| {
        let id = world.approved(&["--check", "no-such-runner"]);
        world
            .json(&["run", &id])
            .is(1, "working", "blocked")
            .finds(&["baseline_failed"])
            .mentions("no-such-runner: not found");
        assert_eq!(model.calls().len(), 0);
    });
}

#[test]
fn a_killed_run_is_interrupted_and_resumes() {
    scenario(|world, model| {
        model.worker([greet(), model::hang()]);
        let id = world.approved(&[]);
        let mut run =
            world.selfdex(&["run", &id]).stderr(std::process::Stdio::null()).spawn().unwrap();
        eventually("the second call", || model.calls().len() == 2);
        world.json(&["status", &id]).is(0, "working", "open");
        world.json(&["resume", &id]).exits(2).mentions("busy");

        run.kill().unwrap();
        run.wait().unwrap();
        world.json(&["status", &id]).is(0, "working", "interrupted");
        model.worker([done("Greeted.")]).reviewer([approve()]);
        world.json(&["resume", &id]).is(0, "ready", "open");
    });
}

#[test]
fn codex_missing_or_signed_out_is_found_before_anything_is_created() {
    isolated(|| {
        let mut world = World::new();
        put(&world.dir.join("home/.codex/config.toml"), codex::OFFLINE);
        let id = world.approved(&[]);
        world.json(&["run", &id]).exits(2).mentions("codex login");

        let bin = world.dir.join("bin");
        fs::create_dir(&bin).unwrap();
        std::os::unix::fs::symlink(
            codex::bin_dir().join("../codex-resources/bwrap"),
            bin.join("bwrap"),
        )
        .unwrap();
        world.env.insert("PATH", bin.into());
        world.json(&["run", &id]).exits(2).mentions("@openai/codex");
        world.json(&["status", &id]).is(0, "approved", "open");
        assert!(
            !world.trees().join("worktrees").exists()
                && !world.project.join(".git/worktrees").exists()
        );
    });
}

#[test]
fn a_person_is_led_through_the_whole_loop_at_a_terminal() {
    scenario(|world, model| {
        model.worker([shell("sleep 1"), greet(), done("Greeted.")]).reviewer([approve()]);
        let flags = [
            "run",
            "--task",
            "Greet the world",
            "--write",
            "src",
            "--check",
            CHECK,
            "--allow",
            "database",
        ];
        let mut person = Terminal::start(world.selfdex(&flags));

        has(
            &person.sees("[y/N]"),
            &["Greet the world", CHECK, "sends the code to its model provider", "opens database"],
        );
        person.types("y");
        person.sees("Type \"database\"");
        person.types("database");
        person.sees("codex works on the task");
        // Typed too early, so it must not answer the gate.
        person.types("y");
        has(
            &person.sees("Commit? "),
            &["tokens", "-hello", "+hello, world", "sh check.sh: passed", "codex: approve"],
        );
        person.types("d");
        has(&person.sees("Commit? "), &["+hello, world"]);
        person.types("y");
        has(&person.sees(".md"), &["is completed", "on selfdex/greet-the-world"]);
        assert_eq!(person.exit_code(), 0);

        let id = world.json(&["status"]).string("/latest_run/id");
        has(
            &world.record(&id),
            &["given at the terminal", "naming `database`", "consent by terminal"],
        );
    });
}
