//! How a project is set up and checked.

use super::Php;
use crate::lang::api::build::Build;

impl Build for Php {}
