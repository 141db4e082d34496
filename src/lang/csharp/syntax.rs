//! What the nodes of a syntax tree stand for.

use super::CSharp;
use crate::lang::api::syntax::Syntax;

impl Syntax for CSharp {}
