//! What users stored with 0.2.0 still opens and finishes.
//!
//! `tests/fixtures/home-0.2.0/make` says how each run came to its stage.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use selfdex::sys::Env;
use serde_json::Value;

use crate::support::codex;
use crate::support::netns::bubblewrap;
use crate::support::world::{Said, World, has, put};

const ARCHIVE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/home-0.2.0/home.tar.gz");

/// Each line has a stage's name, its contract's id, its phase and its status.
const STAGES: &str = include_str!("../fixtures/home-0.2.0/stages");

/// A contract's id covers its project's path, so the archive opens nowhere else.
const TOP: &str = "/tmp/selfdex-0.2.0";

/// Set for the run of a test that has a `/tmp` of its own.
const INSIDE: &str = "SELFDEX_TEST_UPGRADE";

/// The stages whose saved edits hold their own name, in `NAME/note.txt`.
const WITH_SAVED_NOTE: [&str; 15] = [
    "merged",
    "completed-cleaned",
    "cancelled-cleaned",
    "reviewing",
    "secret",
    "ready",
    "husky",
    "committed",
    "push-failed",
    "pushing",
    "pushed",
    "delivered",
    "completed",
    "failed",
    "cancelled",
];

/// Wraps the whole body of a test, which is then run again, alone, with the archive in its place.
fn upgraded(test: impl FnOnce(&World)) {
    if env::var_os(INSIDE).is_some() {
        let mut world = World::new();
        (world.dir, world.project) = (TOP.into(), Path::new(TOP).join("app"));
        world.env.insert("HOME", world.dir.join("home").into());
        test(&world);
        return fs::write("/tmp/receipt", "").unwrap();
    }

    let tmp = tempfile::tempdir().unwrap();
    let unpacked = tmp.path().join(Path::new(TOP).file_name().unwrap());
    fs::create_dir(&unpacked).unwrap();
    let mut tar = Command::new("tar");
    Said::of(tar.args(["-xzpf", ARCHIVE, "--no-same-owner", "-C"]).arg(&unpacked)).exits(0);

    let mut inner = Command::new(bubblewrap());
    inner.args(["--unshare-user", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]);
    // Binding all of `/tmp` leaves no mount point in the real one, which other tests share.
    inner.arg("--bind").arg(tmp.path()).arg("/tmp");
    for dir in programs_in_tmp() {
        inner.arg("--ro-bind").args([&dir, &dir]);
    }
    let name = thread::current().name().unwrap().to_owned();
    inner.args(["--chdir", "/", "--"]).arg(env::current_exe().unwrap());
    inner.args([&name, "--exact", "--nocapture"]).env(INSIDE, "1").env("TMPDIR", "/tmp");
    let said = Said::of(&mut inner).exits(0);
    assert!(tmp.path().join("receipt").exists(), "{name} did not run: {said:#?}");
}

/// The folders of `/tmp` that the test itself needs, as when the repository is checked out there.
fn programs_in_tmp() -> BTreeSet<PathBuf> {
    let programs = [
        env::current_exe().unwrap(),
        env!("CARGO_BIN_EXE_selfdex").into(),
        codex::bin_dir().to_owned(),
        Env::capture().find_program("git").unwrap(),
    ];
    let paths = programs.into_iter().flat_map(|path| [path.canonicalize().unwrap(), path]);
    paths
        .filter(|path| path.starts_with("/tmp"))
        .map(|path| path.iter().take(3).collect())
        .collect()
}

fn stages() -> impl Iterator<Item = [&'static str; 4]> {
    STAGES.lines().map(|line| Vec::from_iter(line.split(' ')).try_into().unwrap())
}

fn id(stage: &str) -> &'static str {
    stages().find(|[name, ..]| *name == stage).unwrap()[1]
}

/// What 0.2.0 or git answered when the archive was made.
fn reported(file: &str) -> String {
    fs::read_to_string(Path::new(TOP).join("reports").join(file)).unwrap().trim_end().to_owned()
}

fn report(stage: &str) -> Value {
    serde_json::from_str(&reported(&format!("{stage}.json"))).unwrap()
}

#[track_caller]
fn git_in(world: &World, dir: impl AsRef<Path>, args: &[&str]) -> String {
    world.git(&[&["-C", world.dir.join(dir).to_str().unwrap()], args].concat())
}

#[track_caller]
fn workspace(world: &World, stage: &str) -> PathBuf {
    world.json(&["status", id(stage)]).exits(0).string("/workspace").into()
}

