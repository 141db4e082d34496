//! What the nodes of a syntax tree stand for.

use super::Java;
use crate::lang::api::syntax::{Access, Callers, Definition, Docs, Kind, Sharing, Syntax, Table};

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
            returns_last_value: false,
            redefines_silently: false,
            type_tests: &["instance"],
            constant_words: "",
            declarations: "_declaration",
            harmless_keywords: "public protected static final abstract synchronized",
            docs: Docs::Tags { sigil: None, all_arguments: &[] },
            callers: Callers::File,
            sharing: Sharing::InPlace,
        }
    }

    fn access(&self, function: &Definition<'_>, _: usize) -> Access {
        let Definition { node, name, head, .. } = *function;
        let is_method = node.kind() == "method_declaration";
        let may_serialize = name.starts_with("read") || name.starts_with("write");
        Access {
            is_free: head.contains("static "),
            is_public: is_method && head.contains("public "),
            // An annotation comes before `private`, and may make a framework call the method.
            is_private: is_method && head.starts_with("private ") && !may_serialize,
        }
    }

    fn may_report_unused(&self, source: &str) -> bool {
        !source.contains("getDeclaredMethod")
    }
}
