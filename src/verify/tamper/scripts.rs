//! What the checks themselves run: scripts, a manifest's entries and recipes.
//!
//! A contract freezes the command, which is worth little if `make test` can be redefined.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;

use crate::lang::Class;
use crate::lang::api::build::{Expander, ProjectFiles};
use crate::sys::{path, words};
use crate::verify::diff::{Diff, Tree, Version};
use crate::verify::judgement::{Judgement, quoted};

/// A script that is named so, or for tests, is there to judge the project and is not the project.
const JUDGES: &str = "check checks lint verify ci validate";
const MAX_CALLS: usize = 10_000;

pub fn examine(
    diff: &Diff,
    checks: &[String],
    is_named: &dyn Fn(&str) -> bool,
    judgement: &mut Judgement,
) -> Result<()> {
    let touched = diff.changes.iter().flat_map(|change| change.touched());
    let mut unreported: HashMap<&Path, &Path> =
        touched.map(|version| (&*version.repo_path, &*version.path)).collect();
    let (old, new) = (Revision::of(diff, Tree::Old)?, Revision::of(diff, Tree::New)?);
    for check in checks {
        let (before, after) = (old.scripts_of(check)?, new.scripts_of(check)?);
        // What did not exist could not be weakened, but a new file can take an old one's place.
        let replaced = Vec::from_iter(before.keys().filter(|key| !after.contains_key(*key)));
        let shadows = after.keys().filter(|key| {
            !before.contains_key(*key)
                && !key.1.is_empty()
                && replaced.iter().any(|old| old.1 == key.1)
        });
        let edited = before.keys().filter(|key| after.get(*key) != before.get(*key));
        for (file, entry) in edited.chain(shadows) {
            let class = Class::of(Path::new(file));
            // A file of tests is judged by its tests.
            if entry.is_empty() && class == Class::Test {
                continue;
            }
            let Some(file) = unreported.remove(Path::new(file)) else { continue };
            let what = if entry.is_empty() {
                "This file".to_owned()
            } else {
                format!("Its {}", quoted(entry))
            };
            let message = format!("{what} is run by the check {}, and changed.", quoted(check));
            let name = file.to_string_lossy();
            let is_judge = (name.split(['/', '.', '_', '-']))
                .any(|word| words::listed(JUDGES, word) || words::names_tests(word));
            if !entry.is_empty() || is_judge || (class == Class::Script && !is_named(&name)) {
                judgement.weakened(file, message);
            } else {
                judgement.test_changed(file, message);
            }
        }
    }
    Ok(())
}

/// The whole repository on one side of a diff, since a check may reach out of its project.
struct Revision<'a> {
    diff: &'a Diff,
    files: BTreeMap<String, Version>,
    /// A file that could not be read must not pass for one that is not there.
    error: Cell<Option<anyhow::Error>>,
}

impl<'a> Revision<'a> {
    fn of(diff: &'a Diff, tree: Tree) -> Result<Self> {
        let files = diff.files_in(tree, |_| true)?.into_iter();
        let files = files.map(|file| (file.repo_path.to_string_lossy().into_owned(), file));
        Ok(Self { diff, files: files.collect(), error: Cell::new(None) })
    }

    fn scripts_of(&self, check: &str) -> Result<BTreeMap<(String, String), String>> {
        let mut expander =
            Expander { budget: MAX_CALLS, enters_tests: false, ..Expander::new(self) };
        expander.command(&self.diff.subdir.to_string_lossy(), check);
        self.error.take().map_or(Ok(expander.scripts), Err)
    }
}

impl ProjectFiles for Revision<'_> {
    fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    fn text(&self, path: &str) -> Option<String> {
        let text = self.diff.text_of(self.files.get(path)?);
        text.map_err(|error| self.error.set(Some(error))).ok()
    }

    fn under(&self, dir: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        let prefix = path::join(dir, "");
        let paths = self.files.range(prefix.clone()..).map(|(path, _)| path.as_str());
        Box::new(paths.take_while(move |path| path.starts_with(&prefix)))
    }
}
