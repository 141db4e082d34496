//! Painting the dashboard. Words say everything, so colour can be left out.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders, Padding, Paragraph, Row as Cells, Table, TableState, Wrap};

use super::Dashboard;
use super::board::{self, Row, Scan};
use super::detail::Tab;
use super::keys::Action;
use crate::contract::secret;
use crate::run::{NextStep, Phase, Run, Status};
use crate::sys::text;
use crate::view::Tone;

/// From this width on, the list and the detail stand side by side.
const WIDE: u16 = 150;

const EMPTY: &str = "\
No project is registered, and this folder is not in a git repository.

Selfdex reads a project, picks the task most worth doing, and lets a coding
agent do that task and nothing else. To see one here, quit with q and run:

    selfdex projects add DIR";

const HELP: &str = "\
↑ ↓  j k        Choose a row; in a full-screen page, scroll it
← →  h l  Tab   Summary, diff, log or record
Space  b        Scroll by a screen; Home and End go all the way
Enter           Give the page the whole screen, or go back
s               Scan the projects again
q  Ctrl-C       Quit. Runs go on

a               Approve, or allow what the worker needs. You are asked
e  t            Revise, or answer the worker; try the change
n               In a full-screen diff, comment on a line. e sends them all
r  v            Run or resume; verify your own edits
g  m  p         The gate: commit; commit and merge; commit and push
c  f            Ask GitHub about CI; hunt for bugs
x               Reject a task, or cancel a run

The last line lists those that fit the chosen row. Any key goes back.";

impl Dashboard {
    pub(super) fn draw(&mut self, frame: &mut Frame<'_>) {
        let notice = self.notice();
        let notice_height = notice.as_ref().map_or(1, |notice| {
            textwrap::wrap(notice, usize::from(frame.area().width.max(1))).len().min(4) as u16
        });
        let heights = [Length(1), Fill(1), Length(notice_height)];
        let [head, body, foot] = Layout::vertical(heights).areas(frame.area());
        frame.render_widget(self.headline(), head);

        let rows = self.board.rows();
        let at = board::place(&rows, self.selected.as_ref());
        let ruled = Block::new().borders(Borders::TOP).border_style(Style::new().dim());
        let footer = notice.map_or_else(|| self.hints(at.map(|at| &rows[at])), Line::from);
        frame.render_widget(Paragraph::new(footer).wrap(Wrap { trim: false }), foot);
        let Some(at) = at.filter(|_| !self.helping) else {
            let empty = if self.board.is_loaded { EMPTY } else { "" };
            let words = Paragraph::new(if self.helping { HELP } else { empty });
            return frame.render_widget(words.block(ruled.padding(Padding::new(2, 0, 1, 0))), body);
        };
        if self.board.is_loaded && self.selected.is_none() {
            self.selected = rows[at].key();
        }

        let list_height = (rows.len() as u16 + 1).min(body.height * 2 / 5);
        let [list, pane] = match (self.zoomed, body.width >= WIDE) {
            (true, _) => [Rect::ZERO, body],
            (false, true) => Layout::horizontal([Fill(2), Fill(3)]).spacing(2).areas(body),
            (false, false) => Layout::vertical([Length(list_height), Fill(1)]).areas(body),
        };
        let widths = [Length(13), Fill(1), Length(6), Length(6)];
        let table = Table::new(rows.iter().map(|row| self.cells(row)), widths)
            .highlight_symbol("› ")
            .row_highlight_style(Style::new().reversed())
            .block(ruled.clone());
        frame.render_stateful_widget(table, list, &mut TableState::new().with_selected(at));

        let colour = self.colour;
        let inner = ruled.inner(pane);
        let shown =
            self.detail.view(&rows[at], &self.context.env, inner.width.into(), inner.height.into());
        let span = |(tone, text): &(Tone, String)| Span::styled(text.clone(), style(*tone, colour));
        let mut page =
            Text::from_iter(shown.iter().map(|row| Line::from_iter(row.iter().map(span))));
        let comments =
            rows[at].contract().and_then(|stored| self.comments.get(stored.contract.id()));
        for (number, line) in page.lines.iter_mut().enumerate() {
            let place = self.detail.place_on_screen(number);
            if place.zip(comments).is_some_and(|(place, comments)| comments.is_on(place)) {
                line.style = line.style.underlined();
            }
            if self.has_cursor() && number == self.detail.cursor_on_screen() {
                line.style = line.style.reversed();
            }
        }
        let tabs = Tab::ALL.map(|tab| {
            if tab == self.detail.tab {
                Span::styled(format!("[{tab:?}]"), Style::reset().bold())
            } else {
                Span::raw(format!(" {tab:?} "))
            }
        });
        let position = Line::from(self.detail.position().unwrap_or_default()).right_aligned();
        let block = ruled.title(Line::from_iter(tabs)).title(position);
        frame.render_widget(Paragraph::new(page).block(block), pane);
    }

    fn notice(&self) -> Option<String> {
        let asked =
            self.prompt.as_ref().map(|prompt| format!("{}{}▏", prompt.question(), prompt.typed));
        asked.or_else(|| self.message.clone()).as_deref().map(plain)
    }

