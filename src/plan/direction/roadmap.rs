//! The open items of a project's roadmap. Most checkbox lists are not roadmaps, so the headings
//! decide.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Statement, purpose};
use crate::analysis::Files;
use crate::contract::Material;
use crate::plan::detect::excerpt;
use crate::sys::Lines;

const MAX_ITEMS: usize = 50;
const AGENTS: &str = "AGENTS.md";
/// Headings are compared in lower case, with only their letters and digits.
const PLANS: [&str; 11] = [
    "roadmap",
    "todo",
    "backlog",
    "planned",
    "futurework",
    "futureplans",
    "futureimprovements",
    "futureenhancements",
    "upcoming",
    "로드맵",
    "향후계획",
];
const NOT_PLANS: [&str; 20] = [
    "done",
    "complete",
    "shipped",
    "released",
    "implemented",
    "nongoal",
    "notplanned",
    "wont",
    "outofscope",
    "rejected",
    "checklist",
    "template",
    "example",
    "contribut",
    "howto",
    "principles",
    "versionpolicy",
    "supportpolicy",
    "releasepolicy",
    "완료",
];
const SOMEDAY: [&str; 9] = [
    "consideration",
    "exploratory",
    "underdiscussion",
    "idea",
    "maybe",
    "someday",
    "longterm",
    "later",
    "wishlist",
];
const PRIORITIES: [&str; 3] = ["priorities", "currentfocus", "goals"];

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Item {
    pub path: String,
    pub line: u32,
    /// Plain text, with its code spans.
    pub text: String,
    /// The item that it is a part of.
    pub parent: Option<String>,
    /// How many open items are listed under it.
    pub parts: usize,
    /// Whether it stands under a heading such as "Ideas".
    pub someday: bool,
}

/// Any list item, with what surrounds it.
#[derive(Default)]
struct Entry {
    line: u32,
    text: String,
    ticked: Option<bool>,
    struck: bool,
    /// Bytes of `text` that are links.
    linked: usize,
    parent: Option<usize>,
    headings: Vec<String>,
}

pub fn open_items(files: &Files) -> Vec<Item> {
    let own_files = ["", "docs/", "doc/", ".github/"].into_iter().flat_map(|folder| {
        let names = ["ROADMAP", "Roadmap", "roadmap", "TODO", "Todo", "todo", "BACKLOG", "backlog"];
        names.map(|name| format!("{folder}{name}.md"))
    });
    let with_a_section = purpose::readme(files).into_iter().chain([AGENTS]);
    let documents = (own_files.map(|path| (path, true)))
        .chain(with_a_section.map(|path| (path.to_owned(), false)));
    let items = documents
        .filter_map(|(path, is_whole)| Some(items_in(&path, &files.text(&path)?, is_whole)));
    items.flatten().take(MAX_ITEMS).collect()
}

pub fn priorities(files: &Files) -> Vec<Statement> {
    let entries = entries(&files.text(AGENTS).unwrap_or_default());
    (entries.iter().filter(|entry| entry.is_under(&PRIORITIES) && !entry.is_under(&NOT_PLANS)))
        .map(|entry| Statement::new(&entry.text, AGENTS))
        .take(10)
        .collect()
}

fn items_in(path: &str, text: &str, is_whole_file: bool) -> Vec<Item> {
    let entries = entries(text);
    let is_planned = |entry: &Entry| {
        // A title such as "Todo App" names the project, and heads the whole README.
        let heads_a_plan = |heading: &String| {
            PLANS.iter().any(|word| {
                // "Sync (planned)" heads the description of one feature.
                heading.ends_with(word) && *word != "planned"
                    || heading
                        .strip_prefix(word)
                        .is_some_and(|rest| *word != "todo" || matches!(rest, "s" | "list"))
            })
        };
        let in_plan = is_whole_file || entry.headings.iter().skip(1).any(heads_a_plan);
        (in_plan || (entry.ticked.is_some() && entry.is_under(&["nextsteps"])))
            && !entry.is_under(&NOT_PLANS)
    };
    // In a plan with checkboxes, plain bullets are notes and not items.
    let has_boxes = entries.iter().any(|entry| entry.ticked.is_some() && is_planned(entry));
    let is_open = |entry: &Entry| {
        let lower = entry.text.to_lowercase();
        let is_marked_done = entry.struck
            || ["✅", "✔", "(done", "[done", "done:"].iter().any(|mark| lower.contains(mark));
        let is_item = entry.ticked.map_or(!has_boxes && entry.parent.is_none(), |ticked| !ticked);
        is_item && is_planned(entry) && !is_marked_done && entry.linked < entry.text.trim().len()
    };
    let mut parts = vec![0; entries.len()];
    for entry in entries.iter().filter(|entry| is_open(entry) || (!has_boxes && !entry.struck)) {
        if let Some(parent) = entry.parent {
            parts[parent] += 1;
        }
    }
    let plain = |entry: &Entry| excerpt(&Material::visible(&entry.text), 300);
    (entries.iter().zip(parts).filter(|(entry, _)| is_open(entry)))
        .take(MAX_ITEMS)
        .map(|(entry, parts)| Item {
            path: path.to_owned(),
            line: entry.line,
            text: plain(entry),
            parent: entry.parent.map(|at| plain(&entries[at])),
            parts,
            someday: entry.is_under(&SOMEDAY),
        })
        .collect()
}

