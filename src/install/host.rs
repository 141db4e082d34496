//! The programs that Selfdex can be installed in, and what they have in common.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::agent::{self, claude, codex};
use crate::contract::{digest, keywords};
use crate::store::Context;
use crate::sys::{Cmd, Env, Hint, Problem, fs};

keywords! {
    pub enum Host {
        Codex = "codex",
        Claude = "claude",
    }
}

impl Host {
    /// The hosts on `PATH`. If there is none, this returns Codex, so that its absence is reported.
    pub fn found(env: &Env) -> Vec<Self> {
        let found =
            Vec::from_iter(Self::ALL.iter().copied().filter(|host| host.program(env).is_ok()));
        if found.is_empty() { vec![Self::Codex] } else { found }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
        }
    }

    pub(super) fn how_to_install(self) -> &'static str {
        match self {
            Self::Codex => codex::INSTALL,
            Self::Claude => claude::INSTALL,
        }
    }

    pub(super) fn program(self, env: &Env) -> Result<PathBuf, Problem> {
        agent::find_program(self.as_str(), self.how_to_install(), env)
    }
}

/// A host, and the folder in which this user keeps its settings.
#[derive(Clone)]
pub struct InstallTarget<'a> {
    pub context: &'a Context,
    pub host: Host,
    pub home: PathBuf,
}

impl<'a> InstallTarget<'a> {
    pub fn locate(context: &'a Context, host: Host) -> Result<Self> {
        let env = &context.env;
        let home = match host {
            Host::Codex => (env.path("CODEX_HOME"))
                .or_else(|| Some(env.path("HOME")?.join(".codex")))
                .ok_or_else(|| Problem::new("HOME is not set", "Set HOME, or CODEX_HOME."))?,
            Host::Claude => claude::config_dir(env)?,
        };
        Ok(Self { context, host, home: fs::resolve(&home)? })
    }

    /// The folder for the marketplace and a copy of the binary. The copy outlives the build folder
    /// or cache that Selfdex was run from.
    pub fn bundle_dir(&self) -> PathBuf {
        let name = digest(self.home.as_os_str().as_encoded_bytes());
        let hosts = self.context.home.dir().join("hosts");
        hosts.join(format!("{}-{}", self.host, &name[..8]))
    }

    pub fn binary(&self) -> PathBuf {
        self.bundle_dir().join("bin/selfdex")
    }

    /// Runs the host outside any project, and returns what it printed.
    pub fn run(&self, args: &[&str]) -> Result<String> {
        let (host, env) = (self.host, &self.context.env);
        let command = Cmd::new(host.program(env)?, Path::new("/"), env).args(args);
        let command = match host {
            Host::Codex => command.env("CODEX_HOME", &self.home).env("RUST_BACKTRACE", "0"),
            Host::Claude => command,
        };
        let command = command.deadline(Duration::from_secs(120)).stop(&self.context.stop);
        let output = command.output().hint(host.how_to_install())?;
        if !output.exit.success() {
            let said = if output.stderr.is_empty() { output.stdout } else { output.stderr };
            let said = String::from_utf8_lossy(&said);
            bail!(Problem::new(
                format!("`{host} {}` failed: {}", args.join(" "), said.trim()),
                format!("Fix what {} reports, or update it, and try again.", host.title()),
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
