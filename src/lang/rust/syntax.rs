//! What the nodes of a syntax tree stand for.

use super::Rust;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};

impl Syntax for Rust {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::Function, "function_item"),
                (Kind::Closure, "generic_function"),
                (Kind::Binding, "let_condition let_chain"),
                (Kind::While, "while_expression"),
                (Kind::Branch, "for_expression loop_expression"),
                (Kind::Case, "match_arm"),
                (Kind::Binary, "compound_assignment_expr"),
                (Kind::Assignment, "const_item static_item let_declaration"),
                (Kind::Statement, "break_expression"),
                (Kind::List, "array_expression"),
                (Kind::Tokens, "token_tree"),
                (Kind::Record, "struct_item enum_item"),
                (Kind::Attribute, "attribute_item"),
            ],
            comment: "//",
            never: "(false && ({}))",
            crash_statement: r#"if true { panic!("{}") }"#,
            crash_body: "",
            returns_last_value: true,
            redefines_silently: false,
            type_tests: &["cfg!"],
            constant_words: "base64 bytes fmt",
            declarations: "_item _declaration _definition",
            harmless_keywords: "pub const static fn",
            has_docstrings: false,
        }
    }

    fn is_private(&self, function: &Definition<'_>, depth: usize) -> bool {
        let is_plain = function.head.trim_start_matches("async ").starts_with("fn ");
        depth == 1 && is_plain && function.name != "main"
    }
}
