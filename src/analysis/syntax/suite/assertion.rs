//! An assertion, and how much it demands.

use super::Word;
use super::word::excerpt;
use crate::lang::api::suite::vocabulary::{
    ANY_ERROR, DIFFERENCES, LOOSE, NULLS, SELF_CONTAINED, Vocabulary,
};
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

/// A longer assertion is compared by its start here, and in full as part of its test.
const MAX_WORDS: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strength {
    /// One value passes.
    Exact,
    /// Anything present, or on one side of a bound, passes.
    Loose,
    /// Stops a test that cannot go on, as `if err != nil` does. It comes and goes with the API.
    Guard,
    /// A row in a table of cases.
    Case,
    Other,
}

#[derive(Debug, Clone)]
pub struct Assertion {
    pub line: u32,
    pub text: String,
    pub words: Vec<Word>,
    pub strength: Strength,
    /// It stands under an `if` with no `else`, so the test can pass without it.
    pub is_optional: bool,
    vocabulary: &'static Vocabulary,
}

/// How a piece of code came to be taken for an assertion.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It says what must hold.
    Claim,
    /// It says what must not hold, as `if got != want { t.Fail() }` does.
    FailingIf,
    /// Reaching it is the failure, as with `fail()`.
    Failure,
    Row,
}

impl Assertion {
    /// Returns `None` for an assertion that cannot fail.
    pub fn new<'w>(
        vocabulary: &'static Vocabulary,
        form: Form,
        line: u32,
        code: &str,
        words: impl Iterator<Item = &'w Word>,
    ) -> Option<Self> {
        let mut assertion = Self {
            line,
            text: excerpt(code),
            words: words.take(MAX_WORDS).cloned().collect(),
            strength: Strength::Other,
            is_optional: false,
            vocabulary,
        };
        // The `!` after a macro's name is no negation.
        if assertion.text.split_once('!').is_some_and(|(name, _)| !name.contains([' ', '(']))
            && form == Form::Claim
        {
            let mark = assertion.words.iter().position(|word| &*word.text == "!");
            mark.map(|at| assertion.words.remove(at));
        }
        assertion.strength = match form {
            Form::Row => Strength::Case,
            Form::Failure => Strength::Guard,
            _ if (vocabulary.is_guard)(&assertion.text) => Strength::Guard,
            Form::Claim => assertion.strength_of_claim(),
            Form::FailingIf => assertion.strength_of_failing_if(),
        };
        (!assertion.is_hollow(form)).then_some(assertion)
    }

    /// What it is about, without the words that any assertion has.
    pub fn subject(&self) -> Vec<&Word> {
        let is_telling = |word: &&Word| word.is_literal || !self.vocabulary.is_plain(&word.text);
        self.words.iter().filter(is_telling).collect()
    }

    /// Whether it is about the same thing as `before`, and lets far more results pass.
    pub fn loosens(&self, before: &Self) -> bool {
        let (old, new) = (before.subject(), self.subject());
        let Vocabulary { loose, negations, null_matchers, .. } = self.vocabulary;
        let off_topic = [LOOSE, loose, negations, null_matchers, "not undefined int str"];
        let is_topic = |word: &&&Word| {
            word.is_name() && !off_topic.iter().any(|list| listed(list, &word.text))
        };
        let mut topic = new.iter().filter(is_topic).peekable();
        let same_topic = topic.peek().is_some() && topic.all(|word| old.contains(word));
        let dropped = old.strip_prefix(&new[..]).or(old.strip_suffix(&new[..]));
        let only_truthy = matches!(dropped, Some([value]) if value.is_literal);
        before.strength == Strength::Exact
            && same_topic
            && (self.strength == Strength::Loose
                || (self.strength == Strength::Other && only_truthy))
    }

    /// Whether it is `before` with a way out: an alternative, a `catch`, or any error in place of one.
    pub fn widens(&self, before: &Self) -> bool {
        let added = self.words.strip_prefix(&before.words[..]).and_then(<[Word]>::first);
        let is_any_error = |word: &Word| word.is_name() && listed(ANY_ERROR, &word.text);
        let mut swapped = self.words.iter().zip(&before.words).filter(|(new, old)| new != old);
        added.is_some_and(|word| !word.is_literal && listed("or || catch", &word.text))
            || (pattern!(r"(?i)raise|throw|expectException|failsWith").is_in(&self.text)
                && self.words.len() == before.words.len()
                && swapped.next().is_some_and(|(new, old)| is_any_error(new) && !is_any_error(old))
                && swapped.next().is_none())
    }

    fn says(&self, any_of: &str) -> bool {
        let mut words = self.words.iter();
        words.any(|word| !word.is_literal && listed(any_of, &word.text))
    }

    fn has_value(&self, any_of: &str) -> bool {
        let subject = self.subject();
        let mut ends = subject.first().into_iter().chain(subject.last());
        ends.any(|word| listed(any_of, &word.text))
    }

    fn is_ordering(&self) -> bool {
        [" < ", " <= ", " > ", " >= "].iter().any(|operator| self.text.contains(operator))
    }

    fn strength_of_claim(&self) -> Strength {
        let is_negated = self.says("not != !==")
            || self.says(self.vocabulary.negations)
            || self.words.iter().any(|word| {
                word.is_name()
                    && (word.text.contains("Not") || word.text.starts_with("not"))
                    && word.text.contains("Equal")
            });
        let names_equality = |word: &Word| {
            let name = word.text.to_lowercase();
            word.is_name()
                && (name.contains("equal")
                    || name.ends_with("_eq")
                    || listed(self.vocabulary.equality, &word.text))
        };
        // `assert(false, "not reached")` marks a place, as `fail()` does.
        let subject = self.subject();
        let with_message = pattern!(r"\A(self\.)?assert(!|\.ok|True)?\( ?([fF]alse|0),");
        let is_marker = with_message.is_in(&self.text)
            || (subject.iter().all(|word| word.is_literal)
                && subject.first().is_some_and(|word| listed("false False 0", &word.text))
                && self.says("assert"));
        let is_about_null = self.has_value(NULLS) || self.says(self.vocabulary.null_matchers);
        if is_marker {
            Strength::Guard
        } else if self.says(LOOSE)
            || self.says(self.vocabulary.loose)
            || (is_negated && is_about_null)
        {
            Strength::Loose
        } else if self.says("== ===") || self.words.iter().any(names_equality) {
            let is_flag = self.has_value("true false True False");
            if is_negated || is_flag { Strength::Other } else { Strength::Exact }
        } else if self.is_ordering() {
            Strength::Loose
        } else {
            Strength::Other
        }
    }

    fn strength_of_failing_if(&self) -> Strength {
        let subject = self.subject();
        let is_about_nothing =
            self.has_value(NULLS) || subject.last().is_some_and(|word| word.text.is_empty());
        if self.says(DIFFERENCES) {
            Strength::Exact
        } else if self.is_ordering() || (self.says("==") && is_about_nothing && !self.says("err")) {
            Strength::Loose
        } else {
            Strength::Other
        }
    }

    fn is_hollow(&self, form: Form) -> bool {
        let has_pair = |operator: &str, value: &str| {
            self.words.windows(2).any(|pair| {
                let is = |at: usize, list: &str| listed(list, &pair[at].text);
                (is(0, operator) && is(1, value)) || (is(0, value) && is(1, operator))
            })
        };
        let mut subject = self.subject();
        subject.retain(|word| &*word.text != "!=" || form != Form::FailingIf);
        let (left, right) = subject.split_at(subject.len() / 2);
        let compares_with_itself =
            !left.is_empty() && left == right && self.strength == Strength::Exact;
        let is_constant = |values: &str| {
            subject.iter().all(|word| word.is_literal)
                && subject.first().is_some_and(|word| listed(values, &word.text))
        };
        match form {
            Form::Claim => {
                let is_whole = [SELF_CONTAINED, self.vocabulary.plain, self.vocabulary.equality]
                    .iter()
                    .any(|list| self.says(list));
                compares_with_itself
                    || has_pair("or ||", "True true")
                    || (is_whole
                        && is_constant("True true 1")
                        && subject.len() < 3
                        && self.strength != Strength::Exact)
            }
            Form::FailingIf => {
                compares_with_itself || has_pair("&&", "false") || is_constant("false")
            }
            Form::Failure | Form::Row => false,
        }
    }
}
