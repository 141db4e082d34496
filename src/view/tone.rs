//! What a piece of text on a screen is, from which each front end picks its look.

use console::Style;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Title,
    Label,
    Quote,
    Alert,
    Hunk,
    Added,
    Removed,
}

/// One row of a screen, with no control character left in it but tabs.
pub type Styled = Vec<(Tone, String)>;

impl Tone {
    pub(super) fn in_patch(line: &str) -> Self {
        match line.as_bytes() {
            [b'd', b'i', b'f', b'f', ..] => Self::Title,
            [b'@', ..] => Self::Hunk,
            [b'+', ..] => Self::Added,
            [b'-', ..] => Self::Removed,
            _ => Self::Plain,
        }
    }

    pub(super) fn style(self) -> Style {
        let style = Style::new();
        match self {
            Self::Plain => style,
            Self::Title => style.bold(),
            Self::Quote => style.dim(),
            Self::Label | Self::Hunk => style.cyan(),
            Self::Alert => style.yellow(),
            Self::Added => style.green(),
            Self::Removed => style.red(),
        }
    }
}
