//! The ways in which a runner can be asked for a report.

use std::path::PathBuf;

use crate::sys::Env;
use crate::sys::pattern::{Pattern, pattern};

#[derive(Default)]
pub struct Request {
    /// Where runners are asked to write.
    dir: PathBuf,
    /// The name and text of each file that must be in that folder before the check starts.
    pub files: Vec<(&'static str, &'static str)>,
    /// Reports that every run of a runner writes under one name, each with the line that follows
    /// the writing.
    pub rewritten: Vec<(&'static str, &'static Pattern)>,
    variables: Vec<(&'static str, String)>,
    flags: Vec<Flag>,
}

struct Flag {
    runner: &'static Pattern,
    unless: &'static Pattern,
    text: String,
}

impl Request {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, ..Self::default() }
    }

    pub fn path(&self, name: &str) -> String {
        self.dir.join(name).to_string_lossy().into_owned()
    }

    /// Returns the path that the file will have.
    pub fn add_file(&mut self, name: &'static str, text: &'static str) -> String {
        self.files.push((name, text));
        self.path(name)
    }

    /// The options come before any that the variable has already. Unlike a flag, a variable also
    /// reaches a runner that a script starts.
    pub fn add_options(&mut self, variable: &'static str, options: String) {
        self.variables.push((variable, options));
    }

    /// Puts `text` after each match of `runner`, in a command that does not match `unless`.
    pub fn add_flag(&mut self, runner: &'static Pattern, text: &str, unless: &'static Pattern) {
        self.flags.push(Flag { runner, unless, text: text.to_owned() });
    }

    pub fn env(&self, env: Env) -> Env {
        self.variables.iter().fold(env, |env, (name, ours)| {
            let theirs = env.get(name).unwrap_or_default().to_string_lossy().into_owned();
            env.with(name, format!("{ours} {theirs}").trim_end())
        })
    }

    pub fn command(&self, command: &str) -> String {
        // What is added to a quoted script would need other quoting.
        if pattern!(r#"-c\s+['"]"#).is_in(command) {
            return command.to_owned();
        }
        let mut asking = command.to_owned();
        for flag in self.flags.iter().filter(|flag| !flag.unless.is_in(command)) {
            let ends = flag.runner.matches(&asking).map(|(at, found)| at + found.trim_end().len());
            for end in Vec::from_iter(ends).into_iter().rev() {
                asking.insert_str(end, &format!(" {}", flag.text));
            }
        }
        asking
    }
}
