//! What the nodes of a syntax tree stand for.

use super::Go;
use crate::lang::api::syntax::Syntax;

impl Syntax for Go {}
