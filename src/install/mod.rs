//! Putting Selfdex into a host, taking it out again, and finding out what the host really loads.

mod bundle;
mod claude;
mod codex;
mod doctor;
mod host;
mod marked;
mod steps;

pub use doctor::{Check, Diagnosis, Health, doctor};
pub use host::Host;
pub use steps::{Changes, Step};
