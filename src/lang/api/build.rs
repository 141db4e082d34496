//! How a project is set up and checked.

pub trait Build {}
