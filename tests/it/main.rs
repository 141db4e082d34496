//! Every test that runs real programs, in one binary so that it is linked once.

#![allow(clippy::unwrap_used, clippy::disallowed_methods)]

mod agent_programs;
mod approval;
mod bridge;
mod claude_host;
mod codex_adapter;
mod codex_host;
mod codex_loop;
mod command_agents;
mod confinement;
mod daily;
mod gate;
mod hook;
mod hunt;
mod install;
mod isolation;
mod jobs;
mod languages;
mod layers;
mod manners;
mod manual;
mod mcp;
mod memory;
mod odd_repositories;
mod other_machines;
mod packaging;
mod planning;
mod real_checks;
mod review;
mod root_files;
mod screens;
mod slices;
mod sources;
pub mod support;
mod tidy;
mod transfer;
mod ui;
mod upgrade;
mod verification;
