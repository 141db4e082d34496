//! What the project's CI checks: the steps that can run here, and the names of those that cannot.

use std::collections::BTreeSet;

use super::Toolchain;
use crate::analysis::Files;
use crate::analysis::workflow::{self, Workflows};
use crate::lang::Language;
use crate::lang::api::build::{
    Call, Ci, Expander, Folder, Part, Programs, Role, Step, all_tools, can_check,
};
use crate::sys::{path, text, words};

/// How many commands of CI are read, how many become checks, and how many others are named.
const MAX_STEPS: usize = 1_000;
const MAX_OPTIONAL: usize = 8;
const MAX_NOT_RUN: usize = 20;
/// How many calls are followed for all steps together.
const MAX_CALLS: usize = 10_000;
const MAX_LINE_CHARS: usize = 120;

pub fn read(files: &Files) -> Ci {
    let Workflows { jobs, unreadable } = Workflows::read(files);
    let opaque = unreadable.iter().map(|file| line(file, "could not be read")).collect();
    let mut ci = Ci { steps: Vec::new(), opaque };
    let mut expander = Expander { budget: MAX_CALLS, ..Expander::new(files) };
    for (job, workflow::Job { file, steps }) in jobs.into_iter().enumerate() {
        for step in steps {
            match step {
                workflow::Step::Action(name) if is_checking_action(&name) => {
                    ci.opaque.push(line(&file, &name));
                }
                workflow::Step::Action(_) => {}
                workflow::Step::Script(script) => {
                    let mut shell =
                        Call { dir: script.dir, is_plain: script.is_binding, ..Call::default() };
                    script.env.iter().for_each(|(name, value)| shell.set(name, value));
                    for call in shell.script(&script.text) {
                        if ci.steps.len() == MAX_STEPS {
                            ci.opaque.push(line(&file, "has more steps than were read"));
                            return ci;
                        }
                        let programs = expander.programs(&call);
                        ci.steps.push(Step { file: file.clone(), job, call, programs });
                    }
                }
            }
        }
    }
    ci
}

/// A test script of the project's own that CI runs as it is.
pub fn test_script<'a>(ci: &Ci, root: Folder<'a>) -> Option<Part<'a>> {
    // The scripts of a larger repository test more than this project.
    let mut steps = ci.steps.iter().filter(|_| root.dir.is_empty());
    steps.find_map(|Step { file, call, programs, .. }| {
        let script = match &call.words[..] {
            [shell, script] if matches!(shell.as_str(), "sh" | "bash") => script,
            [script] if script.contains('/') => script,
            _ => return None,
        };
        let script = path::resolve(&call.dir, script)?;
        let is_fit = call.is_plain
            && root.files.contains(&script)
            && words::names_tests(path::name(&script))
            && can_check(programs);
        is_fit.then(|| Part {
            checks: vec![root.at(&call.dir).run(call.command(""))],
            ..Part::new(root, file)
        })
    })
}

