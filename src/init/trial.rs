//! One try of setup and checks, in a throwaway tree of the last commit.

use std::time::Duration;

use anyhow::{Result, bail};

use super::{Ask, Kind, Question, Terms, Tried};
use crate::contract::secret;
use crate::isolation::{Isolation, Purpose, TreeDirs};
use crate::plan::{Project, included};
use crate::run::{Progress, Step, Update};
use crate::store::{Context, Scratch};
use crate::sys::sandbox::SandboxKind;
use crate::sys::{Head, ObjectId, Origin, Problem, Store, Worktree, fs};
use crate::verify::checks::{Check, Outcome};
use crate::verify::{Reports, Runner};

const DEADLINE: Duration = Duration::from_secs(30 * 60);

struct Trial<'a> {
    context: &'a Context,
    isolation: Isolation,
    dirs: TreeDirs,
    base: &'a ObjectId,
    included: Vec<String>,
    progress: &'a dyn Progress,
}

/// Returns how each command went, and the withheld variables that the project names.
pub fn run(
    context: &Context,
    project: &Project,
    sandbox: &SandboxKind,
    terms: &Terms,
    progress: &dyn Progress,
    ask: Ask<'_>,
) -> Result<(Vec<Tried>, Vec<String>)> {
    let (Some(repo), Some(base)) = (&project.target.repo, &project.target.base) else {
        let cause = format!("{} has no commit to try", project.target.dir.display());
        bail!(Problem::new(cause, "Put the project under git, and commit it."));
    };
    progress
        .report(Update::Step(Step::Prepare, "trying setup and checks in the sandbox".to_owned()));
    let store =
        Store::at(context.home.store(&repo.common_dir()?, base), &context.env, &context.stop);
    let origin = Origin::open(repo, &context.env)?;
    store.import(&origin, base)?;
    for missing in store.import_files(&origin, base)? {
        progress.report(Update::Result(missing));
    }

    let (scratch, layout) =
        (Scratch::under(&context.home, &context.home.trials())?, project.layout(&terms.grants));
    let tree = Worktree {
        top: layout.top_in(&scratch.path().join("tree")),
        index: scratch.path().join("index"),
        store,
    };
    let isolation = Isolation::new(context, sandbox.clone(), layout, &terms.grants, false)?
        .for_commands(terms.setup.iter().chain(&terms.checks));
    let dirs = TreeDirs { tree, cache: scratch.path().join("cache") };
    let included = included(context, project)?;
    let trial = Trial { context, isolation, dirs, base, included, progress };
    let mut tried = trial.set_up(&terms.setup, ask)?;
    if tried.iter().all(|command| command.passed) {
        trial.dirs.tree.check_out(base)?;
        for command in &terms.checks {
            tried.push(trial.confined(Kind::Check, command)?);
        }
    }
    let commands = [&terms.setup[..], &terms.checks].concat().join("\n");
    let withheld = trial.isolation.withheld_and_mentioned(&trial.dirs, base, &commands);
    Ok((tried, Vec::from_iter(withheld)))
}

impl Trial<'_> {
    fn set_up(&self, commands: &[String], ask: Ask<'_>) -> Result<Vec<Tried>> {
        let confined =
            self.in_fresh_tree(commands, |command| self.confined(Kind::Setup, command))?;
        let Some(failed) = confined.last().filter(|command| !command.passed) else {
            return Ok(confined);
        };
        if self.isolation.links_to_users_files() || ask(Question::SetupAsTheUser(failed))?.is_none()
        {
            return Ok(confined);
        }
        let unconfined = self.in_fresh_tree(commands, |command| self.as_the_user(command))?;
        Ok(if unconfined.iter().all(|command| command.passed) { unconfined } else { confined })
    }

    /// Stops at the first command that fails.
    fn in_fresh_tree(
        &self,
        commands: &[String],
        run: impl Fn(&str) -> Result<Tried>,
    ) -> Result<Vec<Tried>> {
        let TreeDirs { tree, cache } = &self.dirs;
        fs::remove(cache)?;
        tree.remove()?;
        tree.check_out(self.base)?;
        let (branch, config) = (Some("selfdex/init"), self.dirs.git_config());
        tree.write_git_dir(&Head { branch, config, ..Head::detached(self.base) })?;
        self.isolation.add_from_checkout(&self.dirs, &self.included)?;
        let mut tried: Vec<Tried> = Vec::new();
        for command in commands {
            tried.push(run(command)?);
            if tried.iter().any(|command| !command.passed) {
                break;
            }
        }
        Ok(tried)
    }

    fn confined(&self, kind: Kind, command: &str) -> Result<Tried> {
        self.progress.report(Update::Doing(format!("{kind}: {}", secret::mask_command(command))));
        let purpose = if kind == Kind::Setup { Purpose::Setup } else { Purpose::Check };
        let (sandbox, dir) =
            (self.isolation.sandbox(&self.dirs, purpose)?, self.isolation.project_in(&self.dirs));
        let mut seen = self.isolation.watch(std::io::sink());
        let (reports, stop) = (Reports::new(&self.dirs.cache, &dir, None)?, &self.context.stop);
        let runner = match kind {
            Kind::Setup => Runner::confined(sandbox.clone(), &dir, DEADLINE, stop),
            Kind::Check => Runner::reporting(sandbox.clone(), &dir, DEADLINE, stop, reports),
        };
        let execution = runner.run(command, &mut seen)?;
        let mut tried = Tried::of(kind, Check::after_change(execution, None));
        if !tried.passed {
            tried.needs = self.isolation.needs(&self.dirs, &sandbox, self.base, command, &seen);
        } else if let (Kind::Check, [first, ..]) = (kind, &self.dirs.tree.edited()?[..]) {
            tried.verdict += &format!(", and wrote the tracked file {} again", first.display());
            self.dirs.tree.check_out(self.base)?;
        }
        Ok(tried)
    }

    fn as_the_user(&self, command: &str) -> Result<Tried> {
        self.progress
            .report(Update::Doing(format!("setup, as you: {}", secret::mask_command(command))));
        let (env, dir) =
            (self.isolation.unconfined_env(&self.dirs)?, self.isolation.project_in(&self.dirs));
        let execution = Runner::unconfined(&env, &dir, DEADLINE, &self.context.stop)
            .run(command, &mut std::io::sink())?;
        let mut tried = Tried::of(Kind::Setup, Check::after_change(execution, None));
        tried.verdict += " as you, after it failed in the sandbox";
        Ok(tried)
    }
}

impl Tried {
    fn of(kind: Kind, check: Check) -> Self {
        Self {
            kind,
            passed: check.outcome == Outcome::Passed,
            verdict: check.verdict(),
            command: check.execution.command,
            tail: check.execution.tail,
            needs: Vec::new(),
        }
    }
}
