//! What a file needs from its surroundings and offers to them: imports, settings and routes.
//!
//! Each language's `rules/outline.yml` finds them, under the ids of [`Item`].

mod routes;

use serde::{Deserialize, Serialize};

pub use self::routes::{Route, mentions_guard};
use super::Model;
use super::rules::{Match, RuleFile};
use crate::contract::keywords;
use crate::lang::{Class, page};
use crate::sys::Lines;
use crate::sys::pattern::pattern;

keywords! {
    /// The ids of outline rules, with the variables that each captures. Quotes are dropped.
    pub enum Item {
        /// `$NAME` is imported whenever the file is loaded.
        Import = "import",
        /// `$NAME` is imported on some condition, or only for its types.
        OptionalImport = "optional-import",
        /// The file is a script that lists the packages for its own imports.
        OwnPackages = "own-packages",
        /// `$NAME` starts a qualified name, and so may be a package that needs no import.
        Qualifier = "qualifier",
        /// A string in a test that may hold the path of a URL.
        Url = "url",
        /// The environment variable `$NAME` is read, with no default.
        Variable = "variable",
        OptionalVariable = "optional-variable",
        /// `$METHOD` names the HTTP method. There is no `$PATH` if the file's own path gives it.
        /// `$HANDLER` ends with the handler's name, if the match does not.
        Route = "route",
        /// A sign-in check in front of many routes at once.
        SharedGuard = "shared-guard",
        /// A sign that the file is run from a command line.
        Command = "command",
        /// `$VALUE` is dumped. `$FUNCTION` is captured if that is all that the function does.
        Print = "print",
        /// A request for `$PATH` at the fixed `$ORIGIN`.
        Fetch = "fetch",
        /// The signing key or password `$NAME` is written out, as `$VALUE`.
        Secret = "secret",
        /// The key to somebody's service is written out under `$NAME`.
        Credential = "credential",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct App {
    pub imports: Vec<Import>,
    /// The first word of each qualified name, which may be a package.
    pub crates: Vec<String>,
    pub variables: Vec<Variable>,
    /// The words of a document, script or config that are spelled like environment variables.
    pub named_variables: Vec<String>,
    pub routes: Vec<Route>,
    /// Whether it puts a sign-in check in front of many routes at once.
    pub guards_routes: bool,
    pub is_command: bool,
    /// The URL paths in a test.
    pub requested: Vec<String>,
    pub literals: Vec<Literal>,
    pub prints: Vec<Print>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub line: u32,
    /// As written.
    pub name: String,
    /// Whether the project has to provide it for the file to load.
    pub is_unconditional: bool,
}

/// A place where code reads an environment variable.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub line: u32,
    pub name: String,
    /// It has a default, or is only tested.
    pub is_optional: bool,
}

/// A statement that dumps a value, as people write them to see what is going on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Print {
    pub line: u32,
    /// The variable or field that is printed.
    pub value: String,
    /// The function whose whole body it is, unless a framework may call that.
    pub function: Option<String>,
}

/// A string that ties a project to one deployment or one release.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    pub line: u32,
    pub kind: LiteralKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum LiteralKind {
    /// An absolute URL that is fetched.
    Fetch { origin: String, path: String },
    /// What a secret is for. Its value is never kept.
    Secret { name: String },
    /// The name under which a key to somebody's service is written down.
    Credential { name: String },
    /// A release on GitHub that a document downloads.
    Download { project: String, tag: String },
}

impl App {
    /// `model` is `None` for a file that is not code, such as a document or a stylesheet.
    pub fn of(path: &str, class: Class, text: &str, model: Option<&Model>) -> Self {
        let mut app = model.map(|model| Self::of_code(model, class)).unwrap_or_default();
        if matches!(class, Class::Docs | Class::Config | Class::Script) {
            let names = pattern!("[A-Z][A-Z0-9_]{2,}").matches(text);
            app.named_variables = names.map(|(_, name)| name.to_owned()).collect();
        }
        if page::may_import(path) {
            let import =
                |name: &str| Import { line: 1, name: name.to_owned(), is_unconditional: false };
            app.imports = page::imports(text).map(import).collect();
        } else if class == Class::Docs {
            app.literals = downloads(text);
        }
        for words in [&mut app.crates, &mut app.named_variables, &mut app.requested] {
            words.sort_unstable();
            words.dedup();
        }
        app
    }

