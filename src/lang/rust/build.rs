//! How a project is set up and checked.

use super::Rust;
use crate::lang::api::build::Build;

impl Build for Rust {}
