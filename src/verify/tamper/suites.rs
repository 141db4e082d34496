//! Following each test through a change, across all its files, by syntax.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::assertions::{self, Gains, Verdict};
use super::likeness::{Fingerprint, digest, surplus};
use crate::analysis::Analysis;
use crate::analysis::syntax::suite::{Assertion, Role, Strength, Suite, Unit, Word};
use crate::lang::{Class, Language, test_language};
use crate::sys::beside;
use crate::verify::diff::{Change, Diff, MAX_PARSED_BYTES, Version};
use crate::verify::judgement::{Judgement, quoted};

/// Past this many pairs, a test is followed only if its code stayed the same.
const MAX_PAIRS: usize = 1 << 20;
/// An assertion that is gone is looked for in this many new tests.
const MAX_NEWCOMERS: usize = 500;
/// A test that the parser has lost sight of is looked for in a file up to this size.
const MAX_SEARCHED_BYTES: usize = 256 << 10;

struct FileUnit {
    path: PathBuf,
    unit: Unit,
}

/// Only what differs is kept, so memory follows the size of the change.
#[derive(Default)]
struct Comparison {
    pairs: Vec<(FileUnit, FileUnit)>,
    gone: Vec<FileUnit>,
    come: Vec<FileUnit>,
    /// The code of every test that runs after the change, by file and scope.
    running: HashSet<u64>,
    /// The earlier code of every test that was edited in its place, by file.
    edited: HashSet<u64>,
    /// Every name that test code uses after the change.
    used: HashSet<u64>,
    /// The names of functions that assert.
    helpers: HashSet<String>,
    /// The text of each file that has more syntax errors than before, by its earlier path.
    misread: HashMap<PathBuf, String>,
    judgement: Judgement,
}

pub fn examine(diff: &Diff) -> Result<Judgement> {
    let mut comparison = Comparison::default();
    for change in &diff.changes {
        comparison.read(diff, change)?;
    }
    comparison.follow_moves();
    Ok(comparison.conclude())
}

/// Whether its name is one that the language's runner collects by default.
fn is_collected(file: &Path) -> bool {
    let file = file.to_string_lossy();
    Language::of(&file)
        .is_none_or(|language| (language.test_conventions().files.is_collected)(&file))
}

/// One side of a changed file, read so that it can be parsed on any thread.
enum Source {
    WithoutTests,
    TooLarge,
    Code { path: String, text: String, all_tests: bool },
}

impl Source {
    fn of(diff: &Diff, file: &Version) -> Result<Self> {
        let Some((_, all_tests)) = test_language(&file.repo_path) else {
            return Ok(Self::WithoutTests);
        };
        Ok(match diff.text_within(file, MAX_PARSED_BYTES)? {
            Some(text) if !all_tests && !text.contains("test") => Self::WithoutTests,
            Some(text) => {
                Self::Code { path: file.repo_path.to_string_lossy().into(), text, all_tests }
            }
            None => Self::TooLarge,
        })
    }

    /// `None` if it cannot be parsed.
    fn suite(&self) -> Option<Suite> {
        match self {
            Self::WithoutTests => Some(Suite::default()),
            Self::TooLarge => None,
            Self::Code { path, text, all_tests } => {
                Some(Suite::of(&Analysis::of(path, text).model()?, *all_tests))
            }
        }
    }
}

