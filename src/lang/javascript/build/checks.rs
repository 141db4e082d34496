//! The scripts, or else the runner, that check a package.

use std::path::Path;

use super::installer::Installer;
use super::package::Package;
use super::{MANIFEST, imports};
use crate::lang::api::build::{Call, Ci, Expander, Folder, Part, Role, can_check};
use crate::lang::api::layout::Layout;
use crate::lang::javascript::JavaScript;
use crate::lang::{Class, Language};
use crate::sys::path;
use crate::sys::pattern::pattern;
use crate::sys::text::shell_word;

const TESTS: [&str; 8] =
    ["test", "test:unit", "test-unit", "test:ci", "test:run", "test:node", "test:mocha", "unit"];
/// The scripts that serve as checks in a package without tests.
const STATIC_CHECKS: [&str; 4] = ["typecheck", "type-check", "lint", "build"];
/// How many test files are opened to see what they import.
const SAMPLE: usize = 40;

pub fn detect<'a>(folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>> {
    let package = Package::read(folder.files, folder.dir)?;
    let installer = Installer::of(folder, &package);
    let scripts = Scripts { folder, package: &package, installer };
    let mut part =
        Part::new(folder, MANIFEST).linted_by(move |call, _| installer.lint(folder, call));
    match scripts.test(ci) {
        Some(test) => {
            part.checks.extend(scripts.sibling_build());
            if let Some((build, is_needed)) = scripts.build(&test, ci) {
                part.optional.extend((!is_needed).then(|| folder.run(&build)));
                part.checks.push(folder.run(build));
            }
            part.checks.push(folder.run(test));
        }
        None if installer.has_tests_above(folder) => return None,
        None => {
            let fit = STATIC_CHECKS.into_iter().filter_map(|script| scripts.fit(script));
            part.checks.extend(fit.map(|command| folder.run(command)));
            part.has_tests = false;
        }
    }
    if package.needs_install() || installer.folder.dir != folder.dir {
        part.setup.push(installer.command());
    }
    (!part.checks.is_empty()).then_some(part)
}

struct Scripts<'a> {
    folder: Folder<'a>,
    package: &'a Package,
    installer: Installer<'a>,
}

