//! What people are shown. Each screen is built once, as a [`Page`], for every front end and format.

mod answer;
mod audit;
pub mod bridge;
mod ci;
mod contract;
mod direction;
mod explain;
mod gate;
mod job;
mod page;
mod plan;
mod review;
mod run;
mod sarif;
mod setup;
mod slices;
mod stop_gate;
mod tone;

pub use answer::{Handoff, Overview, Projects, Shown, Versioned};
pub use audit::audit;
pub use ci::ci;
pub use contract::approval;
pub use direction::outlook;
pub use explain::{decision, explain};
pub use gate::{outgoing, pitch, proposal};
pub use job::{ShownJob, job, routes};
pub use page::{Line, Page};
pub use plan::{PlanJson, plan};
pub use review::commands;
pub use run::{details, outcome, overview};
pub use sarif::sarif;
pub use setup::{changes, diagnosis};
pub use stop_gate::{GateState, let_go, sent_back, unreviewed};
pub use tone::{Styled, Tone};
