//! Telling tests, groups of tests and helpers from other code, and reading the marks on them.

use tree_sitter::Node;

use super::Skip;
use super::call::Call;
use super::word::excerpt;
use crate::lang::Language;
use crate::lang::api::tree::{children, text};
use crate::sys::words;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Test,
    /// A module, a class or a `describe` block.
    Group,
    /// A Python class that no runner collects.
    PlainClass,
    Helper,
}

pub struct Item<'t> {
    pub kind: Kind,
    pub name: Node<'t>,
    /// What is left to read.
    pub body: Vec<Node<'t>>,
    /// Attributes, decorators and annotations; in JavaScript, the arguments of `.each`.
    pub marks: Vec<Node<'t>>,
    pub skips: Vec<Skip>,
    pub is_focused: bool,
}

impl<'t> Item<'t> {
    /// `marks` are the attributes or decorators that stand before `node`.
    pub fn of(
        language: Language,
        node: Node<'t>,
        marks: &[Node<'t>],
        source: &str,
    ) -> Option<Self> {
        if language.is_javascript() {
            return javascript(node, source);
        }
        let mut marks = marks.to_vec();
        if node.kind() == "macro_invocation" {
            // `proptest! { … }`, and a project's own `my_test!(name, …)`.
            let [callee, tokens] = children(node)[..] else {
                return None;
            };
            let name = children(tokens).into_iter().find(|child| child.kind() == "identifier")?;
            let is_test = words::names_tests(text(callee, source));
            return is_test.then(|| Self::marked(Kind::Test, name, tokens, marks, source));
        }
        let is_group = match node.kind() {
            "mod_item" | "class_definition" | "class_declaration" => true,
            "function_item"
            | "function_definition"
            | "function_declaration"
            | "method_declaration" => false,
            _ => return None,
        };
        let (name, body) = (node.child_by_field_name("name")?, node.child_by_field_name("body")?);
        let modifiers = node.child(0).filter(|child| child.kind() == "modifiers");
        marks.extend(modifiers.into_iter().flat_map(children));
        let called = text(name, source);
        let is_marked =
            |is: fn(&str) -> bool| marks.iter().any(|mark| is(mark_name(text(*mark, source))));
        let is_test = match language {
            Language::Rust => is_marked(|name| {
                name.ends_with("test") || name == "test_case" || name == "quickcheck"
            }),
            Language::Python => called.starts_with("test") && !is_marked(|name| name == "fixture"),
            Language::Go => ["Test", "Fuzz", "Example"].iter().any(|start| {
                called
                    .strip_prefix(start)
                    .is_some_and(|rest| !rest.starts_with(char::is_lowercase) && rest != "Main")
            }),
            _ => {
                let modifiers = modifiers.map_or("", |node| text(node, source));
                let is_junit_3 = called.starts_with("test")
                    && modifiers.contains("public")
                    && marks.is_empty()
                    && !source.contains("org.junit");
                (is_junit_3
                    || is_marked(|name| {
                        name.ends_with("Test") || matches!(name, "TestFactory" | "TestTemplate")
                    }))
                    && !modifiers
                        .split_whitespace()
                        .any(|word| word == "private" || word == "static")
            }
        };
        let is_plain = node.kind() == "class_definition"
            && !called.starts_with("Test")
            && node.child_by_field_name("superclasses").is_none();
        let kind = match (is_group, is_test) {
            (true, _) if is_plain && !called.contains("Mixin") && !called.contains("Test") => {
                Kind::PlainClass
            }
            (true, _) => Kind::Group,
            (false, true) => Kind::Test,
            (false, false) => Kind::Helper,
        };
        let mut item = Self::marked(kind, name, body, marks, source);
        // Go only compiles an example that names no output.
        if language == Language::Go
            && called.starts_with("Example")
            && !text(body, source).to_lowercase().contains("output:")
        {
            item.skips.push(Skip { text: "an example without output".to_owned(), always: true });
        }
        Some(item)
    }

    fn marked(
        kind: Kind,
        name: Node<'t>,
        body: Node<'t>,
        marks: Vec<Node<'t>>,
        source: &str,
    ) -> Self {
        Self {
            kind,
            name,
            body: vec![body],
            skips: marks.iter().filter_map(|mark| skip_of(text(*mark, source))).collect(),
            marks,
            is_focused: false,
        }
    }

    /// The rows of the tables that its marks hold.
    pub fn cases(&self, source: &str) -> Vec<Node<'t>> {
        let rows = |mark: &Node<'t>| {
            let table = match mark_name(text(*mark, source)) {
                "case" | "test_case" => return vec![*mark],
                "parametrize" => (mark.named_child(0)).and_then(|call| {
                    children(call.child_by_field_name("arguments")?).get(1).copied()
                }),
                "CsvSource" | "ValueSource" => (mark.child_by_field_name("arguments"))
                    .and_then(|list| list.named_child(0))
                    .map(|first| first.child_by_field_name("value").unwrap_or(first)),
                _ if mark.kind() == "arguments" => mark.named_child(0),
                _ => None,
            };
            let is_list = |table: &Node<'_>| {
                matches!(
                    table.kind(),
                    "list" | "tuple" | "array" | "element_value_array_initializer"
                )
            };
            table.filter(is_list).map(children).unwrap_or_default()
        };
        self.marks.iter().flat_map(rows).collect()
    }
}

