//! The words of tests. Each list has spaces between its entries, and the constants hold for all
//! languages.

use tree_sitter::Node;

use crate::sys::words::listed;

/// What the libraries of one language add to the constants.
#[derive(Debug)]
pub struct Vocabulary {
    /// Whether a function of this name asserts. Most languages start from [`names_assertion`].
    pub names_assertion: fn(&str) -> bool,
    /// Whether an assertion's code only stops a test that cannot go on, as a check for an error does.
    pub is_guard: fn(&str) -> bool,
    /// See [`PLAIN`].
    pub plain: &'static str,
    /// Plain words that demand equality, besides any that has `equal` in it or ends in `_eq`.
    pub equality: &'static str,
    /// See [`LOOSE`].
    pub loose: &'static str,
    /// Words that turn an assertion round.
    pub negations: &'static str,
    /// Matchers that ask for null.
    pub null_matchers: &'static str,
    /// The node kinds or tokens that are literals, besides those that [`is_literal`] knows.
    pub literals: &'static str,
    /// Tokens that make no difference to a test, besides [`PUNCTUATION`].
    pub noise: &'static str,
    /// Texts which show that a test has an input outside its tokens, such as its own name.
    pub hidden_inputs: &'static [&'static str],
}

impl Vocabulary {
    pub fn is_plain(&self, word: &str) -> bool {
        [PLAIN, self.plain, self.equality].iter().any(|list| listed(list, word))
    }
}

/// Words that say "this must hold" or "these are equal", and nothing about what is compared.
pub const PLAIN: &str = "self t assert require expect should to be is == === ok equal Equal Equals \
    equals assertEqual assertEquals assertSame assertThat assertTrue isTrue True Assert Assertions";
/// Words with which almost any result passes.
pub const LOOSE: &str = "anything exist exists isNotNull isNotEmpty assertNotNull";
/// With one of these, an assertion names all that it is about. `response.expect(200)` does not.
pub const SELF_CONTAINED: &str = "assert assertTrue assertEqual assertEquals True ok";
/// With one of these, the condition under which a test fails is that two values differ.
pub const DIFFERENCES: &str = "!= DeepEqual Equal Diff";
pub const NULLS: &str = "None null nil undefined nullptr";
pub const ANY_ERROR: &str = "Exception BaseException Throwable StandardError";
pub const PUNCTUATION: [&str; 12] = [",", ";", ":", "::", ".", "(", ")", "[", "]", "{", "}", ""];
/// The words that any test has, which say nothing about which test it is.
pub const BOILERPLATE: &str = "# @ ! * => test Test it fn def func function async void public self \
    t T testing assert assert_eq assertEqual assertEquals expect";
/// A test whose only statement starts with one of these is yet to be written.
pub const PLACEHOLDERS: &str = "skip skipTest Skip todo unimplemented fail raise pending flunk \
    markTestIncomplete markTestSkipped TODO throw";
/// A call to one of these is no substitute for an assertion.
pub const IDLE_CALLS: &str = "print println eprintln dbg log Log Logf Println Printf debug info \
    expect assertThat equals puts printf var_dump WriteLine";
pub const CATCHES: &str = "catch except suppress rescue";
/// With one of these, a handler passes the failure on.
pub const RETHROWS: &str = "raise throw fail done reject flunk";
/// With one more of these, a test may pass over an assertion that it still holds.
pub const DETOURS: &str = "if unless continue break return && catch except rescue catch_unwind";
/// The statements that end a test without a result.
pub const BARE_RETURNS: [&str; 2] = ["return", "return Ok(())"];

pub fn names_assertion(name: &str) -> bool {
    name.to_lowercase().contains("assert")
        || ["expect", "verify", "check"].iter().any(|verb| starts_with_word(name, verb))
}

/// Matches `check`, `check_all` and `checkAll`, but not `checkout`.
pub fn starts_with_word(name: &str, word: &str) -> bool {
    let rest = name.trim_start_matches('_').strip_prefix(word);
    rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

/// Whether a node is a literal, by the names that most grammars use.
pub fn is_literal(node: Node<'_>) -> bool {
    let kind = node.kind();
    let usual = "string template_string integer float number regex true false none null nil";
    node.is_named() && listed(usual, kind)
        || kind.ends_with("string_literal")
        || kind.ends_with("_literal") && (node.child_count() == 0 || kind == "boolean_literal")
}
