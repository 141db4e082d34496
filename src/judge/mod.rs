//! Judging a change by what git and the project's own commands say about it.

pub mod checks;
mod content;
mod diff;
mod judgement;
pub mod policy;
mod results;
mod runner;
mod tail;
mod tamper;

pub use diff::{Change, ChangeKind, ChangedFile, Diff, Shown, Tree, Version};
pub use judgement::{Judgement, Notice, NoticeCode};
pub use results::TestResults;
pub use runner::{Execution, Runner};
pub use tamper::holds_tests;
