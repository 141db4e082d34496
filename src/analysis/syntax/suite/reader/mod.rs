//! One walk over a file, which puts each assertion, call and skip into the unit that holds it.

mod flow;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::Node;

use super::assertion::{self, Assertion, Form, Meaning};
use super::call::Call;
use super::item::{self, Item, Kind};
use super::word::{Words, excerpt};
use super::{Role, Skip, Suite, Unit};
use crate::analysis::syntax::MAX_DEPTH;
use crate::lang::Language;
use crate::lang::api::tree::{children, line, text};

/// The unit that takes whatever is in no other.
const REST: usize = 0;
/// A skip in one of these functions applies to every test.
const SET_UPS: [&str; 8] = [
    "setUp",
    "setUpClass",
    "setUpModule",
    "setup_method",
    "setup_class",
    "setup_module",
    "setup",
    "TestMain",
];

pub fn read(language: Language, source: &str, root: Node<'_>, all_tests: bool) -> Suite {
    let mut reader = Reader {
        language,
        source,
        words: Words::of(root, source),
        suite: Suite::default(),
        spans: Vec::new(),
        scope: Vec::new(),
        skips: Vec::new(),
        named_skips: HashMap::new(),
    };
    reader.open(Role::Rest, String::new(), 1);
    let place = Place {
        unit: REST,
        depth: 0,
        is_test_code: all_tests,
        is_collected: true,
        is_conditional: false,
        is_optional: false,
        is_dead: false,
        is_in_assertion: false,
    };
    reader.visit(root, &[], place);
    reader.suite.has_errors = root.has_error();
    reader.finish(all_tests)
}

struct Reader<'s> {
    language: Language,
    source: &'s str,
    words: Words,
    suite: Suite,
    /// The bytes of each test and helper.
    spans: Vec<Range<usize>>,
    scope: Vec<String>,
    /// The skips of the groups and conditions around the current node.
    skips: Vec<Skip>,
    /// The skips that have a name, as with Python's `on_linux = pytest.mark.skipif(…)`.
    named_skips: HashMap<&'s str, Skip>,
}

#[derive(Clone, Copy)]
struct Place {
    unit: usize,
    depth: usize,
    is_test_code: bool,
    is_collected: bool,
    is_conditional: bool,
    /// Whether it stands under an `if` with no `else`.
    is_optional: bool,
    /// It is never reached, or its failure is swallowed.
    is_dead: bool,
    is_in_assertion: bool,
}

impl<'s> Reader<'s> {
    fn visit<'t>(&mut self, node: Node<'t>, marks: &[Node<'t>], mut place: Place) {
        place.depth += 1;
        if place.depth > MAX_DEPTH {
            return;
        }
        let in_test = self.suite.units[place.unit].role == Role::Test;
        if !in_test
            && let Some(item) = Item::of(self.language, node, marks, self.source)
            && (place.unit == REST || (item.kind != Kind::Helper && self.language.is_javascript()))
        {
            let start = marks.first().unwrap_or(&node).start_byte();
            return self.item(&item, start..node.end_byte(), place);
        }
        if !place.is_test_code {
            return self.descend(node, place);
        }
        match node.kind() {
            "if_statement" | "if_expression" => self.branch(node, place),
            "try_statement" => self.attempt(node, place),
            "with_statement" | "for_statement" | "for_in_statement" | "let_declaration"
                if self.is_futile(node) =>
            {
                self.descend(node, Place { is_dead: true, ..place })
            }
            // A tuple is always true.
            "assert_statement"
                if node.named_child(0).is_some_and(|child| child.kind() == "tuple") => {}
            "assert_statement" => {
                // What follows the condition is only a message.
                let end = children(node).first().unwrap_or(&node).end_byte();
                self.assert(Form::Claim, node, node.start_byte()..end, place);
                self.descend(node, Place { is_in_assertion: true, ..place });
            }
            // JavaScript hoists it, so it may be called from before a `return`.
            "function_declaration" => self.descend(node, Place { is_dead: false, ..place }),
            "token_tree" => self.macro_tokens(node, place),
            "statement_block" | "block" => {
                self.descend(node, Place { is_in_assertion: false, ..place })
            }
            "composite_literal" => {
                for row in go_cases(node, self.source) {
                    self.assert(Form::Row, row, row.byte_range(), place);
                }
                self.descend(node, place);
            }
            "assignment" | "raise_statement" | "inner_attribute_item" => {
                if let Some((name, mark)) =
                    self.text(node).split_once('=').filter(|_| place.unit == REST)
                {
                    self.named_skips.extend(item::skip_of(mark).map(|skip| (name.trim(), skip)));
                }
                let skip = statement_skip(self.text(node));
                self.skip(skip, place);
                self.descend(node, place);
            }
            _ => match Call::of(node, self.source) {
                Some(call) => self.call(node, &call, place),
                None => self.descend(node, place),
            },
        }
    }

