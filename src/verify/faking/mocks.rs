//! A test that replaces the very code that it, or the change, is about.

use std::collections::HashSet;

use anyhow::Result;

use super::MAX_PER_FILE;
use super::edit::Edit;
use super::test_files::TestFiles;
use crate::analysis::syntax::suite::{Role, Suite, Unit};
use crate::lang::Language;
use crate::sys::path;
use crate::sys::pattern::{Pattern, pattern};
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

/// Each is compared with every test of its file, so their number is limited.
const MAX_MOCKS: usize = 200;

pub fn examine(edits: &[Edit], tests: &TestFiles<'_>, judgement: &mut Judgement) -> Result<()> {
    let changed: HashSet<&str> = edits.iter().flat_map(changed_functions).collect();
    for edit in edits {
        let is_new_test_code = |at: usize| edit.is_test_code(at) && edit.is_new(at..at);
        let mut found = Vec::new();
        let functions = named_by(replaced_function(edit.model.language), &edit.code);
        let functions = functions.chain(shadowed_imports(edit));
        let mut functions =
            Vec::from_iter(functions.filter(|(at, _)| is_new_test_code(*at)).take(MAX_MOCKS));
        functions.retain(|(at, _)| !edit.is_in_string(*at));
        let suite = (!functions.is_empty()).then(|| Suite::of(&edit.model, edit.is_test));
        let suite = suite.unwrap_or_default();
        for (at, name) in functions {
            let is_subject =
                |test: &&Unit| is_about(test, name, changed.contains(name), edit.model.language);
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
        let modules = replaced_module(edit.model.language)
            .into_iter()
            .flat_map(|rule| named_by(rule, &edit.code));
        for (at, name) in
            modules.filter(|(at, name)| is_new_test_code(*at) && is_named_for(edit, name))
        {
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
            judgement.notice(NoticeCode::TestChanged, &edit.path, message);
        }
    }
    Ok(())
}

fn changed_functions(edit: &Edit) -> impl Iterator<Item = &str> {
    let source = edit.functions.iter().filter(|function| !edit.is_test_code(function.bytes.start));
    source.filter(|function| edit.is_new(function.bytes.clone())).map(|function| &*function.name)
}

/// A test that calls what it has replaced sees only the replacement.
fn is_about(test: &Unit, name: &str, is_changed: bool, language: Language) -> bool {
    let call = format!("{name}(");
    let calls_in = |code: &str| {
        code.match_indices(&call)
            .any(|(at, _)| !code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_'))
    };
    let is_asserted = test
        .assertions
        .iter()
        .any(|assertion| calls_in(&assertion.text) && !assertion.text.starts_with("verify"));
    // Mockito names the method that it stubs by calling it.
    let is_called = language != Language::Java && test.calls.iter().any(|called| called == name);
    let is_in_title = squeezed(&test.name).contains(&squeezed(name));
    test.role == Role::Test && (is_asserted || (is_called && (is_changed || is_in_title)))
}

fn is_named_for(edit: &Edit, module: &str) -> bool {
    let subject = |file: &str| {
        let stem = path::name(file).split('.').next().unwrap_or_default();
        let stem = stem.trim_start_matches("test_").trim_end_matches("_test");
        squeezed(stem.trim_end_matches("Tests").trim_end_matches("Test"))
    };
    subject(&edit.model.path) == subject(module) && subject(module) != "index"
}

fn squeezed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Each match of `rule`, with the one group that took part in it.
fn named_by<'c>(rule: &'static Pattern, code: &'c str) -> impl Iterator<Item = (usize, &'c str)> {
    rule.all::<8>(code).filter_map(|(at, groups)| {
        let indent = groups[0].len() - groups[0].trim_start().len();
        Some((at + indent, *groups[1..].iter().find(|group| !group.is_empty())?))
    })
}

fn replaced_function(language: Language) -> &'static Pattern {
    match language {
        Language::Python => pattern!(
            r#"\b(?:patch|setattr)\(\s*f?["'][\w.{}]*\.(\w+)["']"#,
            r#"|\b(?:patch\.object|setattr)\(\s*[\w.]+,\s*["'](\w+)["']"#,
            r"|^[ \t]*[\w.]+\.(\w+) *= *(?:lambda\b|[\w.]*Mock\(|_?(?:fake|stub|mock)\w*$)",
        ),
        Language::JavaScript | Language::TypeScript | Language::Tsx => pattern!(
            r#"\bspyOn\([\w.]+, *["'](\w+)["']\)\s*\.(?:mock(?:Ret|Impl|Res)|and\.(?:return|callFake))"#,
            r#"|\b(?:stub|replace)\([\w.]+, *["'](\w+)["']|\bmock\.method\([\w.]+, *["'](\w+)["'],"#,
            r"|^[ \t]*[\w.]+\.(\w+) *= *(?:(?:async )?(?:function\b|\([^()\n]*\) *=>|\w+ *=>)|(?:jest|vi|mock)\.fn\(|sinon\.)",
        ),
        Language::Go => pattern!(
            r"^[ \t]*(?:\w+\.)?(\w+) = func\(|\b(?:ApplyFunc\w*|monkey\.Patch)\((?:\w+\.)?(\w+),"
        ),
        Language::Java => pattern!(
            r"\b(?:when|given)\((?:\(\) *-> *)?\w+\.(\w+)\(|\)\s*\.when\(\w+\)\s*\.(\w+)\("
        ),
        _ => pattern!(r"\b(\w+)\.mock_safe\("),
    }
}

