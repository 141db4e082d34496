//! A message, and the line that is typed for it in cmux-bridge's format.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Caller, Reason};
use crate::contract::{digest, keywords};
use crate::sys::text;

/// The longest line, in UTF-16 units. Past 800, Claude Code shows a placeholder, and the text could
/// not be confirmed.
const MAX_LINE: usize = 700;
const MAX_BYTES: usize = 1 << 20;
const MAX_NAME: usize = 64;
const EXCERPT: usize = 120;
pub const NAME: &str = "at most 64 letters, digits, dots, hyphens and underscores";

keywords! {
    pub enum Act {
        Ask = "ask",
        Inform = "inform",
        Propose = "propose",
        React = "react",
        Clarify = "clarify",
        /// The other side is to wait.
        Think = "think",
        Decide = "decide",
        /// Ends the topic, and gets no answer.
        Close = "close",
    }
}

/// What a caller wants to say, not yet checked.
#[derive(Default)]
pub struct Draft {
    pub body: String,
    pub act: Option<Act>,
    pub topic: Option<String>,
    /// Text of any number of lines, which is delivered as a file.
    pub attachment: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Message {
    pub(super) tag: Option<(Act, String)>,
    body: String,
    attachment: Option<String>,
}

impl Draft {
    pub fn check(self) -> Result<Message> {
        let bad = |cause: String, next_step: &str| Err(Reason::BadBody.because(cause, next_step));
        let attachment = self.attachment.map(|attachment| attachment.replace("\r\n", "\n"));
        if self.body.len() + attachment.as_ref().map_or(0, String::len) > MAX_BYTES {
            return Err(too_long());
        }
        if let Some(key) = key_in(&self.body) {
            return bad(
                format!("the body holds {key}, which a pane could take for a key"),
                "Keep the body to one plain line, and attach the rest (`--file`).",
            );
        }
        if attachment.as_ref().is_some_and(|attachment| text::printable(attachment) != *attachment)
        {
            return bad("the attachment holds control characters".to_owned(), "Attach plain text.");
        }
        let flagged = match (self.act, self.topic) {
            (Some(act), Some(topic)) => Some((act, topic)),
            (None, None) => None,
            _ => return bad("an act and a topic go together".to_owned(), "Give both."),
        };
        // A tag that is written into the body is held to the same rules.
        let (written, body) = split_tag(self.body.trim())?;
        if flagged.is_some() && written.is_some() && flagged != written {
            let cause = "the body opens with another act or topic than the one given";
            return bad(cause.to_owned(), "Leave the tag out of the body.");
        }
        let tag = flagged.or(written);
        if let Some((_, topic)) = tag.as_ref().filter(|(_, topic)| !is_name(topic)) {
            let cause = format!("{:?} cannot be a topic", text::clip(topic, EXCERPT));
            return bad(cause, &format!("Use {NAME}."));
        }
        if body.is_empty() {
            return bad("the body is empty".to_owned(), "Say something.");
        }
        Ok(Message { tag, body: body.to_owned(), attachment })
    }

    /// Reads a file that is to be attached.
    pub fn attach(path: &Path) -> Result<String> {
        let unread = |cause: String| Reason::BadBody.because(cause, "Attach a file of UTF-8 text.");
        let missing = || unread(format!("{} is not a file", path.display()));
        match path.metadata() {
            Ok(found) if found.len() > MAX_BYTES as u64 => Err(too_long()),
            Ok(found) if found.is_file() => crate::sys::fs::read_text(path)
                .map_err(|error| unread(format!("{error:#}")))?
                .ok_or_else(missing),
            _ => Err(missing()),
        }
    }
}

impl Message {
    /// The line to type, and the file in `dir` to which it points if it could not hold everything.
    pub(super) fn line(
        &self,
        from: &Caller,
        dir: &Path,
    ) -> Result<(String, Option<(PathBuf, String)>)> {
        let mut head =
            format!("[cmux-bridge from:{} reply-to:{}]", from.sender, from.occupant.pane.id);
        head.extend((self.tag.iter()).map(|(act, topic)| format!(" [act:{act} id:{topic}]")));
        let fits = |line: &str| line.encode_utf16().count() <= MAX_LINE;
        let whole = format!("{head} {}", self.body);
        if self.attachment.is_none() && fits(&whole) {
            return Ok((whole, None));
        }
        let attached = self.attachment.as_ref().map(|text| format!("\n\n{}", text.trim_end()));
        let content = format!("{}{}\n", whole.trim_end(), attached.unwrap_or_default());
        let path = dir.join(format!("{}.md", &digest(&content)[..12]));
        let excerpt = text::clip(&self.body, EXCERPT);
        let line = format!("{head} {excerpt} (Read the whole message in {})", path.display());
        if !fits(&line) || key_in(&line).is_some() {
            return Err(Reason::BadSetting.because(
                format!("the path {path:?} cannot be put in a message"),
                "Point SELFDEX_HOME at a folder with a short, plain path.",
            ));
        }
        Ok((line, Some((path, content))))
    }
}

pub fn is_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    (1..=MAX_NAME).contains(&name.len()) && name.chars().all(is_plain)
}

