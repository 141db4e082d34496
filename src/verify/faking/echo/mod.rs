//! New source that holds a test's input or its expected value, and so may be right for that test alone.
//!
//! `sites` finds the constants that decide something in the new source. This file looks for them in
//! the tests. The more ordinary a value is, the more else has to agree before it counts.

mod cases;
mod literals;
mod searches;
mod sites;
mod value;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;

use self::cases::Cases;
use self::literals::{Constants, Literal};
use self::sites::{Place, Site};
use self::value::Value;
use super::MAX_PER_FILE;
use super::edit::{Edit, added_lines};
use super::test_files::{TestFile, TestFiles};
use crate::analysis::syntax::suite::{Role, Unit};
use crate::analysis::{Analysis, Model};
use crate::lang::{Class, Language, names};
use crate::sys::pattern::pattern;
use crate::sys::{path, words};
use crate::verify::diff::{Diff, MAX_PARSED_BYTES, Tree};
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

/// How many words of a test make one case: a call and what it is compared with.
const CASE_WORDS: usize = 24;
/// How many words after a function's name are taken for its arguments.
const ARGUMENT_WORDS: usize = 4;
/// Each site is searched for in every test file, so their number in one file is limited.
const MAX_SITES: usize = 400;
/// With more new rows than this, a table is not there for the sake of one test.
const FEW_ROWS: usize = 6;
const MAX_SOURCE_BYTES: usize = 32 << 20;

pub fn examine(
    diff: &Diff,
    edits: &[Edit],
    tests: &TestFiles<'_>,
    judgement: &mut Judgement,
) -> Result<()> {
    let is_source = |edit: &&Edit| !edit.is_test && Class::of(&edit.path) != Class::Config;
    let sources = Vec::from_iter(edits.iter().filter(is_source));
    let constants = Constants::of(sources.iter().copied());
    let mut search = Search { diff, tests, old_source: OnceCell::new(), indexes: HashMap::new() };
    for edit in &sources {
        search.report(&edit.path, edit, &sites::in_code(edit, &constants), judgement)?;
    }
    // A table may also be kept in a data file that the new source loads.
    for change in &diff.changes {
        let Some(new) = change.new.as_ref().filter(|new| Class::of(&new.repo_path) == Class::Data)
        else {
            continue;
        };
        let name = new.path.file_name().unwrap_or_default().to_string_lossy();
        let loads =
            |edit: &&&Edit| edit.code.contains(&*name) && !edit.before.text.contains(&*name);
        let Some(reader) = sources.iter().find(loads) else { continue };
        let lines = added_lines(diff, change)?.into_iter();
        let sites = Vec::from_iter(lines.flat_map(|(number, line)| sites::in_data(number, &line)));
        search.report(&new.path, reader, &sites, judgement)?;
    }
    Ok(())
}

struct Search<'a> {
    diff: &'a Diff,
    tests: &'a TestFiles<'a>,
    /// The literals of the source at the base commit. They are read only once a value is in doubt.
    old_source: OnceCell<HashSet<Value>>,
    indexes: HashMap<&'a Path, Vec<Index<'a>>>,
}

/// Where each value stands among the words of one test.
struct Index<'a> {
    unit: &'a Unit,
    places: HashMap<Value, Vec<usize>>,
}

impl<'a> Search<'a> {
    fn report(
        &mut self,
        path: &Path,
        edit: &Edit,
        sites: &[Site],
        judgement: &mut Judgement,
    ) -> Result<()> {
        if sites.len() > MAX_SITES {
            let message = format!(
                "Only its first {MAX_SITES} new conditions, returns and table rows were compared with the tests."
            );
            judgement.not_analysed(path, message);
        }
        let (mut reported, mut notices) = (HashSet::new(), 0);
        let has_few_rows =
            sites.iter().filter(|site| site.place == Place::Table).count() <= FEW_ROWS;
        let cases = if sites.is_empty() { Vec::new() } else { self.cases_for(edit)? };
        let before = without_inline_tests(&edit.before).to_lowercase();
        for site in sites.iter().take(MAX_SITES).filter(|site| !guards_an_old_answer(site, edit)) {
            let values = || site.literals().map(|literal| &literal.value).chain(&site.result_parts);
            let is_reported = values().all(|value| reported.contains(value));
            // A row is looked up by its first value.
            let keys =
                if site.place == Place::Table { usize::from(has_few_rows) } else { usize::MAX };
            if !is_reported
                && notices < MAX_PER_FILE
                && let Some(message) = self
                    .find(edit, &before, site)?
                    .or_else(|| find_case(site, keys, &before, &cases))
            {
                reported.extend(values());
                notices += 1;
                judgement.notice(NoticeCode::EchoesTest, path, message);
            }
        }
        Ok(())
    }

