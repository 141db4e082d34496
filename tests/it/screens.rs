//! What a person reads, as whole screens. The snapshots are in `tests/screens/`.

use regex::Regex;

use crate::support::snapshot::is_current;
use crate::support::world::{CHECK, World, put};

/// Commands with what they printed, less what differs from one run to the next.
struct Transcript {
    world: World,
    text: String,
}

impl Transcript {
    fn new() -> Self {
        Self { world: World::new(), text: String::new() }
    }

    fn run(&mut self, args: &[&str]) {
        let said = self.world.text(args);
        let command = shlex::try_join(args.iter().copied()).unwrap();
        self.text += format!("$ selfdex {command}").trim_end();
        self.text += &format!("\n{}{}[exit {}]\n\n", said.stderr, said.stdout, said.code);
    }

    #[track_caller]
    fn matches(self, name: &str) {
        let mut text = self.text.replace(self.world.dir.to_str().unwrap(), "[scratch]");
        for (pattern, placeholder) in [
            (r"\b[0-9]{8}-[0-9]{6}\b", "[time]"),
            (r"(?m)^ ?[0-9]+:[0-9]{2} ", "[m:s] "),
            (r"\b[0-9a-f]{6,64}\b", "[id]"),
        ] {
            text = Regex::new(pattern).unwrap().replace_all(&text, placeholder).into_owned();
        }
        is_current(&format!("tests/screens/{name}.txt"), &format!("{}\n", text.trim_end()));
    }
}

#[test]
fn a_task_from_plan_to_commit() {
    let mut screens = Transcript::new();
    screens.run(&[]);
    screens.run(&[
        "plan",
        "--task",
        "Greet the world",
        "--write",
        "src",
        "--check",
        CHECK,
        "--agent",
        "manual",
    ]);
    screens.run(&["approve", "--yes"]);
    let id = screens.world.json(&["status"]).string("/runs/0/id");
    screens.run(&["run", &id]);
    put(&screens.world.workspace(&id).join("src/app.txt"), "hello, world\n");
    screens.run(&["verify"]);
    screens.run(&["show", &id, "--diff"]);
    screens.run(&["gate", "--dry-run"]);
    screens.run(&["gate", "--yes"]);
    screens.matches("plan-to-commit");
}

#[test]
fn changes_that_are_refused() {
    let mut screens = Transcript::new();
    let (id, workspace) = screens.world.by_hand(&[]);
    screens.run(&["verify"]);
    put(&workspace.join("src/app.txt"), "broken\n");
    screens.run(&["verify"]);
    put(&workspace.join("README.md"), "Outside.\n");
    screens.run(&["verify"]);
    screens.run(&["gate", &id, "--yes"]);
    screens.run(&["cancel", &id]);
    screens.matches("refusals");
}

#[test]
fn mistakes_on_the_command_line() {
    let mut screens = Transcript::new();
    screens.run(&["gate"]);
    screens.run(&["status", "abcdef123456"]);
    screens.run(&["plan", "--task", "Greet the world", "--write", "../elsewhere"]);
    let id = screens.world.plan(&["--agent", "manual"]);
    screens.run(&["approve", &id]);
    screens.run(&["run", &id]);
    screens.matches("mistakes");
}
