//! The tables that describe a language's tools. A list in a string has spaces between its entries.
//! Each table has a `NONE`, so that a language spells out only what it has.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

use super::{Folder, Missing, PartImports, ProjectFiles, Role, Undeclared, Unused};
use crate::lang::LANGUAGES;
use crate::sys::Env;
use crate::sys::words::listed;

pub struct Tools {
    /// The names of the files that can make a folder a package. A name may have one `*`.
    pub manifests: &'static str,
    /// The names of other files that may declare a dependency by its path.
    pub other_manifests: &'static str,
    /// What stands before such a path in these files, as POSIX extended regular expressions.
    pub before_path: &'static [&'static str],
    /// Whether its manifest often stands beside another language's, for assets or an extension.
    pub is_often_secondary: bool,
    pub programs: Programs,
    pub caches: Caches,
    pub planning: Planning,
}

/// What the programs in a script or in CI are.
pub struct Programs {
    /// Programs, and their subcommands or `""` for any. The first row that fits decides.
    pub roles: &'static [(Role, &'static str, &'static str)],
    /// Programs, and their subcommands or `""`, that are followed by the command that they run.
    pub launchers: &'static [(&'static str, &'static str)],
    /// The options with a value that those launchers take before the command.
    pub launcher_options: &'static str,
    /// Launchers, and their options whose value is a shell script to run in place of a command.
    pub script_options: (&'static str, &'static str),
    pub publishers: &'static [Publisher],
    /// The option with which an interpreter runs an installed program by its name.
    pub module_option: &'static str,
    /// Programs that run the file which is their first operand.
    pub interpreters: &'static str,
    /// Launchers that download what they run, so that a Make target with one is no check.
    pub downloading: &'static str,
    /// Programs that do the work of another, such as a wrapper script.
    pub aliases: &'static [(&'static str, &'static str)],
    /// The variables that change what a check finds. No other is carried over from CI.
    pub variables: &'static str,
    /// The options that make a runner build or run more than it does without them.
    pub widening: &'static str,
    /// The options whose value chooses tests, each with its synonyms.
    pub choosing: &'static [&'static str],
    /// The options whose value leaves tests out.
    pub excluding: &'static str,
}

/// Programs that publish a package.
pub struct Publisher {
    pub programs: &'static str,
    /// A regular expression for the first operands that ask for it.
    pub operands: &'static str,
    /// The options that take a value.
    pub valued: &'static str,
    pub dry_run: &'static str,
}

impl Publisher {
    /// The most common command: `publish`, which `--dry-run` only rehearses.
    pub const fn usual(programs: &'static str, valued: &'static str) -> Self {
        Self { programs, operands: "publish", valued, dry_run: "--dry-run" }
    }

    /// A command without options that matter.
    pub const fn plain(programs: &'static str, operands: &'static str) -> Self {
        Self { programs, operands, valued: "", dry_run: "" }
    }
}

/// Where the tools write. Paths are relative to the folder of caches that each tree has.
pub struct Caches {
    /// Variables that point a tool at a folder.
    pub folders: &'static [(&'static str, &'static str)],
    /// Any other variables that every command gets. It runs before `folders` are set.
    pub environment: fn(Env, &Path) -> Env,
    /// Variables that keep a package manager from asking its registry about what it has.
    pub offline: &'static [(&'static str, &'static str)],
    /// The folders of tools that know when their builds are stale. They are kept between checks.
    pub builds: &'static str,
    /// The folders whose files only setup can get again.
    pub downloads: &'static str,
    /// The folders of downloads that work from any place, so that another tree can have a copy.
    pub portable: &'static str,
    /// A file, and the text in it that keeps a tool from repeating an earlier result of a test.
    pub expiry: Option<(&'static str, &'static str)>,
    /// The names of the folders that tools make in a project, and that nobody writes by hand.
    pub installed: &'static str,
    /// The names of those that hold only downloaded packages, and never a copy of a project's file.
    pub packages: &'static str,
    pub bytecode: Option<Bytecode>,
    pub checker: Option<CheckerCache>,
    /// Variables that say where code is loaded from, and that could lead to the user's checkout.
    pub load_paths: &'static str,
    /// The one of those that names an activated environment, whose programs are on `PATH`.
    pub activated: Option<&'static str>,
    /// Whether a folder on disk holds the programs that setup installed, which git hooks expect.
    pub holds_programs: fn(&Path) -> bool,
    /// Whether a setup command is only run for what it downloads, so that no edit makes it stale.
    pub only_downloads: fn(&str) -> bool,
    /// The names of the folders that such a command builds on its way, and that are thrown away.
    pub discarded: &'static str,
    /// Whether a setup command needs the network even when it has run before.
    pub stays_online: fn(&str) -> bool,
}

