//! The review of a verified tree: the rules and the memory, then the reviewers side by side.

use anyhow::{Context, Result};

use super::{Event, LockedRun, ReviewTurn, RunWorktrees, Step, budget, recall, work};
use crate::agent::Usage;
use crate::contract::{Code, Finding, Revision, Route};
use crate::review::{Author, Brief, ReviewEvent, ReviewSession, ReviewerResult, Subject};
use crate::sys::text;

pub fn review(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    let round = run.state.rounds.last().cloned();
    let round = round.context("there is nothing verified to review")?;
    let (contract, seen) = (&worktrees.contract, &round.verification);
    let awaited = round.awaited(contract).into_iter();
    let routes: Vec<Route> = awaited.map(|agent| contract.reviewer_route(agent)).collect();
    let names: Vec<&str> = routes.iter().map(|route| route.agent.name()).collect();
    let what = match names[..] {
        [] => "the rules".to_owned(),
        [name] => format!("{name} reviews the change"),
        _ => format!("{} review the change", names.join(" and ")),
    };
    run.begin(Step::Review, what)?;

    let (context, repo, stop) = (run.context, run.repo(), run.stop.clone());
    let subject = Subject::between(&run.trees().objects(), contract.base(), &seen.tree)?;
    let reviewing =
        ReviewSession::new(context, &repo, subject, &stop).with_history_in(run.trees().objects());
    let screening = match round.screening {
        Some(screening) => screening,
        None => {
            let earlier =
                recall::lessons_in(&context.home, run.stored.git_dir.clone(), Some(run.id()))?;
            let screening = reviewing.screen(Author::Run, Some(contract.base()), earlier)?;
            if !screening.remarks.is_empty() {
                let found = text::count(screening.remarks.len(), "finding");
                run.tell_result(format!("rules: {found}"));
            }
            run.append(Event::Screened(screening.clone()))?;
            screening
        }
    };
    let Some(first) = names.first() else {
        return run.append(Event::Ready);
    };
    let parts = match reviewing.parts() {
        Ok(parts) => parts,
        Err(problem) => {
            let why = format!(
                "No reviewer was asked, as {problem}. Review it yourself: `selfdex plan --from {} --agent manual --reviewer manual`.",
                run.id().short()
            );
            return run.append(Event::Reviewed(ReviewTurn {
                reviewer: (*first).to_owned(),
                usage: Usage::default(),
                review: None,
                findings: vec![Finding::new(Code::ReviewUnavailable, why)],
            }));
        }
    };

    let checks = seen.checks.iter();
    let brief = Brief {
        contract: Some(contract),
        revisions: Revision::prompt(&run.state.revisions)?,
        checks: checks.map(|check| (check.execution.command.as_str(), check.verdict())).collect(),
        notices: &seen.notices,
        ..Brief::default()
    };
    // Missing reviews are journaled last, or another reviewer's answer would unblock the run.
    let mut unavailable = Vec::new();
    let deadline = contract.budget.timeout();
    reviewing.run_reviewers(&routes, &brief, (&screening, &parts), deadline, &mut |news| {
        match news {
            ReviewEvent::Doing(line) => run.tell_doing(line),
            ReviewEvent::Tokens(tokens) => budget::spend(run, tokens)?,
            ReviewEvent::Answered(opinion) => {
                run.tell_result(opinion.to_string());
                match turn_of(opinion) {
                    turn if turn.review.is_none() => unavailable.push(turn),
                    turn => run.append(Event::Reviewed(turn))?,
                }
            }
        }
        Ok(())
    })?;
    unavailable.into_iter().try_for_each(|turn| run.append(Event::Reviewed(turn)))
}

pub(super) fn turn_of(opinion: ReviewerResult) -> ReviewTurn {
    let explain = |failure| work::explain(Code::ReviewUnavailable, &opinion.reviewer, failure);
    ReviewTurn {
        findings: opinion.failure.iter().map(explain).collect(),
        review: opinion.review.filter(|_| opinion.failure.is_none()),
        reviewer: opinion.reviewer,
        usage: opinion.usage,
    }
}
