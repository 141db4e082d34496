//! The sandbox for git hooks, which need more on `PATH` than checks do.

use std::path::PathBuf;

use anyhow::Result;

use super::{Isolation, Purpose, TreeDirs};
use crate::sys::sandbox::{Sandbox, toolchains_behind};
use crate::sys::{Env, fs};

impl Isolation {
    /// A hook expects the project's tools on `PATH`. Those of the tree come first. Those that the
    /// user has activated in their checkout come last, and are shown read-only.
    pub fn sandbox_for_hooks(&self, site: &TreeDirs, users_env: &Env) -> Result<Sandbox> {
        let mut sandbox = self.sandbox(site, Purpose::Hook)?;
        let kept = Vec::from_iter(self.user.search_path());
        let is_installed = |dir: &PathBuf| {
            dir.ends_with("node_modules/.bin") || dir.with_file_name("pyvenv.cfg").exists()
        };
        let activated = Vec::from_iter(
            users_env.search_path().filter(|dir| !kept.contains(dir)).filter(is_installed),
        );
        sandbox.access.readable.extend(toolchains_behind(activated.clone(), &self.user));
        let folders = self.tools_in(site)?.into_iter().chain(kept).chain(activated);
        sandbox.env = sandbox.env.with("PATH", std::env::join_paths(folders)?);
        Ok(sandbox)
    }

    fn tools_in(&self, site: &TreeDirs) -> Result<Vec<PathBuf>> {
        let project = self.project_in(site);
        let mut folders = Vec::new();
        for dir in project.ancestors().take_while(|dir| dir.starts_with(&site.tree.top)) {
            let environments =
                fs::list(dir)?.into_iter().filter(|entry| entry.join("pyvenv.cfg").is_file());
            folders.extend(environments.map(|environment| environment.join("bin")));
            folders.push(dir.join("node_modules/.bin"));
        }
        folders.retain(|folder| folder.is_dir());
        Ok(folders)
    }
}
