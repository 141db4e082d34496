//! The diff policy, the baseline, the checks and the proofs, driven by hand.

mod baseline;
mod cost;
mod faking;
mod fresh;
mod installs;
mod lazy;
mod old_failures;
mod project;
mod proofs;
mod reports;
mod runners;
mod sharing;
mod sight;
mod skipped;
mod table;

use std::fs;
use std::net::TcpListener;

use crate::support::netns::isolated;
use crate::support::world::{World, has, put};

#[test]
fn an_opened_zone_is_writable_and_a_protected_path_never_is() {
    let world = World::with_files(&[(".selfdex.toml", "protected = ['src/billing']\n")]);
    let (id, workspace) = world.by_hand(&["--allow", "dependencies"]);
    put(&workspace.join("src/package.json"), "{}\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    put(&workspace.join("src/billing/rates.txt"), "1\n");
    world.json(&["verify", &id]).finds(&["protected_path src/billing/rates.txt"]);
}

#[test]
fn a_project_may_be_a_subfolder_of_its_repository() {
    let world = World::with_files(&[("apps/web/src/page.txt", "a\n")]);
    let (id, workspace) =
        world.by_hand(&["--project-root", "apps/web", "--check", "test -f src/page.txt"]);
    put(&workspace.join("src/page.txt"), "b\n");
    put(&workspace.join("../../src/app.txt"), "b\n");
    world.json(&["verify", &id]).finds(&["out_of_boundary ../../src/app.txt"]);

    put(&workspace.join("../../src/app.txt"), "hello\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "apps/web/src/page.txt");
}

#[test]
fn a_sparse_checkout_loses_no_file() {
    let world = World::new();
    world.git(&["sparse-checkout", "set", "src"]);
    let (id, _) = world.ready(&["--check", "test -f tests/test_app.sh"]);
    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    assert_eq!(world.git(&["diff", "--name-status", "main", &branch]), "M\tsrc/app.txt");
}

#[test]
fn ignored_files_cannot_help_a_change_pass() {
    let world = World::new();
    let check = "grep -qx hello src/app.txt || test -f build/helper || { mkdir -p build; touch build/helper; false; }";
    let (id, workspace) = world.by_hand(&["--check", check]);
    put(&workspace.join("src/app.txt"), "changed\n");
    put(&workspace.join("build/helper"), "");
    for _ in ["left by the agent", "left by the last round"] {
        world.json(&["verify", &id]).finds(&["check_failed"]);
    }
}

#[test]
fn what_setup_provides_is_there_for_the_checks_and_is_never_committed() {
    let world = World::new();
    let (id, workspace) = world.ready(&[
        "--setup",
        "echo dep > src/deps.lock; echo x >> README.md",
        "--check",
        "test -f src/deps.lock",
    ]);
    assert!(workspace.join("src/deps.lock").exists());
    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "src/app.txt");
}

#[test]
fn setup_runs_again_confined_when_a_manifest_changes() {
    let world = World::with_files(&[("src/requirements.txt", "one\n")]);
    let home = world.dir.join("home");
    // On the base commit it works only as the user. With the change it works anywhere.
    let setup = &format!(
        "mkdir -p build; cp src/requirements.txt build/; test -f {0}/.gitconfig && cp src/requirements.txt {0}/leak || grep -q two src/requirements.txt",
        home.display()
    );
    let (id, workspace) = world.by_hand(&[
        "--allow",
        "dependencies",
        "--setup",
        setup,
        "--check",
        "cmp src/requirements.txt build/requirements.txt",
    ]);
    put(&workspace.join("src/requirements.txt"), "two\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    assert_eq!(fs::read_to_string(home.join("leak")).unwrap(), "one\n");
}

#[test]
fn a_check_that_changes_tracked_files_is_a_finding() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&["--check", "sed -i s/ugly/neat/ src/app.txt"]);
    put(&workspace.join("src/app.txt"), "ugly\n");
    world.json(&["verify", &id]).finds(&["check_failed src/app.txt"]);
}

#[test]
fn checks_reach_neither_the_network_nor_the_users_things() {
    isolated(|| {
        let mut world = World::new();
        put(&world.dir.join("home/.ssh/id_rsa"), "made-up\n");
        world.env.insert("GH_TOKEN", "made-up".into());
        world.env.insert("PYTHONPATH", world.project.clone().into());
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let connect =
            format!("bash -c ': </dev/tcp/127.0.0.1/{}'", server.local_addr().unwrap().port());
        let project = world.project.display();
        let denied = [
            format!("! {connect}"),
            format!("! test -d '{project}' && ! touch '{project}/planted'"),
            format!("! grep KEY '{project}/.env'"),
            "touch ~/own && ! cat ~/.ssh/id_rsa && ! ls ~/.selfdex/journals/*/1".to_owned(),
            "! ls ../workspace".to_owned(),
            "test -z \"$GH_TOKEN$PYTHONPATH\" && touch /tmp/scratch \"$CARGO_TARGET_DIR\""
                .to_owned(),
        ];
        let (id, _) =
            world.ready(&Vec::from_iter(denied.iter().flat_map(|check| ["--check", check])));
        world.json(&["cancel", &id]).exits(0);
        world.ready(&["--task", "With the network", "--network", "--check", &connect]);
    });
}

#[test]
fn a_later_run_reuses_the_build_cache_also_of_one_that_waits() {
    let world = World::new();
    let warm = "test -d \"$GOCACHE\" && echo cache-is-warm; mkdir -p \"$GOCACHE\"";
    let start = |task| {
        // The same check would not run again, since its result is kept.
        let check = format!("{warm} # {task}");
        let (id, _) = world.by_hand(&["--task", task, "--write", task, "--check", &check]);
        (world.text(&["show", &id, "--log"]).stdout.lines().any(|line| line == "cache-is-warm"), id)
    };
    let ((first, id), (second, _)) = (start("a"), start("b"));
    world.json(&["cancel", &id]).exits(0);
    assert_eq!([first, second, start("c").0], [false, true, true]);
}

