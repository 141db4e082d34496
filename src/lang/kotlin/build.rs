//! How a project is set up and checked.

use super::Kotlin;
use crate::lang::api::build::Build;

impl Build for Kotlin {}
