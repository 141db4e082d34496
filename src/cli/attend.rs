//! Seeing a run through with the person at the terminal: what it needs, what it asks, and its gate.

use anyhow::Result;

use super::gate::{self, Passed};
use super::output::Format;
use super::{Session, terminal};
use crate::contract::{Approval, Attempt, Channel, Needs};
use crate::run::{self, Answer, LockedRun, Run, Stage, Step, drive, revise};
use crate::view;

/// Takes the run's steps, and asks whenever it stops for the person. With `gate`, that includes the gate.
pub fn go_on(
    session: &Session,
    run: &Run,
    begin: fn(&mut LockedRun<'_>) -> Attempt<()>,
    gate: Option<&gate::Options>,
) -> Result<Answer> {
    let mut run = session.take(run)?;
    let channel = someone_to_ask(session);
    run.is_attended = channel.is_some();
    let mut attempt = begin(&mut run);
    while let (Ok(()), Some(channel)) = (&attempt, channel) {
        terminal::forget_typeahead();
        if let Some(options) = gate.filter(|_| run.state.stage == Stage::Ready) {
            if let Passed::Ended(answer) = gate::pass(session, &mut run, options, Ok(channel))? {
                return Ok(answer);
            }
        } else {
            let can_go_on;
            (run, can_go_on) = answer(session, run, channel)?;
            if !can_go_on {
                break;
            }
        }
        run.is_attended = true;
        attempt = drive::resume(&mut run);
    }
    hand_back(session, &run, attempt)
}

/// A script that reads JSON expects an answer, and no question.
pub fn someone_to_ask(session: &Session) -> Option<Channel> {
    let channel = terminal::channel(false, &session.context.env).ok();
    channel.filter(|_| session.out.format == Format::Text)
}

/// Asks what a blocked run waits for. Returns the run to go on with, which may be a wider one, and whether it can.
pub fn answer<'a>(
    session: &'a Session,
    mut run: LockedRun<'a>,
    channel: Channel,
) -> Result<(LockedRun<'a>, bool)> {
    let Stage::Blocked(step) = run.state.stage else { return Ok((run, false)) };
    let needs = run.needs();
    if !needs.is_empty() {
        if let Some(wider) = offer_to_widen(session, &run, &needs, channel)? {
            return Ok((wider, true));
        } else if step == Step::Repair {
            // The worker is told to undo what was not allowed.
            return Ok((run, true));
        }
    }
    session.meter.finish();
    let prompt = match run.question() {
        Some(question) => {
            session.out.show(&view::question(&run, &question));
            "Your answer, or Enter to leave it:"
        }
        None if needs.is_empty() => return Ok((run, false)),
        None => "Say how to do without, or Enter to leave it:",
    };
    let is_revised = ask_for_words(&mut run, channel, prompt)?;
    Ok((run, is_revised))
}

/// Returns whether the person typed something, which is then a revision.
pub fn ask_for_words(run: &mut LockedRun<'_>, channel: Channel, prompt: &str) -> Result<bool> {
    let mut words = String::new();
    let consent = channel.ask(|| terminal::words(prompt, &run.stop).map(|typed| words = typed))?;
    if words.is_empty() {
        return Ok(false);
    }
    let revision = revise::in_words(run, &words)?;
    let added = revise::add(run, revision, consent);
    added.map(|()| true).or_else(|refusal| refusal.into_findings().map(|_| false))
}

/// The question names each zone, so it is the whole approval of the wider contract.
fn offer_to_widen<'a>(
    session: &'a Session,
    run: &LockedRun<'_>,
    needs: &Needs,
    channel: Channel,
) -> Result<Option<LockedRun<'a>>> {
    let question = format!("The agent needs {}. Allow?", needs.in_words());
    let Some(consent) = terminal::consent(session, channel, &view::needs(run, needs), &question)?
    else {
        return Ok(None);
    };
    let wider = Run::latest(&session.context.home, run::widened(run, needs)?)?;
    let zones = Vec::from_iter(wider.stored.contract.allow.iter().copied());
    let approval = Approval::grant(&wider.stored.contract, consent, &zones);
    let Ok(approval) = approval else { return Ok(None) };
    let mut wider = session.take(&wider)?;
    wider.approve(approval)?;
    let goes_on = format!("goes on as {}, the id of the wider contract", wider.id().short());
    session.out.show(&view::Page::default().prose("Run", goes_on));
    Ok(Some(wider))
}

/// As [`Session::conclude`], with the handoff prompt when the work is now a person's.
pub fn hand_back(session: &Session, run: &LockedRun<'_>, attempt: Attempt<()>) -> Result<Answer> {
    let handoff = if attempt.is_ok() { view::Handoff::of(run)? } else { None };
    let Some(handoff) = handoff else {
        return session.conclude(run, attempt);
    };
    session.meter.finish();
    session.out.answer(&handoff, &handoff.page())?;
    Ok(handoff.report.answer())
}
