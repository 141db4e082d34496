//! Keeping other people's text inert in terminals, Markdown and shell commands.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Spells out what could move the cursor or reorder a line. Newlines and tabs are kept.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_unprintable(c) && c != '\n' && c != '\t' {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

pub fn is_unprintable(c: char) -> bool {
    let reorders =
        matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}');
    c.is_control() || reorders
}

/// As [`printable`], for a value that must not start a line of its own.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', " ")
}

/// At most `limit` characters, with an ellipsis where the text was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end()).into()
}

/// The end of a command's output, which is where it says what went wrong.
pub fn tail(text: &str, lines: usize) -> String {
    let mut last: Vec<Cow<'_, str>> =
        (text.trim_end().lines().rev().take(lines)).map(|line| clip(line, 400)).collect();
    last.reverse();
    last.join("\n")
}

/// Lower-case words joined by hyphens, for file and branch names. Any script is kept.
pub fn slug(text: &str, max_bytes: usize) -> String {
    let mut slug = String::new();
    let lower = text.to_lowercase();
    for word in lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.is_empty() {
            slug.push_str(&word[..word.floor_char_boundary(max_bytes)]);
        } else if slug.len() + 1 + word.len() <= max_bytes {
            slug.extend(["-", word]);
        } else {
            break;
        }
    }
    slug
}

/// A number with its noun, such as "1 file" or "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The text with the user name and password of every URL taken out. The user of an SSH address stays.
pub fn without_url_credentials(text: &str) -> Cow<'_, str> {
    static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(https?://)[^/\s]+@|(://)[^/\s:@]*:[^/\s]*@").expect("a valid pattern")
    });
    CREDENTIALS.replace_all(text, "$1$2")
}

/// Quotes text as one word of a shell command.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or_else(|_| "''".into())
}

/// Quotes each word, and joins them as a shell command.
pub fn shell_command(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ")
}

/// Markdown that renders as this text, on one line. Code spans stay, as they are inert.
pub fn markdown_inline(text: &str) -> String {
    let line = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let pieces: Vec<&str> = line.split('`').collect();
    let balanced = pieces.len() % 2 == 1 && !line.contains("``");
    let escape = |piece: &str| -> String {
        let special = |c: char| "\\*_[]<>|#~&!".contains(c);
        piece.chars().flat_map(|c| special(c).then_some('\\').into_iter().chain([c])).collect()
    };
    let escaped: Vec<String> = (pieces.iter().enumerate())
        .map(|(at, piece)| if balanced && at % 2 == 1 { piece.to_string() } else { escape(piece) })
        .collect();
    escaped.join(if balanced { "`" } else { "\\`" })
}

/// As [`markdown_inline`], for a forge: a word that could mention someone, name an issue or be a
/// link is put in a code span, where it does none of that.
pub fn markdown_prose(text: &str) -> String {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:`[^`]+`|\S)+").expect("a valid pattern"));
    static SPAN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[(]?`[^`]+`[).,;:]*$").expect("a valid pattern"));
    static ACTIVE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)[@#`]|://|www\.|gh-[0-9]").expect("a valid pattern"));
    let line = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let words = WORD.find_iter(&line).map(|word| match word.as_str() {
        span if SPAN.is_match(span) => span.to_owned(),
        word if ACTIVE.is_match(word) => markdown_code(word),
        word => markdown_inline(word),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// A code span that the text cannot close.
pub fn markdown_code(text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", one_line(text))
}

/// A fenced block that the text cannot close.
pub fn markdown_fence(text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}\n{}\n{fence}", printable(text).trim_end())
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn escapes_are_spelled_out() {
        assert_eq!(one_line("a\x1b[2J\u{202e}\nb"), "a\\u{1b}[2J\\u{202e}\\nb");
    }

    #[test]
    fn slugs_keep_any_script_and_cut_between_words() {
        assert_eq!(slug("Fix the `dev.txt` path!", 15), "fix-the-dev-txt");
        assert_eq!(slug("중복 정리 ../x", 40), "중복-정리-x");
        assert_eq!(slug("중복정리", 7), "중복");
    }

    #[test]
    fn prose_mentions_nobody_and_names_no_issue() {
        assert_eq!(markdown_prose("Ask @al, see #1 in `a b`."), "Ask `@al,` see `#1` in `a b`.");
        let parts = ["`", "``", "\n", " ", "@a", "#1", "\\", "<b>", "(", ".", "[x](y)", "z"];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let text: String = (0..random.usize(1..9)).flat_map(|_| random.choice(parts)).collect();
            for event in Parser::new(&format!("x {}", markdown_prose(&text))) {
                match event {
                    Event::Text(plain) => assert!(!plain.contains(['@', '#']), "{text:?}"),
                    Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(_) => {}
                    markup => panic!("{markup:?} in {text:?}"),
                }
            }
        }
    }

    #[test]
    fn no_text_becomes_markup() {
        let parts = ["`", "``", "```", "\n", "\r", "# ", "<b>", "![x](y)", "*a*", "\\", " ", "z"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String =
                (0..random.usize(1..8)).map(|_| random.choice(parts).unwrap()).collect();
            let (inline, code) = (markdown_inline(&text), markdown_code(&text));
            let page = format!("x {inline}\n\nx {code}\n\n{}\n", markdown_fence(&text));
            let markup = Parser::new(&page).find(|event| {
                !matches!(
                    event,
                    Event::Text(_)
                        | Event::Code(_)
                        | Event::Start(Tag::Paragraph | Tag::CodeBlock(_))
                        | Event::End(TagEnd::Paragraph | TagEnd::CodeBlock)
                )
            });
            assert_eq!(markup, None, "{text:?}");
        }
    }
}
