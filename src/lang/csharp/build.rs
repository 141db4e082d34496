//! How a project is set up and checked.

use super::CSharp;
use crate::lang::api::build::Build;

impl Build for CSharp {}
