//! The write boundary: which paths a change may touch.

use std::path::{Component, Path};
use std::sync::OnceLock;

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::sys::{Hint, Problem, path};

const MAX_ENTRIES: usize = 10_000;
const HOW_TO_WRITE: &str = "Name files, folders or globs relative to the project root, such as `src`, `Makefile` or `src/*.py`.";

/// Files, folders and globs, relative to the project root. Never empty.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, derive_more::Display)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
#[display("{}", entries.join(", "))]
pub struct Boundary {
    entries: Vec<String>,
    exact: Matcher,
    any_case: OnceLock<Matcher>,
}

#[derive(Debug, Clone, Default)]
struct Matcher {
    prefixes: Vec<String>,
    globs: GlobSet,
}

impl Matcher {
    fn new(entries: impl Iterator<Item = String>) -> Result<Self> {
        let (prefixes, mut globs) = (Vec::from_iter(entries), GlobSetBuilder::new());
        for entry in prefixes.iter().filter(|entry| entry.contains(['*', '?'])) {
            // Brackets are literal: web frameworks name folders `[id]`.
            let pattern = entry.replace('[', "\\[").replace(']', "\\]");
            let pattern =
                pattern.strip_suffix('/').map_or(pattern.clone(), |dir| format!("{dir}/**"));
            let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
            globs.add(glob.hint(HOW_TO_WRITE)?);
        }
        Ok(Self { prefixes, globs: globs.build().hint(HOW_TO_WRITE)? })
    }

    fn matches(&self, path: &Path) -> bool {
        let inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        let under = |entry: &String| entry == "." || path.starts_with(entry);
        inside && (self.prefixes.iter().any(under) || self.globs.is_match(path))
    }
}

impl Boundary {
    pub fn new(given: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut entries: Vec<String> = Vec::new();
        for entry in given {
            let entry = normalize(entry.as_ref())?;
            if entries.len() == MAX_ENTRIES {
                let cause = format!("a boundary holds at most {MAX_ENTRIES} entries");
                return Err(Problem::new(cause, "Name folders instead of files.").into());
            }
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
        if entries.is_empty() {
            let next_step = format!("Add `--write PATH`. {HOW_TO_WRITE}");
            return Err(Problem::new("the write boundary is empty", next_step).into());
        }
        let exact = Matcher::new(entries.iter().map(|entry| path::composed(entry).into_owned()))?;
        Ok(Self { entries, exact, any_case: OnceLock::new() })
    }

    /// This boundary, with an entry for each of the files that it does not hold yet.
    pub fn widened_to(&self, files: &[String]) -> Result<Self> {
        let outside = files.iter().filter(|file| !self.contains(Path::new(file)));
        Self::new(self.entries.iter().chain(outside))
    }

    pub fn entries(&self) -> &[String] {
        &self.entries
    }

    pub fn contains(&self, path: &Path) -> bool {
        match path.to_str() {
            Some(text) => self.exact.matches(Path::new(&*path::composed(text))),
            None => self.exact.matches(path),
        }
    }

    /// For paths that are closed: on a file system that ignores case, every spelling is the same file.
    pub fn contains_in_any_case(&self, path: &Path) -> bool {
        let folded = || Matcher::new(self.entries.iter().map(|entry| path::folded(entry)));
        let any_case = self.any_case.get_or_init(|| folded().unwrap_or_default());
        self.contains(path) || any_case.matches(Path::new(&path::folded(&path.to_string_lossy())))
    }
}

fn normalize(entry: &str) -> Result<String, Problem> {
    let refuse = |why: &str| Problem::new(format!("the path {entry:?} {why}"), HOW_TO_WRITE);
    let parts: Vec<&str> = entry.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if entry.trim().is_empty() {
        Err(refuse("is empty"))
    } else if entry != entry.trim() {
        Err(refuse("starts or ends with a space"))
    } else if entry.starts_with('/') || entry.starts_with("~/") || parts.contains(&"..") {
        Err(refuse("leaves the project"))
    } else if parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        Err(refuse("is git's own"))
    } else if parts.is_empty() {
        Ok(".".to_owned())
    } else {
        Ok(parts.join("/") + if entry.ends_with('/') { "/" } else { "" })
    }
}

