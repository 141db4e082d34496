//! Judging a change by what git and the project's own commands say about it.

pub mod baseline;
pub mod checks;
mod content;
mod diff;
mod faking;
mod judgement;
mod lfs;
mod lines;
pub mod lost_tests;
pub mod named;
pub mod policy;
mod results;
mod runner;
mod tail;
mod tamper;

pub use diff::{
    Change, ChangeKind, ChangedFile, Diff, LineChanges, MAX_BLOB_BYTES, Shown, Tree, Version,
};
pub use faking::signs_of_faking;
pub use judgement::{Judgement, Notice, NoticeCode};
pub use results::{Listing, Reports, TestResults, title};
pub use runner::{Execution, Runner};
pub use tamper::holds_tests;
