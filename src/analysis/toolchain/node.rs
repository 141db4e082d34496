//! npm, pnpm, yarn and bun.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::call::Call;
use super::ci::Ci;
use super::role::{Role, can_check};
use super::{Folder, Kit, Lint, Part, unfold};
use crate::analysis::package::Package;
use crate::lang::{Class, Language};
use crate::sys::path;
use crate::sys::text::shell_word;

const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];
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
    let mut part = Part::new(folder, "package.json", Kit::Node(installer));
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

pub fn lockfile(folder: Folder<'_>) -> Option<String> {
    let installer = Installer::of(folder, &Package::read(folder.files, folder.dir)?);
    let (name, _) = (LOCKFILES.iter())
        .find(|(name, program)| *program == installer.program && installer.folder.has(name))?;
    Some(installer.folder.path(name))
}

struct Scripts<'a> {
    folder: Folder<'a>,
    package: &'a Package,
    installer: Installer<'a>,
}

impl Scripts<'_> {
    fn programs(&self, command: &str) -> Vec<Call> {
        unfold::command(self.folder.files, self.folder.dir, command)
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
            between.all(|up| !files.contains(&path::join(up, "package.json")))
        };
        let is_script = |file: &&str| {
            matches!(
                Language::of(file),
                Some(Language::JavaScript | Language::TypeScript | Language::Tsx)
            )
        };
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
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:from|require\(|import\() *['"]([^'"\n]+)['"]"#)
                .expect("the pattern is valid")
        });
        QUOTED.captures_iter(text).any(|found| {
            if !found[1].starts_with('.') {
                return with_entry && self.package.name.as_deref() == Some(&found[1]);
            }
            let Some(target) = path::resolve(path::parent(test), &found[1]) else {
                return false;
            };
            let top = path::below(self.folder.dir, &target).and_then(|rest| rest.split('/').next());
            let is_output = |top: &str| {
                matches!(top, "dist" | "build" | "lib" | "out" | "esm" | "cjs")
                    && !self.folder.files.is_folder(&self.folder.path(top))
            };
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

#[derive(Clone, Copy)]
pub struct Installer<'a> {
    program: &'static str,
    /// The top of the workspace, where the lockfile is.
    pub folder: Folder<'a>,
    locked: bool,
}

impl<'a> Installer<'a> {
    fn of(folder: Folder<'a>, package: &Package) -> Self {
        let has_lockfile = LOCKFILES.iter().any(|(name, _)| folder.has(name));
        let top = (folder.and_above().skip(1).filter(|_| !has_lockfile))
            .find(|top| Package::members(top.files, top.dir).contains(&folder.dir))
            .unwrap_or(folder);
        let declared = Package::read(top.files, top.dir).and_then(|top| top.package_manager);
        let declared = declared.as_ref().or(package.package_manager.as_ref());
        let declared = (LOCKFILES.into_iter().map(|(_, program)| program))
            .find(|program| declared.is_some_and(|declared| declared.starts_with(program)));
        let locked = LOCKFILES.into_iter().find(|&(lockfile, program)| {
            top.has(lockfile) && declared.is_none_or(|declared| declared == program)
        });
        let by_settings = [("pnpm-workspace.yaml", "pnpm"), ("bunfig.toml", "bun")];
        let by_file = locked.or(by_settings.into_iter().find(|(name, _)| top.has(name)));
        let program = declared.or(by_file.map(|(_, program)| program)).unwrap_or("npm");
        Self { program, folder: top, locked: locked.is_some() }
    }

    /// A workspace often runs the tests of all its packages from the top.
    fn has_tests_above(&self, member: Folder<'_>) -> bool {
        let top = Package::read(self.folder.files, self.folder.dir);
        self.folder.dir != member.dir
            && self.folder.dir.len() >= member.root.len()
            && top.is_some_and(|top| top.scripts.contains_key("test"))
    }

    /// These commands neither change a lockfile nor leave a new one.
    fn command(&self) -> String {
        let arguments = match (self.program, self.locked) {
            ("npm", true) => "ci",
            ("npm", false) => "install --no-package-lock",
            ("yarn", true) if self.folder.has(".yarnrc.yml") => "install --immutable",
            (_, true) => "install --frozen-lockfile",
            ("bun", false) => "install --no-save",
            (_, false) => "install --no-lockfile",
        };
        // pnpm would install the workspace above a package that is not one of its members.
        let workspace = self.folder.and_above().find(|up| up.has("pnpm-workspace.yaml"));
        let is_outside = self.program == "pnpm"
            && workspace.is_some_and(|top| {
                top.dir != self.folder.dir
                    && !Package::members(top.files, top.dir).contains(&self.folder.dir)
            });
        let alone = if is_outside { " --ignore-workspace" } else { "" };
        self.folder.run(format!("{} {arguments}{alone}", self.program))
    }

    /// The command for a program that the package or its workspace declares.
    fn launch(&self, folder: Folder<'_>, call: &Call) -> Option<String> {
        let provider = match call.program() {
            "node" | "bun" => return Some(call.command("")),
            "tsc" => "typescript",
            "biome" => "@biomejs/biome",
            "flow" => "flow-bin",
            program => program,
        };
        let declares = |dir: &str| {
            Package::read(folder.files, dir)
                .is_some_and(|package| package.dependencies().any(|name| name == provider))
        };
        let launcher = match self.program {
            "npm" => "npx --no-install",
            "pnpm" => "pnpm exec",
            "yarn" => "yarn run",
            _ => "bun run",
        };
        let mut call = call.clone();
        *call.words.first_mut()? = call.program().to_owned();
        (declares(folder.dir) || declares(self.folder.dir)).then(|| call.command(launcher))
    }

    pub fn lint(&self, member: Folder<'_>, call: &Call) -> Option<Lint> {
        let folder = [member, self.folder].into_iter().find(|folder| folder.dir == call.dir)?;
        let package = Package::read(folder.files, folder.dir)?;
        let is_manager = LOCKFILES.iter().any(|(_, program)| *program == call.program());
        let command = match &call.args()[..] {
            ["run", script] | [script] if is_manager && package.scripts.contains_key(*script) => {
                call.with_words([self.program, "run", script]).command("")
            }
            _ if call.program() == self.program && !call.has(&["exec", "x", "dlx"]) => {
                call.command("")
            }
            _ if is_manager => return None,
            _ => self.launch(folder, call)?,
        };
        Some(Lint { setup: None, check: folder.run(command) })
    }
}
