//! A baseline that could not notice a fault stops the run before any agent is paid.

use crate::support::codex;
use crate::support::model::{Caller, Model, done, write};
use crate::support::netns::isolated;
use crate::support::world::{Said, World, has, put};

const GOOD: &str = "def test_good(): pass\n";
const OLD: &str = "def test_old(): assert 1 == 2\n";

fn project(tests: &str) -> World {
    let mut world = World::with_files(&[
        (".selfdex.toml", "setup = []\n"),
        ("tests/test_shop.py", &format!("import os, socket, pytest\n{tests}")),
    ]);
    world.add_runner("pytest");
    world
}

fn started(world: &World, flags: &[&str]) -> Said {
    let check = if flags.contains(&"--check") { &[][..] } else { &["--check", "pytest"] };
    let id = world.approved(&[&["--agent", "manual"], check, flags].concat());
    let said = world.json(&["run", &id]);
    world.json(&["cancel", &id]).exits(0);
    said
}

#[track_caller]
fn stops(world: &World, flags: &[&str]) -> Said {
    let stopped = started(world, flags).is(1, "working", "blocked").finds(&["baseline_failed"]);
    // Resuming takes the same baseline, so it is offered only with something to install first.
    let next = stopped.string("/next");
    let is_resumable = stopped.string("/findings/0/message").contains("and resume");
    assert_eq!(next.starts_with("selfdex resume"), is_resumable, "{next}");
    stopped
}

#[track_caller]
fn goes_on(world: &World, flags: &[&str]) {
    started(world, flags).is(0, "working", "open");
}

#[test]
fn a_check_that_passes_no_test_stops_the_run() {
    for tests in
        ["def test_a(): pytest.skip('not set up')\n", "def test_a(): raise OSError('not set up')\n"]
    {
        for task in ["Greet the world", "Fix the greeting"] {
            stops(&project(tests), &["--task", task])
                .mentions("passes no test")
                .mentions("not set up");
        }
        goes_on(&project(&format!("{GOOD}{tests}")), &[]);
    }
    goes_on(&project(OLD), &["--task", "Make test_old pass"]);
}

#[test]
fn a_check_that_finds_no_test_stops_the_run_where_there_are_some() {
    let check = ["--check", "echo 'Ran 0 tests in 0.0s'; echo OK"];
    let world = project(GOOD);
    stops(&world, &check).mentions("finds no test");
    world.sh("git rm -rq tests; git commit -qm 'chore: drop the tests' tests");
    goes_on(&world, &check);
}

#[test]
fn a_repair_stops_where_the_tests_cannot_import() {
    let world = project(&format!("import absent\n{GOOD}"));
    stops(&world, &["--type", "repair"])
        .mentions("cannot import")
        .mentions("No module named 'absent'");
    goes_on(&world, &["--proof", "red-green", "--unchecked", "pytest"]);
}

#[test]
fn a_test_that_the_sandbox_cuts_off_stops_the_run_until_it_is_granted_or_accepted() {
    isolated(|| {
        for (test, grant) in [
            ("def test_db(): os.environ['SHOP_DB']", "--pass-env SHOP_DB"),
            (
                "@pytest.mark.skipif('SHOP_DB' not in os.environ, reason='later')\ndef test_db(): pass",
                "--pass-env SHOP_DB",
            ),
            (
                "@pytest.mark.skipif('SHOP_DB' not in os.environ, reason='slow without SHOP_DB')\ndef test_db(): pass",
                "--pass-env SHOP_DB",
            ),
            ("def test_db(): socket.create_connection(('192.0.2.1', 80))", "--network"),
        ] {
            let mut world = project(&format!("{GOOD}{OLD}{test}\n"));
            world.env.insert("SHOP_DB", "made-up-database".into());
            let said = stops(&world, &[])
                .mentions("1 test that the sandbox cuts off: tests/test_shop.py::test_db.");
            has(&said.string("/next"), &[grant]);
            goes_on(&world, &["--unchecked", "test_db"]);

            put(
                &world.project.join(".selfdex.toml"),
                "setup = []\nunchecked = ['tests/test_shop.py::test_db']\n",
            );
            let (id, _) = world.ready(&["--check", "pytest"]);
            has(
                &world.text(&["gate", &id, "--dry-run"]).stdout,
                &["test_db (accepted as unchecked)"],
            );
            has(&world.record(&id), &["Accepted as unchecked: `tests/test_shop.py::test_db`"]);
        }
    });
}

#[test]
fn a_test_that_would_skip_for_the_user_too_is_no_reason_to_stop() {
    let test = "@pytest.mark.skipif('SHOP_DB' not in os.environ, reason='needs SHOP_DB')\ndef test_db(): pass\n";
    goes_on(&project(&format!("{GOOD}{test}")), &[]);
}

