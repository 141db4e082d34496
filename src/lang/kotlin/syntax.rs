//! What the nodes of a syntax tree stand for.

use super::Kotlin;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};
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
            crash_statement: r#"if ("".isEmpty()) throw Error("{}");"#,
            crash_body: r#"= throw Error("{}")"#,
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &[" is ", " !is "],
            constant_words: "true false null to",
            declarations: "_declaration",
            harmless_keywords: "public internal open override inline const fun",
            has_docstrings: false,
        }
    }

    fn is_private(&self, function: &Definition<'_>, _: usize) -> bool {
        let Definition { name, head, .. } = *function;
        // An operator is called without its name, and a serializer calls its hooks itself.
        let is_implicit = head.contains("operator ")
            || pattern!(r"\A(?:main|(?:read|write)(?:Object|Resolve|Replace))\z").is_in(name);
        head.starts_with("private ") && !is_implicit
    }
}
