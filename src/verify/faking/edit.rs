//! A changed file of code, parsed once, with the lines that are new to the project.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use tree_sitter::Node;

use crate::analysis::{Analysis, Model};
use crate::lang::api::tree::{self, text};
use crate::lang::{Class, Language};
use crate::sys::Lines;
use crate::sys::pattern::pattern;
use crate::verify::diff::{Change, Diff, LineChanges, MAX_PARSED_BYTES};
use crate::verify::judgement::{Judgement, NoticeCode};
use crate::verify::tamper::holds_tests;

pub struct Edit {
    pub path: PathBuf,
    /// The file as it is now, under its path from the top of the repository.
    pub model: Model,
    /// Whether all of it is test code.
    pub is_test: bool,
    pub before: String,
    /// The text, with spaces in place of comments and docstrings.
    pub code: String,
    /// The functions, outermost first.
    pub functions: Vec<Function>,
    lines: Lines,
    /// The numbers of the new lines, ascending. A line that only moved or was indented is not among
    /// them.
    added: Vec<u32>,
    /// Rust's test modules and functions, in order.
    test_items: Vec<Range<usize>>,
}

pub struct Function {
    pub name: String,
    pub bytes: Range<usize>,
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
            judgement.notice(NoticeCode::NotAnalysed, &edit.path, message);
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
            judgement.notice(NoticeCode::NotAnalysed, &new.path, message);
            Ok(None)
        };
        let before = change.old.as_ref().map(|old| diff.text_of(old)).transpose()?;
        let before = before.unwrap_or_default().replace("\r\n", "\n");
        if diff.was_generated_or_vendored(change)? {
            return skipped("It is generated or vendored");
        }
        if diff.lfs_object(new)?.is_some_and(|object| !object.is_file()) {
            return skipped("Only its pointer to Git LFS is here");
        }
        let Some(text) = diff.text_within(new, MAX_PARSED_BYTES)? else {
            return skipped(&format!("It is larger than {} MiB", MAX_PARSED_BYTES >> 20));
        };
        let model = match Analysis::of(&name, &text) {
            Analysis::Analyzed(model) => model,
            Analysis::Skipped(reason) => return skipped(&format!("It is {reason}")),
        };
        let LineChanges { added, removed } = LineChanges::between(&before, &model.text)?;
        let is_among_tests = Class::by_purpose(&new.repo_path) == Class::Test;
        let mut edit = Self {
            path: new.path.clone(),
            is_test: is_among_tests
                || (holds_tests(&new.repo_path) && Class::of(&new.repo_path) != Class::Fixture)
                || name.contains("testdata/"),
            before,
            code: String::new(),
            lines: Lines::of(&model.text),
            model,
            functions: Vec::new(),
            added,
            test_items: Vec::new(),
        };
        edit.outline();
        Ok(Some((edit, removed)))
    }

    /// Fills in `code`, `functions` and `test_items`.
    fn outline(&mut self) {
        let (source, mut is_marked) = (self.model.text.as_str(), false);
        // For each depth, whether the node there holds items and not statements.
        let mut holds_items = Vec::new();
        let mut previous = "";
        tree::walk(self.model.tree.root_node(), |node, depth| {
            let kind = node.kind();
            holds_items.truncate(depth);
            let is_item = holds_items.last() == Some(&true);
            holds_items.push(matches!(kind, "source_file" | "declaration_list"));
            let is_docstring = self.model.language == Language::Python
                && kind == "string"
                && std::mem::replace(&mut previous, kind) == "expression_statement";
            previous = kind;
            if kind.contains("comment") || (is_docstring && is_whole_line(node, source)) {
                self.code
                    .push_str(source.get(self.code.len()..node.start_byte()).unwrap_or_default());
                let blanks =
                    text(node, source).bytes().map(|b| if b == b'\n' { '\n' } else { ' ' });
                self.code.extend(blanks);
                return false;
            }
            if kind == "attribute_item" {
                let mark = pattern!(r"\A#\[(cfg\((all\()?test\b|(\w+::)*\w*test\b)");
                if is_item && mark.is_in(text(node, source)) {
                    is_marked = true;
                    self.test_items.push(node.byte_range());
                }
                return false;
            }
            if is_item && std::mem::take(&mut is_marked) {
                self.test_items.push(node.byte_range());
            }
            if let Some(name) = function_name(node) {
                let name = text(name, source).to_owned();
                self.functions.push(Function { name, bytes: node.byte_range() });
            }
            true
        });
        self.code.push_str(source.get(self.code.len()..).unwrap_or_default());
        // Items within a test module add nothing, and would spoil the order.
        let mut end = 0;
        self.test_items.retain(|item| {
            let is_outermost = item.start >= end;
            end = end.max(item.end);
            is_outermost
        });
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
        let next = self.test_items.get(self.test_items.partition_point(|item| item.end <= offset));
        self.is_test || next.is_some_and(|item| item.contains(&offset))
    }

    /// The code on the line that holds `offset`, as far as it is near.
    pub fn code_around(&self, offset: usize) -> &str {
        let from = self.code.floor_char_boundary(offset.saturating_sub(200));
        let near = &self.code[from..self.code.floor_char_boundary(offset + 200)];
        let (head, tail) = near.split_at(near.floor_char_boundary(offset - from));
        let start = head.rfind('\n').map_or(0, |at| at + 1);
        &near[start..head.len() + tail.find('\n').unwrap_or(tail.len())]
    }

    /// The smallest piece of syntax at `offset`.
    pub fn node_at(&self, offset: usize) -> Option<Node<'_>> {
        self.model.tree.root_node().descendant_for_byte_range(offset, offset + 1)
    }

    pub fn is_in_string(&self, offset: usize) -> bool {
        self.node_at(offset).is_some_and(|node| node.kind().contains("string"))
    }
}

fn is_whole_line(node: Node<'_>, source: &str) -> bool {
    let rest = source.get(node.end_byte()..).unwrap_or_default();
    matches!(rest.trim_start_matches(' ').chars().next(), None | Some('\n' | '#'))
}

/// The name of a function or a method, also of one that is assigned to a variable.
pub fn function_name(node: Node<'_>) -> Option<Node<'_>> {
    let holds_function = |field: &str| {
        let value = node.child_by_field_name(field);
        value.is_some_and(|value| matches!(value.kind(), "arrow_function" | "function_expression"))
    };
    match node.kind() {
        "function_definition"
        | "function_declaration"
        | "function_item"
        | "method_definition"
        | "method_declaration" => node.child_by_field_name("name"),
        "variable_declarator" if holds_function("value") => node.child_by_field_name("name"),
        "assignment_expression" if holds_function("right") => {
            node.child_by_field_name("left")?.child_by_field_name("property")
        }
        _ => None,
    }
}
