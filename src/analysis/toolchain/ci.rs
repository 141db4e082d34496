//! What the project's CI checks: the steps that can run here, and the names of those that cannot.

use std::collections::BTreeSet;

use super::call::Call;
use super::role::{Role, can_check};
use super::{Folder, Kit, Part, Toolchain, unfold};
use crate::analysis::Files;
use crate::analysis::workflow::{self, Workflows};
use crate::sys::{path, text, words};

/// How many commands of CI are read, how many become checks, and how many others are named.
const MAX_STEPS: usize = 1_000;
const MAX_OPTIONAL: usize = 8;
const MAX_NOT_RUN: usize = 20;
/// How many calls are followed for all steps together.
const MAX_CALLS: usize = 10_000;
const MAX_LINE_CHARS: usize = 120;
/// The options that make a runner build or run something else than it does without them.
const SELECTING: [&str; 11] = [
    "--features",
    "--all-features",
    "--no-default-features",
    "--target",
    "--release",
    "--ignored",
    "-tags",
    "-race",
    "-fuzz",
    "--project",
    "--browser",
];
/// With another value of one of these, or none, a runner runs other tests.
const CHOOSING: [&[&str]; 4] = [&["--config", "-c"], &["-m"], &["-k"], &["-run", "--grep"]];
const LEAVING_OUT: [&str; 2] = ["--ignore", "--deselect"];

pub struct Ci {
    pub steps: Vec<Step>,
    /// Lines for what is no command, such as an action that lints.
    opaque: Vec<String>,
}

/// One command of a job.
pub struct Step {
    file: String,
    pub job: usize,
    pub call: Call,
    /// The programs that it comes down to.
    pub programs: Vec<Call>,
}

impl Ci {
    pub fn read(files: &Files) -> Self {
        let Workflows { jobs, unreadable } = Workflows::read(files);
        let opaque = unreadable.iter().map(|file| line(file, "could not be read")).collect();
        let mut ci = Self { steps: Vec::new(), opaque };
        let mut budget = MAX_CALLS;
        for (job, workflow::Job { file, steps }) in jobs.into_iter().enumerate() {
            for step in steps {
                match step {
                    workflow::Step::Action(name) if is_checking_action(&name) => {
                        ci.opaque.push(line(&file, &name));
                    }
                    workflow::Step::Action(_) => {}
                    workflow::Step::Script(script) => {
                        let mut shell = Call {
                            dir: script.dir,
                            is_plain: script.is_binding,
                            ..Call::default()
                        };
                        script.env.iter().for_each(|(name, value)| shell.set(name, value));
                        for call in shell.script(&script.text) {
                            if ci.steps.len() == MAX_STEPS {
                                ci.opaque.push(line(&file, "has more steps than were read"));
                                return ci;
                            }
                            let programs = unfold::programs_within(files, &call, &mut budget);
                            ci.steps.push(Step { file: file.clone(), job, call, programs });
                        }
                    }
                }
            }
        }
        ci
    }

