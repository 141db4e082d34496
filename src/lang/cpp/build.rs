//! How a project is set up and checked.

use super::Cpp;
use crate::lang::api::build::Build;

impl Build for Cpp {}
