//! Where tests stand in the file that they test, "old code, new tests" takes a splice.

use std::collections::BTreeMap;
use std::ops::Range;

use super::declared::marked_children;
use crate::analysis::Model;
use crate::analysis::syntax::MAX_DEPTH;
use crate::lang::api::suite::{Item, Kind};
use crate::lang::api::tree::text;

/// `base` with its test code replaced by that of `changed`, or `None` when they do not differ.
/// Tests inside a module that `base` lacks have nowhere to go, and are left out.
pub fn with_tests_of(base: &Model, changed: &Model) -> Option<String> {
    let (old, new) = (Module::all_in(base), Module::all_in(changed));
    let (base, changed) = (&base.text, &changed.text);
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for (path, module) in &old {
        let (before, after) =
            (module.tests_in(base), new.get(path).map(|other| other.tests_in(changed)));
        let after = after.unwrap_or_default();
        if before == after {
            continue;
        }
        // The new tests take the place of the first old ones, or else end the module.
        let mut insert = after.join("\n\n");
        if module.tests.is_empty() {
            edits.push((module.end..module.end, format!("\n{insert}\n")));
        }
        for span in &module.tests {
            edits.push((span.clone(), std::mem::take(&mut insert)));
        }
    }
    if edits.is_empty() {
        return None;
    }
    edits.sort_by_key(|(span, _)| span.start);
    let (mut spliced, mut copied) = (String::new(), 0);
    for (span, insert) in edits {
        spliced.extend([base.get(copied..span.start)?, &insert]);
        copied = span.end;
    }
    Some(spliced + base.get(copied..)?)
}

/// The file or an inline module.
struct Module {
    /// Its test items, attributes included.
    tests: Vec<Range<usize>>,
    /// Where another item can be added.
    end: usize,
}

impl Module {
    /// The modules by their path. Two of one name are told apart by their attributes.
    fn all_in(model: &Model) -> BTreeMap<String, Self> {
        let mut modules = BTreeMap::new();
        let mut pending = vec![(String::new(), model.tree.root_node(), model.text.len(), 0)];
        while let Some((path, scope, end, depth)) = pending.pop() {
            let mut tests = Vec::new();
            for (marks, node) in marked_children(model.language, scope) {
                let start = marks.first().unwrap_or(&node).start_byte();
                if model.is_inline_test(start) {
                    tests.push(start..node.end_byte());
                } else if let Some(Item { kind: Kind::Group, name, body: Some(body), .. }) =
                    model.language.test_item(node, &marks, &model.text)
                    && depth < MAX_DEPTH
                {
                    let marks = model.text.get(start..node.start_byte()).unwrap_or_default();
                    let inner = format!("{path}::{}{}", text(name, &model.text), marks.trim());
                    pending.push((inner, body, body.end_byte() - 1, depth + 1));
                }
            }
            modules.insert(path, Self { tests, end });
        }
        modules
    }

    fn tests_in<'s>(&self, source: &'s str) -> Vec<&'s str> {
        let spans = self.tests.iter().cloned();
        spans.filter_map(|span| source.get(span)).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::analysis::Analysis;

    fn with_tests_of(base: &str, changed: &str) -> Option<String> {
        let [base, changed] =
            [base, changed].map(|text| Analysis::of("a.rs", text).model().unwrap());
        super::with_tests_of(&base, &changed)
    }

    #[test]
    fn old_code_gets_the_new_tests() {
        let base = "fn f() { 1 }\n#[cfg(test)]\nmod tests { fn a() {} }\nfn g() {}\n";
        let changed = "fn f() { 2 }\n#[cfg(test)]\nmod tests { fn b() { \"}\"; } }\n";
        assert_eq!(
            with_tests_of(base, changed).unwrap(),
            "fn f() { 1 }\n#[cfg(test)]\nmod tests { fn b() { \"}\"; } }\nfn g() {}\n"
        );
    }

    #[test]
    fn first_tests_go_into_the_module_that_holds_them() {
        let changed =
            "mod a { fn f() { 2 } #[cfg(all(test, unix))] mod t {} }\n#[cfg(test)] mod t;";
        assert_eq!(
            with_tests_of("mod a { fn f() { 1 } }", changed).unwrap(),
            "mod a { fn f() { 1 } \n#[cfg(all(test, unix))] mod t {}\n}\n#[cfg(test)] mod t;\n"
        );
    }

    #[test]
    fn a_change_to_code_alone_gives_nothing() {
        let base = "#[cfg(not(test))] mod real { fn f() { 1 } }\n#[cfg(test)] mod tests {}";
        assert_eq!(with_tests_of(base, &base.replace('1', "2")), None);
    }
}