/// Names the first thing that would not arrive as text. cmux reads three escapes as keys.
pub fn key_in(line: &str) -> Option<String> {
    let control = line.chars().find(|c| text::is_unprintable(*c));
    let escape = || [r"\n", r"\r", r"\t"].into_iter().find(|escape| line.contains(escape));
    (control.map(|c| format!("the control character U+{:04X}", u32::from(c))))
        .or_else(|| escape().map(|escape| format!("the escape {escape}")))
}

fn split_tag(body: &str) -> Result<(Option<(Act, String)>, &str)> {
    let Some(tagged) = body.strip_prefix("[act:") else {
        return Ok((None, body));
    };
    let parse = || {
        let (tag, rest) = tagged.split_once(']')?;
        let (act, topic) = tag.split_once(" id:")?;
        Some((Some((act.parse().ok()?, topic.to_owned())), rest.trim()))
    };
    parse().ok_or_else(|| {
        let acts = Vec::from_iter(Act::ALL.iter().map(|act| act.as_str())).join(", ");
        let cause = "the body opens with a tag that is not `[act:ACT id:TOPIC]`";
        Reason::BadBody.because(cause, format!("The acts are {acts}."))
    })
}

fn too_long() -> anyhow::Error {
    let cause = format!("the message is over {} MiB", MAX_BYTES >> 20);
    Reason::BadBody.because(cause, "Name the file in the body instead.")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bridge::{Occupant, Pane};

    #[test]
    fn whatever_passes_is_one_short_line_behind_the_header_and_loses_nothing() {
        let pane = Pane { id: "%1".into(), ..Pane::default() };
        let (agent, occupant_id) = (None, String::new());
        let from =
            Caller { occupant: Occupant { pane, agent, occupant_id }, sender: "codex".into() };
        let long = "😀".repeat(200);
        let parts = [
            "!",
            "/",
            " ",
            "\\",
            "n",
            "\n",
            "\r",
            "\x1b[201~",
            "\u{9b}",
            "\u{202e}",
            "한",
            "a;",
            &long,
            &long,
            "[act:",
            "]",
        ];
        let (mut random, mut by_file) = (fastrand::Rng::with_seed(8), 0);
        for _ in 0..3000 {
            let body =
                String::from_iter((0..random.usize(..6)).map(|_| random.choice(parts).unwrap()));
            let draft = Draft { body: body.clone(), ..Draft::default() };
            let Ok(message) = draft.check() else { continue };
            let (line, file) = message.line(&from, Path::new("/h")).unwrap();
            assert!(line.starts_with("[cmux-bridge from:codex reply-to:%1] "));
            assert!(line.encode_utf16().count() <= MAX_LINE);
            assert!(!line.contains(['\n', '\r', '\x1b', '\u{9b}', '\u{202e}']), "{line:?}");
            assert!(!line.contains("\\n"), "{line:?}");
            by_file += usize::from(file.is_some());
            assert!(file.map_or(line, |(_, content)| content).contains(body.trim()));
        }
        assert!(by_file > 10);
    }
}
