//! How each language and its usual libraries spell an assertion, and how much one demands.

use super::Word;
use super::call::Call;
use super::word::excerpt;
use crate::lang::Language;
use crate::sys::pattern::pattern;

/// Words that say "this must hold" or "these are equal", and nothing about what is compared.
const GRAMMAR: &str = "self t assert require expect should to be is == === ok equal Equal Equals \
    equals deepEqual strictEqual deepStrictEqual toBe toEqual toStrictEqual assertEqual \
    assertEquals assertSame assert_eq assertThat isEqualTo assertTrue isTrue True Assert Assertions";
/// Words with which almost any result passes.
const LOOSE: &str = "toBeDefined toBeTruthy toBeInstanceOf toBeGreaterThan toBeGreaterThanOrEqual \
    toBeLessThan toBeLessThanOrEqual anything assertIsNotNone assertIsInstance assertGreater \
    assertGreaterEqual assertLess assertLessEqual isinstance assertNotNull isNotNull isNotEmpty \
    NotNil NotEmpty NotZero Greater GreaterOrEqual is_some is_ok exist exists";
const NOTHING: [&str; 4] = ["None", "null", "nil", "undefined"];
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
}

/// How a piece of code came to be taken for an assertion.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It says what must hold.
    Claim,
    /// Go's `if got != want`, which says what must not.
    Complaint,
    /// `fail()`, `panic!()`: reaching it is the failure.
    Failure,
    Row,
}

