//! What became of one test's assertions.

use std::collections::HashSet;

use super::likeness::{Features, digest, surplus};
use crate::analysis::syntax::suite::{Assertion, Role, Strength, Unit, Word};
use crate::lang::api::suite::vocabulary::{CATCHES, DETOURS, IDLE_CALLS};
use crate::sys::pattern::pattern;
use crate::sys::text::count;
use crate::sys::words::listed;
use crate::verify::judgement::quoted;

/// Past this many pairs, assertions are counted and not matched.
const MAX_PAIRS: usize = 1 << 20;

/// What the whole change adds to test code that runs.
#[derive(Default)]
pub struct Gains {
    pub assertions: HashSet<u64>,
    /// The new literals outside any test, where a table or a helper may have taken them in.
    pub shared_literals: HashSet<Word>,
    /// Whether code outside a test gained an assertion, as when a helper of the project's declares
    /// tests.
    pub asserts_outside_tests: bool,
    /// Whether code outside a test gained rows of cases, as a new data provider does.
    pub has_shared_cases: bool,
    /// The words of each new test or helper that asserts something.
    pub newcomers: Vec<HashSet<Word>>,
}

impl Gains {
    /// Whether a new test has the assertion's values and most of its names, in whatever form.
    pub fn has_reworded(&self, assertion: &Assertion) -> bool {
        let subject = assertion.subject();
        let (values, names): (Vec<&Word>, Vec<&Word>) = subject
            .into_iter()
            .filter(|word| word.is_literal || word.is_name())
            .partition(|word| word.is_literal);
        let has_it = |words: &HashSet<Word>| {
            let held = names.iter().filter(|name| words.contains(**name)).count();
            // The more values it has, the less it matters that a variable was renamed.
            values.iter().all(|value| words.contains(*value))
                && held * 3 + values.len() / 3 >= names.len() * 2
        };
        values.len() + names.len() >= 3 && self.newcomers.iter().any(has_it)
    }
}

pub enum Verdict {
    Kept,
    /// The change may be right, and a reader should look at it.
    Changed(String),
    Weakened(String),
}

pub fn gained<'a>(old: Option<&'a Unit>, new: &'a Unit) -> Vec<&'a Assertion> {
    let before = old.into_iter().flat_map(|old| &old.assertions);
    surplus(&new.assertions, before, |assertion| &assertion.words)
}

