//! What the nodes of a syntax tree stand for.

use super::Rust;
use crate::lang::api::syntax::{Access, Callers, Definition, Docs, Kind, Sharing, Syntax, Table};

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
            returns_last_value: true,
            redefines_silently: false,
            type_tests: &["cfg!"],
            constant_words: "base64 bytes fmt",
            declarations: "_item _declaration _definition",
            harmless_keywords: "pub const static fn",
            docs: Docs::Unread,
            callers: Callers::File,
            sharing: Sharing::InPlace,
        }
    }

    fn access(&self, function: &Definition<'_>, depth: usize) -> Access {
        let Definition { head, name, .. } = *function;
        let (is_free, is_plain) =
            (depth == 1, head.trim_start_matches("async ").starts_with("fn "));
        Access {
            is_free,
            is_public: head.starts_with("pub fn "),
            is_private: is_free && is_plain && name != "main",
        }
    }

    /// The compiler reports them.
    fn may_report_unused(&self, _: &str) -> bool {
        false
    }
}