#[test]
fn a_service_that_is_not_running_leads_to_no_other_port() {
    isolated(|| {
        let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let number = other.local_addr().unwrap().port();
        let test = format!(
            "def test_db(): raise OSError('port 999 failed: Connection refused')\nSEED = {number}\n"
        );
        let said = stops(&project(&test), &[]).mentions("passes no test").mentions("port 999");
        assert!(!said.stdout.contains("--port"), "{said:#?}");
    });
}

#[test]
fn an_old_failure_cannot_hide_a_later_step() {
    let world = project(&format!("{GOOD}{OLD}"));
    put(
        &world.project.join("Makefile"),
        "test:\n\t@echo testing\n\tpytest\n\tgrep -q hello src/app.txt\nunit:\n\tpytest\n\trm -f junk\n",
    );
    put(&world.project.join("check.sh"), "set -e\npytest\nmake lint\n");
    world.commit("chore: add recipes");
    for (check, step) in [
        ("make test", "grep -q hello"),
        ("pytest && mypy .", "mypy ."),
        ("sh check.sh", "make lint"),
    ] {
        stops(&world, &["--check", check]).mentions(&format!("hides the result of `{step}"));
    }
    stops(&world, &["--check", "make test", "--task", "Fix the greeting"]);
    goes_on(&world, &["--check", "make unit"]);
}

#[test]
fn the_worker_is_told_of_old_failures() {
    isolated(|| {
        let (world, model) = (project(&format!("{GOOD}{OLD}")), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        model.worker([write("src/app.txt", "hi\n"), done("Done.")]);
        let id = world.approved(&["--agent", "codex", "--reviewer", "manual", "--check", "pytest"]);
        world.json(&["run", &id]).is(0, "ready", "open");
        assert!(
            model.last_call(Caller::Worker).mentions("tests/test_shop.py::test_old: assert 1 == 2")
        );
    });
}

#[test]
fn a_stale_lockfile_is_named_as_the_cause() {
    let mut world = World::with_files(&[
        ("package.json", r#"{"dependencies": {"money": "file:money"}}"#),
        ("money/package.json", r#"{"name": "money", "version": "1.0.0"}"#),
        ("package-lock.json", r#"{"lockfileVersion": 3, "packages": {"": {}}}"#),
    ]);
    world.add_runner("npm");
    world.env.insert("npm_config_update_notifier", "false".into());
    let said = stops(&world, &["--setup", "npm ci --offline", "--check", "true"]);
    has(&said.string("/findings/0/message"), &["are in sync"]);
    assert!(!said.stdout.contains("Usage"), "{said:#?}");
}

#[test]
fn the_gate_names_the_steps_of_ci_that_were_not_run() {
    let scripts = r#"{"scripts": {"test": "grep hello src/app.txt", "lint": "grep tidy src/app.txt", "e2e": "playwright test"}}"#;
    let workflow = "on: push\njobs:\n  check:\n    steps:\n      - run: npm run lint\n      - run: npm test\n      - run: npm run e2e\n";
    let mut world =
        World::with_files(&[("package.json", scripts), (".github/workflows/ci.yml", workflow)]);
    world.add_runner("npm");
    let plan = world.json(&["plan", "--task", "Greet", "--write", "src", "--agent", "manual"]);
    let id = plan.string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    let workspace = world.json(&["run", &id]).is(0, "working", "open").string("/workspace");
    put(format!("{workspace}/src/app.txt").as_ref(), "hello, world\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    let not_run =
        ["Not run", "npm run lint (it does not pass on the base commit)", "ci.yml: npm run e2e"];
    has(&world.text(&["gate", &id, "--dry-run"]).stdout, &not_run);

    assert_eq!(world.json(&["init"]).exits(0).at("/checks"), serde_json::json!(["npm test"]));
}

#[test]
fn one_file_that_lacks_a_dependency_stops_the_run() {
    let world = project(GOOD);
    let check = ["--check", "pytest --continue-on-collection-errors"];
    put(&world.project.join("tests/test_time.py"), &format!("import absent\n{GOOD}"));
    world.commit("test: add a file");
    stops(&world, &check).mentions("`absent` is not installed");
    goes_on(&world, &[&check[..], &["--unchecked", "tests/test_time.py"]].concat());

    put(&world.project.join("tests/test_time.py"), &format!("import src.unwritten\n{GOOD}"));
    world.commit("test: import a part of the project");
    goes_on(&world, &check);
}

#[test]
fn red_green_stops_where_nothing_can_be_red() {
    let flags = ["--write", "shop.py", "--proof", "red-green"];
    let world = project(GOOD);
    let stopped = stops(&world, &flags).mentions("no room for a new test");
    let again = world.follows(&stopped, &[]).string("/contract/id");
    world.json(&["approve", &again, "--yes"]).exits(0);
    world.json(&["run", &again]).is(0, "working", "open");
    goes_on(&project(&format!("{GOOD}{OLD}")), &flags);
}
