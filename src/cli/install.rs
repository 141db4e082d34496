//! `selfdex install` and `selfdex uninstall`

use anyhow::Result;
use serde::Serialize;

use super::{Session, terminal};
use crate::run::Answer;
use crate::setup::{self, Changes, Diagnosis};
use crate::view::{self, Page};

/// Add the plugin, the `$selfdex` skill and the roles to Codex, or upgrade them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex install --dry-run\n  selfdex install")]
pub struct Install {
    #[command(flatten)]
    flags: Flags,
}

/// Remove what `install` added. Runs and records are kept
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex uninstall")]
pub struct Uninstall {
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
struct Flags {
    /// Show the steps, and take none
    #[arg(long)]
    dry_run: bool,
    /// Go ahead without being asked
    #[arg(long)]
    yes: bool,
}

#[derive(Serialize)]
struct Outcome {
    steps: Vec<String>,
    kept: Vec<String>,
    applied: bool,
    #[serde(flatten)]
    diagnosis: Option<Diagnosis>,
}

impl Install {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let changes = Changes::to_install(&session.center)?;
        let title = if changes.steps.is_empty() {
            "Selfdex is already installed in Codex"
        } else {
            "Install Selfdex in Codex"
        };
        self.flags.carry_out(session, &changes, title, |page| {
            let diagnosis = setup::doctor(&session.center)?;
            page.append(view::diagnosis(&diagnosis));
            if diagnosis.is_sound() {
                page.gap()
                    .prose("Next", "Start Codex in a project, and type:");
                page.code(
                    "",
                    ["@selfdex read this project and choose the next safe task"],
                );
            }
            Ok(Some(diagnosis))
        })
    }
}

impl Uninstall {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let changes = Changes::to_uninstall(&session.center)?;
        let title = if changes.steps.is_empty() {
            "There is nothing to remove"
        } else {
            "Remove Selfdex from Codex"
        };
        self.flags.carry_out(session, &changes, title, |page| {
            page.title("Selfdex is not installed in Codex")
                .code("Still there", [session.center.home.dir().display()]);
            Ok(None)
        })
    }
}

impl Flags {
    fn carry_out(
        &self,
        session: &Session,
        changes: &Changes<'_>,
        title: &str,
        afterwards: impl FnOnce(&mut Page) -> Result<Option<Diagnosis>>,
    ) -> Result<Answer> {
        let steps = changes.steps.iter().map(ToString::to_string).collect();
        let mut outcome = Outcome {
            steps,
            kept: changes.kept.clone(),
            applied: false,
            diagnosis: None,
        };
        let mut page = view::changes(title, changes);
        if self.dry_run {
            session
                .out
                .answer(&outcome, page.prose("Dry run", "Nothing was changed."))?;
            return Ok(Answer::Yes);
        }
        session.out.show(&std::mem::take(&mut page));
        if !(changes.steps.is_empty()
            || self.yes
            || (terminal::has_terminal() && terminal::confirm("Go ahead?", &session.center.stop)?))
        {
            session.out.answer(
                &outcome,
                page.title("Nothing was changed")
                    .prose("Next", "Answer yes at a terminal, or add `--yes`."),
            )?;
            return Ok(Answer::Waiting);
        }
        changes.apply()?;
        (outcome.applied, outcome.diagnosis) = (true, afterwards(&mut page)?);
        session.out.answer(&outcome, &page)?;
        Ok(
            if outcome
                .diagnosis
                .is_none_or(|diagnosis| diagnosis.is_sound())
            {
                Answer::Yes
            } else {
                Answer::No
            },
        )
    }
}
