//! Where in a text there can be anything to find, so that a walk can pass over the rest.

use crate::lang::Language;

/// The offsets of bytes of which every function, test, branch and condition has at least one.
pub struct Marks(Vec<usize>);

impl Marks {
    pub fn of(language: Language, source: &str) -> Self {
        let is_mark = |pair: &[u8]| match (language, pair) {
            (_, b"==") => true,
            (Language::Python, pair) => matches!(pair, [b':', _] | b"if" | b"or" | b"nd"),
            (_, [b'{', _] | b"&&" | b"||") => true,
            (Language::Rust | Language::Go, _) => false,
            // `if`, `for` and `while` need no braces here.
            (_, pair) => matches!(pair, [b'?', _] | b"=>" | b"if" | b"fo" | b"wh"),
        };
        let pairs = source.as_bytes().windows(2).enumerate();
        let mut marks: Vec<usize> =
            (pairs.filter(|(_, pair)| is_mark(pair))).map(|(at, _)| at).collect();
        marks.reverse();
        Self(marks)
    }

    /// Ranges must come in the order of their starts.
    pub fn any_in(&mut self, range: std::ops::Range<usize>) -> bool {
        while self.0.pop_if(|mark| *mark < range.start).is_some() {}
        self.0.last().is_some_and(|mark| *mark < range.end)
    }
}
