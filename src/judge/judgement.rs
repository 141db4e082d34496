//! What the diff policy has to say: what blocks, and what a reader should not overlook.

use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::contract::{Code, Finding, secret};
use crate::sys::text;

#[derive(Debug, Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    pub notices: Vec<Notice>,
    /// Tests that were folded into others, by which the runner's count may fall.
    pub tests_merged: u64,
}

/// It does not block. The reviewer and the person at the gate are shown it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Notice {
    pub path: String,
    pub message: String,
}

impl Judgement {
    pub(super) fn notice(&mut self, path: &Path, message: impl AsRef<str>) {
        self.notices.push(Notice {
            path: secret::mask(&path.to_string_lossy()),
            message: secret::mask(message.as_ref()),
        });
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
        write!(f, "{}: {}", self.path, self.message)
    }
}

/// A piece of the project's code, for a message. It is masked before it is cut.
pub(super) fn quoted(code: &str) -> String {
    let line = text::one_line(secret::mask(code).trim()).replace('`', "'");
    format!("`{}`", text::clip(&line, 100))
}
