//! How a project is set up and checked.

use super::Java;
use crate::lang::api::build::Build;

impl Build for Java {}
