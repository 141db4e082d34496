//! Detectors that hold a project's code against its setup: manifests, settings, routes and CI.

pub mod debug_print;
pub mod fixed_origin;
pub mod hardcoded_secret;
pub mod missing_file;
pub mod missing_import;
pub mod no_readme;
pub mod open_route;
pub mod retired_ci;
pub mod runtime_mismatch;
pub mod scaffold;
pub mod stale_install;
#[cfg(test)]
mod tests;
pub mod tests_without_ci;
pub mod tracked_env;
pub mod undeclared_import;
pub mod undocumented_variable;
pub mod untested_route;
pub mod unused_dependency;

use super::parts::is_helper_script;
use super::survey::cite;
use super::*;
use crate::lang::{Class, Language, is_aside};
use crate::sys::path;
use crate::sys::pattern::pattern;

/// The numbers in a version such as `v1.22.3`, which compare as versions do.
fn numbers(version: &str) -> Vec<u32> {
    let parts = version.trim_start_matches('v').split('.');
    parts.map_while(|part| part.parse().ok()).collect()
}
