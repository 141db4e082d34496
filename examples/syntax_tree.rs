//! Prints a file's syntax tree, whose kinds and fields a language's tables and rules name.
//!
//! `cargo run --example syntax_tree -- FILE`

#![allow(clippy::print_stdout)]

use anyhow::{Context, Result};
use selfdex::analysis::Analysis;

fn main() -> Result<()> {
    let file = std::env::args().nth(1).context("name a source file")?;
    let text = std::fs::read_to_string(&file).with_context(|| format!("cannot read {file}"))?;
    let analysis = Analysis::of(&file, &text);
    let model = analysis.analyzed().with_context(|| format!("cannot parse {file}"))?;
    println!("{:#}", model.tree.root_node());
    Ok(())
}
