//! The test rig: the real agent programs, a scripted model, and a network with nothing else on it.

pub mod claude;
pub mod codex;
pub mod gemini;
pub mod github;
pub mod model;
pub mod netns;
pub mod openapi;
pub mod pinned;
pub mod runners;
pub mod snapshot;
pub mod terminal;
pub mod tmux;
mod wire;
pub mod world;