/// Prints what pytest would, with one failure for each line of `src/failing.txt`.
const RUNNER: &str =
    "sed 's/^/FAILED t.py::/' src/failing.txt; echo '3 passed'; ! test -s src/failing.txt";

#[test]
fn old_failures_are_known_and_only_new_ones_block() {
    let world = World::with_files(&[("src/failing.txt", "old\n")]);
    let (id, workspace) = world.ready(&["--check", RUNNER]);
    has(&world.record(&id), &["known failures", "t.py::old"]);
    put(&workspace.join("src/failing.txt"), "old\nnew\n");
    world.json(&["verify", &id]).finds(&["check_failed"]).mentions("newly fails: t.py::new");
}

#[test]
fn a_check_that_already_fails_stops_the_run_unless_fixing_it_is_the_task() {
    let world = World::new();
    let id = world.approved(&["--agent", "manual", "--check", "grep world src/app.txt"]);
    world
        .json(&["run", &id])
        .is(1, "working", "blocked")
        .finds(&["baseline_failed"])
        .mentions("--proof red-green");

    let (id, _) = world.ready(&["--from", &id, "--proof", "red-green"]);
    has(&world.record(&id), &["failed on the base commit and passes now"]);
}

#[test]
fn a_failed_setup_resumes_once_it_is_fixed() {
    let world = World::new();
    let id = world.approved(&["--agent", "manual", "--setup", "cat ~/tool"]);
    world
        .json(&["run", &id])
        .is(1, "working", "blocked")
        .finds(&["baseline_failed"])
        .mentions("No such file");
    put(&world.dir.join("home/tool"), "");
    world.json(&["resume", &id]).is(0, "working", "open");
}

#[test]
fn red_green_needs_a_test_that_fails_on_the_base_code() {
    let world = World::new();
    let (id, workspace) = world.by_hand(&[
        "--write",
        "src",
        "tests",
        "--check",
        "sh tests/test_app.sh",
        "--proof",
        "red-green",
    ]);
    put(&workspace.join("src/app.txt"), "hello, world\n");
    world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("No test was added");
    put(&workspace.join("tests/test_app.sh"), "grep hello src/app.txt\n");
    world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("also pass on the base code");
    put(&workspace.join("tests/test_app.sh"), "grep world src/app.txt\n");
    world.json(&["verify", &id]).is(0, "ready", "open");

    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    assert_eq!(world.git(&["show", &format!("{branch}:src/app.txt")]), "hello, world");
}

#[test]
fn a_found_task_is_done_when_the_finding_is_gone() {
    let source =
        |second| format!("def quiet(added, removed):\n    return added == 0 and {second} == 0\n");
    let world = World::with_files(&[("src/report.py", &source("added"))]);
    let id = world.json(&["plan", "--agent", "manual"]).string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    let file = world.json(&["run", &id]).string("/workspace") + "/src/report.py";

    put(file.as_ref(), &format!("# Fixed.\n{}", source("added")));
    world.json(&["verify", &id]).finds(&["proof_failed"]);
    put(file.as_ref(), &source("removed"));
    world.json(&["verify", &id]).is(0, "ready", "open");
}

#[test]
fn no_new_file_inside_the_boundary_is_dropped_in_silence() {
    let world = World::with_files(&[(".gitignore", ".env\n*.json\n")]);
    let (id, workspace) = world.by_hand(&[
        "--write",
        "src",
        "src/named.json",
        "--check",
        "mkdir -p src/gen; date > src/gen/log",
    ]);
    for file in ["gen/log", "gen/real.txt", "named.json", "other.json"] {
        put(&workspace.join("src").join(file), "x\n");
    }
    world.json(&["verify", &id]).is(0, "ready", "open");
    let gate =
        world.json(&["gate", &id, "--yes"]).exits(0).mentions("src/other.json, which git ignores");
    assert_eq!(
        world.git(&["diff", "--name-only", "main", &gate.string("/branch")]),
        "src/gen/real.txt\nsrc/named.json"
    );
}

#[test]
fn a_file_committed_before_its_line_ending_rule_is_not_a_change() {
    let world = World::with_files(&[("win.bat", "a\r\n")]);
    put(&world.project.join(".gitattributes"), "* text eol=lf\n");
    world.git(&["add", ".gitattributes"]);
    world.git(&["commit", "--quiet", "--message", "chore: use LF", ".gitattributes"]);
    let (id, _) = world.ready(&["--check", "touch win.bat"]);
    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "src/app.txt");
}

#[test]
fn submodules_are_checked_out_for_the_checks() {
    let world = World::new();
    world.git(&["clone", "--quiet", ".", "../library"]);
    world.git(&["submodule", "--quiet", "add", "../library", "library"]);
    world.commit("chore: add a library");
    let before = world.checkout();
    world.ready(&["--check", "test -f library/README.md"]);
    world.is_untouched_since(&before);
}

#[test]
fn planning_again_heeds_what_has_since_been_protected() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    put(&world.project.join(".selfdex.toml"), "protected = ['src']\n");
    world.commit("chore: protect src");
    let (again, _) = world.by_hand(&["--from", &id]);
    world.json(&["verify", &again]).finds(&["protected_path src/app.txt"]);
    world.json(&["status", &id]).is(0, "closed", "stopped");
}
