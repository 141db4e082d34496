//! ASCII regular expressions over text, which compile and run faster than Unicode ones.

use regex::bytes::{Regex, RegexBuilder};

/// A `&'static Pattern`, compiled when it is first used.
macro_rules! pattern {
    ($($part:literal),+ $(,)?) => {{
        use $crate::sys::pattern::Pattern;
        static PATTERN: std::sync::LazyLock<Pattern> =
            std::sync::LazyLock::new(|| Pattern::new(concat!($($part),+)));
        &*PATTERN
    }};
}

/// Declares named patterns, which are compiled when first used.
macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $($part:literal)+;)+) => {
        $($(#[$doc])* static $name: std::sync::LazyLock<$crate::sys::pattern::Pattern> =
            std::sync::LazyLock::new(|| $crate::sys::pattern::Pattern::new(concat!($($part),+)));)+
    };
}

pub(crate) use {pattern, patterns};

pub struct Pattern(Regex);

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        let regex = (RegexBuilder::new(pattern).unicode(false).multi_line(true)).build();
        Self(regex.expect("the pattern is valid"))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    /// Each match with its offset: the whole of it, then its groups. An unused group is empty.
    pub fn all<'t, const N: usize>(
        &self,
        text: &'t str,
    ) -> impl Iterator<Item = (usize, [&'t str; N])> {
        self.0.captures_iter(text.as_bytes()).map(move |found| {
            let group = |index| text.get(found.get(index)?.range());
            let groups = std::array::from_fn(|index| group(index).unwrap_or_default());
            (found.get_match().start(), groups)
        })
    }

    /// The text with `by` in place of each match.
    pub fn replace(&self, text: &str, by: &str) -> String {
        String::from_utf8_lossy(&self.0.replace_all(text.as_bytes(), by.as_bytes())).into_owned()
    }

    pub fn first<'t, const N: usize>(&self, text: &'t str) -> Option<[&'t str; N]> {
        self.all(text).next().map(|(_, groups)| groups)
    }

    /// The groups of the first match, without the whole of it.
    pub fn groups<'t, const N: usize>(&self, text: &'t str) -> Option<[&'t str; N]> {
        // Most texts do not match, which is far quicker to find out without groups.
        let found = self.is_in(text).then(|| self.0.captures(text.as_bytes()))??;
        let group = |index: usize| text.get(found.get(index + 1)?.range());
        Some(std::array::from_fn(|index| group(index).unwrap_or_default()))
    }

    /// The text with each match, given as by `all`, replaced.
    pub fn replace_with<const N: usize>(
        &self,
        text: &str,
        by: impl Fn([&str; N]) -> String,
    ) -> String {
        let (mut replaced, mut from) = (String::new(), 0);
        for (at, groups) in self.all(text) {
            replaced += text.get(from..at).unwrap_or_default();
            replaced += &by(groups);
            from = at + groups[0].len();
        }
        replaced + text.get(from..).unwrap_or_default()
    }

    /// Each match with its offset. Without groups, this is several times as fast as `all`.
    pub fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
        (self.0.find_iter(text.as_bytes()))
            .filter_map(|found| Some((found.start(), text.get(found.range())?)))
    }
}