    fn headline(&self) -> Line<'static> {
        let runs = &self.board.overview.runs;
        let count = |wanted: fn(&Run) -> bool| runs.iter().filter(|run| wanted(run)).count();
        let (moving, waiting) =
            (count(Run::is_moving), count(|run| !run.state.stage.is_closed() && !run.is_moving()));
        let spent: u64 = runs.iter().map(|run| run.state.tokens()).sum();
        let summary = match self.board.overview.problems.first() {
            Some(problem) => Span::styled(plain(problem), style(Tone::Removed, self.colour)),
            None => Span::raw(format!(
                "{waiting} waiting for you · {moving} running · {} tokens",
                brief(spent)
            )),
        };
        Line::from_iter(["Selfdex  ".bold(), summary])
    }

    fn hints(&self, row: Option<&Row<'_>>) -> Line<'static> {
        let actions = row.map_or(&[][..], Action::for_row).iter().map(|action| action.key());
        let always = if self.has_cursor() {
            [("n", "comment"), ("⏎", "back"), ("?", "help"), ("←→", "page")]
        } else if self.zoomed {
            [("←→", "page"), ("⏎", "back"), ("?", "help"), ("↑↓", "scroll")]
        } else {
            [("←→", "page"), ("⏎", "read"), ("?", "help"), ("q", "quit")]
        };
        let key_style = style(Tone::Label, self.colour).bold();
        let hint = |key: String, does| [Span::styled(key, key_style), format!(" {does}  ").into()];
        let actions = actions.flat_map(|(key, does)| hint(key.into(), does));
        actions.chain(always.into_iter().flat_map(|(key, does)| hint(key.into(), does))).collect()
    }

    fn cells(&self, row: &Row<'_>) -> Cells<'static> {
        let ((state, tone), title) = match (row, row.contract()) {
            (Row::Project { name, tokens }, _) => {
                let name = ratatui::widgets::Cell::new(plain(name)).column_span(3);
                return Cells::new([name, spent(*tokens).into()]).bold();
            }
            (Row::Run(run), _) => (standing(run), run.stored.contract.task.title.as_str()),
            (_, Some(next)) => (("next", Tone::Label), next.contract.task.title.as_str()),
            (Row::Next(_, Scan::Done(_)), _) => (("next", Tone::Quote), "Nothing worth doing"),
            (Row::Next(_, Scan::UnderWay), _) => (("next", Tone::Quote), "Reading the project…"),
            (Row::Next(_, Scan::Failed(failure)), _) => {
                (("cannot plan", Tone::Removed), failure.error.as_str())
            }
        };
        let id = row.contract().map_or("", |stored| &stored.contract.id().short()[..6]);
        let tokens = if let Row::Run(run) = row { run.state.tokens() } else { 0 };
        let state = Line::styled(format!("  {state}"), style(tone, self.colour));
        Cells::new([state, plain(title).into(), Line::from(id.to_owned()).dim(), spent(tokens)])
    }
}

/// A word for where a run stands, in the tone of how much it needs a person.
fn standing(run: &Run) -> (&'static str, Tone) {
    match (run.status(), run.report().next_step) {
        (Status::Open, Some(NextStep::Ci)) => ("awaiting CI", Tone::Label),
        (Status::Open, Some(NextStep::Resume)) if run.state.stage.phase() == Phase::Pushed => {
            ("CI is red", Tone::Removed)
        }
        (Status::Open, Some(NextStep::Approve)) => ("to approve", Tone::Alert),
        (Status::Open, Some(NextStep::Verify)) => ("to verify", Tone::Alert),
        (Status::Blocked, Some(NextStep::Revise)) if run.question().is_some() => {
            ("to answer", Tone::Alert)
        }
        (Status::Blocked, Some(NextStep::PlanFrom)) if !run.needs().is_empty() => {
            ("to allow", Tone::Alert)
        }
        (Status::Open, Some(NextStep::Wait)) => (run.state.stage.phase().as_str(), Tone::Label),
        (Status::Open, _) => (run.state.stage.phase().as_str(), Tone::Alert),
        (Status::Completed, _) if run.state.merged_into.is_some() => ("merged", Tone::Added),
        (Status::Completed, _) => ("completed", Tone::Added),
        (Status::Stopped, _) => ("stopped", Tone::Quote),
        (status, _) => (status.as_str(), Tone::Removed),
    }
}

fn style(tone: Tone, colour: bool) -> Style {
    let painted = |paint: Color| {
        if colour { Style::new().fg(paint) } else { Style::new() }
    };
    match tone {
        Tone::Plain => Style::new(),
        Tone::Title => Style::new().bold(),
        Tone::Quote => Style::new().dim(),
        Tone::Label | Tone::Hunk => painted(Color::Cyan),
        Tone::Alert => painted(Color::Yellow),
        Tone::Added => painted(Color::Green),
        Tone::Removed => painted(Color::Red),
    }
}

fn plain(foreign: &str) -> String {
    text::one_line(&secret::mask(foreign))
}

fn spent(tokens: u64) -> Line<'static> {
    Line::from(if tokens > 0 { brief(tokens) } else { String::new() }).right_aligned()
}

fn brief(number: u64) -> String {
    match number {
        ..10_000 => number.to_string(),
        10_000..10_000_000 => format!("{}k", number / 1000),
        _ => format!("{}M", number / 1_000_000),
    }
}
