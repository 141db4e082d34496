//! Follows a command through package scripts, targets, tox and shell scripts to the programs that
//! it runs.

use std::collections::HashSet;

use super::call::{Call, is_unknown};
use super::python::Tox;
use crate::analysis::Files;
use crate::analysis::package::Package;
use crate::analysis::recipes::{JUSTFILES, MAKEFILES, Recipes};
use crate::sys::path;

/// How many calls are followed for one command.
const MAX_CALLS: usize = 2_000;
/// A longer call is not followed, since a script that calls itself can add words without end.
const MAX_WORDS: usize = 64;
/// The options of launchers that take a value.
const WITH_VALUE: &str = "--group --only-group --extra --with --python -p --package --project \
    --directory --from --source --rcfile --include --omit --reporter -r -W -X --filter -F --cwd \
    --prefix --dir -C --workspace --concurrency --data-file";

/// The programs that a command runs in `dir`.
pub fn command(files: &Files, dir: &str, text: &str) -> Vec<Call> {
    let shell = Call { dir: dir.into(), is_plain: true, ..Call::default() };
    shell.script(text).iter().flat_map(|call| programs(files, call)).collect()
}

/// The programs that a call runs, in order and without their launchers.
pub fn programs(files: &Files, call: &Call) -> Vec<Call> {
    let mut budget = MAX_CALLS;
    programs_within(files, call, &mut budget)
}

/// Like [`programs`], but each call spends one of `budget`. Calls past that are not followed.
pub fn programs_within(files: &Files, call: &Call, budget: &mut usize) -> Vec<Call> {
    let (mut pending, mut found, mut seen) = (vec![call.clone()], Vec::new(), HashSet::new());
    while let Some(call) = pending.pop() {
        if call.words.is_empty() || !seen.insert((call.dir.clone(), call.words.clone())) {
            continue;
        }
        if *budget == 0 || call.words.len() > MAX_WORDS {
            found.push(Call { is_plain: false, ..call });
            continue;
        }
        match inside(files, &call) {
            Some(calls) => {
                *budget = budget.saturating_sub(calls.len().max(1));
                let keeps_going = call.keeps_going
                    || call.has(&["--no-bail", "--continue", "--continue-on-error"])
                    || (call.program() == "make" && call.has(&["-k", "--keep-going"]));
                pending.extend(calls.into_iter().rev().map(|call| Call { keeps_going, ..call }));
            }
            None => found.push(call),
        }
    }
    found
}

/// What a call runs in its turn, or `None` if it is a program in its own right.
fn inside(files: &Files, call: &Call) -> Option<Vec<Call>> {
    let args = call.args();
    let launched = |from: usize| {
        let mut inner = call.with_words(after_options(&args[from..]).iter().copied());
        for (name, value) in args.iter().map_while(|word| word.split_once('=')) {
            inner.set(name, value);
        }
        if let Some(dir) = call.values(&["--directory"]).first() {
            inner.dir = path::resolve(&call.dir, dir)?;
        }
        (!inner.words.is_empty()).then(|| vec![inner])
    };
    match (call.program(), &args[..]) {
        ("npm" | "pnpm" | "yarn" | "bun", ["exec" | "x", ..])
        | ("uv" | "poetry" | "pipenv" | "pipx" | "coverage", ["run", ..]) => launched(1),
        ("pdm", ["run", ..]) => pdm_script(files, call).or_else(|| launched(1)),
        ("bun", ["test" | "build", ..]) => None,
        ("npm" | "pnpm" | "yarn" | "bun", _) => package_manager(files, call),
        ("node", ["--run", script, ..]) => package_script(files, call, &call.dir, script, &[]),
        ("turbo" | "lerna" | "nx", _) => {
            let tasks = args.iter().filter(|word| !word.starts_with('-'));
            let calls: Vec<Call> = tasks.flat_map(|task| in_members(files, call, task)).collect();
            (!calls.is_empty()).then_some(calls)
        }
        ("run-s" | "run-p" | "npm-run-all" | "concurrently", _) => several_scripts(files, call),
        ("make", _) => targets(files, call, &MAKEFILES),
        ("just", _) => targets(files, call, &JUSTFILES),
        ("tox", _) if !call.has(&["--version", "--notest"]) => {
            Tox::read(files, &call.dir)?.calls(call)
        }
        ("sh" | "bash", ["-c", script]) => Some(call.script(script)),
        ("sh" | "bash", _) | ("env" | "cross-env" | "time" | "xvfb-run" | "c8" | "nyc", _) => {
            launched(0)
        }
        ("npx" | "bunx" | "uvx", _) => launched(0),
        (python, _)
            if is_python(python) && !call.has(&["--version"]) && args.first() != Some(&"-c") =>
        {
            launched(0)
        }
        _ => shell_script(files, call),
    }
}

