//! Asking the person at the terminal.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use rustix::termios::{QueueSelector, tcflush};

use super::Session;
use super::output::comment;
use crate::contract::{AttemptError, Channel, Code, Consent, Finding, Via};
use crate::sys::{Env, Stop};
use crate::view::Page;

/// How consent can be had here: the flag, or else a question. Inside an agent, neither.
pub fn channel(yes: bool, env: &Env) -> Result<Channel, Finding> {
    let channel = Channel::open(if yes { Via::Flag } else { Via::Terminal }, env)?;
    if yes || has_terminal() {
        return Ok(channel);
    }
    Err(Finding::new(
        Code::NotApproved,
        "There is no terminal to ask at. Run this in one. In a script of your own, give `--yes` to `approve` and `gate`.",
    ))
}

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Shows the page and asks, unless a flag has answered already. Gives `None` for a no.
pub fn consent(
    session: &Session,
    channel: Channel,
    page: &Page,
    question: &str,
) -> Result<Option<Consent>> {
    let answer = channel.ask(|| {
        session.meter.finish();
        session.out.show(page);
        let agreed = confirm(question, &session.context.stop)?;
        if agreed { Ok(()) } else { Err(AttemptError::Refused(Vec::new())) }
    });
    answer.map(Some).or_else(|error| error.into_findings().map(|_| None))
}

/// Anything but a yes is a no, the end of input included.
pub fn confirm(question: &str, stop: &Stop) -> Result<bool> {
    Ok(matches!(line(&format!("{question} [y/N]"), stop)?.as_str(), "y" | "yes"))
}

/// A short answer, in lower case.
pub fn line(question: &str, stop: &Stop) -> Result<String> {
    Ok(words(question, stop)?.to_lowercase())
}

/// One line as it was typed. It is empty at the end of input.
pub fn words(question: &str, stop: &Stop) -> Result<String> {
    comment(&format!("{} ", console::style(question).for_stderr().bold()));
    // Read on a thread, so that Ctrl-C and `selfdex cancel` are still noticed.
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || sender.send(std::io::stdin().lines().next()));
    loop {
        match answers.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => stop.check().inspect_err(|_| comment("\n"))?,
            Ok(Some(Ok(answer))) => return Ok(answer.trim().to_owned()),
            _ => {
                comment("\n");
                return Ok(String::new());
            }
        }
    }
}

/// Keys pressed while an agent worked are no answer to a question that was not yet asked.
pub fn forget_typeahead() {
    let _ = tcflush(std::io::stdin(), QueueSelector::IFlush);
}
