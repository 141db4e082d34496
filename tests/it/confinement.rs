//! The sandboxes other than bubblewrap, and the files that are let into one.

use selfdex::sys::Env;
use selfdex::sys::sandbox::{Sandbox, SandboxKind};

use crate::support::codex;
use crate::support::netns::isolated;
use crate::support::world::{World, has, put};

/// It is chosen only on macOS. The profile is the same, and Linux's Codex can enforce it.
#[test]
fn codexs_sandbox_enforces_the_same_access() {
    isolated(|| {
        let world = World::new();
        put(&world.dir.join("home/.codex/config.toml"), codex::OFFLINE);
        let env = world.env.iter().fold(Env::default(), |env, (name, value)| env.with(name, value));
        let mut sandbox =
            Sandbox::new(SandboxKind::Codex(codex::bin_dir().join("codex")), &env, &[]);
        let open = world.project.join("src");
        sandbox.access.readable.push(world.project.clone());
        sandbox.access.writable.push(open.clone());
        sandbox.access.hidden.push(world.project.join(".env"));
        sandbox.env = sandbox.env.with("HOME", world.dir.join("home"));
        put(&world.dir.join("home/.netrc"), "made-up\n");

        let script = "touch made; touch ../planted; cat ../.env ~/.netrc ../README.md";
        let output =
            sandbox.command("sh", &open).args(["-c", script]).merge_stderr().output().unwrap();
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
    let (leak, mine) = (world.dir.join("home/leak"), world.dir.join("home/mine"));
    let from_cache = r#"tool="$XDG_CACHE_HOME/tool"; test ! -f "$tool" || sh "$tool""#;
    let plant = format!(
        r#"mkdir -p "$XDG_CACHE_HOME"; echo 'touch {}; touch reused' > "$XDG_CACHE_HOME/tool""#,
        leak.display()
    );
    let start = |setup: &str, check: &str| {
        let (id, _) = world.by_hand(&["--setup", setup, "--check", check]);
        world.json(&["cancel", &id]).exits(0);
        world.record(&id)
    };
    start(&plant, "true");
    assert!(!start(from_cache, "test -f reused").contains("ran again as the user"));
    assert!(!leak.exists());

    // This one works only as the user, and so gets caches that hold nothing.
    put(&world.dir.join("home/registry-token"), "made-up\n");
    let record = start(&format!("{from_cache}; cp ~/registry-token ~/mine"), "test ! -f reused");
    has(&record, &["ran again as the user"]);
    assert!(mine.exists() && !leak.exists());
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
