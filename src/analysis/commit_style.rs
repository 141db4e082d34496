//! How a project writes its commit subjects, as its own history shows.

use std::collections::BTreeSet;
use std::path::Path;

use crate::contract::Subject;
use crate::sys::pattern::pattern;
use crate::sys::{ObjectId, Repo, text};

/// A project may have changed its habits, so only the latest subjects set the style.
const SAMPLE: usize = 40;
/// Older ones still tell which areas there are.
const MAX_WALKED: usize = 400;
/// Fewer subjects than this show no habit.
const MIN_SAMPLE: usize = 4;
const EXAMPLES: usize = 5;
/// Folders whose names say nothing about what is in them.
const GENERIC_FOLDERS: [&str; 7] = ["src", "lib", "app", "pkg", "internal", "packages", "crates"];

#[derive(Debug, Clone, PartialEq)]
enum Form {
    Conventional(Scopes),
    /// As in `net/http: add a timeout`.
    Area,
    /// As in `SHOP-12 Add a timeout`, with what follows the number.
    Ticket(&'static str),
    Plain,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Scopes {
    Never,
    Sometimes,
    Mostly,
}

/// The subjects that people wrote, newest first.
pub struct CommitStyle(Vec<String>);

impl CommitStyle {
    /// A history that cannot be read has the default style.
    pub fn of(repo: &Repo, tip: &ObjectId) -> Self {
        Self(written_subjects(repo, tip).unwrap_or_default())
    }

    /// A few recent subjects that are typical. A short history has none.
    pub fn examples(&self) -> Vec<String> {
        let form = self.form();
        let is_typical = |line: &&String| {
            let subject = Subject::parse(line);
            match form {
                Form::Conventional(_) => subject.kind.is_some(),
                Form::Area => subject.area.is_some(),
                Form::Ticket(_) => leading_ticket(line).is_some(),
                Form::Plain => subject.kind.is_none() && subject.area.is_none(),
            }
        };
        let typical = self.sample().iter().filter(is_typical).take(EXAMPLES);
        typical.map(|line| text::clip(line, 120).into_owned()).collect()
    }

    /// Writes a subject as the project would. `paths` are the changed files, the most changed
    /// first, and `task` may name a ticket. A Conventional Commit keeps the subject's `kind`.
    pub fn apply(&self, subject: Subject, paths: &[&str], task: &str) -> String {
        let (form, Subject { kind, area, is_breaking, description }) = (self.form(), subject);
        let plain = |description| Subject { description, ..Subject::default() };
        let styled = match form {
            Form::Conventional(scopes) => {
                let area = match scopes {
                    Scopes::Never => None,
                    Scopes::Sometimes => area,
                    Scopes::Mostly => area.or_else(|| self.known_area(paths)),
                };
                Subject { kind, area, is_breaking, description }
            }
            Form::Area => {
                let area = area.or_else(|| self.known_area(paths)).or_else(|| new_area(paths));
                Subject { area, ..plain(description) }
            }
            Form::Ticket(_) | Form::Plain => plain(description),
        };
        let (has_capital, has_stop) = self.spelling(&form);
        let mut styled = styled.capitalized(has_capital);
        if let Form::Ticket(gap) = form
            && let Some(ticket) = self.ticket_in(task)
            && !styled.description.contains(ticket)
        {
            styled.description = format!("{ticket}{gap}{}", styled.description);
        }
        styled.shortened().to_string() + if has_stop { "." } else { "" }
    }

    fn sample(&self) -> &[String] {
        if self.0.len() < MIN_SAMPLE { &[] } else { &self.0[..self.0.len().min(SAMPLE)] }
    }

    fn form(&self) -> Form {
        let sample = self.sample();
        let subjects = Vec::from_iter(sample.iter().map(|line| Subject::parse(line)));
        let count = |has: fn(&Subject) -> bool| subjects.iter().filter(|one| has(one)).count();
        let typed = count(|subject| subject.kind.is_some());
        let scoped = count(|subject| subject.kind.is_some() && subject.area.is_some());
        let areas = count(|subject| subject.kind.is_none() && subject.area.is_some());
        let tickets = Vec::from_iter(sample.iter().filter_map(|line| leading_ticket(line)));
        if sample.is_empty() {
            Form::Conventional(Scopes::Sometimes)
        } else if 2 * tickets.len() > sample.len() {
            Form::Ticket(if tickets[0].1.starts_with(':') { ": " } else { " " })
        } else if 2 * (typed + areas) <= sample.len() {
            Form::Plain
        } else if areas > typed {
            Form::Area
        } else if scoped == 0 {
            Form::Conventional(Scopes::Never)
        } else if 2 * scoped > typed {
            Form::Conventional(Scopes::Mostly)
        } else {
            Form::Conventional(Scopes::Sometimes)
        }
    }

    /// Whether most descriptions start with a capital, and whether most end in a full stop.
    fn spelling(&self, form: &Form) -> (bool, bool) {
        let description = |line: &String| {
            let subject = Subject::parse(line);
            let has_prefix = subject.kind.is_some() || subject.area.is_some();
            match (form, leading_ticket(line)) {
                (Form::Ticket(_), Some((_, rest))) => {
                    Some(rest.trim_start_matches([':', ' ']).into())
                }
                (Form::Ticket(_) | Form::Plain, _) => (!has_prefix).then_some(subject.description),
                _ => has_prefix.then_some(subject.description),
            }
        };
        let all: Vec<String> = self.sample().iter().filter_map(description).collect();
        let count = |has: fn(&str) -> bool| all.iter().filter(|text| has(text)).count();
        (
            count(|text| text.starts_with(char::is_uppercase))
                > count(|text| text.starts_with(char::is_lowercase)),
            2 * count(|text| text.ends_with('.')) > all.len(),
        )
    }

    /// An area of the history that is the name of the most changed file, or of a folder above it.
    fn known_area(&self, paths: &[&str]) -> Option<String> {
        let known: BTreeSet<String> =
            self.0.iter().filter_map(|line| Subject::parse(line).area).collect();
        let places = Path::new(paths.first()?).ancestors().map(|place| place.with_extension(""));
        places.into_iter().find_map(|place| {
            let named = known.iter().filter(|area| place.ends_with(area));
            named.max_by_key(|area| area.len()).cloned()
        })
    }

    /// Only the history's own projects count, so that UTF-8 is no ticket.
    fn ticket_in<'t>(&self, task: &'t str) -> Option<&'t str> {
        let tickets = self.0.iter().filter_map(|line| leading_ticket(line)?.0.split_once('-'));
        let projects: BTreeSet<&str> = tickets.map(|(project, _)| project).collect();
        let mut named = pattern!(r"\b([A-Z][A-Z0-9]+)-[0-9]+\b").all(task);
        named.find(|(_, [_, project])| projects.contains(project)).map(|(_, [ticket, _])| ticket)
    }
}

