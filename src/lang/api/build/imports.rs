//! What a language is told of a package's imports, and what it finds wrong with them.

use std::collections::BTreeMap;

use super::Folder;

#[derive(Clone, Copy)]
pub struct Import<'a> {
    pub file: &'a str,
    pub line: u32,
    pub name: &'a str,
    /// Whether the file is run by hand, as a script in `tools/` is.
    pub is_in_tool: bool,
}

pub struct PartImports<'a> {
    pub folder: Folder<'a>,
    pub readme: Option<String>,
    /// The package's files, and all that they import.
    pub files: Vec<&'a str>,
    pub imported: Vec<&'a str>,
    /// The unconditional imports in the source files of the language that is asked.
    pub needed: Vec<Import<'a>>,
}

/// The packages that a fresh install would not bring.
pub struct Undeclared<'a> {
    /// The manifest that should declare them, which may not exist yet.
    pub manifest: String,
    /// The first import of each.
    pub packages: BTreeMap<String, Import<'a>>,
}

pub struct Unused {
    pub names: Vec<String>,
    /// A sentence on how to refresh the lockfile without the network.
    pub advice: &'static str,
}

pub struct Missing {
    /// Each path at which the file would be found, the plainest first.
    pub places: Vec<String>,
    /// False if the import may as well be of somebody else's package.
    pub is_own: bool,
}