/// Adds the lint, type and format steps that the parts can run, and names the other checks.
pub fn complete(ci: &Ci, files: &Files, root: &str, parts: &[Part<'_>], toolchain: &mut Toolchain) {
    let programs_of = |check: &str| Expander::new(files).command(root, check);
    let mut running: Vec<Call> =
        toolchain.checks.iter().flat_map(|check| programs_of(check)).collect();
    let mut not_run = std::mem::take(&mut toolchain.not_run);
    for step in &ci.steps {
        let checking: Vec<&Call> =
            step.programs.iter().filter(|call| Role::of(call).is_check()).collect();
        let is_run = |running: &[Call], call: &Call| {
            running.iter().any(|ours| stands_for(files, ours, call))
        };
        // A step is taken as it is written if it can be, and else program by program.
        let whole = (&step.call, &step.programs[..]);
        let each = checking.iter().map(|call| (*call, std::slice::from_ref(*call)));
        for (call, programs) in [whole].into_iter().chain(each) {
            let is_new = |call: &Call| Role::of(call) == Role::Lint && !is_run(&running, call);
            let only_lints = can_check(programs)
                && (programs.iter().map(Role::of))
                    .all(|role| !matches!(role, Role::Test | Role::OtherCheck));
            if !only_lints
                || !programs.iter().any(is_new)
                || toolchain.optional.len() >= MAX_OPTIONAL
                || !path::ancestors(&call.dir).any(|dir| dir == root)
            {
                continue;
            }
            if let Some(lint) = parts.iter().find_map(|part| (part.lint)(call, ci)) {
                toolchain.add_optional(lint);
                running.extend(programs.iter().cloned());
            }
        }
        let missed = checking.iter().filter(|call| !is_run(&running, call));
        let missed: BTreeSet<&str> = missed.map(|call| call.program()).collect();
        if !missed.is_empty() {
            let is_partly_run = checking.iter().any(|call| is_run(&running, call));
            not_run.push(describe(step, is_partly_run.then_some(missed)));
        }
    }
    let mut seen = BTreeSet::new();
    not_run.extend(ci.opaque.iter().cloned());
    not_run.retain(|line| seen.insert(line.clone()));
    if not_run.len() > MAX_NOT_RUN {
        let rest = not_run.split_off(MAX_NOT_RUN - 1);
        not_run.push(format!("and {} more", rest.len()));
    }
    toolchain.not_run = not_run;
}

/// The line for a step, or `only` for these of its programs.
fn describe(step: &Step, only: Option<BTreeSet<&str>>) -> String {
    let mut command = step.call.words.join(" ");
    if !step.call.dir.is_empty() {
        command = format!("cd {} && {command}", step.call.dir);
    }
    if let Some(programs) = only {
        command = format!("{}, of {command}", Vec::from_iter(programs).join(" and "));
    }
    line(&step.file, &command)
}

fn line(file: &str, what: &str) -> String {
    text::one_line(&format!("{file}: {}", text::clip(what, MAX_LINE_CHARS)))
}

fn is_checking_action(name: &str) -> bool {
    let is_linter = ["pre-commit/action", "lint", "typos", "codeql-action/analyze"];
    let is_other_step = ["/init", "/autobuild", "setup", "install", "matcher", "compare"];
    (is_linter.iter().any(|part| name.contains(part))
        || !matches!(Role::of_name(name), Role::Unknown | Role::Build))
        && !is_other_step.iter().any(|part| name.contains(part))
}

/// Whether running `ours` tells what CI's running `theirs` would.
fn stands_for(files: &Files, ours: &Call, theirs: &Call) -> bool {
    let name = |call: &Call| {
        let mut aliases = all_tools().flat_map(|tools| tools.programs.aliases);
        let alias = aliases.find(|(alias, _)| *alias == call.program());
        alias.map_or(call.program(), |(_, program)| program).to_owned()
    };
    if ours.dir != theirs.dir || name(ours) != name(theirs) {
        return false;
    }
    let paths = |call: &Call| -> Vec<String> {
        let named = call.args().into_iter().filter_map(|word| path::resolve(&call.dir, word));
        named.filter(|path| *path != call.dir && files.resolves(path)).collect()
    };
    let chooses_no_less = |flags: &&str| {
        let (own, other) = (ours.values(flags), theirs.values(flags));
        own == other || (own.is_empty() && other.iter().all(|value| value.starts_with("not ")))
    };
    let selects_the_same = |programs: &Programs| {
        let (own, other) = (paths(ours), paths(theirs));
        let is_within = |path: &String| path::ancestors(path).any(|up| own.iter().any(|p| p == up));
        let excluded = theirs.values(programs.excluding);
        programs.widening.split_whitespace().all(|flag| !theirs.has(flag) || ours.has(flag))
            && programs.choosing.iter().all(chooses_no_less)
            && ours.values(programs.excluding).iter().all(|left| excluded.contains(left))
            && (own.is_empty() || (!other.is_empty() && other.iter().all(is_within)))
    };
    ours.words == theirs.words
        || match (Role::of_program(ours), Role::of_program(theirs)) {
            // A program that both builds and tests builds what it tests.
            (Role::Test, Role::Test | Role::Build) => Role::in_language(ours)
                .is_none_or(|(_, language)| selects_the_same(&language.tools().programs)),
            (Role::Unknown, Role::Unknown) => {
                Language::of(ours.program()).is_some() && Role::of(theirs) == Role::Test
            }
            _ => false,
        }
}
