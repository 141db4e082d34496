//! Errors that are made or sent, and then stop nothing.

use tree_sitter::Node;

use super::suite::declared::statements;
use crate::analysis::{Diagnostic, DiagnosticKind};
use crate::lang::Language;
use crate::lang::api::tree::{line, text};
use crate::sys::pattern::pattern;

pub(super) fn in_block(
    language: Language,
    block: Node<'_>,
    kind: &str,
    source: &str,
) -> Vec<Diagnostic> {
    // Rust's compiler warns of an unused error itself.
    if language == Language::Rust
        || !matches!(kind, "block" | "statement_block")
        || block.has_error()
    {
        return Vec::new();
    }
    let statements = statements(language, block);
    let diagnostic = |(at, &statement): (usize, &Node<'_>)| match statement.kind() {
        "expression_statement" => is_unthrown(language, statement, source)
            .then(|| Diagnostic { line: line(statement), kind: DiagnosticKind::UnthrownError }),
        "if_statement" if language == Language::Go || language.is_javascript() => {
            goes_on(statement, &statements[at + 1..], source)
        }
        _ => None,
    };
    statements.iter().enumerate().filter_map(diagnostic).collect()
}

fn is_unthrown(language: Language, statement: Node<'_>, source: &str) -> bool {
    let code = text(statement, source);
    let Some((callee, _)) = code.split_once('(') else {
        return false;
    };
    let is_error = |name: &str| {
        (name.ends_with("Error") || name.ends_with("Exception"))
            && name.starts_with(char::is_uppercase)
            && name.chars().all(char::is_alphanumeric)
    };
    let makes_one = match language {
        Language::Go => matches!(callee, "fmt.Errorf" | "errors.New"),
        // Python's own functions may be called `ShowError`, so only the usual classes count.
        Language::Python => is_error(callee) && pattern!(r"\A(Exception|HTTPException|(Value|Type|Key|Index|Runtime|NotImplemented|Validation|Assertion|Attribute|OS|IO|FileNotFound)Error)\z").is_in(callee),
        _ => callee.strip_prefix("new ").is_some_and(is_error),
    };
    // `new Error().printStackTrace()` has its use.
    makes_one
        && statement.named_child(0).is_some_and(|call| {
            let arguments = call.child_by_field_name("arguments");
            arguments.is_some_and(|arguments| {
                arguments.start_byte() == statement.start_byte() + callee.len()
            })
        })
}

/// An `if` that ends in an error response, where the statements after it answer again.
fn goes_on(branch: Node<'_>, rest: &[Node<'_>], source: &str) -> Option<Diagnostic> {
    let next = rest.first().filter(|_| branch.child_by_field_name("alternative").is_none())?;
    let last = statements(Language::Go, branch.child_by_field_name("consequence")?).pop()?;
    let code = text(last, source);
    (["http.Error(", "res.", "c.", "ctx."].iter().any(|start| code.starts_with(start)))
        .then_some(())?;
    let refuses = pattern!(
        r"\A(http\.Error\(|res\.status\([45]\d\d\)\.(json|send)\(|",
        r"(c|ctx)\.(AbortWithStatus)?JSON\((http\.Status(Bad|Internal|Unauth|NotFound|Forbidden)|[45]\d\d))",
    );
    let answers = pattern!(
        r"\A(res\.(status|json|send|redirect|render)\(|w\.Write|(c|ctx)\.JSON\(|http\.Redirect\(|json\.NewEncoder\(w\))"
    );
    let answers_again = || {
        rest.iter()
            .take(20)
            .any(|statement| answers.is_in(text(*statement, source).trim_start_matches("return ")))
    };
    (refuses.is_in(code) && answers_again())
        .then(|| Diagnostic { line: line(last), kind: DiagnosticKind::NoReturn(line(*next)) })
}
