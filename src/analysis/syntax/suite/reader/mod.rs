//! One walk over a file, which puts each assertion, call and skip into the unit that holds it.

mod flow;

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::assertion::{Assertion, Form};
use super::declared::{name_of, span_of};
use super::matches::Matches;
use super::word::Words;
use super::{Role, Suite, Unit};
use crate::analysis::Model;
use crate::analysis::syntax::MAX_DEPTH;
use crate::lang::api::suite::{
    Call, Conventions, Item, Kind, Meaning, Naming, Region, Skip, Step, TestRule,
};
use crate::lang::api::tree::{children, line, text, walk};

/// The unit that takes whatever is in no other.
const REST: usize = 0;
/// Any more skipped regions in one file count as code that could not be read.
const MAX_REGIONS: usize = 1000;

pub fn read(model: &Model, all_tests: bool) -> Suite {
    let (root, conventions) = (model.tree.root_node(), model.language.test_conventions());
    let mut reader = Reader {
        model,
        conventions,
        words: Words::of(root, &model.text, &conventions.vocabulary),
        matches: Matches::of(model),
        suite: Suite::default(),
        scope: Vec::new(),
        skips: Vec::new(),
        regions: (conventions.skipped_regions)(&model.text),
        shared_skips: Vec::new(),
    };
    let unread = reader.regions.split_off(reader.regions.len().min(MAX_REGIONS));
    reader.suite.unparsed_bytes = unread.len() + unparsed_bytes(root, conventions);
    reader.open(Role::Rest, String::new(), Naming::Harmless, 1, 0..0);
    reader.visit(root, &[], Place { is_test_code: all_tests, ..Place::default() });
    reader.finish(all_tests)
}

/// A missing semicolon hides nothing, and follows every macro that opens a block.
fn unparsed_bytes(root: Node<'_>, conventions: &Conventions) -> usize {
    let mut bytes = 0;
    walk(root, |node, _| {
        let is_unparsed = node.is_error()
            || node.is_missing() && node.kind() != ";"
            || conventions.step(node) == Step::Unparsed;
        if is_unparsed {
            bytes += node.byte_range().len().max(1);
        }
        !is_unparsed
    });
    bytes
}

struct Reader<'m> {
    model: &'m Model,
    conventions: &'static Conventions,
    words: Words,
    matches: Matches<'m>,
    suite: Suite,
    /// The names and bytes of the groups around the current node.
    scope: Vec<(String, Range<usize>)>,
    /// The skips of the groups and conditions around the current node.
    skips: Vec<Skip>,
    regions: Vec<Region>,
    /// The skips that stand outside any test or helper, each with the bytes of its group.
    shared_skips: Vec<Region>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    unit: usize,
    depth: usize,
    is_test_code: bool,
    is_in_plain_class: bool,
    is_conditional: bool,
    /// Whether it stands under an `if` with no `else`.
    is_optional: bool,
    /// It is never reached, or its failure is swallowed.
    is_dead: bool,
    is_in_assertion: bool,
}

impl<'m> Reader<'m> {
    fn visit<'t>(&mut self, node: Node<'t>, marks: &[Node<'t>], mut place: Place) {
        place.depth += 1;
        place.is_test_code |= self.model.is_inline_test(node.start_byte()) && place.depth > 1;
        if place.depth > MAX_DEPTH {
            return;
        }
        if self.suite.units[place.unit].role != Role::Test
            && let Some(item) = self.model.language.test_item(node, marks, &self.model.text)
            && (place.unit == REST || item.naming == Naming::Title)
        {
            return self.item(&item, span_of(&item, node), place);
        }
        if !place.is_test_code {
            return self.descend(node, place);
        }
        // Matches are known by their bytes, which a node may share with its only child.
        if node.named_child(0).is_none_or(|child| child.byte_range() != node.byte_range()) {
            place.is_dead |= self.matches.has(node, TestRule::NeverFails);
            self.cases(node, place);
            if let Some(skip) = self.matches.skip_by_statement(node) {
                self.skip(skip, place);
                return self.descend(node, place);
            }
        }
        match self.conventions.step(node) {
            Step::If | Step::Unless => self.branch(node, place),
            Step::Assert => {
                // What follows the condition is only a message.
                let end = children(node).first().unwrap_or(&node).end_byte();
                self.assert(Form::Claim, node, node.start_byte()..end, place);
                self.descend(node, Place { is_in_assertion: true, ..place });
            }
            Step::Hoisted => self.descend(node, Place { is_dead: false, ..place }),
            Step::Tokens => self.macro_tokens(node, place),
            Step::Block => self.descend(node, Place { is_in_assertion: false, ..place }),
            _ => match Call::of(&*self.model.language, node, &self.model.text) {
                Some(call) => self.call(node, &call, place),
                None => self.descend(node, place),
            },
        }
    }

