//! How each language spells a test.

use tree_sitter::Node;

use crate::lang::Language;
use crate::lang::api::tree::{children, line, text};

pub struct TestCase<'t> {
    pub name: String,
    pub line: u32,
    /// All else that decides what it tests: attributes, decorators, parameters, options.
    pub header: Vec<Node<'t>>,
    pub body: Node<'t>,
}

/// The tests that are direct children of a module, class or block.
pub fn in_scope<'t>(
    language: Language,
    scope: Node<'t>,
    kind: &str,
    source: &str,
) -> Vec<TestCase<'t>> {
    use Language::{Go, Java, JavaScript, Python, Rust, Tsx, TypeScript};
    let read = match (language, kind) {
        (Rust, "source_file" | "declaration_list") => return rust(scope, source),
        (Python, "module" | "block") => python,
        (JavaScript | TypeScript | Tsx, "program" | "statement_block") => javascript,
        (Go, "source_file") => go,
        (Java, "class_body") => java,
        _ => return Vec::new(),
    };
    let items = children(scope).into_iter();
    items.filter_map(|item| read(item, source)).collect()
}

/// The items of a Rust module, each with the attributes above it.
pub fn rust_items(scope: Node<'_>) -> Vec<(Vec<Node<'_>>, Node<'_>)> {
    (children(scope).split_inclusive(|node| node.kind() != "attribute_item"))
        .filter_map(|run| run.split_last())
        .map(|(item, attributes)| (attributes.to_vec(), *item))
        .collect()
}

fn rust<'t>(scope: Node<'t>, source: &str) -> Vec<TestCase<'t>> {
    let marks_test = |attribute: &Node<'_>| {
        let path = text(*attribute, source).split(['(', ']']).next();
        path.is_some_and(|path| path.ends_with("test") || path.ends_with("test_case"))
    };
    (rust_items(scope).into_iter())
        .filter(|(attributes, item)| {
            item.kind() == "function_item" && attributes.iter().any(marks_test)
        })
        .filter_map(|(attributes, item)| function(item, attributes, source))
        .collect()
}

fn python<'t>(item: Node<'t>, source: &str) -> Option<TestCase<'t>> {
    let (definition, decorators) = match item.kind() {
        "function_definition" => (item, Vec::new()),
        "decorated_definition" => {
            let mut parts = children(item);
            (parts.pop()?, parts)
        }
        _ => return None,
    };
    function(definition, decorators, source).filter(|test| test.name.starts_with("test"))
}

fn go<'t>(item: Node<'t>, source: &str) -> Option<TestCase<'t>> {
    function(item, Vec::new(), source).filter(|test| test.name.starts_with("Test"))
}

fn java<'t>(item: Node<'t>, source: &str) -> Option<TestCase<'t>> {
    let test =
        function(item, Vec::new(), source).filter(|_| item.kind() == "method_declaration")?;
    let modifiers = text(*test.header.first()?, source);
    let is_test = modifiers.contains("@Test") || modifiers.contains("@ParameterizedTest");
    // A bare `@MethodSource` takes its cases from the method of the test's own name.
    let named_source = (modifiers.split_whitespace()).any(|word| word == "@MethodSource");
    (is_test && !named_source).then_some(test)
}

fn function<'t>(item: Node<'t>, mut header: Vec<Node<'t>>, source: &str) -> Option<TestCase<'t>> {
    let name = item.child_by_field_name("name")?;
    let body = item.child_by_field_name("body")?;
    header.extend((children(item).into_iter()).filter(|part| ![name, body].contains(part)));
    Some(TestCase { name: text(name, source).to_owned(), line: line(name), header, body })
}

/// `it("title", callback, timeout)`, and variants such as `test.each(cases)("title", callback)`.
fn javascript<'t>(item: Node<'t>, source: &str) -> Option<TestCase<'t>> {
    let call = (item.named_child(0)).filter(|call| call.kind() == "call_expression")?;
    let callee = call.child_by_field_name("function")?;
    let mut names = text(callee, source).split(['.', '(', '`']);
    if !matches!(names.next()?, "it" | "xit" | "test")
        || matches!(names.next(), Some("describe" | "step"))
    {
        return None;
    }
    let arguments = children(call.child_by_field_name("arguments")?);
    let (title, rest) = arguments.split_first()?;
    let is_function =
        |node: &&Node<'_>| matches!(node.kind(), "arrow_function" | "function_expression");
    let callback = rest.iter().find(is_function)?;
    let body = callback.child_by_field_name("body")?;
    let header = (rest.iter().copied().chain(children(*callback)).chain([callee]))
        .filter(|part| ![*callback, body].contains(part))
        .collect();
    Some(TestCase {
        name: text(*title, source).trim_matches(['"', '\'', '`']).to_owned(),
        line: line(call),
        header,
        body,
    })
}
