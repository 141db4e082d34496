//! Grants let in exactly what they name, and a suite that lacks one stops with its name.

use std::io::Write;
use std::net::TcpListener;

use serde_json::json;

use super::*;
use crate::support::netns::isolated;
use crate::support::world::has;

/// A server that greets everyone. Returns its port.
pub(super) fn greeter() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        listener.incoming().flatten().try_for_each(|mut client| client.write_all(b"hello\n"))
    });
    port
}

/// Runs a `selfdex …` command that an answer named.
fn follow(world: &World, answer: &Said) -> Said {
    let words = shlex::split(&answer.string("/next")).unwrap();
    world.json(&Vec::from_iter(words[1..].iter().map(String::as_str)))
}

#[test]
fn a_granted_port_is_reached_and_no_other() {
    isolated(|| {
        let (world, granted, other) = (World::new(), greeter().to_string(), greeter());
        let check = format!(
            "bash -c 'grep -q hello </dev/tcp/localhost/{granted} && ! : </dev/tcp/127.0.0.1/{other}'"
        );
        let (id, _) = world.ready(&["--port", &granted, "--check", &check]);
        has(&world.text(&["show", &id]).stdout, &[&format!("port {granted} of this machine")]);
    });
}

#[test]
fn a_suite_that_is_cut_off_stops_and_its_next_command_grants_what_it_lacks() {
    isolated(|| {
        let port = greeter();
        for (needs, flag) in [
            (
                format!("socket.create_connection(('127.0.0.1', {port})).close()"),
                format!("--port {port}"),
            ),
            ("os.environ['JWT_SECRET']".to_owned(), "--pass-env JWT_SECRET".to_owned()),
            (
                "open(os.path.expanduser('~/my data/a.csv')).close()".to_owned(),
                "--read '~/my data/a.csv'".to_owned(),
            ),
            ("open('../money/lib/rates.txt').close()".to_owned(), "--read ../money".to_owned()),
        ] {
            let test = format!(
                "import os, socket, unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): {needs}\n"
            );
            let mut world = World::with_files(&[("tests/test_it.py", &test)]);
            world.env.insert("JWT_SECRET", "made-up-signing-key".into());
            put(&world.dir.join("home/my data/a.csv"), "");
            put(&world.dir.join("money/lib/rates.txt"), "");
            let id = world.approved(&[
                "--agent",
                "manual",
                "--check",
                "python3 -m unittest discover -s tests",
            ]);

            let stopped =
                world.json(&["run", &id]).is(1, "working", "blocked").finds(&["baseline_failed"]);
            assert_eq!(
                stopped.string("/next"),
                format!("selfdex plan --from {} {flag}", &id[..12])
            );

            let next = follow(&world, &stopped).exits(0).string("/contract/id");
            world.json(&["approve", &next, "--yes"]).exits(0).mentions("Grants");
            world.json(&["run", &next]).is(0, "working", "open").mentions("passed (2 tests)");
        }
    });
}

#[test]
fn an_old_failure_that_the_sandbox_did_not_cause_goes_on_and_withheld_variables_are_named() {
    let test = "import os, unittest\nTOKEN = os.environ.get('SHOP_TOKEN')\nclass T(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): open('/no/such/file')\n";
    let mut world = World::with_files(&[("tests/test_it.py", test)]);
    world.env.extend([("SHOP_TOKEN", "made-up".into()), ("OTHER_TOKEN", "made-up".into())]);
    let id =
        world.approved(&["--agent", "manual", "--check", "python3 -m unittest discover -s tests"]);
    let run = world
        .json(&["run", &id])
        .is(0, "working", "open")
        .mentions("the project names them: SHOP_TOKEN (");
    assert!(!run.stderr.contains("OTHER_TOKEN"));
}

