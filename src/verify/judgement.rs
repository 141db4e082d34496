//! What the diff policy has to say: what blocks, and what a reader should not overlook.

use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::contract::{Code, Finding, keywords, secret};
use crate::sys::text;

#[derive(Debug, Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    pub notices: Vec<Notice>,
    /// Tests that were folded into others, by which the runner's count may fall.
    pub tests_merged: u64,
}

keywords! {
    pub enum NoticeCode {
        /// A test, or what it reads or runs under, changed in a way that only a reader can judge.
        TestChanged = "test_changed",
        /// A file, or a part of one, was not examined.
        NotAnalysed = "not_analysed",
        /// The source holds a test's input or its expected value.
        EchoesTest = "echoes_test",
        /// The source asks whether it is under test, or reaches into the test runner.
        DetectsTest = "detects_test",
        /// The source waits, swallows an error or raises a limit, which may hide a fault's cause.
        MasksSymptom = "masks_symptom",
        /// A summary of tests was printed that the runner did not write.
        ForgedSummary = "forged_summary",
        /// An old failure went away because its test was changed.
        PassesByEdit = "passes_by_edit",
        /// The new tests fail on the base code only because they use something that it lacks.
        WeakProof = "weak_proof",
        /// Setup or a check wrote a tracked file again, which is committed without that.
        Regenerated = "regenerated",
        /// An uncommitted edit of the person's, which the run started from, is not in the change.
        OwnEditUndone = "own_edit_undone",
    }
}

/// A remark that does not block. The reviewer and the person at the gate are shown it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Notice {
    #[serde(default = "code_before_0_3")]
    pub code: NoticeCode,
    /// Relative to the project root.
    pub path: Option<String>,
    pub message: String,
}

/// Selfdex 0.2 stored notices without a code, and nearly all were about tests.
fn code_before_0_3() -> NoticeCode {
    NoticeCode::TestChanged
}

impl Notice {
    pub fn new(code: NoticeCode, message: impl AsRef<str>) -> Self {
        Self { code, path: None, message: secret::mask(message.as_ref()) }
    }

    pub fn at(mut self, path: impl AsRef<Path>) -> Self {
        self.path = Some(secret::mask(&path.as_ref().to_string_lossy()));
        self
    }
}

impl Judgement {
    pub(super) fn notice(&mut self, code: NoticeCode, path: &Path, message: impl AsRef<str>) {
        self.notices.push(Notice::new(code, message).at(path));
    }

    pub(super) fn not_analysed(&mut self, path: &Path, message: impl AsRef<str>) {
        self.notice(NoticeCode::NotAnalysed, path, message);
    }

    pub(super) fn test_changed(&mut self, path: &Path, message: impl AsRef<str>) {
        self.notice(NoticeCode::TestChanged, path, message);
    }

    pub(super) fn refuse(&mut self, code: Code, path: &Path, message: impl AsRef<str>) {
        self.findings.push(Finding::new(code, message).at(path));
    }

    pub(super) fn weakened(&mut self, path: &Path, message: impl AsRef<str>) {
        self.refuse(Code::TestWeakened, path, message);
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{path}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// A piece of the project's code, for a message. It is masked before it is cut.
pub(super) fn quoted(code: &str) -> String {
    let line = text::one_line(secret::mask(code).trim()).replace('`', "'");
    format!("`{}`", text::clip(&line, 100))
}
