//! Putting Selfdex into a host, taking it out again, and finding out what the host really loads.

mod bundle;
mod claude;
mod codex;
mod doctor;
mod host;
mod marked;
mod self_test;
mod steps;

pub use doctor::{Check, Diagnosis, Health, doctor};
pub use host::Host;
pub use self_test::self_test;
pub use steps::{Changes, Step};
