//! `selfdex try`

use std::fs;

use crate::support::terminal::Terminal;
use crate::support::world::{Said, World, contents, differences, has, put, put_script};

#[test]
fn the_copy_has_the_change_its_dependencies_and_the_env_file_and_spoils_nothing() {
    let world = World::new();
    let (id, workspace) = world.ready(&["--setup", "mkdir -p build; echo installed > build/lib"]);
    let trees = workspace.parent().unwrap();
    let (checkout, evidence) = (world.checkout(), contents(trees));

    let script =
        "cat src/app.txt build/lib .env; echo broken > src/app.txt; git commit -qam spoil; pwd";
    let tried = world.text(&["try", &id, "--", "sh", "-ec", script]).exits(0);
    has(&tried.stdout, &["hello, world\ninstalled\nKEY=made-up-checkout-secret"]);
    has(&tried.stderr, &["as you, outside the sandbox"]);
    assert!(!fs::exists(tried.stdout.lines().last().unwrap()).unwrap());
    world.text(&["try", &id, "--", "false"]).exits(1);

    world.is_untouched_since(&checkout);
    let mut changed = differences(&evidence, &contents(trees));
    changed.retain(|path| !path.starts_with("try-cache"));
    assert!(changed.is_empty(), "{changed:?}");
    world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
}

#[test]
fn it_needs_a_change_and_a_person() {
    let world = World::new();
    let id = world.approved(&["--agent", "manual"]);
    world.text(&["try", &id, "--", "true"]).exits(2).mentions("no change to try");
    let (id, _) = world.ready(&["--task", "Greet again"]);
    world.text(&["try", &id]).exits(2).mentions("no terminal");
    let mut inside = world.selfdex(&["try", &id, "--", "echo", "it ran"]);
    assert!(!Said::of(inside.env("CLAUDECODE", "1")).exits(3).stdout.contains("it ran"));
}

#[test]
fn the_gate_pages_the_diff_opens_a_copy_and_edits_the_message() {
    let mut world = World::new();
    let (id, _) = world.ready(&[]);
    let editor = r#"edit() { if grep -q Selfdex- "$1"; then sed -i /Selfdex-/d "$1"; else sed -i '1s/.*/#12 Say hello\n\nSelfdex-Tree: 1/' "$1"; fi; }; edit"#;
    world.env.extend([("GIT_PAGER", "sed s/^/paged:/".into()), ("GIT_EDITOR", editor.into())]);
    let mut person = Terminal::start(world.selfdex(&["gate", &id]));
    person.answers("Commit?", "d");
    has(&person.answers("Commit?", "t"), &["paged:+hello, world"]);
    person.answers("outside the sandbox?", "y");
    person.answers("removes the copy", "tr a-z A-Z < src/app.txt; exit");
    has(&person.answers("Commit?", "e"), &["HELLO, WORLD"]);
    has(&person.answers("Commit?", "e"), &["Only Selfdex writes"]);
    has(&person.answers("Commit?", "y"), &["#12 Say hello"]);
    assert_eq!(person.exit_code(), 0);
    let commit = world.json(&["status", &id]).string("/commit");
    assert_eq!(world.git(&["log", "-1", "--format=%s", &commit]), "#12 Say hello");
}

#[test]
fn the_copys_tools_come_first_after_the_shells_startup_files() {
    let mut world = World::new();
    let setup = "mkdir -p .venv/bin; touch .venv/pyvenv.cfg; echo '*' > .venv/.gitignore; ln -sf /bin/echo .venv/bin/tool";
    let (id, _) = world.ready(&["--setup", setup]);
    put_script(&world.dir.join("home/shims/tool"), "echo the wrong one");
    for (shell, startup) in [("/bin/bash", ".bashrc"), ("/bin/zsh", ".zshrc")] {
        put(&world.dir.join("home").join(startup), "PATH=~/shims:$PATH; MINE=startup\n");
        world.env.insert("SHELL", shell.into());
        let mut person = Terminal::start(world.selfdex(&["try", &id]));
        person.answers("removes the copy", "tool $MINE-was-read; exit");
        has(&person.sees("the copy is removed"), &["startup-was-read"]);
    }
}

#[test]
fn zsh_keeps_the_history_file_that_the_person_has_chosen() {
    let mut world = World::new();
    let (id, _) = world.ready(&[]);
    let chosen = world.dir.join("home/chosen");
    put(&world.dir.join("home/.zshrc"), "SAVEHIST=5\n");
    world.env.insert("SHELL", "/bin/zsh".into());
    world.env.insert("HISTFILE", chosen.clone().into());
    let mut person = Terminal::start(world.selfdex(&["try", &id]));
    person.answers("removes the copy", "echo remembered; exit");
    person.sees("the copy is removed");
    has(&std::fs::read_to_string(chosen).unwrap(), &["echo remembered"]);
}
