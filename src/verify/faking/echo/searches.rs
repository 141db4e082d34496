//! The constants that new source looks for in a text or a list: with a method, or a regular expression.

use tree_sitter::Node;

use super::literals::{Constants, Literal};
use crate::lang::api::syntax::{Kind, Nodes};
use crate::lang::api::tree::children;
use crate::sys::pattern::pattern;
use crate::verify::faking::edit::Edit;

/// An expression that spells out more words than this describes a grammar, and not one input.
const MAX_WORDS: usize = 4;
/// How much of the code before a list of arguments is taken for the name of what is called.
const CALLEE_BYTES: usize = 24;

pub fn sought_by<'t>(
    nodes: Nodes<'t>,
    node: Node<'t>,
    edit: &Edit,
    constants: &Constants,
) -> Vec<Literal> {
    match (nodes.kind(node), node.named_child(0)) {
        (Kind::Regex, Some(expression)) => return spelled_out(nodes.text(expression)),
        (Kind::Arguments | Kind::Tokens, _) => {}
        _ => return Vec::new(),
    }
    let (source, start) = (nodes.source, node.start_byte());
    let callee = &source[source.floor_char_boundary(start.saturating_sub(CALLEE_BYTES))..start];
    let takes_expression = pattern!(
        r"(?:\b(?:re|regexp|Pattern|Regex)\.\w+|\bRegex(?:::new)?|\bRegExp|\bpreg_\w+|\.(?:matches|replaceAll|replaceFirst))\z"
    )
    .is_in(callee);
    let searches = pattern!(
        r"(?i)(?:\.(?:equal\w*|eq|(?:starts|ends)_?with|(?:has|strip_|trim|remove)(?:pre|suf)fix",
        r"|includes|contains|index(?:of)?|find|replace\w*)|\bmatches!",
        r"|\.(?:include\?|(?:start|end)_with\?|g?sub)|\bstr(?:n?cmp|str|pos|_contains|_replace|_\w+_with))\z",
    );
    if !takes_expression && !searches.is_in(callee) {
        return Vec::new();
    }
    // A function may take the text first, and what follows the first constant is a replacement.
    let sought = children(node).into_iter().take(2).find_map(|argument| {
        let argument = nodes.bare(argument);
        let literals = constants.if_constant(nodes, argument).filter(|found| !found.is_empty())?;
        Some((argument, literals))
    });
    match sought.filter(|(argument, _)| edit.is_new(argument.byte_range())) {
        Some((argument, _)) if takes_expression && nodes.kind(argument) == Kind::String => {
            let quoted = nodes.text(argument).trim_start_matches(char::is_alphabetic);
            spelled_out(&quoted.replace(r"\\", r"\"))
        }
        Some((argument, literals)) if nodes.kind(argument) != Kind::Regex => literals,
        _ => Vec::new(),
    }
}

/// The words that a regular expression matches letter for letter.
fn spelled_out(expression: &str) -> Vec<Literal> {
    let syntax = pattern!(
        r"\[\^[^\]]*\]|\[[^\]]*[^\]]-[^\]]+\]|\\[pPu]\{\w*\}|\\u\w{4}|\\x\w\w|\\\w|\{[\d,]*\}|\(\?P?<\w+>|\(\?\w+"
    );
    let plain = syntax.replace(expression, " ");
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() > 1);
    let accented = plain.matches(|c: char| !c.is_ascii() && c.is_alphabetic());
    let words = Vec::from_iter(words.chain(accented));
    if words.len() > MAX_WORDS {
        return Vec::new();
    }
    words.into_iter().flat_map(Literal::all_in).collect()
}
