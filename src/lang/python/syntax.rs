//! What the nodes of a syntax tree stand for.

use super::Python;
use crate::lang::api::syntax::{Access, Callers, Definition, Docs, Kind, Sharing, Syntax, Table};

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
            returns_last_value: false,
            redefines_silently: true,
            type_tests: &["instance", "TYPE_CHECKING"],
            constant_words: "base64 bytes",
            declarations: "_definition",
            harmless_keywords: "def",
            docs: Docs::Docstring,
            // Any module may import a private function, and configuration may name it.
            callers: Callers::Project("py pyx toml cfg ini rst"),
            sharing: Sharing::NewFile,
        }
    }

    fn access(&self, function: &Definition<'_>, depth: usize) -> Access {
        let name = function.name;
        Access {
            is_free: depth == 1,
            is_public: !name.starts_with('_'),
            // A subclass or a library may call a method, whatever its name.
            is_private: depth == 1 && name.starts_with('_') && !name.ends_with('_'),
        }
    }

    fn may_report_unused(&self, source: &str) -> bool {
        !["globals()", "sys.modules", "eval("].iter().any(|lookup| source.contains(lookup))
    }
}
