//! What every command owes a person at a shell.

use std::process::Stdio;

use crate::support::world::{Said, World, has, put};

#[test]
fn a_bare_call_names_each_next_command_and_none_needs_an_id() {
    let world = World::new();
    let next = || world.json(&[]).exits(0).string("/next");
    assert_eq!(next(), "selfdex plan");
    world.json(&["gate"]).exits(2).mentions("nothing is under way");

    let id = world.plan(&["--agent", "manual"]);
    has(&world.text(&[]).stdout, &["Greet the world", "waiting for approval"]);
    assert_eq!(next(), format!("selfdex approve {}", &id[..12]));
    world.json(&["approve", "--yes"]).is(0, "approved", "open");
    let workspace = world.json(&["resume"]).is(0, "working", "open").string("/workspace");
    put(format!("{workspace}/src/app.txt").as_ref(), "hi\n");
    Said::of(world.selfdex(&["verify"]).current_dir(&workspace)).exits(0);
    world.json(&["status", "--wait"]).is(0, "ready", "open");
    world.json(&["gate", "--yes"]).is(0, "closed", "completed");
    assert_eq!(next(), "selfdex plan");
}

#[test]
fn an_id_is_needed_where_several_fit_and_another_projects_run_never_does() {
    let mut world = World::new();
    let (one, other) = (world.plan(&["--task", "One"]), world.plan(&["--task", "Other"]));
    world.json(&["approve", "--yes"]).exits(2).mentions(&one[..12]).mentions(&other[..12]);
    world.json(&["reject", &one]).exits(0);
    assert_eq!(world.json(&["approve", "--yes"]).string("/id"), other);

    world.project = world.dir.join("elsewhere");
    put(&world.project.join("a"), "");
    world.git(&["init", "--quiet"]);
    world.json(&["cancel"]).exits(2).mentions("nothing is under way");
}

#[test]
fn a_closed_pipe_ends_each_long_answer_quietly() {
    let world = World::new();
    for args in
        [&["plan"][..], &["--help"], &["completions", "zsh"], &["man"], &["schema", "plan"], &[]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = world.selfdex(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{args:?}");
    }
}

#[test]
fn bash_completes_a_flag_and_each_command_has_a_manual_page() {
    let world = World::new();
    let complete = r#"source <("$0" completions bash); COMP_WORDS=(selfdex gate --wa); COMP_CWORD=2; _selfdex selfdex --wa gate; echo "${COMPREPLY[@]}""#;
    has(
        &Said::of(&mut world.command("bash", &["-c", complete, env!("CARGO_BIN_EXE_selfdex")]))
            .stdout,
        &["--waive"],
    );
    world.text(&["man", "../man"]).exits(0);
    has(
        &std::fs::read_to_string(world.dir.join("man/selfdex-gate.1")).unwrap(),
        &[".TH", r"\-\-waive"],
    );
}

#[test]
fn the_next_command_after_an_unanswered_gate_keeps_its_flags() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    let next = world.json(&["gate", "--merge"]).is(3, "ready", "open").string("/next");
    assert_eq!(next, format!("selfdex gate {} --merge", &id[..12]));
}

#[test]
fn verbose_shows_each_command_and_no_secret() {
    let mut world = World::new();
    world.env.insert("SHOP_TOKEN", "made-up-token-value".into());
    let check =
        "true postgres://shop:n0t-a-real-pa55w0rd@db.acme.io/shop; DB_PASSWORD='hunter 2 two' true";
    let id = world.approved(&["--agent", "manual", "--pass-env", "SHOP_TOKEN", "--check", check]);
    let said = world.json(&["run", &id, "-v"]).is(0, "working", "open");
    has(&said.stderr, &["/git --no-pager ", "true postgres://shop:", "# sandboxed in "]);
    for secret in ["made-up-token-value", "n0t-a-real-pa55w0rd", "hunter", "2 two"] {
        assert!(!said.stderr.contains(secret), "{}", said.stderr);
    }
    assert!(!world.json(&["cancel", &id]).exits(0).stderr.contains("--no-pager"));
}
