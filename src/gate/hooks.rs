//! Running the user's hooks in the verification tree, as they would run in the checkout.
//!
//! A hook can call anything in the tree, so it runs in the sandbox. It runs as the user only when a
//! person has been asked exactly that.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::analysis::zones;
use crate::contract::{Code, Finding, secret};
use crate::run::{LockedRun, RunWorktrees, Side, require_success};
use crate::sys::sandbox::{Sandbox, is_credential_variable, programs_named_in};
use crate::sys::{
    Cmd, Env, Exit, GitConfig, Head, ObjectId, Origin, fs, nul_joined, nul_separated, text,
};

const OWN_FOLDER: &str = ".git/hooks";

/// Git's own sections. They hold credentials and name programs, and no hook reads its settings there.
const GITS_OWN: &str = "alias branch commit core credential diff extensions fetch filter gc gpg http \
    imap include includeif index lfs maintenance merge pager protocol push remote safe sendemail submodule tag url";

#[derive(Clone, Copy, PartialEq)]
pub enum Confined {
    Yes,
    No,
}

/// A hook that failed because of the sandbox, as far as its output tells.
pub struct Hindered {
    pub reasons: Vec<String>,
    pub output: String,
}

impl Hindered {
    pub fn to_finding(&self, code: Code) -> Finding {
        let message = format!(
            "A hook or filter cannot work in the sandbox. {} To run it as you, on the agent's code, gate at a terminal or add `--allow unconfined`.",
            self.reasons.join(" ")
        );
        Finding::new(code, message).with_detail(&self.output)
    }
}

/// How a command with hooks ended.
pub struct Ran {
    pub exit: Exit,
    /// The last lines, masked.
    pub output: String,
    pub hindered: Option<Hindered>,
}

pub struct Hooks<'a> {
    pub run: &'a LockedRun<'a>,
    pub worktrees: &'a RunWorktrees,
    sandbox: Sandbox,
    /// What a command gets in the sandbox and outside it alike.
    variables: Env,
    folder: PathBuf,
}

impl<'a> Hooks<'a> {
    /// Stages `tree` on `branch`, which stands at `head`, and puts the user's hooks there.
    pub fn install(
        run: &'a LockedRun<'a>,
        worktrees: &'a RunWorktrees,
        origin: &Origin,
        (tree, head): (&ObjectId, &ObjectId),
        branch: &str,
    ) -> Result<Self> {
        require_success(run, &worktrees.stage_with(run, tree, worktrees.own_builds_of(tree)?)?)?;
        // Hooks are to see what is committed, and not what setup made of it.
        worktrees.check_out(tree)?;
        let (top, env) = (&worktrees.verification.top, &run.context.env);
        let mut sandbox =
            worktrees.isolation.sandbox_for_hooks(&worktrees.dirs(Side::Verification), env)?;

        let (default, users) =
            (origin.repo.common_dir()?.join("hooks"), users_folder(origin, env)?);
        let mut sources = vec![(default.as_path(), Path::new(OWN_FOLDER))];
        let of_setup = run.state.baseline.hooks_path.as_deref();
        let folder = if users == default {
            top.join(of_setup.unwrap_or(OWN_FOLDER))
        } else if let Ok(inside) = users.strip_prefix(&origin.repo.top) {
            // Husky and its kind keep ignored files there, which a fresh tree lacks.
            sources.push((&users, inside));
            top.join(inside)
        } else {
            // Each hook may be a link to somewhere else, as dotfile managers make them.
            let entries = WalkDir::new(&users).follow_links(true).into_iter().flatten();
            let shown = entries.filter(|entry| entry.depth() == 0 || entry.path_is_symlink());
            let shown = shown.map(walkdir::DirEntry::into_path).filter(|_| users.is_dir());
            sandbox.access.readable.extend(shown);
            users.clone()
        };
        replace_copies(run, &origin.repo.top, top, &sources)?;
        if fs::list(&folder)?.iter().any(|file| is_hook(file)) {
            // A hook may build what no check does, and a later change could come to rely on that.
            worktrees.forget_whose_builds()?;
        }
        let filters = super::filters::of(&origin.config);
        let words = filters.iter().filter_map(|(_, command)| shlex::split(command)).flatten();
        sandbox.access.readable.extend(programs_named_in(words, env));

        let mut head = Head { branch: Some(branch), ..worktrees.head(Side::Verification, head) };
        head.config = settings_for_hooks(&origin.config).with_all(head.config);
        // Lefthook and pre-commit object to this setting even where it names the default.
        if folder != top.join(OWN_FOLDER) {
            head.config = head.config.with("core.hooksPath", folder.to_string_lossy());
        }
        worktrees.verification.write_git_dir(&head)?;
        let variables = Env::default()
            .with("PATH", sandbox.env.get("PATH").unwrap_or_default())
            // Selfdex uploads LFS files itself, with the user's credentials.
            .with("GIT_LFS_SKIP_PUSH", "1");
        // A check could have left other settings in the private home, and turned the hooks off.
        let settings = sandbox.env.path("HOME").unwrap_or_default().join(".gitconfig");
        sandbox.env = sandbox.env.with("GIT_CONFIG_GLOBAL", settings);
        Ok(Self { run, worktrees, sandbox, variables, folder })
    }

