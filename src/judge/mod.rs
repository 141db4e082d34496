//! Judging a change by what git and the project's own commands say about it.

pub mod checks;
mod diff;
pub mod policy;
mod results;
mod runner;

pub use diff::{Change, ChangeKind, ChangedFile, Diff};
pub use results::TestResults;
pub use runner::{Execution, Runner};