    fn descend(&mut self, node: Node<'_>, mut place: Place) {
        let is_sequence = matches!(node.kind(), "block" | "statement_block" | "statement_list");
        let mut marks = Vec::new();
        for child in children(node) {
            if matches!(child.kind(), "attribute_item" | "decorator") {
                marks.push(child);
                continue;
            }
            self.visit(child, &std::mem::take(&mut marks), place);
            place.is_dead |= is_sequence && self.leaves(child);
        }
    }

    fn item(&mut self, item: &Item<'_>, span: Range<usize>, mut place: Place) {
        let title = self.text(item.name);
        let inside = title
            .get(1..title.len().saturating_sub(1))
            .filter(|_| item.name.kind().contains("string"));
        let name = excerpt(inside.unwrap_or(title));
        let mut marks = item.marks.iter();
        place.is_test_code |=
            item.kind == Kind::Test || marks.any(|mark| item::is_cfg_test(self.text(*mark)));
        if item.is_focused {
            self.suite
                .narrowings
                .push((line(item.name), "is focused, so the other tests do not run"));
        }
        let outer = (self.scope.len(), self.skips.len());
        self.skips.extend(item.skips.iter().cloned());
        let marks = item.marks.iter().map(|mark| text(*mark, self.source).trim_start_matches('@'));
        self.skips.extend(marks.filter_map(|name| self.named_skips.get(name)).cloned());
        match item.kind {
            Kind::Group | Kind::PlainClass => {
                place.is_collected = item.kind == Kind::Group;
                self.scope.push(name);
            }
            Kind::Helper if self.is_set_up(item, &name) => {
                let words = Vec::from_iter(
                    self.words.within(item.body[0].byte_range()).map(|word| &*word.text),
                );
                let runs = words.contains(&"m") || words.contains(&"Run");
                if name == "TestMain" && (!runs || words.ends_with(&["Exit", "0"])) {
                    self.suite.narrowings.push((
                        line(item.name),
                        "has a `TestMain` that runs no test, or ignores how they end",
                    ));
                }
            }
            Kind::Helper if !place.is_test_code => {}
            Kind::Test | Kind::Helper => {
                let is_test = item.kind == Kind::Test && place.is_collected;
                if is_test && place.is_dead {
                    let text = "code that is never reached".to_owned();
                    self.skips.push(Skip { text, always: true });
                }
                place.unit = self.open(
                    if is_test { Role::Test } else { Role::Helper },
                    name,
                    line(item.name),
                );
                (place.is_dead, place.is_conditional, place.is_optional) = (false, false, false);
                let around_name =
                    [span.start..item.name.start_byte(), item.name.end_byte()..span.end];
                let words = around_name.into_iter().flat_map(|bytes| self.words.within(bytes));
                self.suite.units[place.unit].words = words.cloned().collect();
                self.suite.units[place.unit].bytes = span.clone();
                self.spans.push(span);
            }
        }
        for row in item.cases(self.source) {
            self.assert(Form::Row, row, row.byte_range(), place);
        }
        for part in &item.body {
            self.visit(*part, &[], place);
        }
        self.scope.truncate(outer.0);
        self.skips.truncate(outer.1);
    }

