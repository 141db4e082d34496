//! Tests of one scope that differ in nothing but their names.

use std::collections::HashMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::suite::Word;
use super::suite::declared::{DeclaredTest, span_of, statements, unwrapped};
use super::synonyms;
use crate::analysis::Model;
use crate::lang::api::suite::vocabulary::PLACEHOLDERS;
use crate::lang::api::tree;
use crate::sys::words::listed;

/// A lone call with no more tokens than this, such as `golden(t)`, may go by the test's name.
const MAX_LONE_CALL_TOKENS: usize = 7;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CopiedTest {
    pub original: TestName,
    pub copy: TestName,
    /// Both names fit the body, so neither promises a case that is missing.
    pub names_agree: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestName {
    pub name: String,
    pub line: u32,
}

impl From<&DeclaredTest<'_>> for TestName {
    fn from(test: &DeclaredTest<'_>) -> Self {
        Self { name: test.name.clone(), line: tree::line(test.item.name) }
    }
}

pub(super) fn among(model: &Model, tests: &[DeclaredTest<'_>]) -> Vec<CopiedTest> {
    // Few tests end alike, and reading only their ends is much quicker.
    let endings = Vec::from_iter(tests.iter().map(|test| (test.scope, ending_of(model, test))));
    let counts = endings.iter().counts();
    let suspects = tests.iter().zip(&endings).filter(|(_, ending)| counts[ending] > 1);
    let mut first_with = HashMap::new();
    let copies = suspects.filter_map(|(test, _)| {
        let original = *first_with.entry((test.scope, tokens_of(model, test))).or_insert(test);
        (original.name != test.name && stands_alone(model, test)).then(|| CopiedTest {
            original: original.into(),
            copy: test.into(),
            names_agree: synonyms::agree(
                [&original.name, &test.name],
                tokens_of(model, test).into_iter().map(|(_, text)| text),
            ),
        })
    });
    copies.collect()
}

/// The tokens of its last statement, unless that is a docstring.
fn ending_of<'m>(model: &'m Model, test: &DeclaredTest<'_>) -> Vec<tree::Token<'m>> {
    let last = statements(model.language, test.body).pop();
    let last = last.filter(|last| !is_docstring(model, *last));
    last.map(|last| tree::tokens(last, &model.text)).unwrap_or_default()
}

/// All of a test but its name, docstring, comments and layout.
pub(super) fn tokens_of<'m>(model: &'m Model, test: &DeclaredTest<'_>) -> Vec<tree::Token<'m>> {
    let first = statements(model.language, test.body).into_iter().next();
    let left_out = [Some(test.item.name), first.filter(|first| is_docstring(model, *first))];
    let left_out =
        Vec::from_iter(left_out.into_iter().flatten().map(|node| tree::text(node, &model.text)));
    let marks = test.item.marks.iter().filter(|mark| mark.start_byte() < test.node.start_byte());
    (marks.chain([&test.node]).flat_map(|part| tree::tokens(*part, &model.text)))
        .filter(|(_, token)| !left_out.iter().any(|text| std::ptr::eq(*text, *token)))
        .collect()
}

fn is_docstring(model: &Model, statement: Node<'_>) -> bool {
    Word::literal(unwrapped(statement), &model.text).is_some()
}

/// Whether the body says by itself what is tested. A placeholder does not, nor does a lone call of
/// a helper that may go by the test's name.
fn stands_alone(model: &Model, test: &DeclaredTest<'_>) -> bool {
    let code = model.text.get(span_of(&test.item, test.node)).unwrap_or_default();
    let hidden_inputs = model.language.test_conventions().vocabulary.hidden_inputs;
    if test.body.has_error() || hidden_inputs.iter().any(|sign| code.contains(sign)) {
        return false;
    }
    let mut statements = statements(model.language, test.body);
    statements.retain(|statement| !is_docstring(model, *statement));
    let [only] = statements[..] else { return !statements.is_empty() };
    let (tokens, body) = (tree::tokens(only, &model.text), tree::text(only, &model.text));
    let is_placeholder = tokens.iter().take(4).any(|(_, word)| listed(PLACEHOLDERS, word));
    let asserts = body.contains("assert") || body.contains("expect");
    !is_placeholder && (asserts || tokens.len() > MAX_LONE_CALL_TOKENS)
}

#[cfg(test)]
mod tests {
    use crate::analysis::syntax::code_of;

    /// `template` is written out twice, each time with its own `NAME` and `PART`.
    fn copies(path: &str, template: &str, parts: [&str; 2]) -> Vec<String> {
        let [one, two] = [("One", parts[0]), ("Two", parts[1])]
            .map(|(name, part)| template.replace("NAME", name).replace("PART", part));
        let source = match path {
            "A.java" => format!("class A {{\n{one}\n{two}\n}}"),
            "a.go" => format!("package p\n{one}\n{two}\n"),
            _ => format!("{one}\n{two}\n"),
        };
        let code = code_of(&format!("tests/{path}"), &source);
        (code.copied_tests.iter())
            .map(|found| format!("{} {}", found.original.name, found.copy.name))
            .collect()
    }

    #[test]
    fn comments_and_layout_do_not_hide_a_copy() {
        for (path, template, parts, names) in [
            (
                "a.py",
                "def testNAME():\n  PART\n  assert f(1)",
                ["'doc'", "# why"],
                "testOne testTwo",
            ),
            ("a.rs", "#[test]\nfn NAME() { assert!(f(PART)); }", ["1", " 1 /* why */"], "One Two"),
            ("a.ts", "it('NAME', () => { expect(PART).toBe(1) }, 50)", ["a", " a"], "One Two"),
            (
                "a.go",
                "func TestNAME(t *testing.T) {\na := PART\nf(a)\n}",
                ["1", "1 // why"],
                "TestOne TestTwo",
            ),
            ("A.java", "@Test void NAME() { assertTrue(PART); }", ["a", "/* why */ a"], "One Two"),
        ] {
            assert_eq!(copies(path, template, parts), [names], "{template}");
        }
    }

    #[test]
    fn any_difference_that_matters_makes_another_test() {
        for (path, template, parts) in [
            ("a.js", "it('NAME', () => { expect(f(PART)).ok() })", ["' a'", "'  a'"]),
            ("a.js", "it('NAME', () => { expect(f(PART)).ok() })", ["` ${a}`", "`  ${a}`"]),
            ("a.js", "it('NAME', () => { expect(PART).ok() }, 5000)", ["a", "b"]),
            ("a.js", "test.each(PART)('NAME', (a) => { expect(a).ok() })", ["[1]", "[2]"]),
            ("a.py", "@cases(PART)\ndef testNAME(a):\n  assert f(a)", ["1", "2"]),
            ("a.py", "def testNAME(PART):\n  assert f()", ["with_cache", "no_cache"]),
            ("a.py", "def testNAME():\n  if a:\n    f()\nPARTassert b", ["  ", "    "]),
            ("a.rs", "#[cfg(PART)]\n#[test]\nfn NAME() { assert!(f()); }", ["unix", "windows"]),
            ("a.rs", "#[test]\nfn NAME() { assert!(a PART b); }", ["<", ">"]),
            ("A.java", "@Test(expected = PART.class) void NAME() { f(); g(); }", ["X", "Y"]),
        ] {
            assert_eq!(copies(path, template, parts), [""; 0], "{template}");
        }
    }

    #[test]
    fn equal_bodies_can_be_right() {
        for (path, template) in [
            ("a.py", "class NAME:\n  def testNAME(self):\n    assert self.f()"),
            ("a.js", "describe('NAME', () => { it('NAME', () => { expect(a).ok() }) })"),
            ("a.py", "def helperNAME():\n  assert f(1)"),
            ("a.py", "def testNAME():\n  pass"),
            ("a.py", "def testNAME(self):\n  self.skipTest('not yet: ' + why)"),
            ("a.go", "func TestNAME(t *testing.T) { golden(t) }"),
            ("a.go", "func TestNAME(t *testing.T) {\na := load(t.Name())\nf(a)\n}"),
            ("A.java", "@ParameterizedTest @MethodSource void NAME(int a) { assertTrue(f(a)); }"),
        ] {
            assert_eq!(copies(path, template, ["", ""]), [""; 0], "{template}");
        }
    }
}
