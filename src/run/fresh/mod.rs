//! Making the verification tree what a fresh clone would be after setup.
//!
//! Setup is slow, so its products are used again, for as long as no file that it read has changed
//! and no check has touched them. All else that checks wrote, in the tree or the caches, is removed.

mod adopt;
mod builds;
mod copy;
mod dependencies;
mod inputs;
mod inventory;
mod links;
mod portable;
mod record;
mod strays;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::setup::{self, Outcome, is_manifest};
use super::{LockedRun, RunWorktrees, Side};
use crate::isolation::{Purpose, is_build_cache, is_download};
use crate::lang::api::build::all_tools;
use crate::sys::{Edit, ObjectId, fs, sandbox};
use crate::verify::Execution;
pub use builds::Builds;
use builds::{is_checker_cache, is_remade};
pub use copy::{Copied, WorkspaceCopy};
use inputs::Inputs;
pub use inputs::watch_reads;
use inventory::Inventory;
use portable::Portable;
use record::{Current, Install};
pub use record::{Installed, Terms};
use strays::Strays;

impl RunWorktrees {
    /// Makes the verification tree hold `tree`, what setup makes of it, and nothing else. Returns
    /// the commands of setup if they had to run on `tree`, of which the last may have failed.
    pub fn stage(&self, run: &LockedRun<'_>, tree: &ObjectId) -> Result<Vec<Execution>> {
        self.stage_with(run, tree, Builds::OfTheBaseline)
    }

    pub fn stage_with(
        &self,
        run: &LockedRun<'_>,
        tree: &ObjectId,
        builds: Builds,
    ) -> Result<Vec<Execution>> {
        let installed = match self.load().filter(|installed| installed.run == run.trees_name()) {
            Some(own) => Some(own),
            None => self.adopt(run)?,
        };
        let current = installed.as_ref().and_then(|installed| match &installed.current {
            _ if !fs::is_real_dir(&self.verification.git_dir()) => None,
            Current::Base => Some(&installed.base),
            Current::Change(install) => Some(install),
            Current::Nothing => None,
        });
        if current.map_or(Ok(false), |install| self.reuse(install, tree, builds))? {
            return Ok(Vec::new());
        }
        if let Some(installed) = installed
            && !self.serves(&installed.base, tree)?
            && self.sweep_caches(&installed.base)?
        {
            return self.install_change(run, installed, tree);
        }

        run.tell_result("the tree for checks is not as setup left it, so it is set up again");
        if let Ok(origin) = run.origin() {
            self.verification.store.import_files(&origin, run.top_level().base()?)?;
        }
        self.create(Side::Verification, self.contract.base())?;
        setup::require_success(run, &self.install_base(run, false)?.executions)?;
        match self.load() {
            Some(installed) if !self.serves(&installed.base, tree)? => {
                self.install_change(run, installed, tree)
            }
            Some(installed) => self.check_out_built(&installed.base, tree).map(|()| Vec::new()),
            None => anyhow::bail!("cannot read what is installed in {}", self.slot.display()),
        }
    }

    /// Runs setup in a verification tree that has just been created at the base commit.
    pub(super) fn install_base(
        &self,
        run: &LockedRun<'_>,
        needs_the_user: bool,
    ) -> Result<Outcome> {
        match self.load().filter(|earlier| earlier.is_users_code || earlier.run == run.trees_name())
        {
            Some(mut earlier) if self.sweep_caches(&earlier.base)? => {
                if earlier.run != run.trees_name() {
                    sandbox::reset_home(&self.dirs(Side::Verification).cache)?;
                }
                earlier.current = Current::Nothing;
                self.save(&earlier)?;
            }
            _ => {
                Installed::forget(&self.slot)?;
                self.forget_whose_builds()?;
                fs::remove(&self.dirs(Side::Verification).cache)?;
            }
        }
        Portable::forget(&self.slot)?;
        let outcome = setup::set_up(run, self, Side::Verification, needs_the_user)?;
        let base = self.contract.base();
        let has_failed = setup::failure(&outcome.executions).is_some();
        let mut git_files = Inventory::default();
        git_files.add(&self.verification.top, &strays::git_folders(&self.verification)?);
        let install = self.take_stock(&outcome.commit)?;
        // Some tools keep their downloads among their builds, which are not copied.
        if !self.builds()?.is_empty() {
            Portable::Downloads.save(&self.slot)?;
        }
        let installed = Installed {
            run: run.trees_name(),
            is_users_code: run.trusted_commit() == Some(base),
            terms: self.terms.clone(),
            at: SystemTime::now(),
            ran_as_the_user: outcome.ran_as_the_user,
            hooks_path: outcome.hooks_path.clone(),
            git_files,
            has_linked_downloads: self.contract.setup.is_empty(),
            base: install,
            current: if has_failed { Current::Nothing } else { Current::Base },
        };
        self.save(&installed)?;
        if outcome.commit != *base {
            self.check_out_built(&installed.base, base)?;
        }
        Ok(outcome)
    }

    pub(super) fn has_nothing_to_set_up(&self) -> bool {
        let contract = &self.contract;
        contract.setup.is_empty() && contract.include.is_empty() && contract.grants.read.is_empty()
    }

