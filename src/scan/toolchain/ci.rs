//! What the CI configuration adds. It is written for another machine, so little of it carries over.

use super::{Folder, Toolchain, can_check};
use crate::scan::{Files, path};
use crate::sys::text::shell_word;

const ELSEWHERE: [&str; 3] = [".gitlab-ci.yml", ".circleci/config.yml", ".travis.yml"];

/// A test script of the project's own that CI runs as it is.
pub fn detect(folder: Folder<'_>) -> Option<Toolchain> {
    let files = folder.files;
    // The scripts of a larger repository test more than this project.
    configurations(files).filter(|_| folder.root.is_empty()).find_map(|(source, text)| {
        let check = steps(&text).find_map(|words| {
            let (shell, script) = match words[..] {
                [shell @ ("sh" | "bash"), script] => (format!("{shell} "), script),
                [script] if script.contains('/') => (String::new(), script),
                _ => return None,
            };
            let body = files.text(&path::resolve("", script)?)?;
            (path::name(script).contains("test") && can_check(&body))
                .then(|| shell + &shell_word(script))
        })?;
        Some(Toolchain { setup: Vec::new(), checks: vec![check], source: Some(source.to_owned()) })
    })
}

/// Whether the tests of a JavaScript package are run on what its `build` script makes.
pub fn builds_before_tests(files: &Files) -> bool {
    configurations(files).any(|(_, text)| {
        let scripts = steps(&text).filter_map(|words| match words[..] {
            ["npm" | "pnpm" | "yarn" | "bun", "run", script] => Some(script),
            ["npm" | "pnpm" | "yarn", script] => Some(script),
            _ => None,
        });
        (scripts.skip_while(|script| *script != "build")).any(|script| script.starts_with("test"))
    })
}

fn configurations(files: &Files) -> impl Iterator<Item = (&str, String)> {
    (files.under(".github/workflows").chain(ELSEWHERE))
        .filter_map(|file| Some((file, files.text(file)?)))
}

/// The words of each line, after any YAML that introduces a command.
fn steps(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines().map(|line| {
        (line.split_whitespace())
            .skip_while(|word| matches!(*word, "-" | "run:" | "script:" | "command:"))
            .collect()
    })
}
