//! The commands that a shell script would run, as far as reading it can tell.
//!
//! Every branch counts as taken. Nothing is executed.

mod options;
mod word;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_sitter::{Node, Parser};

pub use self::options::Options;
use super::{Env, fs};

/// A placeholder for the part of a word that is known only at run time. It parses as a plain
/// letter.
pub const UNKNOWN: &str = "\u{fffd}";

const MAX_DEPTH: usize = 256;
/// The limit on all text that is parsed or produced, since a short script can expand without end.
const MAX_BYTES: usize = 2 << 20;

/// One program's run.
#[derive(Default)]
pub struct Command {
    /// The program and its arguments. This is empty for a redirection or an assignment alone.
    pub words: Vec<String>,
    pub assignments: Vec<(String, String)>,
    pub cwd: Option<PathBuf>,
    pub stdin: Option<String>,
    /// The files that its output is redirected to.
    pub outputs: Vec<String>,
    /// Whether it always runs, in `cwd` and with these words, and the script fails when it does.
    pub is_binding: bool,
    /// Whether the shell is left to expand a `*`.
    pub has_glob: bool,
}

impl Command {
    /// The program's name, without its folder or a package's `@version`.
    pub fn program(&self) -> &str {
        let path = self.words.first().map_or("", String::as_str);
        let name = path.rsplit('/').next().unwrap_or(path);
        name.split('@').next().unwrap_or(name)
    }

    pub fn args(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    /// What it prints, for the few programs that build other commands or their input.
    fn printed(&self) -> Option<String> {
        let operands = || Options::leading(self.args(), "").1;
        match self.program() {
            "echo" | "which" | "command" | "realpath" | "readlink" => Some(operands().join(" ")),
            "printf" => Some(match operands() {
                [format, rest @ ..] if format.starts_with("%s") => rest.join("\n"),
                words => words.first()?.replace("\\n", "\n"),
            }),
            "cat" if operands().is_empty() => self.stdin.clone(),
            "pwd" => Some(self.cwd.as_ref()?.to_str()?.to_owned()),
            _ => None,
        }
    }
}

/// What a wrapper such as `env` or `sudo` runs.
pub enum Inner {
    Words(Vec<String>),
    Script(String),
    /// Guesses at the commands in a language that is not parsed here. Each is read as a script.
    Scripts(Vec<String>),
}

/// The command inside a wrapper, and the folder that the wrapper moves to.
pub type Wrapped = (Inner, Option<String>);

/// What is known of a script that is about to run on this machine.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub env: &'a Env,
    pub unwrap: fn(&Command) -> Option<Wrapped>,
}

/// Without a `guard` the script is read for its usual course: wrappers stay, an assignment under a
/// condition changes no word, and a `cd` to an unknown place only makes the rest not binding.
pub fn commands(script: &str, cwd: &Path, guard: Option<Guard<'_>>) -> Vec<Command> {
    let mut shell = Shell {
        guard,
        variables: HashMap::new(),
        cwd: Some(cwd.to_owned()),
        is_lost: false,
        is_binding: true,
        commands: Vec::new(),
        depth: 0,
        bytes_left: MAX_BYTES,
    };
    shell.script(script, None);
    shell.commands
}

struct Shell<'a> {
    guard: Option<Guard<'a>>,
    variables: HashMap<String, String>,
    cwd: Option<PathBuf>,
    /// Whether a `cd` has led from `cwd` to a place that is not known.
    is_lost: bool,
    /// Whether the current statement stands outside every condition, loop and pipeline.
    is_binding: bool,
    commands: Vec<Command>,
    depth: usize,
    bytes_left: usize,
}

/// A node of the syntax tree, with the script that it is from.
#[derive(Clone, Copy)]
struct Syntax<'t> {
    node: Node<'t>,
    source: &'t str,
}

