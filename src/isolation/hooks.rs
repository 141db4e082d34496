//! Git hooks and a person's own commands, which need more on `PATH` than checks do.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Isolation, Purpose, TreeDirs};
use crate::lang::api::build::all_tools;
use crate::sys::sandbox::{Sandbox, toolchains_behind};
use crate::sys::{Env, fs};

impl Isolation {
    /// A hook expects the project's tools on `PATH`. Those of the tree come first. Those that the
    /// user has activated in their checkout come last, and are shown read-only.
    pub fn sandbox_for_hooks(&self, dirs: &TreeDirs, users_env: &Env) -> Result<Sandbox> {
        let mut sandbox = self.sandbox(dirs, Purpose::Hook)?;
        let kept = Vec::from_iter(self.user.search_path());
        let activated = Vec::from_iter(
            users_env.search_path().filter(|dir| !kept.contains(dir) && holds_programs(dir)),
        );
        sandbox.access.readable.extend(toolchains_behind(activated.clone(), &self.user));
        let folders = self.tools_in(dirs)?.into_iter().chain(kept).chain(activated);
        sandbox.env = sandbox.env.with("PATH", std::env::join_paths(folders)?);
        Ok(sandbox)
    }

    /// The user's environment as it would be with the tree's tools and virtual environment activated.
    pub fn activated_env(&self, dirs: &TreeDirs) -> Result<Env> {
        let (mut env, folders) = (self.unconfined_env(dirs)?, self.tools_in(dirs)?);
        for caches in all_tools().map(|tools| &tools.caches) {
            let own = folders.iter().find(|folder| (caches.holds_programs)(folder));
            if let Some((name, top)) = caches.activated.zip(own.and_then(|own| own.parent())) {
                env = env.with(name, top);
            }
        }
        let folders = Vec::from_iter(folders.into_iter().chain(env.search_path()));
        Ok(env.with("PATH", std::env::join_paths(folders)?))
    }

    /// What stands before a command, so that it finds the programs that setup has installed.
    pub fn launcher(&self, dirs: &TreeDirs) -> Result<String> {
        let (project, folders) = (self.project_in(dirs), self.tools_in(dirs)?);
        let own = folders.iter().filter_map(|folder| folder.strip_prefix(&project).ok()?.to_str());
        let plain = own.filter(|folder| !folder.contains(['"', '$', '`', '\\']));
        let path = String::from_iter(plain.map(|folder| format!("$PWD/{folder}:")));
        Ok(if path.is_empty() { path } else { format!("PATH=\"{path}$PATH\"") })
    }

    fn tools_in(&self, dirs: &TreeDirs) -> Result<Vec<PathBuf>> {
        let project = self.project_in(dirs);
        let mut folders = Vec::new();
        for dir in project.ancestors().take_while(|dir| dir.starts_with(&dirs.tree.top)) {
            let entries = fs::list(dir)?.into_iter();
            folders.extend(entries.flat_map(|entry| [entry.join("bin"), entry.join(".bin")]));
        }
        folders.retain(|folder| folder.is_dir() && holds_programs(folder));
        Ok(folders)
    }
}

fn holds_programs(dir: &Path) -> bool {
    all_tools().any(|tools| (tools.caches.holds_programs)(dir))
}
