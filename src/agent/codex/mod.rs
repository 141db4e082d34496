//! Codex, driven over `codex app-server`: one process for each turn.

mod config;
mod preflight;
mod profile;
mod progress;
mod protocol;
mod server;
mod turn;
mod worktree;

pub use preflight::preflight;
pub use turn::take_turn;
