//! Sandboxes for commands that run an agent's code.
//!
//! A [`Sandbox`] is an allow-list. It starts from the system's folders, the user's toolchains and a
//! private home, and the caller adds the rest. Each [`SandboxKind`] enforces the same [`Access`].

mod access;
mod bubblewrap;
mod codex;
mod home;
#[cfg(target_os = "linux")]
mod landlock;
mod ports;
mod seatbelt;
mod settings;
mod system;
mod toolchains;
mod variables;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Cmd, Env, fs};
pub use access::{Access, Reach};
pub use codex::filesystem_rules as codex_filesystem_rules;
pub use home::reset as reset_home;
pub use home::{Downloads, is_download};
pub(super) use ports::PortForwarder;
pub use ports::{RELAY_SUBCOMMAND, relay};
pub use toolchains::{
    behind as toolchains_behind, named_in as programs_named_in, times as toolchain_times,
};
pub use variables::is_credential_variable;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum SandboxKind {
    Bubblewrap(PathBuf),
    /// Seatbelt has no loopback or temp folders of its own, so a command shares the machine's.
    Seatbelt {
        shared_temp: Vec<PathBuf>,
    },
    /// Landlock limits access to files, but neither the network nor changes to a file's mode.
    Landlock,
    Unavailable,
}

impl SandboxKind {
    /// The strongest sandbox that really starts on this machine.
    pub fn detect(env: &Env) -> Self {
        bubblewrap::find(env).or_else(|| seatbelt::find(env)).unwrap_or_else(Self::kernel_only)
    }

    /// What the user can do to make a full sandbox start on this machine.
    pub fn how_to_get_one(env: &Env) -> String {
        how_to_get_one_on(std::env::consts::OS, env)
    }

    fn starts(&self, env: &Env) -> bool {
        let access = Access { readable: system::folders(), ..Access::default() };
        let sandbox =
            Sandbox { sandbox: self.clone(), access, env: env.clone(), secrets: Env::default() };
        let probe = sandbox.command("/bin/sh", Path::new("/")).args(["-c", ":"]);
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

fn how_to_get_one_on(system: &str, env: &Env) -> String {
    match system {
        "macos" => seatbelt::HOW_TO_ENABLE.to_owned(),
        _ => bubblewrap::how_to_enable(env),
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sandbox {
    pub sandbox: SandboxKind,
    pub access: Access,
    pub env: Env,
    /// Variables of the user's that were granted. They are never written down.
    #[serde(skip)]
    pub secrets: Env,
}

impl Sandbox {
    /// A sandbox that can read the system's folders and the toolchains that the environment `user`
    /// names. The `private` folders stay hidden even if they lie among those.
    pub fn new(sandbox: SandboxKind, user: &Env, private: &[PathBuf]) -> Self {
        let mut toolchains = toolchains::of(user);
        toolchains.retain(|dir| !private.iter().any(|private| dir.starts_with(private)));
        let mut hidden = [system::private_files(), settings::with_credentials(user)].concat();
        hidden.extend(toolchains.iter().flat_map(|dir| settings::secrets_in(dir)));
        hidden.extend(private.iter().cloned().chain(user.path("HOME")));
        let readable = [system::folders(), toolchains].concat();
        let access = Access { readable, hidden, ..Access::default() };
        let mut env = variables::allowed(user, &access);
        if let SandboxKind::Seatbelt { .. } = sandbox {
            env = seatbelt::adapt(env);
        }
        Self { sandbox, env, access, secrets: Env::default() }
    }

    /// Gives it a home and a temp folder, both inside `dir`, which it may write.
    pub fn with_home(mut self, dir: &Path, user: &Env, downloads: Downloads) -> Result<Self> {
        fs::create_private_dir(dir)?;
        let (home, tmp) = (fs::create_dir_below(dir, "home")?, fs::create_dir_below(dir, "tmp")?);
        let tools = home::link_tools(&home, user, downloads)?;
        self.access.hidden.extend(tools.iter().flat_map(|dir| settings::secrets_in(dir)));
        self.access.readable.extend(tools);
        self.access.readable.extend(settings::copy(&home, user)?);
        self.access.writable.push(dir.to_owned());
        self.env = self.env.with("HOME", home).with("TMPDIR", tmp);
        Ok(self)
    }

    /// Under Seatbelt, reaches the temp folder through a link called `name` in `links`. The path of
    /// a socket has at most 103 bytes on a Mac, and test runners make theirs in that folder.
    ///
    /// The link leads to `dir`, as given to [`Self::with_home`]. A command could replace the temp
    /// folder itself by a link, and a rule for it would then open that link's target.
    pub fn with_short_temp(mut self, dir: &Path, links: &Path, name: &str) -> Result<Self> {
        if let SandboxKind::Seatbelt { .. } = self.sandbox {
            fs::create_private_dir(links)?;
            fs::link_below(links, name, dir)?;
            self.access.writable.push(links.join(name));
            self.env = self.env.with("TMPDIR", links.join(name).join("tmp"));
        }
        Ok(self)
    }

    /// Makes `~/…` lead to the same place in the private home as in the user's.
    pub fn link_into_home(&self, path: &Path, user: &Env) -> Result<()> {
        let (Some(home), Some(theirs)) = (self.env.path("HOME"), user.path("HOME")) else {
            return Ok(());
        };
        match path.strip_prefix(theirs) {
            Ok(name) if name != Path::new("") => fs::link_below(&home, name, path),
            _ => Ok(()),
        }
    }

    /// All variables that its commands have.
    pub fn full_env(&self) -> Env {
        self.env.clone().with_all(&self.secrets)
    }

    pub fn command(&self, program: impl AsRef<OsStr>, dir: &Path) -> Cmd {
        Cmd::new(program, dir, &self.full_env()).sandbox(self.clone())
    }

    pub(super) fn forward_ports(&self) -> Result<Option<PortForwarder>> {
        let has_own_network =
            matches!(self.sandbox, SandboxKind::Bubblewrap(_)) && !self.access.network;
        let is_needed = has_own_network && !self.access.ports.is_empty();
        is_needed.then(|| PortForwarder::start(&self.access.ports)).transpose()
    }

    pub(super) fn wrap(
        &self,
        argv: Vec<OsString>,
        dir: &Path,
        ports: Option<&PortForwarder>,
    ) -> Result<Vec<OsString>> {
        Ok(match (&self.sandbox, ports) {
            (SandboxKind::Bubblewrap(program), None) => {
                bubblewrap::wrap(program, &self.access, argv, dir)
            }
            (SandboxKind::Bubblewrap(program), Some(ports)) => {
                let (mut access, selfdex) = (self.access.clone(), std::env::current_exe()?);
                access.readable.extend([selfdex.clone(), ports.dir().to_owned()]);
                let relay = [selfdex.into(), RELAY_SUBCOMMAND.into(), ports.dir().into()];
                bubblewrap::wrap(program, &access, relay.into_iter().chain(argv).collect(), dir)
            }
            (SandboxKind::Seatbelt { shared_temp }, _) => {
                seatbelt::wrap(shared_temp, &self.access, argv)
            }
            (SandboxKind::Landlock | SandboxKind::Unavailable, _) => argv,
        })
    }

    pub(super) fn spawn(&self, mut command: Command) -> Result<std::process::Child> {
        match self.sandbox {
            #[cfg(target_os = "linux")]
            SandboxKind::Landlock => landlock::spawn(command, &self.access),
            _ => Ok(command.spawn()?),
        }
    }
}
