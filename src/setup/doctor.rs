//! The doctor. It asks the real programs, since files in the right places prove nothing.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::bundle::{PLUGIN, PLUGIN_ID, SKILLS};
use super::codex::Codex;
use super::marked::{self, Owner};
use super::steps::{holds, is_this_binary};
use crate::agent::Role;
use crate::agent::codex::{self as program, Loaded};
use crate::center::{Campaign, Center, Config, Registry};
use crate::contract::keywords;
use crate::github::Token;
use crate::sys::sandbox::Sandbox;
use crate::sys::{Git, Hint, Problem, Stopped, fs};

const OLDEST_GIT: [u32; 2] = [2, 31];
/// Permission profiles and the plugin commands were tested from this one on.
const OLDEST_CODEX: [u32; 2] = [0, 177];
const INSTALL: &str = "Run `selfdex install`.";

keywords! {
    pub enum Health {
        Pass = "pass",
        /// A core part does not work.
        Fail = "fail",
        /// Selfdex works without it, or only the user can see to it.
        ManualAction = "manual_action",
        /// An earlier failure kept it from being asked.
        NotChecked = "not_checked",
    }
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub id: &'static str,
    pub status: Health,
    pub summary: String,
    pub fix: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Diagnosis {
    pub checks: Vec<Check>,
}

impl Diagnosis {
    pub fn is_sound(&self) -> bool {
        self.checks.iter().all(|check| check.status != Health::Fail)
    }

    /// `if_not` is how bad a failure is. A probe of `None` could not be made.
    fn add(&mut self, id: &'static str, if_not: Health, probe: impl Into<Option<Result<String>>>) {
        let (status, summary, fix) = match probe.into() {
            Some(Ok(summary)) => (Health::Pass, summary, None),
            Some(Err(error)) => {
                let fix = Problem::next_step_of(&error)
                    .unwrap_or("Mend that, and run `selfdex doctor` again.");
                (if_not, format!("{error:#}"), Some(fix.to_owned()))
            }
            None => (Health::NotChecked, "needs Codex to start".to_owned(), None),
        };
        self.checks.push(Check {
            id,
            status,
            summary,
            fix,
        });
    }
}

pub fn doctor(center: &Center) -> Result<Diagnosis, Stopped> {
    use Health::{Fail, ManualAction};
    let (env, stop) = (&center.env, &center.stop);
    let mut report = Diagnosis::default();
    report.add("git", Fail, git(center));
    report.add("home", Fail, home(center));
    report.add("root", Fail, root(center));
    report.add("check_sandbox", ManualAction, check_sandbox(center));

    let started = Codex::locate(center).and_then(|host| Ok((codex_version(&host)?, host)));
    let (version, host) = match started {
        Ok((version, host)) => (Ok(version), Some(host)),
        Err(error) => (Err(error), None),
    };
    report.add("codex", Fail, version);
    let host = host.as_ref();
    report.add(
        "sign_in",
        ManualAction,
        host.map(|_| {
            program::sign_in(env, stop)
                .map(|()| "signed in, or its provider needs no account".to_owned())
        }),
    );
    report.add(
        "codex_sandbox",
        Fail,
        host.map(|_| program::sandbox(env, stop).map(|()| "a command ran in it".to_owned())),
    );
    report.add("plugin", Fail, host.map(plugin));
    report.add("plugin_version", Fail, host.map(plugin_version));

    let (loaded, unanswered) = match host.map(|_| program::loaded(PLUGIN, env, stop)) {
        Some(Ok(loaded)) => (Some(loaded), None),
        Some(Err(error)) => (None, Some(Err(error))),
        None => (None, None),
    };
    let loaded = loaded.as_ref();
    report.add("skills", Fail, unanswered.or(loaded.map(skills)));
    report.add("old_skill", Fail, loaded.map(old_skill));
    report.add("mcp", Fail, loaded.map(mcp));
    report.add("hook_trust", ManualAction, loaded.map(hook_trust));
    report.add("roles", Fail, host.map(roles));

    let token = Token::find(env).map(|token| format!("from {}", token.source));
    let fix = "For private repositories, set GH_TOKEN or run `gh auth login`.";
    report.add(
        "github_token",
        ManualAction,
        token.ok_or_else(|| Problem::new("none found", fix).into()),
    );
    for (id, what, fix) in [
        (
            "model_access",
            "depends on your account, and no model was called",
            "`/model` in Codex lists what you can use.",
        ),
        (
            "account_plugins",
            "the GitHub and ChatGPT plugins belong to your account",
            "Selfdex needs neither. Add them with `/plugins` in Codex if you want them.",
        ),
    ] {
        report.add(id, ManualAction, Err(Problem::new(what, fix).into()));
    }
    stop.check().map(|()| report)
}

fn git(center: &Center) -> Result<String> {
    let version = Git::new(Path::new("/"), &center.env)
        .arg("--version")
        .line()?;
    at_least(version, OLDEST_GIT, "Upgrade git.")
}

fn codex_version(host: &Codex<'_>) -> Result<String> {
    let version = host.run(&["--version"])?.trim().to_owned();
    at_least(
        version,
        OLDEST_CODEX,
        "Update it with `npm install -g @openai/codex`.",
    )
}

fn at_least(version: String, oldest: [u32; 2], fix: &str) -> Result<String> {
    let numbers: Vec<u32> = version
        .split([' ', '.', '-'])
        .filter_map(|part| part.parse().ok())
        .collect();
    if numbers[..] < oldest[..] {
        bail!(Problem::new(
            format!("{version} is older than {}.{}", oldest[0], oldest[1]),
            fix
        ));
    }
    Ok(version)
}

fn home(center: &Center) -> Result<String> {
    let dir = center.home.dir();
    Config::load(center)?;
    let nearest = dir.ancestors().find(|dir| dir.exists()).unwrap_or(dir);
    tempfile::tempfile_in(nearest).hint(
        "Run this from your own terminal, or point SELFDEX_HOME at a folder you can write.",
    )?;
    if dir
        .metadata()
        .is_ok_and(|found| found.permissions().mode() & 0o022 != 0)
    {
        let cause = format!(
            "others can write {}, and so could forge an approval",
            dir.display()
        );
        bail!(Problem::new(cause, "Run `chmod 700` on it."));
    }
    Ok(dir.display().to_string())
}

fn root(center: &Center) -> Result<String> {
    let root = center.root();
    Campaign::load(&root)?;
    let projects = Registry::load(&root)?.projects.len();
    Ok(format!(
        "{}, with {}",
        root.dir().display(),
        crate::sys::text::count(projects, "registered project")
    ))
}

fn check_sandbox(center: &Center) -> Result<String> {
    let fix = "On Linux, install bubblewrap and allow unprivileged user namespaces.";
    match Sandbox::detect(&center.env) {
        Sandbox::Bubblewrap(_) => Ok("bubblewrap starts".to_owned()),
        Sandbox::Codex(_) => Ok("Codex's sandbox starts".to_owned()),
        Sandbox::Landlock => bail!(Problem::new(
            "only Landlock starts, which confines writes alone",
            fix
        )),
        Sandbox::Unavailable => bail!(Problem::new("none starts, so checks run unconfined", fix)),
    }
}

fn plugin(host: &Codex<'_>) -> Result<String> {
    if !host.home.is_dir() || !host.lists_plugin()? {
        let fix = "Run `selfdex install`, and see that Codex's config does not set `features.plugins = false`.";
        bail!(Problem::new("Codex does not list it as enabled", fix));
    }
    Ok(format!("{PLUGIN_ID} is enabled"))
}

fn plugin_version(host: &Codex<'_>) -> Result<String> {
    if !holds(&host.plugin_cache(), &host.plugin_files()?) || !is_this_binary(&host.binary())? {
        bail!(Problem::new(
            "what is installed is not this program's",
            INSTALL
        ));
    }
    Ok(format!(
        "matches this program, {}",
        env!("CARGO_PKG_VERSION")
    ))
}

fn skills(loaded: &Loaded) -> Result<String> {
    let wanted = SKILLS
        .iter()
        .map(|skill| format!("{PLUGIN}:{skill}"))
        .chain([PLUGIN.to_owned()]);
    let (found, missing): (Vec<String>, Vec<String>) = wanted.partition(|name| {
        loaded
            .skills
            .iter()
            .any(|skill| skill.name == *name && skill.enabled)
    });
    if !missing.is_empty() {
        bail!(Problem::new(
            format!("Codex does not load {}", missing.join(", ")),
            INSTALL
        ));
    }
    Ok(format!("Codex loads all {}", found.len()))
}

/// Selfdex 0.1 left a skill of the same name, which calls its Python scripts.
fn old_skill(loaded: &Loaded) -> Result<String> {
    let theirs = loaded
        .skills
        .iter()
        .filter(|skill| skill.name == PLUGIN && marked::owner(&skill.path) == Owner::User);
    for skill in theirs {
        if fs::read_text(&skill.path)?.is_some_and(|text| !text.contains("selfdex_plan")) {
            let folder = skill.path.parent().unwrap_or(&skill.path).display();
            let cause =
                format!("`$selfdex` finds another skill, such as Selfdex 0.1's, in {folder}");
            bail!(Problem::new(
                cause,
                "Move that folder away, then run `selfdex install`."
            ));
        }
    }
    Ok("none is in the way".to_owned())
}

fn mcp(loaded: &Loaded) -> Result<String> {
    let Some(server) = &loaded.server else {
        bail!(Problem::new(
            "Codex knows no server called selfdex",
            INSTALL
        ));
    };
    if server.plugin_id.as_deref() != Some(PLUGIN_ID) {
        bail!(Problem::new(
            "another server called selfdex hides the plugin's",
            "Run `codex mcp remove selfdex`."
        ));
    }
    if !server.tools.contains_key("selfdex_approve") {
        let why = server
            .tools_error
            .as_deref()
            .unwrap_or("it offers no actions");
        bail!(Problem::new(
            format!("Codex could not use the server: {why}"),
            INSTALL
        ));
    }
    Ok(format!(
        "Codex started it and found {} tools",
        server.tools.len()
    ))
}

fn hook_trust(loaded: &Loaded) -> Result<String> {
    match loaded
        .hooks
        .iter()
        .find(|hook| hook.plugin_id.as_deref() == Some(PLUGIN_ID))
    {
        Some(hook) if hook.enabled && hook.trust_status == "trusted" => {
            Ok("the guard is trusted".to_owned())
        }
        Some(_) => bail!(Problem::new(
            "the guard does not run until you trust it",
            "Start `codex` and trust it when asked, or with `/hooks`."
        )),
        None => bail!(Problem::new(
            "Codex does not see the guard",
            "Run `selfdex install`, and see that hooks are not turned off."
        )),
    }
}

fn roles(host: &Codex<'_>) -> Result<String> {
    let mut found = Vec::new();
    for &role in Role::ALL {
        found.push(match host.role_owner(role)? {
            Owner::Selfdex => role.to_string(),
            Owner::User => format!("{role} (your own)"),
            Owner::Nobody => bail!(Problem::new(
                format!("the `{role}` role is missing"),
                INSTALL
            )),
        });
    }
    Ok(found.join(", "))
}
