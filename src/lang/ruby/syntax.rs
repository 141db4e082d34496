//! What the nodes of a syntax tree stand for.

use super::Ruby;
use crate::lang::api::syntax::Syntax;

impl Syntax for Ruby {}