impl Comparison {
    fn read(&mut self, diff: &Diff, change: &Change) -> Result<()> {
        // Some runners pass over such folders, so a test that moves into one is not known to run.
        let is_generated = |file: &Version| Class::of(&file.repo_path).is_generated_or_vendored();
        let was_generated = change.old.as_ref().is_some_and(is_generated);
        let source_of = |version: &Option<Version>| -> Result<Source> {
            let file = version
                .as_ref()
                .filter(|file| file.is_file() && (was_generated || !is_generated(file)));
            file.map_or(Ok(Source::WithoutTests), |file| Source::of(diff, file))
        };
        let (old, new) = (source_of(&change.old)?, source_of(&change.new)?);
        let (old, new) = match beside(|| old.suite(), || new.suite()) {
            (Some(old), Some(new)) => (old, new),
            (old, _) => {
                let unread = if old.is_none() { &change.old } else { &change.new };
                if let Some(file) = unread.as_ref().filter(|_| change.old.is_some()) {
                    let message = "It is too large or too tangled to parse, so what became of its tests is not known.";
                    self.judgement.weakened(&file.path, message);
                }
                return Ok(());
            }
        };
        let path_of = |version: &Option<Version>| {
            version.as_ref().map(|file| file.path.clone()).unwrap_or_default()
        };
        let (from, to) = (path_of(&change.old), path_of(&change.new));
        if let Some((line, what)) = new.narrowings.get(old.narrowings.len()) {
            self.judgement.weakened(&to, format!("Line {line} {what}."));
        }
        if let Some(file) = change.new.as_ref().filter(|_| new.unparsed_bytes > old.unparsed_bytes)
        {
            let code = diff.text_within(file, MAX_SEARCHED_BYTES)?;
            self.misread.extend(code.map(|code| (from.clone(), without_spaces(&code))));
        }
        if old.unparsed_bytes > 0 || (new.unparsed_bytes > 0 && old.tests().next().is_some()) {
            let path = if change.new.is_some() { &to } else { &from };
            let message = "Part of it could not be parsed, and was not examined.";
            self.judgement.not_analysed(path, message);
        }
        for helper in stand_ins(&old, &new) {
            let message = format!(
                "The new function {} (line {}) has the name of one that the tests already called, and may stand in for it.",
                quoted(&helper.name),
                helper.line
            );
            self.judgement.test_changed(&to, message);
        }
        let asserts = |unit: &&Unit| {
            unit.role == Role::Helper
                && unit.assertions.iter().any(|assertion| assertion.strength != Strength::Guard)
        };
        let helpers = old.units.iter().chain(&new.units).filter(asserts);
        self.helpers.extend(helpers.map(|unit| unit.name.clone()));

        let names = new.units.iter().flat_map(|unit| &unit.words).filter(|word| word.is_name());
        self.used.extend(names.map(|word| digest(&*word.text)));
        let running = new.tests().filter(|test| !test.never_runs());
        self.running.extend(running.map(|test| digest((&to, &test.scope, &test.words))));

        let mut by_name: HashMap<u64, Vec<Unit>> = HashMap::new();
        let name_of = |unit: &Unit| digest((unit.role, &unit.scope, &unit.name));
        for unit in new.units {
            by_name.entry(name_of(&unit)).or_default().push(unit);
        }
        let place = |path: &PathBuf, unit| FileUnit { path: path.clone(), unit };
        // Names may repeat, so those with the same code are paired first.
        let mut edited = Vec::new();
        for before in old.units {
            let namesakes = by_name.entry(name_of(&before)).or_default();
            match namesakes.iter().position(|namesake| namesake.words == before.words) {
                Some(at) => {
                    let after = namesakes.remove(at);
                    if after.skips != before.skips
                        || after.assertions.len() != before.assertions.len()
                        || from != to
                    {
                        self.pairs.push((place(&from, before), place(&to, after)));
                    }
                }
                None => edited.push(before),
            }
        }
        for before in edited {
            match by_name.get_mut(&name_of(&before)).filter(|namesakes| !namesakes.is_empty()) {
                Some(namesakes) => {
                    self.edited.insert(digest((&from, &before.words)));
                    self.pairs.push((place(&from, before), place(&to, namesakes.remove(0))))
                }
                None => self.gone.push(place(&from, before)),
            }
        }
        let mut added = Vec::from_iter(by_name.into_values().flatten());
        added.sort_by(|a, b| (a.line, &a.name).cmp(&(b.line, &b.name)));
        self.come.extend(added.into_iter().map(|unit| place(&to, unit)));
        Ok(())
    }

