//! Any program as an agent.

use selfdex::agent::FailureKind;
use selfdex::contract::CommandAgent;

use super::preflight::assert_problem;
use super::*;
use crate::support::netns::isolated;

fn agent(command: &[&str], writable: &[PathBuf]) -> Agent {
    Agent::Command(CommandAgent {
        name: "mine".into(),
        command: command.iter().map(|&word| word.into()).collect(),
        writable: (writable.iter().map(|path| path.display().to_string())).collect(),
        read: Vec::new(),
        pass_env: vec!["MY_KEY".into()],
    })
}

fn running(script: &str) -> Bench {
    let mut bench = Bench::new();
    bench.agent = agent(&["sh", "-c", script], &[]);
    bench
}

#[test]
fn it_is_given_its_role_the_prompt_and_its_key() {
    let mut bench = running(
        "cat; echo; cat greeting.txt; echo $SELFDEX_ROLE $MY_KEY $GH_TOKEN ${OPENAI_API_KEY+set}",
    )
    .for_reviewer();
    bench.set("MY_KEY", "made-up-key");
    bench.set("GH_TOKEN", "hunter2");
    bench.set("OPENAI_API_KEY", "made-up-openai-key");

    let (turn, seen) = bench.watched_turn();

    let instructions = Role::Reviewer.instructions();
    let expected = format!("{instructions}\n\n{PROMPT}\nhelo\nreviewer made-up-key set\n");
    assert_eq!(turn.answer.unwrap(), expected);
    assert_eq!(turn.usage.tokens, None);
    let last_line = Activity::Doing("reviewer [masked: MY_KEY] set".into());
    assert_eq!(seen.last(), Some(&last_line));
}

#[test]
fn its_sandbox_opens_to_the_network_and_its_own_folder_only() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.put("home/.mine/auth", "its own\n");
        let home = bench.path("home").display().to_string();
        bench.put("home/.ssh/id_ed25519", "hunter2");
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let script = format!(
            "touch new ~/.mine/new {home}/new {home}/../checkout/new; cat ~/.mine/auth {home}/.ssh/id_ed25519
             : > /dev/tcp/127.0.0.1/{port} && echo connected"
        );
        bench.agent = agent(&["bash", "-c", &script], &[bench.path("home/.mine")]);

        assert_eq!(bench.answer(), "its own\nconnected\n");

        assert!(bench.in_project("new").exists() && bench.path("home/.mine/new").exists());
        assert!(!bench.path("home/new").exists() && !bench.path("checkout/new").exists());
    });
}

#[test]
fn only_the_end_of_a_flood_is_kept() {
    let answer = running(r#"yes | head -c 5000000; echo '{"status": "done"}'"#).answer();

    assert_eq!(answer.len(), 1 << 20);
    assert!(WorkerReport::parse(&answer).is_some());
}

#[test]
fn a_bad_exit_or_a_hang_voids_the_answer() {
    let failure = running(r#"echo '{"status": "done"}'; echo no quota >&2; exit 3"#).failure();
    assert_eq!(failure.kind, FailureKind::Other);
    assert_eq!(failure.message, "mine: exit status 3\nno quota");

    let mut bench = running(r#"echo '{"status": "done"}'; sleep 600"#);
    bench.deadline = Duration::from_millis(200);
    assert_eq!(bench.failure().kind, FailureKind::TimedOut);
}

#[test]
fn a_missing_program_is_found_by_preflight() {
    let mut bench = running(":");
    agent::preflight(&bench.agent, &bench.env, &bench.stop).unwrap();

    for command in [&["no-such-agent"][..], &[]] {
        bench.agent = agent(command, &[]);
        assert_problem(&bench, "not found", "[agents.mine]");
        assert_contains(&bench.failure().message, "not found");
    }
}
