//! Which value, if any, is unsafe in a string that is run as SQL, as a command or as HTML.

use super::strings::{Span, Strings};
use crate::sys::pattern::pattern;

/// Unless the string `is_known` to be SQL, it has to read as a statement or a condition.
pub fn in_sql(strings: &Strings<'_>, query: &Span, is_known: bool) -> Option<Span> {
    let statement = pattern!(
        r"(?s)\A[\s(\x00]*((SELECT|WITH)\s.*\sFROM\s|(?i:select\s.*\sfrom\s.*\swhere\s|insert\s+(or\s+\w+\s+)?into\s.*\svalues",
        r"|update\s+\S+\s+set\s|delete\s+from\s+\S+\s+where\s)|(WHERE|AND|OR)\s+[\w.]+\s*(=|I?LIKE\s))",
    );
    let compares = pattern!(r#"(?i)([=<>]|\slike|values\s*\(([^()]*,)?)\s*"?\z"#);
    // A table, a list of placeholders or a clause cannot be bound.
    let names_sql = pattern!(
        r"(?i)sql|placeholder|param|bind|expr|clause|query|col|field|table|cond|_list\z|\Ap\z"
    );
    let built = strings.build(query);
    if !is_known && !statement.is_in(&built.text) {
        return None;
    }
    let is_unsafe = |(at, value): &(usize, Span)| {
        let (before, after) = (&built.text[..*at], &built.text[at + 1..]);
        let is_quoted = before.matches('\'').count() % 2 == 1;
        let is_compared = compares.is_in(before)
            && !after.starts_with(['.', '('])
            && (!names_sql.is_in(strings.code(value)) || strings.is_input(value));
        (is_quoted || is_compared) && !strings.is_harmless(value)
    };
    built.values.iter().find(|value| is_unsafe(value)).map(|(_, value)| value.clone())
}

/// A command that is just one variable is not reported, unless it comes from user input.
pub fn in_shell(strings: &Strings<'_>, command: &Span) -> Option<Span> {
    let built = strings.build(command);
    let has_text = built.has_text();
    let mut values = built.values.into_iter().map(|(_, value)| value);
    values.find(|value| (has_text || strings.is_input(value)) && !strings.is_harmless(value))
}

/// User input, or else a variable that is named like plain text. Others are mostly meant as markup.
pub fn in_html(strings: &Strings<'_>, markup: &Span, is_response: bool) -> Option<Span> {
    let names_text = pattern!(
        r"(?i)\A[\w.?\[\]]*(name|title|message|msg|text|comment|description|input|query|email|bio|value|label|error|note)s?\z"
    );
    let built = strings.build(markup);
    let is_html = !is_response || pattern!(r"</?[a-zA-Z][^<>]*>").is_in(&built.text);
    let values = built.values.into_iter().map(|(_, value)| value);
    let mut open = values.filter(|value| is_html && !strings.is_harmless(value));
    (open.clone().find(|value| strings.is_input(value)))
        .or_else(|| open.find(|value| !is_response && names_text.is_in(strings.code(value))))
}
