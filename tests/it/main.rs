//! Every test that runs real programs, in one binary so that it is linked once.

#![allow(clippy::unwrap_used, clippy::disallowed_methods)]

mod codex_adapter;
pub mod support;
