//! What a Markdown document points at and tells its reader to run.

mod anchors;
mod calls;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use self::anchors::Anchors;
pub use self::calls::ScriptCall;
use self::calls::Shell;
use crate::sys::Lines;
use crate::sys::pattern::pattern;

const SHELLS: [&str; 10] =
    ["", "sh", "bash", "zsh", "shell", "console", "shell-session", "text", "powershell", "cmd"];

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub links: Vec<Link>,
    pub calls: Vec<ScriptCall>,
    /// Links to headings that this document lacks. The target is the anchor, without its `#`.
    pub dead_anchors: Vec<Link>,
}

/// A relative link or image.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub line: u32,
    /// Decoded, without its anchor or query.
    pub path: String,
}

impl Document {
    pub fn parse(text: &str) -> Self {
        let lines = Lines::of(text);
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
        let parser = Parser::new_ext(text, options);
        // A reference link is reported at its definition, which is the line to change.
        let mut links: Vec<Link> = (parser.reference_definitions().iter())
            .filter_map(|(_, definition)| {
                Link::new(lines.at(definition.span.start), &definition.dest)
            })
            .collect();
        let mut calls = Vec::new();
        let mut block: Option<Shell> = None;
        let mut in_html_comment = false;
        let (mut anchors, mut heading) = (Anchors::default(), None::<String>);

        for (event, span) in parser.into_offset_iter() {
            let line = lines.at(span.start);
            match (&event, &mut heading) {
                (Event::Start(Tag::Heading { .. }), _) => heading = Some(String::new()),
                (Event::Text(words) | Event::Code(words), Some(heading)) => heading.push_str(words),
                (Event::End(TagEnd::Heading(_)), _) => {
                    anchors.add_heading(&heading.take().unwrap_or_default())
                }
                (Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }), _) => {
                    anchors.add_link(lines.at(span.end - 1), dest_url)
                }
                _ => {}
            }
            match event {
                Event::Start(
                    Tag::Link { link_type: LinkType::Inline, dest_url, .. }
                    | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
                ) => links.extend(Link::new(lines.at(span.end - 1), &dest_url)),
                Event::Html(html) | Event::InlineHtml(html) => {
                    let html =
                        if in_html_comment { format!("<!--{html}") } else { html.to_string() };
                    let html = pattern!(r"(?s)<!--.*?-->").replace_with(&html, |[_]| String::new());
                    in_html_comment = html.contains("<!--");
                    links.extend(html_links(line, html.split("<!--").next().unwrap_or_default()));
                }
                Event::Start(Tag::CodeBlock(kind)) => block = is_shell(&kind).then(Shell::default),
                Event::End(TagEnd::CodeBlock) => block = None,
                Event::Text(code) => {
                    if let Some(shell) = &mut block {
                        calls.extend(shell.read(line, &code));
                    }
                }
                Event::Code(code) => calls.extend(Shell::default().read(line, &code)),
                _ => {}
            }
        }
        links.sort_by(|a, b| (a.line, &a.path).cmp(&(b.line, &b.path)));
        Self { links, calls, dead_anchors: anchors.dead(text) }
    }
}

fn is_shell(kind: &CodeBlockKind<'_>) -> bool {
    match kind {
        CodeBlockKind::Indented => true,
        CodeBlockKind::Fenced(info) => SHELLS.contains(&info.split(' ').next().unwrap_or_default()),
    }
}

fn html_links(line: u32, html: &str) -> impl Iterator<Item = Link> {
    let attributes = pattern!(r#"\s(?:href|src)=["']([^"']+)"#).all(html);
    attributes.filter_map(move |(_, [_, url])| Link::new(line, url))
}

impl Link {
    fn new(line: u32, url: &str) -> Option<Self> {
        let path = url.split(['#', '?']).next()?;
        // What `/` means depends on the site, and the others mark a scheme or a template.
        if path.is_empty() || path.starts_with('/') || path.contains([':', '{', '$', '@']) {
            return None;
        }
        Some(Self { line, path: unescape(path)? })
    }
}

fn unescape(url: &str) -> Option<String> {
    Some(percent_decode_str(url).decode_utf8().ok()?.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_found_in_every_form_but_not_in_code_or_comments() {
        let document = Document::parse(
            "[a](a%20%EA%B0%80.md#top) [web](https://example.com/x) [top](#top) [b][ref]\n\n\
             <p><img src=\"c.png\"> <!-- x -->\n\n<!-- y --> <!--\n<a href=\"old.md\">\n-->\n\n`[x](code.md)`\n\n[ref]: b.md\n",
        );
        let links: Vec<_> =
            (document.links.iter()).map(|link| (link.line, link.path.as_str())).collect();
        assert_eq!(links, [(1, "a 가.md"), (3, "c.png"), (11, "b.md")]);
    }
}
