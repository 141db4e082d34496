//! What the nodes of a syntax tree stand for.

use super::Java;
use crate::lang::api::syntax::Syntax;

impl Syntax for Java {}
