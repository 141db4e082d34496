//! What the nodes of a syntax tree stand for.

use super::Python;
use crate::lang::api::syntax::Syntax;

impl Syntax for Python {}
