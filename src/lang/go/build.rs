//! How a project is set up and checked.

use super::Go;
use crate::lang::api::build::Build;

impl Build for Go {}
