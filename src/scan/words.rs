//! Names in a text, whatever its language.

pub fn of(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |c: char| !(c.is_alphanumeric() || c == '_');
    text.split(ends_word).filter(|word| !word.is_empty())
}
