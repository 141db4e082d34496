//! Installing and uninstalling as a list of steps, which is shown before any of it is done.
//!
//! Only what differs from the goal is listed, so a second run has nothing to do, and a run that
//! was cut short is finished by the next.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::bundle::{self, Texts};
use super::claude;
use super::codex;
use super::host::{Host, InstallTarget};
use crate::store::Context;
use crate::sys::{fs, text};

pub enum Step {
    CopyBinary(PathBuf),
    /// Replaces the folders of a marketplace of our own.
    WriteMarketplace(PathBuf, Texts),
    WriteFile(PathBuf, String),
    Remove(PathBuf),
    Run(Host, Vec<String>),
    ForgetHookTrust(PathBuf),
}

pub struct Changes<'a> {
    pub(super) target: InstallTarget<'a>,
    pub steps: Vec<Step>,
    /// Things of the user's that are left as they are.
    pub kept: Vec<String>,
}

impl<'a> Changes<'a> {
    pub fn to_install(context: &'a Context, host: Host) -> Result<Self> {
        let mut changes = Self::none(context, host)?;
        match host {
            Host::Codex => codex::install(&mut changes)?,
            Host::Claude => claude::install(&mut changes)?,
        }
        host.program(&context.env)?;
        Ok(changes)
    }

    pub fn to_uninstall(context: &'a Context, host: Host) -> Result<Self> {
        let mut changes = Self::none(context, host)?;
        match host {
            Host::Codex => codex::uninstall(&mut changes)?,
            Host::Claude => claude::uninstall(&mut changes)?,
        }
        let dir = changes.target.bundle_dir();
        changes.steps.extend(dir.exists().then_some(Step::Remove(dir)));
        Ok(changes)
    }

    fn none(context: &'a Context, host: Host) -> Result<Self> {
        let target = InstallTarget::locate(context, host)?;
        Ok(Self { target, steps: Vec::new(), kept: Vec::new() })
    }

    pub fn host(&self) -> Host {
        self.target.host
    }

    pub fn apply(&self) -> Result<()> {
        if self.steps.iter().any(|step| matches!(step, Step::Run(Host::Codex, _))) {
            fs::create_private_dir(&self.target.home)?;
            // A config that is TOML but not Codex's is found here, before anything is written.
            self.target.run(&["features", "list"])?;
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
                // The copy is renamed into place, since a host may be running the old one.
                let copy = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
                std::fs::copy(std::env::current_exe()?, &copy)?;
                Ok(copy.persist(to)?)
            }
            Step::WriteMarketplace(dir, files) => {
                fs::remove(&dir.join(bundle::PLUGIN_DIR))?;
                files.iter().try_for_each(|(path, text)| fs::replace(&dir.join(path), text))
            }
            Step::WriteFile(path, text) => fs::replace(path, text),
            Step::Remove(path) => {
                fs::remove(path)?;
                // Only folders that are now empty are removed.
                let skill = self.target.home.join(codex::SKILL_DIR);
                let mut folders =
                    path.ancestors().skip(1).take_while(|dir| dir.starts_with(&skill));
                let _ = folders.try_for_each(std::fs::remove_dir);
                Ok(())
            }
            Step::Run(_, args) => {
                self.target.run(&Vec::from_iter(args.iter().map(String::as_str))).map(drop)
            }
            Step::ForgetHookTrust(config) => {
                codex::without_trust(config)?.map_or(Ok(()), |text| fs::replace(config, text))
            }
        }
    }

    /// Adds a step that runs one of the host's own `plugin` commands.
    pub(super) fn plugin(&mut self, args: &[&str]) {
        let args = ["plugin"].iter().chain(args).map(|&arg| arg.to_owned());
        self.steps.push(Step::Run(self.target.host, args.collect()));
    }

    /// Adds the steps that point the host at our marketplace. `now` is where it points so far.
    pub(super) fn add_marketplace(&mut self, now: Option<&Path>) {
        let dir = self.target.bundle_dir();
        if now != Some(&dir) {
            self.remove_marketplace(now);
            self.plugin(&["marketplace", "add", &dir.to_string_lossy()]);
        }
    }

    pub(super) fn remove_marketplace(&mut self, now: Option<&Path>) {
        if now.is_some() {
            self.plugin(&["marketplace", "remove", bundle::MARKETPLACE]);
        }
    }

    /// Adds the steps that copy the binary and write a local marketplace with the plugin.
    pub(super) fn write_bundle(&mut self, plugin: &Texts) -> Result<()> {
        if !is_this_binary(&self.target.binary())? {
            self.steps.push(Step::CopyBinary(self.target.binary()));
        }
        let (dir, marketplace) = (self.target.bundle_dir(), bundle::marketplace(plugin));
        if !holds(&dir, &marketplace) {
            self.steps.push(Step::WriteMarketplace(dir, marketplace));
        }
        Ok(())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CopyBinary(to) => write!(f, "copy this program to {}", to.display()),
            Self::WriteMarketplace(dir, _) => write!(f, "write the plugin under {}", dir.display()),
            Self::WriteFile(path, _) => write!(f, "write {}", path.display()),
            Self::Remove(path) => write!(f, "remove {}", path.display()),
            Self::Run(host, args) => write!(f, "run {host} {}", text::shell_command(args)),
            Self::ForgetHookTrust(config) => {
                write!(f, "remove the trust in the plugin's hook from {}", config.display())
            }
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
