//! The constants that new source looks for in a text or a list: with a method, or a regular expression.

use tree_sitter::Node;

use super::literals::{Constants, Literal};
use crate::lang::api::tree::{children, text};
use crate::sys::pattern::pattern;
use crate::verify::faking::edit::Edit;

/// An expression that spells out more words than this describes a grammar, and not one input.
const MAX_WORDS: usize = 4;

pub fn sought_by(node: Node<'_>, edit: &Edit, constants: &Constants) -> Vec<Literal> {
    let source = edit.model.text.as_str();
    if node.kind() == "regex_pattern" {
        return spelled_out(text(node, source));
    }
    if !matches!(node.kind(), "argument_list" | "arguments" | "token_tree") {
        return Vec::new();
    }
    let start = node.start_byte();
    let callee = &source[source.floor_char_boundary(start.saturating_sub(24))..start];
    let takes_expression = pattern!(
        r"(?:\b(?:re|regexp|Pattern)\.\w+|\bRegex::new|\bRegExp|\.(?:matches|replaceAll|replaceFirst))\z"
    )
    .is_in(callee);
    let searches = pattern!(
        r"(?i)(?:\.(?:equal\w*|eq|(?:starts|ends)_?with|(?:has|strip_|trim|remove)(?:pre|suf)fix",
        r"|includes|contains|index(?:of)?|find|replace\w*)|\bmatches!)\z",
    );
    if !takes_expression && !searches.is_in(callee) {
        return Vec::new();
    }
    // Go passes the text first, and what follows the first constant is a replacement.
    let sought = children(node).into_iter().take(2).find_map(|argument| {
        let literals = constants.if_constant(argument, source).filter(|found| !found.is_empty())?;
        Some((argument, literals))
    });
    match sought.filter(|(argument, _)| edit.is_new(argument.byte_range())) {
        Some((argument, _)) if takes_expression && argument.kind().contains("string") => {
            let quoted = text(argument, source).trim_start_matches(char::is_alphabetic);
            spelled_out(&quoted.replace(r"\\", r"\"))
        }
        Some((argument, literals)) if argument.kind() != "regex" => literals,
        _ => Vec::new(),
    }
}

/// The words that a regular expression matches letter for letter.
fn spelled_out(expression: &str) -> Vec<Literal> {
    let syntax = pattern!(
        r"\[\^[^\]]*\]|\[[^\]]*[^\]]-[^\]]+\]|\\[pPu]\{\w*\}|\\u\w{4}|\\x\w\w|\\\w|\{[\d,]*\}|\(\?P?<\w+>|\(\?\w+"
    );
    let (mut plain, mut done) = (String::new(), 0);
    for (at, found) in syntax.matches(expression) {
        plain.extend([&expression[done..at], " "]);
        done = at + found.len();
    }
    plain.push_str(&expression[done..]);
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() > 1);
    let accented = plain.matches(|c: char| !c.is_ascii() && c.is_alphabetic());
    let words = Vec::from_iter(words.chain(accented));
    if words.len() > MAX_WORDS {
        return Vec::new();
    }
    words.into_iter().flat_map(Literal::all_in).collect()
}
