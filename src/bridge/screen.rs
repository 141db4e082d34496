//! Finding an agent's input box on its screen.
//!
//! No list of dialogs could be complete, so none is kept: whatever is not plainly the input box,
//! with the cursor in it, counts as one.

use std::sync::LazyLock;

use icu_normalizer::ComposingNormalizerBorrowed;
use regex::Regex;

use super::AgentProgram;

/// The width of the prompt sign and its space, which is also the indent of later rows.
const MARGIN: usize = 2;
/// The hints that an empty input box shows. Without colours, only their text tells them from a
/// draft.
const PLACEHOLDERS: [&str; 3] =
    ["Ask Codex to do anything", "Press up to edit queued messages", "Try \""];
/// Phrases in the last row which show that the input box lacks the focus. They are used when the
/// cursor is not known.
const KEYS_ELSEWHERE: [&str; 5] = ["esc to cancel", "enter to", "esc back", "i-search", "normal"];
const MAX_FOOTER: usize = 8;
/// How much of a text's end must show in a box that has scrolled.
const MIN_TAIL: usize = 12;

#[derive(Clone, Copy)]
pub struct Cursor {
    pub column: usize,
    pub row: usize,
    pub is_shown: bool,
}

pub struct Screen {
    rows: Vec<Row>,
    cursor: Option<Cursor>,
    /// A value by which the multiplexer can tell later that the pane has not changed.
    pub stamp: String,
    /// Keys would go to the multiplexer, or to other panes too.
    pub is_held: bool,
}

#[derive(Default)]
struct Row {
    text: String,
    /// Whether each character is drawn faint.
    is_faint: Vec<bool>,
}

pub struct InputBox {
    text: String,
    pub is_empty: bool,
    /// The agent is in mid-turn.
    pub is_busy: bool,
}

impl Screen {
    /// `text` may hold escape sequences for colours and links.
    pub fn new(text: &str, cursor: Option<Cursor>) -> Self {
        static PIECE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\x1b\[([0-9;:]*)m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|(\P{Cc}+)")
                .expect("a valid pattern")
        });
        let mut is_faint = false;
        let mut row = |line: &str| {
            let mut row = Row::default();
            for piece in PIECE.captures_iter(line) {
                if let Some(style) = piece.get(1) {
                    is_faint = faint_after(style.as_str(), is_faint);
                } else if let Some(text) = piece.get(2) {
                    row.text.push_str(text.as_str());
                    row.is_faint.extend(text.as_str().chars().map(|_| is_faint));
                }
            }
            row
        };
        Self {
            rows: text.lines().map(&mut row).collect(),
            cursor,
            stamp: String::new(),
            is_held: false,
        }
    }

    pub fn input_box(&self, agent: AgentProgram) -> Option<InputBox> {
        // When Codex knows the terminal's background, it shades its box and draws no border lines.
        let is_border =
            |row: &Row| row.is_rule() || (agent == AgentProgram::Codex && row.is_blank());
        let inside = self.row_inside(agent)?;
        let above = self.rows.get(..inside)?.iter().rposition(is_border);
        let top = above.map_or(0, |border| border + 1);
        let bottom = inside + self.rows[inside..].iter().position(is_border)?;
        let rows = &self.rows[top..bottom];
        let (first, rest) = rows.split_first()?;
        let has_prompt = first.has_prompt(agent);
        let has_scrolled = agent == AgentProgram::Claude && first.is_indented();
        if !(has_prompt || has_scrolled) || !rest.iter().all(Row::is_indented) {
            return None;
        }
        let text = String::from_iter(rows.iter().flat_map(|row| row.text.chars().skip(MARGIN)));
        let at_start =
            (self.cursor).is_none_or(|cursor| (cursor.column, cursor.row) == (MARGIN, top));
        Some(InputBox {
            is_empty: has_prompt
                && rest.is_empty()
                && at_start
                && first.is_placeholder(agent, self.cursor.is_some()),
            is_busy: self.rows[top.saturating_sub(MAX_FOOTER)..].iter().any(Row::shows_progress),
            text,
        })
    }

    /// A row that is in the box, if there is a box.
    fn row_inside(&self, agent: AgentProgram) -> Option<usize> {
        match (self.cursor, agent) {
            // Claude Code draws a cursor of its own, and parks the hidden one under it.
            (Some(cursor), AgentProgram::Claude) => Some(cursor.row),
            // A last space can take the cursor to a row that is otherwise blank.
            (Some(cursor), AgentProgram::Codex) => {
                let wrapped = self.rows.get(cursor.row)?.is_blank();
                (cursor.row.checked_sub(wrapped.into())).filter(|_| cursor.is_shown)
            }
            (None, _) => {
                let last = self.rows.iter().rposition(|row| !row.is_blank())?;
                let hint = self.rows[last].text.to_lowercase();
                let inside = match agent {
                    AgentProgram::Claude => {
                        self.rows.iter().rposition(Row::is_rule)?.checked_sub(1)?
                    }
                    AgentProgram::Codex => {
                        self.rows.iter().rposition(|row| row.has_prompt(agent))?
                    }
                };
                let below = self.rows[inside..=last].iter();
                let footer = below.skip_while(|row| !row.is_rule() && !row.is_blank());
                let keys_elsewhere = KEYS_ELSEWHERE.iter().any(|words| hint.contains(words));
                (footer.count() <= MAX_FOOTER && !keys_elsewhere).then_some(inside)
            }
        }
    }
}

