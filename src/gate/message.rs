//! The commit message: a Conventional Commit, with trailers that name the contract.

use std::sync::LazyLock;

use regex::Regex;

use super::Trailers;
use crate::contract::{Code, Finding, secret};
use crate::sys::text;

const TYPES: [&str; 11] =
    ["build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test"];
const MAX_SUBJECT: usize = 100;

/// What GitHub takes, anywhere in a message, as an order to start no workflow.
static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\[(skip ci|ci skip|no ci|skip actions|actions skip)\]")
        .expect("the pattern is valid")
});

pub fn skips_ci(message: &str) -> bool {
    SKIP.is_match(message)
}

/// A task's words may be anyone's, and must not turn CI off. Only a person's `-m` can.
pub fn without_skips(message: &str) -> String {
    SKIP.replace_all(message, "($1)").into_owned()
}

pub fn compose(text: &str, trailers: &Trailers) -> Result<String, Finding> {
    let text = text.replace("\r\n", "\n");
    let text = text.trim();
    let has_trailers = check(text).map_err(|why| {
        let message = format!("{why} Give one such as `-m \"fix(parser): accept empty input\"`.");
        Finding::new(Code::BadMessage, message)
    })?;
    // Git reads trailers from the last paragraph only, so ours join the person's own.
    let gap = if has_trailers { "\n" } else { "\n\n" };
    Ok(format!("{text}{gap}{}", trailers.text()))
}

/// Says whether the message ends in trailers, or why it will not do.
fn check(text: &str) -> Result<bool, String> {
    let subject = text.lines().next().unwrap_or_default();
    let parsed = git_conventional::Commit::parse(text)
        .map_err(|_| "The message is not a Conventional Commit.")?;
    if !TYPES.contains(&parsed.type_().as_str()) {
        return Err(format!("The type must be one of {}.", TYPES.join(", ")));
    }
    if !subject.split_once(':').is_some_and(|(_, rest)| rest.starts_with(' ')) {
        return Err("The subject needs a space after its colon.".to_owned());
    }
    if subject.chars().count() > MAX_SUBJECT {
        return Err(format!("The subject is longer than {MAX_SUBJECT} characters."));
    }
    if text.lines().any(|line| line.to_ascii_lowercase().starts_with("selfdex-")) {
        return Err("Only Selfdex writes `Selfdex-` trailers.".to_owned());
    }
    if text::printable(text) != text {
        return Err("The message holds control characters.".to_owned());
    }
    if let Some(found) = secret::find(text).chain(secret::find_in_urls(text, false)).next() {
        return Err(format!("The message holds {}.", found.kind));
    }
    let is_trailer = |line: &str| line.split_once(": ").is_some_and(|(key, _)| !key.contains(' '));
    Ok(text.rsplit_once("\n\n").is_some_and(|(_, last)| last.lines().all(is_trailer)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_conventional_messages_pass() {
        assert_eq!(check("fix: 빈 입력 처리"), Ok(false));
        assert_eq!(check("feat(cli)!: drop x\n\nBecause of y: it is slow."), Ok(false));
        assert_eq!(check("fix: x\n\nWhy.\n\nRefs: #1"), Ok(true));
        for bad in [
            "",
            "fixed it",
            "fix:x",
            "fix: ",
            "wip: x",
            "fix: use postgres://app:Zq9xHorse41@db.acme.io/app",
            "fix: x\x1b[2J",
            "fix: x\n\nSelfdex-Contract: 1",
        ] {
            assert!(check(bad).is_err(), "{bad:?}");
        }
    }
}
