//! Agents behind one interface: give one an assignment, get back a turn.

mod turn;

pub use turn::{Activity, Assignment, Failure, FailureKind, Role, Subagent, Turn, Usage};
