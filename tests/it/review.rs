//! `selfdex review`, `selfdex ask` and the stop gate. The reviewers here are mostly shell scripts.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::world::{Said, World, put};

mod changes;
mod in_runs;
mod jobs;
mod memory;
mod reviewers;
mod rules;
mod stop_gate;
mod with_programs;

const APPROVE: &str = r#"echo '{"verdict": "approve", "summary": "Sound."}'"#;
const INJECTS: &str = "db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")\n";

/// Made up, and put together here so that this file holds none.
fn token() -> String {
    format!("ghp_{}", "Zq9x".repeat(9))
}

/// A script that answers with findings, each a severity, a file, a line and a title.
fn objects(findings: &[(&str, &str, u32, &str)]) -> String {
    let findings = findings.iter().map(|(severity, file, line, title)| {
        json!({"severity": severity, "file": file, "line_start": line, "title": title})
    });
    let review = json!({"verdict": "needs-attention", "findings": Vec::from_iter(findings)});
    format!("echo '{review}'")
}

impl World {
    /// With these files committed, and nothing uncommitted.
    fn clean(files: &[(&str, &str)]) -> Self {
        let world = Self::with_files(files);
        world.commit("chore: go on");
        world
    }

    fn put(&self, path: &str, content: &str) {
        put(&self.project.join(path), content);
    }

    fn out(&self) -> PathBuf {
        self.dir.join("out")
    }

    /// Agents that keep each prompt, as `$PROMPT`, in the folder `$OUT`, which they may write.
    fn critics(&self, scripts: &[(&str, &str)]) {
        fs::create_dir_all(self.out()).unwrap();
        let out = json!(self.out());
        let table = |(name, script): &(&str, &str)| {
            let keep =
                format!("PROMPT=$OUT/{name}.$(ls $OUT | grep -c '^{name}\\.'); cat > $PROMPT");
            let script = Value::from(format!("OUT={out}; {keep}; {script}"));
            format!("[agents.{name}]\ncommand = ['sh', '-c', {script}]\nwritable = [{out}]\n")
        };
        put(&self.home().join("config.toml"), &String::from_iter(scripts.iter().map(table)));
    }

    fn prompts(&self, agent: &str) -> Vec<String> {
        let read = |number| fs::read_to_string(self.out().join(format!("{agent}.{number}"))).ok();
        (0..).map_while(read).collect()
    }

    fn by_rules(&self, flags: &[&str]) -> Said {
        self.json(&[&["review", "--rules-only"], flags].concat())
    }
}

impl Said {
    /// Each entry of a list, as these of its fields with spaces between them.
    #[track_caller]
    fn lists(self, list: &str, fields: &[&str], expected: &[&str]) -> Self {
        let word = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let brief = |entry: &Value| {
            Vec::from_iter(fields.iter().map(|field| word(&entry[field]))).join(" ")
        };
        let actual = Vec::from_iter(self.at(list).as_array().unwrap().iter().map(brief));
        assert_eq!(actual, expected, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn flags(self, expected: &[&str]) -> Self {
        self.lists("/findings", &["severity", "rule", "file", "line_start"], expected)
    }

    #[track_caller]
    fn covers(self, files: &[&str]) -> Self {
        self.lists("/files", &["path"], files)
    }
}
