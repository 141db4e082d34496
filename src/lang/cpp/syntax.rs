//! What the nodes of a syntax tree stand for.

use super::Cpp;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};
use crate::sys::pattern::pattern;

impl Syntax for Cpp {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::Closure, "lambda_expression"),
                (Kind::Branch, "for_range_loop"),
                (Kind::Case, "case_statement"),
                (Kind::Assignment, "init_declarator"),
                (Kind::Wrapper, "condition_clause"),
                (Kind::List, "initializer_list"),
                (Kind::Entry, "initializer_pair"),
                (Kind::Rest, "variadic_parameter variadic_parameter_declaration"),
                (Kind::Record, "struct_specifier enum_specifier union_specifier"),
                (Kind::Attribute, "attribute_declaration attribute_specifier"),
            ],
            comment: "//",
            never: "(0 && ({}))",
            crash_statement: r#"if (sizeof "{}") __builtin_trap();"#,
            crash_body: "",
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &["sizeof", "std::is_"],
            constant_words: "std",
            declarations: "declaration _specifier type_definition",
            harmless_keywords: "static inline extern constexpr virtual explicit",
            has_docstrings: false,
        }
    }

    fn is_private(&self, function: &Definition<'_>, _: usize) -> bool {
        let Definition { node, name, head, .. } = *function;
        // A constructor has no type, and nor has a macro with a body, such as `TEST(Suite, Name)`.
        let has_type = node.child_by_field_name("type").is_some();
        let is_member = head.contains(&format!("::{name}"))
            || node.parent().is_some_and(|scope| scope.kind() == "field_declaration_list");
        // Other files include inline functions, and a macro or an attribute may register a function.
        let is_plain = !pattern!(r"inline|constexpr|operator|__|\A[^(]*\b[A-Z_]{4,}\b").is_in(head);
        has_type && !is_member && head.starts_with("static ") && is_plain
    }
}
