//! Other people's words that a task rests on: an issue, a log, a model's proposal.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::secret;
use crate::sys::text;

const MAX_LINES: usize = 80;
const MAX_LINE_CHARS: usize = 1000;
const MAX_CHARS: usize = 8000;

/// It is short enough to read, and the person who approves is shown all that the agent will be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Material {
    /// Such as "issue 12".
    pub source: String,
    pub text: String,
}

impl Material {
    /// Keeps the start of a long text.
    pub fn new(source: impl AsRef<str>, text: &str) -> Self {
        let text = secret::mask(&Self::visible(text));
        Self::of(source.as_ref(), &fitting(text.trim().lines()))
    }

    /// Keeps the end, which is where output says what went wrong.
    pub fn end_of(source: impl AsRef<str>, output: &str) -> Self {
        let output = secret::mask(&Self::visible(&console::strip_ansi_codes(output)));
        let mut lines = fitting(output.trim().lines().rev());
        lines.reverse();
        Self::of(source.as_ref(), &lines)
    }

    /// Without the characters that a model reads and a screen does not draw.
    pub fn visible(text: &str) -> String {
        let is_hidden = |c: char| matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}');
        text.replace(is_hidden, "")
    }

    fn of(source: &str, lines: &[String]) -> Self {
        Self {
            source: text::one_line(&secret::mask(&Self::visible(source))),
            text: text::printable(&lines.join("\n")),
        }
    }
}

fn fitting<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let (mut kept, mut size) = (Vec::new(), 0);
    for line in lines {
        let line = text::clip(line.trim_end(), MAX_LINE_CHARS);
        size += line.chars().count();
        if kept.len() == MAX_LINES || size > MAX_CHARS {
            kept.push("(cut here)".to_owned());
            break;
        }
        kept.push(line.into_owned());
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_visible_and_says_where_it_was_cut() {
        assert_eq!(Material::new("", "a\u{200b}\u{e0041}b\x1b").text, "ab\\u{1b}");
        let long: String = (0..500).map(|n| format!("{n}\n")).collect();
        assert!(Material::new("", &long).text.ends_with("79\n(cut here)"));
        assert!(Material::end_of("", &long).text.starts_with("(cut here)\n420"));
    }
}
