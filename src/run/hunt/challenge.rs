//! A reviewer argues the maintainer's side against each reproduced finding, in a thread of its own.

use anyhow::Result;
use serde::Serialize;

use super::{HuntEvent, Tried, conclude};
use crate::contract::{Agent, Route};
use crate::review::{Review, ReviewEvent, ReviewSession, Subject};
use crate::run::{Event, LockedRun, RunWorktrees, Step, budget, review};
use crate::store::Bug;
use crate::sys::pattern::pattern;
use crate::sys::template;

const MAX_MOCKS: usize = 30;

#[derive(Serialize)]
struct Brief<'a> {
    bug: &'a Bug,
    holdout: &'a str,
    /// The lines of both files that seem to replace real code.
    mocks: Vec<&'a str>,
    subdir: &'a str,
    schema: String,
}

pub fn challenge(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    run.append(Event::Began(Step::Review))?;
    for (claim, tried) in run.state.hunt.tried.clone() {
        let Tried::Reproduced(bug) = tried else { continue };
        let has_answered = |agent: &Agent| {
            run.state.hunt.reviews.iter().any(|(of, turn)| {
                *of == Some(claim) && turn.reviewer == agent.name() && turn.review.is_some()
            })
        };
        let contract = &worktrees.contract;
        let awaited = contract.reviewers.iter();
        let awaited = awaited.filter(|agent| **agent != Agent::Manual && !has_answered(agent));
        let routes = Vec::from_iter(awaited.map(|agent| contract.reviewer_route(agent)));
        if !routes.is_empty() {
            ask(run, worktrees, &routes, claim, &bug)?;
        }
        if !run.state.stage.is_active() {
            return Ok(());
        }
    }
    conclude::conclude(run, worktrees)
}

fn ask(
    run: &mut LockedRun<'_>,
    worktrees: &RunWorktrees,
    routes: &[Route],
    claim: usize,
    bug: &Bug,
) -> Result<()> {
    let (contract, tests) = (&worktrees.contract, &bug.reproduction);
    run.begin(Step::Review, format!("the maintainer's side: {}", bug.title))?;
    let holdout = run.context.home.holdout(tests)?;
    let mocking = pattern!(r"(?i)mock|patch|stub|\bspy|fake|sinon|\b(?:vi|jest)\.fn\b");
    let lines = tests.test_text.lines().chain(holdout.lines()).map(str::trim);
    let brief = Brief {
        bug,
        holdout: &holdout,
        mocks: lines.filter(|line| mocking.is_in(line)).take(MAX_MOCKS).collect(),
        subdir: &contract.project.subdir,
        schema: Review::schema().to_string(),
    };
    let prompt = template::render(include_str!("challenge.md.j2"), &brief)?;

    let (context, repo, stop) = (run.context, run.repo(), run.stop.clone());
    let subject = Subject::between(&run.trees().objects(), contract.base(), contract.base())?;
    let session = ReviewSession::new(context, &repo, subject, &stop);
    session.ask(routes, &[prompt], contract.budget.timeout(), &mut |news| match news {
        ReviewEvent::Doing(line) => {
            run.tell_doing(line);
            Ok(())
        }
        ReviewEvent::Tokens(tokens) => budget::spend(run, tokens),
        ReviewEvent::Answered(opinion) => {
            run.tell_result(opinion.to_string());
            run.append(Event::Hunt(HuntEvent::Challenged { claim, turn: review::turn_of(opinion) }))
        }
    })
}
