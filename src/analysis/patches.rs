//! The lines that commits changed, from git's patches.

use anyhow::Result;

use super::Target;
use super::log::{self, HEADER};
use crate::sys::{Env, Git, ObjectId, Repo, Stop};

/// What happened to one file.
#[derive(Debug, Default, PartialEq)]
pub struct Patch {
    /// The commit's id. It is empty in a patch between two commits.
    pub commit: String,
    /// The file's new path, relative to the project.
    pub path: String,
    pub hunks: Vec<Hunk>,
}

/// The lines are trimmed.
#[derive(Debug, Default, PartialEq)]
pub struct Hunk {
    /// Its first line in the new version. If it has none there, the line above it.
    pub line: u32,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub context: Vec<String>,
}

/// Reads patches without the user's diff programs, and without fetching anything.
pub struct Patches<'a> {
    pub repo: &'a Repo,
    pub target: &'a Target,
    pub env: &'a Env,
    pub stop: &'a Stop,
}

impl Patches<'_> {
    /// What these commits did to these files, in the order given, and whether git could read it all.
    pub fn of_commits(&self, commits: &[&ObjectId], paths: &[&str]) -> Result<(Vec<Patch>, bool)> {
        if commits.is_empty() {
            return Ok((Vec::new(), true));
        }
        let mut input: String = commits.iter().map(|id| format!("{id}\n")).collect();
        input += "--\n";
        for path in paths.iter().filter(|path| !path.contains(['\n', '\r'])) {
            input += &format!("{}\n", self.target.subdir.join(path).display());
        }
        let log = (self.command("log")?)
            .args(["--no-walk=unsorted", "--stdin", "--no-renames", "--unified=2"])
            .arg(format!("--format={HEADER}%H"))
            .input(input)
            .output()?;
        Ok((parse(&String::from_utf8_lossy(&log.stdout)), log.exit.success()))
    }

    /// The difference between two commits, without context.
    pub fn between(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<Patch>> {
        let diff = (self.command("diff")?)
            .args(["--find-renames", "--diff-filter=d", "--unified=0"])
            .args([old, new])
            .arg("--")
            .run()?;
        Ok(parse(&String::from_utf8_lossy(&diff)))
    }

    fn command(&self, name: &str) -> Result<Git> {
        Ok(log::command(name, self.repo, self.target, self.env, self.stop)?
            .args(["--patch", "--no-prefix", "--no-ext-diff", "--no-textconv"])
            .args(["--inter-hunk-context=0", "--diff-algorithm=myers"])
            .args(["--submodule=short", "--ignore-cr-at-eol"]))
    }
}

fn parse(output: &str) -> Vec<Patch> {
    let (mut patches, mut commit) = (Vec::<Patch>::new(), "");
    for line in output.lines() {
        if let Some(id) = line.strip_prefix(HEADER) {
            commit = id;
        } else if line.starts_with("diff --git ") {
            patches.push(Patch { commit: commit.to_owned(), ..Patch::default() });
        } else if let Some(patch) = patches.last_mut() {
            patch.read(line);
        }
    }
    patches.retain(|patch| !patch.hunks.is_empty());
    patches
}

impl Patch {
    fn read(&mut self, line: &str) -> Option<()> {
        if let Some(ranges) = line.strip_prefix("@@ ") {
            let (_, new) = ranges.split_once('+')?;
            let line = new.split([',', ' ']).next()?.parse().ok()?;
            self.hunks.push(Hunk { line, ..Hunk::default() });
        } else if let Some(hunk) = self.hunks.last_mut() {
            let (mark, text) = line.split_at_checked(1)?;
            let lines = match mark {
                "+" => &mut hunk.added,
                "-" => &mut hunk.removed,
                " " => &mut hunk.context,
                _ => return None,
            };
            lines.push(text.trim_start_matches('\u{feff}').trim().to_owned());
        } else {
            self.path = unquoted(line.strip_prefix("+++ ")?);
        }
        Some(())
    }
}

/// Git puts a tab after a name with a space, and quotes a name with a quote or a backslash.
fn unquoted(name: &str) -> String {
    let name = name.trim_end_matches('\t');
    match name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
        Some(name) => {
            let parts = name.split("\\\\").map(|part| part.replace("\\\"", "\""));
            Vec::from_iter(parts).join("\\")
        }
        None => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixture::Project;

    #[test]
    fn odd_names_and_lines_that_look_like_headers_are_read() {
        let name = "app/한 \"글\".txt";
        let project = Project::committed(&[(name, "a\n-- b\nc\n"), ("other.txt", "a\n")]);
        project.write(&[(name, "a\n++ d\nc\n"), ("other.txt", "b\n")]);
        project.commit("change");
        project.git(&["config", "diff.external", "false"]);
        let target = Target::locate(&project.path("app")).unwrap();
        let (repo, head) = (target.repo.as_ref().unwrap(), target.base.as_ref().unwrap());

        let patches = Patches { repo, target: &target, env: &project.env, stop: &Stop::default() };
        let found = patches.of_commits(&[head], &["한 \"글\".txt"]).unwrap();
        let hunk = Hunk {
            line: 1,
            added: vec!["++ d".into()],
            removed: vec!["-- b".into()],
            context: vec!["a".into(), "c".into()],
        };
        let patch =
            Patch { commit: head.to_string(), path: "한 \"글\".txt".into(), hunks: vec![hunk] };
        assert_eq!(found, (vec![patch], true));
    }
}
