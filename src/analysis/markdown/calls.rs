//! Commands in a document that run one of a project's named scripts.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::lang::api::build::{JUSTFILES, MAKEFILES, ScriptRunner, all_planning};
use crate::sys::pattern::pattern;
use crate::sys::words::{self, listed};
use crate::sys::{path, shell};

/// A longer path than this is not taken for a folder of the project.
const MAX_DIR_BYTES: usize = 1_000;

static TASK_RUNNERS: [ScriptRunner; 2] = [
    ScriptRunner { programs: "make", file: MAKEFILES[0], workspace_options: "", script: only },
    ScriptRunner { programs: "just", file: JUSTFILES[0], workspace_options: "", script: only },
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScriptCall {
    pub line: u32,
    /// The kind of file that has to define the script, as in [`ScriptRunner::file`].
    pub defined_in: String,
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
    pub fn read(&mut self, first_line: u32, code: &str) -> Vec<ScriptCall> {
        let mut calls = Vec::new();
        for (line, text) in (first_line..).zip(code.lines()) {
            // Most code in a document is no such command, and is not worth parsing.
            if !words::of(text).any(|word| word == "cd" || runner(word).is_some()) {
                continue;
            }
            // The reader replaces a `<name>`, which a shell would take for redirections. The rest
            // of a continued line is not known either.
            let text = text.trim_start().trim_start_matches("$ ");
            let text = pattern!(r"<[^<>]*>|\\\s*\z").replace(text, shell::UNKNOWN);
            for command in shell::commands(&text, Path::new("/"), None) {
                match &command.words[..] {
                    [cd, dir] if cd == "cd" && self.dir.len() < MAX_DIR_BYTES => {
                        self.dir = enter(&self.dir, dir)
                    }
                    [program, arguments @ ..] => calls.extend(self.call(line, program, arguments)),
                    [] => {}
                }
            }
        }
        calls
    }

    fn call(&self, line: u32, program: &str, arguments: &[String]) -> Option<ScriptCall> {
        let runner = runner(program)?;
        let (mut dir, mut workspace, mut words) = (self.dir.clone(), None, Vec::new());
        let mut arguments = arguments.iter().map(String::as_str).take_while(|word| *word != "--");
        while let Some(argument) = arguments.next() {
            let (name, attached) = (argument.split_once('='))
                .map_or((argument, None), |(name, value)| (name, Some(value)));
            let mut value = || attached.or_else(|| arguments.next());
            match name {
                _ if listed(runner.workspace_options, name) => {
                    workspace = Some(value()?.to_owned())
                }
                "--prefix" | "--dir" | "--cwd" | "-C" => dir = enter(&dir, value()?),
                "--silent" | "-s" => {}
                // Any other flag may change where the name is looked up, or whether it must exist.
                _ if name.starts_with('-') => return None,
                _ if attached.is_some() => {}
                _ => words.push(name),
            }
        }
        let script = (runner.script)(&words)?;
        let is_name = |c: char| c.is_alphanumeric() || "-_:".contains(c);
        let is_placeholder = !script.chars().all(is_name) || script.to_lowercase() != script;
        (!script.is_empty() && !is_placeholder).then(|| ScriptCall {
            line,
            defined_in: runner.file.to_owned(),
            script: script.to_owned(),
            dir,
            workspace,
        })
    }
}

fn runner(program: &str) -> Option<&'static ScriptRunner> {
    let mut runners =
        all_planning().flat_map(|planning| planning.script_runners).chain(&TASK_RUNNERS);
    runners.find(|runner| listed(runner.programs, program))
}

/// With more operands, it is as likely to be a sentence: "make sure that ...".
fn only<'a>(operands: &[&'a str]) -> Option<&'a str> {
    operands.first().copied().filter(|_| operands.len() == 1)
}

fn enter(from: &str, to: &str) -> String {
    if to.starts_with(['/', '~']) { to.to_owned() } else { path::join(from, to) }
}