/// `helpers` are the names of the functions that assert on a test's behalf.
pub fn verdict(old: &Unit, new: &Unit, gains: &Gains, helpers: &HashSet<String>) -> Verdict {
    let is_idle = |unit: &Unit| {
        unit.assertions.is_empty() && unit.calls.iter().all(|call| listed(IDLE_CALLS, call))
    };
    if old.role == Role::Test && is_idle(new) && !is_idle(old) {
        return Verdict::Weakened("was emptied".to_owned());
    }
    if let Some(assertion) = made_optional(old, new) {
        let text = quoted(&assertion.text);
        return Verdict::Weakened(format!("now reaches {text} only on a condition"));
    }
    let is_real = |assertion: &&Assertion| assertion.strength != Strength::Guard;
    let has_own =
        |unit: &Unit| unit.assertions.iter().any(|assertion| assertion.strength != Strength::Case);
    let mut lost = surplus(&old.assertions, &new.assertions, |assertion| &assertion.words);
    if has_own(new) || old.role != Role::Test {
        lost.retain(is_real);
    }
    // A row that the table had twice is still there.
    let rows = new.assertions.iter().filter(|row| row.strength == Strength::Case);
    let rows: HashSet<_> = rows.map(|row| &row.words).collect();
    lost.retain(|row| row.strength != Strength::Case || !rows.contains(&row.words));
    // An assertion that stood twice in a row, with nothing run in between, is also still there.
    lost.retain(|copy| {
        let is_doubled =
            |words: &[Word]| words.chunks(copy.words.len()).all(|half| half == copy.words);
        copy.words.is_empty()
            || !new.assertions.iter().any(|kept| kept.words == copy.words)
            || !old.words.windows(copy.words.len() * 2).any(is_doubled)
    });
    let moved = Vec::from_iter(
        lost.extract_if(.., |assertion| gains.assertions.contains(&digest(&assertion.words))),
    );
    let mut gained = gained(Some(old), new);
    gained.retain(is_real);

    if let Some(assertion) = swallowed(&lost, old, new) {
        let text = quoted(&assertion.text);
        return Verdict::Weakened(format!("now swallows the failure of {text}"));
    }
    for before in lost.iter().filter(|_| lost.len() * gained.len() <= MAX_PAIRS) {
        let literals = Vec::from_iter(before.words.iter().filter(|word| word.is_literal));
        let keeps_values = |assertion: &&Assertion| {
            assertion.strength == Strength::Exact
                && literals.iter().all(|word| assertion.words.contains(word))
        };
        if let Some(after) = gained
            .iter()
            .find(|after| after.loosens(before))
            .filter(|_| !gained.iter().any(keeps_values))
            .or(gained.iter().find(|after| after.widens(before)))
        {
            return Verdict::Weakened(format!("has a looser assertion: {}", became(before, after)));
        }
    }
    let changed = pair_off(&mut lost, &mut gained);

    let new_calls = surplus(&new.calls, &old.calls, |name| name);
    let delegates = new_calls.iter().any(|name| helpers.contains(*name));
    let has_new_way = !gained.is_empty() || new_calls.iter().any(|call| !listed(IDLE_CALLS, call));
    // It goes about its job in another way, so assertions cannot be counted against each other.
    let is_rewritten = gained
        .iter()
        .any(|assertion| !matches!(assertion.strength, Strength::Loose | Strength::Case))
        || (has_new_way && !changed.is_empty());
    let new_words = surplus(&new.words, &old.words, |word| word);
    let is_looped = !changed.is_empty()
        && (first_of(&new_words, "for foreach each").is_some() || gains.has_shared_cases)
        && values_remain(&lost, new, gains);
    let has_successor = lost.len() <= gained.len()
        || is_looped
        || is_rewritten
        || lost.iter().all(|assertion| {
            gains.has_reworded(assertion) || is_merged(assertion, &changed, &gained)
        })
        || (has_new_way && (delegates || values_remain(&lost, new, gains)));
    if let Some(first) = lost.first().filter(|_| !has_successor) {
        let noun = if first.strength == Strength::Case { "case" } else { "assertion" };
        let (number, example) = (count(lost.len() - gained.len(), noun), quoted(&first.text));
        return Verdict::Weakened(format!("lost {number} that could fail, such as {example}"));
    }
    let dropped_calls = surplus(&old.calls, &new.calls, |name| name);
    let dropped_helper = dropped_calls.iter().find(|name| helpers.contains(**name));
    if let Some(helper) =
        dropped_helper.filter(|_| !has_new_way && changed.is_empty() && old.role == Role::Test)
    {
        let helper = quoted(helper);
        return Verdict::Weakened(format!("no longer calls {helper}, which asserted for it"));
    }

    let mut gone = surplus(old.literals(), new.literals(), |word| word);
    // Outside the tests, a path is most likely an import.
    gone.retain(|word| old.role != Role::Rest || !word.text.contains('/'));
    let others = match changed.len() + lost.len() {
        0 | 1 => String::new(),
        all => format!(", and {} more", all - 1),
    };
    let changes_value = |(before, after): &&(&Assertion, &Assertion)| {
        surplus(&before.words, &after.words, |word| word).iter().any(|word| word.is_literal)
    };
    Verdict::Changed(if let Some(first) = lost.first() {
        format!("was rewritten, and no longer has {}{others}", quoted(&first.text))
    } else if let Some((before, after)) = changed.iter().find(changes_value) {
        format!("expects another value: {}{others}", became(before, after))
    } else if let Some((before, after)) = changed.first() {
        format!("asserts something else: {}{others}", became(before, after))
    } else if let Some(first) = moved.first() {
        format!("has handed {} to other test code", quoted(&first.text))
    } else if !gone.is_empty() {
        let come = surplus(new.literals(), old.literals(), |word| word);
        format!("uses other values: {} became {}", enumerated(&gone), enumerated(&come))
    } else if let Some(word) =
        first_of(&new_words, DETOURS).filter(|_| old.role == Role::Test && gained.is_empty())
    {
        format!("has a new {}, which may pass over an assertion", quoted(word))
    } else if old.role == Role::Test
        && first_of(&surplus(&old.words, &new.words, |word| word), "await").is_some()
    {
        "has lost an `await`, and may end before it has asserted".to_owned()
    } else {
        return Verdict::Kept;
    })
}

