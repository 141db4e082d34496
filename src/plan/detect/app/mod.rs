//! Detectors that hold a project's code against its setup: manifests, settings, routes and CI.

mod debug_print;
mod fixed_origin;
mod hardcoded_secret;
mod missing_file;
mod missing_import;
mod no_readme;
mod open_route;
mod retired_ci;
mod runtime_mismatch;
mod scaffold;
mod stale_install;
#[cfg(test)]
mod tests;
mod tests_without_ci;
mod tracked_env;
mod undeclared_import;
mod undocumented_variable;
mod untested_route;
mod unused_dependency;

pub use debug_print::DebugPrint;
pub use fixed_origin::FixedOrigin;
pub use hardcoded_secret::HardcodedSecret;
pub use missing_file::MissingFile;
pub use missing_import::MissingImport;
pub use no_readme::NoReadme;
pub use open_route::OpenRoute;
pub use retired_ci::RetiredCi;
pub use runtime_mismatch::RuntimeMismatch;
pub use scaffold::Scaffold;
pub use stale_install::StaleInstall;
pub use tests_without_ci::TestsWithoutCi;
pub use tracked_env::TrackedEnv;
pub use undeclared_import::UndeclaredImport;
pub use undocumented_variable::UndocumentedVariable;
pub use untested_route::UntestedRoute;
pub use unused_dependency::UnusedDependency;

use super::parts::{Part, is_tool};
use super::survey::cite;
use super::{Detector, Lead, Leads, Parts, Proposal, Rating, Reach, Survey, boundary, listed};
use crate::analysis::Parsed;
use crate::contract::WorkType;
use crate::lang::{Class, is_aside};
use crate::sys::path;
use crate::sys::pattern::pattern;

/// The numbers in a version such as `v1.22.3`, which compare as versions do.
fn numbers(version: &str) -> Vec<u32> {
    let parts = version.trim_start_matches('v').split('.');
    parts.map_while(|part| part.parse().ok()).collect()
}
