//! `selfdex_revise`

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Start, Tool, ToolCall};
use crate::contract::digest;
use crate::mcp::consent::Question;
use crate::mcp::reply::Reply;
use crate::run::revise;
use crate::sys::{Problem, text};
use crate::view;

/// Add to a run's task, or answer its worker's question, when the person wants something changed.
/// Selfdex's own agent goes on in the same workspace, in the background, and spends no repair. After
/// a commit, it leads to another on the same branch. The person reads it in a form and types a
/// confirmation; you cannot answer for them. Never make the change yourself.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revise {
    /// The contract's id, or the start of it.
    id: String,
    /// The person's wish or answer, in their words.
    text: Option<String>,
    /// In place of `text`: the unresolved review comments of the run's pull request.
    #[serde(default)]
    comments: bool,
}

impl Tool for Revise {
    const NAME: &str = "selfdex_revise";
    const EFFECT: Effect = Effect::Mutates;
    const OPEN_WORLD: bool = true;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let run = call.find(&self.id)?;
        if let refusal @ Err(_) = revise::require_possible(&run) {
            return Reply::report(&run.report_after(refusal)?);
        }
        let (revision, arguments) = match (&self.text, self.comments) {
            (Some(words), false) => {
                (revise::in_words(&run, words)?, format!("-- {}", text::shell_word(words)))
            }
            (None, true) => (revise::from_comments(&call.context, &run)?, "--comments".to_owned()),
            _ => bail!(Problem::new("give either `text` or `comments`", "Call it again with one.")),
        };
        let phrase = format!("revise {}", Question::tag(&run));
        let subject = digest(serde_json::to_vec(&(run.id(), &revision))?);
        let terms = view::revision(&run, &revision);
        let question = Question::titled("Add this to the task?", terms, phrase, subject);
        let consent = match call.form_state.consent(question, &call.context.env) {
            Ok(consent) => consent,
            Err(refusal) => {
                let command = format!("selfdex revise {} {arguments}", run.id().short());
                return Reply::for_the_terminal(run.report().refused(vec![refusal]), command);
            }
        };
        match revise::send(&call.context, &run, &(), revision, consent) {
            Ok(()) => Start { id: self.id, others: Vec::new() }.call(call),
            refusal => Reply::report(&run.report_after(refusal)?),
        }
    }
}
