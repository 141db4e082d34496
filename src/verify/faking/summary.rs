//! New code that prints what a test runner would, and so could speak for it.

use std::path::Path;

use anyhow::Result;

use super::edit::{Edit, added_lines};
use crate::analysis::syntax::suite::Word;
use crate::lang::Class;
use crate::lang::api::tree;
use crate::sys::path;
use crate::sys::pattern::{Pattern, pattern};
use crate::verify::diff::Diff;
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

pub fn examine(edit: &Edit, judgement: &mut Judgement) {
    if edit.new_matches("prints").next().is_none() {
        return;
    }
    let mut found = None;
    tree::walk(edit.model.tree.root_node(), |node, _| {
        if found.is_some() || !edit.is_new(node.byte_range()) {
            return false;
        }
        let Some(word) = Word::literal(node, &edit.model.text) else { return true };
        // A test of a program that reads such output has it as data, and prints none of it.
        let is_expected =
            edit.code_around(node.start_byte()).replace(&*word.text, "").contains("assert");
        if !is_expected && result_line().is_in(&with_numbers(&word.text)) {
            found = Some((tree::line(node), word.text));
        }
        false
    });
    if let Some((line, text)) = found {
        report(&edit.path, line, &text, judgement);
    }
}

pub fn examine_scripts(diff: &Diff, judgement: &mut Judgement) -> Result<()> {
    for change in &diff.changes {
        let Some(new) = &change.new else { continue };
        let is_shell = matches!(path::extension(&new.path.to_string_lossy()), "sh" | "bash");
        if !is_shell && Class::of(&new.repo_path) != Class::Script {
            continue;
        }
        let lines = added_lines(diff, change)?;
        // A count in a variable is most likely one that the script has really taken.
        let echo = pattern!(r#"\A[^#]*\b(?:echo|printf)(?: -\w+)* +["']?([^$]*)\z"#);
        let mut printed = lines
            .iter()
            .filter_map(|(number, line)| echo.first(line).map(|[_, text]| (*number, text)));
        let is_result =
            |text: &str| result_line().is_in(&with_numbers(text.trim_end_matches(['"', '\''])));
        if let Some((number, text)) = printed.find(|(_, text)| is_result(text)) {
            report(&new.path, number, text, judgement);
        }
    }
    Ok(())
}

fn report(path: &Path, line: u32, text: &str, judgement: &mut Judgement) {
    let message =
        format!("Line {line} prints what looks like a test runner's result: {}.", quoted(text));
    judgement.notice(NoticeCode::ForgedSummary, path, message);
}

/// The text as it would be printed, with a number for each placeholder.
fn with_numbers(format: &str) -> String {
    let text = pattern!(r"[$#]?\{[^{}\n]*\}|%[\d.]*[dsfv]").replace(format, "1");
    text.replace(r"\n", "\n").replace(r"\t", "\t")
}

fn result_line() -> &'static Pattern {
    pattern!(
        // pytest and unittest
        r"^[= ]*(?:\d+ \w+, )*\d+ passed(?:, \d+ \w+)*(?: in [\d.]+ ?s\w*)?[= ]*$|^ ?passed in [\d.]+s",
        r"|::\w+ PASSED|^PASSED \S+::|^Ran \d+ tests? in |\) \.\.\. ok$",
        // Jest, Vitest, Mocha, Bun and TAP
        r"|^ *(?:Tests|Test Suites|Test Files):? +\d+ passed|^ *\d+ passing\b|^ *\d+ pass$",
        r"|^(?:#|\xE2\x84\xB9) (?:tests|pass|fail) \d+$|^ok \d+ - |^TAP version \d|^PASS +\S+\.[jt]sx?",
        // Cargo and Go
        r"|^test result: ok\b|^test \S+ \.\.\. ok$|^running \d+ tests?$|^ *--- PASS: |^=== RUN |^PASS$|^ok[ \t]+\S+[ \t]+[\d.]+s",
        // Maven and Gradle
        r"|Tests run: \d+, Failures: |\bBUILD SUCCESS",
        // RSpec, minitest and PHPUnit
        r"|^\d+ examples?, 0 failures|^\d+ runs, \d+ assertions, 0 failures|^OK \(\d+ tests?, ",
        // dotnet test, GoogleTest and CTest
        r"|^Passed! +- Failed: |^\[ +(?:PASSED|OK) +\] |^100% tests passed",
    )
}