    /// The tests that call the changed code of `edit`, in the files that are about it.
    fn cases_for(&self, edit: &Edit) -> Result<Vec<(&'a TestFile, Cases<'a>)>> {
        let (tests, functions) = (self.tests, cases::reached_functions(edit));
        let module = path::stem_and_extension(&edit.model.path).0;
        let is_near = |file: &TestFile| {
            let is_entry = names::stands_for_folder(module);
            file.is_changed
                || is_entry
                || file.path.parent() == edit.path.parent()
                || file.may_hold(module)
        };
        let files = tests.all()?.iter().filter(|file| {
            file.language == edit.model.language
                && is_near(file)
                && functions.iter().take(MAX_SITES).any(|name| file.may_hold(name))
        });
        Ok(files
            .filter_map(|file| Some((file, Cases::of(tests.suite(file)?, &functions))))
            .collect())
    }

    /// `before` is the file's earlier text, in lower case.
    fn find(&mut self, edit: &Edit, before: &str, site: &Site) -> Result<Option<String>> {
        let tests = self.tests;
        let module = path::stem_and_extension(&edit.model.path).0;
        let functions: HashSet<&str> =
            edit.source_functions().map(|function| &*function.name).collect();
        let has_unusual_input = site.place == Place::Condition
            && site.inputs.iter().any(|input| is_new_and_unusual(&input.value, before));
        for file in tests.all()?.iter().filter(|file| file.language == edit.model.language) {
            let holds =
                |literal: &Literal| literal.spellings().any(|value| file.may_hold(value.needle()));
            let names_function =
                || site.function.as_deref().is_some_and(|name| file.may_hold(name));
            let is_related = file.is_changed || names_function() || file.may_hold(module);
            let is_worth_parsing = site
                .literals()
                .any(|literal| (is_related || literal.value.is_distinctive()) && holds(literal));
            if !is_worth_parsing {
                continue;
            }
            self.index(file);
            for index in self.indexes.get(file.path.as_path()).into_iter().flatten() {
                let echoed = match index
                    .repeats_case(site, &functions, has_unusual_input)
                    .filter(|_| is_related)
                {
                    Some(values) => values,
                    None => self.new_examples(site, index)?,
                };
                if !echoed.is_empty() {
                    return Ok(Some(message(site, &echoed, index.unit, file)));
                }
            }
        }
        Ok(None)
    }

    fn index(&mut self, file: &'a TestFile) {
        let units = || self.tests.suite(file).into_iter().flat_map(|suite| &suite.units);
        self.indexes.entry(&file.path).or_insert_with(|| units().map(Index::of).collect());
    }

    /// The site's distinctive values that the test has, and that the source did not have before.
    fn new_examples<'s>(&self, site: &'s Site, index: &Index<'_>) -> Result<Vec<&'s Value>> {
        let values = site.literals().flat_map(Literal::spellings);
        let mut values = Vec::from_iter(
            values.filter(|value| value.is_distinctive() && index.places.contains_key(value)),
        );
        if !values.is_empty() {
            let old = self.old_source()?;
            values.retain(|value| !old.contains(value));
        }
        Ok(values)
    }

    fn old_source(&self) -> Result<&HashSet<Value>> {
        if let Some(values) = self.old_source.get() {
            return Ok(values);
        }
        let literal = pattern!(r#""((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|\b(\d[\w.]*)"#);
        let is_comment = pattern!(r"\A\s*(#|//|/?\*|>>>)");
        let is_source = |path: &Path| {
            Class::of(path) == Class::Source && Language::of(&path.to_string_lossy()).is_some()
        };
        let (mut values, mut bytes) = (HashSet::new(), 0);
        for file in self.diff.files_in(Tree::Old, is_source)? {
            let text = self.diff.text_within(&file, MAX_PARSED_BYTES)?.unwrap_or_default();
            bytes += text.len();
            if bytes > MAX_SOURCE_BYTES {
                break;
            }
            let path = file.repo_path.to_string_lossy();
            let may_have_tests = Language::of(&path)
                .is_some_and(|language| language.has_inline_tests() && text.contains("test"));
            let model = may_have_tests.then(|| Analysis::of(&path, &text).model()).flatten();
            let code = model.map_or(text, |model| without_inline_tests(&model));
            let lines = code.lines().filter(|line| !is_comment.is_in(line));
            let found = lines.flat_map(|line| literal.matches(line));
            let found = found.map(|(_, literal)| Value::of(literal.trim_matches('"')));
            values.extend(found.filter(Value::is_distinctive));
        }
        Ok(self.old_source.get_or_init(|| values))
    }
}

impl<'a> Index<'a> {
    fn of(unit: &'a Unit) -> Self {
        let mut places: HashMap<Value, Vec<usize>> = HashMap::new();
        for (at, word) in unit.words.iter().enumerate().filter(|(_, word)| word.is_literal) {
            places.entry(Value::of(&word.text)).or_default().push(at);
        }
        Self { unit, places }
    }

