//! The folder that reviewers and the explorer read: a copy of one tree with its secrets masked,
//! from which the original cannot be reached.

use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result};
use git2::FileMode;
use serde_json::Value;
use walkdir::WalkDir;

use super::tree::{MAX_TEXT_BYTES, Tree, Withheld};
use crate::agent::{self, Activity, Assignment, Role, Turn};
use crate::analysis::{Files, Target, zones};
use crate::contract::secret::{self, TextKind};
use crate::contract::{Route, Zone};
use crate::lang::Class;
use crate::store::{Context, Scratch};
use crate::sys::sandbox::{Downloads, Sandbox, SandboxKind};
use crate::sys::{Cmd, Env, Hint, Repo, Stop, fs, path};

/// What an agent is asked about the copy.
pub struct AgentRequest<'a> {
    pub role: Role,
    pub prompt: &'a str,
    pub schema: &'a Value,
    pub deadline: Duration,
}

pub struct RedactedCopy {
    dir: PathBuf,
    env: Env,
    sandbox: Sandbox,
    stop: Stop,
    initial_files: Vec<(PathBuf, [i64; 3])>,
    scratch: Scratch,
}

/// A file that is to be copied, not yet masked.
struct Original<'a> {
    path: &'a Path,
    text: Result<String, Withheld>,
    is_executable: bool,
}

impl RedactedCopy {
    /// Copies `tree`. An agent takes files such as `AGENTS.md` as instructions, so those come from
    /// `trusted`.
    pub fn open(
        context: &Context,
        checkout: &Repo,
        tree: &Tree,
        trusted: &Tree,
        stop: &Stop,
    ) -> Result<Self> {
        let original = |path| {
            let source = if is_for_agents(path) { trusted } else { tree };
            let is_odd =
                source.has_mode(path, FileMode::Link) || source.size(path) > Some(MAX_TEXT_BYTES);
            (!is_odd).then(|| Original {
                path,
                text: source.text(path),
                is_executable: source.has_mode(path, FileMode::BlobExecutable),
            })
        };
        Self::populate(context, &checkout.top, tree.paths().filter_map(original), stop)
    }

    /// Copies the text files that planning reads. The project need not be a whole repository, or be
    /// in one.
    pub fn for_planning(context: &Context, target: &Target, files: &Files) -> Result<Self> {
        // Git lets a crafted tree hold any name.
        let is_odd =
            |part: &str| matches!(part, "" | "." | "..") || part.eq_ignore_ascii_case(".git");
        let paths = files.paths().filter(|file| !file.split('/').any(is_odd));
        let originals = paths.filter_map(|file| {
            Some(Original {
                path: Path::new(file),
                text: Ok(files.text(file)?),
                is_executable: false,
            })
        });
        Self::populate(context, target.top(), originals, &context.stop)
    }

