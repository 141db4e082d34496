//! Small wrappers around the operating system and git, which limit the time and memory of every
//! use.

mod child;
mod detached;
mod edits;
mod env;
mod fast_forward;
pub mod fs;
mod git;
mod git_config;
mod git_folder;
mod lines;
mod lock;
pub mod path;
pub mod pattern;
mod problem;
mod process;
mod repo;
pub mod sandbox;
pub mod shell;
mod stop;
mod store;
mod tally;
pub mod template;
pub mod text;
pub mod words;
mod worktree;
pub mod xml;
pub mod yaml;

pub use child::{Child, ChildEvent, Exit};
pub use detached::Detached;
pub use edits::Edit;
pub use env::Env;
pub use fast_forward::{FastForward, Obstacle};
pub use git::{Git, is_cipher, nul_joined, nul_separated};
pub use git_config::GitConfig;
pub use git_folder::Head;
pub use lines::Lines;
pub use lock::Lock;
pub use problem::{Hint, Problem};
pub use process::{Cmd, Output};
pub use repo::{ObjectId, Repo};
pub use stop::{Stop, Stopped};
pub use store::{Origin, Store};
pub use tally::Tally;
pub use worktree::{Snapshot, Worktree};