    pub fn with_variables(mut self, variables: &Env) -> Self {
        self.variables = self.variables.with_all(variables);
        self
    }

    pub fn file(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.join(name)).filter(|file| fs::is_executable(file))
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, confined: Confined) -> Result<Cmd> {
        let top = &self.worktrees.verification.top;
        let command = match confined {
            Confined::Yes => {
                let env = self.sandbox.env.clone().with_all(&self.variables);
                Sandbox { env, ..self.sandbox.clone() }.command(program, top)
            }
            Confined::No => {
                let dirs = self.worktrees.dirs(Side::Verification);
                let env = self.worktrees.isolation.unconfined_env(&dirs)?;
                Cmd::new(program, top, &env.with_all(&self.variables)).foreground()
            }
        };
        Ok(command.deadline(self.worktrees.contract.budget.timeout()).stop(&self.run.stop))
    }

    /// Runs a command that [`Self::command`] made, and says whether the sandbox got in its way.
    pub fn run(&self, command: Cmd, confined: Confined) -> Result<Ran> {
        let ended = command.merge_stderr().output()?;
        let printed = String::from_utf8_lossy(&ended.stdout);
        let printed = secret::mask_command(&console::strip_ansi_codes(&printed));
        let (isolation, dirs) =
            (&self.worktrees.isolation, self.worktrees.dirs(Side::Verification));
        let mut seen = isolation.watch(self.run.open_log()?);
        std::io::Write::write_all(&mut seen, printed.as_bytes())?;

        // Lefthook's script lets a commit through when it cannot find lefthook.
        let was_skipped = printed.contains("Can't find lefthook");
        let mut reasons = Vec::new();
        if confined == Confined::Yes && (was_skipped || !ended.exit.success()) {
            let needs =
                isolation.needs(&dirs, &self.sandbox, self.worktrees.contract.base(), "", &seen);
            reasons.extend(needs.iter().filter(|need| need.is_shown).map(ToString::to_string));
            if reasons.is_empty() && (was_skipped || seen.shows_denial()) {
                reasons.push(
                    "It uses a program or a place that the sandbox does not have.".to_owned(),
                );
            }
        }
        let output = text::tail(&printed, 40);
        if ended.exit.success() {
            for line in text::tail(&printed, 5).lines().filter(|line| !line.trim().is_empty()) {
                self.run.tell_result(line);
            }
        }
        let hindered = (!reasons.is_empty()).then(|| Hindered { reasons, output: output.clone() });
        Ok(Ran { exit: ended.exit, output, hindered })
    }
}

