//! Reading a project without changing it or running any of its programs.

pub mod app;
mod cache;
mod commit_style;
mod diagnostic;
mod facts;
mod files;
pub mod fixes;
#[cfg(test)]
pub(crate) mod fixture;
mod history;
pub mod lints;
mod log;
pub mod markdown;
pub mod mentions;
mod model;
pub mod occurrences;
pub mod patches;
mod patterns;
pub mod rules;
pub mod scan;
mod selection;
pub mod syntax;
mod target;
mod task;
pub mod test_places;
pub mod toolchain;
mod uncommitted;
pub mod workflow;
pub mod zones;

pub use cache::Cache;
pub use commit_style::CommitStyle;
pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use facts::{Content, Facts, Parsed};
pub use files::{Files, MAX_FILE_BYTES, Unread};
pub use history::{Commit, History, is_fix};
pub use model::{Analysis, Model, SkipReason};
pub use patterns::Patterns;
pub use selection::Selection;
pub use target::Target;
pub use task::{asks_tests_to_pass, has_room_for_a_test};
