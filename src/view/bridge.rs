//! The bridge's answers, and what it asks of a person.

use super::Page;
use crate::bridge::{
    AgentProgram, Caller, Launch, Listed, Listing, Occupant, Outgoing, PanePair, Reading, Refusal,
    Spawned, State,
};
use crate::sys::text;

const ATTACHED_LINES: usize = 40;

pub fn caller(caller: &Caller) -> Page {
    Page::default().verbatim(&caller.occupant.pane.id)
}

pub fn listing(listing: &Listing) -> Page {
    let cells = |listed: &Listed| {
        let (pane, agent) = (&listed.occupant.pane, listed.occupant.agent);
        let state = if listed.is_self { "you" } else { listed.state.as_str() };
        [pane.id.as_str(), &pane.place, agent.map_or("-", AgentProgram::as_str), state, &pane.title]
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
    Page::default().verbatim(Vec::from_iter(rows.iter().map(line)).join("\n"))
}

pub fn outgoing(outgoing: &Outgoing) -> Page {
    let sent =
        outgoing.sent.then(|| Page::titled(format!("Sent to {}", occupant(&outgoing.route.to))));
    sent.unwrap_or_default().verbatim(&outgoing.line)
}

pub fn reading(reading: &Reading) -> Page {
    Page::default().verbatim(&reading.text)
}

pub fn cleared(route: &PanePair) -> Page {
    Page::titled(format!("Cleared the conversation of {}", occupant(&route.to)))
}

pub fn spawned(spawned: &Spawned) -> Page {
    match &spawned.pane {
        Some(pane) => Page::default().verbatim(pane),
        None => launch(&spawned.launch),
    }
}

/// For an agent that was started and cannot take a message yet.
pub fn not_ready_note(spawned: &Spawned) -> Option<&'static str> {
    (spawned.state.is_some_and(|state| state != State::Ready)).then_some(
        "The agent shows no input box yet. It may be asking the person whether to trust the folder.",
    )
}

pub fn refusal(refusal: &Refusal) -> Page {
    Page::default().prose("Refused", &refusal.cause).prose("Next", &refusal.next_step)
}

/// `first` is the message that is waiting, unless the pane is only to be read.
pub fn to_talk(route: &PanePair, first: Option<&Outgoing>) -> Page {
    let message =
        first.map_or("None yet: it wants to read the pane's screen.", |first| &first.line);
    let file = first.and_then(|first| first.content.as_deref()).unwrap_or_default();
    let shown = file.lines().take(ATTACHED_LINES).map(|line| text::clip(line, 2000));
    let more = file.lines().count().saturating_sub(ATTACHED_LINES);
    let more = (more > 0).then(|| format!("and {} more", text::count(more, "line")).into());
    let grants = "Its messages there count as your prompts, with that agent's permissions, and it may read \
        that screen. You are not asked again for a day, or until either agent is restarted.";
    between(route)
        .prose("Message", message)
        .list("File", shown.chain(more))
        .alerts("Grants", [grants])
}

pub fn launch(launch: &Launch) -> Page {
    Page::default()
        .code("Command", [launch.command.join(" ")])
        .code("Folder", [launch.dir.display()])
        .prose("In", format!("a new {}, titled {}", launch.placement, launch.title))
}

pub fn between(route: &PanePair) -> Page {
    Page::default().prose("From", occupant(&route.from.occupant)).prose("To", occupant(&route.to))
}

/// Without the title, which changes while a person reads.
fn occupant(occupant: &Occupant) -> String {
    let who = occupant.agent.map_or("the program", AgentProgram::as_str);
    format!("{who} in {} ({})", occupant.pane.id, occupant.pane.place)
}
