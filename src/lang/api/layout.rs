//! The files of a language: what they are called, and which grammar reads them.

pub trait Layout {
    /// The name as people write it.
    fn name(&self) -> &'static str;

    fn dialects(&self) -> &'static [Dialect];

    fn rules(&self) -> RuleFiles;

    fn zone_files(&self) -> ZoneFiles;
}

/// The files that only a person can open to an agent. Each field has globs with spaces between
/// them, which match at any depth and in any case.
pub struct ZoneFiles {
    /// Manifests, lockfiles, and what says where packages come from.
    pub dependencies: &'static str,
    /// Files that hold nothing but a test runner's settings.
    pub tests: &'static str,
    /// A database's migrations and schema.
    pub database: &'static str,
}

/// The language's ast-grep rules. Each file is a YAML list, and may be empty.
pub struct RuleFiles {
    /// What is wrong with code, for plans, reviews and proofs.
    pub lints: &'static str,
    /// What a file needs and offers, such as its imports and routes.
    pub outline: &'static str,
    /// Signs that a fix is only pretended.
    pub faking: &'static str,
}

/// The files in `rules/`, beside the module that calls this.
macro_rules! rule_files {
    () => {
        RuleFiles {
            lints: include_str!("rules/lints.yml"),
            outline: include_str!("rules/outline.yml"),
            faking: include_str!("rules/faking.yml"),
        }
    };
}
pub(crate) use rule_files;

/// A grammar, and the files that it reads. TypeScript is a dialect of JavaScript here.
pub struct Dialect {
    pub extensions: &'static [&'static str],
    pub grammar: fn() -> tree_sitter::Language,
}
