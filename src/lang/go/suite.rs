//! The `testing` package, testify and Gomega.

use tree_sitter::Node;

use super::Go;
use crate::lang::api::suite::*;
use crate::lang::api::tree::text;
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

/// The assertions that testify puts on a suite or on an object of assertions.
const METHODS: &str = "Equal NotEqual True False Nil NotNil NoError Len Contains NotContains Empty \
    NotEmpty ErrorIs ErrorContains EqualError";

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        is_test: |_| false,
        is_collected: |file| {
            file.ends_with("_test.go") && !pattern!(r"(\A|/)(_|\.[^.])").is_in(file)
        },
        name: ("", "_test"),
        place: TestPlace::Beside,
        manifests: "go.mod",
    },
    vocabulary: Vocabulary {
        names_assertion,
        is_guard: |code| pattern!(r"\bNoErrorf?\(|\bNil\(.*\berr\b|(?i)err != nil\z").is_in(code),
        plain: "",
        equality: "",
        loose: "NotNil NotEmpty NotZero Greater GreaterOrEqual",
        negations: "",
        null_matchers: "",
        literals: "",
        noise: "",
        hidden_inputs: &["t.Name()"],
    },
    steps: &[],
    rules: include_str!("rules/tests.yml"),
    skipped_regions: |source| {
        let mut header = source.lines().take_while(|line| !line.starts_with("package "));
        let tag =
            header.find(|line| line.contains("//go:build ") || line.starts_with("// +build "));
        Vec::from_iter(tag.map(|tag| (0..source.len(), Skip::new(tag, tag.ends_with(" ignore")))))
    },
};

impl Suites for Go {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn test_item<'t>(&self, node: Node<'t>, _: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        if !matches!(node.kind(), "function_declaration" | "method_declaration") {
            return None;
        }
        let mut item = Item::declared(Kind::Helper, node, &[])?;
        let name = text(item.name, source);
        // Examples may repeat each other, and one that names no output is only compiled.
        if let Some(body) = item.body.take_if(|_| name.starts_with("Example"))
            && !text(body, source).to_lowercase().contains("output:")
        {
            item.skipped_by = Some("an example without output");
        }
        let is_test = pattern!(r"\A(Test|Fuzz|Example)([^a-z]|\z)").is_in(name);
        Some(item.test_if(is_test && name != "TestMain"))
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        match node.kind() {
            "call_expression" => Link::of(node, "function", "", &["arguments"]),
            "selector_expression" => Link::of(node, "operand", "field", &[]),
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        let (first, last) = (call.first(), call.last());
        let is_on_tester = call.names.len() == 2 && listed("t tb tt b f", first);
        if is_on_tester && listed("Error Errorf Fatal Fatalf Fail FailNow", last) {
            return Some(Meaning::Fails);
        }
        let asserts = listed("assert require Expect", first) && last != "New"
            || listed("s suite is r a req", first) && listed(METHODS, last);
        (asserts && call.is_chain()).then_some(Meaning::Asserts)
    }
}
