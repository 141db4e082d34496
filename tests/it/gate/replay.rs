//! When the user's branch has moved since the base commit.

use std::fs;

use super::hosted::add_remote;
use crate::support::terminal::Terminal;
use crate::support::world::{World, has, put};

/// Commits one file, and leaves the checkout's other edits as they are.
fn move_on(world: &World, path: &str, content: &str) -> String {
    put(&world.project.join(path), content);
    world.git(&["add", path]);
    world.git(&["commit", "--quiet", "--message", "chore: move on", path]);
    world.git(&["rev-parse", "HEAD"])
}

#[test]
fn merge_replays_verifies_and_reviews_again_before_it_asks() {
    let world = World::new();
    world.agents(&[("critic", r#"echo '{"verdict": "approve"}'"#)]);
    let (id, workspace) =
        world.ready(&["--reviewer", "critic", "--setup", "mkdir -p build; cp README.md build/"]);
    let tip = move_on(&world, "README.md", "newer\n");

    let mut person = Terminal::start(world.selfdex(&["gate", &id, "--merge"]));
    has(
        &person.sees("Commit, and merge"),
        &["replaying", "sh check.sh: passed", "critic reviews", &tip[..8]],
    );
    let diff = world.git(&["-C", workspace.to_str().unwrap(), "status", "--porcelain"]);
    assert_eq!(diff, " M src/app.txt");
    person.types("y");
    assert_eq!(person.exit_code(), 0);
    assert_eq!(world.git(&["rev-parse", "main^"]), tip);
    assert_eq!(world.git(&["diff", "--name-only", "main^", "main"]), "src/app.txt");
    world.json(&["audit", "main", "--require"]).exits(0);
}

#[test]
fn what_fails_only_on_the_new_tip_is_not_committed_and_can_be_fixed_there() {
    let world = World::new();
    let (id, workspace) = world.ready(&[]);
    let tip = move_on(&world, "check.sh", "! grep -r world src\n");
    world
        .json(&["gate", &id, "--yes", "--refresh"])
        .is(1, "working", "open")
        .finds(&["check_failed"]);
    put(&workspace.join("src/app.txt"), "hello, everyone\n");

    let (again, workspace) = world.by_hand(&["--from", &id]);
    assert_eq!(fs::read_to_string(workspace.join("src/app.txt")).unwrap(), "hello, everyone\n");
    world.json(&["verify", &again]).is(0, "ready", "open");
    let commit = world.json(&["gate", &again, "--yes"]).exits(0).string("/commit");
    assert_eq!(world.git(&["rev-parse", &format!("{commit}^")]), tip);
}

#[test]
fn a_conflict_names_its_files_and_changes_nothing() {
    let world = World::new();
    let (id, workspace) = world.ready(&[]);
    move_on(&world, "src/app.txt", "mine\n");
    let before = world.checkout();
    for flag in ["--merge", "--refresh"] {
        world
            .json(&["gate", &id, "--yes", flag])
            .is(1, "ready", "open")
            .finds(&["replay_conflict src/app.txt"]);
    }
    assert_eq!(fs::read_to_string(workspace.join("src/app.txt")).unwrap(), "hello, world\n");
    world.is_untouched_since(&before);

    move_on(&world, "src/app.txt", "hello, world\n");
    world.json(&["gate", &id, "--yes", "--merge"]).finds(&["no_change"]);
    world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
}

#[test]
fn an_earlier_commit_is_replayed_as_a_new_one_unless_it_was_pushed() {
    for pushed in [false, true] {
        let world = World::new();
        add_remote(&world, "origin");
        let (id, _) = world.ready(&[]);
        let first = world
            .json(&["gate", &id, "--yes", if pushed { "--push" } else { "--refresh" }])
            .exits(0);
        let tip = move_on(&world, "README.md", "newer\n");
        let merged = world.json(&["gate", &id, "--yes", "--merge"]);
        if pushed {
            merged.exits(1).finds(&["not_merged"]).mentions("never rewrites history");
        } else {
            merged.is(0, "closed", "completed");
            assert_eq!(world.git(&["rev-parse", "main^"]), tip);
        }
        assert_eq!(world.git(&["rev-parse", &first.string("/branch")]), first.string("/commit"));
    }
}

#[test]
fn a_replay_that_is_cut_short_at_any_event_resumes() {
    let world = World::new();
    let (id, _) = world.ready(&["--setup", "true"]);
    let journal = world.home().join(format!("journals/{id}/1/journal.jsonl"));
    let at_the_gate = fs::read_to_string(&journal).unwrap().lines().count();
    move_on(&world, "README.md", "newer\n");
    world.json(&["gate", &id, "--refresh"]).is(3, "ready", "open");
    let events = fs::read_to_string(&journal).unwrap();
    for kept in at_the_gate + 1..events.lines().count() {
        put(&journal, &String::from_iter(events.split_inclusive('\n').take(kept)));
        world.json(&["resume", &id]).is(0, "ready", "open");
        let changes = world.json(&["gate", &id, "--dry-run"]).at("/changes");
        assert_eq!(
            (changes.as_array().unwrap().len(), &changes[0]["path"]),
            (1, &"src/app.txt".into())
        );
    }
}

#[test]
fn edits_made_after_the_commit_are_not_replayed_away() {
    let world = World::new();
    let (id, workspace) = world.ready(&[]);
    world.json(&["gate", &id, "--yes"]).exits(0);
    let later = workspace.join("src/later.txt");
    put(&later, "more\n");
    move_on(&world, "README.md", "newer\n");
    world.json(&["gate", &id, "--yes", "--merge"]).exits(1).finds(&["not_merged"]);
    fs::remove_file(later).unwrap();
    world.json(&["gate", &id, "--yes", "--merge"]).is(0, "closed", "completed");
}

#[test]
fn a_sliced_run_is_replayed_as_a_whole() {
    let world = World::new();
    world.agents(&[(
        "team",
        "case $(cat) in *'slice `a`'*) echo a > src/a.txt;; *) echo b > src/b.txt;; esac",
    )]);
    let slice = |name| {
        format!("[[slice]]\nname = '{name}'\ntask = 'Add it.'\nwrite = ['src/{name}.txt']\n")
    };
    let tasks = world.dir.join("tasks.toml");
    put(
        &tasks,
        &format!("title = 'Add two'\nchecks = ['sh check.sh']\n{}{}", slice("a"), slice("b")),
    );
    let plan =
        ["plan", "--tasks", tasks.to_str().unwrap(), "--agent", "team", "--reviewer", "manual"];
    let id = world.json(&plan).exits(0).string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    let slices = world.json(&["run", &id]).is(0, "ready", "open").at("/slices");
    let tip = move_on(&world, "README.md", "newer\n");

    let merged = world.json(&["gate", &id, "--yes", "--merge"]).is(0, "closed", "completed");
    assert_eq!(merged.at("/slices"), slices);
    assert_eq!(world.git(&["rev-parse", "main^"]), tip);
    assert_eq!(world.git(&["diff", "--name-only", "main^", "main"]), "src/a.txt\nsrc/b.txt");
    world.json(&["audit", "main", "--require"]).exits(0);
}