    /// Every program that CI runs in this folder, with the number of its job.
    pub fn programs_in<'a>(&'a self, dir: &'a str) -> impl Iterator<Item = (usize, &'a Call)> {
        (self.steps.iter())
            .flat_map(|step| step.programs.iter().map(|call| (step.job, call)))
            .filter(move |(_, call)| call.dir == dir)
    }

    /// A test script of the project's own that CI runs as it is.
    pub fn test_script<'a>(&self, folder: Folder<'a>) -> Option<Part<'a>> {
        // The scripts of a larger repository test more than this project.
        let mut steps = self.steps.iter().filter(|_| folder.root.is_empty());
        steps.find_map(|Step { file, call, programs, .. }| {
            let script = match &call.words[..] {
                [shell, script] if matches!(shell.as_str(), "sh" | "bash") => script,
                [script] if script.contains('/') => script,
                _ => return None,
            };
            let script = path::resolve(&call.dir, script)?;
            let is_fit = call.is_plain
                && folder.files.contains(&script)
                && words::names_tests(path::name(&script))
                && can_check(programs);
            let top = Folder { dir: folder.root, ..folder };
            is_fit.then(|| Part {
                checks: vec![top.run_in(&call.dir, call.command(""))],
                ..Part::new(top, file, Kit::None)
            })
        })
    }

    /// Adds the lint, type and format steps that the parts can run, and names the other checks.
    pub fn complete(&self, root: Folder<'_>, parts: &[Part<'_>], toolchain: &mut Toolchain) {
        let programs_of = |check: &str| unfold::command(root.files, root.dir, check);
        let mut running: Vec<Call> =
            toolchain.checks.iter().flat_map(|check| programs_of(check)).collect();
        let mut not_run = std::mem::take(&mut toolchain.not_run);
        for step in &self.steps {
            let checking: Vec<&Call> =
                step.programs.iter().filter(|call| Role::of(call).is_check()).collect();
            let is_run = |running: &[Call], call: &Call| {
                running.iter().any(|ours| stands_for(root.files, ours, call))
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
                    || !path::ancestors(&call.dir).any(|dir| dir == root.dir)
                {
                    continue;
                }
                if let Some(lint) = parts.iter().find_map(|part| part.lint(call, self)) {
                    toolchain.add_optional(lint);
                    running.extend(programs.iter().cloned());
                }
            }
            let missed: BTreeSet<&str> = (checking.iter())
                .filter(|call| !is_run(&running, call))
                .map(|call| call.program())
                .collect();
            if !missed.is_empty() {
                let is_partly_run = checking.iter().any(|call| is_run(&running, call));
                not_run.push(step.describe(is_partly_run.then_some(missed)));
            }
        }
        let mut seen = BTreeSet::new();
        not_run.extend(self.opaque.iter().cloned());
        not_run.retain(|line| seen.insert(line.clone()));
        if not_run.len() > MAX_NOT_RUN {
            let rest = not_run.split_off(MAX_NOT_RUN - 1);
            not_run.push(format!("and {} more", rest.len()));
        }
        toolchain.not_run = not_run;
    }
}

impl Step {
    fn describe(&self, only: Option<BTreeSet<&str>>) -> String {
        let mut command = self.call.words.join(" ");
        if !self.call.dir.is_empty() {
            command = format!("cd {} && {command}", self.call.dir);
        }
        if let Some(programs) = only {
            command = format!("{}, of {command}", Vec::from_iter(programs).join(" and "));
        }
        line(&self.file, &command)
    }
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
    let name = |call: &Call| match call.program() {
        "mvnw" => "mvn".to_owned(),
        "gradlew" => "gradle".to_owned(),
        "py.test" => "pytest".to_owned(),
        "gotestsum" => "go".to_owned(),
        program => program.to_owned(),
    };
    if ours.dir != theirs.dir || name(ours) != name(theirs) {
        return false;
    }
    let paths = |call: &Call| -> Vec<String> {
        let named = call.args().into_iter().filter_map(|word| path::resolve(&call.dir, word));
        named.filter(|path| *path != call.dir && files.resolves(path)).collect()
    };
    let chooses_no_less = |flags: &[&str]| {
        let (own, other) = (ours.values(flags), theirs.values(flags));
        own == other || (own.is_empty() && other.iter().all(|value| value.starts_with("not ")))
    };
    let selects_the_same = || {
        let (own, other) = (paths(ours), paths(theirs));
        let is_within = |path: &String| path::ancestors(path).any(|up| own.iter().any(|p| p == up));
        SELECTING.iter().all(|flag| !theirs.has(&[flag]) || ours.has(&[flag]))
            && CHOOSING.into_iter().all(chooses_no_less)
            && ours
                .values(&LEAVING_OUT)
                .iter()
                .all(|left| theirs.values(&LEAVING_OUT).contains(left))
            && (own.is_empty() || (!other.is_empty() && other.iter().all(is_within)))
    };
    ours.words == theirs.words
        || match (Role::of_program(ours), Role::of_program(theirs)) {
            // Cargo, Go, Maven and Gradle build what they test.
            (Role::Test, Role::Test | Role::Build) => selects_the_same(),
            (Role::Unknown, Role::Unknown) => {
                ours.program().ends_with(".py") && Role::of(theirs) == Role::Test
            }
            _ => false,
        }
}