fn collect_garbage(world: &World) {
    for repository in ["app", "outer"] {
        git_in(world, repository, &["reflog", "expire", "--expire=now", "--all"]);
        git_in(world, repository, &["gc", "--quiet", "--prune=now"]);
    }
}

fn stand_as_they_did(world: &World) {
    let codes = |findings: &Value| {
        Vec::from_iter(findings.as_array().unwrap().iter().map(|finding| finding["code"].clone()))
    };
    for [stage, id, phase, status] in stages() {
        let (before, now) = (report(stage), world.json(&["status", id]).is(0, phase, status));
        for key in ["title", "branch", "commit", "merged_into", "pushed_to", "repairs", "record"] {
            assert_eq!(now.at(&format!("/{key}")), before[key], "the {key} of {stage}");
        }
        assert_eq!(codes(&now.at("/findings")), codes(&before["findings"]), "{stage}");
        world.text(&["show", id]).exits(0).mentions(&id[..12]);
    }
}

fn show_their_edits(world: &World) {
    let diff = |stage: &str| world.text(&["show", id(stage), "--diff"]).exits(0).stdout;
    for stage in WITH_SAVED_NOTE {
        has(&diff(stage), &[&format!("+++ b/{stage}/note.txt\n"), &format!("\n+{stage}\n")]);
    }
    has(&diff("gave-up"), &["+++ b/gave-up/early.txt\n", "\n+early\n"]);
    has(&diff("secret"), &["\n+token = [masked"]);
}

/// The run has completed with one commit, which adds these files of one line each and nothing else.
#[track_caller]
fn adds(world: &World, repository: &str, said: Said, files: &[(&str, &str)]) -> Said {
    let said = said.is(0, "closed", "completed");
    let (git, commit) = (|args: &[&str]| git_in(world, repository, args), said.string("/commit"));
    assert_eq!(git(&["rev-parse", &said.string("/branch")]), commit);
    git(&["merge-base", "--is-ancestor", &format!("{commit}^"), "main"]);
    let names = Vec::from_iter(files.iter().map(|(path, _)| *path)).join("\n");
    assert_eq!(git(&["diff", "--name-only", &format!("{commit}^"), &commit]), names);
    for (path, line) in files {
        assert_eq!(git(&["show", &format!("{commit}:{path}")]), *line);
    }
    said
}

#[track_caller]
fn adds_its_note(world: &World, repository: &str, said: Said, stage: &str) -> Said {
    adds(world, repository, said, &[(&format!("{stage}/note.txt"), stage)])
}

#[track_caller]
fn verify(world: &World, id: &str) {
    world.json(&["verify", id]).is(0, "ready", "open");
}

fn gate(world: &World, id: &str) -> Said {
    world.json(&["gate", id, "--yes"])
}

/// Takes a manual run that has no edits yet from this command to its commit.
#[track_caller]
fn finish_by_hand(world: &World, repository: &str, command: &str, stage: &str) -> Said {
    let started = world.json(&[command, id(stage)]).is(0, "working", "open");
    put(&Path::new(&started.string("/workspace")).join(stage).join("note.txt"), stage);
    verify(world, id(stage));
    adds_its_note(world, repository, gate(world, id(stage)), stage)
}

fn finish_those_before_their_work(world: &World) {
    world.json(&["approve", id("planned"), "--yes"]).is(0, "approved", "open");
    finish_by_hand(world, "app", "run", "planned");
    finish_by_hand(world, "app", "resume", "baseline");
    finish_by_hand(world, "app", "resume", "preparing");

    world.json(&["run", id("approved")]).is(0, "ready", "open");
    adds_its_note(world, "app", gate(world, id("approved")), "approved");

    world.json(&["run", id("carried")]).is(0, "working", "open");
    verify(world, id("carried"));
    adds_its_note(world, "app", gate(world, id("carried")), "carried");
    world.json(&["status", id("donor")]).is(0, "closed", "stopped");
    world.text(&["show", id("donor"), "--diff"]).mentions("\n+donor\n");
}

