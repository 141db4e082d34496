//! The packages that setup installed in a tree: which files they are, and their bytecode.

use std::path::{Path, PathBuf};

use super::inventory::Inventory;
use crate::lang::api::build::all_tools;
use crate::lang::is_vendored;
use crate::run::RunWorktrees;
use crate::sys::fs;

impl RunWorktrees {
    /// Tells the paths in a tree that setup makes for the project's dependencies.
    pub(in crate::run) fn installed_dependencies(&self) -> impl Fn(&Path) -> bool + use<> {
        let files = self.load().map(|installed| installed.base.files).unwrap_or_default();
        move |path| files.has(path) && is_vendored(path)
    }

    /// The folders in which an interpreter has compiled what setup installed. No change can make
    /// those stale, unless a package links to a file of the project.
    pub(super) fn bytecode_of(&self, installed: &Inventory) -> Vec<PathBuf> {
        let top = &self.verification.top;
        let is_compiled = |folder: &PathBuf| {
            let package = top.join(folder).with_file_name("");
            fs::is_real_dir(&top.join(folder))
                && fs::list(&package).is_ok_and(|files| !files.iter().any(|file| file.is_symlink()))
        };
        let packages = installed.folders().filter(|folder| is_vendored(folder));
        let folders =
            packages.flat_map(|package| bytecode_folders().map(|name| package.join(name)));
        folders.filter(is_compiled).collect()
    }
}

/// Whether it is a file that an interpreter makes again by itself.
pub fn is_bytecode(path: &Path) -> bool {
    path.parent().is_some_and(|folder| bytecode_folders().any(|name| folder.ends_with(name)))
}

fn bytecode_folders() -> impl Iterator<Item = &'static str> {
    all_tools().filter_map(|tools| Some(tools.caches.bytecode?.folder))
}
