//! The `dotnet` command, with solutions and projects.

use super::CSharp;
use crate::lang::api::build::*;
use crate::lang::api::layout::Layout;
use crate::lang::{Class, is_aside};
use crate::sys::path;
use crate::sys::pattern::pattern;
use crate::sys::text::shell_word;

const SOLUTIONS: &str = "*.slnx *.sln";
const PROJECTS: &str = "*.csproj";

static TOOLS: Tools = Tools {
    manifests: "*.slnx *.sln *.csproj",
    other_manifests: "",
    before_path: &[],
    is_often_secondary: false,
    programs: Programs {
        roles: &[
            (Role::Unfit, "dotnet", "restore add tool workload nuget publish watch"),
            (Role::Unfit, "nuget", ""),
            (Role::Test, "dotnet", "test"),
            (Role::Build, "dotnet", "build"),
            (Role::OtherCheck, "dotnet", "pack"),
        ],
        publishers: &[Publisher::plain("dotnet", "nuget push")],
        choosing: &["--filter"],
        ..Programs::NONE
    },
    caches: Caches {
        // A build server would outlive the sandbox that started it.
        environment: |env, _| {
            ["MSBUILDDISABLENODEREUSE", "DOTNET_CLI_TELEMETRY_OPTOUT", "DOTNET_NOLOGO"]
                .into_iter()
                .fold(env.with("UseSharedCompilation", "false"), |env, name| env.with(name, "1"))
        },
        // Restoring only lists the packages, in files that name no source.
        only_downloads: |command| pattern!(r"\bdotnet restore[^&;]*\z").is_in(command),
        ..Caches::NONE
    },
    planning: Planning::NONE,
};

impl Build for CSharp {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    fn manifest(&self, folder: Folder<'_>, name: &str, text: &str) -> Option<Manifest> {
        let property = |wanted: &str| {
            let mut properties = pattern!(r"<(\w+)>([^<$]+)</").all(text);
            properties
                .find(|(_, [_, key, _])| *key == wanted)
                .map(|(_, [_, _, value])| value.to_owned())
        };
        let is_program = property("OutputType").is_some_and(|kind| kind.ends_with("Exe"));
        let is_library = !is_program && property("PackageId").or(property("PackageTags")).is_some();
        Some(Manifest {
            name: property("PackageId").or(Some(path::stem_and_extension(name).0.to_owned())),
            description: property("Description"),
            audience: Audience::of(property("PackAsTool").is_some(), is_library),
            is_library,
            lockfile: folder.has("packages.lock.json").then(|| folder.path("packages.lock.json")),
            ..Manifest::default()
        })
    }

    /// Tests are projects of their own, so a project is checked from its solution or the root.
    fn part<'a>(&self, folder: Folder<'a>, _: &Ci) -> Option<Part<'a>> {
        let is_ours = |file: &&str| {
            matches_name(PROJECTS, path::name(file))
                && !is_aside(file)
                && !Class::of(file.as_ref()).is_generated_or_vendored()
        };
        let projects: Vec<&str> = folder.below().filter(is_ours).collect();
        let is_test =
            pattern!(r"(?i)Microsoft\.NET\.Test\.Sdk|<IsTestProject>true|xunit|nunit|mstest|TUnit");
        let tests = projects.iter().copied().filter(|file| {
            is_test.is_in(&folder.text(file).unwrap_or_default()) || file.ends_with("Tests.csproj")
        });
        let tests: Vec<&str> = tests.collect();
        let has_tests = !tests.is_empty();
        let targets = match solution(folder) {
            _ if projects.is_empty() => return None,
            Some(solution) => vec![solution],
            None if folder.dir != folder.root || !folder.is_mainly(self.name()) => return None,
            // A solution further down is a part of its own.
            None if folder.below().any(|file| matches_name(SOLUTIONS, file)) => return None,
            None if has_tests => tests,
            None => projects,
        };
        // Microsoft's newer test platform wants an option before the file.
        let settings = folder.nearest("global.json").and_then(|file| folder.files.text(&file));
        let has_new_platform =
            settings.is_some_and(|text| text.contains("Microsoft.Testing.Platform"));
        let check = |target: &&str| {
            let verb = match (has_tests, has_new_platform) {
                (false, _) => "build",
                (true, false) => "test",
                (true, true) if matches_name(SOLUTIONS, target) => "test --solution",
                (true, true) => "test --project",
            };
            folder.run(format!("dotnet {verb} {} --no-restore", shell_word(target)))
        };
        let restore = |target: &&str| folder.run(format!("dotnet restore {}", shell_word(target)));
        Some(Part {
            setup: targets.iter().map(restore).collect(),
            checks: targets.iter().map(check).collect(),
            has_tests,
            ..Part::new(folder, targets.first()?).linted_by(move |call, _| lint(folder, call))
        })
    }

    fn role(&self, call: &Call) -> Option<Role> {
        let only_checks = call.has("--verify-no-changes --check check");
        call.is("dotnet", "format csharpier").then(|| Role::of_formatter(only_checks))
    }

    fn expand(&self, _: &Call, _: &mut Expander<'_>) -> Option<Vec<Call>> {
        None
    }
}

/// Of several solutions, the one with the shortest name is usually the whole project's.
fn solution(folder: Folder<'_>) -> Option<&str> {
    let own = folder.below().filter(|file| !file.contains('/') && matches_name(SOLUTIONS, file));
    own.min_by_key(|file| path::stem_and_extension(file).0.len())
}

fn lint(folder: Folder<'_>, call: &Call) -> Option<Lint> {
    let mut call = call.clone();
    if !call.has("--no-restore") {
        call.words.push("--no-restore".into());
    }
    (call.dir == folder.dir && call.is("dotnet", "format"))
        .then(|| Lint::new(folder.run(call.command(""))))
}