    fn of_code(model: &Model, class: Class) -> Self {
        let is_wanted = |item| match item {
            Item::Import | Item::OptionalImport | Item::OwnPackages | Item::Qualifier => true,
            Item::Url => class == Class::Test,
            _ => class == Class::Source,
        };
        let rules = RuleFile::Outline.of(model.language);
        let matches = rules.find_some(model, |id| id.parse().is_ok_and(is_wanted));
        let (mut app, mut routes, mut has_own_packages) = (Self::default(), Vec::new(), false);
        for found in &matches {
            let Ok(item) = found.id.parse() else { continue };
            let (line, name) = (found.line, unquoted(found, "NAME").unwrap_or_default());
            let mut literal = |kind| app.literals.push(Literal { line, kind });
            match item {
                Item::Qualifier => app.crates.push(name),
                _ if model.is_inline_test(found.bytes.start) => {}
                Item::Import | Item::OptionalImport => {
                    let is_unconditional = item == Item::Import && !has_own_packages;
                    app.imports.push(Import { line: found.last_line, name, is_unconditional });
                }
                Item::OwnPackages => has_own_packages = true,
                Item::Url => app.requested.extend(url_paths(&model.text[found.bytes.clone()])),
                Item::Variable | Item::OptionalVariable => {
                    let is_optional = item == Item::OptionalVariable;
                    app.variables.push(Variable { line, name, is_optional });
                }
                Item::Route => routes.push(found),
                Item::SharedGuard => app.guards_routes = true,
                Item::Command => app.is_command = true,
                Item::Print => app.prints.push(Print {
                    line,
                    value: unquoted(found, "VALUE").unwrap_or_default(),
                    function: unquoted(found, "FUNCTION"),
                }),
                Item::Fetch => literal(LiteralKind::Fetch {
                    origin: unquoted(found, "ORIGIN").unwrap_or_default(),
                    path: unquoted(found, "PATH").unwrap_or_default(),
                }),
                Item::Secret if is_enum_variant(&name, found) => {}
                Item::Secret => literal(LiteralKind::Secret { name }),
                Item::Credential => literal(LiteralKind::Credential { name }),
            }
        }
        Self { routes: routes::read(model, &routes), ..app }
    }
}

fn unquoted(found: &Match<'_>, variable: &str) -> Option<String> {
    Some(found.capture(variable)?.trim_matches(['"', '\'', '`']).to_owned())
}

/// An enum spells its variant's name as the value, whereas `secret: "secret"` is a weak key.
fn is_enum_variant(name: &str, found: &Match<'_>) -> bool {
    name != "secret"
        && unquoted(found, "VALUE").is_some_and(|value| value.eq_ignore_ascii_case(name))
}

fn url_paths(string: &str) -> impl Iterator<Item = String> {
    let url = pattern!(r#"["'`}]((?:http://[\w.:]+|api)?/[\w/{}$#.:%-]*)"#);
    url.all(string).map(|(_, [_, path])| path.to_owned())
}

fn downloads(document: &str) -> Vec<Literal> {
    let download = pattern!(r"(?:curl|wget) [^\n]*/([\w.-]+)/releases/download/(v?[\d.]+)/");
    if !document.contains("/releases/download/") {
        return Vec::new();
    }
    let lines = Lines::of(document);
    (download.all(document))
        .map(|(at, [_, project, tag])| Literal {
            line: lines.at(at),
            kind: LiteralKind::Download { project: project.to_owned(), tag: tag.to_owned() },
        })
        .collect()
}