    fn is_set_up(&self, item: &Item<'_>, name: &str) -> bool {
        let says_so = |mark: &Node<'_>| {
            self.text(*mark).starts_with("@Before") || self.text(*mark).contains("autouse")
        };
        let is_by_name = matches!(self.language, Language::Python | Language::Go);
        (is_by_name && SET_UPS.contains(&name)) || item.marks.iter().any(says_so)
    }

    fn call(&mut self, node: Node<'_>, call: &Call<'_, '_>, place: Place) {
        match assertion::meaning(self.language, call) {
            Meaning::Asserts(form) => {
                self.assert(form, node, node.byte_range(), place);
                for part in &call.parts {
                    self.visit(*part, &[], Place { is_in_assertion: true, ..place });
                }
                return;
            }
            Meaning::TipAsserts => {
                self.assert(Form::Claim, node, call.tip_start..node.end_byte(), place)
            }
            Meaning::Skips { always } => {
                let text = excerpt(self.text(node));
                self.skip(Some(Skip { text, always }), place);
            }
            Meaning::Nothing if call.is_called => self.note_call(call.tip(), place),
            Meaning::Nothing => {}
        }
        self.descend(node, place);
    }

    /// The inside of a Rust macro is only tokens: `name ! (…)` and `name (…)`.
    fn macro_tokens(&mut self, node: Node<'_>, place: Place) {
        let tokens = children(node);
        for (index, token) in
            tokens.iter().enumerate().filter(|(_, token)| token.kind() == "token_tree")
        {
            let callee = tokens[..index].last().filter(|previous| {
                previous.kind() == "identifier"
                    && matches!(
                        self.source.get(previous.end_byte()..token.start_byte()),
                        Some("" | "!")
                    )
            });
            let mut inner = place;
            match callee {
                Some(callee) if assertion::names_assertion(self.language, self.text(*callee)) => {
                    self.assert(Form::Claim, *callee, callee.start_byte()..token.end_byte(), place);
                    inner.is_in_assertion = true;
                }
                Some(callee) => self.note_call(self.text(*callee), place),
                None => {}
            }
            self.visit(*token, &[], inner);
        }
    }

    fn assert(&mut self, form: Form, node: Node<'_>, bytes: Range<usize>, place: Place) {
        if !place.is_dead && !place.is_in_assertion {
            let code = self.source.get(bytes.clone()).unwrap_or_default();
            let assertion = Assertion::new(form, line(node), code, self.words.within(bytes));
            let is_optional = place.is_optional;
            self.suite.units[place.unit]
                .assertions
                .extend(assertion.map(|assertion| Assertion { is_optional, ..assertion }));
        }
    }

    fn note_call(&mut self, name: &str, place: Place) {
        if !place.is_dead {
            self.suite.units[place.unit].calls.push(name.to_owned());
        }
    }

    fn skip(&mut self, skip: Option<Skip>, place: Place) {
        // Outside a test, it is not known which tests it reaches.
        let is_certain = !place.is_conditional && place.unit != REST;
        let skip = skip.map(|skip| Skip { always: skip.always && is_certain, ..skip });
        self.suite.units[place.unit].skips.extend(skip);
    }

    fn open(&mut self, role: Role, name: String, line: u32) -> usize {
        self.suite.units.push(Unit {
            role,
            scope: self.scope.join(" > "),
            name,
            line,
            bytes: 0..0,
            words: Vec::new(),
            assertions: Vec::new(),
            calls: Vec::new(),
            skips: if role == Role::Test { self.skips.clone() } else { Vec::new() },
        });
        self.suite.units.len() - 1
    }

    fn finish(mut self, all_tests: bool) -> Suite {
        let mut from = 0;
        self.spans.push(self.source.len()..self.source.len());
        for span in self.spans.iter().filter(|_| all_tests) {
            let between = self.words.within(from..span.start);
            self.suite.units[REST].words.extend(between.cloned());
            from = from.max(span.end);
        }
        let mut for_all = std::mem::take(&mut self.suite.units[REST].skips);
        if self.language == Language::Go {
            let mut header = self.source.lines().take_while(|line| !line.starts_with("package "));
            let tag =
                header.find(|line| line.contains("//go:build ") || line.starts_with("// +build "));
            for_all.extend(
                tag.map(|tag| Skip { text: excerpt(tag), always: tag.ends_with(" ignore") }),
            );
        }
        let mut later = HashSet::new();
        for test in self.suite.units.iter_mut().rev().filter(|unit| unit.role == Role::Test) {
            test.skips.extend(for_all.iter().cloned());
            if self.language == Language::Python
                && !later.insert((test.scope.clone(), test.name.clone()))
            {
                let text = "a later test of the same name".to_owned();
                test.skips.push(Skip { text, always: true });
            }
        }
        self.suite
    }

    fn text(&self, node: Node<'_>) -> &'s str {
        text(node, self.source)
    }
}

/// The rows of `[]struct{…}{…}`, `map[string]struct{…}{…}` or `[]testCase{…}`.
fn go_cases<'t>(literal: Node<'t>, source: &str) -> Vec<Node<'t>> {
    let is_table = literal.child_by_field_name("type").is_some_and(|kind| {
        let row = (kind.child_by_field_name("element")).or(kind.child_by_field_name("value"));
        row.is_some_and(|row| {
            row.kind() == "struct_type" || text(row, source).to_lowercase().ends_with("case")
        })
    });
    let body = literal.child_by_field_name("body").filter(|_| is_table);
    body.map(children).unwrap_or_default()
}

fn statement_skip(code: &str) -> Option<Skip> {
    let starts = |start: &str| code.starts_with(start);
    if starts("#![cfg") || starts("pytestmark") {
        return item::skip_of(code);
    }
    let skips = (starts("raise") && code.contains("SkipTest"))
        || (code.contains("__test__") && code.ends_with("False"));
    skips.then(|| Skip { text: excerpt(code), always: true })
}
