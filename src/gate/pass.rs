//! The way through the gate, whichever front end asks the person.

use anyhow::Result;

use super::{Committed, Proposal, Request, commit, merge, propose};
use crate::contract::Consent;
use crate::run::{Live, Phase, Report};

/// A formatter settles in one pass. A hook that is still changing files after this never will.
const MAX_REFORMATS: usize = 2;

#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// Covers the merge too, if the request has one.
    Commit(&'a Proposal),
    /// For a commit that was made earlier.
    Merge,
}

/// `ask` fails with a finding when the person does not consent.
pub fn pass(
    run: &mut Live<'_>,
    request: &Request,
    mut ask: impl FnMut(&Live<'_>, Question<'_>) -> Result<Consent>,
) -> Result<Report> {
    let (mut given, mut reformats) = (None, 0);
    while run.state.commit.is_none() {
        let proposal = match propose(run, request)? {
            Ok(proposal) => proposal,
            Err(findings) => return Ok(run.report().refused(findings)),
        };
        let consent = match ask(run, Question::Commit(&proposal)) {
            Ok(consent) => *given.insert(consent),
            Err(refusal) => return run.report_after(Err(refusal)),
        };
        match commit(run, proposal, consent)? {
            Committed::Done => {}
            Committed::Reformatted if reformats < MAX_REFORMATS => {
                reformats += 1;
                run.verify()?;
            }
            Committed::Reformatted | Committed::Refused => return Ok(run.report()),
        }
    }
    if run.state.phase == Phase::Committed {
        run.complete()?;
    }
    if request.merge && run.state.merged_into.is_none() {
        let consent = match given.map_or_else(|| ask(run, Question::Merge), Ok) {
            Ok(consent) => consent,
            Err(refusal) => return run.report_after(Err(refusal)),
        };
        if let Err(findings) = merge(run, consent)? {
            return Ok(run.report().refused(findings));
        }
    }
    Ok(run.report())
}
