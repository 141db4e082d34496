//! A place where code, read by itself, does not do what it was written to do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnostic {
    pub line: u32,
    pub kind: DiagnosticKind,
}

/// Where a variant holds a number, that is the line of the code that it repeats or conflicts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DiagnosticKind {
    SameBranches,
    RepeatedCondition(u32),
    RepeatedKey(u32),
    Redefinition(u32),
}
