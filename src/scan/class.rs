//! What a file is for. Most false findings come from reading a file as something it is not.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::path;
use crate::contract::keywords;

keywords! {
    pub enum Class {
        Source = "source",
        Test = "test",
        Script = "script",
        Config = "config",
        Docs = "docs",
        Fixture = "fixture",
        Generated = "generated",
        Vendored = "vendored",
        Data = "data",
        Licence = "licence",
        Changelog = "changelog",
        Lockfile = "lockfile",
    }
}

impl Class {
    pub fn of(path: &Path) -> Self {
        let path = path.to_string_lossy();
        let lower = path.to_lowercase();
        let file = File {
            folders: path::parent(&lower),
            name: path::name(&lower),
            extension: path::extension(&lower),
            cased_stem: path::stem_and_extension(&path).0,
        };
        file.by_origin().unwrap_or_else(|| file.by_purpose())
    }

    /// Whether the project's own people write and maintain such a file, so that it can be a task.
    pub fn is_maintained(self) -> bool {
        matches!(
            self,
            Self::Source | Self::Test | Self::Script | Self::Config | Self::Docs
        )
    }
}

/// Whether a file says that a program wrote it, or is minified.
pub fn looks_generated(text: &str, class: Class) -> bool {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let marker = r"(?i-u)@generated|do not (edit|modify)|(auto-?|automatically |code |file (is|was) )generated";
        Regex::new(marker).expect("the pattern is valid")
    });
    let is_comment = |line: &&str| line.trim_start().starts_with(['/', '#', '*', '<', '"']);
    let mut header = text.lines().take(5).filter(is_comment);
    // Prose is often written as one line to a paragraph.
    let minified = class != Class::Docs && text.len() > 2_000 + 300 * text.lines().count();
    minified || header.any(|line| MARKER.is_match(line.as_bytes()))
}

/// Whether a file shows how to use the project, or stands in for somebody else's.
pub fn is_aside(file: &str) -> bool {
    let starts = [
        "example",
        "sample",
        "playground",
        "bench",
        "template-",
        "tutorial",
        "docs_src",
    ];
    let names = [
        "demo", "demos", "fuzz", "starters", "skills", "archive", "legacy",
    ];
    // A Java package is often called `com.example.demo`.
    let folders = path::parent(file)
        .split("/java/")
        .next()
        .unwrap_or_default();
    (folders.split('/').map(|name| name.trim_matches('_')))
        .any(|name| names.contains(&name) || starts.iter().any(|start| name.starts_with(start)))
}

/// A path in lower case.
struct File<'a> {
    folders: &'a str,
    name: &'a str,
    extension: &'a str,
    cased_stem: &'a str,
}