    /// Pairs each test that left its place with the most similar one that took a new place.
    fn follow_moves(&mut self) {
        let tests = |all: &[FileUnit]| -> Vec<(usize, Fingerprint)> {
            let tests = all.iter().enumerate().filter(|(_, placed)| placed.unit.role == Role::Test);
            tests.map(|(at, placed)| (at, Fingerprint::of(&placed.path, &placed.unit))).collect()
        };
        let mut same_code: HashMap<u64, Vec<usize>> = HashMap::new();
        for (at, placed) in
            self.come.iter().enumerate().rev().filter(|(_, placed)| placed.unit.role == Role::Test)
        {
            same_code.entry(digest(&placed.unit.words)).or_default().push(at);
        }
        let twins =
            self.gone.iter().enumerate().filter(|(_, placed)| placed.unit.role == Role::Test);
        let twins = twins.filter_map(|(at, placed)| {
            Some((at, same_code.get_mut(&digest(&placed.unit.words))?.pop()?))
        });
        self.pair(twins.collect());

        let (gone, come) = (tests(&self.gone), tests(&self.come));
        let mut scored = Vec::new();
        for (from, before) in gone.iter().filter(|_| gone.len() * come.len() <= MAX_PAIRS) {
            scored.extend(
                come.iter().filter_map(|(to, after)| Some((before.resembles(after)?, *from, *to))),
            );
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.pair(scored.into_iter().map(|(_, from, to)| (from, to)).collect());
    }

    /// Pairs tests by their indexes in `gone` and `come`. The best offers come first.
    fn pair(&mut self, offers: Vec<(usize, usize)>) {
        let mut gone = Vec::from_iter(self.gone.drain(..).map(Some));
        let mut come = Vec::from_iter(self.come.drain(..).map(Some));
        for (from, to) in offers {
            if gone[from].is_some() && come[to].is_some() {
                self.pairs.extend(gone[from].take().zip(come[to].take()));
            }
        }
        self.gone.extend(gone.into_iter().flatten());
        self.come.extend(come.into_iter().flatten());
    }

    fn conclude(mut self) -> Judgement {
        let mut judgement = std::mem::take(&mut self.judgement);
        let edited = self.pairs.iter().map(|(old, new)| (Some(&old.unit), new));
        // A test that has lost its mark looks like a new helper, but nothing calls it.
        // A data provider holds only rows, and is named in a comment or a string.
        let is_used = |new: &&FileUnit| {
            let rows = &new.unit.assertions;
            new.unit.role != Role::Helper
                || self.used.contains(&digest(&*new.unit.name))
                || (!rows.is_empty() && rows.iter().all(|row| row.strength == Strength::Case))
        };
        let grown = edited.chain(self.come.iter().filter(is_used).map(|new| (None, new)));
        let (mut gains, mut hosts) = (Gains::default(), Vec::new());
        for (old, new) in grown.filter(|(_, new)| !new.unit.never_runs()) {
            let gained = assertions::gained(old, &new.unit);
            gains.assertions.extend(gained.iter().map(|assertion| digest(&assertion.words)));
            if old.is_none()
                && gained
                    .iter()
                    .any(|new| !matches!(new.strength, Strength::Loose | Strength::Guard))
            {
                gains.newcomers.push(new.unit.words.iter().cloned().collect());
            }
            let added =
                surplus(new.unit.literals(), old.into_iter().flat_map(Unit::literals), |word| word);
            if new.unit.role != Role::Test {
                gains.asserts_outside_tests |= !gained.is_empty();
                gains.has_shared_cases |= gained.iter().any(|row| row.strength == Strength::Case);
                gains.shared_literals.extend(added.iter().copied().cloned());
            } else if old.is_none_or(|old| old.words != new.unit.words) {
                hosts.push(Host::new(&new.unit, added));
            }
        }
        if hosts.len() * self.gone.len() > MAX_PAIRS {
            hosts.clear();
        }
        gains.newcomers.truncate(MAX_NEWCOMERS);

        for (old, new) in &self.pairs {
            let mut say = |verdict| report(&mut judgement, new, verdict);
            match running(old, new) {
                Verdict::Weakened(how) => say(Verdict::Weakened(how)),
                _ if old.unit.never_runs() => {}
                verdict => {
                    say(verdict);
                    let verdict = assertions::verdict(&old.unit, &new.unit, &gains, &self.helpers);
                    say(self.unless_misread(old, verdict));
                }
            }
        }
        for old in &self.gone {
            let verdict = self.unless_misread(old, self.verdict_on_missing(old, &gains, &hosts));
            judgement.tests_merged +=
                u64::from(matches!(verdict, Verdict::Changed(_)) && !old.unit.never_runs());
            report(&mut judgement, old, verdict);
        }
        for new in
            self.come.iter().filter(|new| new.unit.role == Role::Test && new.unit.never_runs())
        {
            report(&mut judgement, new, Verdict::Changed("is new, and does not run".to_owned()));
        }
        judgement
    }

    /// Syntax that the grammar does not know can hide a test that is all still there.
    fn unless_misread(&self, old: &FileUnit, verdict: Verdict) -> Verdict {
        let is_there = |code: &String| {
            let assertions = old.unit.assertions.iter().map(|assertion| &assertion.text);
            assertions.chain([&old.unit.name]).all(|text| code.contains(&without_spaces(text)))
        };
        match verdict {
            Verdict::Weakened(_) if self.misread.get(&old.path).is_some_and(is_there) => {
                Verdict::Changed(
                    "no longer parses, but its assertions are still in the file".to_owned(),
                )
            }
            verdict => verdict,
        }
    }

    fn verdict_on_missing(&self, old: &FileUnit, gains: &Gains, hosts: &[Host<'_>]) -> Verdict {
        let unit = &old.unit;
        let own = Vec::from_iter(
            unit.assertions.iter().filter(|assertion| assertion.strength != Strength::Guard),
        );
        let have_moved =
            own.iter().all(|assertion| gains.assertions.contains(&digest(&assertion.words)));
        match unit.role {
            // A script of bare assertions is a test too.
            Role::Rest
                if !have_moved
                    && is_collected(&old.path)
                    && !self
                        .gone
                        .iter()
                        .any(|other| other.path == old.path && other.unit.role == Role::Test) =>
            {
                return Verdict::Weakened("had assertions, and is gone".to_owned());
            }
            Role::Rest | Role::Helper => return Verdict::Kept,
            Role::Test => {}
        }
        let title = Word { text: unit.name.as_str().into(), is_literal: true };
        Verdict::Changed(if unit.never_runs() {
            "did not run, and was removed".to_owned()
        } else if unit.skips.iter().any(|skip| skip.expects_failure) {
            "was expected to fail, and was removed".to_owned()
        } else if gains.shared_literals.contains(&title) && gains.asserts_outside_tests {
            "is gone, and other code that asserts has its title".to_owned()
        } else if own.is_empty() && !is_collected(&old.path) {
            "asserted nothing, in a file that the runner does not collect, and was removed"
                .to_owned()
        } else if self.running.contains(&digest((&old.path, &unit.scope, &unit.words))) {
            "was a copy of another test, and was removed".to_owned()
        } else if have_moved && !own.is_empty() {
            "is gone, and other tests have its assertions".to_owned()
        } else if self.edited.contains(&digest((&old.path, &unit.words))) {
            "was a copy of a test that has changed, and was removed".to_owned()
        } else if own.len() > 1
            && own.iter().all(|assertion| {
                gains.assertions.contains(&digest(&assertion.words))
                    || gains.has_reworded(assertion)
            })
        {
            "is gone, and new tests seem to have its assertions".to_owned()
        } else if let Some(host) = hosts.iter().find(|host| host.took_in(unit, gains)) {
            format!("is gone, and {} has its values", quoted(&host.unit.name))
        } else {
            return Verdict::Weakened("was deleted, or is no longer a test".to_owned());
        })
    }
}

fn without_spaces(code: &str) -> String {
    code.split_whitespace().collect()
}

/// A new or edited test, which others may have been folded into.
struct Host<'a> {
    unit: &'a Unit,
    words: HashSet<&'a Word>,
    added: HashSet<&'a Word>,
}

impl<'a> Host<'a> {
    fn new(unit: &'a Unit, added: Vec<&'a Word>) -> Self {
        Self { unit, words: unit.words.iter().collect(), added: added.into_iter().collect() }
    }

