//! The built-in rules. Each is kept narrow, so that a hit can be trusted.

use std::ops::Range;
use std::path::Path;

use tree_sitter::Node;

use super::strings::{self, Call, Interpolation, StringParts, Strings};
use crate::contract::Severity;
use crate::lang::api::tree::{self, children, text};
use crate::lang::{Class, Language};
use crate::sys::pattern::pattern;
use crate::sys::{Lines, path, words};

/// Code that is nested deeper than this is not searched.
const MAX_DEPTH: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BuiltIn {
    Sql,
    Shell,
    Html,
    Tls,
    Debugger,
}

impl BuiltIn {
    pub fn id(self) -> &'static str {
        match self {
            Self::Sql => "sql-from-strings",
            Self::Shell => "shell-from-strings",
            Self::Html => "unescaped-html",
            Self::Tls => "tls-off",
            Self::Debugger => "debugger",
        }
    }

    /// The title, why it matters, and what to do.
    pub fn words(self) -> [&'static str; 3] {
        match self {
            Self::Sql => [
                "A value is spliced into SQL",
                "Whoever controls the value controls the query.",
                "Pass it as a bound parameter.",
            ],
            Self::Shell => [
                "A value is spliced into a shell command",
                "A space, quote or `;` in the value changes what is run.",
                "Run the program with a list of arguments and no shell, or quote the value.",
            ],
            Self::Html => [
                "A value becomes HTML without being escaped",
                "Markup in the value runs as script in the reader's browser.",
                "Set it as text, or escape it.",
            ],
            Self::Tls => [
                "TLS certificates are not checked",
                "Anyone on the network path can pose as the server.",
                "Leave the check on, and trust the server's own authority if it has one.",
            ],
            Self::Debugger => [
                "A debugger call is left in",
                "It halts the program or prints its data wherever it runs.",
                "Remove it.",
            ],
        }
    }
}

pub struct Match<'t> {
    pub rule: BuiltIn,
    pub severity: Severity,
    pub lines: (u32, u32),
    /// The code of the value that is spliced in.
    pub value: Option<&'t str>,
}

/// Runs the rules on one file. Matches in generated or vendored code have low severity. Returns
/// `None` if the parser gave up.
pub fn find<T>(
    file: &str,
    source: &str,
    is_generated_or_vendored: bool,
    mut keep: impl FnMut(Match<'_>) -> Option<T>,
) -> Option<Vec<T>> {
    let class = Class::by_purpose(Path::new(file));
    if !class.is_maintained() || class == Class::Docs {
        return Some(Vec::new());
    }
    // Tests, build scripts and examples rarely handle untrusted input.
    let is_test = class == Class::Test;
    let is_aside = class != Class::Source
        || Class::of(Path::new(file)) == Class::Fixture
        || crate::lang::is_aside(file)
        || pattern!(r"(\A|/)(scripts?|tools?|extras?|hack|docs?|migrations?)/").is_in(file);
    let mut kept = Vec::new();
    let mut report = |mut matched: Match<'_>| {
        if is_generated_or_vendored || (matched.rule != BuiltIn::Debugger && is_aside) {
            matched.severity = Severity::Low;
        }
        if matched.rule == BuiltIn::Debugger || !is_test {
            kept.extend(keep(matched));
        }
    };

    let scripts =
        matches!(path::extension(file), "html" | "vue" | "svelte").then(|| only_scripts(source));
    let (language, code) = match &scripts {
        Some(scripts) => (Some(Language::TypeScript), scripts.as_str()),
        None => (Language::of(file), source),
    };
    match language {
        Some(language) => {
            Search::new(language, code).through(language.parse(code)?.root_node(), &mut report)
        }
        None => by_line(file, source, &mut report),
    }
    Some(kept)
}

/// Blanks all of a page but its `<script>` elements, which keep their line numbers.
fn only_scripts(page: &str) -> String {
    let (mut code, mut done) = (String::new(), 0);
    for (start, [_, tag, script]) in pattern!(r"(?is)(<script\b[^>]*>)(.*?)</script").all(page) {
        code.extend(page[done..start + tag.len()].matches('\n'));
        code.extend([script, ";"]);
        done = start + tag.len() + script.len();
    }
    code
}

