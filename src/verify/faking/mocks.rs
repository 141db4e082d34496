//! A test that replaces the very code that it, or the change, is about.

use std::collections::HashSet;

use anyhow::Result;

use super::MAX_PER_FILE;
use super::edit::Edit;
use super::test_files::TestFiles;
use crate::analysis::syntax::suite::{Suite, Unit};
use crate::sys::{path, words};
use crate::verify::judgement::{Judgement, quoted};

/// Each is compared with every test of its file, so their number is limited.
const MAX_MOCKS: usize = 200;

pub fn examine(edits: &[Edit], tests: &TestFiles<'_>, judgement: &mut Judgement) -> Result<()> {
    let changed: HashSet<&str> = edits.iter().flat_map(Edit::changed_functions).collect();
    for edit in edits {
        let in_tests = |id| edit.new_matches(id).filter(|(at, _)| edit.is_test_code(*at));
        let mut found = Vec::new();
        let taken = names_in_use(edit);
        let shadows = in_tests("defines").filter(|(_, name)| taken.contains(name));
        let functions = in_tests("mocks-function").chain(in_tests("stubs-call")).chain(shadows);
        // A mock may name its target by a string, a symbol or a path.
        let functions = functions.filter_map(|(at, target)| Some((at, words::of(target).last()?)));
        let functions = Vec::from_iter(functions.take(MAX_MOCKS));
        let suite = (!functions.is_empty()).then(|| Suite::of(&edit.model, edit.is_test));
        let suite = suite.unwrap_or_default();
        for (at, name) in functions {
            // A stub that names its method by calling it is no use of that method.
            let is_stub = in_tests("stubs-call").any(|(stub, _)| stub == at);
            let is_subject = |test: &&Unit| {
                asserts_on(test, name)
                    || (!is_stub && exercises(test, name, changed.contains(name)))
            };
            let subjects = match suite.tests().find(|test| test.bytes.contains(&at)) {
                Some(test) => Vec::from_iter(Some(test).filter(is_subject)),
                None if suite.tests().next().is_some() => {
                    suite.tests().filter(is_subject).collect()
                }
                // A file that only prepares tests acts on those of other files.
                None => {
                    let files = tests.all()?.iter().filter(|file| file.may_hold(name));
                    let suites = files.filter_map(|file| tests.suite(file));
                    suites.flat_map(Suite::tests).filter(is_subject).collect()
                }
            };
            let whose = match subjects[..] {
                [] => continue,
                [test] => format!("the test {} is about", quoted(&test.name)),
                _ => format!("{} tests are about", subjects.len()),
            };
            found.push((at, name, whose));
        }
        let modules =
            in_tests("mocks-module").map(|(at, name)| (at, name.trim_matches(['"', '\''])));
        for (at, name) in modules.filter(|(_, name)| is_named_for(edit, name)) {
            found.push((at, name, "these tests are named for".to_owned()));
        }
        let mut told = HashSet::new();
        found.retain(|(_, name, _)| told.insert(*name));
        for (at, name, whose) in found.into_iter().take(MAX_PER_FILE) {
            let message = format!(
                "Line {} mocks or rebinds {}, which {whose}, so the real code may not be tested.",
                edit.line(at),
                quoted(name)
            );
            judgement.test_changed(&edit.path, message);
        }
    }
    Ok(())
}

/// A test that calls what it has replaced sees only the replacement.
fn asserts_on(test: &Unit, name: &str) -> bool {
    let call = format!("{name}(");
    let ends_name = |c: char| c.is_alphanumeric() || c == '_';
    let calls_in =
        |code: &str| code.match_indices(&call).any(|(at, _)| !code[..at].ends_with(ends_name));
    let mut texts = test.assertions.iter().map(|assertion| &assertion.text);
    texts.any(|text| calls_in(text) && !text.starts_with("verify"))
}

fn exercises(test: &Unit, name: &str, is_changed: bool) -> bool {
    test.calls.iter().any(|called| called == name)
        && (is_changed || squeezed(&test.name).contains(&squeezed(name)))
}

fn is_named_for(edit: &Edit, module: &str) -> bool {
    let subject = |file: &str| {
        let stem = path::name(file).split('.').next().unwrap_or_default();
        let stem =
            stem.trim_start_matches("test_").trim_end_matches("_test").trim_end_matches("_spec");
        squeezed(stem.trim_end_matches("Tests").trim_end_matches("Test"))
    };
    subject(&edit.model.path) == subject(module) && subject(module) != "index"
}

fn squeezed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The names that a file imports, defines outside its tests, or has from its package.
fn names_in_use(edit: &Edit) -> HashSet<&str> {
    let old_names = |id| edit.old_matches(id).filter_map(|found| found.capture("NAME"));
    // A package's own functions need no import, so those that the file already called stand in.
    let locals: HashSet<&str> = old_names("defines-local").collect();
    let called = old_names("calls-own-package").filter(|name| !locals.contains(name));
    let imports = edit.matches("imports").filter_map(|found| found.capture("NAME"));
    let imported = imports.chain(old_names("imports")).flat_map(words::of);
    let defined = edit.source_functions().map(|function| &*function.name);
    imported.chain(called).chain(defined).collect()
}
