//! The project's purpose and audience, in its own words.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::Files;
use crate::plan::detect::excerpt;
use crate::sys::path;

/// What a project generator writes, which says nothing of the project.
const BOILERPLATE: [&str; 6] = [
    "bootstrapped with",
    "this template provides",
    "this template should help",
    "was generated with",
    "was generated using",
    "add your description here",
];
const NOT_A_PURPOSE: [&str; 11] = [
    "sponsor",
    "donat",
    "table of contents",
    "translat",
    "license",
    "licence",
    "copyright",
    "discord",
    "click here",
    "backers",
    "hiring",
];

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
    let manifests: Vec<Manifest> =
        MANIFESTS.iter().filter_map(|manifest| Manifest::read(files, manifest)).collect();
    let described = manifests.iter().find_map(|manifest| {
        let description =
            manifest.description().filter(|text| text.contains(' ') && !is_boilerplate(text))?;
        Some(Statement::new(description, manifest.path))
    });
    let audience = (described.iter().chain(&introduction))
        .find_map(|statement| Some(Statement::new(addressed(&statement.text)?, &statement.path)))
        .or_else(|| {
            manifests.iter().find_map(|manifest| {
                Some(Statement::new(&manifest.audience(files)?, manifest.path))
            })
        });
    (described.or(introduction), audience)
}

pub fn readme(files: &Files) -> Option<&'static str> {
    let names = [
        "README.md",
        "Readme.md",
        "readme.md",
        "README.markdown",
        "README.rst",
        "README.txt",
        "README",
    ];
    names.into_iter().find(|name| files.contains(name))
}

pub fn is_boilerplate(text: &str) -> bool {
    let text = text.to_lowercase();
    BOILERPLATE.iter().any(|phrase| text.contains(phrase))
}

/// The first paragraph of real sentences, before the README turns to other matters.
fn introduction(readme: &str) -> Option<String> {
    let (mut text, mut linked, mut headings) = (String::new(), 0, 0);
    let (mut in_image, mut in_link, mut in_list) = (false, false, 0);
    for event in
        Parser::new_ext(readme, Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
    {
        match event {
            Event::Start(Tag::Heading { .. }) if headings == 4 => break,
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
                if is_prose && !NOT_A_PURPOSE.iter().any(|word| lower.contains(word)) {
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
    static PEOPLE: LazyLock<Regex> = LazyLock::new(|| {
        let people = "developers|engineers|teams|students|teachers|researchers|scientists|maintainers|owners|\
            designers|writers|beginners|operators|administrators|analysts|staff|people|users";
        Regex::new(&format!(r"(?-u)\b(?:for|helps|lets) ((?:[\w-]+ ){{0,2}}(?:{people}))\b"))
            .expect("the pattern is valid")
    });
    Some(PEOPLE.captures(text)?.get(1)?.as_str())
}

const MANIFESTS: [&str; 4] = ["Cargo.toml", "pyproject.toml", "package.json", "composer.json"];

struct Manifest {
    path: &'static str,
    fields: serde_json::Value,
}

impl Manifest {
    fn read(files: &Files, path: &'static str) -> Option<Self> {
        let text = files.text(path)?;
        let fields = match path::extension(path) {
            "toml" => toml::from_str(&text).ok()?,
            _ => serde_json::from_str(&text).ok()?,
        };
        Some(Self { path, fields })
    }

    fn description(&self) -> Option<&str> {
        let tables = ["", "/package", "/workspace/package", "/project", "/tool/poetry"];
        (tables.iter())
            .find_map(|table| self.fields.pointer(&format!("{table}/description"))?.as_str())
    }

    fn audience(&self, files: &Files) -> Option<String> {
        let has = |pointers: &[&str]| {
            pointers.iter().any(|pointer| self.fields.pointer(pointer).is_some())
        };
        let classifiers =
            self.fields.pointer("/project/classifiers").and_then(|value| value.as_array());
        let intended: Vec<&str> = (classifiers.into_iter().flatten())
            .filter_map(|classifier| classifier.as_str()?.strip_prefix("Intended Audience :: "))
            .collect();
        let is_crate = has(&["/package"]);
        if !intended.is_empty() {
            Some(intended.join(", "))
        } else if has(&["/bin", "/project/scripts", "/tool/poetry/scripts"])
            || (is_crate && files.contains("src/main.rs"))
        {
            Some("people who run it from a command line".to_owned())
        } else if has(&["/exports", "/types", "/lib"]) || (is_crate && files.contains("src/lib.rs"))
        {
            Some("developers who use it as a library".to_owned())
        } else {
            None
        }
    }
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
