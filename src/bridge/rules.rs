//! The limits that keep two agents from answering each other for ever, or from polling each other's
//! panes.

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use super::ledger::{Action, Entry};
use super::{Act, Reason};

const TURNS_PER_TOPIC: usize = 20;
/// This limit is for a pair of panes, so that opening new topics does not get round the limit per
/// topic.
const TURNS_PER_HOUR: usize = 60;
/// How long a `think` makes the other side wait, and how long only a new question may follow a
/// `close`.
const QUIET: TimeDelta = TimeDelta::minutes(15);
const READS: usize = 3;
const READS_PER: TimeDelta = TimeDelta::minutes(5);
const STOP_HINT: &str = "Stop, and tell the person where things stand.";

pub struct Pair<'a> {
    pub from: &'a str,
    pub to: &'a str,
}

struct Turn<'a> {
    age: TimeDelta,
    is_peers: bool,
    act: Option<Act>,
    topic: Option<&'a str>,
}

impl Pair<'_> {
    pub fn has_direction_of(&self, entry: &Entry) -> bool {
        entry.from == self.from && entry.to == self.to
    }

    fn turn<'a>(&self, entry: &'a Entry) -> Option<Turn<'a>> {
        let is_peers = entry.from == self.to && entry.to == self.from;
        let Action::Message(tag) = &entry.action else {
            return None;
        };
        let (act, topic) = split(tag.as_ref());
        let turn = Turn { age: Utc::now() - entry.at, is_peers, act, topic };
        (is_peers || self.has_direction_of(entry)).then_some(turn)
    }
}

pub fn allow_message(
    entries: &[Entry],
    pair: &Pair<'_>,
    tag: Option<&(Act, String)>,
) -> Result<()> {
    let (act, topic) = split(tag);
    let turns = Vec::from_iter(entries.iter().filter_map(|entry| pair.turn(entry)));
    let is_recent = |turn: &&Turn<'_>| turn.age < TimeDelta::hours(1);
    // Messages without a topic count as one topic. It cannot be closed, so its messages expire
    // after an hour.
    let on_topic =
        turns.iter().filter(|turn| turn.topic == topic && (topic.is_some() || is_recent(turn)));
    let on_topic = Vec::from_iter(on_topic);
    let name =
        topic.map_or("messages without a topic".to_owned(), |topic| format!("the topic {topic}"));
    let peer_just_said = |last: Option<&Turn<'_>>, act: Act| {
        last.is_some_and(|last| last.is_peers && last.act == Some(act) && last.age < QUIET)
    };
    let has_no_open_topic = topic.is_none() || on_topic.is_empty();
    let opens = matches!(act, Some(Act::Ask | Act::Propose));

    if on_topic.iter().any(|turn| turn.act == Some(Act::Close)) {
        let next_step = "Send no answer. A new question takes a new topic.";
        return Err(Reason::Closed.because(format!("{name} is closed"), next_step));
    }
    if has_no_open_topic && !opens && peer_just_said(turns.last(), Act::Close) {
        return Err(Reason::Closed.because(
            "the other side has just closed the exchange",
            "Send no answer. Only `ask` or `propose` on a new topic starts another.",
        ));
    }
    // An open topic can always be closed, whatever the limits.
    if act == Some(Act::Close) && !has_no_open_topic {
        return Ok(());
    }
    let last = topic.map_or(turns.last(), |_| on_topic.last().copied());
    if peer_just_said(last, Act::Think) {
        let next_step = "End your turn. Its answer will arrive as a prompt.";
        return Err(Reason::Thinking.because("the other side is thinking", next_step));
    }
    if on_topic.len() >= TURNS_PER_TOPIC {
        let cause = format!("{TURNS_PER_TOPIC} turns have gone to {name}");
        return Err(Reason::TooManyTurns.because(cause, STOP_HINT));
    }
    if turns.iter().filter(is_recent).count() >= TURNS_PER_HOUR {
        let cause = format!("these two panes have had {TURNS_PER_HOUR} turns within an hour");
        return Err(Reason::TooManyTurns.because(cause, STOP_HINT));
    }
    Ok(())
}

