//! What the nodes of a syntax tree stand for.

use super::Ruby;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};

impl Syntax for Ruby {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::Function, "method singleton_method"),
                (Kind::Closure, "lambda block do_block"),
                (Kind::If, "if elsif if_modifier"),
                (Kind::Else, "else"),
                (Kind::Ternary, "conditional"),
                (Kind::While, "while until while_modifier until_modifier"),
                (Kind::Branch, "unless unless_modifier for case case_match rescue rescue_modifier"),
                (Kind::Case, "when in_clause"),
                (Kind::Binary, "binary operator_assignment"),
                (Kind::Return, "return"),
                (Kind::Block, "then do body_statement"),
                (Kind::Wrapper, "parenthesized_statements pattern"),
                (Kind::Statement, "break next redo retry"),
                (Kind::Variable, "instance_variable class_variable global_variable"),
                (Kind::Name, "constant hash_key_symbol"),
                (Kind::Concatenation, "chained_string"),
                (Kind::List, "string_array"),
                (Kind::Map, "hash"),
            ],
            comment: "#",
            never: "(false && ({}))",
            crash_statement: r#"raise "{}";"#,
            crash_body: r#"raise "{}""#,
            returns_last_value: true,
            redefines_silently: false,
            type_tests: &[],
            constant_words: "freeze",
            declarations: "class module",
            harmless_keywords: "def",
            has_docstrings: false,
        }
    }

    fn is_private(&self, function: &Definition<'_>, _: usize) -> bool {
        let Definition { node, name, prefix, .. } = *function;
        let visibility = match prefix.trim() {
            "" if node.kind() == "singleton_method" => "public",
            "" => section(function),
            modifier => modifier,
        };
        let is_hook = name.starts_with("initialize") || name.contains("_missing");
        visibility == "private" && !is_hook
    }
}

/// How many lines above a method the start of its section is looked for.
const MAX_SECTION_LINES: usize = 2_000;

/// The `private`, `protected` or `public` that last stood alone on a line of the method's class.
fn section<'t>(method: &Definition<'t>) -> &'t str {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let starts_class = |line: &str| {
        indent(line) < method.prefix.len()
            && matches!(line.split_whitespace().next(), Some("class" | "module"))
    };
    (method.above.lines().rev().take(MAX_SECTION_LINES))
        .take_while(|line| !starts_class(line))
        .filter(|line| indent(line) <= method.prefix.len())
        .map(str::trim)
        .find(|line| matches!(*line, "private" | "protected" | "public"))
        .unwrap_or("public")
}
