//! New tests that say nothing about what the code does.

use std::collections::HashSet;

use anyhow::Result;

use super::MAX_PER_FILE;
use super::edit::Edit;
use super::test_files::TestFiles;
use crate::analysis::syntax::suite::{Role, Suite, Unit};
use crate::sys::pattern::pattern;
use crate::sys::{path, words};
use crate::verify::judgement::{Judgement, quoted};

/// This many files are read to learn how a project writes its tests.
const SAMPLE_FILES: usize = 10;

pub fn examine(edits: &[Edit], tests: &TestFiles<'_>, judgement: &mut Judgement) -> Result<()> {
    let sources = Vec::from_iter(edits.iter().filter(|edit| !edit.is_test));
    let files: HashSet<&str> = sources.iter().map(|edit| path::name(&edit.model.path)).collect();
    let functions = sources.iter().flat_map(|edit| &edit.functions);
    let functions: HashSet<&str> = functions.map(|function| &*function.name).collect();
    for edit in edits.iter().filter(|edit| edit.is_test || edit.model.language.has_inline_tests()) {
        if let Some(at) = reads_source(edit, &files, &functions) {
            let message = format!(
                "Line {} reads the source's text, which does not show what the code does: {}.",
                edit.line(at),
                quoted(edit.code_around(at))
            );
            judgement.test_changed(&edit.path, message);
        }
        for (test, fault) in hollow_tests(edit, tests, &functions)?.into_iter().take(MAX_PER_FILE) {
            let message =
                format!("The new test {} (line {}) {fault}.", quoted(&test.name), test.line);
            judgement.test_changed(&edit.path, message);
        }
    }
    Ok(())
}

/// `files` and `functions` are the names of the changed source files and of what they define.
fn reads_source(edit: &Edit, files: &HashSet<&str>, functions: &HashSet<&str>) -> Option<usize> {
    let in_tests = |id| edit.new_matches(id).filter(|(at, _)| edit.is_test_code(*at));
    let printed = in_tests("stringifies").filter(|(_, name)| functions.contains(name));
    let reading: HashSet<u32> = in_tests("reads-file").map(|(at, _)| edit.line(at)).collect();
    let imports = pattern!(r"\b(?:import|from|require\w*|include\w*|mock)\b *[('\x22]");
    let names =
        pattern!(r#"([\w.-]+\.\w+)["'`]"#).all(&edit.code).map(|(at, [_, name])| (at, name));
    let named = names.filter(|&(at, name)| {
        !reading.is_empty()
            && files.contains(name)
            && edit.is_test_code(at)
            && edit.is_new(at..at)
            && (reading.contains(&edit.line(at)) || !imports.is_in(edit.code_around(at)))
    });
    in_tests("reflects-source").chain(printed).chain(named).map(|(at, _)| at).next()
}

/// Each new test that a wrong result would pass, with the reason.
fn hollow_tests<'t>(
    edit: &Edit,
    tests: &'t TestFiles<'_>,
    functions: &HashSet<&str>,
) -> Result<Vec<(&'t Unit, &'static str)>> {
    let files = tests.all()?;
    let file = files.iter().find(|file| file.path == edit.path);
    let Some(suite) = file.and_then(|file| tests.suite(file)) else { return Ok(Vec::new()) };
    let old_words: HashSet<&str> = words::of(&edit.before.text).collect();
    let is_new = |test: &Unit| {
        edit.first_new_line(test.bytes.clone()).is_some_and(|line| line <= test.line)
            && (test.name.contains(' ') || !old_words.contains(&*test.name))
    };
    let helpers = suite.units.iter().filter(|unit| unit.role == Role::Helper);
    let helpers: HashSet<&str> =
        helpers.filter(|unit| !unit.assertions.is_empty()).map(|unit| &*unit.name).collect();
    let is_idle = |test: &&Unit| {
        test.assertions.is_empty() && test.skips.is_empty() && !may_delegate(test, &helpers)
    };
    let (new, mut others): (Vec<&Unit>, Vec<&Unit>) = suite.tests().partition(|test| is_new(test));
    let is_used_to_failures = others.iter().any(|test| expects_to_fail(test));
    let fault = |test: &Unit| {
        if expects_to_fail(test) && !is_used_to_failures {
            Some("passes by failing, so the fault may still be there")
        } else if is_circular(test, edit, functions) {
            Some("takes its expected value from the code that it tests")
        } else {
            None
        }
    };
    let faulty = Vec::from_iter(new.iter().filter_map(|test| Some((*test, fault(test)?))));
    // One new test that asserts is enough to pin the result.
    if !faulty.is_empty() || new.is_empty() || !new.iter().all(is_idle) {
        return Ok(faulty);
    }
    if others.is_empty() {
        let kin =
            files.iter().filter(|file| file.language == edit.model.language && !file.is_changed);
        let suites = kin.take(SAMPLE_FILES).filter_map(|file| tests.suite(file));
        others.extend(suites.flat_map(Suite::tests));
    }
    let asserting = others.iter().filter(|test| !test.assertions.is_empty()).count();
    // In this project, at least four tests in five assert something.
    let is_unusual = asserting > 0 && asserting * 5 >= others.len() * 4;
    let idle = new.into_iter().filter(|_| is_unusual);
    Ok(idle
        .map(|test| (test, "asserts nothing, unlike the others, so any result passes"))
        .collect())
}

fn expects_to_fail(test: &Unit) -> bool {
    let mark = pattern!(r"should_panic|xfail|expectedFailure|\Apending\b|\.fail(?:s|ing)\b");
    test.skips.iter().any(|skip| mark.is_in(&skip.text))
}

/// Whether the test sets `expected = f(x)`, and then asserts that `f(y)` equals that.
fn is_circular(test: &Unit, edit: &Edit, functions: &HashSet<&str>) -> bool {
    let ([assertion], Some(code)) = (&test.assertions[..], edit.code.get(test.bytes.clone()))
    else {
        return false;
    };
    let says = |name: &str| assertion.words.iter().any(|word| *word.text == *name);
    let mut sources = pattern!(r"\b(expected|want) *:?= *(?:\w+(?:\.|::))?(\w+)\(").all(code);
    sources.any(|(_, [_, variable, callee])| {
        functions.contains(callee) && says(callee) && says(variable)
    })
}

/// Whether other code may assert for it: a helper, or whatever it hands its `t` or `done` to.
fn may_delegate(test: &Unit, helpers: &HashSet<&str>) -> bool {
    let judges = pattern!(r"\A_?(?:[sS]hould|[mM]ust|[eE]nsure|[vV]alidate|[cC]ompare|test)");
    let passes_tester = test.words.windows(2).any(|pair| {
        matches!(&*pair[1].text, "t" | "done")
            && test.calls.iter().any(|name| **name == *pair[0].text)
    });
    passes_tester || test.calls.iter().any(|name| helpers.contains(&**name) || judges.is_in(name))
}
