//! Where the keywords of many rules stand in a text, found in one pass.

use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::Rule;

pub struct Keywords {
    /// `None` if they are too many for one automaton. Every rule is then tried everywhere.
    searcher: Option<AhoCorasick>,
    /// For each of its patterns, the index of the rule and the list that it is from.
    owners: Vec<(usize, List)>,
    /// For each rule, what holds before the text is read.
    at_first: Vec<Places>,
}

#[derive(Clone, Copy)]
enum List {
    OfMatch,
    OfFile,
}

/// Where one rule may match.
#[derive(Clone)]
pub struct Places {
    is_for_file: bool,
    /// The starts of its keywords, in order. `None` for a rule that has none.
    starts: Option<Vec<usize>>,
}

impl Keywords {
    pub fn of(rules: &[Rule]) -> Self {
        let (mut patterns, mut owners) = (Vec::new(), Vec::new());
        for (index, rule) in rules.iter().enumerate() {
            for (list, words) in
                [(List::OfMatch, &rule.keywords), (List::OfFile, &rule.file_keywords)]
            {
                patterns.extend(words);
                owners.extend(words.iter().map(|_| (index, list)));
            }
        }
        let searcher = AhoCorasick::new(patterns).ok();
        let at_first = |rule: &Rule| Places {
            is_for_file: rule.file_keywords.is_empty() || searcher.is_none(),
            starts: (!rule.keywords.is_empty() && searcher.is_some()).then(Vec::new),
        };
        Self { at_first: rules.iter().map(at_first).collect(), searcher, owners }
    }

    /// One for each rule.
    pub fn places_in(&self, text: &str) -> Vec<Places> {
        let mut places = self.at_first.clone();
        for found in self.searcher.iter().flat_map(|searcher| searcher.find_overlapping_iter(text))
        {
            match self.owners[found.pattern().as_usize()] {
                (rule, List::OfFile) => places[rule].is_for_file = true,
                (rule, List::OfMatch) => {
                    places[rule].starts.get_or_insert_default().push(found.start())
                }
            }
        }
        places
            .iter_mut()
            .flat_map(|rule| &mut rule.starts)
            .for_each(|starts| starts.sort_unstable());
        places
    }
}

impl Places {
    pub fn are_any(&self) -> bool {
        self.is_for_file && self.starts.as_ref().is_none_or(|starts| !starts.is_empty())
    }

    pub fn are_in(&self, bytes: &Range<usize>) -> bool {
        self.starts.as_ref().is_none_or(|starts| {
            let next = starts.get(starts.partition_point(|at| *at < bytes.start));
            next.is_some_and(|at| *at < bytes.end)
        })
    }
}
