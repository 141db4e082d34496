//! All that detectors know about a project, gathered once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;

use super::parts::is_helper_script;
use crate::analysis::{Cache, Content, Files, History, Patterns, Selection, Target, occurrences};
use crate::contract::{Evidence, secret};
use crate::lang::api::build::Planning;
use crate::lang::{Class, names, page};
use crate::plan::Project;
use crate::store::Context;
use crate::sys::path;
use crate::sys::pattern::pattern;
use crate::sys::text::{clip, count, one_line};

/// Enough for both sides of every place in a candidate that is small enough to be worth doing.
const MAX_QUOTES: usize = 60;
/// Older commits say little about which files keep being fixed.
const RECENT_COMMITS: usize = 500;

pub struct Survey<'a> {
    pub(super) files: &'a Files,
    pub(super) content: Content,
    pub(super) history: History,
    pub(super) cache: Cache,
    target: Target,
    ignored: Patterns,
    pub(super) by_name: HashMap<&'a str, Vec<&'a str>>,
    /// The names of the files that builds write, without folder and extension.
    outputs: OnceLock<HashSet<String>>,
    finds_assets_by_name: OnceLock<bool>,
}

impl<'a> Survey<'a> {
    /// Reuses the last scan's work, and keeps its own when it is dropped. Files that the project's
    /// settings ignore give no candidates, but still count as present.
    pub fn of(project: &'a Project, context: &Context) -> Result<Self> {
        let Project { target, files, .. } = project;
        let mut cache = Cache::open(&context.home.scans(), &target.dir, "files");
        cache.is_read_only = !context.keeps_scans;
        let selection = Selection::of(files).ignoring(project.ignored()?);
        Self::new(target, files, &selection, cache, context)
    }

    pub fn new(
        target: &Target,
        files: &'a Files,
        selection: &Selection<'_>,
        cache: Cache,
        context: &Context,
    ) -> Result<Self> {
        let Context { env, stop, scanned, .. } = context;
        let (history, content) = rayon::join(
            || History::read(target, RECENT_COMMITS, &cache, env, stop),
            || Content::read(files, selection, &cache, scanned, stop),
        );
        let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
        for file in files.paths() {
            by_name.entry(path::name(file)).or_default().push(file);
        }
        Ok(Self {
            files,
            target: target.clone(),
            content: content?,
            history: history?,
            ignored: Patterns::ignored(files),
            outputs: OnceLock::new(),
            finds_assets_by_name: OnceLock::new(),
            by_name,
            cache,
        })
    }

