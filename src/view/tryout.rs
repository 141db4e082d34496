//! What a person is told around `selfdex try`.

use super::page::Page;
use crate::run::{Run, Tryout};
use crate::sys::Exit;

/// For where one key starts it. Whoever types `selfdex try` has asked for exactly that.
pub const QUESTION: &str = "Run the agent's code as you, outside the sandbox?";

pub fn caution(run: &Run) -> Page {
    let is_verified = run.state.rounds.last().is_some_and(|round| {
        let seen = &round.verification;
        seen.findings.is_empty() && Tryout::tree_of(run).is_ok_and(|tree| *tree == seen.tree)
    });
    let as_you = "This runs the agent's code as you, outside the sandbox, with your .env files.";
    let unverified = (!is_verified).then_some("That code has not passed verification.");
    Page::titled(&run.stored.contract.task.title)
        .alerts("Caution", [as_you].into_iter().chain(unverified))
}

pub fn ready(copy: &Tryout, is_shell: bool) -> Page {
    let shell = "`exit` removes the copy, with whatever you change in it.";
    Page::default()
        .code("Copy", [copy.dir.display()])
        .code("With your", copy.env_files.iter().map(|file| file.display()))
        .list("Shell", is_shell.then_some(shell))
}

pub fn ended(exit: Exit) -> Page {
    Page::default().prose("Tried", format!("{exit}; the copy is removed"))
}
