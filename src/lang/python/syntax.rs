//! What the nodes of a syntax tree stand for.

use super::Python;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};

impl Syntax for Python {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::ElseIf, "elif_clause"),
                (Kind::Branch, "for_statement match_statement except_clause"),
                (Kind::Case, "case_clause"),
                (Kind::Binary, "binary_operator boolean_operator comparison_operator"),
                (Kind::Binary, "augmented_assignment"),
                (Kind::Block, "module"),
                (Kind::List, "list tuple set"),
                (Kind::Map, "dictionary"),
                (Kind::Rest, "list_splat_pattern dictionary_splat_pattern keyword_separator"),
            ],
            comment: "#",
            never: "False and ({})",
            crash_statement: r#"raise RuntimeError("{}");"#,
            crash_body: r#"raise RuntimeError("{}")"#,
            returns_last_value: false,
            redefines_silently: true,
            type_tests: &["instance", "TYPE_CHECKING"],
            constant_words: "base64 bytes",
            declarations: "_definition",
            harmless_keywords: "def",
            has_docstrings: true,
        }
    }

    fn is_private(&self, function: &Definition<'_>, depth: usize) -> bool {
        // A subclass or a library may call a method, whatever its name.
        depth == 1 && function.name.starts_with('_') && !function.name.ends_with('_')
    }
}
