//! What was deleted, what keeps being fixed and what changes together, from one pass over the log.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::log::{self, HEADER};
use super::{Cache, Target};
use crate::lang::Class;
use crate::sys::{Env, ObjectId, Stop, nul_separated, path, words};

/// A commit that changes more files than this says little about any one of them.
const MAX_FOCUSED_FILES: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: ObjectId,
    pub subject: String,
    /// When it was written, in seconds since 1970.
    pub time: i64,
    /// The files that it changed, if it is recent and changed only a few.
    pub files: Vec<String>,
}

/// One file's part in a recent commit that fixes behaviour.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fix {
    commit: usize,
    pub(super) before: ObjectId,
    pub(super) after: ObjectId,
}

/// Why some history could not be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Gap {
    #[error("Git could not read all of the history, as in a partial clone")]
    Unreadable,
    #[error("This is a shallow clone")]
    Shallow,
}

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// The recent commits and those that deleted something, newest first.
    commits: Vec<Commit>,
    /// Files and the folders above them, with the index of their latest deletion.
    deletions: HashMap<String, usize>,
    fixes: HashMap<String, Vec<Fix>>,
    pub gap: Option<Gap>,
}

/// A result of reading the log that is not to be kept for the next scan.
enum NotCached {
    Partial(Box<History>),
    Failed(anyhow::Error),
}

/// A line of `git log --raw`.
struct Change<'a> {
    path: &'a str,
    status: &'a str,
    blobs: [&'a str; 2],
}

impl History {
    pub const MAX_COMMITS: usize = 5_000;

    /// The latest `recent` commits are kept, and of the older ones those that deleted something.
    pub fn read(
        target: &Target,
        recent: usize,
        cache: &Cache,
        env: &Env,
        stop: &Stop,
    ) -> Result<Self> {
        let (Some(repo), Some(base)) = (&target.repo, &target.base) else {
            return Ok(Self::default());
        };
        let only_the_project = Some(&target.subdir).filter(|subdir| !subdir.as_os_str().is_empty());
        let log = log::command("log", repo, target, env, stop)?
            .args(["-z", "--raw", "--no-abbrev", "--no-renames", "--encoding=UTF-8"])
            .arg(format!("--format={HEADER}%H %at %s"))
            .arg(format!("--max-count={}", Self::MAX_COMMITS))
            .arg(base)
            .arg("--")
            .args(only_the_project);

        // Deepening a shallow clone changes this list, and no commit.
        let cut_at = std::fs::read(repo.common_dir()?.join("shallow")).unwrap_or_default();
        let whole = cache.get_or(&(base, &target.subdir, &cut_at, recent), || {
            let log = log.output().map_err(NotCached::Failed)?;
            let mut history = Self::parse(&log.stdout, recent);
            history.gap = (!cut_at.is_empty()).then_some(Gap::Shallow);
            if log.exit.success() {
                return Ok(history);
            }
            // A later fetch may fill the gap, so this is not kept.
            history.gap = Some(Gap::Unreadable);
            Err(NotCached::Partial(Box::new(history)))
        });
        match whole {
            Ok(history) => Ok(history),
            Err(NotCached::Partial(history)) => Ok(*history),
            Err(NotCached::Failed(error)) => Err(error),
        }
    }

    fn parse(log: &[u8], recent: usize) -> Self {
        let mut history = Self::default();
        let fields: Vec<&str> = nul_separated(log)
            .map(|field| field.to_str().unwrap_or_default().trim_start_matches('\n'))
            .collect();
        let (mut rest, mut age) = (&fields[..], 0);
        while let [header, after @ ..] = rest {
            rest = after;
            let mut changes = Vec::new();
            while let [raw, path, after @ ..] = rest
                && raw.starts_with(':')
            {
                changes.extend(Change::parse(raw, path));
                rest = after;
            }
            history.record(header, &changes, age < recent);
            age += 1;
        }
        history
    }

    fn record(&mut self, header: &str, changes: &[Change<'_>], is_recent: bool) -> Option<()> {
        let deleted = || changes.iter().filter(|change| change.status == "D");
        if !is_recent && deleted().next().is_none() {
            return None;
        }
        let (id, rest) = header.strip_prefix(HEADER)?.split_once(' ')?;
        let (time, subject) = rest.split_once(' ')?;
        let focused = if is_recent && changes.len() <= MAX_FOCUSED_FILES { changes } else { &[] };
        let commit = self.commits.len();
        self.commits.push(Commit {
            id: id.to_owned().try_into().ok()?,
            subject: subject.to_owned(),
            time: time.parse().ok()?,
            files: focused.iter().map(|change| change.path.to_owned()).collect(),
        });
        for change in deleted() {
            for path in path::ancestors(change.path) {
                if path.is_empty() || self.deletions.contains_key(path) {
                    break;
                }
                self.deletions.insert(path.to_owned(), commit);
            }
        }
        let fixed = if is_fix(subject) { focused } else { &[] };
        for change in fixed.iter().filter(|change| change.status == "M") {
            let [before, after] = change.blobs.map(|id| id.to_owned().try_into().ok());
            let fixes = self.fixes.entry(change.path.to_owned()).or_default();
            fixes.push(Fix { commit, before: before?, after: after? });
        }
        Some(())
    }

    /// The commits, newest first.
    pub fn commits(&self) -> &[Commit] {
        &self.commits
    }

    /// The latest commit that deleted this file, or a file in this folder. It may be back since.
    pub fn deletion_of(&self, path: &str) -> Option<&Commit> {
        self.commits.get(*self.deletions.get(path)?)
    }

    /// How many of the latest commits call themselves a fix and change this file.
    pub fn recent_fixes(&self, path: &str) -> u32 {
        self.fixes.get(path).map_or(0, Vec::len) as u32
    }

    /// The recent commits that fix something in this file, newest first.
    pub fn fixes_of(&self, path: &str) -> impl Iterator<Item = (&Commit, &Fix)> + use<'_> {
        let fixes = self.fixes.get(path).into_iter().flatten();
        fixes.filter_map(|fix| Some((self.commits.get(fix.commit)?, fix)))
    }

