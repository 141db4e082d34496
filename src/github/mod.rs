//! GitHub's API. Whatever could not be read is [`Unknown`], never an empty list.

mod actions;
mod checks;
mod ci;
mod client;
mod issues;
mod pulls;
mod remote;
mod reply;
mod threads;
mod token;

pub use actions::{Branch, Job, WorkflowRun};
pub use checks::{Check, Outcome, Source};
pub use ci::{Ci, CiState, CiTimeout, Watch};
pub use client::Client;
pub use issues::Issue;
pub use pulls::{PullRequest, PullRequestDraft, PullTarget};
pub use remote::Remote;
pub use reply::{ApiResult, NoAnswer, Unknown};
pub use token::Token;
