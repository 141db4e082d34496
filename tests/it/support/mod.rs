//! The test rig: the real Codex, a scripted model for it, and a network with nothing else on it.

pub mod codex;
pub mod github;
pub mod model;
pub mod netns;
pub mod terminal;
pub mod tmux;
pub mod world;
