//! A run that needs more than its contract allows.

use std::fs;

use super::{CRITIC, worked};
use crate::support::terminal::Terminal;
use crate::support::world::{CHECK, World, has};

const SETUP: &str = "mkdir -p build; echo ran >> build/setups";
/// Strays into the README, and takes that back when it is told to.
const STRAYING: &str = "echo hi > src/app.txt; if grep -q out_of_boundary; then echo '# App'; else echo '# Hi'; fi > README.md";

fn asking_for(needs: &str) -> String {
    let report = format!(r#"{{"status": "blocked", "summary": "I lack it.", "needs": {needs}}}"#);
    format!(
        "if [ -e src/begun ]; then echo more >> README.md; else touch src/begun; echo '{report}'; fi"
    )
}

#[test]
fn without_a_terminal_the_next_step_widens_in_the_same_workspace() {
    let world = World::new();
    let (narrow, blocked) =
        worked(&world, &asking_for(r#"{"write": ["README.md"]}"#), &["--setup", SETUP]);
    let blocked = blocked.is(1, "working", "blocked");
    has(&blocked.string("/next"), &["--from", "--write README.md"]);
    let wider = world.follows(&blocked, &[]).exits(0).string("/contract/id");
    world.json(&["run", &wider]).exits(3).finds(&["not_approved"]);
    world.json(&["approve", &wider, "--yes"]).exits(0);

    let ready = world.json(&["run", &wider]).is(0, "ready", "open");
    assert_eq!(ready.at("/workspace"), blocked.at("/workspace"));
    let setups = fs::read_to_string(format!("{}/build/setups", ready.string("/workspace")));
    assert_eq!(setups.unwrap(), "ran\n");
    for old in [
        &["gate", &narrow, "--yes"][..],
        &["revise", &narrow, "More"],
        &["plan", "--from", &narrow],
    ] {
        world.json(old).exits(2).mentions(&format!("Go on with `selfdex gate {}`", &wider[..12]));
    }
    let commit = world.json(&["gate", &wider, "--yes"]).exits(0).string("/commit");
    assert_eq!(world.git(&["diff", "--name-only", "main", &commit]), "README.md\nsrc/begun");
}

#[test]
fn an_edit_outside_the_boundary_is_allowed_or_undone_by_one_answer() {
    for (answer, changed) in [("y", "README.md\nsrc/app.txt"), ("n", "src/app.txt")] {
        let world = World::new();
        world.agents(&[("worker", STRAYING), ("critic", CRITIC)]);
        let mut run =
            world.selfdex(&["run", "Greet the world", "--write", "src", "--check", CHECK]);
        run.args(["--agent", "worker", "--reviewer", "critic"]);
        let mut person = Terminal::start(run);
        person.answers("Approve contract", "y");
        person.answers("The agent needs README.md. Allow?", answer);
        person.answers("Commit?", "y");
        assert_eq!(person.exit_code(), 0);
        let branch = world.git(&["for-each-ref", "--format=%(refname)", "refs/heads/selfdex"]);
        assert_eq!(world.git(&["diff", "--name-only", "main", &branch]), changed);
    }
}

#[test]
fn an_agent_is_never_offered_what_no_question_can_grant() {
    let world = World::with_files(&[(".selfdex.toml", "protected = ['notes.txt']\n")]);
    let needs = r#"{"write": ["../outside", "/etc/passwd", ".git/hooks/pre-commit", "notes.txt"], "allow": ["unconfined"]}"#;
    let (_, blocked) = worked(&world, &asking_for(needs), &[]);
    let next = blocked.is(1, "working", "blocked").string("/next");
    assert!(!next.contains("--write") && !next.contains("--allow"), "{next}");
}
