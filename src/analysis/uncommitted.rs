//! What the checkout holds beyond its last commit.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Target;
use crate::sys::{Env, Git, nul_separated};

/// Git compares a tracked file by opening it, so these stay out of the comparison.
const ENV_FILES: [&str; 3] = [".env.*", "*.env", ".envrc"];

impl Target {
    /// Edited, staged and untracked paths, relative to the project root. Without a base the
    /// project is read from disk, so nothing is left out.
    pub fn uncommitted(&self, env: &Env) -> Result<Vec<PathBuf>> {
        if self.base.is_none() {
            return Ok(Vec::new());
        }
        let status = (Git::new(&self.dir, env).offline().without_filters()?)
            .env("GIT_LITERAL_PATHSPECS", "0")
            .args(["status", "--porcelain", "-z", "--no-renames"])
            // Looking for edits inside a submodule would run that repository's filters.
            .args(["--untracked-files=all", "--ignore-submodules=dirty", "--", "."])
            .args(ENV_FILES.map(|name| format!(":(exclude,glob,icase)**/{name}")))
            .run()?;
        let mut paths: Vec<PathBuf> = nul_separated(&status)
            .filter_map(|entry| {
                let from_top = entry.as_os_str().as_bytes().get("XY ".len()..)?;
                let path = Path::new(OsStr::from_bytes(from_top));
                Some(path.strip_prefix(&self.subdir).ok()?.to_owned())
            })
            .collect();
        paths.sort();
        paths.dedup();
        Ok(paths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixture::Project;

    #[test]
    fn edited_staged_and_untracked_paths_under_the_project_are_named() {
        let project = Project::committed(&[
            ("app/edited.py", "1"),
            ("app/touched.py", "1"),
            ("app/.env", "A=1"),
            ("outside.py", "1"),
            (".gitignore", "*.log"),
        ]);
        project.write(&[("app/staged.py", "")]);
        project.git(&["add", "."]);
        project.write(&[
            ("app/edited.py", "2"),
            ("app/touched.py", "1"),
            ("app/.env", "A=2"),
            ("app/새/파일.py", ""),
            ("app/ignored.log", ""),
            ("outside.py", "2"),
        ]);
        let app = Target::locate(&project.path("app")).unwrap();
        assert_eq!(
            app.uncommitted(&project.env).unwrap(),
            ["edited.py", "staged.py", "새/파일.py"].map(PathBuf::from)
        );
    }

    #[test]
    fn no_filter_runs_and_the_index_keeps_its_bytes() {
        let project = Project::committed(&[("a.txt", "1"), (".gitattributes", "*.txt filter=a=b")]);
        project.git(&["config", "filter.a=b.clean", "touch ran; cat"]);
        project.git(&["config", "filter.a=b.required", "true"]);
        project.write(&[("a.txt", "2")]);
        let index = || std::fs::read(project.path(".git/index")).unwrap();
        let before = index();

        let paths = project.target().uncommitted(&project.env).unwrap();
        assert_eq!(paths, [Path::new("a.txt")]);
        assert_eq!(index(), before);
        assert!(!project.path("ran").exists());

        project.git(&["status"]);
        assert!(project.path("ran").exists(), "plain git runs the filter");
    }

    #[test]
    fn files_outside_a_sparse_checkout_are_not_deleted() {
        let project = Project::committed(&[("in/a", "1"), ("out/b", "1")]);
        project.git(&["sparse-checkout", "set", "--sparse-index", "in"]);
        let paths = project.target().uncommitted(&project.env).unwrap();
        assert_eq!(paths, [] as [PathBuf; 0]);
        assert_eq!(project.files().text("out/b").as_deref(), Some("1"));
    }
}
