//! What the nodes of a syntax tree stand for.

use super::JavaScript;
use crate::lang::api::syntax::{Access, Callers, Definition, Docs, Kind, Sharing, Syntax, Table};
use crate::sys::pattern::pattern;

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
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &["typeof", "instance", "isArray"],
            constant_words: "",
            declarations: "_declaration _definition _signature export_statement",
            harmless_keywords: "export public protected static abstract const override readonly function",
            docs: Docs::Tags { sigil: None, all_arguments: &["arguments"] },
            callers: Callers::File,
            sharing: Sharing::NewFile,
        }
    }

    fn access(&self, function: &Definition<'_>, depth: usize) -> Access {
        let Definition { node, name, head, prefix, .. } = *function;
        // An `export` adds one level.
        let unexported_depth = match node.kind() {
            "function_declaration" => Some(1),
            "variable_declarator" => Some(2),
            _ => None,
        };
        Access {
            is_free: unexported_depth.is_some() && depth <= 3,
            is_public: prefix.starts_with("export ") && !head.contains("default"),
            is_private: unexported_depth == Some(depth) && !name.starts_with('_'),
        }
    }

    /// In a plain script, every function is a global that a page may call.
    fn may_report_unused(&self, source: &str) -> bool {
        pattern!(r"^(?:import |export |module\.exports)").is_in(source) && !source.contains("eval(")
    }
}
