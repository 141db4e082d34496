//! Rust source, cut down to what a scan looks at, so that it parses several times as fast.
//!
//! Comments and indentation go. Strings, the insides of macro calls, plain arguments, and bodies in
//! which nothing is repeated each become one word, which is equal for equal code. Every line keeps
//! its number. So what is found in the source is also found in its digest, and perhaps more.

use std::hash::{DefaultHasher, Hasher};
use std::io::Write;

use super::{MAX_DEPTH, outline};

/// Starts a word that stands for code.
pub const STAND_IN: &str = "_0x";
/// Shorter code is not worth a word, and may be a constant that `hollow_test` has to see.
const MIN_BYTES: usize = 13;
const MIN_BODY_BYTES: usize = 80;

struct Group {
    /// Where its inside starts in the digest.
    start: usize,
    is_macro: bool,
    is_arguments: bool,
    /// Whether it is a function's body.
    is_body: bool,
    holds_body: bool,
    /// Whether it holds a block or a condition.
    matters: bool,
}

/// `None` if the brackets do not pair up, or nest too deeply.
pub fn of(source: &str) -> Option<String> {
    let (mut rest, mut out) = (source.as_bytes(), Vec::with_capacity(source.len() / 2));
    let mut groups: Vec<Group> = Vec::new();
    while let [byte, after @ ..] = rest {
        let length = match rest {
            [b'/', b'/', ..] => rest.iter().position(|byte| *byte == b'\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => {
                let length = block_comment(rest)?;
                out.push(b' ');
                out.extend(newlines(&rest[..length]));
                length
            }
            [b'\n', ..] => {
                out.push(b'\n');
                1 + after.iter().take_while(|byte| **byte == b' ').count()
            }
            [b'"', ..] => {
                let length = string(rest, &mut out)?;
                let _ = write!(out, "\"{:x}\"", hash(&rest[..length]));
                out.extend(newlines(&rest[..length]));
                length
            }
            [b'\'', ..] => {
                let length = match after {
                    [b'\\', _, more @ ..] => 4 + more.iter().position(|byte| *byte == b'\'')?,
                    [_, b'\'', ..] => 3,
                    _ => 1,
                };
                out.extend(&rest[..length]);
                length
            }
            [b'(' | b'[' | b'{', ..] => {
                (groups.len() < MAX_DEPTH).then_some(())?;
                groups.push(Group::open(*byte, &mut out));
                1
            }
            [b')' | b']' | b'}', ..] => {
                let group = groups.pop()?;
                let holds_body = group.is_body || group.holds_body;
                let matters = group.close(*byte, &mut out)?;
                if let Some(outer) = groups.last_mut() {
                    outer.matters |= matters;
                    outer.holds_body |= holds_body;
                }
                1
            }
            _ => {
                if let ([b'=', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..], Some(group)) =
                    (rest, groups.last_mut())
                {
                    group.matters = true;
                }
                out.push(*byte);
                1
            }
        };
        rest = &rest[length..];
    }
    String::from_utf8(out).ok().filter(|_| groups.is_empty())
}

impl Group {
    fn open(bracket: u8, out: &mut Vec<u8>) -> Self {
        let ends_word = |text: &[u8]| {
            text.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        };
        let head =
            || out.rsplit(|byte| matches!(byte, b';' | b'{' | b'}')).next().unwrap_or_default();
        let group = Self {
            start: out.len() + 1,
            is_macro: (out.strip_suffix(b"!").or(out.strip_suffix(b"! "))).is_some_and(ends_word),
            is_arguments: bracket == b'(' && ends_word(out) && !out.ends_with(b"pub"),
            matters: bracket == b'{',
            is_body: bracket == b'{' && head().windows(3).any(|window| window == b"fn "),
            holds_body: false,
        };
        out.push(bracket);
        group
    }

    /// Whether what is left of it matters.
    fn close(self, bracket: u8, out: &mut Vec<u8>) -> Option<bool> {
        let word = self.stand_in(str::from_utf8(&out[self.start..]).ok()?);
        if let Some(word) = &word {
            let lines = newlines(&out[self.start..]);
            out.truncate(self.start);
            out.extend(word.bytes().chain(lines));
        }
        out.push(bracket);
        Some(self.matters && (word.is_none() || self.is_body))
    }

    fn stand_in(&self, inside: &str) -> Option<String> {
        let code = || String::from_iter(inside.split_ascii_whitespace());
        if self.is_macro || self.is_arguments && !self.matters {
            (inside.len() >= MIN_BYTES).then(|| format!("{STAND_IN}{:x}", hash(code().as_bytes())))
        } else if self.is_body && !self.holds_body && inside.len() >= MIN_BODY_BYTES {
            let code = Some(code()).filter(|code| !outline::may_repeat(code))?;
            Some(format!("{STAND_IN}{:x}_{}", hash(code.as_bytes()), outline::branches(inside)))
        } else {
            None
        }
    }
}

