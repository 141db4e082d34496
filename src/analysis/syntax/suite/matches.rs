//! What the rules of `rules/tests.yml` say of each node of a file.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use super::word::excerpt;
use crate::analysis::Model;
use crate::analysis::rules::{Match, RuleFile};
use crate::lang::api::suite::{Skip, TestRule};
use crate::lang::api::tree::{children, text, walk};

pub struct Matches<'m> {
    source: &'m str,
    by_bytes: HashMap<Range<usize>, Vec<Match<'static>>>,
    /// The marks that have a name, as with Python's `on_linux = pytest.mark.skipif(…)`.
    aliases: HashMap<String, Range<usize>>,
}

impl<'m> Matches<'m> {
    pub fn of(model: &'m Model) -> Self {
        let (mut by_bytes, mut aliases) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for found in RuleFile::Tests.find(model) {
            aliases.extend(found.capture("ALIAS").map(|name| (name.into(), found.bytes.clone())));
            by_bytes.entry(found.bytes.clone()).or_default().push(found);
        }
        Self { source: &model.text, by_bytes, aliases }
    }

    pub fn all(&self, rule: TestRule) -> impl Iterator<Item = &Match<'static>> {
        self.by_bytes.values().flatten().filter(move |found| found.id == rule.as_str())
    }

    pub fn has(&self, node: Node<'_>, rule: TestRule) -> bool {
        self.at(&node.byte_range(), rule).is_some()
    }

    pub fn skip_by_mark(&self, mark: Node<'_>) -> Option<Skip> {
        let alias = self.aliases.get(text(mark, self.source).trim_start_matches('@'));
        let bytes = alias.cloned().unwrap_or(mark.byte_range());
        let skip = self.skip(&bytes, TestRule::SkipMark, TestRule::ConditionalSkipMark)?;
        let expects_failure = self.at(&bytes, TestRule::ExpectedFailureMark).is_some();
        Some(Skip { expects_failure, ..skip })
    }

    pub fn skip_by_statement(&self, node: Node<'_>) -> Option<Skip> {
        self.skip(&node.byte_range(), TestRule::Skip, TestRule::ConditionalSkip)
    }

    /// The node itself if it is one case of a test, or its rows if it is a table of them.
    pub fn cases<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let mut cases = Vec::from_iter(self.has(node, TestRule::Case).then_some(node));
        let table = self.at(&node.byte_range(), TestRule::Table);
        if let Some(rows) = table.and_then(|table| table.capture("ROWS")) {
            walk(node, |part, _| {
                if text(part, self.source) == rows {
                    cases = children(part);
                }
                part.byte_range().len() >= rows.len()
            });
        }
        cases
    }

    fn skip(&self, bytes: &Range<usize>, always: TestRule, sometimes: TestRule) -> Option<Skip> {
        let found = self.at(bytes, always).or(self.at(bytes, sometimes))?;
        Some(Skip::new(excerpt(self.source.get(bytes.clone())?), found.id == always.as_str()))
    }

    fn at(&self, bytes: &Range<usize>, rule: TestRule) -> Option<&Match<'static>> {
        self.by_bytes.get(bytes)?.iter().find(|found| found.id == rule.as_str())
    }
}
