//! Whether the two names of one test body say the same thing.

use std::collections::HashSet;

const FILLER: &str = "test tests should a an the it is to with using of for in on when then";
/// A shorter word begins another by chance.
const MIN_STEM: usize = 3;

/// They do if each word that sets one apart is a form of a word in the other, or is in the body.
pub(super) fn agree<'t>(names: [&str; 2], body: impl Iterator<Item = &'t str>) -> bool {
    let [one, other] = names.map(|name| {
        let mut words = words_of(name);
        words.retain(|word| !FILLER.split(' ').any(|part| part == word));
        words
    });
    // "int to text" and "text to int".
    if one != other && HashSet::<&String>::from_iter(&one) == HashSet::from_iter(&other) {
        return false;
    }
    let body: HashSet<String> = body.flat_map(words_of).collect();
    let adds_nothing = |name: &[String], to: &[String]| {
        (name.iter())
            .all(|word| body.contains(word) || to.iter().any(|other| are_forms(word, other)))
    };
    adds_nothing(&one, &other) && adds_nothing(&other, &one)
}

/// As "set" and "setting" are, and "uint" and "uint64" are not.
fn are_forms(one: &str, other: &str) -> bool {
    let ending = one.strip_prefix(other).or_else(|| other.strip_prefix(one));
    ending.is_some_and(|ending| {
        ending.is_empty()
            || one.len().min(other.len()) >= MIN_STEM
                && ending.chars().all(char::is_alphabetic)
                && ending != "less"
    })
}

/// In lower case. A sign such as `<` or `-` is a word, since titles may differ in just that.
fn words_of(text: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in text.chars() {
        match c {
            '_' => spaced.push(' '),
            _ if !c.is_alphanumeric() => spaced.extend([' ', c, ' ']),
            _ => {
                spaced.extend((after_lower && c.is_uppercase()).then_some(' '));
                spaced.extend(c.to_lowercase());
            }
        }
        after_lower = c.is_lowercase() || c.is_numeric();
    }
    spaced.split_whitespace().map(Into::into).collect()
}
