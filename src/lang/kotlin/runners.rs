//! What test runners report, and the settings that decide what they run.

use super::Kotlin;
use crate::lang::api::runners::Runners;

impl Runners for Kotlin {}
