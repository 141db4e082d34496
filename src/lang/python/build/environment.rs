//! The virtual environment: which tool makes it, and what goes into it.

use std::collections::BTreeSet;

use super::pyproject::{self, PyProject, lists};
use super::tox::Tox;
use crate::lang::api::build::{Call, Ci, Folder, Lint, Role, is_unknown};
use crate::sys::text::shell_word;
use crate::sys::words::listed;

const TEST_REQUIREMENTS: &str = "requirements-test.txt requirements-tests.txt \
    requirements_test.txt test-requirements.txt test_requirements.txt requirements/test.txt \
    requirements/tests.txt requirements/testing.txt tests/requirements.txt";
const DEV_REQUIREMENTS: &str = "requirements-dev.txt requirements_dev.txt dev-requirements.txt \
    requirements/dev.txt";
/// Packages that CI installs for itself, and that the tests do not need.
const CI_TOOLS: &str = "pip wheel tox nox uv poetry pdm hatch build twine codecov coveralls";
const CREATE: &str = "python3 -m venv .venv && echo '*' > .venv/.gitignore";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manager {
    Uv,
    Poetry,
    Pdm,
    Pip,
    /// The standard library is enough.
    None,
}

/// What to install besides the project and its own dependencies.
#[derive(Default)]
struct Selection {
    groups: BTreeSet<String>,
    extras: BTreeSet<String>,
    /// Lines as in a requirements file.
    requirements: Vec<String>,
}

impl Selection {
    fn of_tox(tox: &Tox, environment: &str) -> Self {
        Self {
            groups: tox.names(environment, "dependencygroups").into_iter().collect(),
            extras: tox.names(environment, "extras").into_iter().collect(),
            requirements: tox.deps(environment),
        }
    }

    fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.extras.is_empty() && self.requirements.is_empty()
    }
}

pub struct Environment<'a> {
    folder: Folder<'a>,
    manifest: PyProject,
    pub tox: Option<Tox>,
    manager: Manager,
    selection: Selection,
}

impl<'a> Environment<'a> {
    pub fn of(folder: Folder<'a>, ci: &Ci) -> Self {
        let manifest = PyProject::read(folder);
        let manager = if folder.nearest("uv.lock").is_some() {
            Manager::Uv
        } else if folder.has("poetry.lock") || manifest.is_poetry {
            Manager::Poetry
        } else if folder.has("pdm.lock") {
            Manager::Pdm
        } else {
            Manager::Pip
        };
        let tox = Tox::read(folder.files, folder.dir);
        let mut environment =
            Self { folder, manifest, tox, manager, selection: Selection::default() };
        environment.selection = environment.for_tests(ci);
        environment
    }

