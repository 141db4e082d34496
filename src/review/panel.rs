//! The models of a review, which follow the rules and the related history. They run in parallel and do
//! not see each other's answers.

use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::Review;
use super::redacted_copy::{AgentRequest, RedactedCopy};
use super::subject::Subject;
use crate::agent::{Activity, Failure, FailureKind, Role, Usage};
use crate::contract::{Route, secret};
use crate::sys::text;

/// What one reviewer made of the whole change.
pub struct ReviewerResult {
    pub reviewer: String,
    pub usage: Usage,
    /// If there is a failure, the review covers only the parts before it.
    pub review: Option<Review>,
    pub failure: Option<Failure>,
}

pub enum ReviewEvent {
    Doing(String),
    /// The tokens spent so far by the reviewers that have not yet answered.
    Tokens(u64),
    Answered(ReviewerResult),
}

/// Each reviewer is given every prompt, one after the other, and each in a new conversation.
pub fn run_reviewers(
    copy: &RedactedCopy,
    subject: &Subject,
    routes: &[Route],
    prompts: &[String],
    deadline: Duration,
    watch: &mut dyn FnMut(ReviewEvent) -> Result<()>,
) -> Result<()> {
    thread::scope(|scope| {
        let (sender, events) = mpsc::channel();
        for (index, route) in routes.iter().enumerate() {
            let sender = sender.clone();
            scope.spawn(move || {
                let send = |event| drop(sender.send((index, event)));
                let result = read_all(copy, route, prompts, deadline, &|event| send(Ok(event)));
                send(result.map(ReviewEvent::Answered));
            });
        }
        drop(sender);

        let (mut spent, mut outcome) = (vec![0; routes.len()], Ok(()));
        // Each reviewer's own event is turned into one about the whole panel.
        let mut of_panel = |index: usize, event| match event {
            ReviewEvent::Doing(line) if routes.len() == 1 => ReviewEvent::Doing(line),
            ReviewEvent::Doing(line) => {
                ReviewEvent::Doing(format!("{}: {line}", routes[index].agent.name()))
            }
            ReviewEvent::Tokens(tokens) => {
                spent[index] = tokens;
                ReviewEvent::Tokens(spent.iter().copied().fold(0, u64::saturating_add))
            }
            ReviewEvent::Answered(result) => {
                spent[index] = 0;
                ReviewEvent::Answered(checked(result, copy, subject))
            }
        };
        for (index, event) in events {
            outcome = outcome.and(event.and_then(|event| watch(of_panel(index, event))));
        }
        outcome
    })
}

fn read_all(
    copy: &RedactedCopy,
    route: &Route,
    prompts: &[String],
    deadline: Duration,
    tell: &dyn Fn(ReviewEvent),
) -> Result<ReviewerResult> {
    let mut result = ReviewerResult {
        reviewer: route.agent.name().to_owned(),
        usage: Usage::default(),
        review: None,
        failure: None,
    };
    for (index, prompt) in prompts.iter().enumerate() {
        if prompts.len() > 1 {
            tell(ReviewEvent::Doing(format!("part {} of {}", index + 1, prompts.len())));
        }
        let before = result.usage.total_tokens();
        let request =
            AgentRequest { role: Role::Reviewer, prompt, schema: &Review::schema(), deadline };
        let turn = copy.turn(route, &request, &mut |activity| match activity {
            Activity::Session(_) => {}
            Activity::Doing(line) => tell(ReviewEvent::Doing(secret::mask(&line))),
            Activity::Tokens(tokens) => tell(ReviewEvent::Tokens(before.saturating_add(tokens))),
        })?;
        let tokens = turn.usage.tokens.map(|tokens| before.saturating_add(tokens));
        result.usage = Usage { tokens: tokens.or(result.usage.tokens), ..turn.usage };
        let parsed = turn.answer.and_then(|answer| {
            Review::parse(&copy.relative(&answer)).map_err(|why| {
                let tail = text::tail(&secret::mask(&answer), 10);
                failure(format!("it did not answer with a review: {why}\n{tail}"))
            })
        });
        match (parsed, &mut result.review) {
            (Ok(part), Some(review)) => review.absorb(part),
            (Ok(part), None) => result.review = Some(part),
            (Err(failure), _) => {
                result.failure = Some(failure);
                break;
            }
        }
    }
    Ok(result)
}

/// Discards a review if files changed during it, and checks that the places that it cites exist.
fn checked(mut result: ReviewerResult, copy: &RedactedCopy, subject: &Subject) -> ReviewerResult {
    if !copy.is_intact() {
        result.review = None;
        result.failure = Some(failure(
            "files were changed while it reviewed, so its verdict is void".to_owned(),
        ));
    }
    let trees = [&subject.new, &subject.old];
    for comment in result.review.iter_mut().flat_map(|review| &mut review.findings) {
        let Some(cited) = comment.file.clone() else {
            continue;
        };
        // A reviewer may cite a path with a patch's `a/` or `b/` prefix.
        let spellings = [Some(cited.as_str()), cited.strip_prefix("b/"), cited.strip_prefix("a/")];
        let mut paths =
            spellings.into_iter().flatten().filter_map(|name| copy.path_of(Path::new(""), name));
        let found = paths
            .find_map(|path| Some((trees.into_iter().find(|tree| tree.contains(&path))?, path)));
        comment.place_exists = Some(match found {
            Some((tree, path)) => {
                comment.file = Some(path.to_string_lossy().into_owned());
                tree.has_place(&path, comment.line_start)
            }
            None => subject.unshown.iter().any(|file| file.path == cited),
        });
    }
    result
}

fn failure(message: String) -> Failure {
    Failure { kind: FailureKind::Other, message }
}

impl std::fmt::Display for ReviewerResult {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.review, &self.failure) {
            (Some(review), None) => {
                let found = text::count(review.findings.len(), "finding");
                write!(f, "{}: {}, {found}", self.reviewer, review.verdict)
            }
            _ => write!(f, "{}: no review", self.reviewer),
        }
    }
}
