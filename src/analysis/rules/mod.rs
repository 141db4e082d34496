//! Rules about syntax, in ast-grep's YAML. Each carries examples, which are its tests.
//!
//! A rule's keywords keep it cheap: it is compiled only once a file has one of them, and is tried
//! only on the nodes that hold one.

mod declared;
mod grammar;
mod keywords;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use anyhow::{Context, Result, bail};
use ast_grep_config::{DeserializeEnv, RuleCore, SerializableRuleCore};
use ast_grep_core::AstGrep;
use ast_grep_core::matcher::{Matcher, MatcherExt};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::StrDoc;
use serde::Deserialize;
use tree_sitter::Node;

pub use self::declared::Declared;
use self::grammar::Grammar;
use self::keywords::{Keywords, Places};
use super::lints::Metadata;
use super::{Analysis, Model};
use crate::lang::Language;
use crate::lang::api::tree;

/// Code that is nested deeper than this is not searched.
const MAX_DEPTH: usize = 200;

/// Parts of rules that hold for any language. Built-in rules refer to them by their YAML anchors.
const SHARED: &str = include_str!("../../lang/api/rules.yml");

/// ast-grep records the nodes that relational rules matched under this name.
const RELATED_NODES: &str = "secondary";

/// The files of built-in rules that every language has.
#[derive(Debug, Clone, Copy)]
pub enum RuleFile {
    Lints,
    Outline,
    Faking,
    Tests,
}

#[derive(Clone, Deserialize)]
pub struct Rule {
    /// Several rules may share an id, where one thing has several forms.
    pub id: String,
    /// The code of every match holds one of these texts. With none, every node is tried.
    #[serde(default)]
    keywords: Vec<String>,
    /// The file of every match holds one of these texts, anywhere.
    #[serde(default)]
    file_keywords: Vec<String>,
    /// The dialects that it is for, each by one of its extensions. With none, it is for all.
    #[serde(default)]
    extensions: Vec<String>,
    #[serde(flatten)]
    syntax: SerializableRuleCore,
    #[serde(default)]
    metadata: Metadata,
    /// Code that it must match.
    #[serde(default)]
    bad: Vec<String>,
    /// Code that it must not match.
    #[serde(default)]
    good: Vec<String>,
}

/// A language's file of rules, after the shared parts.
#[derive(Deserialize)]
struct Document {
    rules: Vec<Rule>,
}

/// The rules of one dialect.
pub struct Rules {
    language: Language,
    rules: Vec<(Rule, OnceLock<Option<RuleCore>>)>,
    keywords: Keywords,
}

#[derive(Debug)]
pub struct Match<'a> {
    pub id: &'a str,
    pub bytes: Range<usize>,
    pub line: u32,
    pub last_line: u32,
    pub metadata: &'a Metadata,
    /// The text of each of the rule's variables, by its name without the `$`.
    captures: BTreeMap<String, String>,
    spans: BTreeMap<String, Range<usize>>,
}

impl Match<'_> {
    pub fn capture(&self, variable: &str) -> Option<&str> {
        self.captures.get(variable).map(String::as_str)
    }

    /// The bytes of a variable that stands for one node.
    pub fn span(&self, variable: &str) -> Option<Range<usize>> {
        self.spans.get(variable).cloned()
    }
}

impl RuleFile {
    pub const ALL: [Self; 4] = [Self::Lints, Self::Outline, Self::Faking, Self::Tests];

    pub fn of(self, language: Language) -> &'static Rules {
        type Loaded = [OnceLock<Rules>; RuleFile::ALL.len()];
        static BY_DIALECT: LazyLock<BTreeMap<&str, Loaded>> = LazyLock::new(|| {
            Language::all().map(|dialect| (dialect.extension(), Loaded::default())).collect()
        });
        BY_DIALECT[language.extension()][self as usize].get_or_init(|| {
            let files = language.rules();
            let yaml = match self {
                Self::Lints => files.lints,
                Self::Outline => files.outline,
                Self::Faking => files.faking,
                Self::Tests => language.test_conventions().rules,
            };
            let yaml = format!("{SHARED}\nrules:\n{}", textwrap::indent(yaml, "  "));
            let document: Document =
                ast_grep_config::from_str(&yaml).expect("built-in rules are valid");
            Rules::new(language, document.rules)
        })
    }

    /// The matches in a file, in the order of their starts.
    pub fn find(self, model: &Model) -> Vec<Match<'static>> {
        self.of(model.language).find(model)
    }
}

