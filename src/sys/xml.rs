//! Parsing untrusted XML.

use anyhow::{Result, ensure};
use roxmltree::{Document, ParsingOptions};

const MAX_DEPTH: usize = 64;
const MAX_NODES: u32 = 4_000_000;

pub fn parse(text: &str) -> Result<Document<'_>> {
    require_plain(text)?;
    // Cobertura names a DTD. It is never fetched.
    let options =
        ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    Ok(Document::parse_with_options(text, options)?)
}

/// The parser recurses once for each level and expands entities, so both are limited beforehand.
fn require_plain(mut rest: &str) -> Result<()> {
    let mut depth = 0_usize;
    while let Some((_, tag)) = rest.split_once('<') {
        let verbatim = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((inside, end)) =
            verbatim.iter().find_map(|(start, end)| Some((tag.strip_prefix(start)?, end)))
        {
            rest = inside.split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        let mut quote = None;
        let end = tag.find(|c| {
            match quote {
                None if matches!(c, '"' | '\'') => quote = Some(c),
                Some(open) if c == open => quote = None,
                _ => {}
            }
            quote.is_none() && c == '>'
        });
        let (inside, after) = tag.split_at(end.unwrap_or(tag.len()));
        if inside.starts_with('!') {
            ensure!(!inside.contains('['), "it declares entities or elements of its own");
        } else if inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !inside.ends_with('/') {
            depth += 1;
            ensure!(depth <= MAX_DEPTH, "it is nested more than {MAX_DEPTH} levels deep");
        }
        rest = after;
    }
    Ok(())
}
