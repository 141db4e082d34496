//! What the nodes of a syntax tree stand for.

use super::Java;
use crate::lang::api::syntax::{Definition, Kind, Syntax, Table};

impl Syntax for Java {
    fn syntax(&self) -> &'static Table {
        &Table {
            kinds: &[
                (Kind::Branch, "enhanced_for_statement"),
                (Kind::Case, "switch_rule switch_block_statement_group"),
                (Kind::Call, "method_invocation"),
                (Kind::Block, "constructor_body"),
                (Kind::List, "array_initializer"),
                (Kind::Attribute, "marker_annotation"),
            ],
            comment: "//",
            never: "(false && ({}))",
            crash_statement: r#"if (true) throw new Error("{}");"#,
            crash_body: "",
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &["instance"],
            constant_words: "",
            declarations: "_declaration",
            harmless_keywords: "public protected static final abstract synchronized",
            has_docstrings: false,
        }
    }

    fn is_private(&self, function: &Definition<'_>, _: usize) -> bool {
        let Definition { node, name, head, .. } = *function;
        let may_serialize = name.starts_with("read") || name.starts_with("write");
        // An annotation comes before `private`, and may make a framework call the method.
        node.kind() == "method_declaration" && head.starts_with("private ") && !may_serialize
    }
}
