//! Five dimensions from 0 to 3, each with its reason, and the verdict that follows from them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::analysis::zones;
use crate::contract::{Zone, keywords};
use crate::lang::Class;
use crate::sys::path;
use crate::sys::text::count;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Dimensions<T> {
    pub real_problem: T,
    pub user_value: T,
    pub local_verifiability: T,
    pub scope_smallness: T,
    pub risk_reversibility: T,
}

pub type Scores = Dimensions<u8>;
pub type Reasons = Dimensions<String>;

impl<T> Dimensions<T> {
    /// Each dimension with its name, in the rubric's order.
    pub fn named(&self) -> [(&'static str, &T); 5] {
        [
            ("real_problem", &self.real_problem),
            ("user_value", &self.user_value),
            ("local_verifiability", &self.local_verifiability),
            ("scope_smallness", &self.scope_smallness),
            ("risk_reversibility", &self.risk_reversibility),
        ]
    }

    pub(super) fn map<U>(&self, convert: impl Fn(&T) -> U) -> Dimensions<U> {
        Dimensions {
            real_problem: convert(&self.real_problem),
            user_value: convert(&self.user_value),
            local_verifiability: convert(&self.local_verifiability),
            scope_smallness: convert(&self.scope_smallness),
            risk_reversibility: convert(&self.risk_reversibility),
        }
    }
}

keywords! {
    pub enum Verdict {
        Strong = "strong",
        Usable = "usable",
        /// The task would be usable if it were smaller.
        Split = "split",
        Defer = "defer",
    }
}

impl Verdict {
    pub fn is_worth_doing(self) -> bool {
        matches!(self, Self::Strong | Self::Usable)
    }
}

keywords! {
    pub enum Risk {
        Low = "low",
        Medium = "medium",
        High = "high",
    }
}

impl Scores {
    pub fn total(self) -> u8 {
        self.named().iter().map(|(_, score)| **score).sum()
    }

    pub fn verdict(self) -> Verdict {
        let if_small = Self { scope_smallness: 3, ..self };
        if self.total() >= 12 && self.all_reach(2) {
            Verdict::Strong
        } else if self.is_usable() {
            Verdict::Usable
        } else if if_small.is_usable() {
            Verdict::Split
        } else {
            Verdict::Defer
        }
    }

    pub fn risk(self) -> Risk {
        match self.risk_reversibility {
            3.. => Risk::Low,
            2 => Risk::Medium,
            _ => Risk::High,
        }
    }

    fn is_usable(self) -> bool {
        let essentials = [self.real_problem, self.local_verifiability, self.risk_reversibility];
        self.total() >= 9 && self.all_reach(1) && essentials.iter().all(|&score| score >= 2)
    }

