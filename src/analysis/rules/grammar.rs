//! A language as ast-grep wants to see it.

use std::borrow::Cow;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{Pattern, PatternError};

use crate::lang::Language;

/// Few grammars allow `$` in a name, so a pattern's variables are parsed with this letter instead.
const VARIABLE_LETTER: char = 'µ';

#[derive(Clone)]
pub struct Grammar(tree_sitter::Language);

impl Grammar {
    pub fn of(language: Language) -> Self {
        Self((language.dialect().grammar)())
    }
}

impl ast_grep_core::Language for Grammar {
    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        let is_variable = |rest: &str| {
            let name = rest.trim_start_matches('$');
            let is_many = rest.len() - name.len() == 3;
            name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_') || is_many
        };
        let mut in_variable = false;
        let letters = query.char_indices().map(|(at, letter)| {
            in_variable = letter == '$' && (in_variable || is_variable(&query[at..]));
            if in_variable { VARIABLE_LETTER } else { letter }
        });
        letters.collect()
    }

    fn expando_char(&self) -> char {
        VARIABLE_LETTER
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.0.id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.0.field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder<'_>) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, self.clone()))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.0.clone()
    }
}
