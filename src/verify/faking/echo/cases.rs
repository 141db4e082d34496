//! Values too ordinary to mean anything alone, which count because a test gives them to the changed
//! code or expects them from it.

use std::collections::HashSet;

use super::sites::{Place, Site};
use super::value::Value;
use crate::analysis::syntax::suite::{Role, Suite, Unit, Word};
use crate::sys::pattern::pattern;
use crate::sys::words;
use crate::verify::faking::edit::Edit;

/// How many words after a function's name may hold its literal arguments.
const CALL_WORDS: usize = 6;
/// A longer text holds many fragments by chance.
const MAX_INPUT_BYTES: usize = 60;

/// The tests of one file that call the changed code.
pub struct Cases<'a>(Vec<Case<'a>>);

struct Case<'a> {
    test: &'a Unit,
    inputs: Vec<Value>,
    literals: Vec<Value>,
}

/// The changed functions of a file and those that call them. If only its constants changed, all of them.
pub fn reached_functions(edit: &Edit) -> HashSet<&str> {
    let changed: HashSet<&str> = edit.changed_functions().collect();
    let reached = edit.source_functions().filter(|function| {
        let code = edit.code.get(function.bytes.clone()).unwrap_or_default();
        changed.is_empty() || words::of(code).any(|word| changed.contains(word))
    });
    reached.map(|function| &*function.name).collect()
}

impl<'a> Cases<'a> {
    pub fn of(suite: &'a Suite, functions: &HashSet<&str>) -> Self {
        let rest = suite.units.iter().find(|unit| unit.role == Role::Rest);
        let mut shared_table = rest.map(|rest| values(&rest.words));
        let case = |test: &'a Unit| {
            let is_call = |word: &Word| !word.is_literal && functions.contains(&*word.text);
            let calls = (1..).zip(&test.words).filter(|(_, word)| is_call(word));
            let arguments = Vec::from_iter(
                calls.map(|(next, _)| &test.words[next..test.words.len().min(next + CALL_WORDS)]),
            );
            if arguments.is_empty() {
                return None;
            }
            let mut literals = values(&test.words);
            if literals.is_empty() {
                literals = shared_table.take().unwrap_or_default();
            }
            // A call with a variable may take any value of the test, as in a table of cases.
            let are_literal =
                arguments.iter().all(|words| words.first().is_some_and(|word| word.is_literal));
            let inputs = if are_literal {
                arguments.into_iter().flat_map(values).collect()
            } else {
                literals.clone()
            };
            Some(Case { test, inputs, literals })
        };
        Self(suite.tests().filter_map(case).collect())
    }

    /// The test that passes `value`, or that is nearly alone in passing a text with `value` in it.
    pub fn singled_out_by(&self, value: &Value, place: Place) -> Option<&'a Unit> {
        if let Some(case) = self.0.iter().find(|case| case.inputs.contains(value)) {
            return Some(case.test);
        }
        if !value.is_telling_fragment() || (value.is_number() && place != Place::Search) {
            return None;
        }
        let holds = |input: &&Value| {
            input.text().len() <= MAX_INPUT_BYTES && input.text().contains(value.text())
        };
        let holders: HashSet<&Value> =
            self.0.iter().flat_map(|case| &case.inputs).filter(holds).collect();
        let case = self.0.iter().find(|case| case.inputs.iter().any(|input| holds(&input)))?;
        // A second text that holds the value may be the expected value of the same case.
        (holders.len() <= 2).then_some(case.test)
    }

    /// The test that has the site's result as a list, or as one text that its pieces make up.
    pub fn answered_by(&self, site: &Site) -> Option<&'a Unit> {
        let result_parts = site.result_parts.iter().filter(|piece| !piece.text().contains('%'));
        let joined: String = result_parts.flat_map(letters).collect();
        let is_list =
            site.result_parts.iter().all(|piece| piece.is_number() || !piece.is_trivial());
        let has_it = |case: &&Case<'_>| {
            let is_joined = |whole: &Value| {
                !site.result_parts.contains(whole) && letters(whole).eq(joined.chars())
            };
            let mut runs = case.literals.windows(site.result_parts.len());
            (is_list && runs.any(|run| run == site.result_parts))
                || (joined.len() >= 4 && case.literals.iter().any(is_joined))
        };
        self.0.iter().filter(|_| !site.result_parts.is_empty()).find(has_it).map(|case| case.test)
    }
}

fn letters(value: &Value) -> impl Iterator<Item = char> {
    value.text().chars().filter(|c| c.is_alphanumeric())
}

/// The literals, but for a test's messages and titles, as in `t.Errorf(…)` and `t.Run(…)`.
fn values(words: &[Word]) -> Vec<Value> {
    let reports = pattern!(r"\A(?:(?:Error|Fatal|Log|Skip)f?|Run)\z");
    let previous = std::iter::once("").chain(words.iter().map(|word| &*word.text));
    let is_value = |(word, before): &(&Word, &str)| word.is_literal && !reports.is_in(before);
    let literals = words.iter().zip(previous).filter(is_value);
    literals.map(|(word, _)| Value::of(&word.text)).collect()
}
