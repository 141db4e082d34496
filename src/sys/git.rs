//! The `git` program, for everything that depends on the user's configuration.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use super::{Cmd, Env, Hint, ObjectId, Output, Stop};

/// Variables that would point git at another repository, if Selfdex inherits them from a hook or an
/// alias.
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

/// A builder for a `git` command. Clone it to run several commands with the same options.
#[derive(Clone, derive_more::From)]
pub struct Git(Cmd);

/// Wraps a `git` command that was set up elsewhere, as in a sandbox.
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

    /// Git that reads no settings but those of the repository, so none of the user's filters runs.
    pub fn isolated(git_dir: &Path, dir: &Path, env: &Env) -> Self {
        let env =
            env.clone().without(|name, _| name.starts_with("GIT_") && name != "GIT_EXEC_PATH");
        Self::new(dir, &env)
            .env("GIT_DIR", git_dir)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
    }

    /// Also reads the objects in these folders, and never writes there.
    pub fn borrowing(self, object_folders: &[PathBuf]) -> Self {
        // Git splits the list at colons, unless an entry is quoted.
        let quoted = |dir: &PathBuf| {
            format!("\"{}\"", dir.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
        };
        let list = Vec::from_iter(object_folders.iter().map(quoted)).join(":");
        self.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", list)
    }

    /// Keeps a partial clone from fetching the objects that it lacks.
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

    pub fn deadline(self, deadline: Duration) -> Self {
        Self(self.0.deadline(deadline))
    }

    pub fn stop(self, stop: &Stop) -> Self {
        Self(self.0.stop(stop))
    }

    /// Keeps ssh and hooks from waiting for input, for a command that reaches a remote.
    pub fn unattended(self) -> Self {
        // With these variables, ssh passes its prompts to `false`, which declines them.
        let git = self.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
        Self(git.0.env("GCM_INTERACTIVE", "never").without_terminal())
    }

    pub fn into_cmd(self) -> Cmd {
        self.0
    }

    /// Runs git and leaves its exit status to the caller.
    pub fn output(self) -> Result<Output> {
        self.0.output().hint("Check that git 2.32 or newer is on PATH.")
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

    /// Runs a command that was given `-z`, and returns its fields.
    pub fn paths(self) -> Result<Vec<PathBuf>> {
        Ok(nul_separated(&self.run()?).map(Path::to_owned).collect())
    }
}

/// The fields of `-z` output. Names are bytes, so they stay paths and never become strings.
pub fn nul_separated(output: &[u8]) -> impl Iterator<Item = &Path> {
    let fields = output.split(|&byte| byte == 0).filter(|field| !field.is_empty());
    fields.map(|field| Path::new(OsStr::from_bytes(field)))
}

/// The input of a command that is given `-z --stdin`.
pub fn nul_joined(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<u8> {
    let field = |path: &Path| [path.as_os_str().as_bytes(), b"\0"].concat();
    paths.into_iter().flat_map(|path| field(path.as_ref())).collect()
}

/// Whether files under the git filter of this name are stored encrypted, and lie in a checkout as plain text.
pub fn is_cipher(filter: &str) -> bool {
    ["crypt", "sops", "agebox"].iter().any(|cipher| filter.contains(cipher))
}
