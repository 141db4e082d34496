//! Unusual repositories get the usual plan, or a plain word on what could not be read.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::world::{Said, World, contents, put};

const FAULT: &str = "def quiet(added, removed):\n    return added == 0 and added == 0\n";
const PLACE: &str = "src/report.py:2";

/// One fault, and a history in which a script was deleted and the faulty file was fixed.
fn faulty() -> World {
    let world = World::with_files(&[("src/report.py", "def quiet(): pass\n"), ("old/a.sh", "")]);
    put(&world.project.join("src/report.py"), FAULT);
    world.git(&["rm", "--quiet", "old/a.sh"]);
    world.commit("fix: stay quiet");
    world.git(&["commit", "--quiet", "--allow-empty", "--message", "Go on"]);
    world
}

#[track_caller]
fn plan(world: &World, dir: &str) -> Said {
    let args = ["plan", "--limit", "50", "--project-root", dir];
    world.json(&args).exits(0)
}

#[track_caller]
fn faults(plan: &Said) -> Vec<String> {
    let candidates = plan.at("/candidates");
    let place = |at: &Value| format!("{}:{}", at["path"].as_str().unwrap(), at["line"]);
    (candidates.as_array().unwrap().iter())
        .filter(|candidate| candidate["detector"] == "repeated_operand")
        .map(|candidate| place(&candidate["evidence"][0]))
        .collect()
}

fn clone(world: &World, flags: &[&str]) {
    world.git(&["config", "uploadpack.allowFilter", "true"]);
    world.git(&[&["clone", "--quiet", "--no-local", ".", "../copy"], flags].concat());
}

#[test]
fn an_empty_repository_has_nothing_to_do() {
    let world = World::new();
    world.git(&["init", "--quiet", "../empty"]);
    let unborn = plan(&world, "../empty").mentions("Nothing here is committed");
    assert_eq!(unborn.at("/contract"), Value::Null);

    world.git(&["-C", "../empty", "commit", "--allow-empty", "-m", "Start"]);
    assert_eq!(plan(&world, "../empty").at("/contract"), Value::Null);
}

#[test]
fn a_bare_repository_is_refused_with_a_next_step() {
    let world = faulty();
    clone(&world, &["--bare"]);
    let refusal = world.text(&["plan", "--project-root", "../copy"]).exits(2);
    refusal.mentions("bare repository").mentions("Clone it");
}

#[test]
fn a_shallow_clone_says_so_until_it_is_deepened() {
    let world = faulty();
    clone(&world, &["--depth=1"]);
    let shallow = plan(&world, "../copy").mentions("shallow clone");
    assert_eq!(faults(&shallow), [PLACE]);

    world.git(&["-C", "../copy", "fetch", "--quiet", "--unshallow"]);
    assert!(!plan(&world, "../copy").stdout.contains("shallow clone"));
}

#[test]
fn a_partial_clone_is_read_without_fetching() {
    for (filter, is_whole) in [("--filter=blob:none", true), ("--filter=tree:0", false)] {
        let world = faulty();
        clone(&world, &[filter]);
        let before = contents(&world.dir.join("copy"));
        let plan = plan(&world, "../copy");
        assert_eq!(faults(&plan), [PLACE]);
        assert_eq!(plan.stdout.contains("partial clone"), !is_whole, "{filter}");
        assert_eq!(contents(&world.dir.join("copy")), before);
    }
}

#[test]
fn files_that_a_clone_lacks_are_named_and_read_once_they_come() {
    let world = faulty();
    clone(&world, &["--filter=blob:none", "--sparse"]);
    let lacking = plan(&world, "../copy").mentions("missing from this clone): src/report.py");
    assert_eq!(faults(&lacking), [""; 0]);

    world.git(&["-C", "../copy", "sparse-checkout", "add", "src"]);
    assert_eq!(faults(&plan(&world, "../copy")), [PLACE]);
}