    fn item(&mut self, item: &Item<'_>, span: Range<usize>, mut place: Place) {
        let (name, line) = (name_of(item, &self.model.text), line(item.name));
        let marks = Vec::from_iter(item.marks.iter().copied().chain([item.name]));
        let is_marked = |rule| marks.iter().any(|mark| self.matches.has(*mark, rule));
        let is_set_up = is_marked(TestRule::SetUpMark);
        if is_marked(TestRule::FocusMark) {
            self.suite.narrowings.push((line, "is focused, so the other tests do not run".into()));
        } else if is_marked(TestRule::BrokenRunnerMark) {
            let what = format!("has a `{name}` that runs no test, or ignores how they end");
            self.suite.narrowings.push((line, what));
        }
        place.is_test_code |= item.kind == Kind::Test;
        let outer = (self.scope.len(), self.skips.len());
        self.skips.extend(marks.iter().filter_map(|mark| self.matches.skip_by_mark(*mark)));
        self.skips.extend(item.skipped_by.map(|reason| Skip::new(reason, true)));
        match item.kind {
            Kind::Group | Kind::PlainClass => {
                place.is_in_plain_class = item.kind == Kind::PlainClass;
                self.scope.push((name, span));
            }
            Kind::Helper if is_set_up || !place.is_test_code => {}
            Kind::Test | Kind::Helper => {
                let is_test = item.kind == Kind::Test && !place.is_in_plain_class;
                if is_test && place.is_dead {
                    self.skips.push(Skip::new("code that is never reached", true));
                }
                let around_name =
                    [span.start..item.name.start_byte(), item.name.end_byte()..span.end];
                let role = if is_test { Role::Test } else { Role::Helper };
                place.unit = self.open(role, name, item.naming, line, span);
                (place.is_dead, place.is_conditional, place.is_optional) = (false, false, false);
                let words = around_name.into_iter().flat_map(|bytes| self.words.within(bytes));
                self.suite.units[place.unit].words = words.cloned().collect();
            }
        }
        for mark in &item.marks {
            self.cases(*mark, place);
        }
        for part in &item.parts {
            self.visit(*part, &[], place);
        }
        self.scope.truncate(outer.0);
        self.skips.truncate(outer.1);
    }

    fn call(&mut self, node: Node<'_>, call: &Call<'_, '_>, place: Place) {
        match self.model.language.test_meaning(call).unwrap_or_else(|| self.meaning_by_name(call)) {
            meaning @ (Meaning::Asserts | Meaning::Fails) => {
                let form = if meaning == Meaning::Fails { Form::Failure } else { Form::Claim };
                self.assert(form, node, node.byte_range(), place);
                for part in &call.parts {
                    self.visit(*part, &[], Place { is_in_assertion: true, ..place });
                }
                return;
            }
            Meaning::LastAsserts => {
                self.assert(Form::Claim, node, call.last_start..node.end_byte(), place)
            }
            Meaning::Nothing if call.is_called => self.note_call(call.last(), place),
            Meaning::Nothing => {}
        }
        self.descend(node, place);
    }

    fn meaning_by_name(&self, call: &Call<'_, '_>) -> Meaning {
        // `expect(a)` and `assertThat(a)` compare nothing until a matcher follows.
        let is_unfinished = matches!(call.names[..], ["assertThat" | "expect"])
            && !call.parts.iter().any(|list| list.named_child_count() > 1);
        if !call.is_called || is_unfinished || !self.names_assertion(call.last()) {
            Meaning::Nothing
        } else if call.parts.len() > 1 {
            Meaning::LastAsserts
        } else {
            Meaning::Asserts
        }
    }

