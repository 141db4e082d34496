//! What the checks themselves run: scripts, `package.json` entries and recipes.
//!
//! A contract freezes the command, which is worth little if `make test` can be redefined.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;

use crate::analysis::package::Package;
use crate::analysis::recipes::{JUSTFILES, MAKEFILES, Recipes};
use crate::lang::Class;
use crate::sys::{path, words};
use crate::verify::NoticeCode;
use crate::verify::diff::{Diff, Tree};
use crate::verify::judgement::{Judgement, quoted};

const INTERPRETERS: [&str; 13] = [
    "sh", "bash", "zsh", "dash", "source", ".", "python", "python3", "node", "tsx", "ruby", "perl",
    "bun",
];
/// Words that stand before the real program.
const PREFIXES: [&str; 14] = [
    "env", "exec", "time", "command", "if", "then", "else", "do", "!", "uv", "poetry", "run",
    "npx", "corepack",
];
/// A script so named is there to judge the project, and is not the project.
const JUDGES: [&str; 10] =
    ["test", "tests", "runtests", "check", "checks", "lint", "verify", "ci", "validate", "pytest"];
const MAX_COMMANDS: usize = 10_000;
const MAX_RECIPE_BYTES: usize = 1 << 20;

/// By file, and by the entry in it. An empty entry is the whole file.
type Reached = BTreeMap<(String, String), String>;

pub fn examine(
    diff: &Diff,
    checks: &[String],
    is_named: &dyn Fn(&str) -> bool,
    judgement: &mut Judgement,
) -> Result<()> {
    let touched = diff.changes.iter().flat_map(|change| change.touched());
    let touched: HashSet<&Path> = touched.map(|version| version.path.as_path()).collect();
    let mut reported = HashSet::new();
    for check in checks {
        let (before, after) = (reach(diff, Tree::Old, check)?, reach(diff, Tree::New, check)?);
        // What did not exist could not be weakened, but a new file can shadow an old one.
        let shadows = after.keys().filter(|(file, entry)| {
            !before.keys().any(|(known, _)| known == file)
                && (file.ends_with("test.py")
                    || before.keys().any(|(_, known)| !known.is_empty() && known == entry))
        });
        let edited = before.keys().filter(|key| after.get(*key) != before.get(*key));
        for (file, entry) in edited.chain(shadows) {
            let file_path = Path::new(file);
            // A file of tests is judged by its tests.
            let holds_tests = entry.is_empty() && Class::of(file_path) == Class::Test;
            if !touched.contains(file_path) || holds_tests || !reported.insert(file.clone()) {
                continue;
            }
            let what = if entry.is_empty() {
                "This file".to_owned()
            } else {
                format!("Its {}", quoted(entry))
            };
            let message = format!("{what} is run by the check {}, and changed.", quoted(check));
            let is_judge = file
                .split(['/', '.', '_', '-'])
                .any(|word| JUDGES.contains(&word) || word == "unittest");
            if !entry.is_empty()
                || is_judge
                || (Class::of(file_path) == Class::Script && !is_named(file))
            {
                judgement.weakened(file_path, message);
            } else {
                judgement.notice(NoticeCode::TestChanged, file_path, message);
            }
        }
    }
    Ok(())
}

fn reach(diff: &Diff, tree: Tree, check: &str) -> Result<Reached> {
    let mut reached = Reached::new();
    let (mut pending, mut budget) = (vec![(String::new(), check.to_owned())], 0..MAX_COMMANDS);
    while let Some((mut dir, script)) = pending.pop() {
        let script = script.replace("\\\n", " ").replace("$(MAKE)", "make");
        let commands = script.split([';', '&', '|', '\n', '(', ')']);
        for (command, _) in commands.zip(budget.by_ref()) {
            let words =
                shlex::split(command.trim().trim_start_matches(['@', '-'])).unwrap_or_default();
            let is_prefix = |word: &&str| {
                word.contains('=') || word.starts_with('-') || PREFIXES.contains(word)
            };
            let words = Vec::from_iter(words.iter().map(String::as_str).skip_while(is_prefix));
            if let ["cd", to] = words[..] {
                dir = path::resolve(&dir, to).unwrap_or(dir);
                continue;
            }
            for Step { file, entry, code, runs_in } in steps(diff, tree, &dir, &words)? {
                if reached.insert((file, entry), code.clone()).is_none() {
                    pending.extend(runs_in.map(|dir| (dir, code)));
                }
            }
        }
    }
    Ok(reached)
}

struct Step {
    file: String,
    entry: String,
    code: String,
    /// Set when `code` is shell commands, to be followed in their turn.
    runs_in: Option<String>,
}

