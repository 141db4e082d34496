//! How a project is set up and checked.

use super::Python;
use crate::lang::api::build::Build;

impl Build for Python {}
