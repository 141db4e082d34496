//! The project as parts: the folders that have a manifest, and the files that belong to each.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Proposal, Proposals, Survey};
use crate::analysis::Parsed;
use crate::lang::api::build::{Manifest, all_planning, matches_name};
use crate::lang::{Class, Language, is_aside};
use crate::sys::path;
use crate::sys::pattern::pattern;

const EXAMPLE_FILE: &str = ".env.example";

pub struct Parts<'a> {
    pub survey: &'a Survey<'a>,
    /// By folder. Examples, templates and the like are in none.
    pub all: BTreeMap<&'a str, Part<'a>>,
    /// In the order of their languages.
    pub manifests: Vec<Manifest>,
    dirs: HashSet<String>,
    loaded: OnceLock<HashSet<String>>,
}

#[derive(Default)]
pub struct Part<'a> {
    pub dir: &'a str,
    pub files: Vec<&'a Parsed>,
}

impl<'a> Parts<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let manifests = Manifest::all(survey.files, survey.files.paths());
        let dirs = manifests.iter().map(|manifest| path::parent(&manifest.path).into()).collect();
        let mut this =
            Self { survey, all: BTreeMap::new(), manifests, dirs, loaded: OnceLock::new() };
        for file in (survey.content.files.iter()).filter(|file| !is_aside(&file.path)) {
            let dir = this.dir_of(&file.path);
            let part = this.all.entry(dir).or_default();
            part.dir = dir;
            part.files.push(file);
        }
        this
    }

    /// For a detector that has at most one proposal for a file. The key is its path.
    pub fn by_file(
        &self,
        inspect: impl Fn(&Survey<'_>, &Parsed) -> Option<Proposal> + Sync,
    ) -> Proposals {
        let propose = |file: &Parsed| Some((file.path.clone(), inspect(self.survey, file)?));
        self.survey.content.files.par_iter().filter_map(propose).collect()
    }

    /// For a detector that has at most one proposal for a part. The key is its folder.
    pub fn by_part(&self, inspect: impl Fn(&Self, &Part<'_>) -> Option<Proposal>) -> Proposals {
        self.all.values().filter_map(|part| Some((part.dir.into(), inspect(self, part)?))).collect()
    }

    pub fn dir_of<'p>(&self, file: &'p str) -> &'p str {
        (path::ancestors(path::parent(file)).find(|dir| self.dirs.contains(*dir)))
            .unwrap_or_default()
    }

    pub fn files(&self) -> impl Iterator<Item = &'a Parsed> + Clone {
        self.all.values().flat_map(|part| &part.files).copied()
    }

    /// Whether a chain of imports leads to the file from where a program starts.
    pub fn is_loaded(&self, file: &str) -> bool {
        self.loaded.get_or_init(|| super::loaded::files(self)).contains(file)
    }

    pub fn manifest(&self, file: &str) -> Option<&Manifest> {
        self.manifests.iter().find(|manifest| manifest.path == file)
    }

    pub fn manifests_in(&self, dir: &str) -> impl Iterator<Item = &Manifest> + Clone {
        self.manifests.iter().filter(move |manifest| path::parent(&manifest.path) == dir)
    }

    pub fn maintained_manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.manifests.iter().filter(|manifest| self.is_maintained(&manifest.path))
    }

    /// Whether the project's people look after this file, and have not told the planner to ignore it.
    pub fn is_maintained(&self, file: &str) -> bool {
        !is_aside(file) && self.survey.content.get(file).is_some()
    }

    /// Whether it is published for other code to call, by its manifest or its layout.
    pub fn is_library(&self, part: &Part<'_>) -> bool {
        let mut own = self.manifests_in(part.dir);
        let named = own.clone().find(|manifest| manifest.name.is_some());
        named.or_else(|| own.next()).is_some_and(|manifest| manifest.is_library)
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
    pub fn paths(&self) -> Vec<&'a str> {
        self.files.iter().map(|file| file.path.as_str()).collect()
    }

    pub fn of_class(&self, class: Class) -> impl Iterator<Item = &'a Parsed> {
        (self.files.iter().copied()).filter(move |file| file.class == class)
    }

    pub fn imports(&self, is_wanted: impl Fn(&str) -> bool) -> Option<(&'a Parsed, u32)> {
        self.of_class(Class::Source).find_map(|file| {
            let mut imports = file.facts.app.imports.iter();
            Some((file, imports.find(|import| is_wanted(&import.name))?.line))
        })
    }

    /// Whether it serves pages or requests, so that its standard output is nobody's result.
    pub fn is_web_app(&self) -> bool {
        let is_framework =
            |name: &str| all_planning().any(|planning| matches_name(planning.web_frameworks, name));
        (self.files.iter()).any(|file| !file.facts.app.routes.is_empty())
            || self.imports(is_framework).is_some()
    }

    /// Where the tests of a source file are, or else where they would go.
    pub fn test_boundary(&self, survey: &Survey<'_>, source: &str) -> String {
        let anywhere = || {
            (self.of_class(Class::Test))
                .filter(|test| Language::of(&test.path) == Language::of(source))
                .map(|test| path::parent(&test.path))
                .find(|dir| Class::of(&Path::new(dir).join(path::name(source))) == Class::Test)
                .map(|dir| format!("{dir}/"))
        };
        crate::analysis::test_places::tests_near(survey.files, source)
            .or_else(anywhere)
            .unwrap_or_else(|| path::join(self.dir, "tests/"))
    }
}

/// Whether a file is run by hand, so that what it prints and reads is its own affair.
pub fn is_helper_script(file: &str) -> bool {
    let names = ["scripts", "script", "tools", "bin", "cli", "commands", "docs", "migrations"];
    (path::parent(file).split('/')).any(|name| names.contains(&name) || name.starts_with('.'))
        || path::name(file).contains("seed")
}

/// Whether a file is the code of a documentation site, or a component that is copied from a UI kit.
pub fn is_unshipped(file: &str) -> bool {
    file.starts_with("docs/") || file.contains("components/ui/")
}