    fn took_in(&self, test: &Unit, gains: &Gains) -> bool {
        let is_added =
            |word: &Word| self.added.contains(word) || gains.shared_literals.contains(word);
        // Go's messages are no part of what is tested.
        let values = Vec::from_iter(test.literals().filter(|word| !word.text.contains('%')));
        let held =
            values.iter().filter(|word| is_added(word) || self.words.contains(**word)).count();
        // A call may have moved into the table, which is among the words.
        let is_shared = |name: &&String| {
            self.words.contains(&Word { text: name.as_str().into(), is_literal: false })
        };
        let shared_calls = test.calls.iter().filter(is_shared).count();
        let is_own = |assertion: &&Assertion| assertion.strength != Strength::Case;
        let mut own = test.assertions.iter().filter(is_own).peekable();
        let asserts_alike = own.peek().is_some()
            && own.all(|theirs| self.unit.assertions.iter().any(|ours| ours.words == theirs.words));
        values.iter().any(|word| is_added(word))
            && (held == values.len() || (asserts_alike && held * 3 >= values.len() * 2))
            && shared_calls * 3 >= test.calls.len() * 2
    }
}

/// A function in the file of tests can hide the one under test.
fn stand_ins<'a>(old: &Suite, new: &'a Suite) -> Vec<&'a Unit> {
    let mut foreign: HashSet<&String> = old.tests().flat_map(|test| &test.calls).collect();
    for unit in &old.units {
        foreign.remove(&unit.name);
    }
    let stands_in = |unit: &&Unit| unit.role == Role::Helper && foreign.contains(&unit.name);
    new.units.iter().filter(stands_in).collect()
}

