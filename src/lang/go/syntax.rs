//! What the nodes of a syntax tree stand for.

use super::Go;
use crate::lang::api::syntax::{Access, Callers, Definition, Docs, Kind, Sharing, Syntax, Table};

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
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &[],
            constant_words: "base64 bytes strings fmt",
            declarations: "_declaration method_elem",
            harmless_keywords: "const func",
            docs: Docs::Unread,
            callers: Callers::Folder("go s"),
            sharing: Sharing::Nowhere,
        }
    }

    fn access(&self, function: &Definition<'_>, _: usize) -> Access {
        let Definition { node, name, .. } = *function;
        let is_free = node.kind() == "function_declaration";
        let is_entry = matches!(name, "main" | "init");
        Access {
            is_free,
            is_public: name.starts_with(char::is_uppercase),
            is_private: is_free && name.starts_with(char::is_lowercase) && !is_entry,
        }
    }

    fn may_report_unused(&self, _: &str) -> bool {
        true
    }
}
