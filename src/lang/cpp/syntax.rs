//! What the nodes of a syntax tree stand for.

use super::Cpp;
use crate::lang::api::syntax::Syntax;

impl Syntax for Cpp {}
