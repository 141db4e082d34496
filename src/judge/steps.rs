//! What else a check runs besides its tests.
//!
//! A failed test ends `a && b` and a recipe, and gives the whole command one exit status. So beside
//! an old failure, a step that is broken anew would look just the same.

use std::sync::LazyLock;

use regex::Regex;

use crate::scan::package::Package;
use crate::scan::recipes::{JUSTFILES, MAKEFILES, Recipes};
use crate::scan::{Files, path};

const MAX_DEPTH: usize = 5;
/// These say nothing about the code.
const HOUSEKEEPING: [&str; 21] = [
    ".", ":", "[", "cd", "cp", "done", "echo", "else", "exit", "export", "fi", "if", "mkdir", "mv",
    "printf", "rm", "set", "source", "then", "true", "unset",
];

static RUNS_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:^|[\s/])(?:py\.?test|unittest|jest|vitest|_?mocha|ctest|nextest|runtests\S*|tape?|--test|(?:go|cargo|bun|manage\.py) test|mvnw?|gradlew?)(?:\s|$)",
    )
});
/// Each of these gives up at the first test or package that fails.
static STOPS_EARLY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\s--?(?:bail|failfast)\b|mocha.*\s-b\b|^(?:npx )?(?:run-[sp]|npm-run-all|turbo|lerna)\s|^pnpm .*(?:-r|--recursive)\s|^yarn workspaces",
    )
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// A step of `check` whose result is lost when one of its tests fails.
pub fn hidden_by_a_failure(check: &str, files: &Files) -> Option<String> {
    // After `;`, the last command gives the status, and so a new failure there is seen.
    let last = check
        .rsplit([';', '\n'])
        .next()
        .filter(|last| last.contains("&&") || !check.contains("&&"));
    let mut steps = Vec::new();
    flatten(last.unwrap_or(check), String::new(), files, MAX_DEPTH, &mut steps);
    let goes_on = |step: &String| step.contains("--no-bail") || step.contains("--continue");
    if let Some(step) = steps.iter().find(|step| STOPS_EARLY.is_match(step) && !goes_on(step)) {
        return Some(format!("the rest of {step}"));
    }
    let tests = steps.iter().position(|step| RUNS_TESTS.is_match(step)).unwrap_or(0);
    // With `-k`, make also goes on after a step that comes before the tests.
    let earlier = steps[..tests].first().filter(|_| check.contains("make -k"));
    steps.get(tests + 1).or(earlier).cloned()
}

/// Adds the commands of a script in their order, with scripts and recipes replaced by theirs.
fn flatten(script: &str, mut dir: String, files: &Files, depth: usize, steps: &mut Vec<String>) {
    let script = script.replace("\\\n", " ").replace("$(MAKE)", "make").replace("&&", "\n");
    for step in script.split(['\n', ';']) {
        let step = step.trim().trim_start_matches(['@', '-', '(']);
        let words = step.split_whitespace().skip_while(|word| word.contains('='));
        let words = Vec::from_iter(words);
        match words[..] {
            ["cd", to] => dir = path::resolve(&dir, to).unwrap_or(dir),
            [] => {}
            [program, ..] if HOUSEKEEPING.contains(&program) || program.starts_with('#') => {}
            _ => match body_of(&words, &dir, files).filter(|_| depth > 0 && steps.len() < 1000) {
                Some(body) => flatten(&body, dir.clone(), files, depth - 1, steps),
                None => steps.push(words.join(" ")),
            },
        }
    }
}

fn body_of(words: &[&str], dir: &str, files: &Files) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    let mut operands = arguments.iter().filter(|word| !word.starts_with('-') && **word != "run");
    match *program {
        "bun" if arguments.first() == Some(&"test") => None,
        _ if STOPS_EARLY.is_match(&words.join(" ")) => None,
        "npm" | "pnpm" | "yarn" | "bun" => {
            let (package, name) = (Package::read(files, dir)?, operands.next()?);
            package.scripts.get(*name)?;
            let bodies =
                ["pre", "", "post"].map(|hook| package.scripts.get(&format!("{hook}{name}")));
            Some(Vec::from_iter(bodies.into_iter().flatten().map(String::as_str)).join("\n"))
        }
        "make" | "just" => {
            let names = if *program == "make" { MAKEFILES } else { JUSTFILES };
            let recipes = Recipes::read(files, dir, &names)?;
            let bodies = operands.filter_map(|target| recipes.expand(target));
            Some(Vec::from_iter(bodies).join("\n")).filter(|body| !body.is_empty())
        }
        _ => {
            let script = if matches!(*program, "sh" | "bash") { operands.next()? } else { program };
            let text = files.text(&path::resolve(dir, script)?)?;
            let is_shell = script.ends_with(".sh") || text.lines().next()?.ends_with("sh");
            // Only a known runner shows which of its lines are the tests.
            (is_shell && RUNS_TESTS.is_match(&text)).then_some(text)
        }
    }
}
