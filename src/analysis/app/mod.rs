//! What a file needs from its surroundings and offers to them: imports, settings and routes.
//!
//! These are found by pattern and not by parsing, since nearly every source file has some.

mod hazards;
mod imports;
mod literals;
mod prints;
mod routes;
mod source;
mod variables;

use serde::{Deserialize, Serialize};

pub use self::imports::Import;
pub use self::literals::{Literal, LiteralKind};
pub use self::prints::Print;
pub use self::routes::Route;
use self::source::Source;
pub use self::variables::Variable;
use super::Diagnostic;
use crate::lang::{Class, Language};
use crate::sys::path;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct App {
    pub imports: Vec<Import>,
    /// The first word of each Rust path, which may be a crate.
    pub crates: Vec<String>,
    pub variables: Vec<Variable>,
    /// The words of a document, script or config that are spelled like environment variables.
    pub named_variables: Vec<String>,
    pub routes: Vec<Route>,
    /// Whether it puts a sign-in check in front of many routes at once.
    pub guards_routes: bool,
    /// The URL paths in a test.
    pub requested: Vec<String>,
    pub literals: Vec<Literal>,
    pub prints: Vec<Print>,
    pub hazards: Vec<Diagnostic>,
}

impl App {
    /// Files that import packages, in a language that is not otherwise read.
    pub fn is_component(path: &str) -> bool {
        matches!(path::extension(path), "vue" | "svelte" | "astro" | "css" | "scss" | "html")
    }

    pub fn of(path: &str, class: Class, text: &str) -> Self {
        let mut app = Self::default();
        if matches!(class, Class::Docs | Class::Config | Class::Script) {
            app.named_variables = variables::named(text);
        }
        let Some(language) = Language::of(path) else {
            if Self::is_component(path) || path::extension(path) == "mdx" {
                app.imports = imports::of_component(text);
            } else if class == Class::Docs {
                app.literals = literals::downloads(text);
            }
            return app;
        };
        let source = Source::new(language, text);
        app.imports = imports::find(&source);
        if language == Language::Rust {
            app.crates = imports::crates(text);
        }
        match class {
            Class::Test => app.requested = routes::requested(text),
            Class::Source => {
                app.variables = variables::read(&source);
                app.routes = routes::find(&source);
                app.guards_routes = routes::are_guarded_together(&source);
                app.literals = literals::find(&source);
                app.prints = prints::find(&source);
                app.hazards = hazards::find(&source);
            }
            _ => {}
        }
        app
    }
}

fn distinct<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut words: Vec<&str> = words.collect();
    words.sort_unstable();
    words.dedup();
    words.into_iter().map(Into::into).collect()
}
