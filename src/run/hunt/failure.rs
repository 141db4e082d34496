//! Experiments on one failing test file: whether it fails steadily, and what its failure depends on.

use anyhow::Result;

use super::{Claim, Setback};
use crate::analysis::syntax::suite::Suite;
use crate::analysis::syntax::{CRASH_MESSAGE, Crashed, crashes_at};
use crate::analysis::{Analysis, Files};
use crate::run::new_tests::{Extent, Failed, NewTests, Results};
use crate::sys::pattern::pattern;
use crate::verify::title;

/// A test file that has failed twice beside a passing control.
pub(super) struct Failure<'a> {
    pub tests: &'a NewTests<'a>,
    pub claim: &'a Claim,
    text: &'a str,
    /// Whether the runner can be asked for this one file.
    runs_alone: bool,
    pub results: Results,
    again: Results,
}

impl<'a> Failure<'a> {
    pub fn of(
        tests: &'a NewTests<'a>,
        claim: &'a Claim,
        text: &'a str,
        together: &Results,
    ) -> Result<Self, Setback> {
        tests.run.tell_doing("running the test alone, to see it fail twice beside its control");
        let (results, again) = Default::default();
        let mut failure = Self { tests, claim, text, runs_alone: true, results, again };
        let mut results = failure.run_with(&[], &[])?;
        if results.broken.is_some() || results.failed.is_empty() || results.passed.is_empty() {
            // The shorter command may lack a setting that the check has.
            failure.runs_alone = false;
            results = failure.run_with(&[], &[])?;
        }
        if let Some(why) = &results.broken {
            return Err(format!("The test {why}").into());
        } else if results.failed.is_empty() {
            return Err("The test does not fail.".to_owned().into());
        } else if !results.any_passed() {
            let why =
                "No control passes beside the failing test, so the test itself may be broken.";
            return Err(why.to_owned().into());
        }
        let repeats =
            |other: &Results| results.failed.keys().all(|name| other.failed.contains_key(name));
        failure.again = if !failure.runs_alone && repeats(together) {
            together.clone()
        } else {
            failure.run_with(&[], &[])?
        };
        if !repeats(&failure.again) {
            return Err("The test is flaky: it failed, and then did not.".to_owned().into());
        }
        Ok(Self { results, ..failure })
    }

    /// Runs the test with other versions of some source files. `only` may name a few of its cases.
    pub fn run_with(&self, sources: &[(&str, &str)], only: &[&String]) -> Result<Results> {
        self.run_file(&self.claim.test, self.text, sources, only)
    }

    pub fn run_file(
        &self,
        path: &str,
        text: &str,
        sources: &[(&str, &str)],
        only: &[&String],
    ) -> Result<Results> {
        let suite = Analysis::of(path, text).model().map(|model| Suite::of(&model, true));
        let all = suite.iter().flat_map(|suite| suite.tests()).map(|test| test.name.as_str());
        let is_wanted =
            |name: &&str| only.iter().any(|test| test.contains(name) || title(test) == *name);
        let titles = Vec::from_iter(all.filter(|name| only.is_empty() || is_wanted(name)));
        let extent =
            if self.runs_alone { Extent::File { path, titles: &titles } } else { Extent::Suite };
        self.tests.run(&self.tests.tree_with(&[&[(path, text)], sources].concat())?, extent)
    }

    /// A test that fails whatever the accused code does shows nothing about that code.
    pub fn require_dependence(&self, crashes: &[Crashed]) -> Result<(), Setback> {
        let failing = Vec::from_iter(self.results.failed.keys());
        let mut reason = String::new();
        for Crashed { function, text } in crashes {
            self.tests
                .run
                .tell_doing(format!("making `{function}` crash, to see the failure change"));
            let crashed = self.run_with(&[(&self.claim.path, text)], &failing)?;
            if failing.iter().any(|name| self.has_changed(name, &crashed)) {
                return Ok(());
            }
            reason = match crashed.why_none_ran(&failing) {
                Some(why) if why.contains(CRASH_MESSAGE) => format!(
                    "`{function}` runs while the code loads, so a crash there fails any test. Accuse a function that the failing case itself calls."
                ),
                Some(why) => format!(
                    "Whether the failure depends on `{function}` could not be checked. With a crash planted there, the test {why}"
                ),
                None => format!(
                    "The failure does not depend on `{function}`. With a crash planted there, it is still: {}",
                    crashed.failed.values().next().map(Failed::summary).unwrap_or_default()
                ),
            };
        }
        Err(reason.into())
    }

    fn has_changed(&self, name: &String, crashed: &Results) -> bool {
        let words = |failed: Option<&Failed>| {
            failed.map(|failed| pattern!(r"0x[0-9a-fA-F]+").replace(&failed.first_line, ""))
        };
        let [first, second, third] =
            [&self.results, &self.again, crashed].map(|results| words(results.failed.get(name)));
        // An error that reads differently each time can change only by naming the crash.
        let reads_differently = first == second && third.is_some() && third != first;
        crashed.passed.contains(name)
            || crashed.failed.get(name).is_some_and(|failed| failed.output.contains(CRASH_MESSAGE))
            || reads_differently
    }
}

/// The file with a crash planted where it would reach a line. The list is never empty.
pub(super) fn crashes_in(base: &Files, file: &str, line: u32) -> Result<Vec<Crashed>, String> {
    let analysis = Analysis::of(file, &base.text(file).unwrap_or_default());
    let model = analysis.analyzed().map_err(|why| format!("{file} is {why}."))?;
    let crashes = crashes_at(model, line);
    if crashes.is_empty() {
        return Err(format!("{file}:{line} is in no function, so nothing can show that it runs."));
    }
    Ok(crashes)
}
