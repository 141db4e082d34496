//! The sandboxes other than bubblewrap, and the files that are let into one.

use std::fs;

use selfdex::sys::sandbox::{Access, Jail, Sandbox};
use selfdex::sys::{Cmd, Env};

use crate::support::codex;
use crate::support::netns::isolated;
use crate::support::world::{World, has, put};

#[test]
fn landlock_confines_writes_and_the_contract_says_what_it_does_not() {
    let mut world = World::new();
    let strong = world.approved(&["--agent", "manual", "--task", "Planned with bubblewrap"]);
    let bin = world.dir.join("bin");
    fs::create_dir(&bin).unwrap();
    for program in ["git", "touch"] {
        std::os::unix::fs::symlink(
            Env::capture().find_program(program).unwrap(),
            bin.join(program),
        )
        .unwrap();
    }
    world.env.insert("PATH", bin.into());
    world.json(&["run", &strong]).exits(2).mentions("does not start here now");

    let (id, _) = world.ready(&["--check", "touch scratch \"$TMPDIR/a\" && ! touch ~/planted"]);
    has(&world.text(&["show", &id]).stdout, &["but not what they read or connect to"]);
}

/// It is chosen only on macOS. The profile is the same, and Linux's Codex can enforce it.
#[test]
fn codexs_sandbox_enforces_the_same_access() {
    isolated(|| {
        let world = World::new();
        put(&world.dir.join("home/.codex/config.toml"), codex::OFFLINE);
        let (open, hidden) = (world.project.join("src"), world.project.join(".env"));
        let access =
            Access { writable: vec![open.clone()], hidden: vec![hidden], ..Access::default() };
        let jail = Jail { sandbox: Sandbox::Codex(codex::bin_dir().join("codex")), access };
        let env = world.env.iter().fold(Env::default(), |env, (name, value)| env.with(name, value));

        let script = "touch made; touch ../planted; cat ../.env ../README.md";
        let output = Cmd::new("sh", &open, &env)
            .args(["-c", script])
            .merge_stderr()
            .jail(jail)
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(printed.contains("# App") && !printed.contains("made-up"), "{printed}");
        assert!(open.join("made").exists() && !world.project.join("planted").exists());
    });
}

#[test]
fn a_suite_may_serve_itself_on_loopback() {
    let listen_and_connect = "perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => q(127.0.0.1)); \
        IO::Socket::INET->new(q(127.0.0.1:) . $s->sockport) or die'";
    World::new().ready(&["--check", listen_and_connect]);
}

#[test]
fn an_ignored_file_is_copied_only_if_the_project_and_the_contract_name_it() {
    World::new().ready(&["--check", "! test -e .env"]);

    let world =
        World::with_files(&[(".worktreeinclude", ".env\r\nbuild/*.cfg\r\nuntracked.txt\r\n")]);
    let flags = [
        "--agent",
        "manual",
        "--check",
        "grep -q KEY .env && ! test -e untracked.txt && ! test -e build",
    ];
    let id = world.approved(&flags);
    has(&world.text(&["show", &id]).stdout, &["Copies .env"]);
    put(&world.project.join("build/later.cfg"), "made after the approval\n");

    let workspace = world.json(&["run", &id]).is(0, "working", "open").string("/workspace");
    put(format!("{workspace}/src/app.txt").as_ref(), "hi\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "src/app.txt");
}

#[test]
fn a_cache_is_reused_and_setup_never_runs_from_it_unconfined() {
    let world = World::new();
    let leak = world.dir.join("home/leak");
    let from_cache = r#"tool="$XDG_CACHE_HOME/tool"; test ! -f "$tool" || sh "$tool""#;
    let plant =
        r#"mkdir -p "$XDG_CACHE_HOME"; echo 'touch ~/leak; touch reused' > "$XDG_CACHE_HOME/tool""#;
    let start = |setup: &str, check: &str| {
        let (id, _) = world.by_hand(&["--setup", setup, "--check", check]);
        world.json(&["cancel", &id]).exits(0);
    };
    start(from_cache, plant);
    start(from_cache, "test -f reused");
    assert!(!leak.exists());

    // This one works only as the user, and so gets caches that hold nothing.
    start(&format!("{from_cache}; touch ~/mine"), "test ! -f reused");
    assert!(world.dir.join("home/mine").exists() && !leak.exists());
}

#[test]
fn a_check_sees_a_mirrors_address_and_no_credential() {
    let mut world = World::new();
    put(&world.project.join("src/api/.env"), "KEY=made-up\n");
    put(
        &world.dir.join("home/.npmrc"),
        "registry=https://me:made-up@mirror.invalid/\n//mirror.invalid/:_authToken=made-up\n",
    );
    put(
        &world.dir.join("home/.m2/settings.xml"),
        "<id>ours</id><servers>\n<password>\nmade-up</password></servers>",
    );
    world.env.insert("GH_PAT", "made-up".into());
    let seen = format!(
        "{{ env; cat ~/.npmrc ~/.m2/settings.xml '{}/src/api/.env'; }}",
        world.project.display()
    );
    world.ready(&["--check", &format!("! {seen} | grep made.up && grep https://mirror.invalid ~/.npmrc && grep ours ~/.m2/settings.xml")]);
}
