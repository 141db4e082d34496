//! What the nodes of a syntax tree stand for.

use super::Rust;
use crate::lang::api::syntax::Syntax;

impl Syntax for Rust {}
