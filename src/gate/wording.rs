//! The commit message that the gate proposes: a subject in the project's style, then the task and
//! its revisions.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::message::without_skips;
use super::trailers::PREFIX;
use crate::analysis::CommitStyle;
use crate::contract::{Basis, Material, Revision, Subject, secret};
use crate::lang::Class;
use crate::run::{Round, Run};
use crate::sys::pattern::pattern;
use crate::sys::text;

const BODY_WIDTH: usize = 72;
const MAX_TASK_LINES: usize = 60;
/// The line above the revisions in a message.
pub const REVISED: &str = "Revised:";

pub fn propose(run: &Run, round: &Round) -> Result<String> {
    let delivery = &run.state.delivery;
    if let Some((commit, revisions)) = &delivery.superseded
        && *revisions == run.state.revisions.len()
        && delivery.fixed.is_empty()
    {
        // The person has agreed to this message, and may have written it.
        let lines = commit.message.lines().filter(|line| !line.starts_with(PREFIX));
        return Ok(Vec::from_iter(lines).join("\n").trim_end().to_owned());
    }
    let (task, revisions) = (&run.stored.contract.task, run.state.uncommitted_revisions());
    let (planned, why) = run.stored.message.split_once("\n\n").unwrap_or((&run.stored.message, ""));
    let planned = Subject::parse(planned);
    let (fallback, told) = match (run.state.delivery.fixed.last(), revisions) {
        (None, _) if task.origin.basis == Basis::Requested => (planned, task.instructions.clone()),
        (None, _) => (planned.clone(), [&planned.description, why].join("\n\n")),
        (Some(red), []) => (
            Subject::parse(&format!("fix: address what CI found in {}", red.id.short())),
            String::new(),
        ),
        (Some(_), [first, ..]) => {
            let wish = inert(&first.summary());
            let description = wish.lines().next().unwrap_or_default().trim().to_owned();
            (Subject { description, ..planned }, String::new())
        }
    };

    let style = CommitStyle::of(&run.trees().objects(), run.base()?);
    let paths = most_changed(round);
    let styled = |subject| without_skips(&style.apply(subject, &paths, &task.instructions));
    let is_new = |line: &String| {
        let mut earlier = run.state.delivery.fixed.iter();
        earlier.all(|commit| commit.message.lines().next() != Some(line))
    };
    let workers = run.worker_report().and_then(|report| report.subject.as_deref());
    let workers = workers
        .filter(|line| is_harmless(line))
        .map(Subject::parse)
        .map(|subject| styled(Subject { kind: subject.kind.or(fallback.kind.clone()), ..subject }));
    let subject = workers.filter(is_new).unwrap_or_else(|| styled(fallback));
    // A line of punctuation leaves no description.
    let has_words = |line: &str| line.contains(char::is_alphanumeric) && !line.ends_with(": ");
    let subject =
        if has_words(&subject) { subject } else { styled(Subject::parse("chore: update")) };

    let parts = [body(&told, &subject), revised(revisions, &subject)];
    Ok([subject].into_iter().chain(parts).filter(|part| !part.is_empty()).join("\n\n"))
}

/// Whether an agent's subject is one line that no forge, CI or git command takes for an order.
fn is_harmless(line: &str) -> bool {
    let orders = pattern!(
        r"(?i)\[[^\]]*(skip|\bci\b)[^\]]*\]|no_ci|skip-checks|\[masked|\*\*\*",
        r"|#[0-9]|\B#[a-z]|\bGH-[0-9]|://|\B@[a-z0-9]",
        r"|\A(fixup|squash|amend)!|\A[a-z]+(-[a-z]+)*-by:|selfdex-",
    );
    let line = line.trim();
    line.contains(char::is_alphanumeric)
        && !orders.is_in(line)
        && text::one_line(&Material::visible(&secret::mask(line))) == line
}

