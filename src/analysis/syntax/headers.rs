//! Whether a file declares what a signature promises, whatever its layout and comments.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::MAX_DEPTH;
use crate::lang::Language;
use crate::lang::api::tree;

const DECLARATIONS: [&str; 5] =
    ["_item", "_declaration", "_definition", "_signature", "method_elem"];
/// Declarations whose body is part of what they declare.
const TYPES: [&str; 3] = ["struct_", "enum_", "interface_"];
/// Words after which a header says no more about what callers pass and get.
const CLAUSES: [&str; 7] = ["where", "throws", "extends", "implements", "=", "{", ":"];
/// A declaration may add these and still be used as it was promised.
const HARMLESS: [&str; 15] = [
    "pub",
    "export",
    "public",
    "protected",
    "static",
    "final",
    "abstract",
    "synchronized",
    "const",
    "override",
    "readonly",
    "function",
    "def",
    "fn",
    "func",
];

/// The words of each declaration in a file, up to its body.
pub struct Headers(Vec<Vec<String>>);

impl Headers {
    pub fn parse(language: Language, source: &str) -> Option<Self> {
        let (tree, mut headers) = (language.parse(source)?, Vec::new());
        tree::walk(tree.root_node(), |node, depth| {
            if DECLARATIONS.iter().any(|ending| node.kind().ends_with(ending)) {
                headers.push(header(node, source));
            }
            depth < MAX_DEPTH
        });
        Some(Self(headers))
    }

    pub fn declare(&self, signature: &str) -> bool {
        static NO_BODY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"([\s;:{…]|\{\s*(\.\.\.|…)?\s*\}|\.\.\.)+$").expect("a valid pattern")
        });
        let promised = words([&*NO_BODY.replace(signature, "")]);
        !promised.is_empty() && self.0.iter().any(|header| keeps(header, &promised))
    }
}

fn keeps(header: &[String], promised: &[String]) -> bool {
    let has = |word: &str| promised.iter().any(|promise| promise == word);
    let may_be_added = |at: usize| match header[at].as_str() {
        "async" => has("Promise"),
        // Of a parameter's binding, and not of a reference.
        "mut" => {
            header.get(at + 2).is_some_and(|token| token == ":")
                || header[..at].ends_with(&["(".to_owned()])
        }

        word => HARMLESS.contains(&word),
    };
    let mut at = 0;
    for word in promised {
        while at < header.len() && header[at] != *word && may_be_added(at) {
            at += 1;
        }
        if header.get(at) != Some(word) {
            return false;
        }
        at += 1;
    }
    let is_only_a_name = promised
        .iter()
        .all(|word| word.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_'));
    let has_no_return_type = promised.ends_with(&[")".to_owned()]) && !has("->");
    is_only_a_name
        || has_no_return_type
        || header.get(at).is_none_or(|next| CLAUSES.contains(&next.as_str()))
}

fn header(declaration: Node<'_>, source: &str) -> Vec<String> {
    let is_type = TYPES.iter().any(|start| declaration.kind().starts_with(start));
    let export = declaration.parent().filter(|parent| parent.kind() == "export_statement");
    let (mut leaves, mut at_body) = (Vec::new(), false);
    let mut bodies: Vec<usize> = Vec::new();
    tree::walk(export.unwrap_or(declaration), |node, _| {
        at_body |= bodies.contains(&node.id());
        bodies.extend(node.child_by_field_name("body").filter(|_| !is_type).map(|body| body.id()));
        let is_remark = node.is_extra()
            || matches!(
                node.kind(),
                "attribute_item" | "annotation" | "marker_annotation" | "decorator"
            );
        let is_leaf = node.child_count() == 0 || node.kind().contains("string");
        let counts = !at_body && !is_remark;
        if counts && is_leaf {
            leaves.push(tree::text(node, source));
        }
        counts && !is_leaf
    });
    words(leaves)
}

/// Without separators, which are often optional, and with one kind of quote.
fn words<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\w+|->|::|[^\s,;]").expect("a valid pattern"));
    let found = pieces.into_iter().flat_map(|piece| WORD.find_iter(piece));
    found.map(|word| word.as_str().replace('\'', "\"")).collect()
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
                "export async function a(): Promise<void> {}",
                "export function a(): Promise<void>",
                true,
            ),
            ("a.py", "async def get(key): pass", "def get(key)", false),
            ("a.ts", "export default function a() {}", "export function a()", false),
            (
                "a.ts",
                "export interface User {\n  name: string\n  id: number\n}",
                "export interface User { name: string; id: number }",
                true,
            ),
            (
                "a.ts",
                "export interface User { name: number }",
                "export interface User { name: string }",
                false,
            ),
            (
                "a.rs",
                "pub struct Token { #[serde(skip)] pub id: u8, }",
                "pub struct Token { id: u8 }",
                true,
            ),
            (
                "a.rs",
                "pub const fn get(mut a: u8) -> u8 { a }",
                "pub fn get(a: u8) -> u8 { ... }",
                true,
            ),
            ("a.rs", "fn get(&mut self) {}", "fn get(&self)", false),
            ("a.py", "class Cart(Base): pass", "class Cart", true),
            (
                "A.java",
                "class A { public static int size(final String k) { return 0; } }",
                "public int size(String k);",
                true,
            ),
            (
                "a.ts",
                "export function issue(\n  user: string, // who\n): string { return user }",
                issue,
                true,
            ),
            ("a.ts", "function issue(user: string): string { return user }", issue, false),
            ("a.ts", "export function issue(user: string): string[] { return [] }", issue, false),
            ("a.ts", "export function issue(user: number): string { return '' }", issue, false),
            ("a.ts", &format!("// {issue}\nconst a = `{issue}`;"), issue, false),
            (
                "a.ts",
                "export const add = (a: number): number => a;",
                "export const add = (a: number): number",
                true,
            ),
            ("a.ts", "class A { get(key: string): void {} }", "get(key: string): void", true),
            ("a.ts", "export interface User { name: string }", "export interface User", true),
            ("a.js", "const a = issue(user); function b() { issue(user) }", "issue(user)", false),
            (
                "a.py",
                "class A:\n    def get(self, key='a') -> int:\n        pass",
                "def get(self, key=\"a\"):",
                true,
            ),
            ("a.py", "def f():\n    '''def get(key)'''\n    get(key)", "def get(key)", false),
            ("a.py", "def get(key, default): pass", "def get(key)", false),
            (
                "a.rs",
                "impl A { pub fn get<T>(&self) -> T where T: Default { T::default() } }",
                "fn get<T>(&self) -> T",
                true,
            ),
            ("a.rs", "fn get() -> Option<u8> { None }", "pub fn get() -> Option<u8>", false),
            ("a.rs", "pub struct Token { id: u8 }", "pub struct Token", true),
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
            assert_eq!(headers.declare(signature), expected, "{signature} in {source}");
        }
    }
}
