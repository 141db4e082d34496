//! A changed file of code, parsed once, with the lines that are new to the project.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;

use crate::analysis::rules::{Match, RuleFile};
use crate::analysis::syntax::Function;
use crate::analysis::{Analysis, Model};
use crate::lang::api::syntax::Kind;
use crate::lang::api::tree;
use crate::lang::{Class, Language};
use crate::sys::Lines;
use crate::sys::pattern::pattern;
use crate::verify::diff::{Change, Diff, LineChanges, MAX_PARSED_BYTES};
use crate::verify::judgement::Judgement;
use crate::verify::tamper::holds_tests;

/// How much of a line is quoted on each side of a place in it.
const NEAR_BYTES: usize = 200;

pub struct Edit {
    pub path: PathBuf,
    /// The file as it is now, under its path from the top of the repository.
    pub model: Model,
    /// Whether all of it is test code.
    pub is_test: bool,
    /// The file as it was. A new file was empty.
    pub before: Model,
    /// The text, with spaces in place of comments and docstrings.
    pub code: String,
    /// The functions, outermost first.
    pub functions: Vec<Function>,
    /// What the language's `faking.yml` matches in the file.
    matches: Vec<Match<'static>>,
    old_matches: Vec<Match<'static>>,
    lines: Lines,
    /// The numbers of the new lines, ascending. A line that only moved or was indented is not among
    /// them.
    added: Vec<u32>,
}

pub fn read_all(diff: &Diff, judgement: &mut Judgement) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    // A line that goes from a test into the source has not merely moved, so the two are kept apart.
    let mut removed: HashSet<(bool, String)> = HashSet::new();
    for change in &diff.changes {
        let Some(old) = change.old.as_ref().filter(|_| change.new.is_none()) else {
            if let Some((edit, lines)) = Edit::read(diff, change, judgement)? {
                removed.extend(lines.into_iter().map(|line| (edit.is_test, line)));
                edits.push(edit);
            }
            continue;
        };
        if Language::of(&old.repo_path.to_string_lossy()).is_some() {
            let text = diff.text_within(old, MAX_PARSED_BYTES)?.unwrap_or_default();
            let is_test = holds_tests(&old.repo_path);
            removed.extend(text.lines().map(|line| (is_test, line.trim().to_owned())));
        }
    }
    for edit in &mut edits {
        let lines = Vec::from_iter(edit.model.text.lines().map(str::trim));
        edit.added.retain(|&number| {
            let line = lines.get(number as usize - 1).copied().unwrap_or_default();
            !line.is_empty() && !removed.contains(&(edit.is_test, line.to_owned()))
        });
        if let Some(line) = edit.first_unparsed_line() {
            let message =
                format!("Line {line} could not be parsed, so some rules did not read it.");
            judgement.not_analysed(&edit.path, message);
        }
    }
    Ok(edits)
}

impl Edit {
    /// Also returns the lines that the file lost.
    fn read(
        diff: &Diff,
        change: &Change,
        judgement: &mut Judgement,
    ) -> Result<Option<(Self, Vec<String>)>> {
        let Some(new) = change.new.as_ref().filter(|new| new.is_file()) else {
            return Ok(None);
        };
        let name = new.repo_path.to_string_lossy().into_owned();
        let is_same = change.old.as_ref().is_some_and(|old| old.has_content_of(new));
        if is_same || Language::of(&name).is_none() {
            return Ok(None);
        }
        let mut skipped = |why: &str| {
            let message = format!("{why}, so it was not searched for signs of a faked fix.");
            judgement.not_analysed(&new.path, message);
            Ok(None)
        };
        if diff.was_generated_or_vendored(change)? {
            return skipped("It is generated or vendored");
        }
        if diff.lfs_object(new)?.is_some_and(|object| !object.is_file()) {
            return skipped("Only its pointer to Git LFS is here");
        }
        let Some(text) = diff.text_within(new, MAX_PARSED_BYTES)? else {
            return skipped(&format!("It is larger than {} MiB", MAX_PARSED_BYTES >> 20));
        };
        let before = Analysis::of(&name, &diff.text_or_empty(&change.old)?);
        let (before, model) = match (before, Analysis::of(&name, &text)) {
            (Analysis::Analyzed(before), Analysis::Analyzed(model)) => (before, model),
            (Analysis::Skipped(why), _) | (_, Analysis::Skipped(why)) => {
                return skipped(&format!("It is {why}"));
            }
        };
        let LineChanges { added, removed } = LineChanges::between(&before.text, &model.text)?;
        let is_among_tests = Class::by_purpose(&new.repo_path) == Class::Test;
        let edit = Self {
            path: new.path.clone(),
            is_test: is_among_tests
                || (holds_tests(&new.repo_path) && Class::of(&new.repo_path) != Class::Fixture)
                || name.contains("testdata/"),
            code: without_comments(&model),
            functions: Function::all(&model),
            matches: matches_in(&model),
            old_matches: matches_in(&before),
            lines: Lines::of(&model.text),
            before,
            model,
            added,
        };
        Ok(Some((edit, removed)))
    }

