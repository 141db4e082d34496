//! Installing and uninstalling as a list of steps, which is shown before any of it is done.
//!
//! Only what differs from the goal is listed, so a second run has nothing to do, and a run that
//! was cut short is finished by the next.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::bundle::{self, MARKETPLACE, PLUGIN_ID, Texts};
use super::codex::Codex;
use super::marked::{self, Owner};
use crate::agent::Role;
use crate::center::Center;
use crate::sys::{fs, text};

pub enum Step {
    CopyBinary(PathBuf),
    /// Replaces the folders of a marketplace of our own.
    WriteMarketplace(PathBuf, Texts),
    WriteFile(PathBuf, String),
    Remove(PathBuf),
    Codex(Vec<String>),
    ForgetHookTrust(PathBuf),
}

pub struct Changes<'a> {
    host: Codex<'a>,
    pub steps: Vec<Step>,
    /// Things of the user's that are left as they are.
    pub kept: Vec<String>,
}

impl<'a> Changes<'a> {
    pub fn to_install(center: &'a Center) -> Result<Self> {
        let host = Codex::locate(center)?;
        host.program()?;
        let (dir, plugin) = (host.bundle_dir(), host.plugin_files()?);
        let mut changes = Self {
            host,
            steps: Vec::new(),
            kept: Vec::new(),
        };

        if !is_this_binary(&changes.host.binary())? {
            changes.steps.push(Step::CopyBinary(changes.host.binary()));
        }
        let marketplace = bundle::marketplace(&plugin);
        if !holds(&dir, &marketplace) {
            changes
                .steps
                .push(Step::WriteMarketplace(dir.clone(), marketplace));
        }
        let source = changes.host.marketplace_source().map(Path::to_owned);
        if source.as_ref() != Some(&dir) {
            if source.is_some() {
                changes.codex(&["marketplace", "remove", MARKETPLACE]);
            }
            changes.codex(&["marketplace", "add", &dir.to_string_lossy()]);
        }
        if source != Some(dir)
            || changes.host.plugin_enabled() != Some(true)
            || !holds(&changes.host.plugin_cache(), &plugin)
        {
            changes.codex(&["add", PLUGIN_ID]);
        }

        let skill = changes.host.skill_dir();
        if marked::owner(&skill.join("SKILL.md")) == Owner::User {
            changes
                .kept
                .push(format!("your own skill in {}", skill.display()));
        } else {
            bundle::global_skill()
                .iter()
                .for_each(|(path, text)| changes.write_marked(skill.join(path), text));
        }
        for &role in Role::ALL {
            match changes.host.role_owner(role)? {
                Owner::User => changes.kept.push(format!("your own `{role}` role")),
                _ => changes.write_marked(changes.host.role_file(role), role.source()),
            }
        }
        Ok(changes)
    }

    pub fn to_uninstall(center: &'a Center) -> Result<Self> {
        let mut changes = Self {
            host: Codex::locate(center)?,
            steps: Vec::new(),
            kept: Vec::new(),
        };
        if changes.host.plugin_enabled().is_some() {
            changes.codex(&["remove", PLUGIN_ID]);
        }
        if changes.host.marketplace_source().is_some() {
            changes.codex(&["marketplace", "remove", MARKETPLACE]);
        }
        let host = &changes.host;
        if host.config_without_trust()?.is_some() {
            changes
                .steps
                .push(Step::ForgetHookTrust(host.home.join("config.toml")));
        }
        let skill = walkdir::WalkDir::new(host.skill_dir())
            .into_iter()
            .flatten()
            .map(|entry| entry.path().to_owned());
        for file in skill
            .filter(|path| !path.is_dir())
            .chain(Role::ALL.iter().map(|&role| host.role_file(role)))
        {
            match marked::owner(&file) {
                Owner::Selfdex => changes.steps.push(Step::Remove(file)),
                Owner::User => changes.kept.push(format!("your own {}", file.display())),
                Owner::Nobody => {}
            }
        }
        changes.steps.extend(
            host.bundle_dir()
                .exists()
                .then(|| Step::Remove(host.bundle_dir())),
        );
        Ok(changes)
    }

    pub fn apply(&self) -> Result<()> {
        if self.steps.iter().any(|step| matches!(step, Step::Codex(_))) {
            fs::create_private_dir(&self.host.home)?;
            // A config that is TOML but not Codex's is found here, before anything is written.
            self.host.run(&["features", "list"])?;
        }
        self.steps
            .iter()
            .try_for_each(|step| self.take(step).with_context(|| format!("could not {step}")))
    }

    fn take(&self, step: &Step) -> Result<()> {
        match step {
            Step::CopyBinary(to) => {
                let folder = to.parent().unwrap_or(to);
                fs::create_private_dir(folder)?;
                // By rename, since a host may be running the old copy.
                let copy = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
                std::fs::copy(std::env::current_exe()?, &copy)?;
                Ok(copy.persist(to)?)
            }
            Step::WriteMarketplace(dir, files) => {
                fs::remove(&dir.join(bundle::PLUGIN_DIR))?;
                files
                    .iter()
                    .try_for_each(|(path, text)| fs::replace(&dir.join(path), text))
            }
            Step::WriteFile(path, text) => fs::replace(path, text),
            Step::Remove(path) => {
                fs::remove(path)?;
                // Only folders that are now empty go.
                let mut folders = path
                    .ancestors()
                    .skip(1)
                    .take_while(|dir| dir.starts_with(self.host.skill_dir()));
                let _ = folders.try_for_each(std::fs::remove_dir);
                Ok(())
            }
            Step::Codex(args) => self
                .host
                .run(&Vec::from_iter(args.iter().map(String::as_str)))
                .map(drop),
            Step::ForgetHookTrust(config) => self
                .host
                .config_without_trust()?
                .map_or(Ok(()), |text| fs::replace(config, text)),
        }
    }

    fn codex(&mut self, args: &[&str]) {
        self.steps.push(Step::Codex(
            ["plugin"]
                .iter()
                .chain(args)
                .map(|&arg| arg.to_owned())
                .collect(),
        ));
    }

    fn write_marked(&mut self, path: PathBuf, text: &str) {
        let text = marked::mark(&path, text);
        if marked::owner(&path) != Owner::User
            && std::fs::read(&path).ok().as_deref() != Some(text.as_bytes())
        {
            self.steps.push(Step::WriteFile(path, text));
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CopyBinary(to) => write!(f, "copy this program to {}", to.display()),
            Self::WriteMarketplace(dir, _) => write!(f, "write the plugin under {}", dir.display()),
            Self::WriteFile(path, _) => write!(f, "write {}", path.display()),
            Self::Remove(path) => write!(f, "remove {}", path.display()),
            Self::Codex(args) => write!(
                f,
                "run codex {}",
                Vec::from_iter(args.iter().map(|arg| text::shell_word(arg))).join(" ")
            ),
            Self::ForgetHookTrust(config) => write!(
                f,
                "remove the trust in the plugin's hook from {}",
                config.display()
            ),
        }
    }
}

pub(super) fn holds(dir: &Path, files: &Texts) -> bool {
    files.iter().all(|(path, text)| {
        std::fs::read(dir.join(path)).is_ok_and(|found| found == text.as_bytes())
    })
}

pub(super) fn is_this_binary(copy: &Path) -> Result<bool> {
    let running =
        std::fs::read(std::env::current_exe()?).context("cannot read this program's own file")?;
    Ok(std::fs::read(copy).is_ok_and(|copy| copy == running))
}
