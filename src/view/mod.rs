//! What people are shown. Each screen is built once, as a [`Page`], for every front end and format.

mod answer;
mod contract;
mod direction;
mod explain;
mod gate;
mod page;
mod plan;
mod run;
mod setup;
mod slices;

pub use answer::{Handoff, Overview, Projects, Shown, Versioned};
pub use contract::approval;
pub use direction::outlook;
pub use explain::{decision, explain};
pub use gate::proposal;
pub use page::{Line, Page};
pub use plan::{PlanJson, plan};
pub use run::{details, outcome, overview};
pub use setup::{changes, diagnosis};
