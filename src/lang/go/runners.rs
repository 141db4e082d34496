//! What test runners report, and the settings that decide what they run.

use super::Go;
use crate::lang::api::runners::Runners;

impl Runners for Go {}
