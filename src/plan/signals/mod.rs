//! Reports that other tools have written. They are read as data: no command in one is ever run.

mod coverage;
mod json;
mod lcov;
mod tasks;
mod xml;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Candidate;
use super::sources::ProjectIndex;
use crate::sys::Hint;
use crate::sys::text::count;

const MAX_BYTES: u64 = 64 << 20;
const FORMATS: &str = "SARIF, JUnit XML, LCOV, Cobertura, or JSON with `results[]` of `tool`, `exit_code` and `stdout`";

/// What all the reports say, with paths as the tools spelled them.
#[derive(Debug, Default)]
pub struct Signals {
    failures: Vec<FailedTest>,
    alerts: Vec<Alert>,
    commands: Vec<FailedCommand>,
    /// For each file, whether each line that can run did.
    coverage: BTreeMap<String, BTreeMap<u32, bool>>,
    reports: usize,
}

#[derive(Debug)]
struct FailedTest {
    name: String,
    /// A dotted class or module, or a path.
    class: String,
    file: Option<String>,
    output: String,
}

#[derive(Debug)]
struct Alert {
    tool: String,
    rule: String,
    level: Level,
    path: String,
    line: Option<u32>,
    message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Note,
    Warning,
    Error,
    /// The alert's security severity is 7 or more out of 10.
    Dangerous,
}

#[derive(Debug)]
struct FailedCommand {
    tool: String,
    output: String,
}

impl Signals {
    pub fn read(files: &[PathBuf]) -> Result<Self> {
        let mut signals = Self::default();
        for file in files {
            let limit = MAX_BYTES >> 20;
            (text_of(file).and_then(|text| signals.add(&text)))
                .with_context(|| format!("cannot read the report {}", file.display()))
                .hint(format!(
                    "Give `--signals` a whole report of up to {limit} MiB: {FORMATS}."
                ))?;
            signals.reports += 1;
        }
        Ok(signals)
    }

    fn add(&mut self, text: &str) -> Result<()> {
        let text = text.trim_start();
        match text.as_bytes() {
            [] => bail!("it is empty"),
            [b'{', ..] => json::read(text, self),
            [b'<', ..] => xml::read(text, self),
            _ if text.starts_with("TN:") || text.starts_with("SF:") => lcov::read(text, self),
            _ => bail!("it is in no known format"),
        }
    }

    /// Several reports may cover one file, and a line that ran in any of them ran.
    fn cover(&mut self, file: &str, lines: impl IntoIterator<Item = (u32, bool)>) {
        let known = self.coverage.entry(file.to_owned()).or_default();
        for (line, ran) in lines {
            *known.entry(line).or_default() |= ran;
        }
    }

    /// Returns the candidates, and a summary of what was read.
    pub fn candidates(&self, index: &ProjectIndex<'_>) -> (Vec<Candidate>, Option<String>) {
        if self.reports == 0 {
            return (Vec::new(), None);
        }
        let mut unmatched = 0;
        let drafts = [
            tasks::failing_tests(&self.failures, index, &mut unmatched),
            tasks::alerts(&self.alerts, index, &mut unmatched),
            tasks::failed_commands(&self.commands, index, &mut unmatched),
            coverage::untested_functions(&self.coverage, index, &mut unmatched),
        ];
        let mut account = format!(
            "Read {}: {}, {}, {} and the coverage of {}.",
            count(self.reports, "report"),
            count(self.failures.len(), "failing test"),
            count(self.alerts.len(), "alert"),
            count(self.commands.len(), "failed command"),
            count(self.coverage.len(), "file"),
        );
        if unmatched > 0 {
            account += &format!(
                " Left out {unmatched} that fit no maintained file or line of this commit."
            );
        }
        let candidates = drafts.into_iter().flatten().map(|draft| draft.score(index));
        (candidates.collect(), Some(account))
    }
}

fn text_of(file: &Path) -> Result<String> {
    // Opening a pipe could wait for ever.
    let about = file.metadata()?;
    ensure!(about.is_file(), "it is not a regular file");
    ensure!(about.len() <= MAX_BYTES, "it is too large");
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