/// Searches line by line, for the languages that are not parsed.
fn by_line(file: &str, source: &str, report: &mut impl FnMut(Match<'_>)) {
    let (rule, found) = match path::extension(file) {
        "rb" => (BuiltIn::Debugger, pattern!(r"^[ \t]*(binding\.(pry|irb|break)|byebug)\b")),
        _ if matches!(Class::by_purpose(Path::new(file)), Class::Script | Class::Config) => (
            BuiltIn::Tls,
            pattern!(
                r"^[^#\n]*(\bcurl\b[^|;&\n]* (-[fsSL]*k[fsSL]*|--insecure)\s|\bwget\b[^|;&\n]* --no-check-certificate",
                r"|NODE_TLS_REJECT_UNAUTHORIZED *[=:] *.?0|GIT_SSL_NO_VERIFY *[=:] *.?(1|true))[^\n]*",
            ),
        ),
        _ => return,
    };
    let lines = Lines::of(source);
    for (at, line) in found.matches(source) {
        if !pattern!(r"localhost|127\.0\.0\.1").is_in(line) {
            let lines = (lines.at(at), lines.at(at));
            report(Match { rule, severity: Severity::High, lines, value: None });
        }
    }
}

struct Search<'t> {
    language: Language,
    strings: Strings<'t>,
    /// The ancestors of the current node, outermost first.
    around: Vec<Node<'t>>,
    /// The string that was last read as SQL, whose pieces need not be read again.
    read: Range<usize>,
}

impl<'t> Search<'t> {
    fn new(language: Language, source: &'t str) -> Self {
        Self { language, strings: Strings::new(source), around: Vec::new(), read: 0..0 }
    }

