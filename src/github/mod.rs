//! GitHub's REST API. Whatever could not be read is [`Unknown`], never an empty list.

mod actions;
mod client;
mod issues;
mod remote;
mod reply;
mod token;

pub use actions::{Branch, Job, WorkflowRun};
pub use client::Client;
pub use issues::Issue;
pub use remote::Remote;
pub use reply::Unknown;
pub use token::Token;