impl PartialEq for Boundary {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl TryFrom<Vec<String>> for Boundary {
    type Error = anyhow::Error;

    fn try_from(entries: Vec<String>) -> Result<Self> {
        Self::new(entries)
    }
}

impl From<Boundary> for Vec<String> {
    fn from(boundary: Boundary) -> Self {
        boundary.entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_files_folders_or_globs() {
        for (entry, path, inside) in [
            ("Makefile", "Makefile", true),
            ("Makefile", "sub/Makefile", false),
            ("src", "src/a/b.py", true),
            ("./src/", "src/a.py", true),
            ("src", "src2/a.py", false),
            ("src/*.py", "src/한글 \"a\".py", true),
            ("src/*.py", "src/a/b.py", false),
            ("src/**/*.py", "src/a/b.py", true),
            ("crates/*/", "crates/a/src/lib.rs", true),
            ("src/*.{ts,js}", "src/a.js", true),
            ("app/[id]/route.js", "app/[id]/route.js", true),
            ("app/[id]/*.js", "app/[id]/route.js", true),
            ("app/[id]/*.js", "app/i/route.js", false),
            (".", "any/thing", true),
            (".", "../sibling", false),
            ("**", "../sibling", false),
        ] {
            let boundary = Boundary::new([entry]).unwrap();
            assert_eq!(boundary.contains(Path::new(path)), inside, "{entry} and {path}");
        }
    }

    #[test]
    fn an_accent_is_the_same_either_way_and_case_counts_unless_it_is_asked_not_to() {
        for (entry, path, exactly, in_any_case) in [
            ("cafe\u{301}", "caf\u{e9}/menu.py", true, true),
            ("caf\u{e9}/*.py", "cafe\u{301}/menu.py", true, true),
            ("\u{1112}\u{1161}\u{11ab}", "한/a", true, true),
            ("vendor", "Vendor/a.py", false, true),
            ("CAF\u{c9}/*.PY", "cafe\u{301}/menu.py", false, true),
            ("secrets", "\u{17f}ecrets/a", false, true),
            ("assets", "a\u{1e9e}ets/a", false, true),
            ("cafe", "caf\u{e9}/menu.py", false, false),
            ("vendor", "Vendors/a.py", false, false),
        ] {
            let (boundary, file) = (Boundary::new([entry]).unwrap(), Path::new(path));
            let found = (boundary.contains(file), boundary.contains_in_any_case(file));
            assert_eq!(found, (exactly, in_any_case), "{entry} and {path}");
        }
    }

    #[test]
    fn entries_that_leave_the_project_are_refused() {
        for entry in ["", " ", "/etc", "~/x", "..", "src/../../x", ".git/hooks", "a/*{"] {
            assert!(Boundary::new([entry]).is_err(), "{entry:?}");
        }
        assert!(Boundary::new([""; 0]).is_err());
    }

    #[test]
    fn a_plain_entry_covers_exactly_the_paths_below_it() {
        let names = ["a", "ab", "a.b", "a b", "가", "[a]", "{a}", "a\nb", "-a"];
        let mut random = fastrand::Rng::with_seed(7);
        let mut path = || -> Vec<&str> {
            (0..random.usize(1..4)).map(|_| random.choice(names).unwrap()).collect()
        };
        for _ in 0..3000 {
            let (entry, file) = (path(), path());
            let boundary = Boundary::new([entry.join("/")]).unwrap();
            let stored: Boundary =
                serde_json::from_value(serde_json::to_value(&boundary).unwrap()).unwrap();
            assert_eq!(
                stored.contains(Path::new(&file.join("/"))),
                file.starts_with(&entry),
                "{entry:?} {file:?}"
            );
        }
    }
}
