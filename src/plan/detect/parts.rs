//! The project as parts: the folders that have a manifest, and the files that belong to each.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use super::{Lead, Leads, Survey};
use crate::analysis::{Parsed, toolchain};
use crate::lang::{Class, Language, is_aside};
use crate::sys::path;
use crate::sys::pattern::pattern;

const EXAMPLE_FILE: &str = ".env.example";

pub struct Parts<'a> {
    pub survey: &'a Survey<'a>,
    /// By folder. Examples, templates and the like are in none.
    pub all: BTreeMap<&'a str, Part<'a>>,
    dirs: HashSet<&'a str>,
}

#[derive(Default)]
pub struct Part<'a> {
    pub dir: &'a str,
    pub files: Vec<&'a Parsed>,
}

impl<'a> Parts<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let manifests = toolchain::MANIFESTS.iter().flat_map(|(name, _)| survey.named(name));
        let mut this = Self {
            survey,
            all: BTreeMap::new(),
            dirs: manifests.map(|file| path::parent(file)).collect(),
        };
        for file in (survey.content.files.iter()).filter(|file| !is_aside(&file.path)) {
            let dir = this.dir_of(&file.path);
            let part = this.all.entry(dir).or_default();
            part.dir = dir;
            part.files.push(file);
        }
        this
    }

    /// For a detector that has at most one lead for a file, which is then the key.
    pub fn by_file(&self, inspect: impl Fn(&Survey<'_>, &Parsed) -> Option<Lead> + Sync) -> Leads {
        (self.survey.content.files.par_iter())
            .filter_map(|file| inspect(self.survey, file).map(|lead| (file.path.clone(), lead)))
            .collect()
    }

    pub fn dir_of<'p>(&self, file: &'p str) -> &'p str {
        (path::ancestors(path::parent(file)).find(|dir| self.dirs.contains(dir)))
            .unwrap_or_default()
    }

    pub fn files(&self) -> impl Iterator<Item = &'a Parsed> + Clone {
        self.all.values().flat_map(|part| &part.files).copied()
    }

    /// The maintained files of this name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &'a str> + use<'a, '_> {
        let files = self.survey.named(name).iter().copied();
        files.filter(|file| self.is_maintained(file))
    }

    /// Whether the project's people look after this file, and have not told the planner to ignore it.
    pub fn is_maintained(&self, file: &str) -> bool {
        !is_aside(file) && self.survey.content.get(file).is_some()
    }

    /// Whether it is published for other code to call, by its manifest or its layout.
    pub fn is_library(&self, part: &Part<'_>) -> bool {
        let files = self.survey.files;
        let has = |name| files.contains(&path::join(part.dir, name));
        let text = |name| files.text(&path::join(part.dir, name)).unwrap_or_default();
        if has("Cargo.toml") {
            has("src/lib.rs") && !has("src/main.rs")
        } else if has("go.mod") {
            let is_at_top =
                |file: &Parsed| file.path.ends_with(".go") && path::parent(&file.path) == part.dir;
            !has("main.go") && part.of_class(Class::Source).any(is_at_top)
        } else if has("setup.py") || has("pyproject.toml") {
            ["pyproject.toml", "setup.py", "setup.cfg"]
                .iter()
                .any(|name| text(name).contains("Programming Language ::"))
        } else if has("package.json") {
            let manifest = text("package.json");
            !manifest.contains("\"private\": true")
                && ["\"exports\":", "\"files\":", "\"types\":"]
                    .iter()
                    .any(|key| manifest.contains(key))
        } else {
            let builds = path::ancestors(part.dir).flat_map(|dir| {
                ["pom.xml", "build.gradle", "build.gradle.kts"].map(|name| path::join(dir, name))
            });
            let build: String = builds.filter_map(|build| files.text(&build)).collect();
            ["<scm>", "publish"].iter().any(|word| build.contains(word))
                && !build.contains("org.springframework.boot")
        }
    }

    /// The README of this folder, or else the nearest above it.
    pub fn readme(&self, dir: &str) -> Option<String> {
        let names = ["README.md", "readme.md", "Readme.md", "README.MD", "README.rst"];
        (path::ancestors(dir).flat_map(|dir| names.map(|name| path::join(dir, name))))
            .find(|file| self.survey.files.contains(file))
    }

    /// The files that show a part's environment variables, nearest first.
    pub fn examples(&self, dir: &str) -> Vec<&'a str> {
        let is_example = pattern!(
            r"(?i)\A(\.?env[\w.-]*[._-](example|sample|template|dist|defaults)[\w.]*|\.?(example|sample|template)[._-]env)\z"
        );
        let own = (self.survey.files.under(dir))
            .filter(|file| is_example.is_in(path::name(file)))
            .filter(|file| self.dir_of(file) == dir && !is_aside(file));
        let above = (path::ancestors(dir).skip(1))
            .flat_map(|dir| [EXAMPLE_FILE, ".env.sample", ".env.template"].map(|name| (dir, name)))
            .flat_map(|(dir, name)| {
                (self.survey.named(name).iter().copied())
                    .filter(move |file| path::parent(file) == dir)
            });
        own.chain(above).collect()
    }

    /// What has to be writable to document a variable: the example file first, which may be new.
    pub fn settings_boundary(&self, dir: &str) -> Vec<String> {
        let example = (self.examples(dir).first())
            .map_or_else(|| path::join(dir, EXAMPLE_FILE), |file| (*file).to_owned());
        // Many templates ignore `.env*`, and with it the example.
        let is_ignored = !self.survey.files.contains(&example) && !self.survey.is_missing(&example);
        let rules = (path::ancestors(dir).map(|dir| path::join(dir, ".gitignore")))
            .find(|rules| is_ignored && self.survey.files.contains(rules));
        ([example].into_iter().chain(rules).chain(self.readme(dir))).collect()
    }
}

