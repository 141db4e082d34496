//! A throwaway copy of a run's latest tree, in which a person runs the change as themselves.
//!
//! Setup runs anew in the copy. A virtual environment or an editable install that was copied from
//! one of the run's trees would name that tree, and run or write the code there.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};

use super::{Progress, Run, Step, Update, preflight};
use crate::contract::{Approved, Consent, secret};
use crate::isolation::{Isolation, Purpose, TreeDirs};
use crate::store::{Context, Scratch};
use crate::sys::{Cmd, Env, Head, ObjectId, Problem, Stop, Worktree, fs, text};
use crate::verify::Runner;

/// Dropping it removes the copy.
pub struct Tryout {
    /// The project root inside the copy.
    pub dir: PathBuf,
    /// The `.env` files that were taken from the checkout, by their paths from its top.
    pub env_files: Vec<PathBuf>,
    env: Env,
    scratch: Scratch,
}

impl Tryout {
    /// The change as of the last turn or verification.
    pub fn tree_of(run: &Run) -> Result<&ObjectId, Problem> {
        let id = run.id().short();
        run.state.saved.as_ref().map(|saved| &saved.tree).ok_or_else(|| {
            let next_step = format!(
                "It has one after an agent's turn or `selfdex verify {id}`. `selfdex status {id}` says where it stands."
            );
            Problem::new(format!("run {id} has no change to try yet"), next_step)
        })
    }

    /// Takes no lock, and writes to neither the run's trees, its caches nor its journal.
    pub fn prepare(
        run: &Run,
        context: &Context,
        stop: &Stop,
        progress: &dyn Progress,
        _consent: Consent,
    ) -> Result<Self> {
        let (contract, tree) = (run.approved()?, Self::tree_of(run)?);
        if run.needs_migration() {
            let id = run.id().short();
            let next_step = format!("Bring it up to date with `selfdex verify {id}`.");
            bail!(Problem::new(format!("run {id} was started by Selfdex 0.2"), next_step));
        }
        progress.report(Update::Step(Step::Prepare, "a throwaway copy".to_owned()));
        let scratch = Scratch::under(&context.home, &context.home.trials())?;
        let (sandbox, layout) = (preflight::sandbox(run, context)?, run.trees().layout());
        let copy = Worktree {
            top: layout.top_in(&scratch.path().join("copy")),
            index: scratch.path().join("index"),
            store: run.trees().store(context),
        };
        let isolation = Isolation::new(context, sandbox, layout, &contract.grants, true)?
            .for_commands(&contract.setup);
        // Downloads are kept for this run's next try, and go when its trees do.
        let keeper = Some(run.worktrees()).filter(|dir| dir.is_dir());
        let cache = keeper.unwrap_or_else(|| scratch.path().to_owned()).join("try-cache");
        let dirs = TreeDirs { tree: copy, cache };

        dirs.tree.check_out(tree)?;
        let (branch, config) = (run.branch(), dirs.git_config());
        let head = Head { branch: Some(&branch), config, ..Head::detached(contract.base()) };
        dirs.tree.write_git_dir(&head)?;
        isolation.add_from_checkout(&dirs, &contract.include)?;
        set_up(run, &contract, &isolation, &dirs, stop, progress)?;
        Ok(Self {
            dir: isolation.project_in(&dirs),
            env_files: copy_env_files(&run.checkout(), &dirs.tree)?,
            env: isolation.activated_env(&dirs)?,
            scratch,
        })
    }

    /// Without words, it is the user's shell.
    pub fn command(&self, words: &[OsString]) -> Result<Cmd> {
        if let Some((program, arguments)) = words.split_first() {
            return Ok(Cmd::new(program, &self.dir, &self.env).args(arguments));
        }
        let program = self.env.path("SHELL").unwrap_or("/bin/sh".into());
        let shell = Cmd::new(&program, &self.dir, &self.env);
        // A version manager in the shell's startup files would put its own tools before the copy's.
        let path = text::shell_word(&self.env.get("PATH").unwrap_or_default().to_string_lossy())
            .into_owned();
        let (dir, again) = (self.scratch.path(), format!("PATH={path}:$PATH"));
        Ok(match &*fs::name_of(&program) {
            "bash" => {
                fs::replace(
                    &dir.join("rc"),
                    format!("[ -f ~/.bashrc ] && . ~/.bashrc\n{again}\n"),
                )?;
                shell.arg("--rcfile").arg(dir.join("rc"))
            }
            "zsh" => {
                let own = self.env.path("ZDOTDIR").or(self.env.path("HOME")).unwrap_or_default();
                let own = text::shell_word(&own.to_string_lossy()).into_owned();
                let read = "for file in $ZDOTDIR/.zshenv(N) $ZDOTDIR/.zshrc(N); do . $file; done";
                // Apple's own settings have already put the history in the scratch folder.
                let history = format!(
                    "[[ $HISTFILE == $ZDOTDIR/.zsh_history ]] && HISTFILE={own}/.zsh_history"
                );
                fs::replace(
                    &dir.join(".zshrc"),
                    format!("{history}\nZDOTDIR={own}\n{read}\n{again}\n"),
                )?;
                shell.env("ZDOTDIR", dir)
            }
            _ => shell,
        })
    }
}

/// Setup stays in the sandbox if it can, so that nothing of the change is installed for the user.
fn set_up(
    run: &Run,
    contract: &Approved,
    isolation: &Isolation,
    dirs: &TreeDirs,
    stop: &Stop,
    progress: &dyn Progress,
) -> Result<()> {
    let (dir, deadline) = (isolation.project_in(dirs), contract.budget.timeout());
    let env = isolation.unconfined_env(dirs)?;
    let (runner, label) = if run.state.baseline.setup_ran_as_user {
        (Runner::unconfined(&env, &dir, deadline, stop), "setup, as you")
    } else {
        (Runner::confined(isolation.sandbox(dirs, Purpose::Setup)?, &dir, deadline, stop), "setup")
    };
    for command in &contract.setup {
        let shown = secret::mask_command(command);
        progress.report(Update::Doing(format!("{label}: {shown}")));
        let ran = runner.run(command, &mut std::io::sink())?;
        if !ran.exit.success() {
            let (exit, said) = (ran.exit, text::tail(&ran.tail, 15));
            let cause = format!("the setup command `{shown}` failed in the copy ({exit})\n{said}");
            let next_step =
                "Setup needs the network. If the change broke it, have that fixed first.";
            bail!(Problem::new(cause.trim_end(), next_step));
        }
    }
    Ok(())
}

/// Copies `.env` and `.env.*` from each folder that the tree has too. A tracked one stays the tree's.
fn copy_env_files(checkout: &Path, copy: &Worktree) -> Result<Vec<PathBuf>> {
    let tracked = BTreeSet::from_iter(copy.tracked()?);
    let folders: BTreeSet<&Path> =
        tracked.iter().flat_map(|file| file.ancestors().skip(1)).collect();
    let mut copied = Vec::new();
    for folder in folders {
        for source in fs::list(&checkout.join(folder)).unwrap_or_default() {
            let name = fs::name_of(&source);
            let (path, is_env) = (folder.join(&name), name == ".env" || name.starts_with(".env."));
            // A virtual environment may be called `.env`.
            if is_env && source.is_file() && !tracked.contains(&path) {
                std::fs::copy(&source, fs::vacate_below(&copy.top, &path)?)
                    .with_context(|| format!("cannot copy {}", source.display()))?;
                copied.push(path);
            }
        }
    }
    Ok(copied)
}