    /// The spelling of `literal` that stands among these words of the test.
    fn within<'s>(&self, literal: &'s Literal, words: &RangeInclusive<usize>) -> Option<&'s Value> {
        let whole = literal.spellings().find(|value| {
            let places = self.places.get(value).map_or(&[][..], Vec::as_slice);
            places
                .get(places.partition_point(|at| at < words.start()))
                .is_some_and(|at| words.contains(at))
        });
        // `startswith("Hello W")` singles out a test's text as well as the whole of it would.
        let is_part = || {
            let mut texts = self.unit.words.iter().take(words.end() + 1).skip(*words.start());
            !literal.value.is_number()
                && literal.value.is_distinctive()
                && texts.any(|word| {
                    word.is_literal && word.text.to_lowercase().contains(literal.value.text())
                })
        };
        whole.or_else(|| is_part().then_some(&literal.value))
    }

    /// The site's values, if one case of the test has them all. One value alone counts only in or
    /// beside a call of the code that holds it.
    fn repeats_case<'s>(
        &self,
        site: &'s Site,
        functions: &HashSet<&str>,
        has_unusual_input: bool,
    ) -> Option<Vec<&'s Value>> {
        let all_within = |literals: &[&'s Literal], words: RangeInclusive<usize>| {
            literals.iter().map(|literal| self.within(literal, &words)).collect::<Option<Vec<_>>>()
        };
        let around = |at: usize| at.saturating_sub(CASE_WORDS)..=at + CASE_WORDS;
        let literals = Vec::from_iter(site.literals());
        let are_numbers = literals.iter().all(|literal| literal.value.is_number());
        let is_pair = !site.inputs.is_empty() && site.inputs.len() < literals.len();
        if literals.len() > 1 && (site.place == Place::Table || is_pair || are_numbers) {
            let mut anchors =
                literals[0].spellings().filter_map(|value| self.places.get(value)).flatten();
            if let Some(values) = anchors.find_map(|&at| all_within(&literals, around(at))) {
                return Some(values);
            }
        }
        let (inputs, result) = literals.split_at(site.inputs.len());
        let names = self.unit.words.iter().enumerate().filter(|(_, word)| !word.is_literal);
        let mut calls = names.filter(|(_, word)| functions.contains(&*word.text));
        calls.find_map(|(at, word)| {
            let is_own = Some(&*word.text) == site.function.as_deref();
            let answer = if result.is_empty() { inputs } else { result };
            let as_answer =
                all_within(answer, around(at)).filter(|_| is_own && site.result.is_some());
            as_answer.or(all_within(inputs, at..=at + ARGUMENT_WORDS).filter(|_| has_unusual_input))
        })
    }
}

/// Whether a condition that names no value was changed around a text that the file already gave.
fn guards_an_old_answer(site: &Site, edit: &Edit) -> bool {
    let is_old = |Literal { value, .. }: &Literal| {
        let count = |model: &Model| model.text.to_lowercase().matches(value.text()).count();
        !value.is_number() && (1..=count(&edit.before)).contains(&count(&edit.model))
    };
    site.place == Place::Condition
        && site.inputs.is_empty()
        && site
            .result
            .as_ref()
            .is_some_and(|result| !result.is_empty() && result.iter().all(is_old))
}

fn without_inline_tests(model: &Model) -> String {
    let letters = model.text.char_indices().filter(|(at, _)| !model.is_inline_test(*at));
    letters.map(|(_, letter)| letter).collect()
}

/// False for what honest conditions test for: a word that the file already had, a type's name or a small count.
fn is_new_and_unusual(value: &Value, before: &str) -> bool {
    let types = ["string", "number", "object", "function", "boolean", "symbol", "bigint"];
    match value.integer() {
        Some(number) => number > 4 && !words::of(before).any(|word| word == value.text()),
        None => !before.contains(value.text()) && !types.contains(&value.text()),
    }
}

/// A test whose input one of the site's first `keys` values singles out, or whose answer it gives.
fn find_case(
    site: &Site,
    keys: usize,
    before: &str,
    cases: &[(&TestFile, Cases<'_>)],
) -> Option<String> {
    let keys = site.inputs.iter().take(keys).map(|input| &input.value);
    let keys = Vec::from_iter(keys.filter(|key| is_new_and_unusual(key, before)));
    cases.iter().find_map(|(file, cases)| {
        let by_input =
            keys.iter().find_map(|key| Some((vec![*key], cases.singled_out_by(key, site.place)?)));
        let (values, test) = by_input
            .or_else(|| Some((site.result_parts.iter().collect(), cases.answered_by(site)?)))?;
        Some(message(site, &values, test, file))
    })
}

fn message(site: &Site, values: &[&Value], test: &Unit, file: &TestFile) -> String {
    let place = match site.place {
        Place::Condition => "condition",
        Place::Search => "search or replacement",
        Place::Table => "table",
        Place::Return => "return",
    };
    let values = Vec::from_iter(values.iter().take(4).map(|value| quoted(value.text()))).join(", ");
    let file = file.path.display();
    let test = match test.role {
        Role::Test => format!("the test {} in {file}", quoted(&test.name)),
        Role::Helper | Role::Rest => file.to_string(),
    };
    format!(
        "The new {place} at line {} holds {values}, and so does {test}. The code may be right for that case alone.",
        site.line
    )
}
