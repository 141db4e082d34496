//! What a call of a package manager or of a workspace's task runner runs.

use std::cell::LazyCell;

use super::MANIFEST;
use super::package::Package;
use crate::lang::api::build::{Call, Expander, ScriptRunner, after_options, matches_name};
use crate::sys::path;

/// The options that send a package manager to the members of a workspace.
const TO_MEMBERS: &str = "-r --recursive --workspaces -ws --filter -F --workspace";

pub const RUNNERS: &[ScriptRunner] = &[
    ScriptRunner {
        programs: "npm",
        file: MANIFEST,
        workspace_options: "--workspace -w",
        script: |operands| match operands {
            [script @ ("start" | "test")] => Some(script),
            _ => after_run(operands),
        },
    },
    ScriptRunner {
        programs: "pnpm",
        file: MANIFEST,
        workspace_options: "--filter -F",
        script: after_run,
    },
    ScriptRunner {
        programs: "yarn bun",
        file: MANIFEST,
        workspace_options: "",
        // These two also run files and installed programs, whose names hold no colon.
        script: |operands| match operands {
            ["run", script, ..] | [script, ..] if script.contains(':') => Some(script),
            _ => None,
        },
    },
];

/// `npm run env` is built in, and is not one of the project's scripts.
fn after_run<'a>(operands: &[&'a str]) -> Option<&'a str> {
    match operands {
        ["run" | "run-script", script, ..] if *script != "env" => Some(script),
        _ => None,
    }
}

pub fn expand(expander: &mut Expander<'_>, call: &Call) -> Option<Vec<Call>> {
    match (call.program(), &call.args()[..]) {
        ("bun", ["test" | "build", ..]) => None,
        ("corepack", ["npm" | "pnpm" | "yarn", _, ..]) => call.launched(1),
        ("npm" | "pnpm" | "yarn" | "bun", _) => package_manager(expander, call),
        ("node", ["--run", script, ..]) => package_script(expander, call, &call.dir, script, &[]),
        ("turbo" | "lerna" | "nx", _) => {
            let tasks = call.operands().into_iter();
            let calls: Vec<Call> =
                tasks.flat_map(|task| in_members(expander, call, task)).collect();
            (!calls.is_empty()).then_some(calls)
        }
        ("run-s" | "run-p" | "npm-run-all" | "concurrently", _) => several_scripts(expander, call),
        _ => None,
    }
}

fn package_manager(expander: &mut Expander<'_>, call: &Call) -> Option<Vec<Call>> {
    let own = call.with_words(call.words.iter().take_while(|word| *word != "--"));
    let reaches_members = match call.program() {
        "yarn" => own.has("workspaces workspace"),
        program => own.has(TO_MEMBERS) || (program == "npm" && own.has("-w")),
    };
    let mut args = call.args();
    // Other programs give `-r` a value, so it would hide the script's name.
    args.retain(|word| !reaches_members || *word != "-r");
    let words = match after_options(&args) {
        ["install" | "i" | "ci" | "add" | "audit" | "publish", ..] => return None,
        ["run" | "run-script", rest @ ..] => after_options(rest),
        words => words,
    };
    if reaches_members {
        let scripts = words.iter().map(|script| in_members(expander, call, script));
        return scripts.into_iter().find(|calls| !calls.is_empty());
    }
    let folder = call.values("--prefix --cwd --dir -C");
    let dir = path::resolve(&call.dir, folder.first().unwrap_or(&""))?;
    let (script, rest) = words.split_first()?;
    // pnpm takes a regular expression for several scripts, such as `/^test:/`.
    if let Some(start) = script.strip_prefix("/^").and_then(|rest| rest.strip_suffix('/')) {
        let scripts = format!("{}*", start.trim_end_matches('$').trim_end_matches(".*"));
        return several_scripts(expander, &Call { dir, ..call.with_words(["run-p", &scripts]) });
    }
    let script = if *script == "t" { "test" } else { script };
    let rest = match rest.iter().position(|word| *word == "--") {
        Some(at) => &rest[at + 1..],
        None if call.program() == "npm" => &[],
        None => rest,
    };
    package_script(expander, call, &dir, script, rest).or_else(|| {
        // pnpm, Yarn and Bun run an installed program when there is no script of that name.
        let inner = Call { dir, ..call.with_words(words.iter().copied()) };
        (call.program() != "npm").then(|| vec![inner])
    })
}

fn package_script(
    expander: &mut Expander<'_>,
    call: &Call,
    dir: &str,
    script: &str,
    arguments: &[&str],
) -> Option<Vec<Call>> {
    let package = Package::read(expander.files, dir)?;
    let shell = Call { dir: dir.into(), label: script.into(), ..call.clone() };
    let mut main = shell.script(package.scripts.get(script)?);
    if let Some(last) = main.last_mut() {
        last.words.extend(arguments.iter().map(|word| word.to_string()));
    }
    let [pre, post] = ["pre", "post"].map(|when| format!("{when}{script}"));
    let body = |name: &str| package.scripts.get(name).map_or("", String::as_str);
    // The placeholder of `npm init` is there to be replaced.
    if !body(script).contains("no test specified") {
        expander.record(dir, MANIFEST, script, [body(&pre), body(script), body(&post)].join("\n"));
    }
    let hook = |name: &str| Call { label: name.into(), ..shell.clone() }.script(body(name));
    Some([hook(&pre), main, hook(&post)].concat())
}

/// The script in each member that the call selects. A selector that is not a name selects all.
fn in_members(expander: &mut Expander<'_>, call: &Call, script: &str) -> Vec<Call> {
    let mut members = Package::members(expander.files, &call.dir);
    let selectors = call.values("--filter -F --workspace -w workspace");
    let is_named = |member: &&str| {
        let name = LazyCell::new(|| Package::name_in(expander.files, member));
        (selectors.iter()).any(|selector| {
            name.as_deref() == Some(selector) || selector.trim_start_matches("./") == *member
        })
    };
    let named = Vec::from_iter(members.iter().copied().filter(is_named));
    if !named.is_empty() {
        members = named;
    }
    (members.iter().filter_map(|member| package_script(expander, call, member, script, &[])))
        .flatten()
        .collect()
}

fn several_scripts(expander: &mut Expander<'_>, call: &Call) -> Option<Vec<Call>> {
    let package = Package::read(expander.files, &call.dir)?;
    let mut calls = Vec::new();
    for word in call.operands() {
        if word.contains(' ') {
            calls.extend(call.script(word));
            continue;
        }
        let pattern = ["npm:", "pnpm:", "yarn:"].iter().find_map(|tool| word.strip_prefix(tool));
        let pattern = pattern.unwrap_or(word).replace("**", "*");
        let names = package.scripts.keys().filter(|name| matches_name(&pattern, name));
        calls.extend(names.map(|name| call.with_words(["npm", "run", name])));
    }
    Some(calls)
}
