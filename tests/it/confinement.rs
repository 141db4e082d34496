//! The sandboxes other than bubblewrap, and the files that are let into one.

use crate::support::world::{World, has, put};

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

#[test]
fn the_finders_own_files_are_no_change_and_break_no_home() {
    let world = World::new();
    let (id, workspace) = world.ready(&[]);
    let folders = [world.home(), world.trees()]
        .into_iter()
        .flat_map(|top| walkdir::WalkDir::new(top).max_depth(4))
        .flatten();
    let folders = Vec::from_iter(folders.filter(|entry| entry.file_type().is_dir()));
    folders.iter().for_each(|folder| put(&folder.path().join(".DS_Store"), "icons"));
    assert!(workspace.join(".DS_Store").exists());

    world.json(&["verify", &id]).is(0, "ready", "open");
    let commit = world.json(&["gate", &id, "--yes"]).exits(0).string("/commit");
    assert_eq!(world.git(&["diff", "--name-only", "main", &commit]), "src/app.txt");
    world.ready(&["--task", "Greet again"]);
    assert!(!world.text(&["status"]).exits(0).stdout.contains("Unreadable"));
    world.json(&["clean"]).exits(0);
}