    /// A build may run an agent's code, so it has the network only where it cannot do without, and
    /// never together with something of the user's.
    pub(super) fn purpose_of_setup(&self, changes_dependencies: bool) -> Purpose {
        let (contract, grants) = (&self.contract, &self.contract.grants);
        let has_secrets =
            !(grants.pass_env.is_empty() && grants.read.is_empty() && contract.include.is_empty());
        let builds_online = (contract.setup.iter())
            .any(|command| all_tools().any(|tools| (tools.caches.stays_online)(command)));
        if contract.network || changes_dependencies || (builds_online && !has_secrets) {
            Purpose::Setup
        } else {
            Purpose::Rebuild
        }
    }

    fn install_change(
        &self,
        run: &LockedRun<'_>,
        mut installed: Installed,
        tree: &ObjectId,
    ) -> Result<Vec<Execution>> {
        installed.current = Current::Nothing;
        self.save(&installed)?;
        let edits = self.verification.edits(&installed.base.tree, tree)?;
        self.verification.remove()?;
        self.check_out(tree)?;
        self.add_from_checkout(Side::Verification)?;
        let purpose = self.purpose_of_setup(edits.iter().any(|edit| is_manifest(&edit.path)));
        let executions =
            setup::confined(run, self, Side::Verification, purpose, &mut run.open_log()?)?;
        if setup::failure(&executions).is_none() {
            installed.current = Current::Change(self.take_stock(tree)?);
            self.save(&installed)?;
        }
        Ok(executions)
    }

    /// Notes what setup read and wrote.
    fn take_stock(&self, tree: &ObjectId) -> Result<Install> {
        let mut install = Install::empty(tree);
        install.caches.add(&self.dirs(Side::Verification).cache, &self.caches()?);
        if self.has_nothing_to_set_up() {
            return Ok(install);
        }
        let setup = &self.contract.setup;
        let is_download = |command| all_tools().any(|tools| (tools.caches.only_downloads)(command));
        let only_downloads = !setup.is_empty() && setup.iter().map(String::as_str).all(is_download);
        if !only_downloads {
            install.inputs = Inputs::read_in(&self.verification)?;
        }
        self.verification.refresh()?;
        install.built = self.verification.keep_edits()?;
        install.inputs.add(&self.rewritten_by(&install)?);
        let mut left = Strays::of(&self.verification)?.untracked;
        let discarded = all_tools().flat_map(|tools| tools.caches.discarded.split_whitespace());
        left.retain(|path| !(only_downloads && discarded.clone().any(|name| path.ends_with(name))));
        install.files.add(&self.verification.top, &left);
        Ok(install)
    }

    /// Whether setup would make the same of `tree` as it did for this install.
    fn serves(&self, install: &Install, tree: &ObjectId) -> Result<bool> {
        if self.contract.setup.is_empty() {
            return Ok(true);
        }
        let edits = self.verification.edits(&install.tree, tree)?;
        Ok(!edits.iter().any(|edit| install.inputs.include(edit)))
    }

    fn rewritten_by(&self, install: &Install) -> Result<Vec<Edit>> {
        if install.built == install.tree {
            return Ok(Vec::new());
        }
        self.verification.edits(&install.tree, &install.built)
    }

    fn check_out_built(&self, install: &Install, tree: &ObjectId) -> Result<()> {
        let rewritten = self.rewritten_by(install)?;
        if rewritten.is_empty() {
            return self.check_out(tree);
        }
        self.check_out(&self.verification.tree_with(tree, rewritten.iter())?)
    }

    fn reuse(&self, install: &Install, tree: &ObjectId, builds: Builds) -> Result<bool> {
        if builds == Builds::OfTheBaseline {
            self.forget_whose_builds()?;
        }
        if !self.serves(install, tree)? {
            return Ok(false);
        }
        // A check may have left the tree in a state in which git cannot work.
        let strays =
            self.check_out_built(install, tree).and_then(|()| Strays::of(&self.verification));
        let Ok(Strays { mut untracked, has_closed_folder: false }) = strays else {
            return Ok(false);
        };
        let has_affected_the_checkout =
            |path: &PathBuf| path.ends_with(".gitattributes") && !install.files.has(path);
        if untracked.iter().any(has_affected_the_checkout) {
            return Ok(false);
        }
        untracked.retain(|path| builds == Builds::OfTheBaseline || !is_checker_cache(path));
        let mut caches = self.caches()?;
        let is_swept = |path: &Path| builds == Builds::OfTheBaseline || !is_build_cache(path);
        caches.retain(|folder| is_swept(folder));
        let (top, cache) = (&self.verification.top, self.dirs(Side::Verification).cache);
        let (files, downloads) = rayon::join(
            || install.files.sweep(top, &untracked, |path| !is_remade(path)),
            || install.caches.sweep(&cache, &caches, |path| is_download(path) && is_swept(path)),
        );
        Ok(files && downloads)
    }

    /// False if a download is damaged. A tool makes any other file in its cache again.
    fn sweep_caches(&self, install: &Install) -> Result<bool> {
        self.forget_whose_builds()?;
        Ok(install.caches.sweep(&self.dirs(Side::Verification).cache, &self.caches()?, is_download))
    }

    fn caches(&self) -> Result<Vec<PathBuf>> {
        let cache = self.dirs(Side::Verification).cache;
        // The list leaves this name out, and a check could hide anything under it.
        fs::remove(&cache.join(fs::FINDERS_FILE))?;
        let entries = fs::list(&cache)?;
        Ok(entries.iter().filter_map(|entry| Some(entry.file_name()?.into())).collect())
    }

    fn load(&self) -> Option<Installed> {
        Installed::load(&self.slot)
    }

    fn save(&self, installed: &Installed) -> Result<()> {
        installed.save(&self.slot)
    }
}
