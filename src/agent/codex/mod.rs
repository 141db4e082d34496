//! Codex, driven over `codex app-server`: one process for each turn.

mod config;
mod effort;
mod guard;
mod import;
mod loaded;
mod preflight;
mod profile;
mod progress;
mod protocol;
mod server;
mod stand_in;
mod turn;

pub(super) use import::import;
pub use loaded::{Loaded, loaded};
pub(super) use preflight::preflight;
pub use preflight::{INSTALL, abilities, sandbox, sign_in};
pub use stand_in::restore_links;
pub(super) use turn::take_turn;