/// Whether a hook or a filter may have a say in a commit of `tree`. A tree that was not verified
/// has not shown what its setup installs.
pub fn has_any(run: &LockedRun<'_>, origin: &Origin, tree: &ObjectId) -> Result<bool> {
    let seen = run.state.rounds.last().map(|round| &round.verification);
    let is_setting = |key: &str| key == "core.hookspath" || key.starts_with("hook.");
    Ok(!seen.is_some_and(|seen| seen.tree == *tree && seen.is_free_of_hooks)
        || run.state.baseline.hooks_path.is_some()
        || origin.config.iter().any(|(key, _)| is_setting(key))
        || super::filters::of(&origin.config).iter().next().is_some()
        || fs::list(&origin.repo.common_dir()?.join("hooks"))?.iter().any(|file| is_hook(file)))
}

fn is_hook(file: &Path) -> bool {
    fs::is_executable(file) && file.extension().is_none()
}

/// The hook of this name in the user's own repository, unless it is a stub that would do nothing.
pub fn users_hook(origin: &Origin, name: &str, env: &Env) -> Result<Option<PathBuf>> {
    let folder = users_folder(origin, env)?;
    let is_idle_husky = folder.ends_with("_") && !folder.with_file_name(name).exists();
    let is_only_lfs = |file: &Path| {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let is_of_lfs =
            |line: &str| line.starts_with('#') || line.contains("lfs") || line.trim().is_empty();
        text.contains("git lfs ") && text.lines().all(is_of_lfs)
    };
    Ok(Some(folder.join(name))
        .filter(|file| fs::is_executable(file) && !is_idle_husky && !is_only_lfs(file)))
}

fn users_folder(origin: &Origin, env: &Env) -> Result<PathBuf> {
    match origin.config.path("core.hookspath", env) {
        Some(folder) => Ok(fs::normalize(&origin.repo.top.join(folder))),
        None => Ok(origin.repo.common_dir()?.join("hooks")),
    }
}

/// Tools such as git-secrets keep their settings in git's, and would pass anything without them.
fn settings_for_hooks(users: &GitConfig) -> GitConfig {
    users.only(|key, value| {
        let (section, name) =
            (key.split('.').next().unwrap_or_default(), key.rsplit('.').next().unwrap_or_default());
        let is_secret = is_credential_variable(&name.replace('-', "_"), value.as_ref())
            || ["token", "password", "key"].iter().any(|end| name.ends_with(end));
        (key == "core.whitespace" || !GITS_OWN.split_whitespace().any(|own| own == section))
            && !is_secret
    })
}

/// Copies each of the user's folders of hooks to its place in the tree. The copies of an earlier
/// gate go first, since the user may have removed a hook.
fn replace_copies(
    run: &LockedRun<'_>,
    checkout: &Path,
    top: &Path,
    sources: &[(&Path, &Path)],
) -> Result<()> {
    let (list, store) = (run.dir().join("copied-hooks"), run.trees().objects().open()?);
    let base = run.base()?.tree_in(&store)?;
    let mut copies = Vec::new();
    for (from, to) in sources {
        for entry in WalkDir::new(from).min_depth(1).follow_links(true).into_iter().flatten() {
            let name = to.join(entry.path().strip_prefix(from)?);
            let is_sample = name.extension().is_some_and(|ending| ending == "sample");
            let is_secret = zones::is_secret(entry.file_name().as_ref());
            // A hook that is committed stays as the tree has it.
            if entry.path().is_file() && !is_sample && !is_secret && base.get_path(&name).is_err() {
                copies.push((entry.into_path(), name));
            }
        }
    }
    for earlier in nul_separated(&std::fs::read(&list).unwrap_or_default()) {
        let is_committed_now = base.get_path(earlier).is_ok();
        if !is_committed_now {
            fs::vacate_below(top, earlier)?;
        }
    }
    fs::replace(&list, nul_joined(copies.iter().map(|(_, name)| name)))?;
    for (source, name) in copies {
        // A link to a script of the project leads to the tree's copy of that script.
        let target = source.canonicalize().ok().filter(|_| source.is_symlink());
        let target = target.and_then(|real| Some(real.strip_prefix(checkout).ok()?.to_owned()));
        match target.filter(|target| base.get_path(target).is_ok()) {
            Some(target) => fs::link_below(top, name, &top.join(target))?,
            None => drop(std::fs::copy(source, fs::vacate_below(top, name)?)?),
        }
    }
    Ok(())
}
