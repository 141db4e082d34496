//! Markdown templates, for prompts and records.
//!
//! Values are not escaped on their own: each goes through the `inline`, `prose`, `code` or `fence`
//! filter.

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::text;

pub fn render(template: &str, values: &impl Serialize) -> Result<String> {
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build()?;
    let mut environment = Environment::new();
    environment.set_syntax(syntax);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.add_filter("inline", text::markdown_inline);
    environment.add_filter("prose", text::markdown_prose);
    environment.add_filter("code", text::markdown_code);
    environment.add_filter("fence", text::markdown_fence);
    Ok(environment.render_str(template, Serde(values))?)
}