impl<'t> Syntax<'t> {
    fn kind(self) -> &'t str {
        self.node.kind()
    }

    fn text(self) -> &'t str {
        self.source.get(self.node.byte_range()).unwrap_or_default()
    }

    fn parts(self) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let nodes = self.node.named_children(&mut cursor);
        nodes.map(|node| Self { node, ..self }).collect()
    }

    fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let nodes = self.node.children_by_field_name(name, &mut cursor);
        nodes.map(|node| Self { node, ..self }).collect()
    }

    fn field(self, name: &str) -> Option<Self> {
        let node = self.node.child_by_field_name(name)?;
        Some(Self { node, ..self })
    }

    /// Whether the statements inside always run, and fail this one when they fail.
    fn binds(self) -> bool {
        match self.kind() {
            "command" => !self.node.has_error(),
            "list" => self.node.children(&mut self.node.walk()).all(|part| part.kind() != "||"),
            "program" | "subshell" | "compound_statement" | "redirected_statement" => true,
            kind => matches!(kind, "declaration_command" | "variable_assignment"),
        }
    }
}

/// Each step takes what is piped into it and returns what it prints, where those are known.
impl Shell<'_> {
    fn script(&mut self, source: &str, stdin: Option<String>) -> Option<String> {
        self.spend(source.len())?;
        let mut parser = Parser::new();
        let bash = tree_sitter_bash::LANGUAGE.into();
        parser.set_language(&bash).ok()?;
        let tree = parser.parse(source, None)?;
        let node = tree.root_node();
        self.statement(Syntax { node, source }, &[], stdin)
    }

    fn statement(
        &mut self,
        at: Syntax<'_>,
        redirects: &[Syntax<'_>],
        stdin: Option<String>,
    ) -> Option<String> {
        let was_binding = self.is_binding;
        self.is_binding &= at.binds();
        let printed = self.nested(|shell| match at.kind() {
            "command" => {
                let words = [at.fields("name"), at.fields("argument")].concat();
                let redirects = [&at.fields("redirect"), redirects].concat();
                let assignments = at.parts().into_iter().filter_map(|part| shell.assign(part));
                let command =
                    Command { assignments: assignments.collect(), stdin, ..Command::default() };
                shell.simple(command, &words, &redirects)
            }
            "redirected_statement" => {
                let mut own = at.parts();
                own.retain(|part| part.kind().ends_with("_redirect"));
                own.extend(redirects);
                match at.field("body") {
                    Some(body) => shell.statement(body, &own, stdin),
                    None => shell.simple(Command::default(), &[], &own),
                }
            }
            // The grammar attaches a redirection to the whole list, but the shell applies it to the
            // last command.
            "list" | "pipeline" => {
                let (parts, piped) = (at.parts(), at.kind() == "pipeline");
                let (last, earlier) = parts.split_last()?;
                let stdin = earlier.iter().fold(stdin, |stdin, part| {
                    shell.statement(*part, &[], stdin).filter(|_| piped)
                });
                shell.statement(*last, redirects, stdin)
            }
            "variable_assignment" => {
                let assignments = vec![shell.assign(at)?];
                shell.commands.push(Command { assignments, ..Command::default() });
                None
            }
            "for_statement" => {
                let name = at.field("variable")?.text().to_owned();
                shell.variables.insert(name, UNKNOWN.to_owned());
                shell.compound(at, redirects, stdin)
            }
            "subshell" | "command_substitution" | "process_substitution" => {
                shell.in_subshell(|shell| shell.compound(at, redirects, stdin))
            }
            _ => shell.compound(at, redirects, stdin),
        });
        self.is_binding = was_binding;
        printed
    }

    /// `None` unless the node is an assignment.
    fn assign(&mut self, at: Syntax<'_>) -> Option<(String, String)> {
        let name = at.field("name").filter(|_| at.kind() == "variable_assignment")?.text();
        let value = at.field("value").map(|value| self.word(value)).unwrap_or_default();
        if self.is_binding || self.guard.is_some() {
            self.variables.insert(name.to_owned(), value.clone());
        }
        Some((name.to_owned(), value))
    }

    fn compound(
        &mut self,
        at: Syntax<'_>,
        redirects: &[Syntax<'_>],
        mut stdin: Option<String>,
    ) -> Option<String> {
        if !redirects.is_empty() {
            self.simple(Command::default(), &[], redirects);
        }
        let mut printed = None;
        for part in at.parts() {
            printed = self.statement(part, &[], stdin.take());
        }
        printed
    }

    fn simple(
        &mut self,
        mut command: Command,
        words: &[Syntax<'_>],
        redirects: &[Syntax<'_>],
    ) -> Option<String> {
        let mut unquoted =
            words.iter().map(|word| word.text()).filter(|text| !text.contains(['"', '\'']));
        let has_braces = unquoted.clone().any(|text| text.replace("${", "").contains('{'));
        command.has_glob = unquoted.any(|text| text.contains('*'));
        command.is_binding = self.is_binding && !self.is_lost && !has_braces;
        command.words = words.iter().flat_map(|word| self.split(*word)).collect();
        command.cwd.clone_from(&self.cwd);
        for redirect in redirects {
            self.redirect(*redirect, &mut command);
        }
        let mut printed = self.run(command);
        // The rest of a line that opens a here-document is parsed as part of it.
        for heredoc in redirects.iter().filter(|redirect| redirect.kind() == "heredoc_redirect") {
            let mut piped = heredoc.parts();
            piped.retain(|part| part.kind() == "pipeline");
            for next in [piped, heredoc.fields("right")].concat() {
                printed = self.statement(next, &[], printed);
            }
        }
        printed
    }

    fn redirect(&mut self, at: Syntax<'_>, command: &mut Command) {
        match at.kind() {
            "file_redirect" => {
                let named = at.fields("destination");
                let mut words = named.iter().map(|word| self.word(*word));
                let operator = at.text().trim_start_matches(|c: char| c.is_ascii_digit());
                let is_file = |word: &String| !operator.starts_with(">&") || word.contains('/');
                let written = |word: &String| !operator.starts_with('<') && is_file(word);
                command.outputs.extend(words.next().filter(written));
                command.words.extend(words);
            }
            "herestring_redirect" => command.stdin = at.parts().pop().map(|word| self.word(word)),
            "heredoc_redirect" => {
                for word in at.fields("argument") {
                    command.words.push(self.word(word));
                }
                for redirect in at.fields("redirect") {
                    self.nested(|shell| {
                        shell.redirect(redirect, command);
                        None
                    });
                }
                command.stdin = self.heredoc(at);
            }
            _ => {}
        }
    }

    fn run(&mut self, mut command: Command) -> Option<String> {
        let cwd = command.cwd.as_ref().map_or(0, |cwd| cwd.as_os_str().len());
        let texts = command.words.iter().chain(&command.stdin);
        self.spend(cwd + texts.map(|text| text.len() + 1).sum::<usize>())?;

        let Some((inner, dir)) = self.guard.and_then(|guard| (guard.unwrap)(&command)) else {
            match (command.program(), Options::leading(command.args(), "").1) {
                ("cd", []) => self.change_dir(&self.variable("HOME")?),
                ("cd" | "pushd", [dir, ..]) if dir != "-" => self.change_dir(dir),
                ("cd" | "pushd" | "popd", _) => self.change_dir(UNKNOWN),
                _ => {}
            }
            let printed = command.printed();
            self.commands.push(command);
            return printed;
        };
        let stdin = command.stdin.take();
        command.words.clear();
        self.commands.extend((!command.outputs.is_empty()).then_some(command));
        self.in_subshell(|shell| {
            dir.inspect(|dir| shell.change_dir(dir));
            shell.nested(|shell| match inner {
                Inner::Script(script) => shell.script(&script, stdin),
                Inner::Scripts(scripts) => {
                    for script in scripts {
                        shell.script(&script, None);
                    }
                    None
                }
                Inner::Words(words) => shell.run(Command {
                    words,
                    cwd: shell.cwd.clone(),
                    stdin,
                    ..Command::default()
                }),
            })
        })
    }

    fn change_dir(&mut self, dir: &str) {
        let from = if dir.starts_with('/') { Some(Path::new("/")) } else { self.cwd.as_deref() };
        match from.filter(|_| !dir.is_empty() && !dir.contains(UNKNOWN)) {
            None if self.guard.is_none() => self.is_lost = true,
            from => self.cwd = from.map(|from| fs::normalize(&from.join(dir))),
        }
    }

    /// Runs a step as if in a subshell, so that its `cd` does not last.
    fn in_subshell(&mut self, step: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let place = (self.cwd.clone(), self.is_lost);
        let printed = step(self);
        (self.cwd, self.is_lost) = place;
        printed
    }

    fn nested(&mut self, step: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes)?;
        Some(())
    }
}
