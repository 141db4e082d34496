//! The project's purpose and audience, in its own words.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::Files;
use crate::lang::api::build::{Audience, Manifest};
use crate::plan::detect::excerpt;
use crate::sys::pattern::pattern;

/// An introduction comes before this many headings have passed.
const MAX_HEADINGS: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Statement {
    pub text: String,
    pub path: String,
}

impl Statement {
    pub(super) fn new(text: &str, path: &str) -> Self {
        let words: Vec<&str> = text.split_whitespace().collect();
        Self { text: excerpt(&words.join(" "), 240), path: path.to_owned() }
    }
}

/// Returns the purpose and the audience.
pub fn read(files: &Files) -> (Option<Statement>, Option<Statement>) {
    let introduction = readme(files).and_then(|path| {
        let paragraph = introduction(&files.text(path)?)?;
        Some(Statement::new(&paragraph, path))
    });
    let manifests = Manifest::all(files, files.paths().filter(|file| !file.contains('/')));
    let described = manifests.iter().find_map(|manifest| {
        let description = manifest.description.as_ref();
        let description = description.filter(|text| text.contains(' ') && !is_boilerplate(text))?;
        Some(Statement::new(description, &manifest.path))
    });
    let audience = (described.iter().chain(&introduction))
        .find_map(|statement| Some(Statement::new(addressed(&statement.text)?, &statement.path)))
        .or_else(|| {
            manifests.iter().find_map(|manifest| {
                let audience = match manifest.audience.as_ref()? {
                    Audience::Named(people) => people,
                    Audience::CommandLine => "people who run it from a command line",
                    Audience::Library => "developers who use it as a library",
                };
                Some(Statement::new(audience, &manifest.path))
            })
        });
    (described.or(introduction), audience)
}

pub fn readme(files: &Files) -> Option<&'static str> {
    let names = "README.md Readme.md readme.md README.markdown README.rst README.txt README";
    names.split(' ').find(|name| files.contains(name))
}

/// Whether a project generator wrote the text, which then says nothing of the project.
pub fn is_boilerplate(text: &str) -> bool {
    pattern!("(?i)bootstrapped with|this template (provides|should help)|was generated (with|using)|add your description here").is_in(text)
}

/// The first paragraph of real sentences, before the README turns to other matters.
fn introduction(readme: &str) -> Option<String> {
    let (mut text, mut linked, mut headings) = (String::new(), 0, 0);
    let (mut in_image, mut in_link, mut in_list) = (false, false, 0);
    for event in
        Parser::new_ext(readme, Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
    {
        match event {
            Event::Start(Tag::Heading { .. }) if headings == MAX_HEADINGS => break,
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Start(Tag::Paragraph) => (text, linked) = (String::new(), 0),
            Event::Start(Tag::Image { .. }) => in_image = true,
            Event::End(TagEnd::Image) => in_image = false,
            Event::Start(Tag::Link { .. }) => in_link = true,
            Event::End(TagEnd::Link) => in_link = false,
            Event::Start(Tag::List(_)) => in_list += 1,
            Event::End(TagEnd::List(_)) => in_list -= 1,
            Event::Text(words) | Event::Code(words) if !in_image => {
                linked += if in_link { words.len() } else { 0 };
                text += &words;
            }
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::End(TagEnd::Paragraph) if is_boilerplate(&text) => break,
            Event::End(TagEnd::Paragraph) if in_list == 0 => {
                let lower = text.trim().to_lowercase();
                let is_prose = lower.split_whitespace().count() >= 4
                    && linked * 2 < text.len()
                    && lower.starts_with(char::is_alphanumeric)
                    && !lower.ends_with(':');
                let is_aside = pattern!(
                    "sponsor|donat|table of contents|translat|licen[sc]e|copyright|discord|click here|backers|hiring"
                );
                if is_prose && !is_aside.is_in(&lower) {
                    return Some(text);
                }
            }
            _ => {}
        }
    }
    None
}

/// The audience that a text names, such as "small shop owners" in "a planner for small shop
/// owners".
fn addressed(text: &str) -> Option<&str> {
    let people = pattern!(
        r"\b(?:for|helps|lets) ((?:[\w-]+ ){0,2}(?:developers|engineers|teams|students|teachers|researchers|",
        r"scientists|maintainers|owners|designers|writers|beginners|operators|administrators|analysts|staff|people|users))\b",
    );
    people.first(text).map(|[_, audience]| audience)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixture::Project;

    #[test]
    fn badges_sponsors_contents_and_templates_are_no_purpose() {
        let readme = "# Shelf\n\n[![CI is passing today](a.svg)](b) [Docs](c) [The chat room](d)\n\n\
            Thanks to our sponsor Acme for the servers.\n\n## Contents\n\n- How to install the thing\n\n- Usage\n\n\
            ## About\n\nShelf counts stock\nfor small shop owners.\n";
        let (purpose, audience) = read(&Project::folder(&[("README.md", readme)]).files());
        assert_eq!(purpose.unwrap().text, "Shelf counts stock for small shop owners.");
        assert_eq!(audience.unwrap().text, "small shop owners");

        let template =
            "This is a project bootstrapped with a tool.\n\nOpen the page in your browser.";
        assert_eq!(introduction(template), None);
    }

    #[test]
    fn a_manifest_speaks_first() {
        let project = Project::folder(&[
            ("README.md", "It has a long story behind it."),
            ("package.json", r#"{"description": "Counts stock", "bin": "cli.js"}"#),
        ]);
        let (purpose, audience) = read(&project.files());
        assert_eq!(purpose, Some(Statement::new("Counts stock", "package.json")));
        assert!(audience.unwrap().text.contains("command line"));
    }
}
