//! Whether a file declares what a signature promises, whatever its layout and comments.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::{Language, MAX_DEPTH, tree};

const DECLARATIONS: [&str; 5] = [
    "_item",
    "_declaration",
    "_definition",
    "_signature",
    "method_elem",
];
/// Words after which a header says no more about what callers pass and get.
const CLAUSES: [&str; 10] = [
    "where",
    "throws",
    "extends",
    "implements",
    "struct",
    "interface",
    "=",
    ";",
    "{",
    ":",
];

/// The words of each declaration in a file, up to its body.
pub struct Headers(Vec<Vec<String>>);

impl Headers {
    pub fn parse(language: Language, source: &str) -> Option<Self> {
        let (tree, mut headers) = (language.parse(source)?, Vec::new());
        tree::walk(tree.root_node(), |node, depth| {
            if DECLARATIONS
                .iter()
                .any(|ending| node.kind().ends_with(ending))
            {
                let export = node.parent().filter(|it| it.kind() == "export_statement");
                headers.push(header(export.unwrap_or(node), source));
            }
            depth < MAX_DEPTH
        });
        Some(Self(headers))
    }

    /// The declaration may have more modifiers, and a return type where none was promised.
    pub fn declare(&self, signature: &str) -> bool {
        let promised = words([signature.trim().trim_end_matches([';', ':', '{'])]);
        let ends_well = |rest: &[String]| {
            rest.first()
                .is_none_or(|next| CLAUSES.contains(&next.as_str()))
                || (promised.last().is_some_and(|last| last == ")")
                    && !promised.contains(&"->".to_owned()))
        };
        self.0.iter().any(|header| {
            let mut depth = 0_usize;
            // Within brackets are parameters, and after `=` is a value: neither is the declaration.
            let outside = (0..header.len()).filter(|&at| {
                let was_outside = depth == 0;
                match header[at].as_str() {
                    "(" => depth += 1,
                    ")" => depth = depth.saturating_sub(1),
                    _ => {}
                }
                was_outside
            });
            let mut starts = outside.take_while(|&at| header[at] != "=");
            !promised.is_empty()
                && starts.any(|at| {
                    header[at..]
                        .strip_prefix(&promised[..])
                        .is_some_and(ends_well)
                })
        })
    }
}

fn header(declaration: Node<'_>, source: &str) -> Vec<String> {
    let (mut leaves, mut at_body) = (Vec::new(), false);
    let mut bodies: Vec<usize> = Vec::new();
    tree::walk(declaration, |node, _| {
        at_body |= bodies.contains(&node.id());
        bodies.extend(node.child_by_field_name("body").map(|body| body.id()));
        let is_leaf = node.child_count() == 0 || node.kind().contains("string");
        let counts = !at_body && !node.is_extra();
        if counts && is_leaf {
            leaves.push(tree::text(node, source));
        }
        counts && !is_leaf
    });
    words(leaves)
}

/// Without trailing commas, and with one kind of quote.
fn words<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\w+|->|\S").expect("a valid pattern"));
    let mut words: Vec<String> = Vec::new();
    for word in pieces.into_iter().flat_map(|piece| WORD.find_iter(piece)) {
        if matches!(word.as_str(), ")" | "]" | ">" | "}") {
            words.pop_if(|last| last == "," || last == ";");
        }
        words.push(word.as_str().replace('\'', "\""));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_is_found_only_as_a_declaration() {
        let issue = "export function issue(user: string): string";
        for (file, source, signature, expected) in [
            (
                "a.ts",
                "export function issue(\n  user: string, // who\n): string { return user }",
                issue,
                true,
            ),
            (
                "a.ts",
                "function issue(user: string): string { return user }",
                issue,
                false,
            ),
            (
                "a.ts",
                "export function issue(user: string): string[] { return [] }",
                issue,
                false,
            ),
            (
                "a.ts",
                "export function issue(user: number): string { return '' }",
                issue,
                false,
            ),
            (
                "a.ts",
                &format!("// {issue}\nconst a = `{issue}`;"),
                issue,
                false,
            ),
            (
                "a.ts",
                "export const add = (a: number): number => a;",
                "export const add = (a: number): number",
                true,
            ),
            (
                "a.ts",
                "class A { get(key: string): void {} }",
                "get(key: string): void",
                true,
            ),
            (
                "a.ts",
                "export interface User { name: string }",
                "export interface User",
                true,
            ),
            (
                "a.js",
                "const a = issue(user); function b() { issue(user) }",
                "issue(user)",
                false,
            ),
            (
                "a.py",
                "class A:\n    async def get(self, key='a') -> int:\n        pass",
                "def get(self, key=\"a\"):",
                true,
            ),
            (
                "a.py",
                "def f():\n    '''def get(key)'''\n    get(key)",
                "def get(key)",
                false,
            ),
            ("a.py", "def get(key, default): pass", "def get(key)", false),
            (
                "a.rs",
                "impl A { pub fn get<T>(&self) -> T where T: Default { T::default() } }",
                "fn get<T>(&self) -> T",
                true,
            ),
            (
                "a.rs",
                "fn get() -> Option<u8> { None }",
                "pub fn get() -> Option<u8>",
                false,
            ),
            (
                "a.rs",
                "pub struct Token { id: u8 }",
                "pub struct Token",
                true,
            ),
            ("a.rs", "pub struct TokenId;", "pub struct Token", false),
            (
                "a.go",
                "package a\nfunc (s *S) Get(k string) (int, error) { return 0, nil }",
                "func (s *S) Get(k string) (int, error)",
                true,
            ),
            (
                "a.go",
                "package a\nfunc Get(k string) int { return 0 }",
                "func Get(k string) error",
                false,
            ),
            (
                "A.java",
                "class A { @Deprecated(since = \"1\") public int get(String k) throws E { return 0; } }",
                "public int get(String k)",
                true,
            ),
        ] {
            let headers = Headers::parse(Language::of(file).unwrap(), source).unwrap();
            assert_eq!(
                headers.declare(signature),
                expected,
                "{signature} in {source}"
            );
        }
    }
}