#[test]
fn a_granted_folder_is_where_the_project_expects_it_read_only_and_without_its_secrets() {
    let world = World::with_files(&[("app/src/a.txt", "a\n")]);
    for file in [
        "libs/money/rates.txt",
        "libs/money/.env",
        "libs/money/.git/config",
        "libs/other/a",
        "my app/app/build/data",
    ] {
        put(&world.dir.join(file), "content\n");
    }
    let check = "cd ../../libs && grep -q content money/rates.txt && ! touch money/new && ! grep -r content money/.env money/.git other \
                 && grep -q content \"$OLDPWD/build/data\"";
    let id = world.approved(&[
        "--project-root",
        "app",
        "--agent",
        "manual",
        "--read",
        "../../libs/money",
        "--read",
        "build",
        "--check",
        check,
    ]);
    let workspace = world.json(&["run", &id]).is(0, "working", "open").string("/workspace");
    put(&Path::new(&workspace).join("src/a.txt"), "b\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
    let branch = world.json(&["gate", &id, "--yes"]).exits(0).string("/branch");
    assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), "app/src/a.txt");

    assert_eq!(world.json(&["clean"]).exits(0).at("/kept"), json!([]));
    assert!(
        world.dir.join("libs/money/rates.txt").exists()
            && world.project.join("app/build/data").exists()
    );
}

#[test]
fn a_grant_that_is_unsound_or_opens_too_much_is_refused_with_its_cause() {
    let world = World::new();
    world.sh("mkdir ~/.ssh; ln -s ~/.ssh fixtures");
    for (flag, value, cause) in [
        ("--read", "~", "would open your home"),
        ("--read", "..", "would open your home"),
        ("--read", ".git", "would open your home"),
        ("--read", "fixtures", "is a link to"),
        ("--read", "../absent", "leads to nothing"),
        ("--port", "80", "below 1024"),
        ("--env", "LD_PRELOAD=./x.so", "cannot be granted"),
        ("--pass-env", "DB_PASSWORD=hunter2", "not the name of a variable"),
    ] {
        let said = world
            .json(&["plan", "--task", "x", "--write", "src", flag, value])
            .exits(2)
            .mentions(cause);
        assert!(!said.stdout.contains("hunter2"));
    }
}

#[test]
fn the_projects_file_asks_and_only_an_approval_gives() {
    let settings =
        "protected = ['src/closed']\nenv = { APP_ENV = 'test' }\npass_env = ['JWT_SECRET']\n";
    let world = World::with_files(&[(".selfdex.toml", settings)]);
    let id = world.plan(&["--agent", "manual"]);
    world.json(&["run", &id]).exits(3);
    world
        .text(&["approve", &id])
        .exits(3)
        .mentions("sets APP_ENV=test")
        .mentions("your variable JWT_SECRET");

    put(&world.project.join(".selfdex.toml"), "\u{feff}ports = [5432]\r\n");
    let edited = world.plan(&["--agent", "manual"]);
    let shown = world.json(&["show", &edited]);
    assert_eq!(
        (shown.at("/contract/grants/ports"), shown.at("/contract/protected")),
        (json!([5432]), json!(["src/closed"]))
    );
    world.text(&["approve", &edited]).mentions("which is not committed");
    assert_eq!(world.json(&["show", &id]).at("/contract/grants/ports"), json!([]));
}

#[test]
fn a_passed_value_is_never_stored_masked_in_output_and_refused_in_a_change() {
    let mut world = World::new();
    world.env.insert("DATABASE_URL", "postgres://app:made-up-passw0rd@db/app".into());
    world.env.insert("SIGNING_KEY", "made-up-signing-key".into());
    let check = r#"echo "$DATABASE_URL $SIGNING_KEY"; echo "$DATABASE_URL" | cut -d: -f3; ! grep -q broken src/app.txt"#;
    let (id, workspace) = world.by_hand(&[
        "--pass-env",
        "DATABASE_URL",
        "--pass-env",
        "SIGNING_KEY",
        "--check",
        check,
    ]);
    put(&workspace.join("src/app.txt"), "broken\n");
    let failed = world
        .json(&["verify", &id])
        .finds(&["check_failed"])
        .mentions("[masked: DATABASE_URL] [masked: SIGNING_KEY]");
    assert!(
        ![failed.stdout, failed.stderr, written_by_selfdex(&world)].concat().contains("made-up")
    );

    put(&workspace.join("src/app.txt"), "made-up-signing-key\n");
    world.json(&["verify", &id]).finds(&["secret src/app.txt"]);
    assert!(!world.text(&["show", &id, "--diff"]).stdout.contains("made-up"));

    world.env.remove("SIGNING_KEY");
    world.json(&["verify", &id]).exits(2).mentions("SIGNING_KEY was set when the run began");
}