impl File<'_> {
    /// The classes that hold whatever the file's language.
    fn by_origin(&self) -> Option<Class> {
        let is_prose =
            self.is_document() || !(self.is_code() || self.is_script() || self.is_config());
        let first_word = self.name.split(['.', '-', '_']).next().unwrap_or_default();
        let prose_named = |names: &[&str]| is_prose && names.contains(&first_word);

        if self.is_in(&[
            "vendor",
            "vendored",
            "_vendor",
            "third_party",
            "third-party",
            "thirdparty",
            "node_modules",
            "bower_components",
            "site-packages",
            ".venv",
            "venv",
            ".yarn",
        ]) || matches!(self.name, "gradlew" | "gradlew.bat" | "mvnw" | "mvnw.cmd")
        {
            Some(Class::Vendored)
        } else if self.is_in(&[
            "fixtures",
            "fixture",
            "__fixtures__",
            "testdata",
            "test_data",
            "test-data",
            "__snapshots__",
            "golden",
            "corpus",
        ]) || self.extension == "snap"
            || (self.is_in(&["resources"]) && self.is_among_tests())
        {
            Some(Class::Fixture)
        } else if matches!(self.extension, "lock" | "lockb" | "lockfile")
            || self.ends_with(&["-lock.json", "-lock.yaml", "-shrinkwrap.json"])
            || matches!(self.name, "go.sum" | "go.work.sum")
        {
            Some(Class::Lockfile)
        } else if prose_named(&["license", "licence", "unlicense", "copying", "notice"])
            || (is_prose && self.is_in(&["licenses", "licences"]))
        {
            Some(Class::Licence)
        } else if prose_named(&["changelog", "changes", "history", "news", "releases"])
            || (is_prose
                && self.is_in(&["changelogs", "changelog.d", ".changeset", "release-notes"]))
        {
            Some(Class::Changelog)
        } else if self.is_in(&["dist", "generated", "__generated__", ".next"])
            || self.ends_with(&[
                ".min.js", ".min.css", ".map", ".pb.go", "_pb2.py", "_gen.go",
            ])
            || self.name.contains("generated.")
        {
            Some(Class::Generated)
        } else {
            None
        }
    }

    fn by_purpose(&self) -> Class {
        let is_test_script =
            self.is_script() && self.is_among_tests() && self.name.contains("test");
        if is_test_script || (self.is_code() && (self.is_among_tests() || self.is_named_as_test()))
        {
            Class::Test
        } else if self.is_script() {
            Class::Script
        } else if self.is_among_tests() && !self.name.starts_with("readme") {
            Class::Fixture
        } else if self.is_config() {
            Class::Config
        } else if self.is_code() {
            Class::Source
        } else if self.is_document() {
            Class::Docs
        } else {
            Class::Data
        }
    }

    fn is_in(&self, names: &[&str]) -> bool {
        self.folders.split('/').any(|name| names.contains(&name))
    }

    fn ends_with(&self, endings: &[&str]) -> bool {
        endings.iter().any(|ending| self.name.ends_with(ending))
    }

    fn is_among_tests(&self) -> bool {
        self.is_in(&["test", "tests", "__tests__", "e2e"])
    }

    fn is_named_as_test(&self) -> bool {
        let stem = self.cased_stem;
        let endings = [
            "_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests",
        ];
        matches!(stem, "test" | "tests" | "conftest")
            || stem.starts_with("test_")
            || endings.iter().any(|ending| stem.ends_with(ending))
    }

    fn is_code(&self) -> bool {
        [
            "rs", "py", "pyi", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "go", "java",
            "kt", "scala", "c", "h", "cc", "cpp", "hpp", "cs", "swift", "m", "rb", "php", "ex",
            "exs", "lua", "dart", "zig", "hs", "sql", "vue", "svelte", "html", "css", "scss",
        ]
        .contains(&self.extension)
    }

    fn is_script(&self) -> bool {
        ["sh", "bash", "zsh", "ps1", "bat", "cmd", "mk"].contains(&self.extension)
            || [
                "makefile",
                "gnumakefile",
                "justfile",
                ".justfile",
                "procfile",
            ]
            .contains(&self.name)
            || self.name.split('.').next() == Some("dockerfile")
            || (self.extension.is_empty() && self.is_in(&["bin", "ci", "scripts", ".husky"]))
    }

    fn is_config(&self) -> bool {
        let is_json_config = self.extension == "json"
            && (self.name.starts_with('.') || self.name.contains("config"));
        ["toml", "yml", "yaml", "ini", "cfg", "gradle", "kts"].contains(&self.extension)
            || [
                "package.json",
                "devcontainer.json",
                "pom.xml",
                "go.mod",
                "manifest.in",
            ]
            .contains(&self.name)
            || is_json_config
            || self.name.contains(".config.")
            || self.name.starts_with(".eslintrc")
            || (self.name.starts_with("requirements") && self.extension == "txt")
    }

    fn is_document(&self) -> bool {
        ["md", "mdx", "markdown", "rst", "adoc"].contains(&self.extension)
            || matches!(self.name, "readme" | "readme.txt")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_classed_by_whole_names() {
        for (class, paths) in [
            (
                Class::Source,
                "src/license.py src/history.rs src/latest.go contest/a.js 소스/가.py",
            ),
            (
                Class::Test,
                "tests/a.rs a_test.go src/a.spec.ts src/test/java/A.java ATest.java",
            ),
            (
                Class::Script,
                "Makefile ci/build-deb tests/run.sh Dockerfile.dev",
            ),
            (
                Class::Config,
                "Cargo.toml eslint.config.js .github/workflows/changelog.yml",
            ),
            (Class::Docs, "README.md docs/guide.rst tests/README.md"),
            (
                Class::Fixture,
                "tests/input.json a/testdata/a.go resources/test/a.py a.snap",
            ),
            (
                Class::Generated,
                "dist/a.js a.min.js api.pb.go src/generated.rs",
            ),
            (Class::Vendored, "vendor/a/a_test.go gradlew"),
            (Class::Data, "seats.json logo.png"),
            (Class::Licence, "LICENSE-MIT COPYING LICENSE.txt"),
            (
                Class::Changelog,
                "CHANGELOG.md History.md changelogs/0.1.md",
            ),
            (Class::Lockfile, "Cargo.lock package-lock.json go.sum"),
        ] {
            for path in paths.split(' ') {
                assert_eq!(Class::of(Path::new(path)), class, "{path}");
            }
        }
    }

    #[test]
    fn a_header_or_one_long_line_marks_generated_code() {
        let generated = |text: &str| looks_generated(text, Class::Source);
        assert!(generated("// Code generated by stringer. DO NOT EDIT.\n"));
        assert!(generated(&"a=1;".repeat(1_000)));
        assert!(!generated("HEADER = '@generated'\n"));
    }
}
