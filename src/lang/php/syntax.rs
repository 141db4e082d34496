//! What the nodes of a syntax tree stand for.

use super::Php;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};

impl Syntax for Php {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::Closure, "anonymous_function arrow_function"),
                (Kind::ElseIf, "else_if_clause"),
                (Kind::Branch, "foreach_statement"),
                (Kind::Case, "case_statement match_conditional_expression"),
                (Kind::Assignment, "const_element property_element"),
                (
                    Kind::Call,
                    "function_call_expression member_call_expression scoped_call_expression",
                ),
                (Kind::Block, "colon_block"),
                (Kind::Variable, "variable_name"),
                (Kind::Name, "name"),
                (Kind::String, "encapsed_string"),
                (Kind::Map, "array_creation_expression"),
                (Kind::Entry, "array_element_initializer"),
                (Kind::Rest, "variadic_parameter"),
            ],
            comment: "//",
            never: "(false && ({}))",
            crash_statement: r#"if (true) throw new \Error("{}");"#,
            crash_body: r#"throw new \Error("{}")"#,
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &["instanceof"],
            constant_words: "",
            declarations: "_declaration",
            harmless_keywords: "public protected static final abstract readonly function",
            has_docstrings: false,
        }
    }

    fn is_private(&self, function: &Definition<'_>, _: usize) -> bool {
        function.head.starts_with("private ") && !function.name.starts_with("__")
    }
}
