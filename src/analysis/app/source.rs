//! Source text that knows which of its parts run.

use std::cell::OnceCell;
use std::ops::Range;

use crate::lang::Language;
use crate::sys::Lines;

/// How far from a match its line is read, so that one long line costs no more than many short.
const REACH: usize = 300;

pub struct Source<'a> {
    /// The dialects of JavaScript are all `JavaScript` here.
    pub language: Language,
    pub text: &'a str,
    lines: OnceCell<Lines>,
    inert: OnceCell<Vec<Range<usize>>>,
}

impl<'a> Source<'a> {
    pub fn new(language: Language, text: &'a str) -> Self {
        Self {
            language: match language {
                Language::TypeScript | Language::Tsx => Language::JavaScript,
                other => other,
            },
            text,
            lines: OnceCell::new(),
            inert: OnceCell::new(),
        }
    }

    pub fn line(&self, at: usize) -> u32 {
        self.lines.get_or_init(|| Lines::of(self.text)).at(at)
    }

    /// The line up to an offset.
    pub fn before(&self, at: usize) -> &'a str {
        let [start, end] = [at.saturating_sub(REACH), at].map(|offset| self.boundary(offset));
        (self.text[start..end].rsplit('\n').next()).unwrap_or_default()
    }

    /// The line from an offset on.
    pub fn after(&self, at: usize) -> &'a str {
        let [start, end] = [at, at + REACH].map(|offset| self.boundary(offset));
        (self.text[start..end].split('\n').next()).unwrap_or_default()
    }

    /// Up to so many bytes from an offset on.
    pub fn slice(&self, at: usize, length: usize) -> &'a str {
        &self.text[self.boundary(at)..self.boundary(at + length)]
    }

    fn boundary(&self, at: usize) -> usize {
        self.text.floor_char_boundary(at)
    }

    /// Whether an offset is outside comments, the insides of strings, and Rust's test modules.
    pub fn runs(&self, at: usize) -> bool {
        let inert = self.inert.get_or_init(|| self.find_inert());
        let next = inert.partition_point(|range| range.end <= at);
        inert.get(next).is_none_or(|range| at < range.start)
    }

    fn find_inert(&self) -> Vec<Range<usize>> {
        use Language::{Go, JavaScript, Python, Rust};
        let bytes = self.text.as_bytes();
        let (mut ranges, mut at) = (Vec::new(), 0);
        while at < bytes.len() {
            // The length of the opener, the closer, and whether the end of a line closes it too.
            let (opener, closer, is_one_line): (usize, &[u8], bool) =
                match (self.language, &bytes[at..]) {
                    (Python, [b'#', ..]) => (1, b"\n", true),
                    (Python, [b'\'', b'\'', b'\'', ..]) => (3, b"'''", false),
                    (_, [b'"', b'"', b'"', ..]) => (3, b"\"\"\"", false),
                    (Python, [b'/', ..]) => (1, b"", true),
                    (_, [b'/', b'/', ..]) => (2, b"\n", true),
                    (_, [b'/', b'*', ..]) => (2, b"*/", false),
                    (Rust, [b'r', b'#', b'"', ..]) => (3, b"\"#", false),
                    (Rust, [b'\'', b'"', b'\'', ..]) => (3, b"", true),
                    (Rust, rest @ [b'#', ..]) if opens_test_module(rest) => (1, b"\0", false),
                    (language, [b'"', ..]) => (1, b"\"", language != Rust),
                    (language, [b'\'', ..]) if language != Rust => (1, b"'", true),
                    (JavaScript | Go, [b'`', ..]) => (1, b"`", false),
                    _ => {
                        at += 1;
                        continue;
                    }
                };
            let mut end = at + opener;
            while let Some(rest @ [byte, ..]) = bytes.get(end..)
                && !rest.starts_with(closer)
                && !(is_one_line && *byte == b'\n')
            {
                end += if *byte == b'\\' { 2 } else { 1 };
            }
            // A template on one line is mostly there for the code in it.
            let inside = &bytes[at..end.min(bytes.len())];
            if closer != b"`" || inside.contains(&b'\n') {
                ranges.push(at + 1..end);
            }
            at = end + closer.len();
        }
        ranges
    }
}

fn opens_test_module(code: &[u8]) -> bool {
    let mut lines = code.split(|byte| *byte == b'\n').take(4);
    code.starts_with(b"#[cfg(test)]")
        && (lines.find(|line| !line.starts_with(b"#")))
            .is_some_and(|line| line.starts_with(b"mod ") && line.ends_with(b"{"))
}
