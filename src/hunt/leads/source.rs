//! The project's own source files, each read and parsed once.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;

use super::sections;
use crate::analysis::app::App;
use crate::analysis::scan::{self, Skipped};
use crate::analysis::syntax::Function;
use crate::analysis::{Analysis, Files, Model, Selection, SkipReason, Unread, fixes, lints};
use crate::lang::api::syntax::Kind;
use crate::lang::api::tree;
use crate::lang::{Class, Language, is_aside, names};
use crate::plan::detect::is_unshipped;
use crate::store::Context;

#[derive(Default)]
pub struct Source {
    pub path: String,
    pub lines: Vec<Line>,
    /// Whether its syntax is known. If not, it has no functions, routes or branches.
    pub is_parsed: bool,
    /// Whether it does more than declare and import. One that is not parsed is taken to.
    pub has_logic: bool,
    /// Without the tests, in the order in which they start.
    pub functions: Vec<Function>,
    pub app: App,
    /// The code that reads a part of a request, with its line.
    pub inputs: Vec<(u32, String)>,
    /// The first and last line of each section, in order.
    pub sections: Vec<(u32, u32)>,
}

#[derive(Default)]
pub struct Line {
    pub text: String,
    /// It belongs to a test that stands beside the code.
    pub is_test: bool,
    /// A condition or a loop starts on it.
    pub branches: bool,
}

/// A function, and the index of its file.
pub type Defined<'a> = (usize, &'a Function);

#[derive(Default)]
pub struct Sources {
    /// In the order of their paths.
    pub files: Vec<Source>,
    pub skipped: Skipped,
}

/// Whether a file may hold a lead, as far as its path tells.
pub fn is_source(selection: &Selection<'_>, path: &str) -> bool {
    (Language::of(path).is_some() || names::unread(path).is_some())
        && selection.class_of(path) == Some(Class::Source)
        && !is_aside(path)
        && !is_unshipped(path)
}

impl Sources {
    pub fn read(
        context: &Context,
        files: &Files,
        selection: &Selection<'_>,
        max_lines: u32,
    ) -> Result<Self> {
        let paths = files.paths().filter(|path| is_source(selection, path));
        let paths = paths.map(|path| (path, Class::Source)).collect();
        let (read, skipped) = scan::each(paths, &context.scanned, &context.stop, |path, class| {
            let text = files.try_text(path)?;
            let is_written = !selection.is_generated(path, class, &text);
            is_written.then(|| Source::of(path, &text, max_lines)).transpose()
        })?;
        Ok(Self { files: read.into_iter().flatten().collect(), skipped })
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn functions(&self) -> impl Iterator<Item = Defined<'_>> {
        (self.files.iter().enumerate())
            .flat_map(|(at, file)| file.functions.iter().map(move |function| (at, function)))
    }

    pub fn functions_by_name(&self) -> HashMap<&str, Vec<Defined<'_>>> {
        self.functions().into_group_map_by(|(_, function)| function.name.as_str())
    }
}

impl Line {
    /// Whether it is blank or a comment. An attribute or a directive has no space after its `#`.
    pub fn is_filler(&self) -> bool {
        let Some(first) = self.text.split_whitespace().next() else { return true };
        matches!(first, "#" | "*" | "*/") || first.starts_with("//") || first.starts_with("/*")
    }
}

impl Source {
    fn of(path: &str, text: &str, max_lines: u32) -> Result<Self, Unread> {
        let lines = text.lines().map(|text| Line { text: text.to_owned(), ..Line::default() });
        let mut source = Self { path: path.to_owned(), lines: lines.collect(), ..Self::default() };
        match Analysis::of(path, text) {
            Analysis::Analyzed(model) => source.add_syntax(&model),
            Analysis::Skipped(SkipReason::TooSlow) => return Err(Unread::TooSlow),
            Analysis::Skipped(SkipReason::UnknownLanguage) => source.has_logic = true,
        }
        source.sections = sections::cut(&source, max_lines);
        Ok(source)
    }

    fn add_syntax(&mut self, model: &Model) {
        self.is_parsed = true;
        self.functions = Function::all(model);
        self.functions.retain(|function| !function.is_test);
        self.app = App::of(&self.path, Class::Source, &model.text, Some(model));
        self.inputs = lints::inputs(model);

        let mut offset = 0;
        for (line, text) in self.lines.iter_mut().zip(model.text.split_inclusive('\n')) {
            line.is_test = model.is_inline_test(offset + text.trim_end().len().saturating_sub(1));
            offset += text.len();
        }
        let nodes = model.nodes();
        tree::walk(model.tree.root_node(), |node, _| {
            let kind = nodes.kind(node);
            self.has_logic |= matches!(kind, Kind::Function | Kind::Lambda | Kind::Closure);
            if kind.branches()
                && let Some(line) = self.lines.get_mut(node.start_position().row)
            {
                line.branches = true;
            }
            true
        });
        // A single condition only starts a program, or picks an import.
        self.has_logic |= self.lines.iter().filter(|line| line.branches).count() > 1
            || !self.app.routes.is_empty()
            || !self.inputs.is_empty();
    }

    /// The lines from `start` to `end`, as far as there are any.
    pub fn between(&self, start: u32, end: u32) -> &[Line] {
        let end = (end as usize).min(self.lines.len());
        self.lines.get((start as usize).saturating_sub(1)..end).unwrap_or_default()
    }

    /// A line's trimmed text.
    pub fn text(&self, line: u32) -> &str {
        self.between(line, line).first().map_or("", |line| line.text.trim())
    }

    /// Each line of code that is not a test's, trimmed and with its number.
    pub fn code(&self) -> impl Iterator<Item = (u32, &str)> {
        let lines = (1..).zip(&self.lines).filter(|(_, line)| !line.is_test);
        lines.map(|(at, line)| (at, line.text.trim())).filter(|(_, text)| fixes::is_code(text))
    }

    /// The innermost function around a line.
    pub fn function_at(&self, line: u32) -> Option<&Function> {
        let started = self.functions.partition_point(|function| function.line <= line);
        // The limit keeps a file of very many functions from taking quadratic time.
        self.functions[..started].iter().rev().take(200).find(|function| function.contains(line))
    }
}
