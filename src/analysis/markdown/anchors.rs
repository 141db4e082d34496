//! Links from a document to its own headings.
//!
//! Renderers differ in what they make of spaces, signs and case, so only letters and digits are
//! compared. A link that fits no heading even so is dead everywhere.

use std::collections::HashSet;

use super::{Link, unescape};
use crate::sys::pattern::pattern;

#[derive(Default)]
pub(super) struct Anchors {
    headings: HashSet<String>,
    links: Vec<Link>,
}

impl Anchors {
    pub fn add_heading(&mut self, text: &str) {
        self.headings.insert(letters(text));
    }

    pub fn add_link(&mut self, line: u32, url: &str) {
        // Other anchors belong to a forge or a documentation tool: `#L3`, `#method.len`,
        // `#gh-dark-mode-only`.
        let anchor = (url.strip_prefix('#').filter(|rest| !rest.contains(['.', ':', '/', '='])))
            .filter(|rest| !matches!(*rest, "top" | "readme") && !rest.starts_with("gh-"))
            .and_then(unescape)
            .filter(|heading| letters(heading).chars().filter(|c| c.is_alphabetic()).count() > 1);
        self.links.extend(anchor.map(|path| Link { line, path }));
    }

    pub fn dead(mut self, text: &str) -> Vec<Link> {
        // Headings may come from a file that is included when the page is built.
        if self.links.is_empty() || pattern!(r"\{%|\{\{|--8<--|^:::").is_in(text) {
            return Vec::new();
        }
        let explicit = pattern!(r#"(?:\b(?:id|name) *= *["']?|\{ *#)([^"'>}\s]+)"#);
        self.headings.extend(explicit.all(text).map(|(_, [_, id])| letters(id)));
        for (_, [_, html]) in pattern!(r"<[hH][1-6][^>]*>((?s:.)*?)</[hH]").all(text) {
            let visible = html.split('<').map(|part| part.rsplit('>').next().unwrap_or_default());
            self.headings.insert(letters(&String::from_iter(visible)));
        }
        self.links.retain(|link| {
            let name = link.path.trim_start_matches("user-content-");
            // The second heading of a name gets a number.
            let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit());
            ![name, unnumbered].iter().any(|form| self.headings.contains(&letters(form)))
        });
        self.links
    }
}

fn letters(text: &str) -> String {
    (text.chars().filter(|c| c.is_alphanumeric())).flat_map(char::to_lowercase).collect()
}
