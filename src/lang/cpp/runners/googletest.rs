//! The output of one program of GoogleTest.

use crate::lang::api::runners::tally::{Case, Status, append};
use crate::sys::pattern::patterns;

patterns! {
    STARTED = r"^\[ RUN      \] (\S+)";
    /// A test may leave its last line open.
    ENDED = r"\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+).* \([0-9]+ ms\)$";
    DISABLED = r"^\[ DISABLED \] (\S+)";
}

#[derive(Default)]
pub struct GoogleTest {
    cases: Vec<Case>,
    /// The test under way, with what it has printed.
    running: Option<(String, String)>,
}

impl GoogleTest {
    pub fn read(&mut self, line: &str) {
        if let Some([name]) = STARTED.groups(line) {
            self.fail_running();
            self.running = Some((name.to_owned(), String::new()));
        } else if let Some([mark, name]) = ENDED.groups(line) {
            let status = match mark {
                "OK" => Status::Passed,
                "FAILED" => Status::Failed,
                _ => Status::Skipped,
            };
            let (_, printed) = self.running.take().unwrap_or_default();
            self.cases.push(Case::new(name, status, &printed));
        } else if let Some([name]) = DISABLED.groups(line) {
            self.cases.push(Case::new(name, Status::Skipped, "disabled"));
        } else if let Some((_, printed)) = &mut self.running {
            append(printed, line);
        }
    }

    /// Whether the program ended in the middle of a test, and so before the others.
    pub fn has_crashed(&self) -> bool {
        self.running.is_some()
    }

    pub fn finish(mut self) -> Vec<Case> {
        self.fail_running();
        self.cases
    }

    fn fail_running(&mut self) {
        if let Some((name, printed)) = self.running.take() {
            self.cases.push(Case::new(&name, Status::Failed, &printed));
        }
    }
}
