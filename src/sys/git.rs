//! The `git` program, for everything that depends on the user's configuration.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Cmd, Env, Hint, ObjectId, Output, Stop};

/// Inherited from a hook or an alias, these would aim git at another repository.
const REDIRECTS: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_GRAFT_FILE",
];

/// A `git` command line in the making. Clone it to run several commands alike.
#[derive(Clone)]
pub struct Git(Cmd);

impl Git {
    /// Git as the user has set it up, hooks included. It never asks for credentials.
    pub fn with_hooks(dir: &Path, env: &Env) -> Self {
        let program = env.find_program("git").unwrap_or_else(|| "git".into());
        let env = Self::without_redirects(env.clone()).with("GIT_TERMINAL_PROMPT", "0");
        Self(Cmd::new(program, dir, &env).arg("--no-pager"))
    }

    /// Git for bookkeeping: no hook, no file monitor, and no housekeeping on the side.
    pub fn new(dir: &Path, env: &Env) -> Self {
        Self::with_hooks(dir, env)
            .config("core.hooksPath=/dev/null")
            .config("core.fsmonitor=false")
            .config("log.showSignature=false")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_LITERAL_PATHSPECS", "1")
    }

    /// For planning: a partial clone does not fetch what it lacks.
    pub fn offline(self) -> Self {
        self.env("GIT_NO_LAZY_FETCH", "1")
    }

    /// Git has no switch for filters, so every setting of every filter is blanked.
    pub fn without_filters(self) -> Result<Self> {
        let settings = (self.clone()).args(["config", "-z", "--name-only", "--list"]).paths()?;
        let blanks = (settings.iter().map(|name| name.as_os_str()))
            .filter(|name| name.as_bytes().starts_with(b"filter."))
            // Unlike `-c`, this form takes a name that holds `=`.
            .map(|name| OsString::from_iter(["--config-env=".as_ref(), name, "=BLANK".as_ref()]));
        Ok(self.env("BLANK", "").args(blanks))
    }

    pub fn without_redirects(env: Env) -> Env {
        env.without(|name, _| REDIRECTS.contains(&name))
    }

    pub fn config(self, setting: &str) -> Self {
        self.args(["-c", setting])
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self(self.0.args(args))
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        Self(self.0.arg(arg))
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        Self(self.0.env(name, value))
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self(self.0.input(input))
    }

    pub fn stop(self, stop: &Stop) -> Self {
        Self(self.0.stop(stop))
    }

    /// For git that reaches a remote, where neither ssh nor a hook may wait on a question.
    pub fn unattended(self) -> Cmd {
        // With these, ssh puts its questions to a program that declines them.
        (self.0.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force"))
            .env("GCM_INTERACTIVE", "never")
            .deaf_to_terminal()
    }

    pub fn into_cmd(self) -> Cmd {
        self.0
    }

    /// Runs git and leaves its exit status to the caller.
    pub fn output(self) -> Result<Output> {
        self.0.output().hint("Check that git 2.31 or newer is on PATH.")
    }

    /// Runs git and returns its stdout. Failure is an error in git's own words.
    pub fn run(self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if !output.exit.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            bail!("git failed ({}): {}", output.exit, said.trim());
        }
        Ok(output.stdout)
    }

    pub fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run()?).trim_end().to_owned())
    }

    pub fn object_id(self) -> Result<ObjectId> {
        self.line()?.try_into()
    }

    /// For commands given `-z`.
    pub fn paths(self) -> Result<Vec<PathBuf>> {
        Ok(nul_separated(&self.run()?).map(Path::to_owned).collect())
    }
}

/// The fields of `-z` output. Names are bytes, so they stay paths and never become strings.
pub fn nul_separated(output: &[u8]) -> impl Iterator<Item = &Path> {
    output
        .split(|&byte| byte == 0)
        .filter(|field| !field.is_empty())
        .map(|field| Path::new(OsStr::from_bytes(field)))
}