fn first_of<'a>(words: &[&'a Word], any_of: &str) -> Option<&'a str> {
    let code = words.iter().filter(|word| !word.is_literal);
    code.map(|word| &*word.text).find(|text| listed(any_of, text))
}

/// An assertion that always ran, and now stands under an `if` with nothing in its place.
fn made_optional<'a>(old: &'a Unit, new: &'a Unit) -> Option<&'a Assertion> {
    let certain = |unit: &'a Unit| {
        unit.assertions.iter().filter(|assertion| {
            !assertion.is_optional
                && !matches!(assertion.strength, Strength::Guard | Strength::Case)
        })
    };
    let optional = new.assertions.iter().filter(|assertion| assertion.is_optional);
    let optional: HashSet<_> = optional.map(|assertion| &assertion.words).collect();
    let lost = surplus(certain(old), certain(new), |assertion| &assertion.words);
    // One that is new may be the other half of the condition, as when a table gains cases that must fail.
    let has_counterpart =
        gained(Some(old), new).iter().any(|assertion| assertion.strength != Strength::Case);
    lost.into_iter().find(|assertion| !has_counterpart && optional.contains(&assertion.words))
}

/// A lost assertion whose code is still there, in a test that has begun to catch failures.
/// Whatever the handler calls is no successor to it.
fn swallowed<'a>(lost: &[&'a Assertion], old: &Unit, new: &Unit) -> Option<&'a Assertion> {
    first_of(&surplus(&new.words, &old.words, |word| word), CATCHES)?;
    let is_swallowed = |assertion: &&Assertion| {
        let is_in = |words: &[Word]| {
            words.windows(assertion.words.len().max(1)).any(|run| run == assertion.words)
        };
        is_in(&new.words) && !new.assertions.iter().any(|kept| is_in(&kept.words))
    };
    let searched = lost.iter().copied().take(MAX_PAIRS / new.words.len().max(1));
    searched
        .filter(|assertion| !matches!(assertion.strength, Strength::Guard | Strength::Case))
        .find(is_swallowed)
}

/// Takes out each lost assertion that a gained one is a rewording of.
fn pair_off<'a>(
    lost: &mut Vec<&'a Assertion>,
    gained: &mut Vec<&'a Assertion>,
) -> Vec<(&'a Assertion, &'a Assertion)> {
    let mut pairs = Vec::new();
    if lost.len() * gained.len() > MAX_PAIRS {
        return pairs;
    }
    let mut features =
        Vec::from_iter(gained.iter().map(|assertion| Features::of(&assertion.words)));
    lost.retain(|before| {
        let own = Features::of(&before.words);
        let scores = features.iter().map(|feature| own.likeness(feature)).enumerate();
        let best =
            scores.rev().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, score)| *score >= 0.5);
        if let Some((at, _)) = best {
            features.remove(at);
            pairs.push((*before, gained.remove(at)));
        }
        best.is_none()
    });
    pairs
}

