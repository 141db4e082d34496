//! A turn of Claude Code or the Gemini CLI: one process, which prints its events and then exits.

use std::path::Path;

use serde_json::Value;

use super::output::headline;
use super::process::Process;
use super::{Activity, Assignment, TurnResult, Usage};
use crate::sys::{Cmd, Env};

pub struct Headless<'a> {
    assignment: &'a Assignment<'a>,
    pub process: Process<'a>,
    pub usage: &'a mut Usage,
    pub watch: &'a mut dyn FnMut(Activity),
    /// Whether the program has opened a session.
    pub started: bool,
}

/// Starts the program, and has `follow` read its events. `name` and `env` are as for a [`Process`].
pub fn take_turn(
    name: &'static str,
    command: Cmd,
    env: &Env,
    assignment: &Assignment<'_>,
    usage: &mut Usage,
    watch: &mut dyn FnMut(Activity),
    follow: impl Fn(&mut Headless<'_>) -> TurnResult<String>,
) -> TurnResult<String> {
    let command = command.deadline(assignment.deadline).stop(assignment.stop);
    let mut resume = assignment.session_to_resume();
    loop {
        let command = command.clone().args(resume.map(|session| format!("--resume={session}")));
        let mut process = Process::start(name, command, env)?;
        process.child.close_stdin();
        let mut turn = Headless { assignment, process, usage, watch, started: false };
        let answer = follow(&mut turn);
        // The program exits at once if it no longer has the session. The loop then starts a new one.
        if answer.is_ok() || turn.started || resume.take().is_none() {
            return answer;
        }
    }
}

impl Headless<'_> {
    pub fn note_session(&mut self, id: String, model: String) {
        self.usage.model = Some(model);
        if self.assignment.is_resumable() {
            (self.watch)(Activity::Session(id));
        }
    }

    pub fn note_doing(&mut self, line: &str) {
        (self.watch)(Activity::Doing(headline(line, self.process.env)));
    }

    /// Describes the call in a few words. The tools of both programs name their inputs alike.
    pub fn note_call(&mut self, tool: &str, input: &Value) {
        let line = match ["command", "file_path", "pattern"].map(|name| input[name].as_str()) {
            [Some(command), ..] => format!("running {command}"),
            [_, Some(path), _] => {
                let verb = if matches!(tool, "Read" | "read_file") { "reading" } else { "editing" };
                let path = Path::new(path);
                let path = path.strip_prefix(self.assignment.dir).unwrap_or(path);
                format!("{verb} {}", path.display())
            }
            [.., Some(pattern)] => format!("searching for {pattern}"),
            _ if tool == "StructuredOutput" => "answering".to_owned(),
            _ => format!("using {tool}"),
        };
        self.note_doing(&line);
    }
}
