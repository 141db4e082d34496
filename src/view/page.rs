//! A screen as data. Rendering is the one place where foreign text is made inert.

use super::tone::{Styled, Tone};
use crate::contract::secret;
use crate::sys::text;

const LABEL_WIDTH: usize = 11;

#[derive(Debug, Clone, Default)]
#[must_use]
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
    /// An agent's own words. They are wrapped, and every row is marked as a quote.
    Said(String),
    /// Something that the reader should not miss.
    Alert(String),
}

impl Page {
    pub fn titled(title: impl Into<String>) -> Self {
        Self::default().title(title)
    }

    pub fn title(self, title: impl Into<String>) -> Self {
        self.push(Block::Title(title.into()))
    }

    /// A label with its lines. With no line, nothing is shown.
    pub fn field(self, label: &'static str, lines: impl IntoIterator<Item = Line>) -> Self {
        let lines = Vec::from_iter(lines);
        if lines.is_empty() { self } else { self.push(Block::Field(label, lines)) }
    }

    pub fn prose(self, label: &'static str, text: impl Into<String>) -> Self {
        self.field(label, [Line::Prose(text.into())])
    }

    /// A line of prose for each item.
    pub fn list(self, label: &'static str, items: impl IntoIterator<Item: ToString>) -> Self {
        self.field(label, items.into_iter().map(Line::prose))
    }

    pub fn alerts(self, label: &'static str, items: impl IntoIterator<Item: ToString>) -> Self {
        self.field(label, items.into_iter().map(Line::alert))
    }

    pub fn code(self, label: &'static str, items: impl IntoIterator<Item: ToString>) -> Self {
        self.field(label, items.into_iter().map(Line::code))
    }

    pub fn verbatim(self, text: impl Into<String>) -> Self {
        self.push(Block::Verbatim(text.into()))
    }

    pub fn patch(self, patch: impl Into<String>) -> Self {
        self.push(Block::Patch(patch.into()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn gap(self) -> Self {
        if matches!(self.0.last(), None | Some(Block::Gap)) { self } else { self.push(Block::Gap) }
    }

    pub fn append(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Appends each page after a gap.
    pub fn sections(self, pages: impl IntoIterator<Item = Self>) -> Self {
        pages.into_iter().fold(self, |page, section| page.gap().append(section))
    }

    fn push(mut self, block: Block) -> Self {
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
                Block::Field(label, lines) => rows.extend(field_rows(label, lines, width)),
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
            Line::Prose(text) | Line::Said(text) | Line::Alert(text) => {
                text::markdown_inline(&secret::mask(text))
            }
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
    pub fn prose(text: impl ToString) -> Self {
        Self::Prose(text.to_string())
    }

    pub fn alert(text: impl ToString) -> Self {
        Self::Alert(text.to_string())
    }

    pub fn code(text: impl ToString) -> Self {
        Self::Code(text.to_string())
    }

    pub(super) fn alert_if(is_alarming: bool, text: String) -> Self {
        if is_alarming { Self::Alert(text) } else { Self::Prose(text) }
    }

    /// This line, and below it each line of the text as a quote.
    pub(super) fn quoting(self, text: &str) -> Vec<Self> {
        [self].into_iter().chain(quoted(text)).collect()
    }

    fn to_rows(&self, width: usize) -> Vec<(Tone, String)> {
        let (tone, mark, prose) = match self {
            Self::Code(code) => return vec![(Tone::Plain, single(code))],
            Self::Quote(quote) => return vec![(Tone::Quote, format!("│ {}", single(quote)))],
            Self::Prose(prose) => (Tone::Plain, "", prose),
            Self::Said(said) => (Tone::Plain, "│ ", said),
            Self::Alert(alert) => (Tone::Alert, "", alert),
        };
        let options = textwrap::Options::new(width.max(20))
            .initial_indent(mark)
            .subsequent_indent(mark)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let prose = text::printable(&secret::mask(prose));
        textwrap::wrap(&prose, options).into_iter().map(|row| (tone, row.into())).collect()
    }
}

fn field_rows(mut label: &str, lines: &[Line], width: usize) -> Vec<Styled> {
    let mut rows = Vec::new();
    // A label that is wider than its column gets a row of its own.
    if label.len() > LABEL_WIDTH {
        rows.push(vec![(Tone::Label, std::mem::take(&mut label).to_owned())]);
    }
    for (tone, text) in
        lines.iter().flat_map(|line| line.to_rows(width.saturating_sub(LABEL_WIDTH + 1)))
    {
        // Only the first row has the label.
        let label = std::mem::take(&mut label);
        rows.push(if text.is_empty() {
            vec![(Tone::Label, label.to_owned())]
        } else {
            let label = format!("{label:LABEL_WIDTH$}");
            vec![(Tone::Label, label), (Tone::Plain, " ".to_owned()), (tone, text)]
        });
    }
    rows
}

pub(super) fn quoted(text: &str) -> impl Iterator<Item = Line> {
    text.lines().map(|line| Line::Quote(line.to_owned()))
}

/// The first `limit` lines, and then one that says how many more there are.
pub(super) fn capped(mut lines: impl Iterator<Item = Line>, limit: usize) -> Vec<Line> {
    let mut shown = Vec::from_iter(lines.by_ref().take(limit));
    let rest = lines.count();
    shown.extend((rest > 0).then(|| Line::Prose(format!("and {rest} more"))));
    shown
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
        let page = Page::titled(forged).prose("Task", forged).code("Write", [forged]);
        let page = page.field("Risks", [Line::Said(forged.to_owned())]);

        let text = page.to_text(80, false);
        assert!(!text.contains('\x1b') && !text.contains("\nChecks"), "{text}");
        assert_eq!(page.to_markdown().lines().count(), 5);
        assert!(text.contains("│ Checks"), "{text}");
    }
}
