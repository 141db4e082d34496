//! Rust keeps tests in the file that they test, so "old code, new tests" takes a splice.

use std::collections::BTreeMap;
use std::ops::Range;

use super::MAX_DEPTH;
use super::test_cases::rust_items;
use crate::lang::Language;
use crate::lang::api::tree::text;

/// `base` with its `#[cfg(test)]` and `#[test]` items replaced by those of `changed`, or `None` when they do
/// not differ. Tests inside a module that `base` lacks have nowhere to go, and are left out.
pub fn with_tests_of(base: &str, changed: &str) -> Option<String> {
    let (old, new) = (Module::all_in(base)?, Module::all_in(changed)?);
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
    /// By their path in the file. Twins under different `cfg`s are told apart by their attributes.
    fn all_in(source: &str) -> Option<BTreeMap<String, Self>> {
        let tree = Language::Rust.parse(source)?;
        let mut modules = BTreeMap::new();
        let mut pending = vec![(String::new(), tree.root_node(), source.len(), 0)];
        while let Some((path, scope, end, depth)) = pending.pop() {
            let mut tests = Vec::new();
            let items = rust_items(scope).into_iter();
            for (attributes, item) in items {
                let start = attributes.first().unwrap_or(&item).start_byte();
                let is_for_tests = |attribute: &str| {
                    is_cfg_test(attribute)
                        || attribute == "#[test]"
                        || attribute.ends_with("::test]")
                };
                if (attributes.iter()).any(|attribute| is_for_tests(text(*attribute, source))) {
                    tests.push(start..item.end_byte());
                } else if let Some(body) = item.child_by_field_name("body")
                    && item.kind() == "mod_item"
                    && depth < MAX_DEPTH
                {
                    let name = text(item.child_by_field_name("name")?, source);
                    let attributes = source.get(start..item.start_byte())?.trim();
                    let inner = format!("{path}::{name}{attributes}");
                    pending.push((inner, body, body.end_byte() - 1, depth + 1));
                }
            }
            modules.insert(path, Self { tests, end });
        }
        Some(modules)
    }

    fn tests_in<'s>(&self, source: &'s str) -> Vec<&'s str> {
        let spans = self.tests.iter().cloned();
        spans.filter_map(|span| source.get(span)).collect()
    }
}

fn is_cfg_test(attribute: &str) -> bool {
    let compact: String = attribute.split_whitespace().collect();
    let all_of = compact.strip_prefix("#[cfg(all(").and_then(|rest| rest.strip_suffix("))]"));
    compact == "#[cfg(test)]"
        || all_of.is_some_and(|terms| terms.split(',').any(|part| part == "test"))
}

#[cfg(test)]
mod tests {
    use super::*;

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
