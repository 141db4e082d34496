//! Confining commands that run an agent's code.

mod bubblewrap;
mod codex;
mod credentials;
#[cfg(target_os = "linux")]
mod landlock;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Cmd, Env};
pub use credentials::{credential_files, is_credential_variable, settings_without_credentials};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Sandbox {
    Bubblewrap(PathBuf),
    /// Has no loopback of its own, so a command has all of the network or none.
    Codex(PathBuf),
    /// Confines writes only.
    Landlock,
    Unavailable,
}

impl Sandbox {
    /// The strongest sandbox that really starts on this machine.
    pub fn detect(env: &Env) -> Self {
        // On Linux, Codex's sandbox is bubblewrap too, and fails where that does.
        let codex = || {
            env.find_program("codex")
                .filter(|_| cfg!(target_os = "macos"))
                .map(Self::Codex)
                .filter(|it| it.starts(env))
        };
        bubblewrap::find(env).or_else(codex).unwrap_or_else(Self::kernel_only)
    }

    fn starts(&self, env: &Env) -> bool {
        let jail = Jail { sandbox: self.clone(), access: Access::default() };
        let probe = Cmd::new("/bin/sh", Path::new("/"), env).args(["-c", ":"]).jail(jail);
        probe.deadline(Duration::from_secs(10)).output().is_ok_and(|output| output.exit.success())
    }

    fn kernel_only() -> Self {
        #[cfg(target_os = "linux")]
        if landlock::is_available() {
            return Self::Landlock;
        }
        Self::Unavailable
    }
}

/// What a confined command may reach. Whatever is not named here it can read and not write.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Access {
    pub writable: Vec<PathBuf>,
    /// Must stay readable and unwritable even inside the system's temp folder.
    pub read_only: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
    /// For a hidden file, another to be seen in its place, where the sandbox can do that.
    pub stand_ins: BTreeMap<PathBuf, PathBuf>,
    pub network: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Jail {
    pub sandbox: Sandbox,
    pub access: Access,
}

impl Jail {
    pub(super) fn wrap(&self, argv: Vec<OsString>, dir: &Path, env: &Env) -> Vec<OsString> {
        match &self.sandbox {
            Sandbox::Bubblewrap(program) => bubblewrap::wrap(program, &self.access, argv, dir, env),
            Sandbox::Codex(program) => codex::wrap(program, &self.access, argv, dir),
            Sandbox::Landlock | Sandbox::Unavailable => argv,
        }
    }

    pub(super) fn spawn(&self, mut command: Command) -> Result<std::process::Child> {
        match self.sandbox {
            #[cfg(target_os = "linux")]
            Sandbox::Landlock => landlock::spawn(command, &self.access),
            _ => Ok(command.spawn()?),
        }
    }
}