impl Rules {
    pub fn new(language: Language, mut rules: Vec<Rule>) -> Self {
        let extensions = language.dialect().extensions;
        rules.retain(|rule| {
            rule.extensions.is_empty()
                || rule.extensions.iter().any(|own| extensions.contains(&own.as_str()))
        });
        let keywords = Keywords::of(&rules);
        Self {
            language,
            rules: rules.into_iter().map(|rule| (rule, OnceLock::new())).collect(),
            keywords,
        }
    }

    /// If not, there is no need to parse the text for the sake of these rules.
    pub fn may_match(&self, text: &str) -> bool {
        self.keywords.places_in(text).iter().any(Places::are_any)
    }

    pub fn find(&self, model: &Model) -> Vec<Match<'_>> {
        self.find_some(model, |_| true)
    }

    /// Runs only the rules whose id is wanted.
    pub fn find_some(&self, model: &Model, is_wanted: impl Fn(&str) -> bool) -> Vec<Match<'_>> {
        self.find_by_index(model, |index| is_wanted(&self.rules[index].0.id))
    }

    fn find_by_index(&self, model: &Model, is_wanted: impl Fn(usize) -> bool) -> Vec<Match<'_>> {
        let places = self.keywords.places_in(&model.text).into_iter().enumerate();
        let wanted = places.filter(|(index, places)| places.are_any() && is_wanted(*index));
        let searches = Vec::from_iter(wanted.filter_map(|(index, places)| {
            let (rule, matcher) = &self.rules[index];
            // `check` reports a rule that does not compile.
            let matcher = matcher.get_or_init(|| rule.compile(self.language).ok()).as_ref()?;
            Some((rule, matcher, matcher.potential_kinds(), places))
        }));
        if searches.is_empty() {
            return Vec::new();
        }

        // One walk serves all rules. At each depth it keeps those with a keyword in the node above.
        let (root, mut found) = (root_of(model), Vec::new());
        let mut by_depth = vec![Vec::from_iter(0..searches.len())];
        tree::walk(root.root().get_inner_node(), |node, depth| {
            by_depth.resize_with(by_depth.len().max(depth + 2), Vec::new);
            let Ok([above, here]) = by_depth.get_disjoint_mut([depth, depth + 1]) else {
                return false;
            };
            let bytes = node.byte_range();
            here.clear();
            for &at in &*above {
                let (rule, matcher, kinds, places) = &searches[at];
                if !places.are_in(&bytes) {
                    continue;
                }
                here.push(at);
                if kinds.as_ref().is_none_or(|kinds| kinds.contains(node.kind_id().into())) {
                    found.extend(rule.match_at(matcher, &root, node).map(|matched| (at, matched)));
                }
            }
            !here.is_empty() && depth < MAX_DEPTH
        });
        found.sort_by_key(|(at, found)| (found.bytes.start, *at));
        found.into_iter().map(|(_, found)| found).collect()
    }

    /// Fails unless every rule compiles, matches its bad examples and matches no good one.
    pub fn check(&self) -> Result<()> {
        self.check_with(|_, matches| !matches.is_empty())
    }

    /// `reports` says whether an example's matches amount to a finding.
    fn check_with(&self, reports: impl Fn(&Model, &[Match<'_>]) -> bool) -> Result<()> {
        let path = format!("example.{}", self.language.extension());
        for (index, (rule, _)) in self.rules.iter().enumerate() {
            let id = &rule.id;
            rule.compile(self.language).with_context(|| format!("in the rule {id}"))?;
            let bad = rule.bad.iter().map(|code| (code, true));
            for (code, is_bad) in bad.chain(rule.good.iter().map(|code| (code, false))) {
                // Some grammars need the last statement to end its line.
                let model = Analysis::of(&path, &format!("{code}\n")).model();
                let Some(model) = model.filter(|model| !model.tree.root_node().has_error()) else {
                    bail!("an example of the rule {id} does not parse: {code}");
                };
                let matches = self.find_by_index(&model, |at| at == index);
                match (is_bad, reports(&model, &matches)) {
                    (true, false) => bail!("the rule {id} misses its bad example: {code}"),
                    (false, true) => bail!("the rule {id} matches its good example: {code}"),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

type Root = AstGrep<StrDoc<Grammar>>;

/// Hands the model's tree to ast-grep, which would otherwise parse the text again.
fn root_of(model: &Model) -> Root {
    let lang = Grammar::of(model.language);
    Root::doc(StrDoc { src: model.text.clone(), lang, tree: model.tree.clone() })
}

impl Rule {
    fn compile(&self, language: Language) -> Result<RuleCore> {
        Ok(self.syntax.get_matcher(DeserializeEnv::new(Grammar::of(language)))?)
    }

    fn match_at(&self, matcher: &RuleCore, root: &Root, node: Node<'_>) -> Option<Match<'_>> {
        let matched = matcher.match_node(root.adopt(node))?;
        let variables = matched.get_env();
        let (mut captures, mut spans) = (BTreeMap::new(), BTreeMap::new());
        for variable in variables.get_matched_variables() {
            if let MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name) = &variable
                && name != RELATED_NODES
                && let Some(text) = variables.get_var_bytes(&variable)
            {
                captures.insert(name.clone(), String::from_utf8_lossy(text).into_owned());
                let node = variables.get_match(name);
                spans.extend(node.map(|node| (name.clone(), node.range())));
            }
        }
        Some(Match {
            id: &self.id,
            bytes: node.byte_range(),
            line: tree::line(node),
            last_line: node.end_position().row as u32 + 1,
            metadata: &self.metadata,
            captures,
            spans,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::app::Item;
    use crate::analysis::lints::{self, Form, Meaning};
    use crate::lang::api::suite::TestRule;

    #[test]
    fn every_built_in_rule_agrees_with_its_examples() {
        for language in Language::all() {
            for file in RuleFile::ALL {
                let rules = file.of(language);
                let place = format!("{file:?} for .{}", language.extension());
                let checked = rules.check_with(|model, matches| match file {
                    RuleFile::Lints => !lints::confirm(model, matches).is_empty(),
                    _ => !matches.is_empty(),
                });
                checked.unwrap_or_else(|error| panic!("{place}: {error:#}"));
                for (rule, _) in &rules.rules {
                    let id = &rule.id;
                    let is_known = match file {
                        RuleFile::Lints => Meaning::of(id).is_some(),
                        RuleFile::Outline => {
                            id.parse::<Item>().is_ok() || id.parse::<Form>().is_ok()
                        }
                        RuleFile::Tests => id.parse::<TestRule>().is_ok(),
                        RuleFile::Faking => true,
                    };
                    assert!(
                        is_known && !rule.bad.is_empty() && !rule.good.is_empty(),
                        "{place}: {id}"
                    );
                }
            }
        }
    }

    fn python(yaml: &str) -> Rules {
        Rules::new(Language::of("a.py").unwrap(), ast_grep_config::from_str(yaml).unwrap())
    }

    #[test]
    fn a_match_has_its_line_and_its_variables() {
        let rules = python("- {id: evals, keywords: [eval], rule: {pattern: 'eval($CODE, $$$)'}}");
        let model = Analysis::of("a.py", "# eval(a, b)\r\nx = eval(y + 1, {})").model().unwrap();
        let [found] = &rules.find(&model)[..] else { panic!() };
        assert_eq!((found.id, found.line, found.capture("CODE")), ("evals", 2, Some("y + 1")));
        assert!(!rules.may_match("x = 1"));
    }

    #[test]
    fn a_rule_that_disagrees_with_an_example_is_reported() {
        let fault = |rest: &str| {
            let rules = python(&format!("- {{id: r, rule: {{pattern: f()}}, {rest}}}"));
            rules.check().unwrap_err().to_string()
        };
        assert_eq!(fault("bad: [g()]"), "the rule r misses its bad example: g()");
        assert_eq!(fault("good: [f()]"), "the rule r matches its good example: f()");
        assert_eq!(fault("keywords: [g], bad: [f()]"), "the rule r misses its bad example: f()");
        assert_eq!(fault("good: [g(]"), "an example of the rule r does not parse: g(");
    }
}
