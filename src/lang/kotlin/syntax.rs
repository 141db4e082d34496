//! What the nodes of a syntax tree stand for.

use super::Kotlin;
use crate::lang::api::syntax::Syntax;

impl Syntax for Kotlin {}