#[test]
fn a_password_in_a_command_reaches_no_record_prompt_or_screen() {
    let world = World::new();
    let check =
        "DATABASE_URL=postgres://app:hunter2@host/db PGPASSWORD=hunter2 sh -c 'env; sh check.sh'";
    let worker = "prompt=$(cat); case $prompt in *hunter[2]*) exit 1;; *'is broken'*) echo fine;; *) echo broken;; esac > src/app.txt";
    let critic = r#"! grep hunter[2] && echo '{"verdict": "approve", "summary": "Sound.", "findings": [], "next_steps": []}'"#;
    world.agents(&[("worker", worker), ("critic", critic)]);
    let flags = [
        "--agent",
        "worker",
        "--reviewer",
        "critic",
        "--check",
        check,
        "--setup",
        check,
        "--env",
        "DB_PASSWORD=hunter2",
    ];
    let plan =
        world.json(&[&["plan", "--task", "Greet", "--write", "src"], &flags[..]].concat()).exits(0);
    let id = plan.string("/contract/id");
    let screens = [
        plan,
        world.text(&["approve", &id, "--yes"]),
        world.json(&["run", &id]).is(0, "ready", "open"),
        world.json(&["show", &id]),
        world.text(&["gate", &id, "--dry-run"]),
    ];
    for said in screens {
        assert!(!said.stdout.contains("hunter2") && !said.stderr.contains("hunter2"), "{said:#?}");
    }
    assert!(!written_by_selfdex(&world).contains("hunter2"));
    has(&world.record(&id), &["postgres://app:[masked: a password]@host/db"]);
}

#[test]
fn setup_never_writes_to_what_is_granted_to_read() {
    let world = World::with_files(&[(".gitignore", "build\n")]);
    world.sh("mkdir build; echo mine > build/dep");
    let before = world.checkout();
    let id = world.approved(&["--agent", "manual", "--read", "build", "--setup", "rm build/dep"]);
    world.json(&["run", &id]).exits(1).mentions("setup is not tried as you");
    world.is_untouched_since(&before);
}

#[test]
fn what_a_run_leaves_in_its_home_reaches_no_later_run() {
    let mut world = World::new();
    world.env.insert("TOK", "made-up-grant".into());
    let leave = "mkdir -p ~/.cache && touch ~/.netrc && echo $TOK >> ~/.cache/log";
    let (id, _) = world.by_hand(&["--pass-env", "TOK", "--setup", leave]);
    world.json(&["cancel", &id]).exits(0);

    let (id, _) = world.by_hand(&["--check", "test ! -e ~/.netrc -a ! -e ~/.cache/log"]);
    world.json(&["cancel", &id]).exits(0);
    world.by_hand(&["--pass-env", "TOK", "--check", "test ! -e ~/.netrc -a -e ~/.cache/log"]);
}

#[test]
fn a_command_agents_own_key_reaches_neither_the_record_nor_a_commit() {
    let mut world = World::new();
    world.env.insert("OPENAI_API_KEY", "made-up-key-of-the-agent".into());
    let report = r#"printf '{"status": "done", "summary": "%s, PGPASSWORD=made-up psql"}' "$OPENAI_API_KEY""#;
    world.agents(&[("worker", &format!("printenv OPENAI_API_KEY > src/key.txt; {report}"))]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual"]);

    world.json(&["run", &id]).exits(1).mentions("a secret that was granted to the run");
    let record = world.record(&id);
    assert!(record.contains("masked: OPENAI") && !record.contains("made-up"), "{record}");
}

#[test]
fn a_literal_value_may_stand_in_the_code_and_a_short_secret_is_named() {
    let mut world = World::new();
    world.env.insert("DB_PASSWORD", "abc12".into());
    let flags = ["--env", "SECRET_KEY=only-for-the-tests", "--pass-env", "DB_PASSWORD"];
    let (id, workspace) = world.by_hand(&flags);
    put(&workspace.join("src/expected.txt"), "only-for-the-tests\n");
    finish(&world, &id, &workspace, &[]);
    world.text(&["show", &id, "--log"]).mentions("DB_PASSWORD is too short to be masked");
}