pub fn allow_read(entries: &[Entry], occupant_id: &str) -> Result<()> {
    let reads =
        entries.iter().filter(|entry| entry.action == Action::Read && entry.to == occupant_id);
    let wait = (reads.rev().nth(READS - 1)).map(|oldest| oldest.at + READS_PER - Utc::now());
    match wait {
        Some(wait) if wait > TimeDelta::zero() => Err(Reason::TooManyReads.because(
            format!("that pane was read {READS} times within {} minutes", READS_PER.num_minutes()),
            format!(
                "An answer arrives as a prompt, so end your turn. It can be read again in {} s.",
                wait.num_seconds() + 1
            ),
        )),
        _ => Ok(()),
    }
}

fn split(tag: Option<&(Act, String)>) -> (Option<Act>, Option<&str>) {
    tag.map(|(act, topic)| (*act, topic.as_str())).unzip()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bridge::Refusal;

    fn tag(words: &str) -> Option<(Act, String)> {
        let (act, topic) = words.split_once(' ')?;
        Some((act.parse().unwrap(), topic.to_owned()))
    }

    /// What A is told after a history of `(minutes ago, "from to", "act topic")`.
    fn verdict(history: &[(i64, &str, &str)], next: &str) -> Option<Reason> {
        let now = Utc::now();
        let entries = Vec::from_iter(history.iter().map(|(ago, way, words)| Entry {
            at: now - TimeDelta::minutes(*ago),
            from: way[..1].to_owned(),
            to: way[1..].to_owned(),
            action: Action::Message(tag(words)),
        }));
        let pair = Pair { from: "A", to: "B" };
        let refused = allow_message(&entries, &pair, tag(next).as_ref()).err();
        refused.map(|error| error.downcast_ref::<Refusal>().unwrap().code)
    }

    #[test]
    fn a_close_gets_no_answer_under_any_name() {
        let closed = [(3, "AB", "ask u"), (2, "AB", "ask t"), (1, "BA", "close t")];
        for answer in ["react t", "ask t", "close t", "", "inform thanks", "close thanks"] {
            assert_eq!(verdict(&closed, answer), Some(Reason::Closed), "{answer}");
        }
        for other in ["ask new", "inform u"] {
            assert_eq!(verdict(&closed, other), None, "{other}");
        }
        assert_eq!(verdict(&[(20, "BA", "close t")], ""), None);
        assert_eq!(verdict(&[(1, "CA", "close t")], "inform t"), None);
    }

    #[test]
    fn think_holds_the_other_side_until_it_lapses() {
        let thinking = [(2, "AB", "ask t"), (1, "BA", "think t")];
        assert_eq!(verdict(&thinking, "ask t"), Some(Reason::Thinking));
        assert_eq!(verdict(&thinking, ""), Some(Reason::Thinking));
        assert_eq!(verdict(&thinking, "ask u"), None);
        assert_eq!(verdict(&thinking, "close t"), None);
        assert_eq!(verdict(&[(16, "BA", "think t")], "ask t"), None);
        assert_eq!(verdict(&[(1, "AB", "think t")], "inform t"), None);
    }

    #[test]
    fn turns_are_capped_by_topic_and_by_pair() {
        let capped = Some(Reason::TooManyTurns);
        let long = [(90, "AB", "ask t"), (90, "BA", "react t")].repeat(10);
        assert_eq!(verdict(&long[1..], "ask t"), None);
        assert_eq!(verdict(&long, "ask t"), capped);
        assert_eq!(verdict(&long, "close t"), None);
        assert_eq!(verdict(&[(1, "AB", ""); 20], ""), capped);
        assert_eq!(verdict(&[(61, "AB", ""); 20], ""), None);
        assert_eq!(verdict(&[(1, "BA", "ask u"); 60], "ask new"), capped);
        assert_eq!(verdict(&[(1, "BA", "ask u"); 60], "close new"), capped);
    }
}