    /// The matches of the rules that have this id.
    pub fn matches(&self, id: &str) -> impl Iterator<Item = &Match<'static>> {
        self.matches.iter().filter(move |found| found.id == id)
    }

    pub fn old_matches(&self, id: &str) -> impl Iterator<Item = &Match<'static>> {
        self.old_matches.iter().filter(move |found| found.id == id)
    }

    /// The matches that start on a new line, each with its offset and the text of its `$NAME`.
    pub fn new_matches(&self, id: &str) -> impl Iterator<Item = (usize, &str)> {
        let all = self
            .matches(id)
            .map(|found| (found.bytes.start, found.capture("NAME").unwrap_or_default()));
        all.filter(|&(at, _)| self.is_new(at..at))
    }

    /// The functions that are no test code.
    pub fn source_functions(&self) -> impl Iterator<Item = &Function> + Clone {
        self.functions.iter().filter(|function| !self.is_test && !function.is_test)
    }

    pub fn changed_functions(&self) -> impl Iterator<Item = &str> {
        let changed =
            self.source_functions().filter(|function| self.is_new(function.bytes.clone()));
        changed.map(|function| &*function.name)
    }

    fn first_unparsed_line(&self) -> Option<u32> {
        let mut first = None;
        tree::walk(self.model.tree.root_node(), |node, _| {
            if node.is_error() {
                first = first.or(self.first_new_line(node.byte_range()));
            }
            node.has_error() && !node.is_error()
        });
        first
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.lines.at(offset)
    }

    pub fn first_new_line(&self, bytes: Range<usize>) -> Option<u32> {
        let (first, last) =
            (self.line(bytes.start), self.line(bytes.end.saturating_sub(1).max(bytes.start)));
        let next = self.added.get(self.added.partition_point(|&line| line < first));
        next.copied().filter(|&line| line <= last)
    }

    pub fn is_new(&self, bytes: Range<usize>) -> bool {
        self.first_new_line(bytes).is_some()
    }

    pub fn is_test_code(&self, offset: usize) -> bool {
        self.is_test || self.model.is_inline_test(offset)
    }

    /// The code on the line that holds `offset`, as far as it is near.
    pub fn code_around(&self, offset: usize) -> &str {
        let from = self.code.floor_char_boundary(offset.saturating_sub(NEAR_BYTES));
        let near = &self.code[from..self.code.floor_char_boundary(offset + NEAR_BYTES)];
        let (head, tail) = near.split_at(near.floor_char_boundary(offset - from));
        let start = head.rfind('\n').map_or(0, |at| at + 1);
        &near[start..head.len() + tail.find('\n').unwrap_or(tail.len())]
    }
}

/// The lines that a change adds to a file of any kind, each with its number.
pub fn added_lines(diff: &Diff, change: &Change) -> Result<Vec<(u32, String)>> {
    let Some(new) = &change.new else { return Ok(Vec::new()) };
    let text = diff.text_within(new, MAX_PARSED_BYTES)?.unwrap_or_default();
    let added = LineChanges::between(&diff.text_or_empty(&change.old)?, &text)?.added;
    let lines = (1..).zip(text.lines()).filter(|(number, _)| added.binary_search(number).is_ok());
    Ok(lines.map(|(number, line)| (number, line.to_owned())).collect())
}

fn without_comments(model: &Model) -> String {
    let (nodes, mut code, mut statement) = (model.nodes(), String::new(), 0..0);
    tree::walk(model.tree.root_node(), |node, _| {
        let kind = nodes.kind(node);
        if kind == Kind::Wrapper && nodes.table.has_docstrings {
            statement = node.byte_range();
        }
        let is_comment =
            kind == Kind::Comment || (kind == Kind::String && node.byte_range() == statement);
        if is_comment {
            code.push_str(model.text.get(code.len()..node.start_byte()).unwrap_or_default());
            code.extend(
                nodes.text(node).bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
            );
        }
        !is_comment
    });
    let rest = model.text.get(code.len()..).unwrap_or_default();
    code + rest
}

/// The rules read `"PY" + "TEST"` as `"PYTEST"`. Each line keeps its length, so offsets stay near.
fn matches_in(model: &Model) -> Vec<Match<'static>> {
    let seam = pattern!(r#"\b(?:" *[+.] *"|' *[+.] *')\b"#);
    let join = |line: &str| {
        let joined = seam.replace(line, "");
        let padding = " ".repeat(line.len() - joined.len());
        joined + &padding
    };
    let joined = seam.is_in(&model.text).then(|| Vec::from_iter(model.text.split('\n').map(join)));
    let joined = joined.and_then(|lines| Analysis::of(&model.path, &lines.join("\n")).model());
    let mut matches = RuleFile::Faking.find(joined.as_ref().unwrap_or(model));
    // The links of a chain of calls all start at one place.
    matches.dedup_by_key(|found| (found.id, found.bytes.start));
    matches
}
