//! The parts of a task that are worked on side by side.

use std::collections::BTreeSet;

use itertools::{Itertools, chain};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Agent, Boundary, Budget, Contract, Proof, Route, Task};
use crate::sys::{ObjectId, Problem, text};

const MAX_SLICES: usize = 64;
const MAX_NAME_BYTES: usize = 60;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Slice {
    pub name: String,
    pub task: String,
    pub write: Boundary,
    pub checks: Vec<String>,
    /// Declarations that must exist when it is done.
    pub signatures: Vec<String>,
    /// The slices that must pass first.
    pub after: Vec<String>,
    /// `None` for the contract's own.
    pub agent: Option<Agent>,
}

/// Each comes after all that it needs, and no two that may run together share a file.
#[derive(
    Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, derive_more::Deref,
)]
pub struct Slices(#[deref(forward)] Vec<Slice>);

impl Slices {
    pub fn new(given: Vec<Slice>) -> Result<Self, Problem> {
        require_names(&given)?;
        let slices = Self(in_order(given)?);
        for (at, later) in slices.iter().enumerate() {
            let needed = slices.needed_by(later);
            let others = slices[..at].iter().filter(|other| !needed.contains(other));
            for other in others {
                if let Some((ours, theirs)) = other.write.overlap(&later.write) {
                    let cause = format!(
                        "slices `{}` ({ours}) and `{}` ({theirs}) may run together, and may write the same file",
                        other.name, later.name
                    );
                    let next_step = "Narrow one's `write`, or name one in the other's `after`.";
                    return Err(Problem::new(cause, next_step));
                }
            }
        }
        Ok(slices)
    }

    pub fn named(&self, name: &str) -> Option<&Slice> {
        self.iter().find(|slice| slice.name == name)
    }

    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.iter().flat_map(|slice| &slice.agent)
    }

    pub(super) fn agents_mut(&mut self) -> impl Iterator<Item = &mut Agent> {
        self.0.iter_mut().flat_map(|slice| &mut slice.agent)
    }

    pub(super) fn checks_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().flat_map(|slice| &mut slice.checks)
    }

    /// Directly or not, in order.
    pub fn needed_by(&self, slice: &Slice) -> Vec<&Slice> {
        let mut names: BTreeSet<&String> = slice.after.iter().collect();
        for earlier in self.iter().rev() {
            if names.contains(&earlier.name) {
                names.extend(&earlier.after);
            }
        }
        self.iter().filter(|other| names.contains(&other.name)).collect()
    }

    /// The slices by how many must run one after another before them.
    pub fn stages(&self) -> Vec<Vec<&Slice>> {
        let mut stages: Vec<Vec<&Slice>> = Vec::new();
        for slice in self.iter() {
            let holds_it_up =
                |stage: &Vec<&Slice>| stage.iter().any(|other| slice.after.contains(&other.name));
            let at = stages.iter().rposition(holds_it_up).map_or(0, |at| at + 1);
            match stages.get_mut(at) {
                Some(stage) => stage.push(slice),
                None => stages.push(vec![slice]),
            }
        }
        stages
    }
}

impl Contract {
    /// The terms under which one slice is worked on, from `base`. They allow nothing that these do not.
    pub fn narrowed_to(&self, slice: &Slice, base: ObjectId) -> Self {
        let Route { agent, model, effort } =
            self.slice_route(slice.agent.as_ref().unwrap_or(&self.agent));
        Self {
            base: Some(base),
            task: Task { instructions: slice.task.clone(), ..self.task.clone() },
            write: slice.write.clone(),
            checks: slice.checks.clone(),
            last_repair_model: self.last_repair_model.clone().filter(|_| agent == self.agent),
            agent,
            model,
            effort,
            // The proof, the review and these two budgets are about the whole.
            proof: Proof::Checks,
            reviewers: Vec::new(),
            budget: Budget { tokens: None, total_seconds: None, ..self.budget },
            slices: Slices::default(),
            ..self.clone()
        }
    }
}

