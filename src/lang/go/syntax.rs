//! What the nodes of a syntax tree stand for.

use super::Go;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};

impl Syntax for Go {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::Closure, "func_literal"),
                (Kind::Branch, "expression_switch_statement type_switch_statement"),
                (Kind::Branch, "select_statement"),
                (Kind::Case, "expression_case"),
                (Kind::Assignment, "assignment_statement short_var_declaration"),
                (Kind::Assignment, "const_spec var_spec"),
                (Kind::Block, "statement_list"),
                (Kind::String, "interpreted_string_literal"),
                (Kind::List, "literal_value"),
                (Kind::Map, "composite_literal"),
                (Kind::Entry, "keyed_element"),
            ],
            comment: "//",
            never: "(false && ({}))",
            crash_statement: r#"if true { panic("{}") };"#,
            crash_body: "",
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &[],
            constant_words: "base64 bytes strings fmt",
            declarations: "_declaration method_elem",
            harmless_keywords: "const func",
            has_docstrings: false,
        }
    }

    fn is_private(&self, function: &Definition<'_>, _: usize) -> bool {
        function.node.kind() == "function_declaration"
            && function.name.starts_with(char::is_lowercase)
            && !matches!(function.name, "main" | "init")
    }
}
