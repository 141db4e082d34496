//! The simple commands in a shell script.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use tree_sitter::{Node, Parser};

use crate::analysis::workflow::UNKNOWN;
use crate::sys::path;
use crate::sys::text::shell_word;

const MAX_DEPTH: usize = 128;
const MAX_VALUE_BYTES: usize = 256;
const MAX_SCRIPT_BYTES: usize = 64 << 10;
/// The variables that change what a check finds. No other is carried over from CI.
const CARRIED: [&str; 9] = [
    "CGO_ENABLED",
    "DJANGO_SETTINGS_MODULE",
    "GOARCH",
    "GOOS",
    "MYPYPATH",
    "NODE_ENV",
    "NODE_OPTIONS",
    "PYTHONPATH",
    "RUSTFLAGS",
];

/// One program with its arguments.
#[derive(Debug, Clone, Default)]
pub struct Call {
    pub dir: String,
    pub env: Vec<(String, String)>,
    pub words: Vec<String>,
    /// Whether every word is known, and the script fails when this call does.
    pub is_plain: bool,
    /// Whether what started it goes on with other scripts when one fails, as `make -k` does.
    pub keeps_going: bool,
    /// Whether the shell was left to expand a `*`.
    pub has_glob: bool,
    /// The name of the script or target that holds it.
    pub label: String,
}

impl Call {
    /// The calls of a script that starts with this one's folder, variables and label.
    pub fn script(&self, text: &str) -> Vec<Self> {
        let text = text.replace("\r\n", "\n");
        let mut parser = Parser::new();
        let is_ready = text.len() <= MAX_SCRIPT_BYTES
            && parser.set_language(&tree_sitter_bash::LANGUAGE.into()).is_ok();
        let Some(tree) = is_ready.then(|| parser.parse(&text, None)).flatten() else {
            return Vec::new();
        };
        let shell = Self { words: Vec::new(), has_glob: false, ..self.clone() };
        let mut reader =
            Reader { text: &text, shell, variables: HashMap::new(), calls: Vec::new() };
        reader.statement(tree.root_node(), true, 0);
        reader.calls
    }

    pub fn set(&mut self, name: &str, value: &str) {
        if CARRIED.contains(&name) {
            self.env.retain(|(known, _)| known != name);
            if !is_unknown(value) {
                self.env.push((name.into(), value.into()));
            }
        }
    }

    /// The program's name, without its folder.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| path::name(word))
    }

    pub fn args(&self) -> Vec<&str> {
        self.words.iter().skip(1).map(String::as_str).collect()
    }

    pub fn has(&self, flags: &[&str]) -> bool {
        let mut names = self.words.iter().skip(1).filter_map(|word| word.split('=').next());
        names.any(|name| flags.contains(&name))
    }

    /// The values of an option, whether they follow a space or a `=`.
    pub fn values(&self, flags: &[&str]) -> Vec<&str> {
        let value = |(at, word): (usize, _)| match str::split_once(word, '=') {
            Some((flag, value)) => flags.contains(&flag).then_some(value),
            None if flags.contains(&word) => self.words.get(at + 1).map(String::as_str),
            None => None,
        };
        self.words.iter().map(String::as_str).enumerate().filter_map(value).collect()
    }

    pub fn with_words(&self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), ..self.clone() }
    }

    /// Its variables, then `launcher`, then its words, as a command for the shell.
    pub fn command(&self, launcher: &str) -> String {
        let is_bare = |word: &str| {
            let is_safe = |c: char| {
                c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c) || (c == '*' && self.has_glob)
            };
            !word.is_empty() && word.chars().all(is_safe)
        };
        let quoted = |word: &str| if is_bare(word) { word.into() } else { shell_word(word).into() };
        let env = self.env.iter().map(|(name, value)| format!("{name}={}", shell_word(value)));
        let launcher = (!launcher.is_empty()).then(|| launcher.to_owned());
        let words = self.words.iter().map(|word| quoted(word));
        env.chain(launcher).chain(words).collect::<Vec<String>>().join(" ")
    }
}

