//! The bridge's answers, and what it asks of a person.

use super::{Line, Page};
use crate::bridge::{
    Caller, Launch, Listed, Listing, Occupant, Outgoing, Program, Reading, Refusal, Route, Spawned,
    State,
};
use crate::sys::text;

const ATTACHED_LINES: usize = 40;

pub fn caller(caller: &Caller) -> Page {
    let mut page = Page::default();
    page.verbatim(&caller.occupant.pane.id);
    page
}

pub fn listing(listing: &Listing) -> Page {
    let cells = |listed: &Listed| {
        let (pane, agent) = (&listed.occupant.pane, listed.occupant.agent);
        let state = if listed.is_self { "you" } else { listed.state.as_str() };
        [pane.id.as_str(), &pane.place, agent.map_or("-", Program::as_str), state, &pane.title]
            .map(text::one_line)
    };
    let heading = ["PANE", "PLACE", "AGENT", "STATE", "TITLE"].map(str::to_owned);
    let rows = Vec::from_iter([heading].into_iter().chain(listing.panes.iter().map(cells)));
    let widths = [0, 1, 2, 3].map(|at| rows.iter().map(|row| row[at].chars().count()).max());
    let line = |row: &[String; 5]| {
        let padded = (row.iter().zip(widths))
            .map(|(cell, width)| format!("{cell:0$}  ", width.unwrap_or(0)));
        (String::from_iter(padded) + &text::clip(&row[4], 60)).trim_end().to_owned()
    };
    let mut page = Page::default();
    page.verbatim(Vec::from_iter(rows.iter().map(line)).join("\n"));
    page
}

pub fn outgoing(outgoing: &Outgoing) -> Page {
    let mut page = Page::default();
    if outgoing.sent {
        page.title(format!("Sent to {}", occupant(&outgoing.route.to)));
    }
    page.verbatim(&outgoing.line);
    page
}

pub fn reading(reading: &Reading) -> Page {
    let mut page = Page::default();
    page.verbatim(&reading.text);
    page
}

pub fn cleared(route: &Route) -> Page {
    let mut page = Page::default();
    page.title(format!("Cleared the conversation of {}", occupant(&route.to)));
    page
}

pub fn spawned(spawned: &Spawned) -> Page {
    let Some(pane) = &spawned.pane else {
        return launch(&spawned.launch);
    };
    let mut page = Page::default();
    page.verbatim(pane);
    page
}

/// For an agent that was started and cannot take a message yet.
pub fn unready(spawned: &Spawned) -> Option<&'static str> {
    (spawned.state.is_some_and(|state| state != State::Ready)).then_some(
        "The agent shows no input box yet. It may be asking the person whether to trust the folder.",
    )
}

pub fn refusal(refusal: &Refusal) -> Page {
    let mut page = Page::default();
    page.prose("Refused", &refusal.cause).prose("Next", &refusal.next_step);
    page
}

/// `first` is the message that is waiting, unless the pane is only to be read.
pub fn to_talk(route: &Route, first: Option<&Outgoing>) -> Page {
    let mut page = between("Let this agent talk to another pane?", route);
    page.prose(
        "Message",
        first.map_or("None yet: it wants to read the pane's screen.", |message| &message.line),
    );
    if let Some(content) = first.and_then(|first| first.content.as_ref()) {
        let shown = content.lines().take(ATTACHED_LINES);
        let more = content.lines().count().saturating_sub(ATTACHED_LINES);
        let more =
            (more > 0).then(|| Line::Prose(format!("and {} more", text::count(more, "line"))));
        let lines = shown.map(|line| Line::Prose(text::clip(line, 2000).into()));
        page.field("File", lines.chain(more));
    }
    let grants = "Its messages there count as your prompts, with that agent's permissions, and message may read \
        that screen. You are not asked again for a day, or until either agent is restarted.";
    page.field("Grants", [Line::Alert(grants.to_owned())]);
    page
}

pub fn to_clear(route: &Route) -> Page {
    between("Clear the conversation in another pane?", route)
}

pub fn to_spawn(wanted: &Launch) -> Page {
    let mut page = Page::default();
    page.title("Start another agent, with its own permissions?").gap().append(launch(wanted));
    page
}

fn launch(launch: &Launch) -> Page {
    let mut page = Page::default();
    page.code("Command", [launch.command.join(" ")])
        .code("Folder", [launch.dir.display()])
        .prose("In", format!("a new {}, titled {}", launch.placement, launch.title));
    page
}

fn between(question: &str, route: &Route) -> Page {
    let mut page = Page::default();
    page.title(question)
        .gap()
        .prose("From", occupant(&route.from.occupant))
        .prose("To", occupant(&route.to));
    page
}

/// Without the title, which changes while a person reads.
fn occupant(occupant: &Occupant) -> String {
    let who = occupant.agent.map_or("the program", Program::as_str);
    format!("{who} in {} ({})", occupant.pane.id, occupant.pane.place)
}
