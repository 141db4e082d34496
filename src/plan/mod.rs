//! From a project to one frozen contract.

mod candidate;
pub mod detect;
mod rank;
mod rubric;

pub use candidate::Candidate;
pub use rank::rank;
pub use rubric::{Dimensions, Reasons, Risk, Scores, Verdict};
