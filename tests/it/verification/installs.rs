//! Setup runs once for all trees and runs that it suits, and none of them can spoil it for another.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::support::world::{World, put, put_script};

const INSTALL: &str = "mkdir -p build $npm_config_cache; cp deps.txt build/dep; ln -s $PWD/build/dep build/link; \
    test -e $npm_config_cache/dep || echo downloaded; touch $npm_config_cache/dep; echo installed";
/// Runs the project's code, as a test would.
const CHECK: &str = r#"cmp deps.txt build/link && eval "$(cat src/code.sh)""#;

fn project() -> World {
    World::with_files(&[("deps.txt", "one\n"), ("src/code.sh", "true\n")])
}

fn start(world: &World, task: &str, setup: &str, flags: &[&str]) -> (String, PathBuf) {
    world.by_hand(&[&["--task", task, "--setup", setup, "--check", CHECK], flags].concat())
}

fn times(world: &World, id: &str, said: &str) -> usize {
    world.text(&["show", id, "--log"]).stdout.lines().filter(|line| *line == said).count()
}

fn commit(world: &World, file: &str, text: &str) {
    put(&world.project.join(file), text);
    commit_as_it_is(world, file);
}

fn commit_as_it_is(world: &World, file: &str) {
    world.git(&["add", file]);
    world.git(&["commit", "--quiet", "-m", "chore: change a file", file]);
}

#[test]
fn one_setup_serves_both_trees_of_several_runs() {
    let world = project();
    let (first, one) = start(&world, "First", INSTALL, &[]);
    commit(&world, "README.md", "Setup does not read this.\n");
    let (second, two) = start(&world, "Second", INSTALL, &[]);
    for workspace in [&one, &two] {
        assert_eq!(
            fs::read_link(workspace.join("build/link")).unwrap(),
            workspace.join("build/dep")
        );
        assert_eq!(fs::read_to_string(workspace.join("build/dep")).unwrap(), "one\n");
    }
    fs::write(one.join("build/dep"), "patched\n").unwrap();
    assert_eq!(fs::read_to_string(two.join("build/dep")).unwrap(), "one\n");
    for (id, workspace) in [(&first, &one), (&second, &two)] {
        put(&workspace.join("src/app.txt"), "hello, world\n");
        world.json(&["verify", id]).is(0, "ready", "open");
    }
    world.json(&["gate", &first, "--yes"]).exits(0);
    assert_eq!([&first, &second].map(|id| times(&world, id, "installed")), [1, 0]);
}

#[test]
fn a_setup_that_writes_its_path_runs_in_the_workspace_too_but_downloads_once() {
    let world = project();
    let setup = format!("{INSTALL}; pwd > build/place");
    for (task, installs, downloads) in [("First", 2, 1), ("Second", 1, 0)] {
        let (id, workspace) = start(&world, task, &setup, &[]);
        let place = fs::read_to_string(workspace.join("build/place")).unwrap();
        assert_eq!(Path::new(place.trim_end()), workspace);
        assert_eq!(
            ["installed", "downloaded"].map(|said| times(&world, &id, said)),
            [installs, downloads]
        );
    }
}

#[test]
fn setup_runs_again_when_anything_that_it_depends_on_differs() {
    let world = project();
    let installs =
        |task, setup: &str, flags| times(&world, &start(&world, task, setup, flags).0, "installed");
    assert_eq!([installs("Cold", INSTALL, &[]), installs("Warm", INSTALL, &[])], [1, 0]);
    commit(&world, "deps.txt", "two\n");
    assert_eq!(installs("Another input", INSTALL, &[]), 1);
    assert_eq!(installs("Another command", &format!("{INSTALL}; true"), &[]), 1);
    assert_eq!(installs("Another variable", INSTALL, &["--env", "MODE=test"]), 1);
    for task in ["A database", "The same database"] {
        assert_eq!(installs(task, INSTALL, &["--port", "5432"]), 1);
    }
    assert_eq!(installs("As before", INSTALL, &[]), 0);
}

