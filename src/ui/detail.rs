//! The pane that shows the selected row, as the same pages that the command line prints.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, FixedOffset};

use super::board::{Key, Row, Scan};
use super::comments::{self, Place};
use crate::run::{Failure, Run};
use crate::sys::{Env, fs};
use crate::view::{self, Page, Styled, Tone};

const LOG_TAIL_BYTES: u64 = 256 << 10;
const NOTHING_YET: &str = "Nothing has run yet.";

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Summary,
    Diff,
    Log,
    Record,
}

impl Tab {
    pub const ALL: [Self; 4] = [Self::Summary, Self::Diff, Self::Log, Self::Record];
}

#[derive(Default)]
pub struct Detail {
    pub tab: Tab,
    /// The first row that is shown. `None` is the start of a page, and the end of a log.
    top: Option<usize>,
    height: usize,
    rows: Vec<Styled>,
    /// In a diff, the line that each row shows.
    places: Vec<Option<Place>>,
    /// The row that a comment would be about.
    cursor: usize,
    shown: Option<(Option<Key>, Tab)>,
    /// The width and the state of the run for which a diff's rows were made.
    made_for: (usize, Option<DateTime<FixedOffset>>),
}

impl Detail {
    /// The rows that fit.
    pub fn view(&mut self, row: &Row<'_>, env: &Env, width: usize, height: usize) -> &[Styled] {
        let shown = Some((row.key(), self.tab));
        let updated = if let Row::Run(run) = row { run.state.updated } else { None };
        let is_another = self.shown != shown;
        if is_another {
            (self.top, self.cursor) = (None, 0);
        }
        // Only a diff can be costly to make.
        if is_another || self.tab != Tab::Diff || self.made_for != (width, updated) {
            let page =
                page(row, self.tab, env).unwrap_or_else(|error| problem(&Failure::from(&error)));
            let lines = page.to_rows(width);
            let texts = lines.iter().map(|line| line.first().map_or("", |(_, text)| text));
            let places = comments::places(texts);
            let rows = lines.into_iter().zip(places).flat_map(|(line, place)| {
                fold(line, width).into_iter().map(move |row| (row, place.clone()))
            });
            (self.rows, self.places) = rows.unzip();
        }
        (self.shown, self.made_for, self.height) = (shown, (width, updated), height);
        &self.rows[self.first()..(self.first() + height).min(self.rows.len())]
    }

    pub fn scroll(&mut self, rows: isize) {
        let top = self.first().saturating_add_signed(rows);
        self.top = Some(top).filter(|top| self.tab != Tab::Log || *top < self.last_top());
    }

    /// Moves the cursor, and scrolls only as far as keeps it in sight.
    pub fn move_cursor(&mut self, rows: isize) {
        let last = self.rows.len().saturating_sub(1);
        self.cursor = self.cursor().saturating_add_signed(rows).min(last);
        let lowest_top = (self.cursor + 1).saturating_sub(self.height);
        self.top = Some(self.first().max(lowest_top).min(self.cursor));
    }

    /// Scrolling takes the cursor along.
    fn cursor(&self) -> usize {
        self.cursor.min((self.first() + self.height).saturating_sub(1)).max(self.first())
    }

    pub fn cursor_on_screen(&self) -> usize {
        self.cursor() - self.first()
    }

    pub fn place_on_screen(&self, row: usize) -> Option<&Place> {
        self.places.get(self.first() + row)?.as_ref().filter(|_| self.tab == Tab::Diff)
    }

    pub fn page_height(&self) -> isize {
        self.height.saturating_sub(1).max(1).cast_signed()
    }

    /// Such as "12-30 of 80", when not all fits.
    pub fn position(&self) -> Option<String> {
        (self.rows.len() > self.height).then(|| {
            format!(" {}-{} of {} ", self.first() + 1, self.first() + self.height, self.rows.len())
        })
    }

    fn first(&self) -> usize {
        let default = if self.tab == Tab::Log { usize::MAX } else { 0 };
        self.top.unwrap_or(default).min(self.last_top())
    }

    fn last_top(&self) -> usize {
        self.rows.len().saturating_sub(self.height)
    }
}

fn page(row: &Row<'_>, tab: Tab, env: &Env) -> Result<Page> {
    let or =
        |text: String, instead: &str| if text.trim().is_empty() { instead.into() } else { text };
    let text = match (row, tab) {
        (Row::Run(run), Tab::Summary) => return Ok(view::details(run)),
        (Row::Run(run), Tab::Diff) => {
            let patch =
                or(run.change().patch(env)?, "No change has been read from the workspace yet.");
            return Ok(Page::default().patch(patch));
        }
        (Row::Run(run), Tab::Log) => or(tail(&run.lifecycle().log_file())?, NOTHING_YET),
        (Row::Run(run), Tab::Record) => or(record(run)?, "A record begins with the approval."),
        (Row::Next(_, Scan::Done(plan)), Tab::Summary) => {
            return Ok(view::plan(plan, plan.stored.is_none()));
        }
        (Row::Next(_, Scan::Failed(failure)), _) => return Ok(problem(failure)),
        (Row::Next(_, Scan::UnderWay), _) => {
            "Reading the project. Nothing in it is changed or run.".into()
        }
        _ => NOTHING_YET.into(),
    };
    Ok(Page::default().verbatim(text))
}

fn problem(failure: &Failure) -> Page {
    Page::default().alerts("Error", [failure])
}

fn record(run: &Run) -> Result<String> {
    Ok(run.record().map(|path| fs::read_text(&path)).transpose()?.flatten().unwrap_or_default())
}

fn tail(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    if let Ok(mut log) = File::open(path) {
        log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(LOG_TAIL_BYTES)))?;
        log.take(LOG_TAIL_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start().to_owned())
}

/// Nothing may hide beyond the right edge of what a person decides on.
fn fold(row: Styled, width: usize) -> Vec<Styled> {
    let indent = match row.first() {
        Some((Tone::Label, label)) if label.len() < width / 2 => label.len() + 1,
        _ => 0,
    };
    let (mut folded, mut line, mut used) = (Vec::new(), Styled::new(), 0);
    for (tone, text) in row {
        let mut piece = String::new();
        for letter in text.replace('\t', "    ").chars() {
            let columns = textwrap::core::display_width(letter.encode_utf8(&mut [0; 4]));
            if used + columns > width && used > indent {
                line.push((tone, std::mem::take(&mut piece)));
                folded.push(std::mem::replace(&mut line, vec![(Tone::Plain, " ".repeat(indent))]));
                used = indent;
            }
            piece.push(letter);
            used += columns;
        }
        line.push((tone, piece));
    }
    folded.push(line);
    folded
}
