//! What the nodes of a syntax tree stand for.

pub trait Syntax {}