fn finish_those_at_work(world: &World) {
    for stage in ["turn", "gave-up"] {
        world.json(&["resume", id(stage)]).is(0, "ready", "open");
        let (early, note) = (format!("{stage}/early.txt"), format!("{stage}/note.txt"));
        adds(world, "app", gate(world, id(stage)), &[(&early, "early"), (&note, stage)]);
    }

    world.json(&["resume", id("reviewing")]).is(0, "ready", "open");
    adds_its_note(world, "app", gate(world, id("reviewing")), "reviewing");

    let refused = world.json(&["verify", id("secret")]).finds(&["secret secret/token.txt"]);
    fs::remove_file(Path::new(&refused.string("/workspace")).join("secret/token.txt")).unwrap();
    verify(world, id("secret"));
    adds_its_note(world, "app", gate(world, id("secret")), "secret");

    let sliced = world.json(&["status", id("sliced")]);
    assert_eq!(
        [sliced.at("/slices/0/status"), sliced.at("/slices/1/status")],
        ["passed", "working"]
    );
    put(&Path::new(&sliced.string("/slices/1/workspace")).join("sliced/note.txt"), "sliced");
    verify(world, id("sliced"));
    let halves = [("sliced/first.txt", "first"), ("sliced/note.txt", "sliced")];
    adds(world, "app", gate(world, id("sliced")), &halves);
}

fn finish_those_at_the_gate(world: &World) {
    let husky = adds_its_note(world, "app", gate(world, id("husky")), "husky");
    has(&world.git(&["show", "--no-patch", &husky.string("/commit")]), &["Hooked-By: husky"]);

    // Each of these has its commit already, and must not make another.
    for (stage, command, flags, is_pushed) in [
        ("committed", "resume", &[][..], false),
        ("pushing", "resume", &[], true),
        ("pushed", "resume", &[], true),
        ("push-failed", "gate", &["--yes", "--push"], true),
        ("completed", "gate", &["--yes", "--push"], true),
        ("completed-cleaned", "gate", &["--yes", "--push"], true),
    ] {
        let said = world.json(&[&[command, id(stage)], flags].concat());
        let said = adds_its_note(world, "app", said, stage);
        let (branch, commit) = (said.string("/branch"), said.string("/commit"));
        assert_eq!(commit, report(stage)["commit"], "{stage}");
        let on_remote = world.git(&["ls-remote", "origin", &branch]);
        assert_eq!(on_remote.starts_with(&commit), is_pushed, "{stage}");
    }
}

fn finish_those_beside_a_submodule(world: &World) {
    let hooking = finish_by_hand(world, "outer", "resume", "hooking");
    let shown = git_in(world, "outer", &["show", "--no-patch", &hooking.string("/commit")]);
    has(&shown, &["Hooked-By: husky"]);
    // The crash had left setup's value in the user's own config.
    assert_eq!(git_in(world, "outer", &["config", "--default", "", "core.hooksPath"]), "");

    verify(world, id("submodule"));
    adds_its_note(world, "outer", gate(world, id("submodule")), "submodule");
}

fn merge_two(world: &World) {
    verify(world, id("working"));
    let merge = |stage: &str| world.json(&["gate", id(stage), "--yes", "--merge"]);
    let files = [
        ("working/by-hand.txt", "by hand"),
        ("working/new.txt", "new"),
        ("working/note.txt", "working"),
    ];
    let working = adds(world, "app", merge("working"), &files).string("/commit");
    assert_eq!(world.git(&["rev-parse", "main"]), working);

    // The branch has moved now, so this one is replayed.
    let ready = adds_its_note(world, "app", merge("ready"), "ready").string("/commit");
    assert_eq!(world.git(&["rev-parse", "main", "main^"]), format!("{ready}\n{working}"));
}

fn finish_the_open_runs(world: &World) {
    finish_those_before_their_work(world);
    finish_those_at_work(world);
    finish_those_at_the_gate(world);
    finish_those_beside_a_submodule(world);
    merge_two(world);

    for [stage, id, ..] in stages() {
        assert_eq!(world.json(&["status", id]).at("/phase"), "closed", "{stage}");
    }
    assert_eq!(world.git(&["status", "--porcelain"]), " M README.md");
    assert_eq!(git_in(world, "outer", &["status", "--porcelain"]), "");
    for repository in ["app", "outer", "remote.git"] {
        git_in(world, repository, &["fsck", "--connectivity-only"]);
    }
}

fn carry_on_the_closed_runs(world: &World) {
    for stage in ["cancelled", "cancelled-cleaned", "failed"] {
        let (id, workspace) = world.by_hand(&["--from", id(stage)]);
        if stage == "failed" {
            world.json(&["verify", &id]).finds(&["check_failed"]);
            fs::remove_file(workspace.join("failed/broken")).unwrap();
        }
        verify(world, &id);
        adds_its_note(world, "app", gate(world, &id), stage);
    }
}

