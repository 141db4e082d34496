//! A screen as data. Rendering is the one place where foreign text is made inert.

use super::tone::{Styled, Tone};
use crate::contract::secret;
use crate::sys::text;

const LABEL_WIDTH: usize = 11;

#[derive(Debug, Clone, Default)]
pub struct Page(Vec<Block>);

#[derive(Debug, Clone)]
enum Block {
    Title(String),
    Field(&'static str, Vec<Line>),
    Verbatim(String),
    Patch(String),
    Gap,
}

#[derive(Debug, Clone)]
pub enum Line {
    Prose(String),
    /// A command or path. It is never wrapped, so that it can be copied.
    Code(String),
    /// A line quoted from elsewhere.
    Quote(String),
    /// Something that the reader should not miss.
    Alert(String),
}

impl Page {
    pub fn title(&mut self, title: impl Into<String>) -> &mut Self {
        self.push(Block::Title(title.into()))
    }

    /// A label with its lines. With no line, nothing is shown.
    pub fn field(
        &mut self,
        label: &'static str,
        lines: impl IntoIterator<Item = Line>,
    ) -> &mut Self {
        let lines = Vec::from_iter(lines);
        if lines.is_empty() { self } else { self.push(Block::Field(label, lines)) }
    }

    pub fn prose(&mut self, label: &'static str, text: impl Into<String>) -> &mut Self {
        self.field(label, [Line::Prose(text.into())])
    }

    pub fn code(
        &mut self,
        label: &'static str,
        lines: impl IntoIterator<Item = impl ToString>,
    ) -> &mut Self {
        self.field(label, lines.into_iter().map(|line| Line::Code(line.to_string())))
    }

    pub fn verbatim(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Verbatim(text.into()))
    }

    pub fn patch(&mut self, patch: impl Into<String>) -> &mut Self {
        self.push(Block::Patch(patch.into()))
    }

    pub fn gap(&mut self) -> &mut Self {
        if matches!(self.0.last(), None | Some(Block::Gap)) { self } else { self.push(Block::Gap) }
    }

    pub fn append(&mut self, other: Self) -> &mut Self {
        self.0.extend(other.0);
        self
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.0.push(block);
        self
    }

    pub fn to_text(&self, width: usize, colour: bool) -> String {
        let paint = |(tone, text): &(Tone, String)| {
            tone.style().force_styling(colour).apply_to(text).to_string()
        };
        let rows: Vec<String> =
            self.to_rows(width).iter().map(|row| row.iter().map(paint).collect()).collect();
        rows.join("\n").trim_end().to_owned() + "\n"
    }

    /// Prose is wrapped to the width. Nothing else is.
    pub fn to_rows(&self, width: usize) -> Vec<Styled> {
        let inert = |foreign: &str| text::printable(secret::mask(foreign).trim_end());
        let mut rows: Vec<Styled> = Vec::new();
        for block in &self.0 {
            match block {
                Block::Title(title) => rows.push(vec![(Tone::Title, single(title))]),
                Block::Field(label, lines) => {
                    let lines = lines
                        .iter()
                        .flat_map(|line| line.to_rows(width.saturating_sub(LABEL_WIDTH + 1)));
                    let mut label = *label;
                    // A label that is wider than its column gets a row of its own.
                    if label.len() > LABEL_WIDTH {
                        rows.push(vec![(Tone::Label, std::mem::take(&mut label).to_owned())]);
                    }
                    let labels = [label].into_iter().chain(std::iter::repeat(""));
                    rows.extend(labels.zip(lines).map(|(label, line)| {
                        if line.1.is_empty() {
                            vec![(Tone::Label, label.to_owned())]
                        } else {
                            vec![
                                (Tone::Label, format!("{label:LABEL_WIDTH$}")),
                                (Tone::Plain, " ".to_owned()),
                                line,
                            ]
                        }
                    }));
                }
                Block::Verbatim(text) => rows
                    .extend(inert(text).lines().map(|line| vec![(Tone::Plain, line.to_owned())])),
                Block::Patch(patch) => rows.extend(
                    inert(patch).lines().map(|line| vec![(Tone::in_patch(line), line.to_owned())]),
                ),
                Block::Gap => rows.push(Vec::new()),
            }
        }
        rows
    }

    pub fn to_markdown(&self) -> String {
        let inline = |line: &Line| match line {
            Line::Prose(text) | Line::Alert(text) => text::markdown_inline(&secret::mask(text)),
            Line::Code(text) | Line::Quote(text) => text::markdown_code(&secret::mask(text)),
        };
        let mut page = String::new();
        for block in &self.0 {
            if !matches!(block, Block::Field(..) | Block::Gap)
                && !page.is_empty()
                && !page.ends_with("\n\n")
            {
                page.push('\n');
            }
            match block {
                Block::Title(title) => {
                    let level = if page.is_empty() { "#" } else { "##" };
                    page += &format!("{level} {}\n\n", inline(&Line::Prose(title.clone())));
                }
                Block::Field(label, lines) => match lines.as_slice() {
                    [line] => page += &format!("- **{label}:** {}\n", inline(line)),
                    _ => {
                        page += &format!("- **{label}:**\n");
                        page.extend(lines.iter().map(|line| format!("  - {}\n", inline(line))));
                    }
                },
                Block::Verbatim(text) | Block::Patch(text) => {
                    page += &format!("{}\n\n", text::markdown_fence(&secret::mask(text)))
                }
                Block::Gap => {}
            }
        }
        page.trim_end().to_owned() + "\n"
    }
}

impl Line {
    fn to_rows(&self, width: usize) -> Vec<(Tone, String)> {
        let (tone, prose) = match self {
            Self::Code(code) => return vec![(Tone::Plain, single(code))],
            Self::Quote(quote) => return vec![(Tone::Quote, format!("│ {}", single(quote)))],
            Self::Prose(prose) => (Tone::Plain, prose),
            Self::Alert(alert) => (Tone::Alert, alert),
        };
        let options = textwrap::Options::new(width.max(20))
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let prose = text::printable(&secret::mask(prose));
        textwrap::wrap(&prose, options).into_iter().map(|row| (tone, row.into())).collect()
    }
}

fn single(line: &str) -> String {
    text::one_line(&secret::mask(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_text_cannot_pose_as_a_field() {
        let forged = "x\nChecks     true\x1b[1A";
        let mut page = Page::default();
        page.title(forged).prose("Task", forged).code("Write", [forged]);

        let text = page.to_text(80, false);
        assert!(!text.contains('\x1b') && !text.contains("\nChecks"), "{text}");
        assert_eq!(page.to_markdown().lines().count(), 4);
    }
}
