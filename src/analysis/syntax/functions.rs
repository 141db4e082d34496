//! The named functions of a file: where they are, and how much they branch.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::documented::{self, StaleParameter};
use crate::lang::Language;
use crate::lang::api::tree;
use crate::sys::pattern::pattern;
use crate::sys::words;

/// Shorter functions are as easy to write again as to share.
const MIN_COPY_LINES: usize = 8;
/// How far above a function its attributes are read.
const ATTRIBUTE_BYTES: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Function {
    pub name: String,
    /// Its first line, counted from 1.
    pub line: u32,
    pub last_line: u32,
    /// Conditions and loops, without those of named functions inside it. A `match` counts once.
    pub branches: u32,
    /// Equal for functions that belong to no object and differ only in comments and layout.
    pub fingerprint: Option<u64>,
    /// In a Rust test module, or marked as a test outside one.
    pub is_test: bool,
    /// It belongs to no object.
    pub is_free: bool,
    /// Code outside its module may call it by name.
    pub is_public: bool,
    /// Private, and its name is nowhere else in the file.
    pub is_unused_here: bool,
}

impl Function {
    pub fn contains(&self, line: u32) -> bool {
        (self.line..=self.last_line).contains(&line)
    }

    pub fn lines(&self) -> u32 {
        self.last_line - self.line + 1
    }
}

pub(super) struct Functions<'s> {
    language: Language,
    source: &'s str,
    found: Vec<Function>,
    stale: Vec<StaleParameter>,
    /// The functions around the current node, each with the byte at which it ends.
    open: Vec<(usize, usize)>,
    /// The byte at which the latest test module ends.
    tests_end: usize,
}

impl<'s> Functions<'s> {
    pub fn new(language: Language, source: &'s str) -> Self {
        Self {
            language,
            source,
            found: Vec::new(),
            stale: Vec::new(),
            open: Vec::new(),
            tests_end: 0,
        }
    }

    pub fn visit(&mut self, node: Node<'_>, kind: &str, depth: usize) {
        if is_branch(kind) {
            if let Some(around) = self.around(node) {
                self.found[around].branches += 1;
            }
        } else if kind == "mod_item" {
            let name = node.child_by_field_name("name");
            if name.is_some_and(|name| words::names_tests(tree::text(name, self.source))) {
                self.tests_end = self.tests_end.max(node.end_byte());
            }
        } else if let Some((name, definition)) = named(node, kind)
            && let Some(body) = definition.child_by_field_name("body")
        {
            let name = tree::text(name, self.source);
            let head = self.source.get(node.start_byte()..body.start_byte());
            let head = head.unwrap_or_default();
            let is_outermost = self.around(node).is_none();
            let is_free = is_outermost && self.is_free(kind, head, depth);
            let stale = documented::stale(self.language, self.source, node, definition, name);
            self.stale.extend(stale);
            self.open.push((self.found.len(), node.end_byte()));
            self.found.push(Function {
                name: name.to_owned(),
                line: tree::line(node),
                last_line: node.end_position().row as u32 + 1,
                branches: 0,
                is_free,
                is_public: is_outermost && self.is_public(node, name, head),
                is_test: node.start_byte() < self.tests_end || self.is_marked_as_test(node),
                fingerprint: is_free.then(|| fingerprint(tree::text(node, self.source))).flatten(),
                is_unused_here: self.is_private(name, kind, head, depth),
            });
        }
    }

    /// The marks are read from the text above, as a node finds its siblings only by a search from the
    /// root.
    fn is_marked_as_test(&self, node: Node<'_>) -> bool {
        let end = node.start_byte();
        let start = self.source.floor_char_boundary(end.saturating_sub(ATTRIBUTE_BYTES));
        let marks =
            || pattern!(r"#\[(\w+::)*(test|rstest|test_case)\b[^\]]*\](\s*#\[[^\]]*\])*\s*\z");
        self.language == Language::Rust
            && (self.source.get(start..end))
                .is_some_and(|above| above.trim_end().ends_with(']') && marks().is_in(above))
    }

    pub fn finish(mut self) -> (Vec<Function>, Vec<StaleParameter>) {
        let private = self.found.iter().filter(|function| function.is_unused_here);
        let mut uses: HashMap<String, u32> =
            private.map(|function| (function.name.clone(), 0)).collect();
        if !uses.is_empty() {
            for word in words::of(self.source) {
                if let Some(count) = uses.get_mut(word) {
                    *count += 1;
                }
            }
        }
        // In a plain script, every function is a global that a page may call.
        let is_script = self.language.is_javascript() && !is_module(self.source);
        for function in &mut self.found {
            function.is_unused_here &= !is_script && uses.get(&function.name) == Some(&1);
        }
        (self.found, self.stale)
    }

    fn around(&mut self, node: Node<'_>) -> Option<usize> {
        while (self.open.pop_if(|(_, end)| *end <= node.start_byte())).is_some() {}
        self.open.last().map(|(function, _)| *function)
    }

