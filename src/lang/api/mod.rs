//! What every language implements, and the types and helpers that it does so with.

pub mod build;
pub mod layout;
pub mod runners;
pub mod suite;
pub mod syntax;
pub mod tree;

/// All that Selfdex knows of one language. No method has a default, so the compiler lists what a
/// new language has yet to say.
pub trait Support:
    layout::Layout + syntax::Syntax + suite::Suites + build::Build + runners::Runners + Sync
{
}
