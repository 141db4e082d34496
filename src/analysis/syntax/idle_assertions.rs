//! Lines of a test that look like a check, and hold whatever the code does.

use tree_sitter::Node;

use super::copies::statements;
use super::test_cases::TestCase;
use crate::analysis::{Diagnostic, DiagnosticKind};
use crate::lang::Language;
use crate::lang::api::tree::{children, line, text};
use crate::sys::pattern::pattern;

/// Only the test's own statements: in a callback or a `with`, a bare expression may be the point.
pub(super) fn of(language: Language, test: &TestCase<'_>, source: &str) -> Vec<Diagnostic> {
    if matches!(language, Language::Rust | Language::Go) || test.body.has_error() {
        return Vec::new();
    }
    let diagnostic = |statement: Node<'_>| {
        let (node, kind) = match statement.kind() {
            "expression_statement" => {
                (statement, bare(language, statement.named_child(0)?, source)?)
            }
            "assert_statement" if is_always_true(statement, source) => {
                (statement, DiagnosticKind::Unasserted)
            }
            "with_statement" => (after_raise(statement, source)?, DiagnosticKind::AfterRaise),
            "try_statement" if may_skip_catch(statement, test, source) => {
                (statement, DiagnosticKind::OnlyInCatch)
            }
            _ => return None,
        };
        Some(Diagnostic { line: line(node), kind })
    };
    statements(test.body).into_iter().filter_map(diagnostic).collect()
}

fn bare(language: Language, expression: Node<'_>, source: &str) -> Option<DiagnosticKind> {
    let code = text(expression, source);
    let field = |name| expression.child_by_field_name(name).map(|child| text(child, source));
    let is_unasserted = match (language, expression.kind()) {
        (Language::Python, "comparison_operator") => code.contains(" == "),
        (Language::Python, "attribute") => field("attribute")?.starts_with("assert_"),
        (Language::Java, "method_invocation") => {
            code.starts_with("assertThat(")
                && field("object").is_none()
                && children(expression.child_by_field_name("arguments")?).len() == 1
        }
        // Chai's matchers are properties, and Jest's are not.
        (_, "member_expression") => {
            code.starts_with("expect(") && field("property")?.starts_with("toBe")
        }
        (_, "call_expression") if language.is_javascript() && code.starts_with("expect(") => {
            let callee = field("function")?;
            let matcher = callee.rsplit(')').next()?.trim_start();
            if matcher.starts_with(".rejects") || matcher.starts_with(".resolves") {
                return Some(DiagnosticKind::Unawaited);
            }
            // With a call in it, it at least shows that nothing is thrown.
            callee == "expect"
                && (code.contains(").to") || code.contains("==") || code.matches('(').count() == 1)
        }
        _ => false,
    };
    is_unasserted.then_some(DiagnosticKind::Unasserted)
}

/// A tuple is true, and so is any attribute that a mock makes up.
fn is_always_true(assertion: Node<'_>, source: &str) -> bool {
    assertion.named_child(0).is_some_and(|claim| {
        let code = text(claim, source);
        claim.kind() == "tuple"
            || code.contains(".called_") && pattern!(r"\A[\w.]+\.called_(once|with)").is_in(code)
    })
}

/// An assertion on the exception, inside the block that the exception ends.
fn after_raise<'t>(with: Node<'t>, source: &str) -> Option<Node<'t>> {
    let head = text(with, source).lines().next()?;
    let (context, caught) = head.trim_end().strip_suffix(':')?.rsplit_once(" as ")?;
    (context.contains("pytest.raises(") || context.contains("assertRaises")).then_some(())?;
    let uses = [".value", ".exception", ".match"].map(|field| format!("{caught}{field}"));
    (statements(with.child_by_field_name("body")?).into_iter().skip(1)).find(|statement| {
        let code = text(*statement, source);
        code.trim_start_matches("self.").starts_with("assert")
            && uses.iter().any(|usage| code.contains(usage))
    })
}

/// Not for Python, where whoever wants an exception writes `raises`.
fn may_skip_catch(attempt: Node<'_>, test: &TestCase<'_>, source: &str) -> bool {
    let [tried, handler] = children(attempt)[..] else {
        return false;
    };
    let asserts = pattern!(r"(?i)assert|expect\(|should");
    let reads_error = pattern!(r"(assert|expect\().*([mM]essage|[iI]nstance[oO]f)");
    // "It may throw, but not this" holds rightly when nothing is thrown.
    let rules_out = pattern!(r"[nN]ot(Instance|Exactly|Equal|Contain|Same)|\.not\.|assertFalse\(");
    let fails_otherwise = pattern!(
        r"(?i)fail|\bthrow\b|assertions\(|plan\(|\bdone\b|\breturn\b|unreachable|= true|\bfalse\)"
    );
    let after = source.get(attempt.end_byte()..test.body.end_byte()).unwrap_or_default();
    handler.kind() == "catch_clause"
        && (text(handler, source).lines())
            .any(|line| reads_error.is_in(line) && !rules_out.is_in(line))
        && !asserts.is_in(text(tried, source))
        && !asserts.is_in(after)
        && !fails_otherwise.is_in(text(test.body, source))
}