pub fn is_unknown(word: &str) -> bool {
    word.contains(['$', '`', '\n']) || word.contains(UNKNOWN)
}

struct Reader<'a> {
    text: &'a str,
    /// The folder and variables that the next call gets.
    shell: Call,
    /// The plain values that the script has set outside any condition.
    variables: HashMap<String, String>,
    calls: Vec<Call>,
}

impl Reader<'_> {
    fn statement(&mut self, node: Node<'_>, is_plain: bool, depth: usize) {
        if depth > MAX_DEPTH {
            return;
        }
        let children: Vec<Node<'_>> = node.children(&mut node.walk()).collect();
        let is_plain = match node.kind() {
            "command" => {
                self.command(node, is_plain);
                false
            }
            "variable_assignment" if node.parent().is_some_and(|up| up.kind() != "command") => {
                let (name, value) = self.assignment(node);
                self.shell.set(&name, &value);
                let is_simple = value.len() <= MAX_VALUE_BYTES
                    && value.chars().all(|c| c.is_alphanumeric() || " -_./=,".contains(c));
                match (is_plain, is_simple) {
                    (true, true) => drop(self.variables.insert(name, value)),
                    (true, false) => drop(self.variables.remove(&name)),
                    (false, _) => {}
                }
                false
            }
            "list" => is_plain && children.iter().all(|child| child.kind() != "||"),
            "program"
            | "subshell"
            | "declaration_command"
            | "compound_statement"
            | "redirected_statement" => is_plain,
            "function_definition" | "heredoc_body" => return,
            _ => false,
        };
        let outer =
            matches!(node.kind(), "subshell" | "command_substitution").then(|| self.shell.clone());
        for child in children {
            self.statement(child, is_plain, depth + 1);
        }
        if let Some(outer) = outer {
            self.shell = outer;
        }
    }

    fn command(&mut self, node: Node<'_>, is_plain: bool) {
        let mut call = self.shell.clone();
        call.is_plain &= is_plain && !node.has_error();
        for child in node.named_children(&mut node.walk()) {
            match child.kind() {
                "variable_assignment" => {
                    let (name, value) = self.assignment(child);
                    call.set(&name, &value);
                }
                "file_redirect" | "herestring_redirect" | "comment" => {}
                kind => {
                    let written = &self.expanded(self.source(child));
                    let has_braces = written.contains('{') && !written.contains(['"', '\'']);
                    call.is_plain &=
                        !is_unknown(written) && !has_braces && kind != "process_substitution";
                    call.has_glob |= written.contains('*') && !written.contains(['"', '\'']);
                    match shlex::split(written).filter(|_| !is_unknown(written)) {
                        Some(words) => call.words.extend(words),
                        None => call.words.push(unquoted(written)),
                    }
                }
            }
        }
        match (call.program(), &call.args()[..]) {
            ("cd" | "pushd", [to]) => match path::resolve(&call.dir, to) {
                Some(dir) if !is_unknown(to) => self.shell.dir = dir,
                _ => self.shell.is_plain = false,
            },
            ("popd", _) => self.shell.is_plain = false,
            _ => self.calls.push(call),
        }
    }

    fn expanded(&self, word: &str) -> String {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\$\{([A-Za-z0-9_]+)\}|\$([A-Za-z0-9_]+)").expect("the pattern is valid")
        });
        let value_of = |found: &Captures<'_>| {
            let (written, [name]) = found.extract();
            let value = self.variables.get(name).filter(|_| !word.contains('\''));
            value.map_or(written, String::as_str).to_owned()
        };
        VARIABLE.replace_all(word, value_of).into_owned()
    }

    fn assignment(&self, node: Node<'_>) -> (String, String) {
        let (name, value) = self.source(node).split_once('=').unwrap_or_default();
        (name.into(), unquoted(value))
    }

    fn source(&self, node: Node<'_>) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

fn unquoted(written: &str) -> String {
    match shlex::split(written).as_deref() {
        Some([word]) => word.clone(),
        _ => written.to_owned(),
    }
}
