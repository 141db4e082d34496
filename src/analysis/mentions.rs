//! Words in scripts and configuration that could be paths.

use serde::{Deserialize, Serialize};

use crate::sys::path;
use crate::sys::pattern::pattern;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mention {
    pub line: u32,
    /// The path as it is written.
    pub path: String,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It stands on a line that takes effect, and not in a comment.
    Used,
    Comment,
    /// The file creates, removes or tests for the path, and so does not count on finding it.
    Optional,
}

/// How much of a line before a word is searched for the command that it belongs to.
const LOOK_BACK: usize = 200;

pub fn find(text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let comment = comment_start(line).unwrap_or(line.len());
        for (at, word) in words(line) {
            let path = word.trim_end_matches(['.', ':']);
            if !is_path(path) {
                continue;
            }
            let before = &line[line.floor_char_boundary(at.saturating_sub(LOOK_BACK))..at];
            let is_rule = at == 0 && word.ends_with(':');
            // A key of `exports` is a name for others to use.
            let is_key = line[at + word.len()..].starts_with("\":");
            let role = if at >= comment {
                Role::Comment
            } else if is_rule || is_key || is_optional(before, &line[at + word.len()..]) {
                Role::Optional
            } else {
                Role::Used
            };
            mentions.push(Mention { line: number, path: path.to_owned(), role });
        }
    }
    mentions
}

fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends_word = |c: char| c.is_ascii() && " \t\"'`=,;()[]<>|&".contains(c);
    line.split(ends_word).scan(0, |next, word| {
        let at = std::mem::replace(next, *next + word.len() + 1);
        Some((at, word))
    })
}

/// URLs, globs, flags and words with variables in them are not paths.
fn is_path(word: &str) -> bool {
    let plain = |c: char| c.is_alphanumeric() || "._-/".contains(c);
    let has_extension = || path::extension(word).starts_with(char::is_alphabetic);
    !word.starts_with(['/', '-'])
        && (word.contains('/') || has_extension())
        && word.chars().all(plain)
}

fn comment_start(line: &str) -> Option<usize> {
    let code = line.trim_start();
    let openers = ["#", "//", "/*", "* ", "<!--", "REM ", "::"];
    if openers.iter().any(|opener| code.starts_with(opener)) {
        return Some(0);
    }
    line.find(" # ").or_else(|| line.find(" // "))
}

fn is_optional(before: &str, after: &str) -> bool {
    // The path is any argument of one of the first commands, or the word after one of the rest.
    let makes_or_tests = pattern!(
        r"\b(rm|rmdir|touch|mkdir|tee|wget|echo|clone|wildcard|exists\w*|Test-Path)\b[^;&|]*\z|",
        r#"(>|\s-[oO]|--out[a-z-]*|(\[|\btest)( !)? -[defrsx])[\s="']*\z"#,
    );
    let copies =
        (before.split_whitespace()).any(|word| matches!(word, "cp" | "mv" | "ln" | "COPY"));
    let after = after.trim_start_matches(['"', '\'', ' ']);
    let is_last = after.is_empty() || after.starts_with(['&', ';']);
    (copies && is_last) || makes_or_tests.is_in(before)
}