/// How many branches a body had before it was cut.
pub fn branches_cut_from(body: &str) -> Option<u32> {
    let word = body.strip_prefix('{')?.strip_prefix(STAND_IN)?;
    word.split_once('_')?.1.trim_end_matches(['\n', '}']).parse().ok()
}

/// Short, since a clash only makes the caller read the source itself.
fn hash(bytes: &[u8]) -> u32 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish() as u32
}

fn newlines(text: &[u8]) -> std::iter::RepeatN<u8> {
    std::iter::repeat_n(b'\n', text.iter().filter(|byte| **byte == b'\n').count())
}

/// The length of the comment that starts the text. Such comments nest.
fn block_comment(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        let (deeper, step) = match text.get(at..at + 2)? {
            b"/*" => (1, 2),
            b"*/" => (-1, 2),
            _ => (0, 1),
        };
        (depth, at) = (depth + deeper, at + step);
    }
    Some(at)
}

/// The length of the string that starts the text. A raw one's `r#` is taken back out of the digest.
fn string(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let fence = out.iter().rev().take_while(|byte| **byte == b'#').count();
    let is_raw = out[..out.len() - fence].ends_with(b"r");
    if is_raw {
        out.truncate(out.len() - fence - 1);
    }
    let mut at = 1;
    loop {
        match text.get(at..)? {
            [b'"', ..] if !is_raw => return Some(at + 1),
            [b'"', after @ ..] if after.get(..fence)?.iter().all(|byte| *byte == b'#') => {
                return Some(at + 1 + fence);
            }
            [b'\\', ..] if !is_raw => at += 2,
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::syntax::{Code, Language};

    #[test]
    fn this_programs_own_functions_are_the_same_in_their_digests() {
        let outline = |source: &str| {
            let functions = Code::read(Language::Rust, source).unwrap().functions;
            Vec::from_iter((functions.into_iter()).map(|function| {
                (
                    function.name,
                    function.line,
                    function.last_line,
                    function.branches,
                    function.is_public,
                )
            }))
        };
        for file in walkdir::WalkDir::new("src/analysis").into_iter().flatten() {
            if file.file_type().is_file() {
                let source = std::fs::read_to_string(file.path()).unwrap();
                let digest = of(&source).unwrap();
                assert!(digest.len() < source.len());
                assert_eq!(outline(&digest), outline(&source), "{:?}", file.path());
            }
        }
    }

    #[test]
    fn a_copy_is_found_through_its_digest_and_a_near_copy_is_not() {
        let copies = |other: &str| {
            let source = format!(
                "#[test]\nfn a() {{ check(r#\"a \")\"#, ' ', &[]); }}\n#[test]\nfn b() {{ check({other}); }}"
            );
            Code::parse(Language::Rust, &source).unwrap().copied_tests.len()
        };
        assert_eq!(copies("r#\"a \")\"#, /* why */\n' ', &[]"), 1);
        assert_eq!(copies("r#\"a  \")\"#, ' ', &[]"), 0);
    }

    #[test]
    fn a_repeat_in_a_long_body_is_still_found() {
        let found = |code: &str| {
            let source = format!("fn f() {{ {} {code} }}", "let one = other.thing; ".repeat(5));
            let code = Code::parse(Language::Rust, &source).unwrap();
            code.repeated_operands.len() + code.diagnostics.len()
        };
        for repeat in [
            "if a.b > 1 && c\n&& (a.b > 1) {}",
            "g(a.b == a.b);",
            "x = &a.b == &a.b;",
            "if a { g() } else if b {} else if a {}",
            "if a { g(1) } else { g(1) }",
            "if a { loop { g() } } else { loop { g() } }",
        ] {
            assert_eq!(found(repeat), 1, "{repeat}");
        }
        assert_eq!(found("if a.b == 1 || a.b == 2 { g(1) } else { g(2) }"), 0);
    }

    #[test]
    fn no_text_panics_or_moves_a_line() {
        let mut random = fastrand::Rng::with_seed(4);
        let pieces = Vec::from_iter(
            "( ) { } [ ] ' \" \\ r # f ! /* */ // \n 가 == long_enough_to_cut".split(' '),
        );
        for _ in 0..20_000 {
            let source = String::from_iter(
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]),
            );
            if let Some(digest) = of(&source) {
                assert_eq!(
                    digest.matches('\n').count(),
                    source.matches('\n').count(),
                    "{source:?}"
                );
            }
        }
    }
}
