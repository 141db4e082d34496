//! What the nodes of a syntax tree stand for.

use super::JavaScript;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};

impl Syntax for JavaScript {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::Function, "generator_function_declaration method_definition"),
                (Kind::Lambda, "arrow_function function_expression"),
                (Kind::Closure, "generator_function jsx_element jsx_self_closing_element"),
                (Kind::Branch, "for_in_statement"),
                (Kind::Case, "switch_case"),
                (Kind::Assignment, "public_field_definition"),
                (Kind::Block, "statement_block"),
                (Kind::String, "template_string"),
                (Kind::Interpolation, "template_substitution"),
                (Kind::Map, "object"),
                (Kind::Rest, "rest_pattern object_pattern array_pattern"),
            ],
            comment: "//",
            never: "(false && ({}))",
            crash_statement: r#"if (Date.now()) throw new Error("{}");"#,
            crash_body: r#"{ throw new Error("{}"); }"#,
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &["typeof", "instance", "isArray"],
            constant_words: "",
            declarations: "_declaration _definition _signature export_statement",
            harmless_keywords: "export public protected static abstract const override readonly function",
            has_docstrings: false,
        }
    }

    fn is_private(&self, function: &Definition<'_>, depth: usize) -> bool {
        // An `export` adds one level.
        let is_unexported = matches!(
            (function.node.kind(), depth),
            ("function_declaration", 1) | ("variable_declarator", 2)
        );
        is_unexported && !function.name.starts_with('_')
    }
}