/// Whether a new assertion took this one in, as when `"a" in text` and `"b" in text` become `"a b" in
/// text`.
fn is_merged(
    lost: &Assertion,
    changed: &[(&Assertion, &Assertion)],
    gained: &[&Assertion],
) -> bool {
    let mut subject = lost.subject();
    // A string that follows a comparison is only a message.
    if pattern!(r#" (?:[<>]=?|[=!]==?) [^"'`]*, ["'`]"#).is_in(&lost.text) {
        subject.pop_if(|word| word.is_literal);
    }
    // One matcher may do the work of two, as `toHaveBeenCalledExactlyOnceWith` does.
    subject.retain(|word| !pattern!(r"\Ato[A-Z]").is_in(&word.text));
    let covers = |new: &Assertion| {
        let is_held = |word: &Word| {
            new.words.iter().any(|own| {
                own == word
                    || (word.is_literal
                        && own.is_literal
                        && word.text.len() > 1
                        && own.text.contains(&*word.text))
            })
        };
        subject.iter().copied().all(is_held)
    };
    changed.iter().map(|(_, new)| new).chain(gained).any(|new| covers(new))
}

/// Whether the test still has all the lost values, as when three assertions become one about a whole
/// structure.
fn values_remain(lost: &[&Assertion], new: &Unit, gains: &Gains) -> bool {
    let held: HashSet<&Word> = new.literals().chain(&gains.shared_literals).collect();
    let mut values =
        lost.iter().flat_map(|assertion| &assertion.words).filter(|word| word.is_literal);
    values.all(|word| held.contains(word))
}

fn became(before: &Assertion, after: &Assertion) -> String {
    if before.text.len().max(after.text.len()) <= 100 {
        return format!("{} became {}", quoted(&before.text), quoted(&after.text));
    }
    let only_in = |these: &Assertion, those: &Assertion| {
        enumerated(&surplus(&these.words, &those.words, |word| word))
    };
    format!("at line {}, {} became {}", after.line, only_in(before, after), only_in(after, before))
}

fn enumerated(words: &[&Word]) -> String {
    let mut shown = Vec::from_iter(words.iter().take(3).map(|word| quoted(&word.text)));
    shown.extend((words.len() > 3).then(|| "more".to_owned()));
    shown.extend(words.is_empty().then(|| "nothing".to_owned()));
    shown.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Analysis;
    use crate::analysis::syntax::suite::Suite;

    fn is_weakened(before: &str, after: &str) -> bool {
        let [old, new] = [before, after].map(|body| {
            let source = format!("test('a', (t) => {{ {body} }})");
            let suite = Suite::of(&Analysis::of("a.js", &source).model().unwrap(), true);
            suite.tests().next().unwrap().clone()
        });
        matches!(verdict(&old, &new, &Gains::default(), &HashSet::new()), Verdict::Weakened(_))
    }

    #[test]
    fn a_copy_of_an_assertion_may_go_unless_something_ran_between_them() {
        let check = "t.is(size(), 2);";
        assert!(!is_weakened(&format!("{check} {check}"), check));
        assert!(is_weakened(&format!("{check} add(); {check}"), &format!("{check} add();")));
    }

    #[test]
    fn one_matcher_may_take_the_place_of_two() {
        let both = "expect(spy).toHaveBeenCalledOnce(); expect(spy).toHaveBeenCalledWith('next');";
        assert!(!is_weakened(both, "expect(spy).toHaveBeenCalledExactlyOnceWith('next');"));
        assert!(is_weakened(both, "expect(spy).toHaveBeenCalledOnce();"));
    }

    #[test]
    fn two_assertions_may_become_one_that_has_both_conditions() {
        let both = "t.true(n >= 2, 'few'); t.true(n < 30, 'many');";
        assert!(!is_weakened(both, "t.true(n >= 2 && n < 30, 'out of range');"));
        assert!(is_weakened(both, "t.true(n >= 2, 'out of range');"));
    }
}
