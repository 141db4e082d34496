//! The words that say what a text is about.

use std::collections::BTreeSet;

/// Stop words, which any goal and any task could hold.
const EMPTY: &str = "a about add all also an and any app are as at be before better but by can code \
    correct do each every file first fix for from get go good has have how improve in into is it its js \
    keep less let make md more most must new no not now of on one only or other our out over project py \
    rs should so some src support than that the their them then these they this to tool ts up use user \
    using was we what when where which while who will with without work you your";

/// The text's words, in lower case and stemmed, so that "exports" matches `export_csv` and
/// `CsvExporter`.
pub fn of(text: &str) -> BTreeSet<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in text.chars() {
        spaced.extend((after_lower && c.is_uppercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
        after_lower = c.is_lowercase();
    }
    let is_empty = |word: &str| EMPTY.split_whitespace().any(|empty| stem(empty) == word);
    let stems = spaced.split(|c: char| !c.is_alphabetic()).map(stem);
    stems.filter(|word| word.len() > 1 && !is_empty(word)).map(str::to_owned).collect()
}

fn stem(word: &str) -> &str {
    let endings = ["ations", "ation", "ings", "ing", "ers", "er", "ed", "es", "s", "e"];
    let mut stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| stem.len() >= 3).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_meet_and_filler_does_not_count() {
        assert_eq!(of("Make the CSV exports better"), of("csvExporter.py"));
        assert!(of("Improve the project for all users").is_empty());
    }
}