impl Row {
    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    fn is_rule(&self) -> bool {
        self.text.starts_with("──")
    }

    fn is_indented(&self) -> bool {
        self.is_blank() || self.text.starts_with("  ")
    }

    /// In shell mode both agents show `!` instead. Claude Code's menus have `❯` too, but before a
    /// plain space.
    fn has_prompt(&self, agent: AgentProgram) -> bool {
        let (mark, space) = match agent {
            AgentProgram::Claude => ('❯', '\u{a0}'),
            AgentProgram::Codex => ('›', ' '),
        };
        (self.text.strip_prefix(mark))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(space))
    }

    /// Whether the row is empty or a hint. Codex always shows a hint in an empty box. Claude Code
    /// sometimes does, with the cursor on its first character.
    fn is_placeholder(&self, agent: AgentProgram, has_colours: bool) -> bool {
        let text = String::from_iter(self.text.trim_end().chars().skip(MARGIN));
        let faint = self.is_faint.iter().skip(MARGIN).take(text.chars().count());
        let mut after_cursor = faint.skip(1).peekable();
        (text.is_empty() && agent == AgentProgram::Claude)
            || (after_cursor.peek().is_some() && after_cursor.all(|is_faint| *is_faint))
            || (!has_colours && PLACEHOLDERS.iter().any(|known| text.starts_with(known)))
    }

    fn shows_progress(&self) -> bool {
        let spins = self.text.starts_with(['·', '✢', '✳', '✶', '✻', '✽', '*']);
        self.text.contains("esc to interrupt") || (spins && self.text.contains('…'))
    }
}

impl InputBox {
    /// Whether the box shows this text and nothing else, or its end if it has scrolled.
    pub fn holds(&self, text: &str) -> bool {
        let (shown, text) = (comparable(&self.text), comparable(text));
        // After a slash command, Claude Code shows a hint of its arguments.
        let is_hinted = text.starts_with('/')
            && (shown.strip_prefix(&text))
                .is_some_and(|rest| rest.starts_with('[') && rest.ends_with(']'));
        shown == text || is_hinted || (shown.chars().count() >= MIN_TAIL && text.ends_with(&shown))
    }
}

/// Keeps only the characters that survive line wrapping, Claude Code's Unicode normalisation, and a
/// terminal's handling of emoji.
fn comparable(text: &str) -> String {
    let composed = ComposingNormalizerBorrowed::new_nfc().normalize(text);
    let kept = composed.chars();
    kept.filter(|c| c.is_ascii_graphic() || c.is_alphanumeric()).collect()
}

