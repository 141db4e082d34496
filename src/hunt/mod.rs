//! Looking for real bugs with an agent, and keeping only those that Selfdex reproduces.

pub mod leads;
