//! `selfdex revise`

use anyhow::{Result, ensure};

use super::{Session, attend, gate, terminal};
use crate::contract::{Attempt, Channel, Code, Consent, Finding, Revision, Via};
use crate::run::{Answer, Move, NextStep, Run, drive, revise};
use crate::sys::{Problem, text};
use crate::view;

/// Add to a run's task, or answer its worker. It goes on in the same workspace, and spends no repair
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex revise 3fa9 \"keep the old name as an alias\"\n  selfdex revise 3fa9 --comments"
)]
pub struct Args {
    /// The contract's id, or the start of it
    id: String,
    /// What to change, or your answer [default: you are asked]
    text: Option<String>,
    /// Send the unresolved review comments of its pull request, once you have read them
    #[arg(long, conflicts_with = "text")]
    comments: bool,
    /// Send the comments without being asked, from a script of your own
    #[arg(long, requires = "comments")]
    yes: bool,
    /// Return once it has started, and go on in the background
    #[arg(long)]
    background: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let run = session.find(&self.id)?;
        if let refusal @ Err(_) =
            self.read(session, &run).and_then(|read| send(session, &run, read))
        {
            return self.refuse(session, &run, refusal);
        }
        let run = session.find(run.id().as_str())?;
        if run.is_moving() {
            return queued(session, &run);
        } else if self.background {
            return session.detach(&run, Move::Resume);
        }
        let options = gate::Options::along(run.state.delivery.route.as_ref());
        attend::go_on(session, &run, drive::resume, Some(&options))
    }

    /// What `resume --note` asks for.
    pub fn of_note(run: &Run, note: &str, background: bool) -> Self {
        let (id, text) = (run.id().as_str().to_owned(), Some(note.to_owned()));
        Self { id, text, comments: false, yes: false, background }
    }

    pub fn refuse(&self, session: &Session, run: &Run, refusal: Attempt<()>) -> Result<Answer> {
        let words = self.text.iter().map(|words| format!(" -- {}", text::shell_word(words)));
        let switches = [(" --comments", self.comments), (" --background", self.background)];
        let switches = switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag);
        let (switches, words) = (String::from_iter(switches), String::from_iter(words));
        let command = format!("selfdex revise {}{switches}{words}", run.id().short());
        let report = run.report_after(refusal)?;
        session.out.report(&report.or_at_the_terminal(command, NextStep::Revise))
    }

    fn read(&self, session: &Session, run: &Run) -> Attempt<(Revision, Consent)> {
        let context = &session.context;
        Channel::open(Via::Flag, &context.env)?;
        run.require_latest(&context.home)?;
        revise::require_possible(run)?;
        if self.comments {
            let revision = revise::from_comments(context, run)?;
            session.out.show(&view::revision(run, &revision));
            let consent = terminal::channel(self.yes, &context.env)?.ask(|| -> Attempt<()> {
                let declined = Finding::new(Code::NotApproved, "The comments were not sent.");
                let agreed = terminal::confirm("Send these to the worker?", &context.stop)?;
                if agreed { Ok(()) } else { Err(declined.into()) }
            })?;
            return Ok((revision, consent));
        }
        let words = self.text.clone().map_or_else(|| ask(session, run), Ok)?;
        in_words(session, run, &words)
    }
}

fn ask(session: &Session, run: &Run) -> Result<String> {
    let next_step = format!("Give the words: `selfdex revise {} \"…\"`.", run.id().short());
    ensure!(terminal::has_terminal(), Problem::new("there is no terminal to ask at", next_step));
    let Some(question) = run.question() else {
        return terminal::words("What should change?", &session.context.stop);
    };
    session.out.show(&view::question(run, &question));
    terminal::words("Your answer:", &session.context.stop)
}

/// Words on the command line are the person's consent, unless an agent has typed them.
pub fn in_words(session: &Session, run: &Run, words: &str) -> Attempt<(Revision, Consent)> {
    let consent = Channel::open(Via::Flag, &session.context.env)?.ask(|| Attempt::Ok(()))?;
    Ok((revise::in_words(run, words)?, consent))
}

pub fn send(session: &Session, run: &Run, (revision, consent): (Revision, Consent)) -> Attempt<()> {
    // The person may have taken a while to read or type.
    let run = session.find(run.id().as_str())?;
    revise::send(&session.context, &run, &session.meter, revision, consent)
}

pub fn queued(session: &Session, run: &Run) -> Result<Answer> {
    let report = run.report();
    let note = "The worker gets it once the current step has ended.";
    session.out.done(&report, &view::outcome(&report).prose("Queued", note))
}
