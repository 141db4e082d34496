//! What the nodes of a syntax tree stand for.

use super::JavaScript;
use crate::lang::api::syntax::Syntax;

impl Syntax for JavaScript {}