    /// One source is followed where it can be, since two may pin different versions.
    fn for_tests(&self, ci: &Ci) -> Selection {
        let mut selection =
            self.tox.as_ref().map(|tox| Selection::of_tox(tox, "test")).unwrap_or_default();
        // With a lockfile, tox has no say over versions and often names only the manager.
        let follows_tox = self.manager == Manager::Pip && !selection.is_empty();
        let lists_any = |file: &&str| {
            let text = self.folder.text(file).unwrap_or_default();
            text.lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with('#'))
        };
        let mut files = Vec::from_iter(Some("requirements.txt").filter(lists_any));
        if !follows_tox {
            self.add_installed_in_ci(ci, &mut selection);
            let (groups, extras) = (&self.manifest.groups, &self.manifest.extras);
            selection.groups.extend(pyproject::for_tests(groups).map(Into::into));
            // A `dev` extra is often large, and adds nothing to a group that has the runner.
            let has_runner = lists(&self.packages(&selection), "pytest");
            let extra = pyproject::for_tests(extras).filter(|name| *name != "dev" || !has_runner);
            selection.extras.extend(extra.map(Into::into));
            selection.requirements.extend(self.manifest.hatch.iter().cloned());
            files.extend(
                TEST_REQUIREMENTS.split(' ').chain(DEV_REQUIREMENTS.split(' ')).find(lists_any),
            );
        }
        selection.requirements.splice(..0, files.iter().map(|file| format!("-r {file}")));
        if self.manager != Manager::Pip {
            selection.requirements.clear();
        }
        selection.groups.retain(|group| self.manifest.groups.contains_key(group));
        selection
    }

    /// Adds what the first job that runs the tests installs.
    fn add_installed_in_ci(&self, ci: &Ci, selection: &mut Selection) {
        let dir = self.folder.dir;
        let runner = ci.programs_in(dir).find(|(_, call)| super::checks::is_runner(call));
        let job = runner.map(|(job, _)| job);
        let steps = ci.steps.iter().filter(|step| Some(step.job) == job && step.call.dir == dir);
        for call in steps.flat_map(|step| [&step.call].into_iter().chain(&step.programs)) {
            let names = |flags: &str| -> Vec<String> {
                let values = call.values(flags).into_iter().flat_map(|list| list.split([',', ' ']));
                values.filter(|name| !is_unknown(name)).map(Into::into).collect()
            };
            if matches!(call.program(), "uv" | "poetry" | "pdm") {
                let named = names("--group --with -G --extra --extras -E");
                let is_all = call.has("--all-extras");
                let extras =
                    self.manifest.extras.keys().filter(|name| is_all || named.contains(name));
                selection.extras.extend(extras.cloned());
                selection.groups.extend(named);
            }
            for requirement in self.pip_installs(call) {
                match requirement.strip_prefix(".[") {
                    Some(extras) => selection
                        .extras
                        .extend(extras.trim_end_matches(']').split(',').map(|s| s.trim().into())),
                    None => selection.requirements.push(requirement),
                }
            }
        }
    }

    /// The packages, extras and requirements files in a call of `pip install`.
    fn pip_installs(&self, call: &Call) -> Vec<String> {
        let args = call.args();
        let (("pip" | "pip3", ["install", args @ ..]) | ("uv", ["pip", "install", args @ ..])) =
            (call.program(), &args[..])
        else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for (before, word) in [""].iter().chain(args).zip(args) {
            let name = pyproject::package_name(word);
            let is_value = before.starts_with('-')
                && !["-U", "--upgrade", "-e", "-q", "--system", "--user", "--pre"].contains(before);
            let is_ci_tool = name.split('-').next().is_some_and(|tool| listed(CI_TOOLS, tool));
            if matches!(*before, "-r" | "--requirement") && self.folder.has(word) {
                found.push(format!("-r {word}"));
            } else if !is_value && !is_ci_tool && !is_unknown(word) && !word.contains('/') {
                let is_package = word.starts_with(char::is_alphabetic) || word.starts_with(".[");
                found.extend(is_package.then(|| word.to_string()));
            }
        }
        found
    }

    /// A selection's requirements, with those of its groups, extras and files.
    fn packages(&self, selection: &Selection) -> Vec<String> {
        let groups = selection.groups.iter().filter_map(|name| self.manifest.groups.get(name));
        let extras = selection.extras.iter().filter_map(|name| self.manifest.extras.get(name));
        let mut packages: Vec<String> = groups.chain(extras).flatten().cloned().collect();
        for line in &selection.requirements {
            match line.strip_prefix("-r").and_then(|file| self.folder.text(file.trim())) {
                Some(text) => packages.extend(text.lines().map(Into::into)),
                None => packages.push(line.clone()),
            }
        }
        packages
    }

    pub fn declares(&self, package: &str) -> bool {
        lists(&self.packages(&self.selection), package)
    }

    /// The commands that make the environment. With nothing to install, there is none.
    pub fn prepare(&mut self, needs_pytest: bool) -> Vec<String> {
        let locks = |name: &str| {
            let lock = self.folder.and_above().find(|up| up.has(name));
            // A lockfile too large to read is taken to have it.
            lock.and_then(|up| up.text(name)).is_none_or(|text| text.contains("name = \"pytest\""))
        };
        let install = self.install(&self.selection);
        let commands = match self.manager {
            Manager::Uv if needs_pytest && !locks("uv.lock") => {
                vec![install, "uv pip install pytest".to_owned()]
            }
            Manager::Uv | Manager::Poetry | Manager::Pdm => vec![install],
            Manager::Pip | Manager::None => {
                if needs_pytest && !self.declares("pytest") {
                    self.selection.requirements.push("pytest".into());
                }
                let declares_more = !self.manifest.dependencies.is_empty()
                    || self.manifest.has_dynamic_dependencies
                    || (["setup.py", "setup.cfg"].iter().filter_map(|file| self.folder.text(file)))
                        .any(|text| text.contains("install_requires"));
                if self.selection.is_empty() && !declares_more {
                    self.manager = Manager::None;
                    return Vec::new();
                }
                vec![CREATE.to_owned(), self.pip(&self.selection, true)]
            }
        };
        commands.iter().map(|command| self.folder.run(command)).collect()
    }

    fn install(&self, selection: &Selection) -> String {
        let flags = |flag: &str, names: &BTreeSet<String>| -> String {
            names.iter().map(|name| format!(" {flag} {}", shell_word(name))).collect()
        };
        let Selection { groups, extras, .. } = selection;
        match self.manager {
            Manager::Uv => {
                let is_workspace = self.manifest.is_uv_workspace || !self.folder.has("uv.lock");
                let members = if is_workspace { " --all-packages" } else { "" };
                let (groups, extras) = (flags("--group", groups), flags("--extra", extras));
                format!("uv sync --frozen{members}{groups}{extras}")
            }
            Manager::Poetry => {
                let (groups, extras) = (flags("--with", groups), flags("--extras", extras));
                format!("poetry install --no-interaction{groups}{extras}")
            }
            Manager::Pdm => format!("pdm sync{}{}", flags("-G", groups), flags("-G", extras)),
            Manager::Pip | Manager::None => self.pip(selection, false),
        }
    }

    fn pip(&self, selection: &Selection, with_project: bool) -> String {
        let PyProject { groups, extras, dependencies, has_build_system, .. } = &self.manifest;
        let mut lines = selection.requirements.clone();
        lines
            .extend(selection.groups.iter().filter_map(|name| groups.get(name)).flatten().cloned());
        let is_package = *has_build_system
            || self.folder.has("setup.py")
            || (self.folder.has("pyproject.toml") && self.has_src() && !extras.is_empty());
        if !is_package {
            lines.extend(
                selection.extras.iter().filter_map(|name| extras.get(name)).flatten().cloned(),
            );
            lines.extend(dependencies.iter().filter(|_| with_project).cloned());
        } else if !selection.extras.is_empty() {
            lines.push(format!("-e .[{}]", Vec::from_iter(selection.extras.clone()).join(",")));
        } else if with_project {
            lines.push("-e .".into());
        }
        let mut seen = BTreeSet::new();
        let arguments = (lines.iter().flat_map(|line| pip_arguments(line)))
            .filter(|argument| seen.insert(argument.clone()));
        format!(".venv/bin/python -m pip install {}", Vec::from_iter(arguments).join(" "))
    }

    fn has_src(&self) -> bool {
        self.folder.files.under(&self.folder.path("src")).any(|file| file.ends_with(".py"))
    }

    /// What stands before any program, such as `make`, so that it finds the environment.
    pub fn launcher(&self) -> &'static str {
        match self.manager {
            Manager::Uv => "uv run --no-sync",
            Manager::Poetry => "poetry run",
            Manager::Pdm => "pdm run",
            Manager::Pip => r#"PATH="$PWD/.venv/bin:$PATH""#,
            Manager::None => "",
        }
    }

    pub fn python(&self) -> String {
        match self.manager {
            Manager::Pip => ".venv/bin/python".into(),
            Manager::None if self.has_src() => "PYTHONPATH=src python3".into(),
            Manager::None => "python3".into(),
            _ => format!("{} python", self.launcher()),
        }
    }

    /// The tests of a project that installs programs may start them by name.
    pub fn python_for_tests(&self) -> String {
        let declares_programs = |file: &str| {
            let marks = ["[project.scripts]", "console_scripts"];
            self.folder.text(file).is_some_and(|text| marks.iter().any(|mark| text.contains(mark)))
        };
        if self.manager == Manager::Pip
            && ["pyproject.toml", "setup.py", "setup.cfg"].into_iter().any(declares_programs)
        {
            return format!("{} {}", self.launcher(), self.python());
        }
        self.python()
    }

    pub fn lint(&self, call: &Call, ci: &Ci) -> Option<Lint> {
        let tool = call.program();
        if call.dir != self.folder.dir || Role::of_program(call) != Role::Lint {
            return None;
        }
        let setup =
            if self.declares(tool) { None } else { Some(self.add(self.provider(tool, ci)?)) };
        let mut call = call.clone();
        *call.words.first_mut()? = match self.manager {
            Manager::Pip | Manager::None => format!(".venv/bin/{tool}"),
            _ => tool.to_owned(),
        };
        // Unlike newer linters, flake8 reads no ignore file, and would lint every dependency.
        let knows_venv =
            |file: &str| self.folder.text(file).is_some_and(|text| text.contains(".venv"));
        if tool == "flake8"
            && call.words[1..].iter().all(|word| word == "." || word.starts_with('-'))
            && ![".flake8", "setup.cfg", "tox.ini"].into_iter().any(knows_venv)
        {
            call.words.push("--extend-exclude=.venv".to_owned());
        }
        let launcher = if self.manager == Manager::Pip { "" } else { self.launcher() };
        Some(Lint {
            setup: setup.map(|command| self.folder.run(command)),
            check: self.folder.run(call.command(launcher)),
        })
    }

    /// Where the project declares a tool, together with its plugins and type stubs.
    fn provider(&self, tool: &str, ci: &Ci) -> Option<Selection> {
        let named = |name: Option<&str>| BTreeSet::from_iter(name.map(Into::into));
        let of_lines = |requirements| Selection { requirements, ..Selection::default() };
        let in_tox = self.tox.iter().flat_map(|tox| {
            let names = tox.environments().chain([tool, "lint"]);
            names.map(|name| Selection::of_tox(tox, name))
        });
        let providing = |lists| named(pyproject::providing(lists, tool));
        let declared = [
            Selection { groups: providing(&self.manifest.groups), ..Selection::default() },
            Selection { extras: providing(&self.manifest.extras), ..Selection::default() },
        ];
        let in_ci =
            ci.programs_in(self.folder.dir).map(|(_, call)| of_lines(self.pip_installs(call)));
        let in_files = (self.folder.below())
            .filter(|file| file.starts_with("requirements") || listed(DEV_REQUIREMENTS, file))
            .map(|file| of_lines(vec![format!("-r {file}")]));
        (in_tox.chain(declared).chain(in_ci).chain(in_files))
            .find(|selection| lists(&self.packages(selection), tool))
    }

    /// The command that installs more, and keeps what the tests need.
    fn add(&self, mut more: Selection) -> String {
        let arguments = more.requirements.iter().flat_map(|line| pip_arguments(line));
        let arguments = Vec::from_iter(arguments).join(" ");
        match self.manager {
            Manager::Pip => self.pip(&more, false),
            Manager::None => format!("{CREATE} && {}", self.pip(&more, false)),
            Manager::Uv if !arguments.is_empty() => format!("uv pip install {arguments}"),
            Manager::Uv => format!("{} --inexact", self.install(&more)),
            _ if !arguments.is_empty() => format!("{} -m pip install {arguments}", self.python()),
            _ => {
                more.extras.extend(self.selection.extras.iter().cloned());
                self.install(&more)
            }
        }
    }
}

/// A line of a requirements file as arguments for the shell. Other options than these are dropped.
fn pip_arguments(line: &str) -> Option<String> {
    let line = line.replace("file:///${PROJECT_ROOT}/", "./");
    match ["-r", "-c", "-e"].iter().find_map(|flag| Some((flag, line.strip_prefix(flag)?))) {
        Some((flag, value)) => Some(format!("{flag} {}", shell_word(value.trim()))),
        None if line.starts_with('-') || line.is_empty() => None,
        None => {
            let local = line.split_once("@ ./").map(|(_, file)| format!("./{file}"));
            Some(shell_word(local.as_ref().unwrap_or(&line)).into_owned())
        }
    }
}
