//! How a project is set up and checked.

use super::JavaScript;
use crate::lang::api::build::Build;

impl Build for JavaScript {}
