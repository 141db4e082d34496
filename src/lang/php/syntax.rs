//! What the nodes of a syntax tree stand for.

use super::Php;
use crate::lang::api::syntax::{Access, Callers, Definition, Docs, Kind, Sharing, Syntax, Table};
use crate::sys::pattern::pattern;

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
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &["instanceof"],
            constant_words: "",
            declarations: "_declaration",
            harmless_keywords: "public protected static final abstract readonly function",
            docs: Docs::Tags {
                sigil: Some('$'),
                all_arguments: &["func_get_arg", "func_num_args"],
            },
            callers: Callers::File,
            sharing: Sharing::InPlace,
        }
    }

    fn access(&self, function: &Definition<'_>, _: usize) -> Access {
        let Definition { node, name, head, .. } = *function;
        let is_magic = name.starts_with("__");
        let is_hidden = head.contains("private ") || head.contains("protected ");
        Access {
            is_free: node.kind() == "function_definition" || head.contains("static function"),
            is_public: !is_hidden && !is_magic,
            is_private: head.starts_with("private ") && !is_magic,
        }
    }

    /// A trait and the classes that use it share their private methods, and a name may be computed.
    fn may_report_unused(&self, source: &str) -> bool {
        !pattern!(r"^\s*trait |^[ \t]+use \w|(?:->|::)(?:\{|\$\w+\()|\[\$this, *[^ ]*(?:\$| \.)|call_user_func|method_exists|Reflection").is_in(source)
    }
}
