//! CMake and Meson. Each check builds the tree anew, in a folder that git ignores.

use super::Cpp;
use crate::lang::api::build::*;
use crate::lang::api::layout::Layout;
use crate::sys::path;
use crate::sys::pattern::pattern;

const CMAKE: &str = "CMakeLists.txt";
const MESON: &str = "meson.build";
const BUILD: &str = ".selfdex-build";
/// With no number, Make would start every compiler at once.
const JOBS: usize = 4;
/// How many of a project's build files are read.
const MAX_BUILD_FILES: usize = 200;

static TOOLS: Tools = Tools {
    manifests: "CMakeLists.txt meson.build",
    other_manifests: "",
    before_path: &[],
    is_often_secondary: true,
    programs: Programs {
        roles: &[
            (Role::Unfit, "conan vcpkg", ""),
            (Role::Test, "ctest", ""),
            (Role::Test, "meson ninja", "test"),
            (Role::Lint, "cppcheck cpplint clang-tidy run-clang-tidy", ""),
            // The check configures and builds whatever it tests.
            (Role::Chore, "cmake meson ninja", ""),
        ],
        choosing: &["-R --tests-regex", "-L --label-regex", "--suite"],
        excluding: "-E --exclude-regex -LE",
        ..Programs::NONE
    },
    caches: Caches {
        folders: &[("CCACHE_DIR", "ccache")],
        builds: "ccache",
        installed: BUILD,
        only_downloads: |command| command.contains(BUILD),
        stays_online: |command| command.contains("FETCHCONTENT_BASE_DIR"),
        ..Caches::NONE
    },
    planning: Planning::NONE,
};

impl Build for Cpp {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    /// Every folder of a project may have a build file, and only the top one names the project.
    fn manifest(&self, _: Folder<'_>, _: &str, text: &str) -> Option<Manifest> {
        let [_, name] = pattern!(r#"(?i)^\s*project\s*\(\s*["']?([^\s"'),]+)"#).first(text)?;
        let description = pattern!(r#"\bDESCRIPTION\s+"([^"$]+)""#).first(text);
        Some(Manifest {
            name: Some(name.to_owned()),
            description: description.map(|[_, text]| text.to_owned()),
            is_library: pattern!(r"(?i)install\s*\(\s*EXPORT|pkg\w*\.generate\(").is_in(text),
            ..Manifest::default()
        })
    }

    fn part<'a>(&self, folder: Folder<'a>, _: &Ci) -> Option<Part<'a>> {
        let is_project = |up: Folder<'_>, name: &str| {
            up.text(name).is_some_and(|text| self.manifest(up, name, &text).is_some())
        };
        // A project inside another, such as its tests, is configured from the outer one.
        let is_top = |name: &&str| {
            let mut above =
                folder.and_above().skip(1).take_while(|up| up.dir.len() >= up.root.len());
            is_project(folder, name) && !above.any(|up| is_project(up, name))
        };
        let build_files = |name: &'static str| {
            let own = folder
                .below()
                .filter(move |file| path::name(file) == name || file.ends_with(".cmake"));
            own.take(MAX_BUILD_FILES)
                .filter_map(|file| folder.text(file))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let (name, commands) = ([CMAKE, MESON].into_iter().filter(is_top))
            .map(|name| match name {
                CMAKE => (name, cmake(folder, &build_files(name))),
                _ => (name, meson(&build_files(name))),
            })
            .min_by_key(|(_, commands)| commands.test.is_none())?;
        let Commands { fetch, build, test } = commands;
        // A Makefile's tests say more than a build, and another language builds its own extension.
        if test.is_none()
            && (task_runner::detect(folder).is_some() || !folder.is_mainly(self.name()))
        {
            return None;
        }
        let create = format!("mkdir -p {BUILD} && echo '*' > {BUILD}/.gitignore");
        Some(Part {
            setup: [create].into_iter().chain(fetch).map(|command| folder.run(command)).collect(),
            has_tests: test.is_some(),
            checks: vec![folder.run(Vec::from_iter([build].into_iter().chain(test)).join(" && "))],
            ..Part::new(folder, name).linted_by(move |call, _| lint(folder, call))
        })
    }

    fn role(&self, call: &Call) -> Option<Role> {
        if call.program().starts_with("clang-format") {
            return Some(Role::of_formatter(!call.has("-i")));
        }
        (call.program() == "cmake" && call.values("--target -t").contains(&"test"))
            .then_some(Role::Test)
    }

    fn expand(&self, _: &Call, _: &mut Expander<'_>) -> Option<Vec<Call>> {
        None
    }
}

struct Commands {
    /// Downloads the dependencies that the build would.
    fetch: Option<String>,
    build: String,
    test: Option<String>,
}

fn cmake(folder: Folder<'_>, build_files: &str) -> Commands {
    // Many projects build their tests only when an option of their own says so.
    let switch = pattern!(
        r"(?i)^\s*\w*option\s*\(\s*((?:\w+_)?(?:(?:BUILD|ENABLE|WITH)_?(?:UNIT_?)?TEST(?:S|ING)?|TESTS?))\s"
    );
    let top = folder.text(CMAKE).unwrap_or_default();
    let is_plain = |name: &&str| {
        !pattern!(r"(?i)NO_|DISABLE|SKIP|CUDA|FUZZ|SYSTEM|INSTALL|PERF|SLOW").is_in(name)
    };
    let switches = switch.all(&top).map(|(_, [_, name])| name).filter(is_plain);
    let mut options: String = switches.map(|name| format!(" -D{name}=ON")).collect();
    let mut fetch = None;
    if pattern!(r"(?i)^\s*(FetchContent_Declare|CPMAddPackage)\s*\(").is_in(build_files) {
        options += &format!(" -DFETCHCONTENT_BASE_DIR=\"$PWD/{BUILD}/deps\"");
        // A check would write over what setup has built of them, so only their source is kept.
        fetch =
            Some(format!("cmake -S . -B {BUILD}/fetch{options} && rm -rf {BUILD}/deps/*-build"));
        options += " -DFETCHCONTENT_FULLY_DISCONNECTED=ON";
    }
    let has_tests =
        pattern!(r"(?i)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)").is_in(build_files);
    Commands {
        fetch,
        build: format!(
            "cmake -S . -B {BUILD}/out{options} && cmake --build {BUILD}/out --parallel {JOBS}"
        ),
        test: has_tests
            .then(|| format!("ctest --test-dir {BUILD}/out --output-on-failure --no-tests=error")),
    }
}

fn meson(build_files: &str) -> Commands {
    Commands {
        fetch: None,
        build: format!(
            "meson setup {BUILD}/out --wrap-mode=nodownload && meson compile -C {BUILD}/out"
        ),
        test: (pattern!(r"^\s*test\s*\(").is_in(build_files))
            .then(|| format!("meson test -C {BUILD}/out --print-errorlogs")),
    }
}

/// These come from the system, so where one is missing its check fails on the base and is set aside.
/// `clang-tidy` is left out, since it needs CI's own build folder.
fn lint(folder: Folder<'_>, call: &Call) -> Option<Lint> {
    let reads_source =
        call.is("cppcheck cpplint", "") || call.program().starts_with("clang-format");
    (call.dir == folder.dir && reads_source).then(|| Lint::new(folder.run(call.command(""))))
}
