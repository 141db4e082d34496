//! What test runners report, and the settings that decide what they run.

pub trait Runners {}
