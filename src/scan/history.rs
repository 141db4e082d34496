//! What was deleted and what keeps being fixed, from one pass over the log.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::Regex;

use super::{Target, path};
use crate::sys::{Env, Git, ObjectId, Stop, nul_separated};

const MAX_COMMITS: usize = 5_000;
const RECENT_COMMITS: usize = 500;
/// Starts a commit's header, where a change starts with its status letter.
const HEADER: char = '\u{1}';

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: ObjectId,
    pub subject: String,
}

#[derive(Default)]
pub struct History {
    /// Newest first.
    commits: Vec<Commit>,
    /// Files and the folders above them, with the index of their latest deletion.
    deletions: HashMap<String, usize>,
    fixes: HashMap<String, u32>,
    /// Why some history could not be read.
    pub gap: Option<&'static str>,
}

impl History {
    pub fn read(target: &Target, env: &Env, stop: &Stop) -> Result<Self> {
        let (Some(repo), Some(base)) = (&target.repo, &target.base) else {
            return Ok(Self::default());
        };
        let only_the_project = (target.dir != repo.top).then_some(".");
        let log = Git::new(&target.dir, env)
            .offline()
            .stop(stop)
            // The oldest commit of a shallow clone would seem to change every file.
            .config("log.showRoot=false")
            .config("log.follow=false")
            .args(["log", "-z", "--name-status", "--no-renames", "--relative"])
            .args(["--no-color", "--encoding=UTF-8"])
            .arg(format!("--format={HEADER}%H %s"))
            .arg(format!("--max-count={MAX_COMMITS}"))
            .arg(base)
            .arg("--")
            .args(only_the_project)
            .output()?;

        let mut history = Self::parse(&log.stdout);
        if !log.exit.success() {
            history.gap = Some("Git could not read all of the history, as in a partial clone");
        } else if repo.open()?.is_shallow() {
            history.gap = Some("This is a shallow clone");
        }
        Ok(history)
    }

    fn parse(log: &[u8]) -> Self {
        let mut history = Self::default();
        let mut in_recent_fix = false;
        let mut fields = nul_separated(log).map(|field| field.to_string_lossy());
        while let Some(field) = fields.next() {
            let field = field.trim_start_matches('\n');
            if let Some(header) = field.strip_prefix(HEADER) {
                let (id, subject) = header.split_once(' ').unwrap_or((header, ""));
                let Ok(id) = id.to_owned().try_into() else {
                    break;
                };
                in_recent_fix = history.commits.len() < RECENT_COMMITS && is_fix(subject);
                let subject = subject.to_owned();
                history.commits.push(Commit { id, subject });
            } else if let Some(changed) = fields.next() {
                if field == "D" {
                    history.record_deletion(&changed);
                } else if in_recent_fix {
                    *history.fixes.entry(changed.into_owned()).or_default() += 1;
                }
            }
        }
        history
    }

    fn record_deletion(&mut self, file: &str) {
        let commit = self.commits.len().saturating_sub(1);
        for path in path::ancestors(file) {
            if path.is_empty() || self.deletions.contains_key(path) {
                break;
            }
            self.deletions.insert(path.to_owned(), commit);
        }
    }

    /// The latest commit that deleted this file, or a file in this folder. It may be back since.
    pub fn deletion_of(&self, path: &str) -> Option<&Commit> {
        self.commits.get(*self.deletions.get(path)?)
    }

    /// How many of the latest commits call themselves a fix and change this file.
    pub fn recent_fixes(&self, path: &str) -> u32 {
        self.fixes.get(path).copied().unwrap_or(0)
    }
}

fn is_fix(subject: &str) -> bool {
    static FIX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\b((bug|hot)?fix(e[sd])?|bug|regression)\b")
            .expect("the pattern is valid")
    });
    FIX.is_match(subject.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scan::fixture::Project;

    #[test]
    fn deletions_and_fixes_are_relative_to_the_project() {
        let project = Project::committed(&[("app/옛/D", "1"), ("app/a.py", "1"), ("b.py", "1")]);
        project.git(&["rm", "-q", "app/옛/D", "b.py"]);
        project.commit("Add a prefix");
        project.write(&[("app/a.py", "2")]);
        project.commit("fix(app): count from one");

        let app = Target::locate(&project.path("app")).unwrap();
        let history = History::read(&app, &project.env, &Stop::default()).unwrap();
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
        let copy = Target::locate(&project.path("copy")).unwrap();
        let history = History::read(&copy, &project.env, &Stop::default()).unwrap();
        assert_eq!(history.gap, Some("This is a shallow clone"));
        assert_eq!(history.recent_fixes("a"), 0);
    }
}