    fn is_free(&self, kind: &str, head: &str, depth: usize) -> bool {
        match self.language {
            Language::Rust | Language::Python => depth == 1,
            Language::Go => kind == "function_declaration",
            Language::Java => head.contains("static "),
            _ => depth <= 3 && matches!(kind, "function_declaration" | "variable_declarator"),
        }
    }

    fn is_public(&self, node: Node<'_>, name: &str, head: &str) -> bool {
        match self.language {
            Language::Rust => head.starts_with("pub fn "),
            Language::Python => !name.starts_with('_'),
            Language::Go => name.starts_with(char::is_uppercase),
            Language::Java => head.contains("public ") && node.kind() == "method_declaration",
            _ => {
                let line_start = node.start_byte() - node.start_position().column;
                self.source.as_bytes()[line_start..].starts_with(b"export ")
                    && !head.contains("default")
            }
        }
    }

    /// Whatever has a decorator or an annotation may be called by a framework.
    fn is_private(&self, name: &str, kind: &str, head: &str, depth: usize) -> bool {
        match self.language {
            // Rust's compiler reports unused functions itself.
            Language::Rust => false,
            Language::Python => depth == 1 && name.starts_with('_') && !name.ends_with('_'),
            Language::Go => {
                kind == "function_declaration"
                    && name.starts_with(char::is_lowercase)
                    && !matches!(name, "main" | "init")
            }
            Language::Java => {
                let serializes = ["read", "write"].iter().any(|verb| name.starts_with(verb));
                kind == "method_declaration" && head.starts_with("private ") && !serializes
            }
            _ => {
                matches!((kind, depth), ("function_declaration", 1) | ("variable_declarator", 2))
                    && !name.starts_with('_')
            }
        }
    }
}

fn is_branch(kind: &str) -> bool {
    matches!(
        kind,
        "if_statement"
            | "if_expression"
            | "elif_clause"
            | "conditional_expression"
            | "ternary_expression"
            | "for_statement"
            | "for_in_statement"
            | "enhanced_for_statement"
            | "for_expression"
            | "while_statement"
            | "while_expression"
            | "do_statement"
            | "loop_expression"
            | "catch_clause"
            | "except_clause"
            | "match_expression"
            | "match_statement"
            | "switch_statement"
            | "switch_expression"
            | "expression_switch_statement"
            | "type_switch_statement"
            | "select_statement"
    )
}

/// The name, and the node that has the parameters and the body.
fn named<'t>(node: Node<'t>, kind: &str) -> Option<(Node<'t>, Node<'t>)> {
    let (name, value) = match kind {
        "function_item"
        | "function_definition"
        | "function_declaration"
        | "generator_function_declaration"
        | "method_declaration"
        | "method_definition"
        | "constructor_declaration" => return Some((node.child_by_field_name("name")?, node)),
        "variable_declarator" => ("name", "value"),
        "assignment_expression" => ("left", "right"),
        "pair" => ("key", "value"),
        _ => return None,
    };
    let value = node.child_by_field_name(value)?;
    matches!(value.kind(), "arrow_function" | "function_expression").then_some(())?;
    let name = node.child_by_field_name(name)?;
    Some((name.child_by_field_name("property").unwrap_or(name), value))
}

fn is_module(source: &str) -> bool {
    let starts = ["import ", "export ", "module.exports"];
    (source.lines()).any(|line| starts.iter().any(|start| line.starts_with(start)))
}

fn fingerprint(code: &str) -> Option<u64> {
    let is_code =
        |line: &&str| !(line.is_empty() || line.starts_with("//") || line.starts_with("# "));
    let mut hasher = DefaultHasher::new();
    let lines = code.lines().map(str::trim).filter(is_code);
    let count = lines.inspect(|line| line.hash(&mut hasher)).count();
    (count >= MIN_COPY_LINES).then(|| hasher.finish())
}

#[cfg(test)]
mod tests {
    use crate::analysis::syntax::code_of;

    #[test]
    fn a_branch_belongs_to_the_nearest_named_function() {
        for (path, source) in [
            ("a.py", "def f():\n  def g():\n    if a: pass\n  for b in c:\n    if b: pass"),
            (
                "a.rs",
                "fn f() {\n  fn g() {\n    if a {} }\n  for b in c {\n    match b { 1 => 1, _ => 2 } } }",
            ),
            (
                "a.ts",
                "app.f = function () {\n  const g = () => {\n    if (a) {} }\n  c.map((b) => { while (b) {\n    if (b) {} } }) }",
            ),
            (
                "A.java",
                "class A { void f() {\n  new B() { void g() {\n    if (a) {} } };\n  for (B b : c) {\n    if (b) {} } } }",
            ),
        ] {
            let code = code_of(path, source);
            let found: Vec<_> = (code.functions.iter())
                .map(|function| {
                    (function.name.as_str(), function.line, function.last_line, function.branches)
                })
                .collect();
            assert_eq!(found, [("f", 1, 5, 2), ("g", 2, 3, 1)], "{path}");
        }
    }
}