impl<'a> Part<'a> {
    pub fn of_class(&self, class: Class) -> impl Iterator<Item = &'a Parsed> {
        (self.files.iter().copied()).filter(move |file| file.class == class)
    }

    /// The files that hold its tests, without the one that a template came with.
    pub fn tests(&self) -> impl Iterator<Item = &'a Parsed> {
        let is_stub = |file: &Parsed| {
            file.facts.code.functions.len() < 2
                && (file.path.ends_with("ApplicationTests.java")
                    || path::name(&file.path).starts_with("App.test.")
                    || path::name(&file.path).starts_with("setupTests.")
                    || file.path.ends_with("/tests.py") && file.facts.code.functions.is_empty())
        };
        (self.files.iter().copied()).filter(move |file| {
            file.facts.code.has_own_tests || file.class == Class::Test && !is_stub(file)
        })
    }

    pub fn imports(&self, is_wanted: impl Fn(&str) -> bool) -> Option<(&'a Parsed, u32)> {
        self.of_class(Class::Source).find_map(|file| {
            let mut imports = file.facts.app.imports.iter();
            Some((file, imports.find(|import| is_wanted(&import.name))?.line))
        })
    }

    /// Whether it serves pages or requests, so that its standard output is nobody's result.
    pub fn is_web_app(&self) -> bool {
        let is_framework = |name: &str| {
            [
                "django.shortcuts",
                "rest_framework",
                "react-dom/client",
                "@nestjs/common",
                "express",
                "flask",
                "fastapi",
                "django.urls",
            ]
            .contains(&name)
                || name.starts_with("next/")
        };
        (self.files.iter()).any(|file| !file.facts.app.routes.is_empty())
            || self.imports(is_framework).is_some()
    }

    /// Where the tests of a source file are, or else where they would go.
    pub fn test_boundary(&self, survey: &Survey<'_>, source: &str) -> String {
        let is_python = |file: &str| Language::of(file) == Some(Language::Python);
        let anywhere = || {
            (self.of_class(Class::Test))
                .filter(|test| is_python(&test.path) == is_python(source))
                .map(|test| path::parent(&test.path))
                .find(|dir| Class::of(&Path::new(dir).join("a.py")) == Class::Test)
                .map(|dir| format!("{dir}/"))
        };
        survey
            .python_tests_near(source)
            .or_else(anywhere)
            .unwrap_or_else(|| path::join(self.dir, "tests/"))
    }
}

/// Whether a file is run by hand, so that what it prints and reads is its own affair.
pub fn is_tool(file: &str) -> bool {
    let names = ["scripts", "script", "tools", "bin", "cli", "commands", "docs", "migrations"];
    (path::parent(file).split('/')).any(|name| names.contains(&name) || name.starts_with('.'))
        || path::name(file).contains("seed")
}