/// A name becomes part of a folder's and a ref's.
fn require_names(slices: &[Slice]) -> Result<(), Problem> {
    if !(1..=MAX_SLICES).contains(&slices.len()) {
        let cause = format!("there are {}", text::count(slices.len(), "slice"));
        return Err(Problem::new(cause, format!("Give 1 to {MAX_SLICES} `[[slice]]` tables.")));
    }
    let mut seen = BTreeSet::new();
    for Slice { name, after, .. } in slices {
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        if !is_plain || !(1..=MAX_NAME_BYTES).contains(&name.len()) {
            let next_step =
                format!("Use letters, digits, `-` and `_`, up to {MAX_NAME_BYTES} bytes.");
            return Err(Problem::new(format!("{name:?} cannot be a slice's name"), next_step));
        }
        if !seen.insert(name.to_lowercase()) {
            return Err(Problem::new(format!("two slices are named `{name}`"), "Rename one."));
        }
        if let Some(unknown) =
            after.iter().find(|name| slices.iter().all(|other| other.name != **name))
        {
            let cause =
                format!("slice `{name}` comes after `{unknown}`, and no slice has that name");
            return Err(Problem::new(cause, "Correct its `after`."));
        }
    }
    Ok(())
}

fn in_order(mut waiting: Vec<Slice>) -> Result<Vec<Slice>, Problem> {
    let mut ordered = Vec::new();
    while let Some(first) = waiting.first() {
        let awaited =
            |slice: &Slice| waiting.iter().find(|other| slice.after.contains(&other.name));
        if let Some(free) = waiting.iter().position(|slice| awaited(slice).is_none()) {
            ordered.push(waiting.remove(free));
            continue;
        }
        // All that are left wait, so after as many steps the walk is within a circle.
        let mut walk = std::iter::successors(Some(first), |slice| awaited(slice))
            .skip(waiting.len())
            .map(|other| other.name.as_str());
        let start = walk.next().unwrap_or_default();
        let mut circle = chain!([start], walk.take_while(|name| *name != start), [start]);
        let cause =
            format!("slices wait for each other in a cycle: `{}`", circle.join("` after `"));
        return Err(Problem::new(cause, "Take one of them out of an `after`."));
    }
    Ok(ordered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_order_of_a_sound_graph_is_sorted_and_a_shared_file_needs_a_path() {
        let mut random = fastrand::Rng::with_seed(8);
        let (mut accepted, mut refused) = (0, 0);
        for _ in 0..300 {
            let count = random.usize(2..7);
            let mut reaches: Vec<BTreeSet<usize>> = Vec::new();
            let mut slices = Vec::new();
            for at in 0..count {
                let after = Vec::from_iter((0..at).filter(|_| random.u8(..3) == 0));
                let reached = after.iter().flat_map(|index| reaches[*index].iter().chain([index]));
                reaches.push(reached.copied().collect());
                let file = if at == count - 1 { 0 } else { at };
                slices.push(Slice {
                    name: at.to_string(),
                    task: String::new(),
                    write: Boundary::new([file.to_string()]).unwrap(),
                    checks: Vec::new(),
                    signatures: Vec::new(),
                    after: after.iter().map(usize::to_string).collect(),
                    agent: None,
                });
            }
            random.shuffle(&mut slices);

            let sorted = Slices::new(slices);
            assert_eq!(sorted.is_ok(), reaches[count - 1].contains(&0));
            let Ok(sorted) = sorted else {
                refused += 1;
                continue;
            };
            accepted += 1;
            for (at, slice) in sorted.iter().enumerate() {
                let needed = sorted.needed_by(slice);
                assert!(needed.iter().all(|other| sorted[..at].contains(other)));
                let numbers =
                    BTreeSet::from_iter(needed.iter().map(|other| other.name.parse().unwrap()));
                assert_eq!(numbers, reaches[slice.name.parse::<usize>().unwrap()]);
            }
        }
        assert!(accepted > 50 && refused > 50);
    }
}