    /// Days from a commit to the newest one. The clock plays no part, so a plan can be repeated.
    pub fn days_since(&self, commit: &Commit) -> i64 {
        let newest = self.commits.first().map_or(commit.time, |newest| newest.time);
        newest.saturating_sub(commit.time) / (24 * 60 * 60)
    }

    pub fn has_changed_since(&self, path: &str, commit: &Commit) -> bool {
        let mut later = self.commits.iter().take_while(|other| other.id != commit.id);
        later.any(|other| other.files.iter().any(|file| file == path))
    }

    /// Whether a test changed within a day of a commit, as when it follows in the same pull request.
    pub fn has_test_near(&self, commit: &Commit) -> bool {
        let near =
            self.commits.iter().filter(|other| other.time.abs_diff(commit.time) < 24 * 60 * 60);
        near.flat_map(|other| &other.files).any(|file| Class::of(Path::new(file)) == Class::Test)
    }

    /// The tests that lately changed together with this file, and how often, most often first.
    pub fn tests_changed_with(&self, path: &str) -> Vec<(&str, usize)> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        let together =
            (self.commits.iter()).filter(|commit| commit.files.iter().any(|file| file == path));
        for file in together.flat_map(|commit| &commit.files) {
            *counts.entry(file).or_default() += 1;
        }
        let mut tests: Vec<_> = (counts.into_iter())
            .filter(|(file, _)| Class::of(Path::new(file)) == Class::Test)
            .collect();
        tests.sort_by_key(|&(file, count)| (std::cmp::Reverse(count), file));
        tests
    }
}

impl<'a> Change<'a> {
    fn parse(raw: &'a str, path: &'a str) -> Option<Self> {
        let mut fields = raw.split(' ').skip(2);
        Some(Self { blobs: [fields.next()?, fields.next()?], status: fields.next()?, path })
    }
}

/// "Fix" is also said of spelling, lint, types and the build, which fix no behaviour.
pub fn is_fix(subject: &str) -> bool {
    const FIXES: &str = "fix fixes fixed bugfix hotfix bug regression";
    const CHORES: &str = "typo typos spelling grammar wording doc docs docstring docstrings \
        documentation comment comments readme changelog lint linter linting lints clippy eslint \
        golangci flake8 mypy pyright typing types annotation annotations warning warnings style \
        formatting fmt rustfmt ci chore refactor test tests deps revert merge javadoc nit \
        hint hints sonar sonarqube checkstyle spotbugs staticcheck example examples link links";
    // "fixed-width" names no fix.
    let subject = subject.to_lowercase().replace("fixed-", "");
    let has = |list: &str| words::of(&subject).any(|word| words::listed(list, word));
    has(FIXES) && !has(CHORES)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixture::Project;

    fn history_of(project: &Project, dir: &str) -> History {
        let target = Target::locate(&project.path(dir)).unwrap();
        History::read(&target, 10, &Cache::default(), &project.env, &Stop::default()).unwrap()
    }

    #[test]
    fn deletions_and_fixes_are_relative_to_the_project() {
        let project = Project::committed(&[("app/옛/D", "1"), ("app/a.py", "1"), ("b.py", "1")]);
        project.git(&["rm", "-q", "app/옛/D", "b.py"]);
        project.commit("Add a prefix");
        project.write(&[("app/a.py", "2")]);
        project.commit("fix(app): count from one");

        let history = history_of(&project, "app");
        assert_eq!(history.deletion_of("옛/D").unwrap().subject, "Add a prefix");
        assert_eq!(history.deletion_of("옛"), history.deletion_of("옛/D"));
        assert_eq!(history.deletion_of("b.py"), None);
        assert_eq!(history.recent_fixes("a.py"), 1);
        assert_eq!(history.gap, None);
    }

    #[test]
    fn a_shallow_clone_says_so() {
        let project = Project::committed(&[("a", "1")]);
        project.write(&[("a", "2")]);
        project.commit("fix a");
        project.git(&["clone", "-q", "--no-local", "--depth=1", ".", "copy"]);
        let history = history_of(&project, "copy");
        assert_eq!(history.gap, Some(Gap::Shallow));
        assert_eq!(history.recent_fixes("a"), 0);
    }
}