fn replaced_module(language: Language) -> Option<&'static Pattern> {
    match language {
        Language::Python => Some(pattern!(
            r#"\bsys\.modules(?:\[["'](?:\w+\.)*(\w+)["']\] *=[^=]|["']?, *\{?["'](?:\w+\.)*(\w+)["'])"#
        )),
        Language::JavaScript | Language::TypeScript | Language::Tsx => Some(pattern!(
            r#"\b(?:(?:jest|vi)\.(?:mock|doMock|unstable_mockModule)|mock\.module)\(\s*["']((?:\.|[@~]/)[^"'\n]+)["']"#
        )),
        Language::Java => Some(pattern!(
            r"\bmock(?:Static|Construction)?\((\w+)\.class\)|@Mock\s+(?:private )?(\w+) "
        )),
        _ => None,
    }
}

/// Functions that the test code defines under a name that it imports, or that its package has.
fn shadowed_imports(edit: &Edit) -> impl Iterator<Item = (usize, &str)> {
    let imports = pattern!(
        r"^[ \t]*from \S+ import (?:\([^)]*\)|[^\n]*)|^import (?:static [^\n]*|[^;'\x22]*from ['\x22])|^[ \t]*(?:const|let|var) [^=]*= *require\(|^[ \t]*use [^;]*;"
    );
    let imported = [&edit.code, &edit.before].into_iter().flat_map(|code| imports.matches(code));
    let mut taken: HashSet<&str> =
        imported.flat_map(|(_, line)| crate::sys::words::of(line)).collect();
    let in_source =
        edit.functions.iter().filter(|function| !edit.is_test_code(function.bytes.start));
    taken.extend(in_source.map(|function| &*function.name));
    if edit.model.language == Language::Go {
        // A package's own functions need no import, so those that the file already called stand in.
        let calls = pattern!(r"[^.\w](\w+)\(").all(&edit.before).map(|(_, [_, name])| name);
        taken.extend(calls);
        for (_, [_, local]) in pattern!(r"\b(\w+) :?= func\(").all(&edit.before) {
            taken.remove(local);
        }
    }
    let definition = pattern!(
        r"^[ \t]*(?:def (\w+)\((?:[^sc]|s[^e]|c[^l])|(?:async )?function (\w+)\(|fn (\w+)\((?:[^&s]|s[^e])|(?:private )?static \w+ (\w+)\(",
        r"|(?:const |let |var )?(\w+) *:?= *(?:lambda\b|func\(|function\b|\||\([^()\n]*\) *=>|[\w.]*Mock\(|(?:jest|vi)\.fn\())",
    );
    named_by(definition, &edit.code).filter(move |(_, name)| taken.contains(name))
}