/// What an interpreter compiles by itself. It may miss an edit, so only a baseline writes any.
#[derive(Clone, Copy)]
pub struct Bytecode {
    /// The name of its folder, which lies beside the sources.
    pub folder: &'static str,
    /// The variable that keeps it from being written.
    pub off_switch: &'static str,
}

/// Where a type checker keeps what it can work out again.
#[derive(Clone, Copy)]
pub struct CheckerCache {
    /// The name of its folder in a project.
    pub folder: &'static str,
    /// Whether, with this project's settings, it notices every edit that makes the cache stale.
    pub sees_all_inputs: fn(&dyn ProjectFiles) -> bool,
}

/// What the planner's detectors ask of a language.
pub struct Planning {
    /// The runtime as a README and a container image name it.
    pub runtime: &'static str,
    /// The names of the folders beside a manifest that hold input, in whatever language.
    pub inputs: &'static str,
    /// Imports that show that a package serves pages or requests. One may have a `*`.
    pub web_frameworks: &'static str,
    /// Texts that each mark one test case as a template's.
    pub template_cases: &'static [&'static str],
    pub welcome: Option<Welcome>,
    pub is_template_readme: fn(&str) -> bool,
    /// Given a file and an import in it, the project's own file that it needs and that is absent.
    pub missing: fn(&dyn ProjectFiles, &str, &str) -> Option<Missing>,
    pub undeclared: for<'a> fn(&PartImports<'a>) -> Option<Undeclared<'a>>,
    /// Given a manifest's folder and all that is imported below it, the dependencies left over.
    pub unused: fn(Folder<'_>, &HashSet<&str>) -> Option<Unused>,
    /// The names, without extension, of the files that stand for their folder.
    pub folder_modules: &'static str,
    /// The name of a file that only marks its folder as a package, and so is no test among tests.
    pub package_marker: Option<&'static str>,
    /// Parts of a path that show it to be a dependency's, or the language's own.
    pub foreign_folders: &'static [&'static str],
    /// The keywords that are followed by the name that they define.
    pub defining_keywords: &'static str,
    pub is_import_line: fn(&str) -> bool,
    /// The programs that run the scripts of a manifest.
    pub script_runners: &'static [ScriptRunner],
    /// Phrases in lower case that show a document to be about a project that its reader makes.
    pub tutorial_phrases: &'static [&'static str],
    /// Whether the text of a workflow names a program that may run tests without saying so.
    pub may_run_tests: fn(&str) -> bool,
    /// The environment variables that its tools set. One may have a `*`.
    pub provided_variables: &'static str,
    /// The names of the files in which its web frameworks keep their settings.
    pub settings_files: &'static [&'static str],
    /// Whether a file's text takes over other settings, and computes the named one anew.
    pub overrides_setting: fn(&str, &str) -> bool,
    /// How the names of the packages for signing in start.
    pub sign_in: &'static str,
    /// Whether a framework runs this file before every request to the API.
    pub guards_api: fn(&dyn ProjectFiles, &str) -> bool,
}