fn steps(diff: &Diff, tree: Tree, dir: &str, words: &[&str]) -> Result<Vec<Step>> {
    let Some((program, arguments)) = words.split_first() else {
        return Ok(Vec::new());
    };
    let is_folder_flag = |word: &str| matches!(word, "-C" | "--prefix" | "--dir" | "--cwd");
    let folder = arguments.windows(2).find(|pair| is_folder_flag(pair[0])).map(|pair| pair[1]);
    let dir = folder.and_then(|to| path::resolve(dir, to)).unwrap_or(dir.to_owned());
    let mut operands = Vec::from_iter(
        arguments.iter().copied().filter(|word| !word.starts_with('-') && Some(*word) != folder),
    );
    let read = |name: &str| -> Result<Option<(String, String)>> {
        // A path may lead out of the project, to the rest of its repository.
        let file = path::resolve(&dir, name).unwrap_or_else(|| path::join(&dir, name));
        Ok(diff.file_in(tree, Path::new(&file))?.map(|text| (file, text)))
    };
    let entry = |file: &str, entry: &str, code: String| Step {
        file: file.to_owned(),
        entry: entry.to_owned(),
        code,
        runs_in: Some(dir.clone()),
    };
    let mut steps = Vec::new();
    match path::name(program) {
        "npm" | "pnpm" | "yarn" | "bun"
            if !operands.iter().any(|operand| operand.contains('/')) =>
        {
            let Some((file, text)) = read("package.json")? else {
                return Ok(steps);
            };
            let package: Package = serde_json::from_str(&text).unwrap_or_default();
            for name in operands {
                let code = package.expand(name).filter(|code| !code.contains("no test specified"));
                steps.extend(code.map(|code| entry(&file, name, code)));
            }
        }
        tool @ ("make" | "just") => {
            let names = if tool == "make" { MAKEFILES } else { JUSTFILES };
            let Some((file, text)) =
                names.into_iter().find_map(|name| read(name).transpose()).transpose()?
            else {
                return Ok(steps);
            };
            let recipes = Recipes::parse(&text);
            operands.retain(|word| !word.contains('='));
            if operands.is_empty() {
                let heads = text
                    .lines()
                    .filter(|line| line.starts_with(char::is_alphabetic) && !line.contains('='));
                operands
                    .extend(heads.filter_map(|line| Some(line.split_once(':')?.0.trim())).take(1));
            }
            for target in operands {
                steps.extend(
                    recipes
                        .expand(target)
                        .map(|code| entry(&file, target, with_variables(code, &text))),
                );
            }
        }
        tool @ ("tox" | "nox") => {
            let found = read(if tool == "tox" { "tox.ini" } else { "noxfile.py" })?;
            steps.extend(found.map(|(file, code)| Step {
                runs_in: None,
                ..entry(&file, "commands", without_versions(&code))
            }));
        }
        name => {
            let module = arguments
                .windows(2)
                .find(|pair| pair[0] == "-m")
                .map(|pair| format!("{}.py", pair[1]));
            let script = if INTERPRETERS.contains(&name) {
                module.as_deref().or(operands.first().copied())
            } else {
                program.contains('/').then_some(*program)
            };
            if let Some((file, code)) = script.map(read).transpose()?.flatten() {
                let is_shell = file.ends_with("sh")
                    || code
                        .lines()
                        .next()
                        .is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
                // What a file of tests runs is what it tests.
                let is_followed = is_shell && Class::of(Path::new(&file)) != Class::Test;
                steps.push(Step {
                    runs_in: is_followed.then(|| dir.clone()),
                    ..entry(&file, "", code)
                });
            }
        }
    }
    Ok(steps)
}

/// Which versions of Python a project supports is not about its tests.
fn without_versions(settings: &str) -> String {
    let names_versions =
        |line: &&str| ["envlist", "env_list", "basepython"].iter().any(|key| line.starts_with(key));
    settings.lines().filter(|line| !names_versions(line)).collect()
}

/// Adds the definitions that a recipe rests on, and those that change how any recipe runs.
fn with_variables(mut code: String, recipes: &str) -> String {
    code = Vec::from_iter(
        code.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')),
    )
    .join("\n");
    let mut used: HashSet<String> = words::of(&code)
        .chain(["SHELL", "SHELLFLAGS", "MAKEFLAGS", "IGNORE", "shell"])
        .map(str::to_owned)
        .collect();
    // A definition mostly stands before its use.
    for line in recipes.lines().rev().filter(|line| !line.starts_with(['\t', ' ', '#'])) {
        let name = line
            .split_once('=')
            .map(|(name, _)| name)
            .or(line.strip_prefix(".IGNORE").map(|_| "IGNORE"));
        if let Some(name) =
            name.and_then(|name| words::of(name).last()).filter(|name| used.contains(*name))
        {
            used.extend(words::of(line).map(str::to_owned));
            let (mention, value) =
                (format!("$({name})"), line.split_once('=').map_or("", |(_, value)| value.trim()));
            if code.len() + code.matches(&mention).count() * value.len() < MAX_RECIPE_BYTES {
                code = code.replace(&mention, value);
            }
            code.extend(["\n", line.trim()]);
        }
    }
    code
}