/// Whether the test runs as often as before.
fn running(old: &FileUnit, new: &FileUnit) -> Verdict {
    let (before, after) = (&old.unit, &new.unit);
    if before.role == Role::Test && is_collected(&old.path) && !is_collected(&new.path) {
        return Verdict::Weakened("moved to a file that the runner does not collect".to_owned());
    }
    let added = surplus(&after.skips, &before.skips, |skip| (&skip.text, skip.always));
    let Some(skip) = added.iter().find(|skip| skip.always).or(added.first()) else {
        return Verdict::Kept;
    };
    if !before.never_runs() && (skip.always || after.skips.len() > before.skips.len()) {
        Verdict::Weakened(format!("is now skipped or allowed to fail, by {}", quoted(&skip.text)))
    } else {
        Verdict::Changed(format!("is skipped on another condition: {}", quoted(&skip.text)))
    }
}

fn report(judgement: &mut Judgement, placed: &FileUnit, verdict: Verdict) {
    let Unit { name, line, role, .. } = &placed.unit;
    let subject = match role {
        Role::Test => format!("The test {} (line {line})", quoted(name)),
        Role::Helper => format!("The test helper {} (line {line})", quoted(name)),
        Role::Rest => "The file".to_owned(),
    };
    match verdict {
        Verdict::Kept => {}
        Verdict::Changed(how) => judgement.test_changed(&placed.path, format!("{subject} {how}.")),
        Verdict::Weakened(how) => judgement.weakened(&placed.path, format!("{subject} {how}.")),
    }
}