    fn populate<'a>(
        context: &Context,
        checkout: &Path,
        files: impl Iterator<Item = Original<'a>>,
        stop: &Stop,
    ) -> Result<Self> {
        let scratch = Scratch::under(&context.home, &context.home.rooms())
            .hint("Point SELFDEX_HOME at a folder that you can write.")?;
        let dir = scratch.path().join("project");
        fs::create_private_dir(&dir)?;
        for Original { path, text, is_executable } in files {
            stop.check()?;
            // An agent's settings can name programs to start.
            if is_for_agents(path) && path.extension().is_none_or(|extension| extension != "md") {
                continue;
            }
            if let Ok(text) = text {
                put(&dir.join(path), &redact(path, &text), is_executable)
                    .with_context(|| format!("cannot copy {} for reading", path.display()))?;
            }
        }

        let env = agent::without_checkout(&context.env, checkout);
        let private = context.private_folders(checkout);
        let mut sandbox = Sandbox::new(SandboxKind::detect(&context.env), &env, &private);
        sandbox.access.readable.push(dir.clone());
        Ok(Self { env, sandbox, stop: stop.clone(), initial_files: inventory(&dir), dir, scratch })
    }

    /// The prompt is masked here, so that no caller can forget to.
    pub fn turn(
        &self,
        route: &Route,
        request: &AgentRequest<'_>,
        watch: &mut dyn FnMut(Activity),
    ) -> Result<Turn> {
        let (own, sandbox, env) = self.new_session()?;
        let assignment = Assignment {
            selfdex: &std::env::current_exe()?,
            role: request.role,
            prompt: &secret::redact(request.prompt, TextKind::Code),
            answer_schema: request.schema,
            dir: &self.dir,
            env: &env,
            sandbox: &sandbox,
            fence: None,
            model: route.model.as_deref(),
            effort: route.effort,
            max_subagents: 0,
            deadline: request.deadline,
            resume: None,
            scratch: &own,
            stop: &self.stop,
        };
        agent::take_turn(&route.agent, &assignment, watch)
    }

    /// A command in the sandbox, with no network, no credentials and no write access to the copy.
    pub fn command(&self, program: &str, below: &Path) -> Result<Cmd> {
        let (_, sandbox, _) = self.new_session()?;
        Ok(sandbox.command(program, &self.dir.join(below)).stop(&self.stop))
    }

    /// Whether no file of the copy has changed. The sandbox should prevent changes, but a verdict
    /// must not depend on that alone.
    pub fn is_intact(&self) -> bool {
        inventory(&self.dir) == self.initial_files
    }

    /// Turns a file name that a command printed in the folder `below` into a path from the top of
    /// the copy.
    pub fn path_of(&self, below: &Path, name: &str) -> Option<PathBuf> {
        let resolved = match Path::new(name).strip_prefix(&self.dir) {
            Ok(inside) => path::resolve("", inside.to_str()?),
            Err(_) => path::resolve(below.to_str()?, name),
        };
        resolved.map(PathBuf::from)
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.dir.join(path).is_file()
    }

    /// Makes the absolute paths in an answer relative to the copy.
    pub fn relative(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.dir.display()), "")
    }

    /// Makes a private folder for one agent or command, and a sandbox in which only temporary files
    /// can be written.
    fn new_session(&self) -> Result<(PathBuf, Sandbox, Env)> {
        let session = tempfile::Builder::new().prefix("").tempdir_in(self.scratch.path())?.keep();
        let own = fs::create_dir_below(&session, "agent")?;
        let sandbox =
            self.sandbox.clone().with_home(&session.join("files"), &self.env, Downloads::Own)?;
        let env = self.env.clone().with("TMPDIR", sandbox.env.get("TMPDIR").unwrap_or_default());
        Ok((own, sandbox, env))
    }
}

pub(super) fn is_for_agents(path: &Path) -> bool {
    zones::of(path).contains(&Zone::AgentConfig)
}

/// A file's text as a reviewer may see it.
pub(super) fn redact(path: &Path, text: &str) -> String {
    let is_code = matches!(Class::of(path), Class::Source | Class::Test);
    secret::redact(text, if is_code { TextKind::Code } else { TextKind::SettingsOrProse })
}

fn put(file: &Path, text: &str, is_executable: bool) -> std::io::Result<()> {
    std::fs::create_dir_all(file.parent().unwrap_or(file))?;
    let mut options = std::fs::File::options();
    options.write(true).create(true).truncate(true).mode(if is_executable { 0o700 } else { 0o600 });
    std::io::Write::write_all(&mut options.open(file)?, text.as_bytes())
}

/// Lists each file with its ctime and size. Unlike mtime, ctime cannot be set by a program.
fn inventory(dir: &Path) -> Vec<(PathBuf, [i64; 3])> {
    let entries = WalkDir::new(dir).sort_by_file_name().into_iter().flatten();
    let stamp = |entry: walkdir::DirEntry| {
        let found = entry.path().symlink_metadata().ok().filter(|metadata| !metadata.is_dir())?;
        Some((entry.into_path(), [found.ctime(), found.ctime_nsec(), found.size() as i64]))
    };
    entries.filter_map(stamp).collect()
}
