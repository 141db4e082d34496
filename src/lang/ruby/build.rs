//! How a project is set up and checked.

use super::Ruby;
use crate::lang::api::build::Build;

impl Build for Ruby {}
