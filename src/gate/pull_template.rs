//! A project's pull request template, and where Selfdex's text goes in it.
//!
//! Text is only added. Nothing of the template is removed, and no box is ticked.

use git2::{ObjectType, Repository, Tree};
use pulldown_cmark::{Event, Parser, Tag};

use crate::sys::pattern::{Pattern, pattern};
use crate::sys::{ObjectId, Repo, text};

/// Where GitHub looks, in its order.
const FOLDERS: [&str; 3] = [".github", "", "docs"];
const MAX_BYTES: usize = 20_000;
const LINK_MODE: i32 = 0o120_000;

#[derive(Default)]
pub struct PullTemplate(String);

/// A place in the template: below a heading, and below the comments that explain it.
#[derive(Clone, Copy)]
pub struct Slot {
    at: usize,
    /// The level for headings that are added there.
    pub level: usize,
}

impl PullTemplate {
    /// A project without one, or with one that cannot be read, has an empty one.
    pub fn at(repo: &Repo, commit: &ObjectId) -> Self {
        let read = || {
            let git = repo.open().ok()?;
            let top = commit.tree_in(&git).ok()?;
            FOLDERS.iter().find_map(|folder| match *folder {
                "" => template_in(&git, &top),
                _ => template_in(&git, &git.find_tree(top.get_name(folder)?.id()).ok()?),
            })
        };
        Self(read().unwrap_or_default())
    }

    /// Where the change is described. Without a heading for it, that is the top.
    pub fn description(&self) -> Slot {
        let asks = pattern!(
            r"(?i)descri|summary|\bwhat\b|\bchanges?\b|overview|motivation|\bwhy\b|purpose"
        );
        let other = pattern!(r"(?i)\b(types?|kind|checklist|breaking|test\w*|issues?)\b");
        self.slot(asks, other).unwrap_or(Slot { at: 0, level: 2 })
    }

    /// Where the checks are told. Without a heading for it, they follow the description.
    pub fn testing(&self) -> Slot {
        let (asks, other) = (pattern!(r"(?i)\b(test|verif|validat)"), pattern!(r"(?i)checklist"));
        self.slot(asks, other).unwrap_or_else(|| self.description())
    }

    pub fn filled(&self, mut parts: [(Slot, String); 2]) -> String {
        parts.sort_by_key(|(slot, _)| slot.at);
        let (mut pieces, mut from) = (Vec::new(), 0);
        for (slot, part) in &parts {
            pieces.extend([&self.0[from..slot.at], part]);
            from = slot.at;
        }
        pieces.push(&self.0[from..]);
        let pieces = pieces.iter().map(|piece| piece.trim_matches('\n'));
        Vec::from_iter(pieces.filter(|piece| !piece.trim().is_empty())).join("\n\n") + "\n"
    }

    fn slot(&self, asks: &Pattern, unless: &Pattern) -> Option<Slot> {
        let mut events = Parser::new(&self.0).into_offset_iter();
        let (level, mut at) = events.find_map(|(event, range)| {
            let Event::Start(Tag::Heading { level, .. }) = event else { return None };
            let heading = self.0.get(range.clone())?;
            (asks.is_in(heading) && !unless.is_in(heading)).then_some((level as usize, range.end))
        })?;
        while let Some([comment]) = pattern!(r"\A\s*<!--(?s:.*?)-->").first(&self.0[at..])
            && !comment.is_empty()
        {
            at += comment.len();
        }
        Some(Slot { at, level: (level + 1).min(6) })
    }
}

fn template_in(git: &Repository, folder: &Tree<'_>) -> Option<String> {
    let name = pattern!(r"(?i)\Apull_request_template(\.md|\.txt)?\z");
    let entry = folder.iter().find(|entry| {
        name.is_in(&String::from_utf8_lossy(entry.name_bytes()))
            && entry.kind() == Some(ObjectType::Blob)
            && entry.filemode() != LINK_MODE
    })?;
    let blob = git.find_blob(entry.id()).ok().filter(|blob| blob.size() <= MAX_BYTES)?;
    Some(text::printable(String::from_utf8_lossy(blob.content()).trim_start_matches('\u{feff}')))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(template: &str) -> String {
        let template = PullTemplate(template.to_owned());
        template
            .filled([(template.description(), "DID".into()), (template.testing(), "RAN".into())])
    }

    #[test]
    fn each_part_goes_below_the_heading_that_asks_for_it() {
        for (template, expected) in [
            ("", "DID\n\nRAN\n"),
            ("- [ ] Tests pass\n", "DID\n\nRAN\n\n- [ ] Tests pass\n"),
            ("<!--\n## Summary\n", "DID\n\nRAN\n\n<!--\n## Summary\n"),
            (
                "## Type of change\n- [ ] Fix\n## Summary\n<!-- 왜? -->\nFixes #\n## How was it tested?",
                "## Type of change\n- [ ] Fix\n## Summary\n<!-- 왜? -->\n\nDID\n\nFixes #\n## How was it tested?\n\nRAN\n",
            ),
            ("# Test plan\n# What\n", "# Test plan\n\nRAN\n\n# What\n\nDID\n"),
        ] {
            assert_eq!(filled(template), expected);
        }
    }
}