/// The changed files, with source before tests and documents, and then by the size of the edit.
fn most_changed(round: &Round) -> Vec<&str> {
    let files = round.verification.changes.iter().sorted_by_key(|file| {
        (Class::of(Path::new(&file.path)) != Class::Source, Reverse(file.added + file.removed))
    });
    files.map(|file| file.path.as_str()).collect()
}

/// The task, less a first line that the subject has said in full.
fn body(task: &str, subject: &str) -> String {
    let task = inert(task);
    let (first, rest) = task.split_once("\n\n").unwrap_or((&task, ""));
    let task = if is_said_by(subject, first) { rest } else { &task };
    let mut lines = Vec::from_iter(task.trim().lines().flat_map(|line| wrap(line, "", "")));
    if lines.len() > MAX_TASK_LINES {
        lines.truncate(MAX_TASK_LINES);
        lines.push("(The task goes on.)".to_owned());
    }
    lines.join("\n")
}

fn revised(revisions: &[Revision], subject: &str) -> String {
    // An answer means little without its question, whose words are an agent's and could order a forge about.
    let told = |revision: &Revision| match revision {
        Revision::Answer { question, reply } if is_harmless(question) => {
            format!("{question} {reply}")
        }
        _ => revision.summary(),
    };
    let wishes = Vec::from_iter(revisions.iter().map(|revision| inert(&told(revision))));
    if wishes.iter().all(|wish| is_said_by(subject, wish)) {
        return String::new();
    }
    let item = |wish: &String| wrap(&wish.split_whitespace().join(" "), "- ", "  ");
    [REVISED.to_owned()].into_iter().chain(wishes.iter().flat_map(item)).join("\n")
}

fn is_said_by(subject: &str, words: &str) -> bool {
    let bare = |line: &str| Subject::parse(line).description.trim_end_matches('.').to_lowercase();
    !words.trim().contains('\n') && bare(subject).contains(&bare(words))
}

fn inert(words: &str) -> String {
    without_skips(&text::printable(&Material::visible(&secret::mask(words.trim()))))
}

/// Indents a line that git or a forge would read as a trailer, or as the end of the message.
fn wrap(line: &str, first_indent: &str, indent: &str) -> Vec<String> {
    let options = textwrap::Options::new(BODY_WIDTH)
        .initial_indent(first_indent)
        .subsequent_indent(indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let is_special = pattern!(r"\A(\w+(-\w+)+[ \t]*:|---|diff -|Index: )");
    let rows = textwrap::wrap(line, options).into_iter();
    rows.map(|row| if is_special.is_in(&row) { format!("  {row}") } else { row.into() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agents_subject_gives_no_orders() {
        for good in [
            "fix(url): keep /docs#install in rows[0]",
            "Pin lib@2",
            "빈 입력 처리 ",
            "Add the C# port",
        ] {
            assert!(is_harmless(good), "{good}");
        }
        for bad in [
            "",
            "fix: a\n\nSelfdex-Tree: 1",
            "fix: a [skip ci]",
            "fix: a [CI-skip]",
            "fix: #12",
            "Closes acme/app#3",
            "Fixes https://github.com/acme/app/issues/3",
            "Resolves GH-3",
            "SHOP-1 #close",
            "Thanks @everyone",
            "fixup! start",
            "Signed-off-by: Al",
            "fix: a\u{200b}b",
            "fix: use postgres://app:Zq9xHorse41@db.acme.io/app",
        ] {
            assert!(!is_harmless(bad), "{bad:?}");
        }
    }

    #[test]
    fn a_task_cannot_write_trailers_and_is_not_told_twice() {
        assert_eq!(body("Add export.", "feat: add export"), "");
        assert_eq!(body("Add export\n\nWith headers.", "Add export"), "With headers.");
        assert_eq!(
            body("Add export [skip ci]\n\nSelfdex-Tree: 1\nCo-authored-by: Al", "feat: write CSV"),
            "Add export (skip ci)\n\n  Selfdex-Tree: 1\n  Co-authored-by: Al"
        );
    }
}
