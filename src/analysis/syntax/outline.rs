//! What can be told of a Rust function's body without parsing it.

use crate::analysis::words;

/// How far back in a condition its operand may be repeated.
const REACH: usize = 400;
/// A longer body is parsed, which keeps these searches linear.
const MAX_BYTES: usize = 64 << 10;

/// Counted as in a syntax tree, where the guard of a match arm is none.
pub fn branches(body: &str) -> usize {
    let is_branch = |word: &&str| {
        let after = || &body[word.as_ptr().addr() - body.as_ptr().addr() + word.len()..];
        match *word {
            "if" => !after().split('{').next().is_some_and(|part| part.contains("=>")),
            "for" => !after().starts_with('<'),
            word => matches!(word, "while" | "loop" | "match"),
        }
    };
    words::of(body).filter(is_branch).count()
}

/// Whether an operand, a condition or a branch may occur twice. `code` has no white space.
pub fn may_repeat(code: &str) -> bool {
    let splits = |at: usize, length: usize| (&code[..at], &code[at + length..]);
    let repeats = |(at, pair): (usize, &[u8])| match pair {
        b"&&" | b"||" | b"==" => repeats_operand(splits(at, 2), pair == b"=="),
        b"}e" if code[at..].starts_with("}else") => repeats_arm(splits(at, "}else".len())),
        _ => false,
    };
    code.len() > MAX_BYTES || code.as_bytes().windows(2).enumerate().any(repeats)
}

fn repeats_operand((before, after): (&str, &str), compares: bool) -> bool {
    let after = after.trim_start_matches(['(', '&']);
    let after = &after[..after.floor_char_boundary(REACH)];
    let operand = after.split(['&', '|', '{', '}', ';', ',', ')']).next().unwrap_or_default();
    let operand = operand.split("=>").next().unwrap_or_default();
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(REACH))..];
    let statement = before.rsplit([';', '{']).next().unwrap_or_default();
    // `x == x` is never reported.
    !operand.is_empty()
        && (!compares || operand.contains(['.', '[', '*']))
        && statement.contains(operand)
}

fn repeats_arm((before, after): (&str, &str)) -> bool {
    let end = after.bytes().skip(1).position(|byte| matches!(byte, b'{' | b'}'));
    let opening = &after[..end.map_or(after.len(), |end| end + 2)];
    match opening.strip_suffix('}') {
        Some(whole) => before.ends_with(whole),
        None => before.contains(opening),
    }
}
