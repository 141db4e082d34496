//! Consent through a form that the client shows to the person, and the model never sees.
//!
//! A tool that needs consent leaves a [`Question`] and is refused. It is called again with what was
//! [`FormState`]. It then builds its question anew, and the answer counts only if that is still the
//! very same question. So no lock is held while a person thinks, and nothing can change meanwhile.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use rmcp::model::{
    ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema, Implementation,
};

use super::Token;
use crate::contract::{Channel, Code, Consent, Finding, Via};
use crate::run::Run;
use crate::sys::Env;
use crate::view::Page;

pub const FORM_TIMEOUT: Duration = Duration::from_secs(3600);
const MAX_PENDING: usize = 32;
const FIELD: &str = "confirmation";
const FORM_WIDTH: usize = 100;
/// What is left of 80 columns beside a field's label.
const ROW_WIDTH: usize = 62;
/// This client shows three lines of a form's message, and has no way to show the rest.
const CUTS_MESSAGES: &str = "claude-code";

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    /// Everything that the person reads.
    message: String,
    /// The same, in narrow lines.
    rows: Vec<String>,
    /// What they must type.
    phrase: String,
    /// Tells apart what reads alike, such as two runs of one contract.
    subject: String,
}

impl Question {
    pub fn new(page: &Page, phrase: String, subject: String) -> Self {
        let narrow = page.to_text(ROW_WIDTH, false);
        let lines = narrow.lines().filter(|line| !line.trim().is_empty());
        let rows = lines.flat_map(|line| textwrap::wrap(line, ROW_WIDTH));
        Self {
            message: page.to_text(FORM_WIDTH, false),
            rows: rows.map(String::from).collect(),
            phrase,
            subject,
        }
    }

    /// A question whose title stands above the terms.
    pub fn titled(title: impl Into<String>, terms: Page, phrase: String, subject: String) -> Self {
        Self::new(&Page::titled(title).gap().append(terms), phrase, subject)
    }

    /// As much of a run's id as a person is asked to type.
    pub fn tag(run: &Run) -> &str {
        &run.id().short()[..8]
    }

    /// The field is required and has no default: Codex accepts an empty form without asking.
    pub fn form(&self, client: Option<Implementation>) -> ElicitRequestParams {
        let ask = format!("To agree, type: {}", self.phrase);
        let (message, schema) = if client.is_some_and(|client| client.name == CUTS_MESSAGES) {
            // A field for each line, so that nobody agrees to what they could not read.
            let schema = ElicitationSchema::builder()
                .required_string_property(FIELD, |field| field.title("Answer"));
            let schema = self.rows.iter().enumerate().fold(schema, |schema, (number, row)| {
                schema.string_property(format!("line_{number:05}"), |field| {
                    field.title("│").with_default(row)
                })
            });
            let title = self.message.lines().next().unwrap_or_default();
            (format!("{title}\n{ask}\nThen go down through the terms to Accept."), schema)
        } else {
            let schema = ElicitationSchema::builder()
                .required_string_property(FIELD, |field| field.title(ask));
            (self.message.clone(), schema)
        };
        ElicitRequestParams::FormElicitationParams {
            meta: None,
            message,
            requested_schema: schema.build_unchecked(),
        }
    }

    fn is_agreed_by(&self, answer: &ElicitResult) -> Result<(), &'static str> {
        if answer.action != ElicitationAction::Accept {
            return Err(
                "The form was declined, by the person or by a client that may not ask them.",
            );
        }
        let typed = (answer.content.as_ref()).and_then(|content| content.get(FIELD)?.as_str());
        let typed = typed.unwrap_or_default().to_lowercase();
        if typed.split_whitespace().eq(self.phrase.split(' ')) {
            Ok(())
        } else {
            Err("What was typed is not what the form asked for.")
        }
    }
}

/// What has come back from the client, for one call.
#[derive(Default)]
pub enum FormState {
    #[default]
    NotAsked,
    Answer(Box<(Question, ElicitResult)>),
    /// The tool needs an answer to this question. The server asks it in place of the tool's reply.
    MustAsk(Box<Question>),
    /// Why no answer can be had.
    Unavailable(&'static str),
}

impl FormState {
    /// Uses up the answer. A question that has yet to be asked is refused for now, and kept.
    pub fn consent(&mut self, question: Question, env: &Env) -> Result<Consent, Finding> {
        let agreed = Channel::open(Via::Elicitation, env)?.ask(|| match std::mem::take(self) {
            Self::NotAsked | Self::MustAsk(_) => {
                *self = Self::MustAsk(Box::new(question));
                Err("The person has not been asked yet.")
            }
            Self::Unavailable(why) => Err(why),
            Self::Answer(given) if given.0 == question => question.is_agreed_by(&given.1),
            Self::Answer(_) => Err("What the person was shown is not what would be done now."),
        });
        agreed.map_err(|why| Finding::new(Code::NotApproved, format!("{why} Nothing was granted.")))
    }
}

/// Questions whose answers will come in a later request. The client holds only a random ticket,
/// so it has nothing to forge.
#[derive(Default)]
pub struct Pending(Mutex<VecDeque<(Token, Instant, Question)>>);

impl Pending {
    pub fn issue(&self, question: Question) -> Result<Token> {
        let (ticket, mut pending) = (Token::generate()?, self.lock());
        pending.truncate(MAX_PENDING - 1);
        pending.push_front((ticket.clone(), Instant::now(), question));
        Ok(ticket)
    }

    /// Works once for each ticket, whatever the answer.
    pub fn redeem(&self, ticket: &str) -> Option<Question> {
        let mut pending = self.lock();
        let at = pending.iter().position(|(issued, ..)| issued.is(ticket))?;
        let (_, asked, question) = pending.remove(at)?;
        (asked.elapsed() < FORM_TIMEOUT).then_some(question)
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(Token, Instant, Question)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
