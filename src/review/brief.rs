//! What a reviewer is told. It gets the evidence, and none of the author's own account.

use anyhow::Result;
use serde::Serialize;

use super::subject::Subject;
use super::{LocalReview, Review, ReviewComment};
use crate::contract::Contract;
use crate::sys::template;
use crate::verify::Notice;

const MAX_LISTED: usize = 200;

#[derive(Default, Serialize)]
pub struct Brief<'a> {
    /// The contract, if the change comes from a run.
    pub contract: Option<&'a Contract>,
    /// What was added to its task, as [`Revision::prompt`](crate::contract::Revision::prompt) words it.
    pub revisions: String,
    /// Each check's command, and how it went.
    pub checks: Vec<(&'a str, String)>,
    pub focus: Option<&'a str>,
    pub adversarial: bool,
    pub notices: &'a [Notice],
}

#[derive(Serialize)]
struct Prompt<'a> {
    #[serde(flatten)]
    brief: &'a Brief<'a>,
    flagged: &'a [&'a ReviewComment],
    memory: &'a [String],
    files: &'a [&'a str],
    unshown: &'a [(&'a str, &'a str)],
    unlisted: usize,
    part: usize,
    parts: usize,
    patch: &'a str,
    schema: &'a str,
}

impl Brief<'_> {
    pub(super) fn prompts(
        &self,
        subject: &Subject,
        screening: &LocalReview,
        parts: &[String],
    ) -> Result<Vec<String>> {
        let flagged = Vec::from_iter(screening.remarks.iter().take(MAX_LISTED));
        let memory = Vec::from_iter(screening.memory.iter().map(ToString::to_string));
        let files = Vec::from_iter(subject.touched().take(MAX_LISTED));
        let unshown = subject.unshown.iter().map(|file| (file.path.as_str(), file.why.meaning()));
        let unshown = Vec::from_iter(unshown.take(MAX_LISTED));
        let schema = Review::schema().to_string();
        let render = |(index, patch): (usize, &String)| {
            let prompt = Prompt {
                brief: self,
                flagged: &flagged,
                memory: &memory,
                files: &files,
                unshown: &unshown,
                unlisted: subject.unshown.len() - unshown.len(),
                part: index + 1,
                parts: parts.len(),
                patch,
                schema: &schema,
            };
            template::render(include_str!("prompt.md.j2"), &prompt)
        };
        parts.iter().enumerate().map(render).collect()
    }
}
