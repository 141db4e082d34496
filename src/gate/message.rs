//! What a commit message may hold, and how trailers are added to it.

use crate::contract::{Code, Finding, secret};
use crate::sys::pattern::{pattern, patterns};
use crate::sys::text;

patterns! {
    /// What GitHub takes, anywhere in a message, as an order to start no workflow.
    SKIP = r"(?i)\[(skip ci|ci skip|no ci|skip actions|actions skip)\]";
}

pub fn skips_ci(message: &str) -> bool {
    SKIP.is_in(message)
}

/// A task's words may be anyone's, and must not turn CI off. Only a person's `-m` can.
pub fn without_skips(message: &str) -> String {
    SKIP.replace(message, "($1)")
}

/// A person's own message. Its style is theirs to choose.
pub fn accept(message: &str) -> Result<String, Finding> {
    let message = message.replace("\r\n", "\n").trim().to_owned();
    let secret = secret::find(&message).chain(secret::find_in_urls(&message, false)).next();
    let why = if message.is_empty() {
        "The message is empty. Write one, or leave out `-m` to take the proposed one.".to_owned()
    } else if pattern!(r"(?i)^selfdex-[\w-]*[ \t]*:").is_in(&message) {
        "Only Selfdex writes `Selfdex-` trailers. Take that line out.".to_owned()
    } else if text::printable(&message) != message {
        "The message holds control characters. Take them out.".to_owned()
    } else if let Some(found) = secret {
        format!("The message holds {}. Take it out.", found.kind)
    } else {
        return Ok(message.clone());
    };
    Err(Finding::new(Code::BadMessage, why))
}

/// Git reads trailers from the last paragraph only, so these join any that the message ends in.
pub fn with_trailers(message: &str, trailers: &str) -> String {
    let ends_in_trailers = message.rsplit_once("\n\n").is_some_and(|(_, last)| is_trailers(last));
    let gap = if ends_in_trailers { "\n" } else { "\n\n" };
    format!("{message}{gap}{}", trailers.trim_end())
}

pub fn signed_off(message: &str, name: &str, email: &str) -> String {
    let line = format!("Signed-off-by: {name} <{email}>");
    let has_it = message.lines().any(|theirs| theirs == line);
    if has_it { message.to_owned() } else { with_trailers(message, &line) }
}

pub fn is_trailers(paragraph: &str) -> bool {
    paragraph.lines().all(|line| pattern!(r"\A[\w-]+: ").is_in(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_style_passes_and_nothing_harmful() {
        let long = "word ".repeat(60) + "end";
        for good in ["fixed it", "SHOP-12 빈 입력", "wip", "Selfdex-related fix", "a\n\n\tb", &long]
        {
            assert_eq!(accept(good).as_deref(), Ok(good));
        }
        for bad in [
            " \n",
            "fix: use postgres://app:Zq9xHorse41@db.acme.io/app",
            "fix: x\x1b[2J",
            "fix: x\n\nSelfdex-Contract: 1",
            "x\n\nselfdex-tree : 1",
        ] {
            assert!(accept(bad).is_err(), "{bad:?}");
        }
    }

    #[test]
    fn trailers_end_up_in_one_paragraph() {
        assert_eq!(with_trailers("fix: x", "A: 1\n"), "fix: x\n\nA: 1");
        assert_eq!(
            with_trailers("x\n\nWhy: it is slow.\nVery.", "A: 1"),
            "x\n\nWhy: it is slow.\nVery.\n\nA: 1"
        );
        let signed = signed_off("x\n\nRefs: #1", "Al", "al@example.invalid");
        assert_eq!(signed, "x\n\nRefs: #1\nSigned-off-by: Al <al@example.invalid>");
        assert_eq!(signed_off(&signed, "Al", "al@example.invalid"), signed);
    }
}
