//! What the nodes of a syntax tree stand for.

use super::Kotlin;
use crate::lang::api::syntax::{Access, Callers, Definition, Docs, Kind, Sharing, Syntax, Table};
use crate::sys::pattern::pattern;

impl Syntax for Kotlin {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::Closure, "lambda_literal anonymous_function"),
                (Kind::Branch, "for_statement do_while_statement when_expression catch_block"),
                (Kind::Case, "when_entry"),
                (Kind::Binary, "in_expression"),
                (Kind::Assignment, "property_declaration"),
                (Kind::Arguments, "value_arguments"),
                (Kind::Wrapper, "function_body value_argument"),
                (Kind::Statement, "throw_expression"),
                (Kind::String, "multiline_string_literal"),
                (Kind::Entry, "infix_expression"),
            ],
            comment: "//",
            never: "(false && ({}))",
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &[" is ", " !is "],
            constant_words: "true false null to",
            declarations: "_declaration",
            harmless_keywords: "public internal open override inline const fun",
            docs: Docs::Tags { sigil: None, all_arguments: &[] },
            callers: Callers::File,
            sharing: Sharing::InPlace,
        }
    }

    fn access(&self, function: &Definition<'_>, depth: usize) -> Access {
        let head = function.head;
        let is_hidden =
            ["private ", "protected ", "internal "].iter().any(|word| head.contains(word));
        // An operator is called without its name, and a serializer calls its hooks itself.
        let is_implicit = head.contains("operator ")
            || pattern!(r"\A(?:main|(?:read|write)(?:Object|Resolve|Replace))\z")
                .is_in(function.name);
        Access {
            is_free: depth == 1,
            is_public: !is_hidden,
            is_private: head.starts_with("private ") && !is_implicit,
        }
    }

    fn may_report_unused(&self, source: &str) -> bool {
        !["getDeclaredMethod", "declaredFunctions"].iter().any(|lookup| source.contains(lookup))
    }
}