#[test]
fn commands_are_detected_again_once_a_missing_manifest_comes() {
    let world =
        World::with_files(&[("web/package.json", r#"{"scripts": {"test": "node --test"}}"#)]);
    clone(&world, &["--filter=blob:none", "--sparse"]);
    let checks = || {
        let plan = world.json(&[
            "plan",
            "--project-root",
            "../copy",
            "--task",
            "Edit it",
            "--write",
            "web",
        ]);
        plan.exits(0).stdout.contains("npm test")
    };
    assert!(!checks());
    world.git(&["-C", "../copy", "sparse-checkout", "add", "web"]);
    assert!(checks());
}

#[test]
fn a_sparse_checkout_is_planned_whole() {
    let world = faulty();
    world.git(&["sparse-checkout", "set", "--sparse-index", "tests"]);
    assert!(!world.project.join("src").exists());
    let plan = plan(&world, ".");
    assert_eq!(faults(&plan), [PLACE]);
    assert!(!plan.stdout.contains("uncommitted file"));
}

#[test]
fn a_submodule_is_a_project_of_its_own() {
    let world = faulty();
    clone(&world, &[]);
    let source = world.dir.join("copy");
    world.git(&["submodule", "add", source.to_str().unwrap(), "library"]);
    world.commit("Add a library");
    assert_eq!(faults(&plan(&world, ".")), [PLACE]);
    assert_eq!(faults(&plan(&world, "library")), [PLACE]);
}

#[test]
fn a_linked_worktree_is_planned_at_its_own_commit() {
    let world = faulty();
    world.git(&["worktree", "add", "--quiet", "--detach", "../linked"]);
    put(&world.project.join("src/report.py"), "");
    world.commit("Drop the report");
    assert_eq!(faults(&plan(&world, "../linked")), [PLACE]);
    assert_eq!(faults(&plan(&world, ".")), [""; 0]);
}

#[test]
fn sha256_ids_change_nothing() {
    let world = faulty();
    fs::remove_dir_all(world.project.join(".git")).unwrap();
    world.git(&["init", "--quiet", "--object-format=sha256"]);
    world.commit("Start");
    assert_eq!(faults(&plan(&world, ".")), [PLACE]);
}

#[test]
fn odd_files_are_read_rightly_or_passed_over_in_git_and_on_disk() {
    let world = faulty();
    let src = world.project.join("src");
    let (open, close) = ("(a && ".repeat(20_000), ")\n".repeat(20_000));
    for (name, text) in [
        ("crlf.py", FAULT.replace('\n', "\r\n")),
        ("보고서/새 파일.py", FAULT.to_owned()),
        ("huge.py", FAULT.repeat(20_000)),
        ("minified.js", "x=a.b&&a.b;".repeat(1_000)),
        ("nested.js", format!("x = {open}b{close}")),
        ("broken.rs", "fn ((( {{{ [[[\n".repeat(500)),
        ("binary.py", format!("\0{FAULT}")),
        ("empty.py", String::new()),
    ] {
        put(&src.join(name), &text);
    }
    let latin = [b"# caf\xe9\n", FAULT.as_bytes()].concat();
    fs::write(src.join("latin.py"), latin).unwrap();
    fs::write(src.join(OsStr::from_bytes(b"caf\xe9.py")), FAULT).unwrap();
    for (link, to) in [("a.py", "b.py"), ("b.py", "a.py"), ("up", "..")] {
        symlink(to, src.join(link)).unwrap();
    }
    world.commit("Add odd files");
    Said::of(&mut world.command("mkfifo", &["src/pipe.py"])).exits(0);

    let in_git = plan(&world, ".");
    fs::remove_dir_all(world.project.join(".git")).unwrap();
    for plan in [in_git, plan(&world, ".")] {
        let mut found = faults(&plan);
        found.sort();
        let expected = ["src/crlf.py:2", "src/latin.py:3", PLACE, "src/보고서/새 파일.py:2"];
        assert_eq!(found, expected);
        plan.mentions("(larger than 1 MiB): src/huge.py").mentions("not named in UTF-8");
    }
}

#[test]
fn a_fifo_in_place_of_a_tracked_file_is_never_opened() {
    let world = faulty();
    fs::remove_file(world.project.join("src/report.py")).unwrap();
    Said::of(&mut world.command("mkfifo", &["src/report.py"])).exits(0);
    assert_eq!(faults(&plan(&world, ".")), [PLACE]);
}

#[test]
fn the_cache_never_changes_a_plan() {
    let world = faulty();
    let scans = world.home().join("scans");
    let cold = plan(&world, ".").stdout;
    let (name, (_, whole)) = contents(&scans).pop_first().unwrap();
    assert_eq!(plan(&world, ".").stdout, cold);

    fs::write(scans.join(&name), &whole[..whole.len() / 2]).unwrap();
    assert_eq!(plan(&world, ".").stdout, cold);
    assert_eq!(fs::read(scans.join(&name)).unwrap().len(), whole.len());

    fs::remove_dir_all(&scans).unwrap();
    put(&scans, "not a folder");
    assert_eq!(plan(&world, ".").stdout, cold);
}

#[test]
fn an_edit_is_seen_through_the_cache_in_git_and_on_disk() {
    let world = faulty();
    let report = world.project.join("src/report.py");
    plan(&world, ".");
    put(&report, &format!("\n{FAULT}"));
    world.commit("Make room");
    assert_eq!(faults(&plan(&world, ".")), ["src/report.py:3"]);

    fs::remove_dir_all(world.project.join(".git")).unwrap();
    plan(&world, ".");
    put(&report, &format!("{FAULT}\n"));
    assert_eq!(faults(&plan(&world, ".")), [PLACE]);
}
