//! Pushing with real git, to a bare repository.

use std::fs;
use std::process::Stdio;

use tiny_http::{Header, Response, Server};

use super::hosted::{add_remote, refs};
use crate::support::terminal::Terminal;
use crate::support::world::{Said, World, eventually, has, put, put_script};

fn ready_to_push() -> (World, String) {
    let world = World::new();
    add_remote(&world, "origin");
    let (id, _) = world.ready(&[]);
    (world, id)
}

#[track_caller]
fn arrived(world: &World, gate: &Said) {
    let pushed = format!("refs/heads/{} {}", gate.string("/branch"), gate.string("/commit"));
    has(&refs(world, "origin"), &[&pushed]);
}

#[test]
fn a_push_is_asked_about_on_its_own_and_names_all_that_leaves() {
    let world = World::new();
    add_remote(&world, "origin");
    world.git(&["commit", "--quiet", "--message", "chore: still private"]);
    world.git(&["tag", "--annotate", "--message", "mine", "v1"]);
    world.git(&["config", "push.followTags", "true"]);
    let ((id, _), before) = (world.ready(&[]), refs(&world, "origin"));
    let mut person = Terminal::start(world.selfdex(&["gate", &id, "--push"]));
    person.sees("Commit? ");
    person.types("y");
    has(
        &person.sees("? [y/N]"),
        &["Push to origin/selfdex/greet", "../origin.git", "chore: still private"],
    );
    person.types("n");
    assert_eq!(person.exit_code(), 3);

    let resumed = world.json(&["resume", &id]).is(3, "committed", "open");
    assert_eq!(resumed.string("/next"), format!("selfdex gate {} --push", &id[..12]));
    world.json(&["gate", &id, "--push"]).exits(3).finds(&["not_approved"]);
    Said::of(world.selfdex(&["gate", &id, "--push", "--yes"]).env("CODEX_THREAD_ID", "1")).exits(3);
    assert_eq!(refs(&world, "origin"), before);

    let gate = world.json(&["gate", &id, "--push", "--yes"]).is(0, "closed", "completed");
    arrived(&world, &gate.mentions("CI was not checked"));
    assert_eq!(refs(&world, "origin").lines().count(), 2);
}

#[test]
fn what_cannot_be_pushed_is_said_before_anything_is_committed() {
    let world = World::new();
    let (id, _) = world.ready(&[]);
    world.json(&["gate", &id, "--yes", "--push"]).exits(2).mentions("git remote add");
    add_remote(&world, "backup");
    world.json(&["gate", &id, "--yes", "--push", "--remote", "x"]).exits(2).mentions("backup");
    world.json(&["gate", &id, "--yes", "--pr"]).exits(2).mentions("not on GitHub");
    world.json(&["status", &id]).is(0, "ready", "open");
    world.json(&["gate", &id, "--yes", "--push"]).is(0, "closed", "completed");
}

#[test]
fn a_rejecting_hook_on_either_side_loses_nothing() {
    for hook in ["my app/.git/hooks/pre-push", "origin.git/hooks/pre-receive"] {
        let (world, id) = ready_to_push();
        put_script(&world.dir.join(hook), "echo 'policy says no' >&2; exit 1");
        let rejected = world.json(&["gate", &id, "--yes", "--push"]).is(1, "committed", "open");
        let commit = rejected.finds(&["push_failed"]).mentions("policy says no").at("/commit");
        fs::remove_file(world.dir.join(hook)).unwrap();
        let gate = world.json(&["gate", &id, "--yes", "--push"]).is(0, "closed", "completed");
        assert_eq!(gate.at("/commit"), commit);
        arrived(&world, &gate);
    }
}

#[test]
fn a_pre_push_hook_sees_the_commit_and_cannot_rewrite_what_is_pushed() {
    let (world, id) = ready_to_push();
    let hook = "grep -q world src/app.txt && echo x > src/app.txt && git commit -qam rewritten";
    put_script(&world.project.join(".git/hooks/pre-push"), hook);
    let gate = world.json(&["gate", &id, "--yes", "--push"]).exits(0);
    arrived(&world, &gate);
    world.json(&["audit", &gate.string("/commit"), "--require"]).exits(0);
    assert_eq!(fs::read_to_string(world.project.join("src/app.txt")).unwrap(), "hello\n");
}

