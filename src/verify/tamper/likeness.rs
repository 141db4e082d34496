//! Comparing code that may have been moved, renamed or reworded.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::Path;

use crate::analysis::syntax::suite::{Unit, Word};
use crate::lang::api::suite::Naming;
use crate::lang::api::suite::vocabulary::BOILERPLATE;
use crate::sys::words::listed;

/// A name of so many words tells which test it is, in whatever file.
const TELLING_NAME_WORDS: usize = 3;

/// The items of `these` that `those` lacks, each counted as often as it occurs.
pub fn surplus<'a, T, K: Hash + Eq>(
    these: impl IntoIterator<Item = &'a T>,
    those: impl IntoIterator<Item = &'a T>,
    key: impl Fn(&'a T) -> K,
) -> Vec<&'a T> {
    let mut left: HashMap<K, usize> = HashMap::new();
    for item in those {
        *left.entry(key(item)).or_default() += 1;
    }
    let is_surplus = |item: &&'a T| match left.get_mut(&key(item)) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    };
    these.into_iter().filter(is_surplus).collect()
}

pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

pub struct Features(HashSet<u64>);

impl Features {
    pub fn of(items: impl IntoIterator<Item = impl Hash>) -> Self {
        Self(items.into_iter().map(digest).collect())
    }

    /// From 0 for nothing in common to 1 for the same.
    pub fn likeness(&self, other: &Self) -> f64 {
        let common = self.0.intersection(&other.0).count();
        2.0 * common as f64 / (self.0.len() + other.0.len()).max(1) as f64
    }

    /// From 0 if `other` has none of these to 1 if it has them all.
    pub fn share_in(&self, other: &Self) -> f64 {
        self.0.intersection(&other.0).count() as f64 / self.0.len().max(1) as f64
    }

    fn is_part_of(&self, other: &Self) -> bool {
        self.0.len() > 1 && self.0.is_subset(&other.0)
    }
}

/// What a test is recognised by once it has moved.
pub struct Fingerprint {
    name: Features,
    code: Features,
    calls: Features,
    values: Features,
    file: u64,
    /// The `describe` block that holds it. Unlike a class or module, that names one behaviour.
    topic: Option<u64>,
}

impl Fingerprint {
    pub fn of(file: &Path, unit: &Unit) -> Self {
        let is_titled = unit.naming == Naming::Title;
        let spaced = unit.name.chars().flat_map(|c| {
            let gap = (c.is_uppercase() || !c.is_alphanumeric()).then_some(' ');
            gap.into_iter().chain(c.to_lowercase().filter(|c| c.is_alphanumeric()))
        });
        let name = String::from_iter(spaced);
        let telling = |word: &&Word| !listed(BOILERPLATE, &word.text);
        let code = Vec::from_iter(unit.words.iter().filter(telling));
        Self {
            name: Features::of(
                name.split_whitespace().filter(|word| !matches!(*word, "test" | "should")),
            ),
            code: Features::of(code.windows(2)),
            calls: Features::of(&unit.calls),
            values: Features::of(unit.literals()),
            file: digest(file),
            topic: (is_titled && !unit.scope.is_empty()).then(|| digest((file, &unit.scope))),
        }
    }

    /// A score for how alike two tests are, or `None` if they are different tests.
    pub fn resembles(&self, other: &Self) -> Option<f64> {
        let name =
            if self.name.is_part_of(&other.name) { 1.0 } else { self.name.likeness(&other.name) };
        let nearness = match self.topic {
            Some(_) if self.topic == other.topic => 0.15,
            _ if self.file == other.file => 0.0,
            _ => -0.1,
        };
        let score = self.code.likeness(&other.code) + 0.4 * name + nearness;
        // A test that has grown or was rewritten is unlike its old self, but still tries the same things.
        let is_successor = self.file == other.file
            && self.calls.share_in(&other.calls) >= 0.6
            && (self.code.share_in(&other.code) >= 0.5
                || self.values.share_in(&other.values) >= 0.5
                || name >= 0.5);
        let is_namesake = self.name.0.len() >= TELLING_NAME_WORDS && self.name.0 == other.name.0;
        (score >= 0.6 || is_successor || is_namesake).then_some(score)
    }
}