#[test]
fn nothing_that_one_run_wrote_decides_the_result_of_another() {
    let world = project();
    let (first, one) = start(&world, "First", INSTALL, &[]);
    let (second, two) = start(&world, "Second", INSTALL, &[]);
    for place in [
        "build/new",
        "stray",
        "src/.git",
        "$HOME/../.DS_Store",
        "notes.txt",
        "~/.profile",
        "$npm_config_cache/dep",
        "$GOCACHE/x",
    ] {
        put(&one.join("src/code.sh"), &format!("mkdir -p $GOCACHE; echo left > {place}"));
        world.json(&["verify", &first]).is(0, "ready", "open");
        put(&two.join("src/code.sh"), &format!("grep left {place}"));
        world.json(&["verify", &second]).finds(&["check_failed"]);
    }
    put(&one.join("src/code.sh"), "echo left > build/dep");
    world.json(&["verify", &first]).is(0, "ready", "open");
    let (_, third) = start(&world, "Third", INSTALL, &[]);
    assert_eq!(fs::read_to_string(third.join("build/dep")).unwrap(), "one\n");
}

#[test]
fn what_git_does_not_list_or_restore_is_not_handed_on() {
    let world = project();
    let (first, one) = start(&world, "First", INSTALL, &[]);
    let (second, two) = start(&world, "Second", INSTALL, &[]);
    for (spoil, is_unspoilt) in [
        ("mkfifo src/pipe", "test ! -e src/pipe"),
        ("chmod 555 tests", "ls -ld tests | grep drwx"),
        ("echo '*.txt text eol=crlf' > src/.gitattributes", "grep -x mine src/app.txt"),
    ] {
        put(&one.join("src/code.sh"), spoil);
        world.json(&["verify", &first]).is(0, "ready", "open");
        put(&two.join("src/app.txt"), "mine\n");
        put(&two.join("src/code.sh"), is_unspoilt);
        world.json(&["verify", &second]).is(0, "ready", "open");
    }
}

#[test]
fn the_copy_keeps_hard_links_and_is_newer_than_the_sources() {
    let world = project();
    let setup = format!("{INSTALL}; ln build/dep build/same");
    start(&world, "First", &setup, &[]);
    let (_, workspace) = start(&world, "Second", &setup, &[]);
    let found = |path| workspace.join(path).metadata().unwrap();
    assert_eq!(
        (found("build/dep").ino(), found("build/dep").nlink()),
        (found("build/same").ino(), 2)
    );
    assert!(found("build/dep").modified().unwrap() >= found("deps.txt").modified().unwrap());
}

