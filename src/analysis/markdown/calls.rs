//! Commands in a document that run one of a project's named scripts.

use serde::{Deserialize, Serialize};

use crate::contract::keywords;

/// A longer path than this is not taken for a folder of the project.
const MAX_DIR_BYTES: usize = 1_000;

keywords! {
    /// The program that looks the name up. All package managers read the same scripts.
    pub enum Runner {
        Package = "package.json",
        Make = "Makefile",
        Just = "justfile",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub line: u32,
    pub runner: Runner,
    pub script: String,
    /// Where `cd` and flags have led, from wherever the reader started. Empty if nowhere.
    pub dir: String,
    /// The name or folder of the package that a flag selects.
    pub workspace: Option<String>,
}

/// The state of a shell as a reader types one block of commands.
#[derive(Default)]
pub struct Shell {
    dir: String,
}

impl Shell {
    pub fn read(&mut self, first_line: u32, code: &str) -> Vec<Call> {
        let mut calls = Vec::new();
        for (line, text) in (first_line..).zip(code.lines()) {
            let text = text.trim_start().trim_start_matches("$ ");
            let before_comment = text.split('#').next().unwrap_or_default();
            for command in before_comment.split(['&', ';', '|']) {
                let words = shlex::split(command.trim_matches([' ', '(', ')'])).unwrap_or_default();
                let words: Vec<&str> = (words.iter().map(String::as_str))
                    .skip_while(|word| word.contains('='))
                    .collect();
                match words[..] {
                    ["cd", dir] if self.dir.len() < MAX_DIR_BYTES => {
                        self.dir = enter(&self.dir, dir)
                    }
                    [program, ref arguments @ ..] => {
                        calls.extend(self.call(line, program, arguments))
                    }
                    [] => {}
                }
            }
        }
        calls
    }

    fn call(&self, line: u32, program: &str, arguments: &[&str]) -> Option<Call> {
        let runner = match program {
            "npm" | "pnpm" | "yarn" | "bun" => Runner::Package,
            "make" => Runner::Make,
            "just" => Runner::Just,
            _ => return None,
        };
        let (mut dir, mut workspace, mut words) = (self.dir.clone(), None, Vec::new());
        let mut arguments = arguments.iter().copied().take_while(|word| *word != "--");
        while let Some(argument) = arguments.next() {
            let (name, attached) = (argument.split_once('='))
                .map_or((argument, None), |(name, value)| (name, Some(value)));
            let mut value = || attached.or_else(|| arguments.next());
            match (program, name) {
                ("npm", "--workspace" | "-w") | ("pnpm", "--filter" | "-F") => {
                    workspace = Some(value()?.to_owned());
                }
                (_, "--prefix" | "--dir" | "--cwd" | "-C") => dir = enter(&dir, value()?),
                (_, "--silent" | "-s") => {}
                // Any other flag may change where the name is looked up, or whether it must exist.
                _ if name.starts_with('-') => return None,
                _ if attached.is_some() => {}
                _ => words.push(name),
            }
        }
        let script = match (program, &words[..]) {
            ("npm" | "pnpm", ["run" | "run-script", script, ..]) if *script != "env" => script,
            ("npm", [script @ ("start" | "test")]) => script,
            // These two also run files and installed programs, whose names hold no colon.
            ("yarn" | "bun", ["run", script, ..] | [script, ..]) if script.contains(':') => script,
            // With more words it is as likely to be a sentence: "make sure that ...".
            ("make" | "just", [script]) => script,
            _ => return None,
        };
        let is_name = |c: char| c.is_alphanumeric() || "-_:".contains(c);
        let is_placeholder = !script.chars().all(is_name) || script.to_lowercase() != *script;
        (!script.is_empty() && !is_placeholder).then(|| Call {
            line,
            runner,
            script: (*script).to_owned(),
            dir,
            workspace,
        })
    }
}

fn enter(from: &str, to: &str) -> String {
    if to.starts_with(['/', '~']) { to.to_owned() } else { crate::sys::path::join(from, to) }
}
