//! Asking runners for a report, without changing what the project's command means, and reading it.
//!
//! The code under test can write to the same folders, so nothing here follows a link.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use walkdir::WalkDir;

use super::tally::{Case, Format, patterns};
use super::{javascript, junit, pytest};
use crate::contract::Boundary;
use crate::sys::{Env, fs, text};

const MAX_REPORT_BYTES: u64 = 128 << 20;
const NODE_HOOK: &str = "report.cjs";
const PYTEST_REPORT: &str = "pytest.xml";

patterns! {
    /// These name the tests that pass only when they are verbose, and no variable can ask for that.
    QUIET = r"(?:^|[\s/])(?:go test|-m unittest(?: discover)?|(manage\.py test))(?:\s|$)";
    HAS_VERBOSITY = r#"\s(?:-v|-q|--verbos|--quiet|-json)|['"]\s*go test|-c\s+['"]"#;
}

/// The reports of one run of one check.
pub struct Reports {
    /// Where runners are asked to write.
    dir: PathBuf,
    project: PathBuf,
    /// The JUnit files that the project's settings name.
    junit: Option<Boundary>,
    started: SystemTime,
    pytest_runs: Cell<usize>,
}

impl Reports {
    /// The check must be able to write `cache`.
    pub fn new(cache: &Path, project: &Path, junit: Option<Boundary>) -> Result<Self> {
        fs::vacate_below(cache, "reports")?;
        let dir = fs::create_dir_below(cache, "reports")?;
        fs::write_below(&dir, NODE_HOOK, include_str!("report.cjs"))?;
        // File times come from a coarser clock than the system's.
        let started = dir.join(NODE_HOOK).metadata()?.modified()?;
        Ok(Self { dir, project: fs::resolve(project)?, junit, started, pytest_runs: Cell::new(0) })
    }

    pub fn ask_through(&self, env: Env) -> Env {
        let path = |name: &str| self.dir.join(name).to_string_lossy().into_owned();
        let pytest =
            format!("--junitxml={} -o junit_family=xunit1", text::shell_word(&path(PYTEST_REPORT)));
        let node =
            format!("--require \"{}\"", path(NODE_HOOK).replace('\\', "\\\\").replace('"', "\\\""));
        [("PYTEST_ADDOPTS", pytest), ("NODE_OPTIONS", node)].into_iter().fold(
            env,
            |env, (name, ours)| {
                let theirs = env.get(name).unwrap_or_default().to_string_lossy().into_owned();
                env.with(name, format!("{ours} {theirs}").trim_end())
            },
        )
    }

    pub fn verbose(command: &str) -> String {
        if HAS_VERBOSITY.is_match(command) {
            return command.to_owned();
        }
        let with_flag = |found: &regex::Captures<'_>| {
            let flag = if found.get(1).is_some() { "-v 2" } else { "-v" };
            let runner = found[0].trim_end();
            format!("{runner} {flag}{}", &found[0][runner.len()..])
        };
        QUIET.replace_all(command, with_flag).into_owned()
    }

    /// Each run of pytest writes the same file, so that is put aside as soon as one has ended.
    pub fn watch(&self, line: &str) {
        if pytest::is_summary(line) && fs::is_real_dir(&self.dir) {
            let run = self.pytest_runs.replace(self.pytest_runs.get() + 1);
            let _ = std::fs::rename(
                self.dir.join(PYTEST_REPORT),
                self.dir.join(format!("pytest-{run}.xml")),
            );
        }
    }

    pub(super) fn read(&self, format: Format) -> Option<Vec<Case>> {
        match format {
            Format::Pytest => self.cases(&self.dir, |path| has_extension(path, "xml"), junit::read),
            Format::Jest => self.cases(
                &self.dir,
                |path| has_extension(path, "json"),
                |json| javascript::read_report(json, &self.project),
            ),
            Format::Jvm => {
                let is_report = |path: &Path| {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    let is_theirs = |folder: &std::ffi::OsStr| {
                        ["surefire-reports", "failsafe-reports", "test-results"]
                            .iter()
                            .any(|name| folder == *name)
                    };
                    name.starts_with("TEST-")
                        && name.ends_with(".xml")
                        && path.iter().any(is_theirs)
                };
                self.cases(&self.project, is_report, junit::read)
            }
        }
    }

    pub(super) fn named_by_the_project(&self) -> Option<Vec<Case>> {
        let named = self.junit.as_ref()?;
        self.cases(&self.project, |path| named.contains(path), junit::read)
    }

    /// The tests in the wanted files below `root` that this run wrote. `None` if there is no such
    /// report.
    fn cases(
        &self,
        root: &Path,
        is_wanted: impl Fn(&Path) -> bool,
        read: impl Fn(&str) -> Option<Vec<Case>>,
    ) -> Option<Vec<Case>> {
        let entries = WalkDir::new(root).follow_root_links(false).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|entry| {
            !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
        });
        let is_new_report = |entry: &walkdir::DirEntry| {
            entry.path().strip_prefix(root).is_ok_and(&is_wanted)
                && entry.metadata().is_ok_and(|found| {
                    found.is_file()
                        && found.len() <= MAX_REPORT_BYTES
                        && found.modified().is_ok_and(|time| time >= self.started)
                })
        };
        let files = entries.flatten().filter(is_new_report);
        let reports = files.filter_map(|file| read(&fs::read_text(file.path()).ok()??));
        reports.reduce(|mut all, more| {
            all.extend(more);
            all
        })
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}
