//! `selfdex install` and `selfdex uninstall`

use anyhow::Result;
use serde::Serialize;

use super::{Session, terminal};
use crate::install::{self, Changes, Diagnosis, Host};
use crate::run::Answer;
use crate::view::{self, Page};

/// Add the plugin to Codex and Claude Code, or upgrade it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex install --dry-run\n  selfdex install --host claude")]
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
pub struct Hosts {
    /// codex or claude [default: those found]
    #[arg(long = "host", value_name = "HOST")]
    named: Vec<Host>,
}

impl Hosts {
    pub fn or_found(&self, session: &Session) -> Vec<Host> {
        self.or(Host::found(&session.context.env))
    }

    fn or(&self, default: Vec<Host>) -> Vec<Host> {
        if self.named.is_empty() {
            return default;
        }
        Host::ALL.iter().copied().filter(|host| self.named.contains(host)).collect()
    }
}

#[derive(clap::Args)]
struct Flags {
    #[command(flatten)]
    hosts: Hosts,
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
        let (context, hosts) = (&session.context, self.flags.hosts.or_found(session));
        let changes = hosts.iter().map(|&host| Changes::to_install(context, host));
        let changes = changes.collect::<Result<Vec<_>>>()?;
        let title = if changes.iter().all(|change| change.steps.is_empty()) {
            format!("Selfdex is already installed in {}", titles(&hosts))
        } else {
            format!("Install Selfdex in {}", titles(&hosts))
        };
        self.flags.carry_out(session, &changes, &title, || {
            let diagnosis = install::doctor(context, &hosts)?;
            let first_steps = hosts.iter().filter(|_| diagnosis.is_sound()).map(first_step);
            Ok((view::diagnosis(&diagnosis).sections(first_steps), Some(diagnosis)))
        })
    }
}

fn first_step(host: &Host) -> Page {
    let prompt = match host {
        Host::Codex => "@selfdex read this project and choose the next safe task",
        Host::Claude => "/selfdex:review",
    };
    Page::default()
        .prose("Next", format!("Start {} in a project, and type:", host.title()))
        .code("", [prompt])
}

impl Uninstall {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let (context, hosts) = (&session.context, self.flags.hosts.or(Host::ALL.to_vec()));
        let changes = hosts.iter().map(|&host| Changes::to_uninstall(context, host));
        let changes = changes.collect::<Result<Vec<_>>>()?;
        let with_steps = changes.iter().filter(|change| !change.steps.is_empty());
        let title = match &Vec::from_iter(with_steps.map(Changes::host))[..] {
            [] => "There is nothing to remove".to_owned(),
            hosts => format!("Remove Selfdex from {}", titles(hosts)),
        };
        self.flags.carry_out(session, &changes, &title, || {
            let title =
                format!("Selfdex is not installed in {}", titles(&hosts).replace(" and ", " or "));
            let kept = context.home.folders().filter(|folder| folder.exists());
            Ok((Page::titled(title).code("Still there", kept.map(|folder| folder.display())), None))
        })
    }
}

fn titles(hosts: &[Host]) -> String {
    Vec::from_iter(hosts.iter().map(|host| host.title())).join(" and ")
}

impl Flags {
    /// Shows the steps, asks, and takes them. `afterwards` says how things stand then.
    fn carry_out(
        &self,
        session: &Session,
        changes: &[Changes<'_>],
        title: &str,
        afterwards: impl FnOnce() -> Result<(Page, Option<Diagnosis>)>,
    ) -> Result<Answer> {
        let steps = changes.iter().flat_map(|change| &change.steps).map(ToString::to_string);
        let kept = changes.iter().flat_map(|change| change.kept.clone()).collect();
        let outcome = Outcome { steps: steps.collect(), kept, applied: false, diagnosis: None };
        let page =
            Page::titled(title).code("Steps", &outcome.steps).list("Left alone", &outcome.kept);
        if self.dry_run {
            return session.out.done(&outcome, &page.prose("Dry run", "Nothing was changed."));
        }
        session.out.show(&page);
        let agreed = outcome.steps.is_empty()
            || self.yes
            || (terminal::has_terminal() && terminal::confirm("Go ahead?", &session.context.stop)?);
        if !agreed {
            let next = "Answer yes at a terminal, or add `--yes`.";
            session
                .out
                .answer(&outcome, &Page::titled("Nothing was changed").prose("Next", next))?;
            return Ok(Answer::Waiting);
        }
        changes.iter().try_for_each(Changes::apply)?;
        let (page, diagnosis) = afterwards()?;
        let is_sound = diagnosis.as_ref().is_none_or(Diagnosis::is_sound);
        session.out.answer(&Outcome { applied: true, diagnosis, ..outcome }, &page)?;
        Ok(if is_sound { Answer::Yes } else { Answer::No })
    }
}