#[test]
fn a_push_never_forces_whatever_the_config_says() {
    let (world, id) = ready_to_push();
    let branch = world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed").string("/branch");
    let theirs = world.git(&["commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "theirs"]);
    world.git(&["push", "--quiet", "origin", &format!("{theirs}:refs/heads/{branch}")]);
    world.git(&["config", "remote.origin.push", "+refs/heads/*:refs/heads/*"]);
    world.json(&["gate", &id, "--yes", "--push"]).finds(&["push_failed"]).mentions("never forces");
    has(&refs(&world, "origin"), &[&theirs]);
    world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed");
}

#[test]
fn a_commit_can_be_pushed_later_even_with_its_worktrees_gone() {
    let (world, id) = ready_to_push();
    world.json(&["gate", &id, "--yes"]).exits(0);
    world.json(&["clean"]).exits(0);
    arrived(&world, &world.json(&["gate", &id, "--yes", "--push"]).is(0, "closed", "completed"));
}

#[test]
fn with_merge_the_users_branch_is_pushed_but_only_once_it_is_up_to_date() {
    let (world, id) = ready_to_push();
    world.git(&["clone", "--quiet", "../origin.git", "../theirs"]);
    put(&world.dir.join("theirs/README.md"), "theirs\n");
    world.git(&["-C", "../theirs", "commit", "--quiet", "--all", "--message", "docs: theirs"]);
    world.git(&["-C", "../theirs", "push", "--quiet"]);
    let gate = ["gate", &id, "--yes", "--merge", "--push"];
    world.json(&gate).is(1, "ready", "open").finds(&["push_failed"]).mentions("git pull");

    world.git(&["pull", "--quiet", "--ff-only", "origin", "main"]);
    let commit = world.json(&gate).is(0, "closed", "completed").string("/commit");
    assert_eq!(refs(&world, "origin"), format!("refs/heads/main {commit}"));
    assert_eq!(world.git(&["rev-parse", "main"]), commit);
}

#[test]
fn a_crash_between_commit_and_push_resumes_with_the_consent_that_was_given() {
    let (world, id) = ready_to_push();
    let hook = world.project.join(".git/hooks/pre-push");
    put_script(&hook, "touch pushing; sleep 600");
    let mut gate =
        world.selfdex(&["gate", &id, "--yes", "--push"]).stderr(Stdio::null()).spawn().unwrap();
    eventually("the push", || world.in_verification("pushing").is_some());
    gate.kill().unwrap();
    gate.wait().unwrap();
    [hook, world.in_verification("pushing").unwrap()]
        .iter()
        .for_each(|file| fs::remove_file(file).unwrap());

    let commit = world.json(&["status", &id]).is(0, "committed", "interrupted").at("/commit");
    let resumed = world.json(&["resume", &id]).is(0, "closed", "completed");
    assert_eq!(resumed.at("/commit"), commit);
    arrived(&world, &resumed);
}

#[test]
fn a_crash_before_the_push_was_agreed_to_pushes_nothing() {
    let (world, id) = ready_to_push();
    let mut person = Terminal::start(world.selfdex(&["gate", &id, "--push"]));
    person.sees("Commit? ");
    person.types("y");
    person.sees("Push to");
    drop(person);
    world.json(&["resume", &id]).is(3, "committed", "open");
    assert_eq!(refs(&world, "origin").lines().count(), 1);
}

#[test]
fn neither_a_password_prompt_nor_a_hook_that_reads_the_terminal_hangs() {
    let (mut world, id) = ready_to_push();
    let at_a_terminal = |world: &World| {
        // With a controlling terminal, which is what `/dev/tty` opens.
        let selfdex = env!("CARGO_BIN_EXE_selfdex");
        Terminal::start(
            world.command("setsid", &["--ctty", "--wait", selfdex, "gate", &id, "--yes", "--push"]),
        )
    };
    let hook = world.project.join(".git/hooks/pre-push");
    put_script(&hook, "exec < /dev/tty; read answer || { echo 'nobody answered'; exit 1; }");
    at_a_terminal(&world).sees("A hook or filter cannot work in the sandbox");
    fs::remove_file(hook).unwrap();

    let server = Server::http("127.0.0.1:0").unwrap();
    let address = format!("http://someone@{}/app.git", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let challenge = Header::from_bytes("WWW-Authenticate", "Basic").unwrap();
            let _ = request.respond(Response::empty(401).with_header(challenge));
        }
    });
    world.env.insert("GIT_ALLOW_PROTOCOL", "file:http".into());
    world.git(&["remote", "set-url", "origin", &address]);
    let mut person = at_a_terminal(&world);
    person.sees("ssh-agent");
    assert_eq!(person.exit_code(), 1);

    world.git(&["remote", "set-url", "origin", &address.replace('@', ":made-up-password@")]);
    let said = world.text(&["gate", &id, "--yes", "--push"]).exits(1);
    assert!(![said.stdout, said.stderr, world.record(&id)].concat().contains("made-up-password"));
}

#[test]
fn a_commit_signed_with_ssh_arrives_signed_and_passes_the_audit() {
    let (world, id) = ready_to_push();
    let (key, signers) = (world.dir.join("key"), world.dir.join("signers"));
    let key = key.to_str().unwrap();
    Said::of(&mut world.command("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", key]))
        .exits(0);
    put(
        &signers,
        &format!("test@example.invalid {}", fs::read_to_string(format!("{key}.pub")).unwrap()),
    );
    for (name, value) in [
        ("commit.gpgSign", "true"),
        ("gpg.format", "ssh"),
        ("user.signingKey", key),
        ("gpg.ssh.allowedSignersFile", signers.to_str().unwrap()),
    ] {
        world.git(&["config", "--global", name, value]);
    }
    let commit = world.json(&["gate", &id, "--yes", "--push"]).exits(0).string("/commit");
    world.git(&["-C", "../origin.git", "verify-commit", &commit]);
    world.json(&["audit", &commit, "--require"]).exits(0);
}