/// The manual run's workspace has a git folder of its own, with all that was done there by hand.
#[track_caller]
fn keeps_the_work_by_hand(world: &World) {
    let workspace = workspace(world, "working");
    let git = |args: &[&str]| git_in(world, &workspace, args);
    assert_eq!(git(&["rev-parse", "HEAD"]), reported("by-hand"));
    assert_eq!(
        git(&["log", "--format=%s"]),
        format!("Commit by hand\n{}", world.git(&["log", "--format=%s", "main"]))
    );
    assert_eq!(git(&["show", "HEAD:working/note.txt"]), "draft");
    assert_eq!(git(&["status", "--porcelain"]), " M working/note.txt\n?? working/new.txt");
    assert_eq!(fs::read_to_string(workspace.join("deps/library")).unwrap(), "built\n");
    assert!(workspace.join(".git").is_dir(), "the workspace has no git folder of its own");
}

#[test]
fn every_run_stands_where_it_stood_and_shows_its_edits() {
    upgraded(|world| {
        stand_as_they_did(world);
        show_their_edits(world);
    });
}

#[test]
fn every_open_run_finishes() {
    upgraded(finish_the_open_runs);
}

#[test]
fn cancelled_and_failed_runs_go_on_in_a_new_contract() {
    upgraded(carry_on_the_closed_runs);
}

#[test]
fn a_review_keeps_its_verdict_and_its_patch() {
    upgraded(|world| {
        let job = reported("job");
        let review = world.json(&["show", &job]).exits(0);
        assert_eq!([review.at("/status"), review.at("/verdict")], ["completed", "approve"]);
        world.text(&["show", &job, "--diff"]).exits(0).mentions("+Not committed yet.");
        world.text(&["status"]).exits(0).mentions(&job);
    });
}

#[test]
fn a_rejected_candidate_stays_away_until_that_is_undone() {
    upgraded(|world| {
        let is_offered = || {
            let candidates = world.json(&["plan"]).at("/candidates");
            let mut candidates = candidates.as_array().unwrap().iter();
            candidates.any(|candidate| candidate["detector"] == "repeated_operand")
        };
        assert!(!is_offered());
        world.json(&["reject", id("rejected"), "--undo"]).exits(0);
        assert!(is_offered());
    });
}

#[test]
fn clean_takes_all_of_selfdex_but_its_unmerged_branches_out_of_the_repositories() {
    upgraded(|world| {
        let branches = world.git(&["for-each-ref", "refs/heads"]);
        let merged = report("merged")["branch"].as_str().unwrap().to_owned();
        let removed = world.json(&["clean"]).exits(0).at("/removed_branches");

        assert_eq!(removed, Value::from([merged.as_str()]));
        let unmerged = Vec::from_iter(branches.lines().filter(|line| !line.ends_with(&merged)));
        assert_eq!(world.git(&["for-each-ref", "refs/heads"]), unmerged.join("\n"));
        assert_eq!(git_in(world, "side", &["status", "--porcelain", "--branch"]), "## side");
        for (repository, own) in [("app", &["app", "side"][..]), ("outer", &["outer"])] {
            assert_eq!(git_in(world, repository, &["for-each-ref", "refs/selfdex"]), "");
            let listing = git_in(world, repository, &["worktree", "list", "--porcelain"]);
            let worktrees = listing.lines().filter_map(|line| line.strip_prefix("worktree "));
            let own = own.iter().map(|name| format!("{TOP}/{name}"));
            assert_eq!(Vec::from_iter(worktrees), Vec::from_iter(own));
        }
    });
}

#[test]
fn nothing_is_lost_to_clean_and_a_garbage_collection() {
    upgraded(|world| {
        world.json(&["clean"]).exits(0);
        collect_garbage(world);

        stand_as_they_did(world);
        show_their_edits(world);
        carry_on_the_closed_runs(world);
        finish_the_open_runs(world);
    });
}

#[test]
fn git_works_in_the_workspaces_that_clean_has_migrated() {
    upgraded(|world| {
        world.json(&["clean"]).exits(0);
        collect_garbage(world);

        let outer = workspace(world, "submodule");
        assert_eq!(git_in(world, &outer, &["status", "--porcelain"]), "?? submodule/");
        assert_eq!(
            git_in(world, outer.join("library"), &["log", "--format=%H"]),
            git_in(world, "library", &["rev-parse", "main"])
        );
        keeps_the_work_by_hand(world);
    });
}

#[test]
fn a_run_is_migrated_when_it_is_first_touched_and_the_others_lose_nothing() {
    upgraded(|world| {
        verify(world, id("working"));
        collect_garbage(world);

        show_their_edits(world);
        keeps_the_work_by_hand(world);
        let refs = world.git(&["for-each-ref", "refs/selfdex"]);
        for listing in [refs, world.git(&["worktree", "list"])] {
            assert!(!listing.contains(&id("working")[..12]), "{listing}");
        }
    });
}
