//! The doctor. It asks the real programs, since files in the right places prove nothing.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Serialize;

use super::bundle::Texts;
use super::host::{Host, InstallTarget};
use super::steps::{holds, is_this_binary};
use super::{claude, codex};
use crate::contract::keywords;
use crate::github::Token;
use crate::run::Leftovers;
use crate::store::{Campaign, Config, Context, Registry};
use crate::sys::sandbox::SandboxKind;
use crate::sys::{Git, Hint, Problem, Stopped, text};

const OLDEST_GIT: [u32; 2] = [2, 32];
pub(super) const INSTALL: &str = "Run `selfdex install`.";

keywords! {
    pub enum Health {
        Pass = "pass",
        /// A core part does not work.
        Fail = "fail",
        /// Selfdex works without it, or only the user can see to it.
        ManualAction = "manual_action",
        /// An earlier failure kept this check from running.
        NotChecked = "not_checked",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    pub id: &'static str,
    pub status: Health,
    pub summary: String,
    pub fix: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub checks: Vec<Check>,
}

impl Diagnosis {
    pub fn is_sound(&self) -> bool {
        self.checks.iter().all(|check| check.status != Health::Fail)
    }

    /// Adds a core check, and returns the value that later checks need if it passed.
    pub(super) fn add_for<T>(&mut self, id: &'static str, probe: Result<(String, T)>) -> Option<T> {
        let (summary, found) = match probe {
            Ok((summary, found)) => (Ok(summary), Some(found)),
            Err(error) => (Err(error), None),
        };
        self.add(id, Health::Fail, summary);
        found
    }

    /// Adds the first core check of a host's answer, which also fails if the host gave none. Returns
    /// the answer for the other checks.
    pub(super) fn add_first<T>(
        &mut self,
        id: &'static str,
        answer: Option<Result<T>>,
        check: fn(&T) -> Result<String>,
    ) -> Option<T> {
        let (probe, answer) = match answer.transpose() {
            Ok(answer) => (answer.as_ref().map(check), answer),
            Err(error) => (Some(Err(error)), None),
        };
        self.add(id, Health::Fail, probe);
        answer
    }

    /// Adds a check, whose status is `on_failure` if it failed. A `probe` of `None` means that it
    /// could not run.
    pub(super) fn add(
        &mut self,
        id: &'static str,
        on_failure: Health,
        probe: impl Into<Option<Result<String>>>,
    ) {
        let (status, summary, fix) = match probe.into() {
            Some(Ok(summary)) => (Health::Pass, summary, None),
            Some(Err(error)) => {
                let fix = Problem::next_step_of(&error)
                    .unwrap_or("Fix that, and run `selfdex doctor` again.");
                (on_failure, format!("{error:#}"), Some(fix.to_owned()))
            }
            None => (Health::NotChecked, "needs what failed".to_owned(), None),
        };
        self.checks.push(Check { id, status, summary, fix });
    }
}

pub fn doctor(context: &Context, hosts: &[Host]) -> Result<Diagnosis, Stopped> {
    use Health::{Fail, ManualAction};
    let (env, stop) = (&context.env, &context.stop);
    let mut report = Diagnosis::default();
    report.add("git", Fail, git(context));
    report.add("home", Fail, home(context));
    report.add("root", Fail, root(context));
    report.add("check_sandbox", ManualAction, check_sandbox(context));
    report.add("disk", ManualAction, disk(context));

    for host in hosts {
        match host {
            Host::Codex => codex::diagnose(context, &mut report),
            Host::Claude => claude::diagnose(context, &mut report),
        }
    }

    let fix = "For private repositories, set GH_TOKEN or run `gh auth login`.";
    let token = Token::find(env).ok_or_else(|| Problem::new("none found", fix).into());
    report.add("github_token", ManualAction, token.map(|token| format!("from {}", token.source)));
    stop.check().map(|()| report)
}

pub(super) fn git(context: &Context) -> Result<String> {
    let version = Git::new(Path::new("/"), &context.env).arg("--version").line()?;
    let numbers: Vec<u32> =
        version.split([' ', '.', '-']).filter_map(|part| part.parse().ok()).collect();
    if numbers[..] < OLDEST_GIT[..] {
        let [major, minor] = OLDEST_GIT;
        bail!(Problem::new(format!("{version} is older than {major}.{minor}"), "Upgrade git."));
    }
    Ok(version)
}

fn home(context: &Context) -> Result<String> {
    let dir = context.home.dir();
    Config::load(context)?;
    let nearest = dir.ancestors().find(|dir| dir.exists()).unwrap_or(dir);
    tempfile::tempfile_in(nearest).hint(
        "Run this from your own terminal, or point SELFDEX_HOME at a folder you can write.",
    )?;
    if dir.metadata().is_ok_and(|found| found.permissions().mode() & 0o022 != 0) {
        let cause = format!("others can write {}, and so could forge an approval", dir.display());
        bail!(Problem::new(cause, "Run `chmod 700` on it."));
    }
    Ok(dir.display().to_string())
}

fn root(context: &Context) -> Result<String> {
    let root = context.root();
    Campaign::load(&root)?;
    let projects = text::count(Registry::load(&root)?.projects.len(), "registered project");
    Ok(format!("{}, with {projects}", root.dir().display()))
}

pub(super) fn check_sandbox(context: &Context) -> Result<String> {
    let cause = match SandboxKind::detect(&context.env) {
        SandboxKind::Bubblewrap(_) => return Ok("bubblewrap starts".to_owned()),
        SandboxKind::Seatbelt { .. } => return Ok("Seatbelt starts".to_owned()),
        SandboxKind::Landlock => "only Landlock starts, which leaves the network open",
        SandboxKind::Unavailable => "none starts, so checks run unconfined",
    };
    let how = SandboxKind::how_to_get_one(&context.env);
    bail!(Problem::new(cause, format!("{how} Until then, each run needs `--allow unconfined`.")))
}

fn disk(context: &Context) -> Result<String> {
    match Leftovers::if_large(&context.home)? {
        Some(held) => bail!(Problem::new(held.to_string(), "Run `selfdex clean`.")),
        None => Ok("closed runs hold little".to_owned()),
    }
}

/// Whether what the host loads from `dir`, and the binary that it runs, are this program's.
pub(super) fn is_current(target: &InstallTarget<'_>, dir: &Path, plugin: &Texts) -> Result<String> {
    if !holds(dir, plugin) || !is_this_binary(&target.binary())? {
        bail!(Problem::new("what is installed is not this program's", INSTALL));
    }
    Ok(format!("matches this program, {}", env!("CARGO_PKG_VERSION")))
}