/// The ticket that a subject starts with, and the rest of it.
fn leading_ticket(line: &str) -> Option<(&str, &str)> {
    let [ticket, rest] = pattern!(r"\A([A-Z][A-Z0-9]+-[0-9]+)(:? .*)").groups(line)?;
    Some((ticket, rest))
}

/// The folder of the most changed file, or else that file's own name.
fn new_area(paths: &[&str]) -> Option<String> {
    let file = Path::new(paths.first()?);
    let folder = file.parent().and_then(Path::file_name).and_then(|name| name.to_str());
    let name = folder.filter(|name| !GENERIC_FOLDERS.contains(name)).or(file.file_stem()?.to_str());
    // A file's name is an agent's choice.
    name.filter(|name| pattern!(r"\A[\w.-]{1,30}\z").is_in(name)).map(str::to_owned)
}

/// Merges, reverts, releases and the commits of bots are worded by programs, and are left out.
fn written_subjects(repo: &Repo, tip: &ObjectId) -> anyhow::Result<Vec<String>> {
    let git = repo.open()?;
    let mut walk = git.revwalk()?;
    walk.push(git.revparse_single(tip.as_str())?.id())?;
    let generated =
        pattern!(r#"\A(Merge |Revert "|Initial commit|fixup!|squash!|v?[0-9]+\.[0-9]|\s*\z)"#);
    let mut subjects = Vec::new();
    for id in walk.take(MAX_WALKED).map_while(Result::ok) {
        let commit = git.find_commit(id)?;
        let message = String::from_utf8_lossy(commit.message_bytes());
        let line = message.lines().next().unwrap_or_default().trim();
        let is_bot = commit.author().name_bytes().ends_with(b"[bot]");
        if commit.parent_count() < 2 && !is_bot && !generated.is_in(line) {
            // GitHub adds the pull request's number when it squashes.
            subjects.push(pattern!(r" \(#[0-9]+\)\z").replace(line, ""));
        }
    }
    Ok(subjects)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn styled(history: &str, line: &str) -> String {
        let style = CommitStyle(history.split('|').map(str::to_owned).collect());
        style.apply(Subject::parse(line), &["src/cart/total.rs"], "In UTF-8, as SHOP-14 asks")
    }

    #[test]
    fn a_subject_takes_the_form_of_the_history() {
        for (history, expected) in [
            ("Start|More", "fix: round the total"),
            ("fix: a|feat: b|docs: c|Update d", "fix: round the total"),
            ("fix: Add a|feat: Drop b|docs: Say c|ci: Pin d", "fix: Round the total"),
            ("fix(cart): a|feat(ui): b|docs(ui): c|ci: d", "fix(cart): round the total"),
            ("Add a|Drop b|fix: c|Say d", "Round the total"),
            ("add a.|drop b.|say c.|Pin d", "round the total."),
            ("sync: a|total: b|ci: c|time: d", "total: round the total"),
            ("sync: a|net: b|ci: c|time: d", "cart: round the total"),
            ("SHOP-1 Add a|SHOP-2 Drop b|SHOP-3 Say c|Pin d", "SHOP-14 Round the total"),
            ("SHOP-1: add a|SHOP-2: drop b|SHOP-3: say c|Pin d", "SHOP-14: round the total"),
        ] {
            assert_eq!(styled(history, "fix: round the total"), expected, "{history}");
        }
    }

    #[test]
    fn a_scope_stays_where_the_history_has_any_and_a_name_keeps_its_case() {
        let line = "fix(url): withBase keeps /admin-x";
        assert_eq!(styled("fix(a): a|fix: b|fix: c|fix: d", line), line);
        assert_eq!(styled("fix: a|fix: b|fix: c|fix: d", line), "fix: withBase keeps /admin-x");
        assert_eq!(styled("Add a|Add b|Add c|Add d", line), "withBase keeps /admin-x");
    }
}