fn is_python(program: &str) -> bool {
    program.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()) == "python"
}

fn after_options<'a, 'w>(mut words: &'a [&'w str]) -> &'a [&'w str] {
    while let [first, rest @ ..] = words {
        words = match rest {
            [_, rest @ ..] if WITH_VALUE.split_whitespace().any(|flag| flag == *first) => rest,
            _ if first.starts_with('-') || first.contains('=') => rest,
            _ => break,
        };
    }
    words
}

/// Whether a call runs a script in the members of a workspace.
fn reaches_members(call: &Call) -> bool {
    const FLAGS: [&str; 7] =
        ["-r", "--recursive", "--workspaces", "-ws", "--filter", "-F", "--workspace"];
    match call.program() {
        "turbo" | "lerna" | "nx" => true,
        "yarn" => call.has(&["workspaces", "workspace"]),
        "npm" => call.has(&FLAGS) || call.has(&["-w"]),
        "pnpm" | "bun" => call.has(&FLAGS),
        _ => false,
    }
}

fn package_manager(files: &Files, call: &Call) -> Option<Vec<Call>> {
    let args = call.args();
    let words = match after_options(&args) {
        ["install" | "i" | "ci" | "add" | "audit" | "publish", ..] => return None,
        ["run" | "run-script", rest @ ..] => after_options(rest),
        words => words,
    };
    if reaches_members(call) {
        let scripts = words.iter().map(|script| in_members(files, call, script));
        return scripts.into_iter().find(|calls| !calls.is_empty());
    }
    let folder = call.values(&["--prefix", "--cwd", "--dir", "-C"]);
    let dir = path::resolve(&call.dir, folder.first().unwrap_or(&""))?;
    let (script, rest) = words.split_first()?;
    // pnpm takes a regular expression for several scripts, such as `/^test:/`.
    if let Some(start) = script.strip_prefix("/^").and_then(|rest| rest.strip_suffix('/')) {
        let scripts = format!("{}*", start.trim_end_matches(".*"));
        return several_scripts(files, &Call { dir, ..call.with_words(["run-p", &scripts]) });
    }
    let script = if *script == "t" { "test" } else { script };
    let rest = match rest.iter().position(|word| *word == "--") {
        Some(at) => &rest[at + 1..],
        None if call.program() == "npm" => &[],
        None => rest,
    };
    package_script(files, call, &dir, script, rest).or_else(|| {
        // pnpm, Yarn and Bun run an installed program when there is no script of that name.
        let inner = Call { dir, ..call.with_words(words.iter().copied()) };
        (call.program() != "npm").then(|| vec![inner])
    })
}

fn package_script(
    files: &Files,
    call: &Call,
    dir: &str,
    script: &str,
    arguments: &[&str],
) -> Option<Vec<Call>> {
    let package = Package::read(files, dir)?;
    let shell = Call { dir: dir.into(), label: script.into(), ..call.clone() };
    let mut own = shell.script(package.scripts.get(script)?);
    if let Some(last) = own.last_mut() {
        last.words.extend(arguments.iter().map(|word| word.to_string()));
    }
    let hook = |when: &str| {
        let label = format!("{when}{script}");
        let body = package.scripts.get(&label).cloned().unwrap_or_default();
        Call { label, ..shell.clone() }.script(&body)
    };
    Some([hook("pre"), own, hook("post")].concat())
}