impl Entry {
    fn is_under(&self, words: &[&str]) -> bool {
        let mut below_the_title = self.headings.iter().skip(1);
        below_the_title.any(|heading| words.iter().any(|word| heading.contains(word)))
    }
}

fn entries(text: &str) -> Vec<Entry> {
    let lines = Lines::of(text);
    let mut entries: Vec<Entry> = Vec::new();
    // The first entry is the document's title, and is empty if there is none.
    let mut headings = vec![(HeadingLevel::H1, String::new())];
    let mut open: Vec<usize> = Vec::new();
    let (mut in_heading, mut in_link, mut in_code) = (false, false, false);
    let options = Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        let current = open.last().and_then(|&at| entries.get_mut(at));
        match (event, current) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                let is_title =
                    level == HeadingLevel::H1 && headings.len() == 1 && headings[0].1.is_empty();
                let above = headings.iter().skip(1).take_while(|(above, _)| *above < level).count();
                headings.truncate(if is_title { 0 } else { above + 1 });
                headings.push((level, String::new()));
                in_heading = true;
            }
            (Event::End(TagEnd::Heading(_)), _) => in_heading = false,
            (Event::Text(words), _) if in_heading => {
                if let Some((_, heading)) = headings.last_mut().filter(|last| last.1.len() < 100) {
                    heading.extend(
                        words.to_lowercase().chars().filter(|c| c.is_alphanumeric()).take(100),
                    );
                }
            }
            (Event::Start(Tag::Item), _) => {
                entries.push(Entry {
                    line: lines.at(span.start),
                    parent: open.last().copied(),
                    headings: headings.iter().map(|(_, heading)| heading.clone()).collect(),
                    ..Entry::default()
                });
                open.push(entries.len() - 1);
            }
            (Event::End(TagEnd::Item), _) => drop(open.pop()),
            (Event::Start(Tag::Link { .. }), _) => in_link = true,
            (Event::End(TagEnd::Link), _) => in_link = false,
            (Event::Start(Tag::CodeBlock(_)), _) => in_code = true,
            (Event::End(TagEnd::CodeBlock), _) => in_code = false,
            (Event::TaskListMarker(ticked), Some(entry)) => entry.ticked = Some(ticked),
            (Event::Start(Tag::Strikethrough), Some(entry)) => entry.struck = true,
            (Event::Text(words), Some(entry)) if !in_code => {
                entry.linked += if in_link { words.len() } else { 0 };
                entry.text += &words;
            }
            (Event::Code(code), Some(entry)) => entry.text += &format!("`{code}`"),
            (Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph), Some(entry)) => {
                entry.text.push(' ')
            }
            _ => {}
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixture::Project;

    fn open(files: &[(&str, &str)]) -> Vec<String> {
        let items = open_items(&Project::folder(files).files());
        (items
            .iter()
            .map(|item| format!("{}:{} {} ({})", item.path, item.line, item.text, item.parts)))
        .collect()
    }

    #[test]
    fn only_what_is_planned_and_open_is_an_item() {
        let readme = "# Todo\n- [ ] a demo entry\n## Todo API\n- lists entries\n## 🚀 Road map\n- [x] shipped\n\
            - [ ] **Export**\n  - [ ] as `csv`\n  - [x] as text\n- [ ] ~~dropped~~\n- a remark\n\
            ### Done\n- [ ] never ticked\n## Before a release\n- [ ] tag it\n```\n## Roadmap\n- [ ] quoted\n```\n";
        let found = open(&[
            ("README.md", readme),
            ("TODO.md", "# To do\n- [Contents](#contents)\n- Sort the list\n- Undo ✅\n"),
            (".github/pull_request_template.md", "## TODO\n- [ ] Add tests\n"),
            ("CONTRIBUTING.md", "## TODO\n- [ ] Sign the agreement\n"),
        ]);
        assert_eq!(
            found,
            ["TODO.md:3 Sort the list (0)", "README.md:7 Export (1)", "README.md:8 as `csv` (0)"]
        );
    }
}
