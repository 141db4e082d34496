//! The operating system and git, behind small doors that keep every use bounded.

mod child;
mod detached;
mod edits;
mod env;
pub mod fs;
mod git;
mod lock;
mod problem;
mod process;
mod repo;
pub mod sandbox;
mod stop;
mod tally;
pub mod template;
pub mod text;
mod worktree;

pub use child::{Child, Exit, Tick};
pub use detached::Detached;
pub use edits::Edit;
pub use env::Env;
pub use git::{Git, nul_separated};
pub use lock::Lock;
pub use problem::{Hint, Problem};
pub use process::{Cmd, Output};
pub use repo::{ObjectId, Repo};
pub use stop::{Stop, Stopped};
pub use tally::Tally;
pub use worktree::{ObjectStore, Snapshot, Worktree};
