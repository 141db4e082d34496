//! Making one function crash, to see whether a test's result depends on it.

use tree_sitter::Node;

use crate::analysis::Model;
use crate::lang::api::syntax::{Kind, Nodes};
use crate::lang::api::tree;

/// The words with which a planted crash fails.
pub const CRASH_MESSAGE: &str = "selfdex planted this crash";
const MAX_USERS: usize = 3;

/// A file in which one function crashes as soon as it is called.
#[derive(Debug)]
pub struct Crashed {
    /// Its name, or its first line if it has none.
    pub function: String,
    pub text: String,
}

/// The named function that holds a line, and then the callback in it that does. For a constant
/// outside any function, the first few that use it.
pub fn crashes_at(model: &Model, line: u32) -> Vec<Crashed> {
    let (nodes, root) = (model.nodes(), model.tree.root_node());
    let holds = |node: Node<'_>| (tree::line(node)..=last_line(node)).contains(&line);
    let (mut functions, mut constant) = (Vec::new(), None);
    tree::walk(root, |node, depth| {
        functions.extend(Function::at(nodes, node));
        if holds(node) && constant.is_none() {
            constant = nodes.assignment(node).map(|(target, _)| nodes.text(target));
        }
        depth < super::MAX_DEPTH
    });
    functions.retain(|function| !model.is_inline_test(function.node.start_byte()));
    let around = Vec::from_iter(functions.iter().filter(|function| holds(function.node)));
    if let Some(innermost) = around.last() {
        // A callback may never be called, and a function that registers handlers runs at load.
        let named = around.iter().rfind(|function| function.name.is_some());
        // A lambda that is given a name is one function, and is found twice.
        let callback =
            Some(innermost).filter(|_| named.is_none_or(|named| named.body != innermost.body));
        return named.into_iter().chain(callback).map(|found| found.crashed(nodes)).collect();
    }
    let uses = |function: &&Function<'_>| {
        let is_constant = |node: Node<'_>| Some(nodes.text(node)) == constant;
        function.name.is_some() && tree::has(function.body, is_constant)
    };
    functions.iter().filter(uses).take(MAX_USERS).map(|user| user.crashed(nodes)).collect()
}

struct Function<'t> {
    node: Node<'t>,
    name: Option<&'t str>,
    body: Node<'t>,
}

impl<'t> Function<'t> {
    fn at(nodes: Nodes<'t>, node: Node<'t>) -> Option<Self> {
        if let Some(named) = nodes.definition(node) {
            return Some(Self { node, name: Some(named.name), body: named.body });
        }
        let is_anonymous = matches!(nodes.kind(node), Kind::Lambda | Kind::Closure);
        Some(Self { node, name: None, body: nodes.body(node).filter(|_| is_anonymous)? })
    }

    /// A body in braces stays, since a compiler may object to the imports that only it uses.
    fn crashed(&self, nodes: Nodes<'_>) -> Crashed {
        let (source, body) = (nodes.source, self.body);
        let (crash, start, end) = if nodes.text(body).starts_with('{') {
            // A call of another constructor has to come first.
            let first = body.named_child(0).filter(|first| first.kind().contains("constructor"));
            let at = first.map_or(body.start_byte() + 1, |first| first.end_byte());
            (nodes.table.crash_statement, at, at)
        } else {
            (nodes.table.crash_body, body.start_byte(), body.end_byte())
        };
        let first_line = source.lines().nth(self.node.start_position().row).unwrap_or_default();
        Crashed {
            function: self.name.unwrap_or(first_line.trim()).to_owned(),
            text: [&source[..start], &crash.replace("{}", CRASH_MESSAGE), &source[end..]].concat(),
        }
    }
}

fn last_line(node: Node<'_>) -> u32 {
    node.end_position().row as u32 + 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Analysis;

    fn crashed(path: &str, source: &str, line: u32) -> Vec<Crashed> {
        crashes_at(&Analysis::of(path, source).model().unwrap(), line)
    }

    #[test]
    fn a_crash_parses_in_every_language_and_form_of_body() {
        for (path, source) in [
            ("a.py", "def f(x):\n    if x:\n        return 1\n"),
            ("a.js", "function f(x) {\n  return x\n}\n"),
            ("a.ts", "const f = (x: number) =>\n  x + 1;\n"),
            ("a.rs", "fn f(x: u8) -> u8 {\n    x\n}\n"),
            ("a.go", "package a\nfunc f(x int) int { return x }\n"),
            ("A.java", "class A {\n  int f(int x) { return x; }\n}\n"),
            ("a.kt", "fun f(x: Int): Int {\n    return x\n}\n"),
            ("a.kt", "\nfun f(x: Int): Int = x\n"),
            ("a.rb", "def f(x)\n  x\nend\n"),
            ("a.php", "<?php\nfunction f($x) { return $x; }\n"),
            ("A.cs", "class A {\n  int f(int x) { return x; }\n}\n"),
            ("A.cs", "class A {\n  int f(int x) => x;\n}\n"),
            ("a.c", "int f(int x) {\n  return x;\n}\n"),
        ] {
            let [found] = &crashed(path, source, 2)[..] else { panic!("{source}") };
            assert_eq!(found.function, "f", "{source}");
            assert!(found.text.contains(CRASH_MESSAGE), "{}", found.text);
            let model = Analysis::of(path, &found.text).model().unwrap();
            assert!(!model.tree.root_node().has_error(), "{}", found.text);
        }
    }

    #[test]
    fn a_line_belongs_to_its_named_function_or_else_to_a_handler() {
        let source = "function f(a) {\n  return a.map(x => x + 1)\n}\napp.get('/a', (req, res) => {\n  res.end()\n})\n";
        let [named, callback] = &crashed("a.js", source, 2)[..] else { panic!() };
        assert_eq!(named.function, "f");
        assert!(callback.text.contains("x => { throw"), "{}", callback.text);
        assert_eq!(crashed("a.js", source, 5)[0].function, "app.get('/a', (req, res) => {");
    }

    #[test]
    fn a_constant_is_reached_through_the_functions_that_use_it() {
        let source = "import re\nWORD = re.compile('a')\ndef f(): return 1\ndef g(x): return WORD.match(x)\n";
        let users =
            Vec::from_iter(crashed("a.py", source, 2).into_iter().map(|user| user.function));
        assert_eq!(users, ["g"]);
        assert!(crashed("a.py", source, 1).is_empty());
    }
}
