//! The gate's questions at the terminal, and what a person can do instead of committing.

use anyhow::Result;

use super::{Session, terminal, tryout};
use crate::contract::{Agent, Attempt, Channel, Code, Consent, Finding, Via};
use crate::gate::{self, Proposal, Question};
use crate::run::{LockedRun, Report, revise};
use crate::sys::{Stream, text};
use crate::view::{self, Page};

/// An answer that leaves the gate, to enter it again afterwards.
pub enum Choice {
    Revise,
    Message(String),
}

pub struct Asker<'a> {
    session: &'a Session,
    channel: Result<Channel, Finding>,
    merges: bool,
    /// Whether a flag has let hooks leave the sandbox.
    may_unconfine: bool,
    has_asked: bool,
    choice: Option<Choice>,
}

impl<'a> Asker<'a> {
    pub fn new(
        session: &'a Session,
        channel: Result<Channel, Finding>,
        merges: bool,
        may_unconfine: bool,
    ) -> Self {
        Self { session, channel, merges, may_unconfine, has_asked: false, choice: None }
    }

    pub fn take_choice(&mut self) -> Option<Choice> {
        self.choice.take()
    }

    /// `None` if a flag has answered already, or nobody can be asked.
    pub fn at_the_terminal(&self) -> Option<Channel> {
        self.channel.clone().ok().filter(|channel| !channel.is_flag())
    }

    pub fn ask(&mut self, run: &LockedRun<'_>, question: Question<'_>) -> Attempt<Consent> {
        let out = self.session.out;
        self.session.meter.finish();
        if std::mem::replace(&mut self.has_asked, true) {
            terminal::forget_typeahead();
        }
        let question = match question {
            Question::Commit(proposal) => {
                let is_in_the_way = self.merges && run.stored.contract.own_edits().is_some();
                let stash = "Your checkout must first be rid of the edits that this run took, as with `git stash --include-untracked`.";
                let page = view::proposal(run, proposal, self.at_the_terminal().is_some());
                out.show(&page.alerts("To merge", is_in_the_way.then_some(stash)));
                return self.channel.clone()?.ask(|| self.offer_choices(run, proposal));
            }
            Question::Merge => {
                out.show(
                    &Page::titled(&run.stored.contract.task.title).code("Branch", [run.branch()]),
                );
                "Merge into your branch?".to_owned()
            }
            Question::UnconfinedHook(_) if self.may_unconfine => {
                self.channel.clone()?;
                return Channel::open(Via::Flag, &self.session.context.env)?.ask(|| Ok(()));
            }
            Question::UnconfinedHook(_) if self.at_the_terminal().is_none() => {
                let refusal = "`--yes` does not let a hook leave the sandbox.";
                return Err(Finding::new(Code::NotApproved, refusal).into());
            }
            Question::UnconfinedHook(hook) => {
                out.show(&view::hindered(hook));
                "Run it as you, outside the sandbox, on the agent's code?".to_owned()
            }
            Question::Push(outgoing) => {
                out.show(&view::outgoing(outgoing));
                let place = text::one_line(&format!("{}/{}", outgoing.remote, outgoing.branch));
                format!("Push to {place}?")
            }
            Question::PullRequest(draft) => {
                out.show(&view::pull_request(draft));
                format!("Open this pull request in {}?", draft.target.repository)
            }
        };
        let agrees = || if terminal::confirm(&question, &run.stop)? { Ok(()) } else { declined() };
        self.channel.clone()?.ask(agrees)
    }

    /// Succeeds only for a yes.
    fn offer_choices(&mut self, run: &LockedRun<'_>, proposal: &Proposal) -> Attempt<()> {
        let can_revise = revise::require_possible(run).is_ok();
        let and = if self.merges { ", and merge into your branch" } else { "" };
        let revise = if can_revise { " r revise," } else { "" };
        let question = format!("Commit{and}? [y/N, d diff,{revise} e edit message, t try]");
        let (session, checkout) = (self.session, &run.stored.project_dir);
        let mut draft = proposal.text.clone();
        loop {
            let done = match terminal::line(&question, &run.stop)?.as_str() {
                "y" | "yes" => return Ok(()),
                "" | "n" | "no" | "q" => return declined(),
                "d" => {
                    session.paged(&Page::default().patch(&proposal.patch), Stream::Stderr, checkout)
                }
                "r" if can_revise => {
                    self.choice = Some(Choice::Revise);
                    Ok(())
                }
                "e" => self.edit(run, &mut draft),
                "t" if !terminal::confirm(view::tryout::QUESTION, &run.stop)? => Ok(()),
                "t" => match tryout::try_out(session, run, &[], &run.stop) {
                    Ok(_) => Ok(()),
                    Err(error) => error.into_findings().map(|found| self.show_findings(&found)),
                },
                _ => Ok(()),
            };
            if let Err(error) = done {
                // A pager, editor or copy that fails leaves the other choices open.
                run.stop.check()?;
                session.out.error(error, &session.context.whereabouts(None));
            }
            if self.choice.is_some() {
                return declined();
            }
        }
    }

    /// A message that the gate would refuse stays in `draft`, so that nothing typed is lost.
    fn edit(&mut self, run: &LockedRun<'_>, draft: &mut String) -> Result<()> {
        let edited = self.session.edit_message(draft, &run.stored.project_dir, &run.stop)?;
        let Some(edited) = edited else { return Ok(()) };
        match gate::accept_message(&edited) {
            Ok(message) => self.choice = Some(Choice::Message(message)),
            Err(refusal) => self.show_findings(&[refusal]),
        }
        *draft = edited;
        Ok(())
    }

    fn show_findings(&self, findings: &[Finding]) {
        let messages = findings.iter().map(|finding| &finding.message);
        self.session.out.show(&Page::default().alerts("Refused", messages));
    }

    pub fn wants_conflict_resolved(&self, run: &LockedRun<'_>, report: &Report) -> Result<bool> {
        let is_conflict = report.findings.iter().any(|found| found.code == Code::ReplayConflict);
        let Some(channel) = self.at_the_terminal().filter(|_| is_conflict && run.can_repair())
        else {
            return Ok(false);
        };
        let files = Page::titled(&run.stored.contract.task.title)
            .alerts("Conflict", report.findings.iter().flat_map(|found| &found.path));
        let question = match &run.stored.contract.agent {
            Agent::Manual => {
                "Your branch changed that too. Resolve it in the workspace?".to_owned()
            }
            agent => format!(
                "Your branch changed that too. Have {} resolve it, as a repair?",
                agent.name()
            ),
        };
        Ok(terminal::consent(self.session, channel, &files, &question)?.is_some())
    }
}

fn declined() -> Attempt<()> {
    Err(Finding::new(Code::NotApproved, "You did not consent. The work is kept.").into())
}
