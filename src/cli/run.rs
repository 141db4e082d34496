//! `selfdex run`

use anyhow::Result;
use serde::Serialize;

use super::{Session, approve, ask, gate, plan};
use crate::contract::Agent;
use crate::run::{Answer, Live, Phase, Report, Run, Status};
use crate::sys::Problem;
use crate::view;

/// Run an approved contract up to the gate. With no id: plan, approve, run and commit, step by step
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex run\n  selfdex run 3fa9\n  selfdex run --agent manual --task \"Reword the intro\" --write README.md"
)]
pub struct Args {
    /// The contract's id, or the start of it
    #[arg(conflicts_with = "planning")]
    id: Option<String>,
    #[command(flatten)]
    flags: plan::Flags,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let Some(id) = self.id else {
            return lead_through(session, self.flags);
        };
        let run = session.find(&id)?;
        if let Err(unapproved) = run.approved() {
            return session.conclude(&run, Err(unapproved.into()));
        }
        let mut live = session.take(&run)?;
        let attempt = live.start();
        hand_back(session, &live, attempt)
    }
}

fn lead_through(session: &Session, flags: plan::Flags) -> Result<Answer> {
    let plan = flags.plan(session)?;
    let Some(filed) = plan.filed.clone() else {
        plan::print(session, &plan, None)?;
        return Ok(Answer::Yes);
    };
    session.out.show(&view::plan(&plan, false));
    let mut run = Run::latest(&session.center.home, filed)?;
    let approval = (|| {
        let consent = ask::channel(false, &session.center.env)?;
        if let Some(cause) = &plan.not_saved {
            return Err(
                Problem::new(cause, "Point SELFDEX_HOME at a folder that you can write.").into(),
            );
        }
        if !run.state.is_open() {
            run.preflight(&session.center)?;
            run = approve::obtain(session, &run, consent, Vec::new())?;
        }
        Ok(consent)
    })();
    let consent = match approval {
        Ok(consent) => consent,
        Err(refusal) => return session.conclude(&run, Err(refusal)),
    };

    let mut live = session.take(&run)?;
    let attempt = live.start();
    if attempt.is_err() || live.state.phase != Phase::Ready {
        return hand_back(session, &live, attempt);
    }
    ask::forget_typeahead();
    gate::pass(session, &mut live, &gate::Options::default(), Ok(consent))
}

/// As [`Session::conclude`], with the handoff prompt when the work is now a person's.
pub fn hand_back(session: &Session, run: &Live<'_>, attempt: Result<()>) -> Result<Answer> {
    #[derive(Serialize)]
    struct Handoff {
        #[serde(flatten)]
        report: Report,
        prompt: String,
    }
    let by_hand = run.filed.contract.agent == Agent::Manual;
    if attempt.is_err()
        || !by_hand
        || (run.state.phase, run.status()) != (Phase::Working, Status::Open)
    {
        return session.conclude(run, attempt);
    }
    session.meter.finish();
    let handoff = Handoff {
        report: run.report(),
        prompt: run.handoff()?,
    };
    let mut page = view::Page::default();
    page.title("Handoff prompt")
        .gap()
        .verbatim(&handoff.prompt)
        .gap()
        .append(view::outcome(&handoff.report));
    session.out.answer(&handoff, &page)?;
    Ok(handoff.report.answer())
}
