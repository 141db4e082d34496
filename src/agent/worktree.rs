//! What a worktree holds that an agent must not be given.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::agent::Assignment;
use crate::analysis::zones;
use crate::lang::api::build::is_downloaded;
use crate::sys::fs;

pub struct Worktree {
    pub top: PathBuf,
    /// The project root, at or below the top.
    pub dir: PathBuf,
    pub is_writable: bool,
}

impl Worktree {
    pub fn of(assignment: &Assignment<'_>) -> Result<Self> {
        let dir = fs::resolve(assignment.dir)?;
        // The top is the outermost writable folder. Looking for `.git` is unsafe, since an agent
        // could plant one further in.
        let writable = (assignment.sandbox.access.writable.iter())
            .filter_map(|path| path.canonicalize().ok())
            .filter(|path| dir.starts_with(path))
            .min();
        Ok(Self {
            is_writable: writable.is_some(),
            top: writable.unwrap_or_else(|| dir.clone()),
            dir,
        })
    }

    /// Returns the files to hide from commands. Git in the worktree is told to take the committed
    /// ones as unchanged, since `git diff` would fail on a file that it cannot read.
    pub fn set_dotenv_files_aside(&self) -> Result<Vec<PathBuf>> {
        let files = self.dotenv_files();
        self.assume_unchanged(&files)?;
        Ok(files)
    }

    /// Only the worktree's own git is told. Selfdex takes its snapshots with another index.
    pub fn assume_unchanged(&self, files: &[PathBuf]) -> Result<()> {
        let path = self.top.join(".git/index");
        let is_plain = path.canonicalize().is_ok_and(|real| real == path);
        if !files.is_empty()
            && is_plain
            && let Ok(mut index) = git2::Index::open(&path)
        {
            for file in files {
                if let Some(mut entry) = index.get_path(file.strip_prefix(&self.top)?, 0) {
                    entry.flags |= git2::IndexEntryFlag::VALID.bits();
                    index.add(&entry)?;
                }
            }
            index.write()?;
        }
        Ok(())
    }

    /// Lists the secret `.env` files one by one, since a glob could not leave out `.env.example`.
    fn dotenv_files(&self) -> Vec<PathBuf> {
        let is_dotenv = |name: &str| {
            let name = name.to_ascii_lowercase();
            (name.starts_with(".env.") || name.ends_with(".env"))
                && zones::is_secret(Path::new(&name))
        };
        self.files_named(is_dotenv)
    }

    pub fn files_named(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        // Build folders are searched too, since a build may copy a secret file there.
        WalkDir::new(&self.top)
            .into_iter()
            .filter_entry(|entry| !is_downloaded(entry.file_name()))
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .filter(|entry| entry.file_name().to_str().is_some_and(&is_wanted))
            .map(|entry| entry.path().to_owned())
            .collect()
    }

    /// The paths to deny to an agent's built-in file tools, which otherwise reach the whole
    /// worktree.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let git_dir = Some(self.top.join(".git")).filter(|dir| dir.exists());
        self.dotenv_files().into_iter().chain(git_dir).collect()
    }

    /// The gitignore pattern that matches just this path.
    pub fn ignore_pattern(path: &Path) -> String {
        let escape = |c: char| match c {
            '\\' | '*' | '?' | '[' | ']' => format!("\\{c}"),
            '\n' | '(' | ')' => "?".to_owned(),
            _ => c.to_string(),
        };
        path.to_string_lossy().chars().map(escape).collect()
    }

    /// The folders below the top whose `.codex` settings would apply to the project.
    ///
    /// Only the top one is guarded from writes, so these may be the work of an earlier turn.
    pub fn unguarded_settings(&self) -> impl Iterator<Item = &Path> {
        let below_top = self.dir.ancestors().take_while(|folder| *folder != self.top);
        below_top.filter(|folder| folder.join(".codex").exists())
    }
}