/// A template's welcome page, and the test that comes with it.
pub struct Welcome {
    /// How the names of the page's file and of the test's start.
    pub app: &'static str,
    pub test: &'static str,
    /// A text on the page, and the code by which the test looks for it.
    pub text: &'static str,
    pub search: &'static str,
}

/// Programs that run a script which a file of the project defines.
pub struct ScriptRunner {
    pub programs: &'static str,
    /// The name of that file, or the first of its names.
    pub file: &'static str,
    /// The options whose value selects a package of the workspace.
    pub workspace_options: &'static str,
    /// Given the operands, the script that has to be defined for the command to work.
    pub script: for<'a> fn(&[&'a str]) -> Option<&'a str>,
}

impl Programs {
    pub const NONE: Self = Self {
        roles: &[],
        launchers: &[],
        launcher_options: "",
        script_options: ("", ""),
        publishers: &[],
        module_option: "",
        interpreters: "",
        downloading: "",
        aliases: &[],
        variables: "",
        widening: "",
        choosing: &[],
        excluding: "",
    };

    /// Whether the program is one of `interpreters`, with or without a version as in `python3.12`.
    pub fn interprets(&self, program: &str) -> bool {
        let name = program.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
        listed(self.interpreters, name)
    }

    /// As [`after_launcher`], for this language alone.
    pub fn after_launcher<'w>(&self, program: &str, args: &'w [String]) -> Option<&'w [String]> {
        let mut launchers = self.launchers.iter().filter(|(programs, _)| listed(programs, program));
        launchers.find_map(|(_, subcommands)| match args {
            _ if subcommands.is_empty() => Some(args),
            [first, rest @ ..] if listed(subcommands, first) => Some(rest),
            _ => None,
        })
    }
}

impl Caches {
    pub const NONE: Self = Self {
        folders: &[],
        environment: |env, _| env,
        offline: &[],
        builds: "",
        downloads: "",
        portable: "",
        expiry: None,
        installed: "",
        packages: "",
        bytecode: None,
        checker: None,
        load_paths: "",
        activated: None,
        holds_programs: |_| false,
        only_downloads: |_| false,
        discarded: "",
        stays_online: |_| false,
    };
}

impl Planning {
    pub const NONE: Self = Self {
        runtime: "",
        inputs: "",
        web_frameworks: "",
        template_cases: &[],
        welcome: None,
        is_template_readme: |_| false,
        missing: |_, _, _| None,
        undeclared: |_| None,
        unused: |_, _| None,
        folder_modules: "",
        package_marker: None,
        foreign_folders: &[],
        defining_keywords: "",
        is_import_line: |_| false,
        script_runners: &[],
        tutorial_phrases: &[],
        may_run_tests: |_| false,
        provided_variables: "",
        settings_files: &[],
        overrides_setting: |_, _| false,
        sign_in: "",
        guards_api: |_, _| false,
    };
}

pub fn all_tools() -> impl Iterator<Item = &'static Tools> + Clone {
    LANGUAGES.iter().map(|language| language.tools())
}

pub fn all_planning() -> impl Iterator<Item = &'static Planning> + Clone {
    all_tools().map(|tools| &tools.planning)
}

pub fn is_interpreter(program: &str) -> bool {
    all_tools().any(|tools| tools.programs.interprets(program))
}

/// Whether tools make a file or folder of this name, so that nobody wrote it by hand.
pub fn is_installed(name: &str) -> bool {
    all_tools().any(|tools| listed(tools.caches.installed, name))
}

/// Whether a folder of this name holds git's objects or packages, and no file of the project.
pub fn is_downloaded(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name == ".git" || all_tools().any(|tools| listed(tools.caches.packages, &name))
}

/// The arguments after a launcher and its subcommand. `None` if the program launches nothing.
pub fn after_launcher<'w>(program: &str, args: &'w [String]) -> Option<&'w [String]> {
    all_tools().find_map(|tools| tools.programs.after_launcher(program, args))
}
