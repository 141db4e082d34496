//! Selfdex picks one task in a project and lets a coding agent do that task and nothing else.
//!
//! Nothing an agent says is believed: changes are read from git, checks are run here, and the
//! commit is the tree that was verified. Modules are listed by layer, and import only downwards.

// Front ends
pub mod cli;
pub mod hook;
pub mod mcp;
pub mod ui;
pub mod view;

// Flows
pub mod bridge;
pub mod gate;
pub mod hunt;
pub mod init;
pub mod install;
pub mod job;
pub mod plan;
pub mod run;

// Parts
pub mod agent;
pub mod github;
pub mod isolation;
pub mod review;
pub mod verify;

// Analysis
pub mod analysis;

// Languages
pub mod lang;

// Storage
pub mod store;

// Vocabulary
pub mod contract;

// System
pub mod sys;
