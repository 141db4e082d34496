//! A command of a project's script or CI.

use std::path::Path;

use super::all_tools;
use crate::sys::text::shell_word;
use crate::sys::words::listed;
use crate::sys::{path, shell};

/// Stands for a value that is known only when the command runs.
pub const UNKNOWN: &str = "…";

const MAX_SCRIPT_BYTES: usize = 64 << 10;

/// One program with its arguments.
#[derive(Debug, Clone, Default)]
pub struct Call {
    pub dir: String,
    pub env: Vec<(String, String)>,
    pub words: Vec<String>,
    /// Whether every word is known, and the script fails when this call does.
    pub is_plain: bool,
    /// Whether what started it goes on with other scripts when one fails, as `make -k` does.
    pub keeps_going: bool,
    /// Whether the shell was left to expand a `*`.
    pub has_glob: bool,
    /// The name of the script or target that holds it.
    pub label: String,
}

impl Call {
    /// A shell that has run nothing yet.
    pub fn shell_in(dir: &str) -> Self {
        Self { dir: dir.into(), is_plain: true, ..Self::default() }
    }

    /// The calls of a script that starts with this one's folder, variables and label.
    pub fn script(&self, text: &str) -> Vec<Self> {
        if text.len() > MAX_SCRIPT_BYTES {
            return Vec::new();
        }
        // Where the project will lie is not known, and so neither is `$PWD`.
        let top = Path::new("/").join(shell::UNKNOWN);
        let shown = |word: &String| word.replace(shell::UNKNOWN, UNKNOWN);
        let (mut shell, mut calls) = (self.clone(), Vec::new());
        for command in shell::commands(&text.replace("\r\n", "\n"), &top.join(&self.dir), None) {
            let mut call = shell.with_words(command.words.iter().map(shown));
            command.assignments.iter().for_each(|(name, value)| call.set(name, &shown(value)));
            let dir = command.cwd.as_ref().and_then(|cwd| cwd.strip_prefix(&top).ok()?.to_str());
            call.is_plain &= command.is_binding
                && dir.is_some()
                && !call.words.iter().any(|word| is_unknown(word));
            call.dir = dir.unwrap_or(&self.dir).to_owned();
            call.has_glob = command.has_glob;
            match call.program() {
                "" => shell.env = call.env,
                "cd" | "pushd" | "popd" => {}
                _ => calls.push(call),
            }
        }
        calls
    }

    /// Sets a variable, if it is one that changes what a check finds.
    pub fn set(&mut self, name: &str, value: &str) {
        if all_tools().any(|tools| listed(tools.programs.variables, name)) {
            self.env.retain(|(known, _)| known != name);
            if !is_unknown(value) {
                self.env.push((name.into(), value.into()));
            }
        }
    }

    /// The program's name, without its folder.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| path::name(word))
    }

    pub fn args(&self) -> Vec<&str> {
        self.words.iter().skip(1).map(String::as_str).collect()
    }

    /// The arguments that are not options.
    pub fn operands(&self) -> Vec<&str> {
        self.args().into_iter().filter(|word| !word.starts_with(['-', '+'])).collect()
    }

    /// Whether it is one of these programs with one of these subcommands, or any if there are none.
    pub fn is(&self, programs: &str, subcommands: &str) -> bool {
        let has_subcommand = || self.operands().first().is_some_and(|own| listed(subcommands, own));
        listed(programs, self.program()) && (subcommands.is_empty() || has_subcommand())
    }

    /// Whether it has one of a list of options.
    pub fn has(&self, flags: &str) -> bool {
        let mut names = self.words.iter().skip(1).filter_map(|word| word.split('=').next());
        names.any(|name| listed(flags, name))
    }

    /// The values of an option, whether they follow a space or a `=`.
    pub fn values(&self, flags: &str) -> Vec<&str> {
        let value = |(at, word): (usize, _)| match str::split_once(word, '=') {
            Some((flag, value)) => listed(flags, flag).then_some(value),
            None if listed(flags, word) => self.words.get(at + 1).map(String::as_str),
            None => None,
        };
        self.words.iter().map(String::as_str).enumerate().filter_map(value).collect()
    }

    pub fn with_words(&self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), ..self.clone() }
    }

    /// The same call of a program that is found by another name or path.
    pub fn with_program(&self, program: &str) -> Self {
        self.with_words([program].into_iter().chain(self.args()))
    }

    /// Its variables, then `launcher`, then its words, as a command for the shell.
    pub fn command(&self, launcher: &str) -> String {
        let is_bare = |word: &str| {
            let is_safe = |c: char| {
                c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c) || (c == '*' && self.has_glob)
            };
            !word.is_empty() && word.chars().all(is_safe)
        };
        let quoted = |word: &str| if is_bare(word) { word.into() } else { shell_word(word).into() };
        let env = self.env.iter().map(|(name, value)| format!("{name}={}", shell_word(value)));
        let launcher = (!launcher.is_empty()).then(|| launcher.to_owned());
        let words = self.words.iter().map(|word| quoted(word));
        env.chain(launcher).chain(words).collect::<Vec<String>>().join(" ")
    }
}

pub fn is_unknown(word: &str) -> bool {
    word.contains(['$', '`', '\n']) || word.contains(UNKNOWN)
}
