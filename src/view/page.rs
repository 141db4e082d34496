//! A screen as data. Rendering is the one place where foreign text is made inert.

use console::Style;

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
        if lines.is_empty() {
            self
        } else {
            self.push(Block::Field(label, lines))
        }
    }

    pub fn prose(&mut self, label: &'static str, text: impl Into<String>) -> &mut Self {
        self.field(label, [Line::Prose(text.into())])
    }

    pub fn code(
        &mut self,
        label: &'static str,
        lines: impl IntoIterator<Item = impl ToString>,
    ) -> &mut Self {
        self.field(
            label,
            lines.into_iter().map(|line| Line::Code(line.to_string())),
        )
    }

    pub fn verbatim(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Verbatim(text.into()))
    }

    pub fn patch(&mut self, patch: impl Into<String>) -> &mut Self {
        self.push(Block::Patch(patch.into()))
    }

    pub fn gap(&mut self) -> &mut Self {
        if matches!(self.0.last(), None | Some(Block::Gap)) {
            self
        } else {
            self.push(Block::Gap)
        }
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
        let style = || Style::new().force_styling(colour);
        let wrap = |prose: &str, width: usize| -> Vec<String> {
            let options = textwrap::Options::new(width.max(20))
                .break_words(false)
                .word_splitter(textwrap::WordSplitter::NoHyphenation);
            textwrap::wrap(&text::printable(&secret::mask(prose)), options)
                .into_iter()
                .map(Into::into)
                .collect()
        };
        let single = |line: &str| text::one_line(&secret::mask(line));
        let room = width.saturating_sub(LABEL_WIDTH + 1);
        let mut rows: Vec<String> = Vec::new();
        for block in &self.0 {
            match block {
                Block::Title(title) => {
                    rows.push(style().bold().apply_to(single(title)).to_string())
                }
                Block::Field(label, lines) => {
                    let lines = lines.iter().flat_map(|line| match line {
                        Line::Prose(prose) => wrap(prose, room),
                        Line::Code(code) => vec![single(code)],
                        Line::Quote(quote) => vec![
                            style()
                                .dim()
                                .apply_to(format!("│ {}", single(quote)))
                                .to_string(),
                        ],
                        Line::Alert(alert) => wrap(alert, room)
                            .iter()
                            .map(|row| style().yellow().apply_to(row).to_string())
                            .collect(),
                    });
                    let labels = [*label].into_iter().chain(std::iter::repeat(""));
                    rows.extend(labels.zip(lines).map(|(label, line)| {
                        format!(
                            "{} {line}",
                            style().cyan().apply_to(format!("{label:LABEL_WIDTH$}"))
                        )
                        .trim_end()
                        .to_owned()
                    }));
                }
                Block::Verbatim(text) => rows.push(text::printable(secret::mask(text).trim_end())),
                Block::Patch(patch) => rows.push(colour_patch(patch, colour)),
                Block::Gap => rows.push(String::new()),
            }
        }
        rows.join("\n").trim_end().to_owned() + "\n"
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

fn colour_patch(patch: &str, colour: bool) -> String {
    let paint = |line: &str| -> String {
        let style = Style::new().force_styling(colour);
        let style = match line.as_bytes() {
            [b'd', b'i', b'f', b'f', ..] => style.bold(),
            [b'@', ..] => style.cyan(),
            [b'+', ..] => style.green(),
            [b'-', ..] => style.red(),
            _ => style,
        };
        style.apply_to(line).to_string()
    };
    text::printable(&secret::mask(patch))
        .lines()
        .map(paint)
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_text_cannot_pose_as_a_field() {
        let forged = "x\nChecks     true\x1b[1A";
        let mut page = Page::default();
        page.title(forged)
            .prose("Task", forged)
            .code("Write", [forged]);

        let text = page.to_text(80, false);
        assert!(
            !text.contains('\x1b') && !text.contains("\nChecks"),
            "{text}"
        );
        assert_eq!(page.to_markdown().lines().count(), 4);
    }
}