    /// What the survey could not see, as sentences for the user.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(gap) = self.history.gap {
            notes.push(format!("{gap}, so paths deleted earlier are not known."));
        }
        notes.extend(self.content.skipped.notes());
        if self.files.unlisted() > 0 {
            let paths = count(self.files.unlisted(), "path");
            notes.push(format!("Skipped {paths} (unreadable, or not named in UTF-8)."));
        }
        notes.extend(self.unread_languages());
        notes
    }

    /// Names the languages that the project has code in and Selfdex cannot read, the largest first.
    fn unread_languages(&self) -> Option<String> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for file in self.files.paths() {
            if let Some(language) = names::unread(file)
                && matches!(Class::of(Path::new(file)), Class::Source | Class::Test | Class::Data)
            {
                *counts.entry(language).or_default() += 1;
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, files)| std::cmp::Reverse(*files));
        let named =
            counts.iter().map(|(name, files)| format!("{name} ({})", count(*files, "file")));
        let named = Vec::from_iter(named).join(", ");
        (!named.is_empty()).then(|| format!("Selfdex cannot read the code in {named}."))
    }

    pub fn recent_fixes(&self, path: &str) -> u32 {
        self.history.recent_fixes(path)
    }

    /// Whether a path leads nowhere, and is not one that a build would make.
    pub(super) fn is_missing(&self, path: &str) -> bool {
        !self.files.resolves(path) && !self.ignored.cover(path)
    }

    /// The paths at which the project's own file that `importer` needs would be, if it is at none
    /// and no build makes it.
    pub(super) fn lost_import(
        &self,
        planning: &Planning,
        importer: &str,
        import: &str,
    ) -> Option<Vec<String>> {
        let found = (planning.missing)(self.files, importer, import)?;
        // A module that git deleted was the project's, unless a setting finds it in a new place.
        let was_deleted = |place: &String| {
            let has_moved = !import.contains('.') && !self.named(path::name(place)).is_empty();
            self.history.deletion_of(place).is_some() && !has_moved
        };
        let is_lost = (found.is_own || found.places.iter().any(was_deleted))
            && found.places.iter().all(|place| self.is_missing(place))
            && !self.is_built(found.places.first()?);
        is_lost.then_some(found.places)
    }

    /// Whether a script or a build's settings write a file of this name, whatever its extension.
    fn is_built(&self, file: &str) -> bool {
        let outputs = self.outputs.get_or_init(|| {
            let output = pattern!(
                r#"(?:\s>|\s-o\b|--out[\w-]*|\b(?:outfile|output|dest|file|filename)["']? *[:=]|writeFile\w*\()[ =]*["']?([\w./-]+\.\w+)"#
            );
            let builds = self.content.files.iter().filter(|file| {
                matches!(file.class, Class::Config | Class::Script) || is_helper_script(&file.path)
            });
            let texts = builds.filter_map(|file| self.files.text(&file.path));
            let mut stems = HashSet::new();
            for text in texts {
                let written = output.all(&text).map(|(_, [_, file])| path::stem_and_extension(file).0);
                stems.extend(written.map(str::to_owned));
            }
            stems
        });
        outputs.contains(path::stem_and_extension(file).0)
    }

    /// Whether a tool of the project's finds an image in any folder, by its name alone.
    pub(super) fn finds_assets_by_name(&self) -> bool {
        let mut names = self.by_name.keys();
        *self
            .finds_assets_by_name
            .get_or_init(|| names.any(|name| page::finds_assets_by_name(name)))
    }

    pub(super) fn is_ignored(&self, path: &str) -> bool {
        self.ignored.cover(path)
    }

    pub(super) fn is_whole_repository(&self) -> bool {
        self.target.repo.is_some() && self.target.subdir.as_os_str().is_empty()
    }

    pub(super) fn tags(&self) -> Vec<String> {
        let git = self.target.repo.as_ref().and_then(|repo| repo.open().ok());
        let names = git.and_then(|git| git.tag_names(None).ok());
        let names = names.iter().flat_map(|names| names.iter_bytes());
        names.map(|name| String::from_utf8_lossy(name).into()).collect()
    }

    /// The files of this name, in any folder.
    pub(super) fn named(&self, name: &str) -> &[&'a str] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// How often each name occurs in these files together. `None` if one could not be searched.
    pub(super) fn occurrences(&self, names: &[&str], paths: &[&str]) -> Option<Vec<usize>> {
        occurrences::count(self.files, &self.cache, names, paths)
    }

    /// Evidence that quotes lines of one file, each with a note.
    pub(super) fn quote(
        &self,
        path: &str,
        notes: impl IntoIterator<Item = (u32, impl AsRef<str>)>,
    ) -> Vec<Evidence> {
        let text = self.files.text(path).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        let quote = |line: u32| {
            let line = lines.get((line as usize).checked_sub(1)?)?;
            Some(excerpt(line, 200))
        };
        let notes = notes.into_iter().take(MAX_QUOTES);
        let at = |line, evidence| Evidence { line: Some(line), text: quote(line), ..evidence };
        notes.map(|(line, note)| at(line, cite(path, note.as_ref()))).collect()
    }
}

impl Drop for Survey<'_> {
    fn drop(&mut self) {
        self.cache.save();
    }
}

/// Evidence that is a whole file.
pub(super) fn cite(path: &str, note: &str) -> Evidence {
    Evidence { path: path.to_owned(), line: None, note: one_line(&secret::mask(note)), text: None }
}

/// The project's text, fit to be shown. Masking comes first, as half a secret has no known shape.
pub fn excerpt(text: &str, limit: usize) -> String {
    one_line(&clip(secret::mask(text).trim(), limit))
}