impl Assertion {
    /// Returns `None` for an assertion that cannot fail.
    pub fn new<'w>(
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
        };
        // The `!` of a Rust macro is no negation.
        if assertion.text.split_once('!').is_some_and(|(name, _)| !name.contains([' ', '(']))
            && form == Form::Claim
        {
            let mark = assertion.words.iter().position(|word| &*word.text == "!");
            mark.map(|at| assertion.words.remove(at));
        }
        assertion.strength = match form {
            Form::Row => Strength::Case,
            Form::Failure => Strength::Guard,
            Form::Claim => assertion.strength_of_claim(),
            Form::Complaint => assertion.strength_of_complaint(),
        };
        (!assertion.is_hollow(form)).then_some(assertion)
    }

    /// What it is about, without the words that any assertion has.
    pub fn subject(&self) -> Vec<&Word> {
        let says_something = |word: &&Word| word.is_literal || !listed(GRAMMAR, &word.text);
        self.words.iter().filter(says_something).collect()
    }

    /// Whether it is about the same thing as `before`, and lets far more results pass.
    pub fn loosens(&self, before: &Self) -> bool {
        let (old, new) = (before.subject(), self.subject());
        let is_topic = |word: &&&Word| {
            word.is_name()
                && !listed(LOOSE, &word.text)
                && !listed("not toBeNull undefined assertNotEqual assert_ne int str", &word.text)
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
        let is_any_error =
            |word: &Word| word.is_name() && listed("Exception BaseException Throwable", &word.text);
        let mut swapped = self.words.iter().zip(&before.words).filter(|(new, old)| new != old);
        added.is_some_and(|word| !word.is_literal && listed("or || catch", &word.text))
            || (self.says("raises assertRaises assertThrows")
                && self.words.len() == before.words.len()
                && swapped.next().is_some_and(|(new, old)| is_any_error(new) && !is_any_error(old))
                && swapped.next().is_none())
    }

    fn says(&self, any_of: &str) -> bool {
        let mut words = self.words.iter();
        words.any(|word| !word.is_literal && listed(any_of, &word.text))
    }

    fn has_value(&self, any_of: &[&str]) -> bool {
        let subject = self.subject();
        let mut ends = subject.first().into_iter().chain(subject.last());
        ends.any(|word| any_of.contains(&&*word.text))
    }

    fn is_ordering(&self) -> bool {
        [" < ", " <= ", " > ", " >= "].iter().any(|operator| self.text.contains(operator))
    }

    fn strength_of_claim(&self) -> Strength {
        let is_negated = self.says("not != !== assert_ne")
            || self.words.iter().any(|word| {
                word.is_name()
                    && (word.text.contains("Not") || word.text.starts_with("not"))
                    && word.text.contains("Equal")
            });
        let names_equality = |word: &Word| {
            let name = word.text.to_lowercase();
            word.is_name() && (name.contains("equal") || name.ends_with("_eq") || name == "tobe")
        };
        // `assert(false, "not reached")` marks a place, as `fail()` does.
        let subject = self.subject();
        let with_message = pattern!(r"\A(self\.)?assert(!|\.ok|True)?\( ?([fF]alse|0),");
        let is_marker = with_message.is_in(&self.text)
            || (subject.iter().all(|word| word.is_literal)
                && subject.first().is_some_and(|word| listed("false False 0", &word.text))
                && self.says("assert"));
        if is_marker
            || self.says("NoError NoErrorf ifError")
            || (self.says("Nil") && self.says("err"))
        {
            Strength::Guard
        } else if self.says(LOOSE)
            || (is_negated && (self.has_value(&NOTHING) || self.says("toBeNull")))
        {
            Strength::Loose
        } else if self.says("== ===") || self.words.iter().any(names_equality) {
            let is_flag = self.has_value(&["true", "false", "True", "False"]);
            if is_negated || is_flag { Strength::Other } else { Strength::Exact }
        } else if self.is_ordering() {
            Strength::Loose
        } else {
            Strength::Other
        }
    }

    fn strength_of_complaint(&self) -> Strength {
        if self.text.to_lowercase().ends_with("err != nil") {
            Strength::Guard
        } else if self.says("!= DeepEqual Equal Diff") {
            Strength::Exact
        } else if self.is_ordering()
            || (self.says("==") && self.has_value(&["nil", ""]) && !self.says("err"))
        {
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
        subject.retain(|word| &*word.text != "!=" || form != Form::Complaint);
        let (left, right) = subject.split_at(subject.len() / 2);
        let compares_with_itself =
            !left.is_empty() && left == right && self.strength == Strength::Exact;
        let is_constant = |values: &str| {
            subject.iter().all(|word| word.is_literal)
                && subject.first().is_some_and(|word| listed(values, &word.text))
        };
        match form {
            Form::Claim => {
                // supertest's `.expect(200)` is about a response that it does not name.
                let is_whole = self.says(
                    "assert assertTrue assertEqual assertEquals assert_eq toBe toEqual True ok",
                );
                compares_with_itself
                    || pattern!(r#"\Aassert "[^"]+"\z"#).is_in(&self.text)
                    || has_pair("or ||", "True true")
                    || (is_whole
                        && is_constant("True true 1")
                        && subject.len() < 3
                        && self.strength != Strength::Exact)
            }
            Form::Complaint => {
                compares_with_itself || has_pair("&&", "false") || is_constant("false")
            }
            Form::Failure | Form::Row => false,
        }
    }
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|part| part == word)
}

/// What a call is to a test.
pub enum Meaning {
    /// The whole chain is one assertion.
    Asserts(Form),
    /// Only its last link is, as in `request(app).get("/").expect(200)`.
    TipAsserts,
    Skips {
        always: bool,
    },
    Nothing,
}

pub fn meaning(language: Language, call: &Call<'_, '_>) -> Meaning {
    let (root, tip, links) = (call.root(), call.tip(), call.names.len());
    let is_tester = links == 2 && listed("t tb tt b f", root);
    let skips = match language {
        Language::Rust => false,
        Language::Python => {
            tip == "skipTest"
                || (listed("pytest skip xfail", root) && links < 3 && listed("skip xfail", tip))
        }
        Language::Go => listed("Skip Skipf SkipNow", tip) && (is_tester || call.has(&["T"])),
        Language::Java => root == "Assumptions" && tip == "abort",
        _ => {
            links == 2 && listed("this t ctx context test", root) && listed("skip todo fixme", tip)
        }
    };
    let assumes =
        tip == "importorskip" || (language == Language::Java && starts_with_word(tip, "assume"));
    if call.is_called && (skips || assumes) {
        return Meaning::Skips { always: skips };
    }
    let fails = match language {
        Language::Rust => listed("panic unreachable", tip),
        Language::Go => is_tester && listed("Error Errorf Fatal Fatalf Fail FailNow", tip),
        _ => tip == "fail" || tip == "AssertionError",
    };
    let opens_chain = match language {
        Language::Rust | Language::Python => false,
        Language::Go => {
            listed("assert require Expect", root) && tip != "New"
                || (listed("s suite is r a req", root)
                    && listed(
                        "Equal NotEqual True False Nil NotNil NoError Len Contains NotContains Empty NotEmpty \
                         ErrorIs ErrorContains EqualError",
                        tip,
                    ))
        }
        Language::Java => {
            call.has(&["assertThat", "assertWithMessage", "assertThatThrownBy", "verify"])
        }
        _ => {
            (listed("assert expect expectTypeOf", root)
                && (root == "assert" || !listed("assertions hasAssertions extend", tip)))
                || (call.names.iter().rev().skip(1)).any(|name| *name == "should")
                || (is_tester && root == "t" && listed(TESTER_ASSERTIONS, tip))
        }
    };
    // `expect(a)` and `assertThat(a)` compare nothing until a matcher follows.
    let is_unfinished = links == 1
        && (tip == "assertThat" || tip == "expect")
        && !call.parts.iter().any(|list| list.named_child_count() > 1);
    // Jest's `.toBe` does nothing until it is called, and `assertAll` only holds other assertions.
    if (!call.is_called && tip != "to" && starts_with_word(tip, "to"))
        || listed("assertAll assertSoftly", tip)
    {
        return Meaning::Nothing;
    }
    if call.is_called && fails {
        Meaning::Asserts(Form::Failure)
    } else if opens_chain && links > 1 {
        Meaning::Asserts(Form::Claim)
    } else if !call.is_called || is_unfinished || !names_assertion(language, tip) {
        Meaning::Nothing
    } else if call.parts.len() > 1 {
        Meaning::TipAsserts
    } else {
        Meaning::Asserts(Form::Claim)
    }
}

/// The assertions that ava, tap and tape put on `t`.
const TESTER_ASSERTIONS: &str = "is not true false truthy falsy ok notOk equal notEqual same \
    strictSame deepEqual notDeepEqual strictEqual like match regex throws throwsAsync notThrows \
    notThrowsAsync rejects snapshot error";

pub fn names_assertion(language: Language, name: &str) -> bool {
    let verbs = ["expect", "verify", "check"];
    name.to_lowercase().contains("assert")
        || listed("raises warns deprecated_call catch_warnings", name)
        // To Rust, `expect` is an unwrap.
        || (verbs.iter().any(|verb| starts_with_word(name, verb)) && (language, name) != (Language::Rust, "expect"))
}

/// Matches `check`, `check_all` and `checkAll`, but not `checkout`.
fn starts_with_word(name: &str, word: &str) -> bool {
    let rest = name.trim_start_matches('_').strip_prefix(word);
    rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}
