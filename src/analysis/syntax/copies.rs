//! Tests of one scope that differ in nothing but their names.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::synonyms;
use super::test_cases::TestCase;
use crate::lang::api::tree;

/// Ways in which a test reads its own name, say to find its input file.
const OWN_NAME: [&str; 8] = [
    "t.Name()",
    "self.id()",
    "_testMethodName",
    "request.node",
    "getMethodName",
    "getTestName",
    "currentTestName",
    "this.test.",
];
const PLACEHOLDERS: [&str; 7] =
    ["skip", "skipTest", "Skip", "todo", "unimplemented", "fail", "raise"];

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

impl From<&TestCase<'_>> for TestName {
    fn from(test: &TestCase<'_>) -> Self {
        let (name, line) = (test.name.clone(), test.line);
        Self { name, line }
    }
}

pub(super) fn among(tests: &[TestCase<'_>], source: &str) -> Vec<CopiedTest> {
    if tests.len() < 2 {
        return Vec::new();
    }
    let mut first_with = HashMap::new();
    let copies = tests.iter().filter_map(|test| {
        let statements = statements(test.body);
        let original = *first_with.entry(tokens_of(test, source)).or_insert(test);
        let is_copy = original.name != test.name && stands_alone(test, &statements, source);
        is_copy.then(|| CopiedTest {
            original: original.into(),
            copy: test.into(),
            names_agree: synonyms::agree(
                [&original.name, &test.name],
                tokens_of(test, source).into_iter().map(|(_, text)| text),
            ),
        })
    });
    copies.collect()
}

/// All of a test but its name, comments and layout.
pub(super) fn tokens_of<'s>(test: &TestCase<'_>, source: &'s str) -> Vec<tree::Token<'s>> {
    (test.header.iter().chain(&statements(test.body)))
        .flat_map(|part| tree::tokens(*part, source))
        .collect()
}

/// Without a docstring, which is a comment in all but syntax.
pub(super) fn statements(body: Node<'_>) -> Vec<Node<'_>> {
    if !body.kind().ends_with("block") {
        return vec![body];
    }
    let mut statements = tree::children(body);
    if let [list] = statements[..]
        && list.kind() == "statement_list"
    {
        statements = tree::children(list);
    }
    statements.retain(|statement| {
        let is_string = |part: Node<'_>| part.kind() == "string";
        !(statement.kind() == "expression_statement" && statement.child(0).is_some_and(is_string))
    });
    statements
}

/// Whether the body says by itself what is tested. A placeholder does not, nor does a lone call of
/// a helper that may go by the test's name.
fn stands_alone(test: &TestCase<'_>, statements: &[Node<'_>], source: &str) -> bool {
    let body = tree::text(test.body, source);
    if test.body.has_error() || OWN_NAME.iter().any(|way| body.contains(way)) {
        return false;
    }
    match statements {
        [] => false,
        [only] => {
            let tokens = tree::tokens(*only, source);
            let is_placeholder =
                (tokens.iter().take(3)).any(|(_, word)| PLACEHOLDERS.contains(word));
            let asserts = body.contains("assert") || body.contains("expect");
            !is_placeholder && (asserts || tokens.len() > 7)
        }
        _ => true,
    }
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
        let code = code_of(path, &source);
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