/// The script in each member that the call selects. A selector that is not a name selects all.
fn in_members(files: &Files, call: &Call, script: &str) -> Vec<Call> {
    let mut members = Package::members(files, &call.dir);
    let selectors = call.values(&["--filter", "-F", "--workspace", "-w", "workspace"]);
    let is_named = |member: &&str| {
        let name = Package::read(files, member).and_then(|package| package.name);
        (selectors.iter()).any(|selector| {
            name.as_deref() == Some(selector) || selector.trim_start_matches("./") == *member
        })
    };
    if !selectors.is_empty() && members.iter().any(is_named) {
        members.retain(is_named);
    }
    (members.iter().filter_map(|member| package_script(files, call, member, script, &[])))
        .flatten()
        .collect()
}

fn several_scripts(files: &Files, call: &Call) -> Option<Vec<Call>> {
    let package = Package::read(files, &call.dir)?;
    let mut calls = Vec::new();
    for word in call.args().into_iter().filter(|word| !word.starts_with('-')) {
        if word.contains(' ') {
            calls.extend(call.script(word));
            continue;
        }
        let pattern = ["npm:", "pnpm:", "yarn:"].iter().find_map(|tool| word.strip_prefix(tool));
        let pattern = pattern.unwrap_or(word);
        let matches = |name: &&String| match pattern.split_once('*') {
            Some((start, _)) => name.starts_with(start),
            None => *name == pattern,
        };
        let names = package.scripts.keys().filter(matches);
        calls.extend(names.map(|name| call.with_words(["npm", "run", name])));
    }
    Some(calls)
}

fn targets(files: &Files, call: &Call, names: &[&str]) -> Option<Vec<Call>> {
    let folder = call.values(&["-C"]).first().copied().unwrap_or_default();
    let shell = Call { dir: path::resolve(&call.dir, folder)?, ..call.clone() };
    let recipes = Recipes::read(files, &shell.dir, names)?;
    let mut calls = Vec::new();
    for target in call.args().into_iter().filter(|word| *word != folder) {
        let Some((prerequisites, lines)) = recipes.recipe(target) else { continue };
        let defined = prerequisites.into_iter().filter(|name| recipes.recipe(name).is_some());
        calls.extend(defined.map(|name| shell.with_words([call.program(), name])));
        // Each line has a shell of its own.
        let shell = Call { label: target.into(), ..shell.clone() };
        calls.extend(lines.iter().flat_map(|line| shell.script(line)));
    }
    (!calls.is_empty()).then_some(calls)
}

fn pdm_script(files: &Files, call: &Call) -> Option<Vec<Call>> {
    let args = call.args();
    let name = *after_options(args.get(1..)?).first()?;
    let manifest: toml::Table =
        files.text(&path::join(&call.dir, "pyproject.toml"))?.parse().ok()?;
    let script = manifest.get("tool")?.get("pdm")?.get("scripts")?.get(name)?;
    let shell = Call { label: name.into(), ..call.clone() };
    if let Some(parts) = script.get("composite").and_then(toml::Value::as_array) {
        let parts = parts.iter().filter_map(toml::Value::as_str);
        return Some(parts.flat_map(|part| shell.script(&format!("pdm run {part}"))).collect());
    }
    let text = script.get("cmd").or(script.get("shell")).unwrap_or(script).as_str()?;
    Some(shell.script(&text.replace("{args}", "")))
}

fn shell_script(files: &Files, call: &Call) -> Option<Vec<Call>> {
    let word = call.words.first().filter(|word| word.contains(['/', '.']) && !is_unknown(word))?;
    if matches!(call.program(), "mvnw" | "gradlew") {
        return None;
    }
    let text = files.text(&path::resolve(&call.dir, word)?)?;
    let first = text.lines().next().unwrap_or_default();
    let is_shell = word.ends_with(".sh") || (first.starts_with("#!") && first.contains("sh"));
    let calls = Call { label: call.program().into(), ..call.clone() }.script(&text);
    (is_shell && !calls.is_empty()).then_some(calls)
}
