//! The vocabulary: contracts, what they allow, and what can be found wrong. No I/O.

mod approval;
mod attempt;
mod boundary;
mod finding;
mod grants;
mod hunt;
mod id;
mod keyword;
mod material;
mod needs;
mod overlap;
mod public;
mod revision;
mod route;
pub mod secret;
mod slice;
mod start;
mod subject;
mod task;
mod terms;
mod zone;

pub use approval::{Approval, Approved, Channel, Consent, Via};
pub use attempt::{Attempt, AttemptError};
pub use boundary::Boundary;
pub use finding::{Code, Finding, Severity};
pub use grants::Grants;
pub use hunt::{BugReport, Hunt, Lead, Reproduction};
pub use id::{ContractId, Frozen, digest};
pub(crate) use keyword::keywords;
pub use material::Material;
pub use needs::Needs;
pub use public::PublicTerms;
pub use revision::Revision;
pub use route::{Role, Route};
pub use slice::{Slice, Slices};
pub use start::Start;
pub use subject::Subject;
pub use task::{Basis, Evidence, Impact, Origin, Task, WorkType};
pub use terms::{
    Agent, Budget, Carried, CommandAgent, Confinement, Contract, Effort, Project, Proof,
};
pub use zone::Zone;

/// Carried by every stored file and every JSON answer.
pub const SCHEMA_VERSION: u32 = 1;