#[test]
fn a_folder_of_hooks_that_setup_named_by_its_full_path_is_found_in_another_tree() {
    let world = project();
    put_script(&world.project.join("hooks/pre-commit"), "exit 1");
    commit_as_it_is(&world, "hooks");
    let (id, _) = world.ready(&["--setup", r#"git config core.hooksPath "$PWD/hooks""#]);
    let slot = world.in_verification("").unwrap().parent().unwrap().to_owned();
    fs::rename(&slot, slot.with_file_name("v1")).unwrap();
    world.json(&["gate", &id, "--yes"]).finds(&["commit_failed"]);
}

#[test]
fn a_hook_that_setup_installed_outlives_what_an_earlier_gate_did_to_it() {
    let world = project();
    put_script(&world.project.join("hook"), "sh src/hook.sh && ! grep -r secret src/app.txt");
    commit_as_it_is(&world, "hook");
    commit(&world, "src/hook.sh", "true\n");
    let setup = format!("{INSTALL}; cp hook .git/hooks/pre-commit");
    for (task, code) in [("Leave it", "echo"), ("Remove it", "rm .git/hooks/pre-commit")] {
        let (id, workspace) = start(&world, task, &setup, &[]);
        put(&workspace.join("src/hook.sh"), code);
        world.json(&["verify", &id]).is(0, "ready", "open");
        world.json(&["gate", &id, "--yes"]).exits(0);

        let (id, workspace) = start(&world, &format!("After: {task}"), &setup, &[]);
        put(&workspace.join("src/app.txt"), "secret\n");
        world.json(&["verify", &id]).is(0, "ready", "open");
        world.json(&["gate", &id, "--yes"]).finds(&["commit_failed"]);
    }
}

#[test]
fn the_copy_follows_no_link_that_an_earlier_agent_left_among_its_caches() {
    let world = project();
    let outside = world.dir.join("outside");
    fs::create_dir(&outside).unwrap();
    let plant = format!(
        "rm -r $npm_config_cache; ln -s {} $npm_config_cache; echo hi > src/app.txt",
        outside.display()
    );
    world.agents(&[("worker", &plant)]);
    let id = world.approved(&[
        "--agent",
        "worker",
        "--reviewer",
        "manual",
        "--setup",
        INSTALL,
        "--check",
        CHECK,
    ]);
    world.json(&["run", &id]).is(0, "ready", "open");
    world.json(&["cancel", &id]).exits(0);
    start(&world, "Second", INSTALL, &[]);
    assert!(!outside.join("dep").exists());
}

#[test]
fn no_command_runs_below_a_hidden_folder_of_the_default_home() {
    let world = World::new();
    let below = format!("${{folder#{}}}", world.dir.display());
    let visible = format!(
        r#"for folder in "$(pwd -P)" "$HOME" "$TMPDIR"; do case {below} in */.*) exit 1; esac; done"#
    );
    world.agents(&[("worker", &format!("{visible}; echo hi > src/app.txt"))]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual", "--check", &visible]);
    world.json(&["run", &id]).is(0, "ready", "open");
}

#[test]
fn a_home_of_the_users_choice_holds_everything() {
    let mut world = World::new();
    world.env.insert("SELFDEX_HOME", world.dir.join("chosen/.selfdex").into());
    assert!(world.ready(&[]).1.starts_with(world.dir.join("chosen/.selfdex/worktrees")));
    assert!(!world.trees().exists());
}

#[test]
fn what_a_change_built_is_kept_only_for_a_run_that_starts_from_it() {
    let merge = &["--yes", "--merge"][..];
    for (flags, has_hook, is_kept) in
        [(merge, false, true), (merge, true, false), (&["--yes"], false, false)]
    {
        let world = project();
        if has_hook {
            put_script(&world.project.join(".git/hooks/pre-commit"), "touch $GOCACHE/hook");
        }
        let (first, one) = start(&world, "First", INSTALL, &[]);
        for round in ["dropped", "final"] {
            let builds = format!("mkdir -p $GOCACHE; touch $GOCACHE/{round}; echo built");
            put(&one.join("src/code.sh"), &builds);
            world.json(&["verify", &first]).is(0, "ready", "open");
        }
        world.json(&[&["gate", &first], flags].concat()).exits(0);

        let (second, two) = start(&world, "Second", INSTALL, &[]);
        put(&two.join("src/code.sh"), "for file in $GOCACHE/*; do echo has ${file##*/}; done");
        world.json(&["verify", &second]).is(0, "ready", "open");
        let has = |said| times(&world, &second, said) == 1;
        assert_eq!([has("has dropped"), has("has hook")], [false, false]);
        assert_eq!(has("has final") && !has("built"), is_kept);
    }
}

#[test]
fn python_keeps_the_bytecode_of_dependencies_and_never_that_of_the_project() {
    let world =
        World::with_files(&[("src/own.py", "VALUE = 1\n"), ("src/linked.py", "VALUE = 1\n")]);
    let setup = "mkdir -p venv/real venv/editable; touch venv/real/dep.py; ln -s ../../src/linked.py venv/editable";
    let check = "PYTHONPATH=src:venv/real:venv/editable python3 -c 'import own, dep'; \
        PYTHONPATH=venv/editable python3 -c 'import linked'; find . -name '*.pyc' | sed 's/.cpython.*//'";
    let (id, workspace) = world.by_hand(&["--setup", setup, "--check", check]);
    put(&workspace.join("src/own.py"), "VALUE = 2\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    let compiled = [
        "./venv/real/__pycache__/dep",
        "./venv/editable/__pycache__/linked",
        "./src/__pycache__/own",
    ];
    assert_eq!(compiled.map(|file| times(&world, &id, file)), [2, 1, 1]);
}

#[test]
fn downloads_among_the_builds_do_not_make_the_gate_set_up_again() {
    let world = project();
    let jars = "$GRADLE_USER_HOME/caches/modules-2/files-2.1";
    let setup = format!("{INSTALL}; mkdir -p {jars}; touch {jars}/dep.jar");
    let (id, workspace) = start(&world, "First", &setup, &[]);
    put(&workspace.join("src/app.txt"), "hello, world\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    let before = times(&world, &id, "installed");
    world.json(&["gate", &id, "--yes"]).exits(0);
    assert_eq!(times(&world, &id, "installed"), before);
}

#[test]
fn a_virtual_environment_is_copied_with_its_paths_moved() {
    let world = World::with_files(&[(".gitignore", ".venv\n"), ("tools/keep", "")]);
    let installer = "echo installed; printf '#!/bin/sh\\necho %s\\n' $PWD > .venv/tool";
    put_script(&world.project.join("tools/pip"), &format!("{installer}; chmod +x .venv/tool"));
    commit_as_it_is(&world, "tools/pip");
    let setup = "python3 -m venv --without-pip .venv && tools/pip install";
    let (id, workspace) = world.by_hand(&["--setup", setup]);
    assert_eq!(times(&world, &id, "installed"), 1);
    let said = world.command(workspace.join(".venv/tool"), &[]).output().unwrap().stdout;
    assert_eq!(Path::new(String::from_utf8(said).unwrap().trim_end()), workspace);
}

#[test]
fn a_virtual_environment_of_an_unknown_name_is_not_copied_in_part() {
    let world = World::with_files(&[(".gitignore", "env\n"), ("tools/keep", "")]);
    let installer = "cd env/lib/*/site-packages; test -e dep.py || touch dep.py ../../../bin/tool";
    put_script(&world.project.join("tools/pip"), installer);
    commit_as_it_is(&world, "tools/pip");
    let setup = "python3 -m venv --without-pip env && tools/pip install";
    assert!(world.by_hand(&["--setup", setup]).1.join("env/bin/tool").exists());
}

#[test]
fn a_dependency_that_names_its_path_in_binary_is_installed_again() {
    let world = World::with_files(&[(".gitignore", "node_modules\n")]);
    let setup = r"mkdir node_modules; printf '%s\0' $PWD > node_modules/addon; echo installed";
    let (id, workspace) = world.by_hand(&["--setup", setup]);
    let named = fs::read_to_string(workspace.join("node_modules/addon")).unwrap();
    assert_eq!(
        (Path::new(named.trim_end_matches('\0')), times(&world, &id, "installed")),
        (&*workspace, 2)
    );
}

#[test]
fn the_workspace_gets_what_setup_made_whatever_the_baseline_does_to_it() {
    let world = World::with_files(&[(".gitignore", "node_modules\n")]);
    let secret = world.dir.join("secret");
    put(&secret.join("dep"), "secret\n");
    // The copy is still busy with the downloads when the check begins.
    let setup = "mkdir -p node_modules/a $npm_config_cache; echo one > node_modules/a/dep; \
        cd $npm_config_cache; seq 3000 | xargs touch";
    let check = format!("rm -r node_modules/a; ln -s {} node_modules/a", secret.display());
    let (_, workspace) = world.by_hand(&["--setup", setup, "--check", &check]);
    assert_eq!(fs::read_to_string(workspace.join("node_modules/a/dep")).unwrap(), "one\n");
}

#[test]
fn neither_a_check_nor_an_agent_that_has_the_network_is_set_offline() {
    let (world, is_online) = (World::new(), r#"test -z "$UV_OFFLINE""#);
    world.agents(&[("worker", &format!("{is_online} && echo hi > src/app.txt"))]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual", "--check", is_online]);
    world.json(&["run", &id]).is(0, "ready", "open");
}

#[test]
fn a_gate_sets_a_lost_tree_up_again_only_for_a_hook() {
    for has_hook in [false, true] {
        let world = project();
        let (id, workspace) = start(&world, "First", INSTALL, &[]);
        put(&workspace.join("src/app.txt"), "hello, world\n");
        world.json(&["verify", &id]).is(0, "ready", "open");
        fs::remove_file(world.in_verification("build/dep").unwrap()).unwrap();
        if has_hook {
            put_script(&world.project.join(".git/hooks/pre-commit"), "test -e build/dep");
        }
        let message = "fix: greet  \n\n\n\n# All of it. ";
        world.json(&["gate", &id, "--yes", "--merge", "-m", message]).exits(0);
        assert_eq!(times(&world, &id, "installed"), 1 + usize::from(has_hook));
        let made = world.git(&["log", "-1", "--format=%B"]);
        assert!(made.starts_with("fix: greet\n\n# All of it.\n\nSelfdex-"), "{made}");
    }
}

#[test]
fn a_type_checker_starts_from_the_cache_of_the_base_commit_and_of_no_other_change() {
    let world = project();
    commit(&world, "src/code.sh", "sleep 1; mkdir .mypy_cache; echo base > .mypy_cache/db\n");
    let check = |name: &str| {
        format!(
            "sleep 1; mkdir -p .mypy_cache; echo had $(cat .mypy_cache/db); echo {name} > .mypy_cache/db"
        )
    };
    let (first, one) = start(&world, "First", INSTALL, &[]);
    for round in ["dropped", "final"] {
        put(&one.join("src/code.sh"), &check(round));
        world.json(&["verify", &first]).is(0, "ready", "open");
    }
    assert_eq!(["had base", "had dropped"].map(|said| times(&world, &first, said)), [1, 0]);
    world.json(&["gate", &first, "--yes", "--merge"]).exits(0);

    let (second, two) = start(&world, "Second", INSTALL, &[]);
    put(&two.join("src/code.sh"), &check("next"));
    world.json(&["verify", &second]).is(0, "ready", "open");
    assert_eq!(["had final", "installed"].map(|said| times(&world, &second, said)), [1, 0]);
}

#[test]
fn a_type_checker_with_plugins_starts_from_nothing() {
    let world = project();
    commit(&world, "mypy.ini", "[mypy]\nplugins = mypy_django_plugin.main\n");
    commit(&world, "src/code.sh", "sleep 1; mkdir .mypy_cache; touch .mypy_cache/db\n");
    let (id, workspace) = start(&world, "First", INSTALL, &[]);
    put(&workspace.join("src/code.sh"), "test ! -e .mypy_cache");
    world.json(&["verify", &id]).is(0, "ready", "open");
}

#[test]
fn a_link_that_a_merged_change_left_in_a_cache_leads_the_copy_nowhere() {
    let world = project();
    let outside = world.dir.join("outside");
    put(&outside.join("db"), "secret\n");
    commit(&world, "src/code.sh", "sleep 1; mkdir -p .mypy_cache/3; touch .mypy_cache/3/db\n");
    let (first, one) = start(&world, "First", INSTALL, &[]);
    let plant = format!("rm -r .mypy_cache/3; ln -s {} .mypy_cache/3", outside.display());
    put(&one.join("src/code.sh"), &plant);
    world.json(&["verify", &first]).is(0, "ready", "open");
    world.json(&["gate", &first, "--yes", "--merge"]).exits(0);

    let (_, two) = start(&world, "Second", INSTALL, &[]);
    assert!(two.join(".mypy_cache").symlink_metadata().is_err());
    assert_eq!(fs::read_to_string(outside.join("db")).unwrap(), "secret\n");
}

#[test]
fn bytecode_is_not_trusted_for_a_file_whose_paths_were_moved() {
    let world = World::with_files(&[(".gitignore", "venv\n")]);
    let setup = "mkdir venv; echo \"PLACE = '$PWD'\" > venv/finder.py; touch venv/dep.py; python3 -m compileall venv";
    let (_, workspace) = world.by_hand(&["--setup", setup]);
    let keeps_its_time = |file: &str| {
        let modified = |file: PathBuf| file.metadata().unwrap().modified().unwrap();
        modified(workspace.join(file)) == modified(world.in_verification(file).unwrap())
    };
    assert_eq!(["venv/dep.py", "venv/finder.py"].map(keeps_its_time), [true, false]);
}