fn faint_after(style: &str, mut is_faint: bool) -> bool {
    let mut codes = style.split(';');
    while let Some(code) = codes.next() {
        match code {
            "2" => is_faint = true,
            "" | "0" | "22" => is_faint = false,
            // These codes set a colour, whose parameters must not be read as codes.
            "38" | "48" | "58" => {
                let numbers = if codes.next() == Some("2") { 3 } else { 1 };
                codes.nth(numbers - 1);
            }
            _ => {}
        }
    }
    is_faint
}

#[cfg(test)]
mod tests {
    use super::*;
    use AgentProgram::{Claude, Codex};

    /// `^` stands for escape, `_` for a no-break space and `=` for a rule.
    fn look(
        agent: AgentProgram,
        rows: &str,
        cursor: Option<(usize, usize, bool)>,
    ) -> Option<InputBox> {
        let rows = (rows.replace('^', "\x1b").replace('_', "\u{a0}")).replace('=', "────");
        let cursor = cursor.map(|(column, row, is_shown)| Cursor { column, row, is_shown });
        Screen::new(&rows, cursor).input_box(agent)
    }

    #[test]
    fn only_a_box_with_nothing_typed_is_empty() {
        let (empty, draft, none) = (Some(true), Some(false), None);
        let (hidden, shown) = (Some((2, 1, false)), Some((2, 1, true)));
        for (agent, rows, cursor, expected) in [
            (Claude, "= name ─\n❯_^[7m\n=\n  auto", hidden, empty),
            (Claude, "=\n❯_^[7mr^[0;2mun the tests^[0m\n=", hidden, empty),
            (Claude, "=\n❯_^[7mr^[0m^[38;2;2;2;2mun the tests\n=", hidden, draft),
            (Claude, "=\n❯_^[7my^[0m\n=", hidden, draft),
            (Claude, "=\n❯_\n  second row\n=", hidden, draft),
            (Claude, "=\n❯_  \n=", Some((4, 1, false)), draft),
            (Claude, "=\n!_\n=\n  ! for shell mode", hidden, none),
            (Claude, "=\n❯ ^[2mdescribe a task for a new session\n=", hidden, none),
            (Claude, "=\n❯_\n=\n Proceed?\n ❯ 1. Yes", Some((1, 4, false)), none),
            (Claude, "=\n❯_\n=\n  auto", None, empty),
            (Claude, "=\n❯_\n=\n ❯ 1. Yes\n esc to cancel", None, none),
            (Claude, "❯ hello\n=\n Bash command\n ❯ 1. Yes", None, none),
            (Codex, "=\n^[1m›^[0m ^[2mExplain this\n=\n  model", shown, empty),
            (Codex, "\n› ^[2mExplain this\n\n  model", shown, empty),
            (Codex, "\n›\n\n  third row\n\n  model", shown, draft),
            (Codex, "\n› 1. Yes, proceed\n  2. No\n\n", hidden, none),
            (Codex, "=\n› ^[2mAsk\n=\n  reverse-i-search:\n\n", Some((20, 3, true)), none),
            (Codex, "=\n› Ask Codex to do anything\n=\n  model", None, empty),
            (Codex, "=\n› Ask Codex to do anything\n=\n  reverse-i-search:", None, none),
            (Codex, "\n› 1. Yes\n\n  Press enter to confirm", None, none),
            (Codex, "=\n› Try \"x\" first\n=\n  model", Some((2, 1, true)), Some(false)),
            (Codex, "", shown, none),
            (Claude, "", Some((0, 9, false)), none),
        ] {
            let found = look(agent, rows, cursor).map(|input| input.is_empty);
            assert_eq!(found, expected, "{rows}");
        }
    }

    #[test]
    fn a_box_holds_a_text_only_if_nothing_else_shows() {
        let holds = |rows: &str| {
            let found = look(Claude, rows, Some((9, 1, false))).unwrap();
            found.holds("[b] cafe\u{301} is one two three four")
        };
        assert!(holds("=\n❯_[b] café is one t\n  wo three four\n="));
        assert!(holds("= ↑ 1 more =\n  one two three four\n="));
        assert!(!holds("=\n❯_mine[b] café is one two three four\n="));
        assert!(!holds("=\n❯_[b] café is one two\n="));
        assert!(!holds("=\n❯_four\n="));
    }
}
