//! What the nodes of a syntax tree stand for.

use super::CSharp;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};
use crate::sys::pattern::pattern;

impl Syntax for CSharp {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::Function, "local_function_statement operator_declaration"),
                (Kind::Closure, "lambda_expression anonymous_method_expression"),
                (Kind::Binding, "is_pattern_expression"),
                (Kind::Branch, "foreach_statement"),
                (Kind::Case, "switch_section switch_expression_arm"),
                (Kind::Call, "invocation_expression"),
                (Kind::Wrapper, "arrow_expression_clause constant_pattern"),
                (Kind::String, "verbatim_string_literal interpolated_string_expression"),
                (Kind::List, "initializer_expression collection_expression"),
                (Kind::Record, "struct_declaration"),
            ],
            comment: "//",
            never: "(false && ({}))",
            crash_statement: r#"if ("".Length == 0) throw new System.Exception("{}");"#,
            crash_body: r#"=> throw new System.Exception("{}")"#,
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &[" is ", "typeof"],
            constant_words: "",
            declarations: "_declaration",
            harmless_keywords: "public protected internal static sealed virtual override readonly partial async",
            has_docstrings: false,
        }
    }

    fn is_private(&self, function: &Definition<'_>, _: usize) -> bool {
        let Definition { node, name, head, .. } = *function;
        // The runtime, a serializer or a game engine calls these by their names.
        let is_hook = pattern!(r"\A(?:Main|Awake|Start|Reset|\w*Update|PrintMembers)\z|\A(?:On|ShouldSerialize|Reset)[A-Z]|_").is_in(name);
        // An attribute comes before `private`, and may make a framework call the method.
        let is_private = head.starts_with("private ") && !head.contains("protected ");
        node.kind() == "method_declaration" && is_private && !is_hook
    }
}