impl Scripts<'_> {
    fn programs(&self, command: &str) -> Vec<Call> {
        Expander::new(self.folder.files).command(self.folder.dir, command)
    }

    fn command(&self, script: &str) -> Option<String> {
        self.package.scripts.get(script)?;
        Some(match (self.installer.program, script) {
            ("npm", "test") => "npm test".to_owned(),
            (program, script) => format!("{program} run {}", shell_word(script)),
        })
    }

    /// The command for a script, if it can be a check.
    fn fit(&self, script: &str) -> Option<String> {
        self.command(script).filter(|command| can_check(&self.programs(command)))
    }

    /// A test script that can be a check; else the runner inside one; else the package's runner.
    fn test(&self, ci: &Ci) -> Option<String> {
        let is_runner = |call: &Call| Role::of_program(call) == Role::Test;
        let in_ci = (ci.programs_in(self.folder.dir).filter(|(_, call)| is_runner(call)))
            .map(|(_, call)| call.label.as_str());
        let names: Vec<&str> = TESTS.into_iter().chain(in_ci).collect();
        let fit: Vec<String> = names.iter().filter_map(|script| self.fit(script)).collect();
        let runs_tests =
            |command: &&String| self.programs(command).iter().any(|c| Role::of(c) == Role::Test);
        let inner_runner = || {
            let commands = names.iter().filter_map(|script| self.command(script));
            commands.flat_map(|command| self.programs(&command)).find_map(|mut call| {
                call.words.retain(|word| !word.starts_with("--watch") && word != "watch");
                let is_fit = call.is_plain && call.dir == self.folder.dir && is_runner(&call);
                is_fit.then(|| self.installer.launch(self.folder, &call)).flatten()
            })
        };
        (fit.iter().find(runs_tests).cloned())
            .or_else(inner_runner)
            .or_else(|| self.unscripted_runner())
            .or_else(|| fit.into_iter().next())
    }

    fn unscripted_runner(&self) -> Option<String> {
        let tests = self.test_files();
        let imports = |module: &str| tests.iter().any(|(_, text)| text.contains(module));
        let declares = |name: &str| self.package.dependencies().any(|known| known == name);
        let words: &[&str] = match () {
            () if tests.is_empty() || self.installer.has_tests_above(self.folder) => return None,
            () if imports("bun:test") => &["bun", "test"],
            () if declares("vitest") => &["vitest", "run"],
            () if declares("jest") => &["jest"],
            () if imports("node:test") => &["node", "--test"],
            () => return None,
        };
        self.installer.launch(self.folder, &Call::default().with_words(words.iter().copied()))
    }

    /// Some of the package's own test files, with their text.
    fn test_files(&self) -> Vec<(&str, String)> {
        let Folder { files, dir, .. } = self.folder;
        let is_ours = |file: &&str| {
            let mut between = path::ancestors(file).take_while(|up| *up != dir);
            between.all(|up| !files.contains(&path::join(up, MANIFEST)))
        };
        let is_script =
            |file: &&str| Language::of(file).is_some_and(|own| own.name() == JavaScript.name());
        (files.under(dir).filter(is_script))
            .filter(|file| Class::of(Path::new(file)) == Class::Test)
            .filter(is_ours)
            .take(SAMPLE)
            .filter_map(|file| Some((file, files.text(file)?)))
            .collect()
    }

    /// The build that comes before the tests, and whether they need it or CI merely runs it.
    fn build(&self, test: &str, ci: &Ci) -> Option<(String, bool)> {
        let build = self.fit("build")?;
        let (building, testing) = (self.programs(&build), self.programs(test));
        // No test imports a site's build, which often downloads fonts.
        let is_site = building.iter().any(|call| call.program() == "next");
        if is_site || testing.iter().any(|call| call.label == "build") {
            return None;
        }
        let in_ci = ci.steps.iter().enumerate().any(|(at, step)| {
            let mut later = ci.steps[at..].iter().take_while(|later| later.job == step.job);
            let is_ours = |call: &Call| building.iter().any(|ours| ours.dir == call.dir);
            step.programs.iter().any(|call| call.label == "build" && is_ours(call))
                && later.any(|later| later.programs.iter().any(|c| Role::of(c) == Role::Test))
        });
        let tests = self.test_files();
        let is_needed = tests.iter().any(|(file, text)| self.imports_build(file, text, in_ci))
            || (in_ci && tests.is_empty());
        (is_needed || in_ci).then_some((build, is_needed))
    }

    /// An import of the package as a whole may be an alias for its source, so it counts only
    /// `with_entry`.
    fn imports_build(&self, test: &str, text: &str, with_entry: bool) -> bool {
        let quoted = pattern!(r#"(?:from|require\(|import\() *['"]([^'"\n]+)['"]"#);
        quoted.all(text).any(|(_, [_, import])| {
            if !import.starts_with('.') {
                return with_entry && self.package.name.as_deref() == Some(import);
            }
            let Some(target) = path::resolve(path::parent(test), import) else {
                return false;
            };
            let top = path::below(self.folder.dir, &target).and_then(|rest| rest.split('/').next());
            let is_output = |top: &str| imports::may_be_built(top) && !self.folder.has_folder(top);
            top.is_some_and(is_output) || (with_entry && target == self.folder.dir)
        })
    }

    /// Builds the members that this one depends on, if any of them has to be built.
    fn sibling_build(&self) -> Option<String> {
        let top = self.installer.folder;
        let members = Package::members(top.files, top.dir);
        let built: Vec<String> = (members.iter().filter(|_| top.dir != self.folder.dir))
            .filter_map(|member| Package::read(top.files, member))
            .filter(|member| member.scripts.contains_key("build"))
            .filter_map(|member| member.name)
            .filter(|name| self.package.dependencies().any(|wanted| wanted == name))
            .collect();
        if built.is_empty() {
            return None;
        }
        let each = |form: &dyn Fn(&str) -> String| {
            Vec::from_iter(built.iter().map(|name| form(&shell_word(name)))).join(" && ")
        };
        let command = match self.installer.program {
            "pnpm" => {
                format!("pnpm --filter {}^... run build", shell_word(self.package.name.as_ref()?))
            }
            "npm" => each(&|name| format!("npm run build --workspace {name}")),
            "yarn" => each(&|name| format!("yarn workspace {name} run build")),
            program => each(&|name| format!("{program} run --filter {name} build")),
        };
        Some(top.run(command))
    }
}
