//! The checkout's uncommitted edits, as a tree in the project's store. The checkout is only read.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::project::Project;
use crate::analysis::zones;
use crate::contract::{Carried, secret};
use crate::store::{Context, Scratch, Settings};
use crate::sys::{Git, Origin, Problem, Store, Worktree, fs, text};
use crate::verify::MAX_BLOB_BYTES;

const MAX_FILES: usize = 500;

pub struct Changes {
    pub carried: Carried,
    /// The edited files, relative to the project root.
    pub files: Vec<String>,
}

/// Takes those of the `edited` files that may go into a commit, and adds a note on each other one.
pub fn take(
    context: &Context,
    project: &Project,
    edited: &[PathBuf],
    notes: &mut Vec<String>,
) -> Result<Option<Changes>> {
    let target = &project.target;
    let (Some(repo), Some(base)) = (&target.repo, &target.base) else {
        let cause = format!("{} has no commit to start from", target.dir.display());
        bail!(Problem::new(cause, "Put the project under git, commit it, and plan again."));
    };
    let count = text::count(edited.len(), "uncommitted file");
    let too_many = format!("the checkout has {count}, and at most {MAX_FILES} are taken");
    ensure!(edited.len() <= MAX_FILES, Problem::new(too_many, "Commit, stash or ignore some."));

    let store =
        Store::at(context.home.store(&repo.common_dir()?, base), &context.env, &context.stop);
    store.import(&Origin::open(repo, &context.env)?, base)?;
    let scratch = Scratch::in_temp()?;
    let checkout = Worktree { top: repo.top.clone(), index: scratch.path().join("index"), store };
    checkout.reset_index(base)?;

    let in_repo = |file: &Path| target.subdir.join(file);
    let filtered = checkout.filters_of(edited.iter().map(|file| in_repo(file)))?;
    // A file that was taken out of git and is now ignored still counts as edited.
    let flags = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
    let list_ignored = Git::new(&target.dir, &context.env).offline().args(flags).args(edited);
    let ignored = if edited.is_empty() { Vec::new() } else { list_ignored.paths()? };
    let protected = project.protected()?;

    let mut files = Vec::new();
    for file in edited {
        let path = in_repo(file);
        let why_not = if zones::is_secret(&path) {
            Some("it may hold secrets")
        } else if file == Path::new(Settings::FILE) {
            Some("its settings apply as they are on disk")
        } else if ignored.contains(file) {
            Some("git ignores it")
        } else if protected.as_ref().is_some_and(|protected| protected.contains_in_any_case(file)) {
            Some("the project's settings protect it")
        } else if filtered.iter().any(|(other, filter)| *other == path && filter != "lfs") {
            Some("git stores it through a filter")
        } else {
            why_not_by_content(project, file)
        };
        match why_not {
            Some(why) => notes.push(format!("{} is left out: {why}.", file.display())),
            None => files.push(file.to_string_lossy().into_owned()),
        }
    }

    let paths = Vec::from_iter(files.iter().map(|file| in_repo(Path::new(file))));
    let tree = checkout.snapshot_of(base, &paths)?;
    if tree == repo.tree_of(base)? {
        notes.push("There are no uncommitted edits to start from.".to_owned());
        return Ok(None);
    }
    notes.push(format!("Your edits come along in {}.", text::clip(&files.join(", "), 300)));
    checkout.store.keep_snapshot(Carried::NAME_IN_STORE, &tree, base)?;
    let carried = Carried { from: None, base: base.clone(), tree, finished: false, sliced: false };
    Ok(Some(Changes { carried, files }))
}

fn why_not_by_content(project: &Project, file: &Path) -> Option<&'static str> {
    let Some(name) =
        file.to_str().filter(|name| !name.contains(['*', '?']) && *name == name.trim())
    else {
        return Some("no boundary can name it");
    };
    let on_disk = project.target.dir.join(file);
    // A deleted file has no content to object to.
    let found = on_disk.symlink_metadata().ok()?;
    if fs::is_real_dir(&on_disk) && on_disk.join(".git").exists() {
        return Some("it is a repository of its own");
    } else if !found.is_file() {
        return None;
    } else if found.len() > MAX_BLOB_BYTES as u64 {
        return Some("it is too large");
    }
    let Ok(bytes) = std::fs::read(&on_disk) else { return Some("it cannot be read") };
    let (now, before) = (String::from_utf8_lossy(&bytes), project.files.text(name));
    let is_new = |text: &str| before.as_ref().is_none_or(|before| !before.contains(text));
    let adds_a_secret = secret::find(&now).any(|secret| is_new(secret.text));
    adds_a_secret.then_some("its edits hold what looks like a credential")
}
