//! One reviewer's turn, in the proving ground, which holds exactly the verified tree.

use anyhow::{Context, Result};

use super::{Event, Ground, Live, ReviewTurn, Step, Update, work};
use crate::agent::{Role, Usage};
use crate::contract::{Code, Finding};
use crate::review::{self, Review};
use crate::sys::text;

pub fn review(run: &mut Live<'_>, ground: &Ground) -> Result<()> {
    let round = run
        .state
        .rounds
        .last()
        .cloned()
        .context("there is nothing verified to review")?;
    let Some(reviewer) = round.awaited(&ground.contract) else {
        return run.append(Event::Ready);
    };
    let (name, seen) = (reviewer.name(), &round.verification);
    run.begin(Step::Review, format!("{name} reviews the change"))?;
    let unavailable = |why: String| Finding::new(Code::ReviewUnavailable, why);

    let diff = run.diff_to(&seen.tree)?;
    let patch = diff.patch();
    let (usage, answer) = if patch.len() > review::MAX_PATCH_BYTES || diff.unseen().is_some() {
        let why = format!(
            "The patch is larger than the {} KiB that a reviewer is shown. Review it yourself: `selfdex plan --from {} --agent manual --reviewer manual`.",
            review::MAX_PATCH_BYTES >> 10,
            run.id().short()
        );
        (Usage::default(), Err(unavailable(why)))
    } else {
        ground.stage(&seen.tree, &seen.provided)?;
        let untracked = ground.proving.untracked()?;
        let prompt = review::prompt(&ground.contract, &seen.checks, &seen.notices, &patch)?;
        let turn = work::ask(run, ground, reviewer, Role::Reviewer, &prompt)?;
        // Its sandbox should have made this impossible; the verdict does not rest on that alone.
        let wrote =
            !ground.proving.edited()?.is_empty() || ground.proving.untracked()? != untracked;
        let answer = match turn.answer {
            _ if wrote => Err(unavailable(format!(
                "{name} changed files while reviewing, so its verdict is void."
            ))),
            Err(failure) => Err(work::explain(Code::ReviewUnavailable, name, &failure)),
            Ok(text) => Review::parse(&text).map_err(|why| {
                unavailable(format!("{name} did not answer with a review: {why}"))
                    .with_detail(&text::tail(&text, 10))
            }),
        };
        (turn.usage, answer)
    };

    let (review, findings) = match answer {
        Ok(review) => {
            run.tell(Update::Result(format!(
                "{name}: {}, {}",
                review.verdict,
                text::count(review.findings.len(), "finding")
            )));
            let blocking = review.blocking();
            (Some(review), blocking)
        }
        Err(finding) => (None, vec![finding]),
    };
    run.append(Event::Reviewed(ReviewTurn {
        reviewer: name.to_owned(),
        usage,
        review,
        findings,
    }))
}