/// `skipif` for `@pytest.mark.skipif(…)`, `test` for `#[tokio::test]`.
fn mark_name(mark: &str) -> &str {
    let path = mark.split(['(', '=', ']']).next().unwrap_or_default();
    let name = path.rsplit(['.', ':', '@', '[']).next().unwrap_or_default();
    if path.contains("[case::") { "case" } else { name.trim() }
}

pub fn is_cfg_test(mark: &str) -> bool {
    mark_name(mark) == "cfg"
        && words::of(mark).any(|word| word == "test")
        && !mark.contains("not(test")
}

pub fn skip_of(mark: &str) -> Option<Skip> {
    let compact: String = mark.split_whitespace().collect();
    let always = match mark_name(mark) {
        "ignore" | "skip" | "expectedFailure" | "Disabled" | "Ignore" => true,
        "cfg" if compact.ends_with("[cfg(test)]") => return None,
        "cfg" => {
            ["any()", "false", "FALSE", "not(test)"].iter().any(|never| compact.contains(never))
        }
        "cfg_attr" if compact.contains(",ignore") => false,
        "skipif" | "skipIf" | "skipUnless" | "xfail" | "should_panic" => false,
        "Test" if compact.contains("enabled=false") => true,
        "Test" if compact.contains("expected=") => false,
        name if name.starts_with("Disabled") || name.starts_with("Enabled") => false,
        _ if compact.contains("mark.skip") || compact.contains("mark.xfail") => false,
        _ => return None,
    };
    Some(Skip { text: excerpt(mark), always })
}

fn javascript<'t>(node: Node<'t>, source: &str) -> Option<Item<'t>> {
    let value = node.child_by_field_name("value");
    let function = match node.kind() {
        "call_expression" => return javascript_call(node, source),
        "function_declaration" => node,
        "variable_declarator" => value
            .filter(|value| matches!(value.kind(), "arrow_function" | "function_expression"))?,
        _ => return None,
    };
    let (name, body) = (node.child_by_field_name("name")?, function.child_by_field_name("body")?);
    Some(Item::marked(Kind::Helper, name, body, Vec::new(), source))
}

/// `it("title", …)`, `describe.skip("title", …)`, `test.each(rows)("title", …)` and the like.
fn javascript_call<'t>(node: Node<'t>, source: &str) -> Option<Item<'t>> {
    const MODIFIERS: &str = "describe only skip todo fixme fails failing skipIf runIf each for concurrent sequential serial parallel test";
    let call = Call::of(node, source)?;
    let kind = match call.root() {
        "describe" | "xdescribe" | "fdescribe" | "context" | "suite" => Kind::Group,
        "test" if call.has(&["describe"]) => Kind::Group,
        "it" | "test" | "xit" | "xtest" | "fit" | "specify" => Kind::Test,
        "Deno" | "QUnit" if call.has(&["test"]) => Kind::Test,
        _ => return None,
    };
    let arguments = children(node.child_by_field_name("arguments")?);
    let (name, body) = arguments.split_first()?;
    let is_titled = matches!(name.kind(), "string" | "template_string");
    let is_modified =
        call.names[1..].iter().all(|name| MODIFIERS.split(' ').any(|word| word == *name));
    // Playwright's `test.skip(condition, "why")` is a statement about the test that holds it.
    let has_code = body.iter().any(|argument| !argument.kind().contains("string"));
    if !is_modified || !(has_code || (is_titled && kind == Kind::Test)) {
        return None;
    }
    let options =
        body.iter().filter(|node| node.kind() == "object").flat_map(|node| children(*node));
    let options = Vec::from_iter(options.map(|pair| text(pair, source).replace(' ', "")));
    let option = |key: &str| {
        options.iter().find(|option| option.starts_with(key) && !option.ends_with(":false"))
    };
    let callee = excerpt(text(node.child_by_field_name("function")?, source));
    let always = call.root().starts_with('x')
        || call.has(&["skip", "todo", "fixme", "fails", "failing"])
        || !has_code;
    let by_name =
        (always || call.has(&["skipIf", "runIf"])).then_some(Skip { text: callee, always });
    let by_option = (option("skip").or(option("todo")))
        .map(|option| Skip { text: excerpt(option), always: option.ends_with(":true") });
    Some(Item {
        kind,
        name: *name,
        body: body.to_vec(),
        marks: if call.has(&["each", "for"]) { call.parts[1..].to_vec() } else { Vec::new() },
        skips: by_name.into_iter().chain(by_option).collect(),
        is_focused: matches!(call.root(), "fit" | "fdescribe")
            || call.has(&["only"])
            || option("only").is_some(),
    })
}
