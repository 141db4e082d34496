//! Mutation testing: small faults to plant in a function, for its tests to catch.

use std::ops::Range;

use tree_sitter::Node;

use super::{Function, MAX_DEPTH};
use crate::lang::Language;
use crate::lang::api::tree::{children, line, text, walk};

const SWAPS: [(&str, &str); 20] = [
    ("==", "!="),
    ("!=", "=="),
    ("===", "!=="),
    ("!==", "==="),
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("%", "*"),
    ("+=", "-="),
    ("-=", "+="),
    ("&&", "||"),
    ("||", "&&"),
    ("and", "or"),
    ("or", "and"),
    ("??", "&&"),
];
const FLIPS: [(&str, &str); 4] =
    [("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];

#[derive(Debug, PartialEq)]
pub struct Fault {
    pub line: u32,
    pub bytes: Range<usize>,
    pub becomes: String,
}

/// The kinds of fault, from the one that says most about a test to the one that says least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Branch,
    Operator,
    Boolean,
    Number,
    Call,
    Text,
}

/// The faults for one function, branch conditions first. The heads of loops are left alone, as a
/// fault there often makes the loop endless.
pub fn faults(language: Language, source: &str, function: &Function) -> Vec<Fault> {
    let Some(tree) = language.parse(source) else {
        return Vec::new();
    };
    let mut ranked: Vec<(Kind, Fault)> = Vec::new();
    let (mut loop_head, mut body_start) = (0..0, None);
    walk(tree.root_node(), |node, depth| {
        let last_line = node.end_position().row as u32 + 1;
        if last_line < function.line || line(node) > function.last_line || depth > MAX_DEPTH {
            return false;
        }
        if let Some(body) =
            node.child_by_field_name("body").filter(|_| function.contains(line(node)))
        {
            let has_parameters =
                node.child_by_field_name("parameters").or(node.child_by_field_name("parameter"));
            body_start = body_start.or(has_parameters.map(|_| body.start_byte()));
            if matches!(node.kind(), "while_statement" | "while_expression")
                || (node.kind() == "for_statement" && language != Language::Python)
            {
                loop_head = node.start_byte()..body.start_byte();
            }
        }
        if body_start.is_some_and(|start| node.start_byte() >= start)
            && !loop_head.contains(&node.start_byte())
        {
            ranked.extend(fault_for(language, node, source));
        }
        !node.kind().contains("string") && !node.is_extra()
    });
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, fault)| fault).collect()
}

fn fault_for(language: Language, node: Node<'_>, source: &str) -> Option<(Kind, Fault)> {
    let fault = |rank: Kind, node: Node<'_>, becomes: String| {
        Some((rank, Fault { line: line(node), bytes: node.byte_range(), becomes }))
    };
    let (field, code) = (|name: &str| node.child_by_field_name(name), text(node, source));
    let replacement = |pairs: &[(&str, &str)], word: &str| {
        pairs.iter().find(|(from, _)| *from == word).map(|(_, to)| to.to_string())
    };
    match node.kind() {
        "if_statement" | "if_expression" | "elif_clause" | "ternary_expression" => {
            let condition = field("condition").filter(|node| !node.kind().starts_with("let_"))?;
            let was = text(condition, source);
            // The branch is never taken, but its names stay in use, or Go would not build it.
            let never = match language {
                Language::Python => format!("False and ({was})"),
                _ => format!("(false && ({was}))"),
            };
            fault(Kind::Branch, condition, never)
        }
        "binary_expression"
        | "binary_operator"
        | "boolean_operator"
        | "comparison_operator"
        | "augmented_assignment"
        | "augmented_assignment_expression"
        | "compound_assignment_expr"
        | "assignment_statement"
        | "assignment_expression" => {
            let operator = field("operator").or(field("operators"))?;
            fault(Kind::Operator, operator, replacement(&SWAPS, text(operator, source))?)
        }
        "true" | "false" => fault(Kind::Boolean, node, replacement(&FLIPS, code)?),
        "integer" | "integer_literal" | "int_literal" | "number" | "decimal_integer_literal" => {
            fault(Kind::Number, node, code.parse::<u32>().ok()?.checked_add(1)?.to_string())
        }
        // `a.trim()` becomes `a`, and `f(a)` becomes `a`.
        "call" | "call_expression" | "method_invocation" => {
            let arguments = children(field("arguments")?);
            let callee = field("function").unwrap_or(node);
            let receiver =
                ["object", "value"].into_iter().find_map(|name| callee.child_by_field_name(name));
            let kept = receiver.filter(|_| arguments.is_empty()).or(arguments.first().copied())?;
            fault(Kind::Call, node, text(kept, source).to_owned())
        }
        "string" | "string_literal" | "interpreted_string_literal" | "template_string" => {
            let is_docstring = code.ends_with("\"\"\"") || code.ends_with("'''");
            let (start, quote) =
                code.split_at_checked(code.len().checked_sub(1)?).filter(|_| !is_docstring)?;
            fault(Kind::Text, node, format!("{start}X{quote}"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::syntax::code_of;

    #[test]
    fn each_language_gets_faults_inside_the_function_only() {
        for (path, source) in [
            ("a.py", "x = 1\ndef f(a=9):\n  while a < 5: pass\n  if a: return a + 1\ny = 2"),
            (
                "a.rs",
                "const X: u8 = 1;\nfn f(a: [u8; 9]) {\n  while a < 5 {}\n  if a { return a + 1 } }\nconst Y: u8 = 2;",
            ),
            (
                "a.go",
                "var x = 1\nfunc f(a [9]int) {\n  for a < 5 {}\n  if a { return a + 1 } }\nvar y = 2",
            ),
            (
                "a.ts",
                "let x = 1\nconst f = (a = 9) => {\n  while (a < 5) {}\n  if (a) return a + 1 }\nlet y = 2",
            ),
            (
                "A.java",
                "class A { int x = 1;\nint f(int a) {\n  while (a < 5) {}\n  if (a) return a + 1; }\nint y = 2; }",
            ),
        ] {
            let language = Language::of(path).unwrap();
            let function = &code_of(path, source).functions[0];
            let found = faults(language, source, function);
            let becomes = Vec::from_iter(found.iter().map(|fault| fault.becomes.to_lowercase()));
            assert!(
                becomes[0].contains("false") && becomes[1..] == ["-", "2"],
                "{path}: {becomes:?}"
            );
        }
    }
}
