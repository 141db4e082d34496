//! Aiming a hunt, and freezing its contract. Its steps are a run's, and are in `run::hunt`.

pub mod leads;
mod prepare;

pub use prepare::{Prepared, Request, aim, prepare};
