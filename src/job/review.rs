//! A review of a change in the user's own checkout.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::work::{self, Work};
use crate::agent::Usage;
use crate::contract::{Route, Severity};
use crate::review::{
    self, ApprovedCommands, Author, Brief, CapturedChange, DeclaredRule, HistoryNote, LocalReview,
    MergedComment, OmittedFile, ReviewEvent, ReviewSession, ReviewerResult, Scope, Span, Tree,
    Verdict,
};
use crate::run::{self, Step, Update};
use crate::store::Context;
use crate::sys::{Problem, Repo, Stop, fs, text};
use crate::verify::{ChangedFile, Notice};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReviewRequest {
    pub scope: Scope,
    pub base: Option<String>,
    pub focus: Option<String>,
    pub adversarial: bool,
    /// The reviewers. If there are none, only the rules and the related history are consulted.
    pub routes: Vec<Route>,
    pub timeout: Duration,
    pub by_stop_gate: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Reviewed {
    /// `None` if nothing was found, but a reviewer is missing.
    pub verdict: Option<Verdict>,
    pub summary: String,
    pub findings: Vec<MergedComment>,
    pub next_steps: Vec<String>,
    pub reviewers: Vec<Reviewer>,
    pub memory: Vec<HistoryNote>,
    pub notices: Vec<Notice>,
    pub change: Span,
    pub files: Vec<ChangedFile>,
    pub unshown: Vec<OmittedFile>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Reviewer {
    pub name: String,
    /// `None` if it did not review the whole change.
    pub verdict: Option<Verdict>,
    #[serde(flatten)]
    pub usage: Usage,
}

impl ReviewRequest {
    pub fn take(&self, context: &Context, checkout: &Repo, stop: &Stop) -> Result<CapturedChange> {
        CapturedChange::take(context, checkout, self.scope, self.base.as_deref(), stop)
    }

    /// Consults only the rules and the related history. That is no job, so it works where the
    /// home cannot be written.
    pub fn by_rules(&self, context: &Context, checkout: &Repo) -> Result<Reviewed> {
        let taken = self.take(context, checkout, &context.stop)?;
        let reviewing = ReviewSession::new(context, checkout, taken.subject()?, &context.stop);
        let screening = screen(context, &taken, &reviewing)?;
        Ok(Reviewed::of(&taken, &reviewing, screening, &[], true))
    }

    pub(super) fn carry_out(&self, work: &mut Work<'_>) -> Result<()> {
        let (context, stop) = (work.context, work.stop.clone());
        let taken = self.take(context, &work.checkout, &stop)?;
        let reviewing = ReviewSession::new(context, &taken.checkout, taken.subject()?, &stop);
        let parts = match reviewing.parts() {
            _ if self.routes.is_empty() => None,
            Ok(_) if reviewing.subject.is_empty() => None,
            Ok(_) if reviewing.subject.is_all_unshown() => Some(Err(nothing_to_show().into())),
            Ok(parts) => Some(work.preflight(&self.routes).map(|()| parts)),
            Err(too_large) => Some(Err(too_large.into())),
        };
        if let Some(Ok(_)) = parts {
            fs::replace(&work.job.patch_file(), reviewing.subject.patch())?;
            work.begin()?;
        }

        // What the rules find is reported even if no model can be asked.
        let screening = screen(context, &taken, &reviewing)?;
        let mut opinions: Vec<ReviewerResult> = Vec::new();
        let consulted = parts.map_or(Ok(()), |parts| {
            let parts = parts?;
            let names = Vec::from_iter(self.routes.iter().map(|route| route.agent.name()));
            let files = text::count(reviewing.subject.diff.changes.len(), "file");
            let what = format!("{}, {files}, by {}", taken.span.description, names.join(" and "));
            work.tell(Update::Step(Step::Review, what));
            let brief = Brief {
                focus: self.focus.as_deref(),
                adversarial: self.adversarial,
                notices: &screening.notices,
                ..Brief::default()
            };
            let mut settled = work.job.record.tokens;
            let mut watch = |event| {
                match event {
                    ReviewEvent::Doing(line) => work.tell(Update::Doing(line)),
                    ReviewEvent::Tokens(tokens) => work.spent(settled.saturating_add(tokens))?,
                    ReviewEvent::Answered(opinion) => {
                        work.tell(Update::Result(opinion.to_string()));
                        settled = settled.saturating_add(opinion.usage.total_tokens());
                        work.spent(settled.max(work.job.record.tokens))?;
                        opinions.push(opinion);
                    }
                }
                Ok(())
            };
            let change = (&screening, &parts[..]);
            reviewing.run_reviewers(&self.routes, &brief, change, self.timeout, &mut watch)?;
            opinions.sort_by_key(|opinion| names.iter().position(|name| *name == opinion.reviewer));
            let outages = opinions.iter().filter_map(|opinion| {
                Some(work::outage(&opinion.reviewer, opinion.failure.as_ref()?))
            });
            let both = |a: Problem, b: Problem| Problem::new(format!("{a}\n{b}"), a.next_step);
            outages.reduce(both).map_or(Ok(()), |problem| Err(problem.into()))
        });
        work.job.record.reviewed =
            Some(Reviewed::of(&taken, &reviewing, screening, &opinions, consulted.is_ok()));
        consulted
    }
}

/// A reviewer that saw no line of the change has nothing to approve.
fn nothing_to_show() -> Problem {
    let next_step = "Check them yourself, or choose another change with `--scope`.";
    Problem::new("none of the changed files can be shown to a model", next_step)
}

fn screen(
    context: &Context,
    taken: &CapturedChange,
    reviewing: &ReviewSession<'_>,
) -> Result<LocalReview> {
    if reviewing.subject.is_empty() {
        return Ok(LocalReview::default());
    }
    let of_runs = run::lessons(&context.home, &taken.checkout, None)?;
    reviewing.screen(Author::Anyone, taken.span.base.as_ref(), of_runs)
}

impl Reviewed {
    fn of(
        taken: &CapturedChange,
        reviewing: &ReviewSession<'_>,
        screening: LocalReview,
        opinions: &[ReviewerResult],
        is_complete: bool,
    ) -> Self {
        let reviews = opinions
            .iter()
            .filter_map(|opinion| Some((opinion.reviewer.as_str(), opinion.review.as_ref()?)));
        let reviews = Vec::from_iter(reviews);
        let findings = review::merge(&screening.remarks, &reviews);
        let objects = screening.remarks.iter().any(|remark| remark.severity != Severity::Low)
            || reviews.iter().any(|(_, review)| review.verdict == Verdict::NeedsAttention);

        let by_rules = match screening.remarks.len() {
            _ if reviewing.subject.is_empty() => {
                Some(format!("There is nothing to review in {}.", taken.span.description))
            }
            0 => reviews
                .is_empty()
                .then(|| "The rules found nothing. No model has reviewed the change.".to_owned()),
            count => Some(format!("The rules have {}.", text::count(count, "finding"))),
        };
        let said = reviews.iter().filter(|(_, review)| !review.summary.trim().is_empty());
        let said = said.map(|(name, review)| match opinions.len() {
            1 => review.summary.clone(),
            _ => format!("{name}: {}", review.summary),
        });
        let mut seen = HashSet::new();
        let next_steps = reviews.iter().flat_map(|(_, review)| &review.next_steps);
        let next_steps = next_steps.filter(|step| seen.insert(*step)).cloned().collect();
        let reviewer = |opinion: &ReviewerResult| Reviewer {
            name: opinion.reviewer.clone(),
            verdict: (opinion.review.as_ref().map(|review| review.verdict))
                .filter(|_| opinion.failure.is_none()),
            usage: opinion.usage.clone(),
        };
        Self {
            verdict: if objects {
                Some(Verdict::NeedsAttention)
            } else {
                is_complete.then_some(Verdict::Approve)
            },
            summary: Vec::from_iter(said.chain(by_rules)).join("\n"),
            findings,
            next_steps,
            reviewers: opinions.iter().map(reviewer).collect(),
            memory: screening.memory,
            notices: screening.notices,
            change: taken.span.clone(),
            files: reviewing.subject.diff.summary(),
            unshown: screening.unshown,
            notes: taken.note().into_iter().collect(),
        }
    }

    pub fn blocking(&self) -> impl Iterator<Item = &MergedComment> {
        self.findings.iter().filter(|point| point.remark.blocks())
    }
}

/// Of every `.selfdex.toml`: as it is now, as committed, and at the base of the change.
pub fn unapproved_commands(
    context: &Context,
    checkout: &Repo,
    base: Option<&str>,
) -> Result<Vec<DeclaredRule>> {
    let taken = CapturedChange::take(context, checkout, Scope::WorkingTree, base, &context.stop)?;
    let (snapshot, head) = (&taken.snapshot, checkout.commit_at("HEAD")?);
    let committed = |commit| Tree::open(&snapshot.store, &snapshot.tree_of(commit)?);
    let trees = [&committed(taken.span.base.as_ref())?, &committed(head.as_ref())?, &taken.tree()?];
    let approved = ApprovedCommands::load(&context.home, checkout)?;
    let mut rules = review::declared_rules(&trees, trees.iter().flat_map(|tree| tree.paths()))?;
    rules.retain(|rule| !approved.covers(rule));
    Ok(rules)
}