    fn through(mut self, root: Node<'t>, report: &mut impl FnMut(Match<'_>)) {
        tree::walk(root, |node, depth| {
            self.around.truncate(depth);
            let is_test_module =
                node.kind() == "mod_item" && words::names_tests(self.strings.field(node, "name"));
            if !node.is_named() || is_test_module {
                return false;
            }
            let (call, given) = (self.strings.call(node), self.assignment(node));
            let hits = [
                self.sql(node),
                call.as_ref().and_then(|call| self.shell(call)),
                self.html(node, call.as_ref(), given),
                self.tls(node, call.as_ref(), given),
                self.debugger(node),
            ];
            hits.into_iter().flatten().for_each(&mut *report);
            if let Some((name, value)) = given
                .filter(|_| !matches!(node.kind(), "pair" | "keyed_element" | "keyword_argument"))
            {
                let is_function = |ancestor: &&Node<'t>| {
                    pattern!(r"function|method|func_literal|lambda").is_in(ancestor.kind())
                        && ancestor.kind() != "method_invocation"
                };
                let scope = self.around.iter().rfind(is_function).unwrap_or(&root);
                self.strings.assign(name, value, scope.byte_range());
            }
            self.around.push(node);
            depth < MAX_DEPTH
        });
    }

    /// What is set, and to what: a variable, a field, a key or a named argument.
    fn assignment(&self, node: Node<'t>) -> Option<(&'t str, Node<'t>)> {
        let (name, value) = match node.kind() {
            "assignment"
            | "augmented_assignment"
            | "assignment_expression"
            | "augmented_assignment_expression"
            | "assignment_statement"
            | "short_var_declaration" => ("left", "right"),
            "variable_declarator" | "keyword_argument" | "const_spec" | "var_spec" => {
                ("name", "value")
            }
            "let_declaration" => ("pattern", "value"),
            "pair" | "keyed_element" => ("key", "value"),
            _ => return None,
        };
        let mut value = node.child_by_field_name(value)?;
        if matches!(value.kind(), "expression_list" | "literal_element") {
            value = value.named_child(0)?;
        }
        Some((self.strings.field(node, name), value))
    }

    fn code(&self, node: Node<'t>) -> &'t str {
        text(node, self.strings.source)
    }

    fn sql(&mut self, node: Node<'t>) -> Option<Match<'t>> {
        let may_be_text = strings::is_literal(node.kind())
            || pattern!(r"\A(binary_|call|concatenated_string|m\w+_invocation)").is_in(node.kind());
        // The tag of a template, such as sql`…`, binds its values.
        let is_tagged = self.around.last()?.child_by_field_name("arguments") == Some(node);
        if !may_be_text || is_tagged || self.read.contains(&node.start_byte()) {
            return None;
        }
        let built = self.strings.built(node);
        let statement = pattern!(
            r"(?s)\A[\s(]*((SELECT|WITH)\s.*\sFROM\s|(?i:select\s.*\sfrom\s.*\swhere\s|insert\s+(or\s+\w+\s+)?into\s.*\svalues",
            r"|update\s+\S+\s+set\s|delete\s+from\s+\S+\s+where\s)|(WHERE|AND|OR)\s+[\w.]+\s*(=|I?LIKE\s))",
        );
        statement.is_in(&built.text).then_some(())?;
        self.read = node.byte_range();
        // A value whose name suggests a table, a placeholder list or a clause is skipped, since
        // those cannot be bound.
        let is_sql = pattern!(
            r"(?i)sql|placeholder|param|bind|expr|clause|query|col|field|table|cond|\Ap\z"
        );
        let (_, interpolation, _) = built.places().find(|&(before, interpolation, after)| {
            let is_quoted = before.matches('\'').count() % 2 == 1;
            let is_compared = pattern!(r#"(?i)([=<>]|\slike|values\s*\(([^()]*,)?)\s*"?\z"#)
                .is_in(before)
                && !after.starts_with(['.', '('])
                && (!is_sql.is_in(interpolation.code) || self.strings.is_input(interpolation));
            (is_quoted || is_compared) && !self.strings.is_harmless(interpolation)
        })?;
        Some(new_match(BuiltIn::Sql, Severity::High, node, Some(interpolation)))
    }

    fn shell(&self, call: &Call<'t>) -> Option<Match<'t>> {
        let receiver = call.receiver.map_or("", |receiver| self.code(receiver));
        let arguments: Vec<&str> =
            call.arguments.iter().map(|argument| self.code(*argument)).collect();
        let script = match (self.language, receiver, call.name) {
            (Language::Python, "os", "system" | "popen")
            | (Language::Python, _, "getoutput" | "getstatusoutput" | "create_subprocess_shell") => {
                0
            }
            (Language::Python, ..)
                if arguments
                    .iter()
                    .any(|argument| pattern!(r"\Ashell *= *True").is_in(argument)) =>
            {
                0
            }
            (Language::Go, "exec", _) => {
                let flag = arguments.iter().position(|argument| *argument == "\"-c\"")?;
                arguments[..flag].last()?.ends_with("sh\"").then_some(flag + 1)?
            }
            (Language::Rust, _, "arg")
                if pattern!(r#"sh"\)\s*\.arg\("-c"\)\z"#).is_in(receiver) =>
            {
                0
            }
            (Language::Java, "Runtime.getRuntime()", "exec") => 0,
            (language, _, "exec" | "execSync" | "execAsync") if language.is_javascript() => {
                let is_ours = pattern!(r"\A(cp|child_?[pP]rocess|require\(.*child_process.*)?\z")
                    .is_in(receiver);
                (is_ours && self.strings.source.contains("child_process")).then_some(0)?
            }
            _ => return None,
        };
        let script = self.strings.resolve(*call.arguments.get(script)?);
        let built = self.strings.built(script);
        let interpolation = self.unsafe_interpolation(&built)?;
        // A command that is just one variable is not reported, unless it comes from user input.
        (built.has_text() || self.strings.is_input(interpolation))
            .then(|| new_match(BuiltIn::Shell, Severity::High, script, Some(interpolation)))
    }

    fn html(
        &self,
        node: Node<'t>,
        call: Option<&Call<'t>>,
        given: Option<(&'t str, Node<'t>)>,
    ) -> Option<Match<'t>> {
        let (markup, is_response) = match (given, call) {
            (Some((name, value)), _)
                if pattern!(r"\.(inner|outer)HTML\z|\A__html\z").is_in(name) =>
            {
                (value, false)
            }
            (_, Some(call)) => {
                match (call.receiver.map_or("", |receiver| self.code(receiver)), call.name) {
                    (_, "insertAdjacentHTML") => (*call.arguments.get(1)?, false),
                    ("document", "write") | ("template", "HTML") | ("", "mark_safe" | "Markup") => {
                        (*call.arguments.first()?, false)
                    }
                    ("res", "send" | "write" | "end")
                    | ("", "HttpResponse" | "HTMLResponse" | "render_template_string") => {
                        (*call.arguments.first()?, true)
                    }
                    _ => return None,
                }
            }
            _ if node.kind() == "return_statement" && self.language == Language::Python => {
                (node.named_child(0)?, true)
            }
            _ => return None,
        };
        let built = self.strings.built(self.strings.resolve(markup));
        let open = || {
            built
                .interpolations
                .iter()
                .copied()
                .filter(|interpolation| !self.strings.is_harmless(*interpolation))
        };
        let has_tags = pattern!(r"</?[a-zA-Z][^<>]*>").is_in(&built.text);
        if let Some(input) = open().find(|interpolation| {
            self.strings.is_input(*interpolation) && (has_tags || !is_response)
        }) {
            return Some(new_match(BuiltIn::Html, Severity::High, node, Some(input)));
        }
        // Only variables that are named like plain text are reported. Other values are mostly meant
        // as markup.
        let is_text = pattern!(
            r"(?i)\A[\w.?\[\]]*(name|title|message|msg|text|comment|description|input|query|email|bio|value|label|error|note)s?\z"
        );
        let interpolation =
            open().find(|interpolation| !is_response && is_text.is_in(interpolation.code))?;
        Some(new_match(BuiltIn::Html, Severity::Medium, node, Some(interpolation)))
    }

    fn tls(
        &self,
        node: Node<'t>,
        call: Option<&Call<'t>>,
        given: Option<(&'t str, Node<'t>)>,
    ) -> Option<Match<'t>> {
        let is_off = match (given.map(|(name, value)| (name, self.code(value))), call) {
            (Some(("verify" | "ssl" | "verify_ssl", "False")), _) if node.kind() == "keyword_argument" => {
                let callee = self.strings.field(*self.around.iter().nth_back(1)?, "function");
                pattern!(r"(?i)requests\.|httpx\.|session\.|client\b|TCPConnector").is_in(callee)
            }
            (Some((name, value)), _) => pattern!(
                r"InsecureSkipVerify=true\z|rejectUnauthorized.?=false\z|NODE_TLS_REJECT_UNAUTHORIZED.{0,2}=.?0.?\z",
                r"|(verify_mode|cert_reqs)=(ssl\.)?CERT_NONE\z|(?i:session)\.verify=False\z|=ssl\._create_unverified_context\z",
            )
            .is_in(&format!("{name}={}", value.get(..60).unwrap_or(value))),
            (_, Some(call)) => match (call.name, call.arguments.first().map(|argument| self.code(*argument))) {
                ("_create_unverified_context", _) | ("danger_accept_invalid_certs" | "danger_accept_invalid_hostnames", Some("true")) => true,
                (name, Some(verifier)) if name.ends_with("HostnameVerifier") => {
                    pattern!(r"NoopHostnameVerifier|ALLOW_ALL|-> *true\z").is_in(verifier)
                }
                _ => false,
            },
            _ => false,
        };
        // A setting that the program's user has to turn on is their choice.
        let is_opt_in = |around: &Node<'t>| {
            let asked =
                pattern!(r"(?i)insecure|verif|skip|ignore|signed|cert|unsafe|invalid|trust|strict");
            asked.is_in(self.strings.field(*around, "condition"))
        };
        (is_off && !self.around.iter().any(is_opt_in)).then(|| {
            // In a chain of calls, only the last line is reported.
            let mut matched = new_match(BuiltIn::Tls, Severity::High, node, None);
            matched.lines.0 = matched.lines.1;
            matched
        })
    }

    fn debugger(&self, node: Node<'t>) -> Option<Match<'t>> {
        let severity = match node.kind() {
            "debugger_statement" => Severity::High,
            "call"
                if pattern!(
                    r"\A(breakpoint|(i?pdb|pudb|__import__\(.i?pdb.\))\.set_trace)\(\)\z"
                )
                .is_in(self.code(node)) =>
            {
                Severity::High
            }
            "macro_invocation" if self.code(*children(node).first()?) == "dbg" => Severity::Medium,
            _ => return None,
        };
        let is_asked_for = |around: &Node<'t>| {
            pattern!(r"(?i)debug|pdb|inspect").is_in(self.strings.field(*around, "condition"))
        };
        (!self.around.iter().any(is_asked_for))
            .then(|| new_match(BuiltIn::Debugger, severity, node, None))
    }

    fn unsafe_interpolation(&self, built: &StringParts<'t>) -> Option<Interpolation<'t>> {
        built
            .interpolations
            .iter()
            .copied()
            .find(|interpolation| !self.strings.is_harmless(*interpolation))
    }
}

fn new_match<'t>(
    rule: BuiltIn,
    severity: Severity,
    node: Node<'t>,
    interpolation: Option<Interpolation<'t>>,
) -> Match<'t> {
    Match {
        rule,
        severity,
        lines: (tree::line(node), node.end_position().row as u32 + 1),
        value: interpolation.map(|interpolation| interpolation.code),
    }
}

#[cfg(test)]
mod tests;
