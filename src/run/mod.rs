//! A run: one approved contract, taken step by step to a verified and reviewed tree.
//!
//! Every step ends by appending an event to the journal, and the next step is derived from the
//! journal alone. That is what lets a run go on after any crash.
//!
//! [`Run`] is a run as it was read from disk, and [`LockedRun`] is one that this process may change.
//! [`Stage`] says where it stands. `Run::trees`, `change`, `budget` and `slices` each give a type
//! with one job. What moves a run is a function in the module of its step, and [`drive`] calls those.

mod account;
mod admission;
pub mod background;
mod baseline;
pub mod branch;
mod budget;
mod cache;
mod carry;
mod change;
mod clean;
mod delivery;
mod disk;
pub mod drive;
mod event;
mod fresh;
mod gate_request;
pub mod handoff;
mod hunt;
mod journal;
mod last_failures;
pub mod listing;
mod locked;
mod migrate;
mod narrow;
mod new_tests;
mod notify;
pub mod preflight;
mod prepare;
mod progress;
mod proof;
pub mod queue;
mod recall;
mod record;
mod rejection;
mod report;
mod review;
pub mod revise;
mod sealed;
mod setup;
mod sharing;
mod slices;
mod stage;
mod start;
mod state;
mod stored;
mod takeover;
mod trees;
mod tryout;
mod verify;
mod widen;
mod work;
mod worktrees;

pub use account::Account;
pub use background::Move;
pub use carry::carry_on;
pub use clean::{Cleaned, clean};
pub use delivery::{Destination, Push, Shipping};
pub use disk::Leftovers;
pub use event::{Commit, Event, ReviewTurn, Step, Verification, Waiver};
pub use gate_request::GateRequest;
pub use hunt::HuntOutcome;
pub use locked::LockedRun;
pub use progress::{Progress, Update};
pub use recall::lessons;
pub use record::record_plan;
pub use rejection::{Decision, Rejected, reject, undo_rejection};
pub use report::{Answer, Failure, NextStep, Report};
pub use setup::require_success;
pub use slices::{SliceReport, SliceStatus};
pub use stage::{Phase, Stage, Status};
pub use start::start_on;
pub use state::{Round, State, VerifiedTree};
pub use stored::Run;
pub use trees::Side;
pub use tryout::Tryout;
pub use widen::widened;
pub use worktrees::RunWorktrees;
