//! A command's arguments, split as most programs split them.

use crate::sys::words::listed;

#[derive(Default)]
pub struct Options<'a> {
    /// `-rf` is held as `-r` and `-f`.
    flags: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
}

impl<'a> Options<'a> {
    /// `valued` lists the flags that take a value, with spaces between them.
    pub fn parse(mut words: &'a [String], valued: &str) -> Self {
        let mut options = Self::default();
        loop {
            let (rest, ended) = options.take_flags(words, valued);
            match rest {
                [operand, rest @ ..] if !ended => {
                    options.operands.push(operand);
                    words = rest;
                }
                _ => {
                    options.operands.extend(rest.iter().map(String::as_str));
                    return options;
                }
            }
        }
    }

    /// The flags before the first operand, and the words from there on.
    pub fn leading(words: &'a [String], valued: &str) -> (Self, &'a [String]) {
        let mut options = Self::default();
        let (rest, _) = options.take_flags(words, valued);
        (options, rest)
    }

    /// Whether one of these flags is on. `--dry-run=false` is not.
    pub fn has(&self, names: &str) -> bool {
        self.named(names).any(|value| value != Some("false"))
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.named(names).last()?
    }

    fn named(&self, names: &str) -> impl Iterator<Item = Option<&'a str>> {
        let flags = self.flags.iter().filter(|(name, _)| listed(names, name));
        flags.map(|(_, value)| *value)
    }

    /// Returns what is left, and whether `--` has ended the flags.
    fn take_flags(&mut self, mut words: &'a [String], valued: &str) -> (&'a [String], bool) {
        while let [word, rest @ ..] = words {
            if word == "--" {
                return (rest, true);
            } else if !word.starts_with('-') || word == "-" {
                break;
            }
            self.take_word(word, valued);
            words = rest;
            if let Some((name, value @ None)) = self.flags.last_mut()
                && listed(valued, name)
                && let [next, rest @ ..] = words
            {
                (*value, words) = (Some(next.as_str()), rest);
            }
        }
        (words, false)
    }

    fn take_word(&mut self, word: &'a str, valued: &str) {
        if word.starts_with("--") {
            let pair = word.split_once('=');
            let (name, value) = pair.map_or((word, None), |(name, value)| (name, Some(value)));
            return self.flags.push((name.to_owned(), value));
        }
        let mut letters = word.chars();
        letters.next();
        while let Some(letter) = letters.next() {
            let (name, rest) = (format!("-{letter}"), letters.as_str());
            if listed(valued, &name) && !rest.is_empty() {
                return self.flags.push((name, Some(rest)));
            }
            self.flags.push((name, None));
        }
    }
}
