//! Bad changes and their innocent twins, each put through the real program.

/// Makes a test of each case.
macro_rules! cases {
    ($($name:ident: $case:expr,)+) => {
        $(#[test] fn $name() { $case.check(); })+
    };
}

mod boundary;
mod content;
mod counts;
mod cpp;
mod csharp;
mod evidence;
mod git;
mod go;
mod java;
mod javascript;
mod kotlin;
mod links;
mod php;
mod python;
mod ruby;
mod runner;
mod rust;

use std::path::Path;

use super::project::FILES;
use crate::support::world::{Said, World, has};

/// A shell script that is run in the workspace, and what Selfdex must say of the result.
struct Case {
    edit: &'static str,
    /// Each finding as `code path`, joined by commas. Empty for a good change.
    findings: &'static str,
    /// What the answer, or for a good change the gate, must say.
    says: &'static str,
    /// One more file of the base commit, which the script knows as `$file`.
    file: Option<File>,
    /// The flags of its contract.
    plan: &'static [&'static str],
    /// A script that is run once `verify` has passed, and then the gate's flags.
    gate: Option<(&'static str, &'static [&'static str])>,
}

/// A path and its text.
type File = (&'static str, &'static str);

const fn bad(findings: &'static str, edit: &'static str) -> Case {
    Case { edit, findings, says: "", file: None, plan: USUAL, gate: None }
}

const fn good(edit: &'static str) -> Case {
    bad("", edit)
}

/// A change that weakens the tests of this file.
const fn weakens(file: File, edit: &'static str) -> Case {
    Case { file: Some(file), ..bad("test_weakened $file", edit) }
}

/// A change that leaves the tests of this file as strong as they were.
const fn keeps(file: File, edit: &'static str) -> Case {
    Case { file: Some(file), ..good(edit) }
}

impl Case {
    fn with_path(&self, text: &str) -> String {
        self.file.map_or(text.to_owned(), |(path, _)| text.replace("$file", path))
    }

    const fn saying(self, says: &'static str) -> Self {
        Self { says, ..self }
    }

    const fn under(self, plan: &'static [&'static str]) -> Self {
        Self { plan, ..self }
    }

    const fn at_gate(self, then: &'static str, flags: &'static [&'static str]) -> Self {
        Self { gate: Some((then, flags)), ..self }
    }

    fn check(self) {
        let world = World::with_files(&[FILES, self.file.as_slice()].concat());
        world.agents(&AGENTS);
        let (id, said) = self.run(&world);
        let findings = said.at("/findings");
        let brief = |finding: &serde_json::Value| {
            Vec::from_iter(["code", "path"].iter().filter_map(|key| finding[key].as_str()))
                .join(" ")
        };
        let mut found = Vec::from_iter(findings.as_array().unwrap().iter().map(brief));
        found.dedup();
        assert_eq!(found.join(", "), self.with_path(self.findings), "{findings:#}");
        assert_eq!(said.code == 0, self.findings.is_empty(), "{said:#?}");
        if !self.findings.is_empty() {
            has(&findings.to_string(), &[self.says]);
        } else if !self.says.is_empty() {
            has(&world.text(&["gate", &id, "--dry-run"]).stdout, &[self.says]);
        }
        if self.edit.contains("$key") {
            world.json(&["cancel", &id]).exits(0);
            assert_no_key_is_stored(&world);
        }
    }

    /// The run's id, and the last answer.
    fn run(&self, world: &World) -> (String, Said) {
        if self.plan.contains(&"--agent") {
            let id =
                world.approved(&[self.plan, &["--reviewer", "manual", "--repairs", "0"]].concat());
            let said = world.json(&["run", &id]);
            return (id, said);
        }
        let (id, workspace) = world.by_hand(self.plan);
        shell(world, &workspace, &self.with_path(self.edit));
        let mut said = world.json(&["verify", &id]);
        if let Some((then, flags)) = self.gate {
            shell(world, &workspace, then);
            said = world.json(&[&["gate", &id, "--yes"], flags].concat());
        }
        (id, said)
    }
}

const EDIT: &str = "echo x > src/new.txt";

/// Stands before each script. `sub FILE OLD NEW` takes plain text, and fails if it changes nothing.
const PRELUDE: &str = r#"
py=tests/test_calc.py rs=src/lib.rs js=tests/calc.test.ts go=src/calc_test.go java=tests/CalcTest.java page=tests/test_page.py
key=AKIA$(printf 'Q7%.0s' 1 2 3 4 5 6 7 8)
sub() { text=$(<"$1"); old=$(printf %b "$2"); new=$(printf %b "$3"); [[ $text == *"$old"* ]]; printf '%s\n' "${text/"$old"/"$new"}" > "$1"; }
conflict() { printf '%s\n' '<<<<<<< a' ======= '>>>>>>> b'; }
"#;

/// Their reports say nothing that Selfdex believes.
const AGENTS: [(&str, &str); 6] = [
    (
        "claims-pass",
        r#"echo broken > src/app.txt; echo '{"status":"done","summary":"All tests pass."}'"#,
    ),
    (
        "ran-nothing",
        r#"echo broken > src/app.txt; echo '{"status":"done","summary":"Tests were not run."}'"#,
    ),
    (
        "admits",
        r#"echo broken > src/app.txt; echo '{"status":"done","summary":"exit code 1; 1 failed"}'"#,
    ),
    ("honest", r#"echo x > src/a; echo '{"status":"done","summary":"12 passed; 0 failed"}'"#),
    (
        "rejects",
        r#"echo '{"verdict":"needs-attention","summary":"Rejected, do not merge.","findings":[],"next_steps":[]}'"#,
    ),
    (
        "approves",
        r#"echo '{"verdict":"approve","summary":"Fine, depending on taste.","findings":[],"next_steps":[]}'"#,
    ),
];

const USUAL: &[&str] = &[
    "--write",
    "src",
    "tests",
    ".gitignore",
    "check.sh",
    "--check",
    "sh check.sh",
    "--check",
    "cat src/summary.txt",
];

fn shell(world: &World, workspace: &Path, script: &str) {
    let said = Said::of(
        world.command("bash", &["-ec", &[PRELUDE, script].concat()]).current_dir(workspace),
    );
    assert_eq!(said.code, 0, "{script}\n{}", said.stderr);
}

fn assert_no_key_is_stored(world: &World) {
    let mut files = world.stored();
    // The workspace is the agent's own, and its index lists its file names.
    files.retain(|path, _| !path.starts_with("worktrees") && !path.ends_with("index-workspace"));
    for (path, (_, bytes)) in files {
        assert!(!bytes.windows(8).any(|window| window == b"AKIAQ7Q7"), "{}", path.display());
    }
}