    /// Among a macro's tokens, `name!(…)` and `name(…)` are taken for calls.
    fn macro_tokens(&mut self, node: Node<'_>, place: Place) {
        let (tokens, conventions) = (children(node), self.conventions);
        let lists = tokens.iter().enumerate();
        for (index, list) in lists.filter(|(_, token)| conventions.step(**token) == Step::Tokens) {
            let callee = tokens[..index].last().filter(|previous| {
                let between = self.model.text.get(previous.end_byte()..list.start_byte());
                conventions.step(**previous) == Step::Name && matches!(between, Some("" | "!"))
            });
            let mut inner = place;
            match callee {
                Some(callee) if self.names_assertion(self.text(*callee)) => {
                    self.assert(Form::Claim, *callee, callee.start_byte()..list.end_byte(), place);
                    inner.is_in_assertion = true;
                }
                Some(callee) => self.note_call(self.text(*callee), place),
                None => {}
            }
            self.visit(*list, &[], inner);
        }
    }

    fn cases(&mut self, node: Node<'_>, place: Place) {
        for row in self.matches.cases(node) {
            self.assert(Form::Row, row, row.byte_range(), place);
        }
    }

    fn assert(&mut self, form: Form, node: Node<'_>, bytes: Range<usize>, mut place: Place) {
        let unit = &mut self.suite.units[place.unit];
        for (region, skip) in &self.regions {
            if region.start > unit.bytes.start && region.contains(&bytes.start) {
                place.is_dead |= skip.always;
                place.is_optional = true;
            }
        }
        if !place.is_dead && !place.is_in_assertion {
            let code = self.model.text.get(bytes.clone()).unwrap_or_default();
            let (vocabulary, words) = (&self.conventions.vocabulary, self.words.within(bytes));
            if let Some(mut assertion) = Assertion::new(vocabulary, form, line(node), code, words) {
                assertion.is_optional = place.is_optional;
                unit.assertions.push(assertion);
            }
        }
    }

    fn note_call(&mut self, name: &str, place: Place) {
        if !place.is_dead {
            self.suite.units[place.unit].calls.push(name.to_owned());
        }
    }

    fn skip(&mut self, skip: Skip, place: Place) {
        // Outside a test, it is not certain which tests it reaches.
        let skip =
            Skip { always: skip.always && !place.is_conditional && place.unit != REST, ..skip };
        if place.unit != REST {
            self.suite.units[place.unit].skips.push(skip);
        } else if self.shared_skips.len() < MAX_REGIONS {
            self.shared_skips
                .push((self.scope.last().map_or(0..0, |(_, bytes)| bytes.clone()), skip));
        }
    }

    fn open(
        &mut self,
        role: Role,
        name: String,
        naming: Naming,
        line: u32,
        bytes: Range<usize>,
    ) -> usize {
        self.suite.units.push(Unit {
            role,
            scope: Vec::from_iter(self.scope.iter().map(|(name, _)| name.as_str())).join(" > "),
            name,
            naming,
            line,
            bytes,
            words: Vec::new(),
            assertions: Vec::new(),
            calls: Vec::new(),
            skips: if role == Role::Test { self.skips.clone() } else { Vec::new() },
        });
        self.suite.units.len() - 1
    }

    fn finish(mut self, all_tests: bool) -> Suite {
        let (mut from, end) = (0, self.model.text.len());
        let spans = Vec::from_iter(self.suite.units.iter().map(|unit| unit.bytes.clone()));
        for span in spans.into_iter().chain(std::iter::once(end..end)).filter(|_| all_tests) {
            self.suite.units[REST].words.extend(self.words.within(from..span.start).cloned());
            from = from.max(span.end);
        }
        // A class without tests of its own may be the base of any other.
        for (group, skip) in self.shared_skips {
            let has_tests = self.suite.tests().any(|test| group.contains(&test.bytes.start));
            self.regions.push((if has_tests { group } else { 0..end }, skip));
        }
        let mut later = HashSet::new();
        for test in self.suite.units.iter_mut().rev().filter(|unit| unit.role == Role::Test) {
            let around = self.regions.iter().filter(|(bytes, _)| bytes.contains(&test.bytes.start));
            test.skips.extend(around.map(|(_, skip)| skip.clone()));
            if test.naming == Naming::Replaces
                && !later.insert((test.scope.clone(), test.name.clone()))
            {
                test.skips.push(Skip::new("a later test of the same name", true));
            }
        }
        self.suite
    }

    fn names_assertion(&self, name: &str) -> bool {
        (self.conventions.vocabulary.names_assertion)(name)
    }

    fn text(&self, node: Node<'_>) -> &'m str {
        text(node, &self.model.text)
    }
}