    fn all_reach(self, least: u8) -> bool {
        self.named().iter().all(|(_, score)| **score >= least)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Rating {
    pub score: u8,
    pub reason: String,
}

impl Rating {
    pub fn new(score: u8, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { score, reason }
    }
}

/// The most that a change within a boundary can affect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Prose,
    Tests,
    /// Scripts and configuration, which the checks seldom run.
    Tooling,
    Code,
}

impl Reach {
    pub fn of(write: &[String]) -> Self {
        let of_entry = |entry: &String| {
            let entry = entry.trim_end_matches('/');
            match (Class::of(Path::new(entry)), path::name(entry)) {
                (Class::Docs | Class::Changelog, _) | (_, "doc" | "docs") => Self::Prose,
                (Class::Test | Class::Fixture, _) | (_, "test" | "tests" | "snapshots") => {
                    Self::Tests
                }
                (Class::Script | Class::Config, _) => Self::Tooling,
                _ => Self::Code,
            }
        };
        write.iter().map(of_entry).max().unwrap_or(Self::Code)
    }
}

/// Rates a finding that a new scan can show to be gone.
pub(super) fn verifiability_by_scan(reach: Reach, has_checks: bool) -> Rating {
    let (score, rest) = match (reach, has_checks) {
        (Reach::Prose, _) => (3, "and only prose changes"),
        (Reach::Tooling, _) => (2, "but the checks may not run this file"),
        (_, true) => (3, "and the project's checks guard the rest"),
        (_, false) => (2, "but no check guards the rest"),
    };
    Rating::new(score, format!("A new scan shows whether it is gone, {rest}."))
}

/// Rates a task that no scan can confirm, so that only the checks can verify it.
pub(super) fn verifiability_by_checks(reach: Reach, has_checks: bool) -> Rating {
    match (reach, has_checks) {
        (_, true) => {
            Rating::new(2, "The checks show that nothing broke, not that the task is done.")
        }
        (Reach::Prose, false) => Rating::new(2, "Only prose changes, so the diff shows it all."),
        (_, false) => Rating::new(0, "The project has no check. Name one with `--check`."),
    }
}

pub(super) fn scope_of_places(places: usize) -> Rating {
    let score = match places {
        ..=3 => 3,
        4..=10 => 2,
        11..=30 => 1,
        _ => 0,
    };
    Rating::new(score, format!("{} to change.", count(places, "place")))
}

pub(super) fn scope_of_boundary(write: &[String]) -> Rating {
    let is_file =
        |entry: &String| !entry.contains(['*', '?']) && !path::extension(entry).is_empty();
    let is_everything = |entry: &String| matches!(entry.trim_end_matches('/'), "." | "**" | "**/*");
    let paths = count(write.len(), "path");
    match write {
        [] => Rating::new(0, "It names no write boundary, so it has no clear end."),
        _ if write.iter().any(is_everything) => {
            Rating::new(1, "The boundary is the whole project.")
        }
        [only] if is_file(only) => Rating::new(3, "The boundary is one file."),
        _ if write.len() <= 5 => Rating::new(2, format!("The boundary is {paths}.")),
        _ => Rating::new(1, format!("The boundary is spread over {paths}.")),
    }
}

pub(super) fn reversibility(reach: Reach, write: &[String]) -> Rating {
    let zones: Vec<Zone> = write.iter().flat_map(|entry| zones::of(Path::new(entry))).collect();
    let lasting = zones.iter().find(|zone| matches!(zone, Zone::Secrets | Zone::Database));
    match (lasting, zones.first(), reach) {
        (Some(zone), ..) => {
            Rating::new(1, format!("A revert may not undo a change to {}.", zone.covers()))
        }
        (_, Some(zone), _) => {
            Rating::new(2, format!("It reverts cleanly, but is in the `{zone}` zone."))
        }
        (.., Reach::Prose) => Rating::new(3, "It touches only prose."),
        (.., Reach::Tests) => Rating::new(3, "It touches only tests."),
        (.., Reach::Tooling) => Rating::new(3, "It touches only tooling, and reverts cleanly."),
        (.., Reach::Code) => Rating::new(2, "It can change behaviour, and reverts cleanly."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verdicts_follow_the_thresholds() {
        for ([real, value, verifiable, small, reversible], verdict) in [
            ([3, 2, 3, 2, 2], Verdict::Strong),
            ([3, 1, 3, 3, 3], Verdict::Usable),
            ([2, 2, 2, 1, 2], Verdict::Usable),
            ([2, 1, 2, 1, 2], Verdict::Split),
            ([3, 3, 3, 0, 3], Verdict::Split),
            ([1, 3, 3, 3, 3], Verdict::Defer),
            ([3, 0, 3, 3, 3], Verdict::Defer),
            ([3, 3, 1, 3, 3], Verdict::Defer),
            ([3, 3, 3, 3, 1], Verdict::Defer),
        ] {
            let scores = Scores {
                real_problem: real,
                user_value: value,
                local_verifiability: verifiable,
                scope_smallness: small,
                risk_reversibility: reversible,
            };
            assert_eq!(scores.verdict(), verdict, "{scores:?}");
        }
    }
}
