//! What the nodes of a syntax tree stand for.

use super::Php;
use crate::lang::api::syntax::Syntax;

impl Syntax for Php {}
