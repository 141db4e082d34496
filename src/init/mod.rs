//! `selfdex init`: trying a project's setup and checks in the sandbox, and writing down what works.

mod file;
mod trial;

use std::path::PathBuf;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::toolchain::Toolchain;
use crate::contract::{Confinement, Consent, Grants, keywords, secret};
use crate::isolation::Need;
use crate::plan::{Project, ProjectChoice};
use crate::run::{Progress, Update};
use crate::store::{Context, Whereabouts};
use crate::sys::sandbox::SandboxKind;
use crate::sys::{Problem, text};

#[derive(Default)]
pub struct Request {
    pub project: ProjectChoice,
    /// An empty list leaves the choice to the settings, and else to detection.
    pub setup: Vec<String>,
    pub checks: Vec<String>,
    pub grants: Grants,
    /// Whether the person has named `unconfined`.
    pub allows_unconfined: bool,
}

/// What is tried, and then written.
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct Terms {
    pub setup: Vec<String>,
    pub checks: Vec<String>,
    /// Those of the checks that were taken from CI, and are left out if they fail.
    #[serde(skip)]
    optional: Vec<String>,
    pub grants: Grants,
}

pub enum Question<'a> {
    /// Whether to give the project's code what its own file asks for.
    GrantsOfTheFile(&'a Terms),
    /// Whether to run a setup that failed in the sandbox as the user, as a run would.
    SetupAsTheUser(&'a Tried),
    /// Whether to try again with a grant that a command lacked.
    Grant(&'a Tried, &'a Need),
}

/// Gives `None` for a no. It fails if [`Question::GrantsOfTheFile`] cannot be put to anyone.
pub type Ask<'a> = &'a mut dyn FnMut(Question<'_>) -> Result<Option<Consent>>;

keywords! {
    pub enum Kind {
        Setup = "setup",
        Check = "check",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Tried {
    pub kind: Kind,
    pub command: String,
    pub passed: bool,
    /// How it went, in a few words.
    pub verdict: String,
    /// The last lines of a command that failed.
    pub tail: String,
    /// What the sandbox kept from it, with the grant that would help.
    pub needs: Vec<Need>,
}

#[derive(Serialize, JsonSchema)]
pub struct Outcome {
    pub file: PathBuf,
    /// Whether there is a check, and every command passed.
    pub passed: bool,
    #[serde(flatten)]
    pub terms: Terms,
    pub tried: Vec<Tried>,
    /// The user's variables that the project names, and that no command got.
    pub withheld: Vec<String>,
    pub next: String,
    #[serde(skip)]
    pub holds_password: bool,
}

pub fn init(
    context: &Context,
    request: &Request,
    progress: &dyn Progress,
    ask: Ask<'_>,
) -> Result<Outcome> {
    let project = Project::load(context, &request.project, None)?;
    let sandbox = SandboxKind::detect(&context.env);
    let fix =
        format!("{} Or give `--allow unconfined`.", SandboxKind::how_to_get_one(&context.env));
    if !Confinement::from(&sandbox).is_full() && !request.allows_unconfined {
        bail!(Problem::new("no full sandbox starts on this machine", fix));
    }
    let mut terms = Terms::of(&project, request)?;
    let mut given = request.grants.clone();
    given.extend(&project.grants());
    if given != request.grants && ask(Question::GrantsOfTheFile(&terms.masked()))?.is_none() {
        let cause = "you did not give the grants that .selfdex.toml asks for";
        bail!(Problem::new(cause, "Take them out of the file."));
    }

    let (mut tried, withheld) = loop {
        let (tried, withheld) = trial::run(context, &project, &sandbox, &terms, progress, ask)?;
        let before = terms.grants.clone();
        for command in &tried {
            for need in &command.needs {
                if let Some(grant) = need.grant.as_setting()
                    && ask(Question::Grant(command, need))?.is_some()
                {
                    terms.grants.extend(&grant);
                }
            }
        }
        if terms.grants == before {
            break (tried, withheld);
        }
    };
    let is_optional = |tried: &Tried| terms.optional.contains(&tried.command);
    for left_out in tried.extract_if(.., |tried| !tried.passed && is_optional(tried)) {
        let Tried { command, verdict, .. } = left_out;
        progress.report(Update::Result(format!("{command}: {verdict}, so it is left to CI")));
        terms.checks.retain(|check| *check != command);
    }
    Ok(Outcome {
        file: file::write(&project.target.dir, &terms)?,
        passed: !terms.checks.is_empty() && tried.iter().all(|command| command.passed),
        next: next_command(&context.whereabouts(Some(&project.target.dir)), &terms, &tried),
        holds_password: terms != terms.masked(),
        terms: terms.masked(),
        tried,
        withheld,
    })
}

impl Terms {
    fn of(project: &Project, request: &Request) -> Result<Self> {
        let Toolchain { setup, checks, optional, .. } = project.commands(&[]);
        // `--check ''` is how a person says "none".
        let choose = |given: &[String], found: Vec<String>| {
            if given.is_empty() {
                found
            } else {
                given.iter().filter(|command| !command.trim().is_empty()).cloned().collect()
            }
        };
        let mut grants = project.grants();
        grants.extend(&request.grants);
        grants.require_sound()?;
        Ok(Self {
            setup: choose(&request.setup, setup),
            checks: choose(&request.checks, checks),
            optional: if request.checks.is_empty() { optional } else { Vec::new() },
            grants,
        })
    }

    fn masked(&self) -> Self {
        let masked = |commands: &[String]| {
            commands.iter().map(|command| secret::mask_command(command)).collect()
        };
        Self {
            setup: masked(&self.setup),
            checks: masked(&self.checks),
            optional: masked(&self.optional),
            grants: self.grants.masked(),
        }
    }
}

fn next_command(whereabouts: &Whereabouts, terms: &Terms, tried: &[Tried]) -> String {
    let needs = tried.iter().flat_map(|command| &command.needs);
    let grants = needs.filter(|need| need.is_strong() && need.grant.as_setting().is_some());
    let flags = std::collections::BTreeSet::from_iter(grants.map(|need| need.grant.flag()));
    // The file alone gives no grant, so those that were just given are named again.
    let Grants { pass_env, ports, read, .. } = &terms.grants;
    let given = (pass_env.iter().map(|name| format!(" --pass-env {name}")))
        .chain(ports.iter().map(|port| format!(" --port {port}")))
        .chain(read.iter().map(|path| format!(" --read {}", text::shell_word(path))));
    let init = whereabouts.command("init") + &String::from_iter(given);
    match tried.iter().find(|command| !command.passed) {
        Some(_) if !flags.is_empty() => format!("{init} {}", Vec::from_iter(flags).join(" ")),
        Some(failed) => format!("{init} --{} CMD", failed.kind),
        None if terms.checks.is_empty() => format!("{init} --check CMD"),
        None => whereabouts.command("plan"),
    }
}
