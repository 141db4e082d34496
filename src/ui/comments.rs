//! Comments on the lines of a diff, which are collected and then sent as one revision.

use itertools::Itertools;

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub path: String,
    /// In the new file. A removed line has the number of the one that follows it.
    pub line: u32,
}

#[derive(Default)]
pub struct Comments(Vec<(Place, String)>);

impl Comments {
    pub fn add(&mut self, place: Place, words: &str) {
        self.0.push((place, words.to_owned()));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn is_on(&self, place: &Place) -> bool {
        self.0.iter().any(|(commented, _)| commented == place)
    }

    /// The words about the whole change, and then a line for each comment.
    pub fn after(&self, words: &str) -> String {
        let lines =
            self.0.iter().map(|(Place { path, line }, words)| format!("{path}:{line}: {words}"));
        [words.to_owned()].into_iter().chain(lines).join("\n").trim().to_owned()
    }
}

/// The place of each line of a patch. A header has none.
pub fn places<'a>(patch: impl Iterator<Item = &'a str>) -> Vec<Option<Place>> {
    let (mut path, mut next) = ("", None);
    let place_of = |line: &'a str| {
        if line.starts_with("diff --git ") {
            next = None;
        } else if let Some(ranges) = line.strip_prefix("@@ -") {
            let new = ranges.split_once(" +").and_then(|(_, new)| new.split([',', ' ']).next());
            next = new.and_then(|start| start.parse::<u32>().ok());
        } else if let Some(number) = next {
            next = Some(number + u32::from(!line.starts_with(['-', '\\'])));
            return Some(Place { path: path.to_owned(), line: number.max(1) });
        } else if let Some(name) = line.strip_prefix("+++ b/").or(line.strip_prefix("--- a/")) {
            path = name.trim_end();
        }
        None
    };
    patch.map(place_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_numbered_as_in_the_new_file() {
        let patch = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -4,2 +7,2 @@\n same\n--- a/old\n+new\n\
                     diff --git a/b b/b\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone";
        let found = places(patch.lines()).into_iter().flatten();
        let found = Vec::from_iter(found.map(|place| format!("{}:{}", place.path, place.line)));
        assert_eq!(found, ["a:7", "a:8", "a:8", "b:1"]);
    }
}
