//! The project being planned, with every source of settings for it read once.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::changes::Changes;
use super::notes;
use super::request::ProjectChoice;
use crate::analysis::toolchain::{self, Toolchain};
use crate::analysis::{Cache, Files, Target};
use crate::contract::{self, Boundary, Grants, Start};
use crate::isolation::Layout;
use crate::store::{Campaign, Context, Fate, Memory, Registry, Settings, StoredContract};
use crate::sys::{ObjectId, Problem, Repo, path, text};

pub struct Project {
    pub target: Target,
    pub files: Files,
    pub identity: contract::Project,
    pub campaign: Campaign,
    /// Where a contract starts, if a person has said so.
    pub(super) start: Option<Start>,
    /// The uncommitted edits that a contract takes over.
    pub(super) changes: Option<Changes>,
    /// What became of its earlier candidates, by id.
    pub fates: BTreeMap<String, Fate>,
    /// Notes on the project's entry in the registry.
    pub notes_for_people: Vec<String>,
    /// Whether the checkout's `.selfdex.toml` differs from the committed one, and is used instead.
    pub has_uncommitted_settings: bool,
    /// The registry's settings and those of `.selfdex.toml`, in order of precedence.
    settings: [Settings; 2],
    /// What was detected for each list of paths, since following a workspace's scripts is slow.
    toolchains: Mutex<HashMap<Vec<String>, Toolchain>>,
    /// The same, from the last plan.
    earlier_toolchains: Cache,
}

impl Drop for Project {
    fn drop(&mut self) {
        self.earlier_toolchains.save();
    }
}

impl Project {
    pub fn load(context: &Context, choice: &ProjectChoice, name: Option<String>) -> Result<Self> {
        Self::load_at(context, choice, name, None)
    }

    /// Reads the project as it is in `commit`, or else in the commit that is checked out.
    pub(super) fn load_at(
        context: &Context,
        choice: &ProjectChoice,
        name: Option<String>,
        commit: Option<&ObjectId>,
    ) -> Result<Self> {
        let root = context.root();
        let registry = Registry::load(&root)?;
        let mut target = choice.locate(context)?;
        let registered = match choice {
            ProjectChoice::Dir(_) => registry.by_dir(&root, &target.dir),
            ProjectChoice::Registered(id) => Some(registry.by_id(id)?),
        };
        if let Some(commit) = commit {
            target = target.at(commit)?;
        }
        let files = Files::read(&target)?;
        let committed = files.text(Settings::FILE);
        let mut team = match &committed {
            Some(text) if !text.contains(char::REPLACEMENT_CHARACTER) => Settings::parse(text)?,
            _ if files.contains(Settings::FILE) => {
                let cause = format!("{} is not a plain UTF-8 text file", Settings::FILE);
                return Err(Problem::new(cause, "Save it as UTF-8, and commit it.").into());
            }
            _ => Settings::default(),
        };
        let committed = committed.unwrap_or_default();
        let edited =
            Settings::text_on_disk(&target.dir)?.filter(|text| !text.lines().eq(committed.lines()));
        if let Some(text) = &edited {
            // What the team has committed as protected stays so.
            let protected = std::mem::take(&mut team.protected);
            team = Settings::parse(text)?;
            team.protected.extend(protected);
        }
        if target.dir.to_str().is_none() {
            let cause = format!("the path {} is not UTF-8", target.dir.display());
            return Err(Problem::new(cause, "Rename the folder.").into());
        }

        let folder = target.dir.file_name().unwrap_or_default().to_string_lossy().into_owned();

        let id =
            registered.map(|entry| entry.project_id.clone()).or(name.clone()).unwrap_or(folder);
        let key = text::slug(name.as_ref().unwrap_or(&id), 60);
        let identity = contract::Project {
            id,
            key: if key.is_empty() { "project".to_owned() } else { key },
            subdir: target.subdir.to_string_lossy().into_owned(),
            location: StoredContract::location_of(&target.dir),
        };
        let mut earlier_toolchains = Cache::open(&context.home.scans(), &target.dir, "commands");
        earlier_toolchains.is_read_only = !context.keeps_scans;
        Ok(Self {
            has_uncommitted_settings: edited.is_some(),
            notes_for_people: registered.map(notes::about_entry).unwrap_or_default(),
            settings: [registered.map(|entry| entry.settings()).unwrap_or_default(), team],
            campaign: Campaign::load(&root)?,
            fates: Memory::of(&context.home, &identity.location).fates()?,
            toolchains: Mutex::default(),
            earlier_toolchains,
            start: None,
            changes: None,
            target,
            files,
            identity,
        })
    }

    /// A boundary of these entries. Where the file system ignores case, a person's `readme.md` is
    /// git's `README.md`, so each entry is spelled as in the project.
    pub(super) fn boundary(
        &self,
        entries: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Boundary> {
        let given = Boundary::new(entries)?;
        if !self.target.repo.as_ref().is_some_and(Repo::ignores_case) {
            return Ok(given);
        }
        let known = self.files.paths().flat_map(path::ancestors).filter(|path| !path.is_empty());
        let known = HashSet::<&str>::from_iter(known);
        let by_fold =
            HashMap::<_, _>::from_iter(known.iter().map(|name| (path::folded(name), *name)));
        let spelled = |entry: &String| {
            let respell = |start: &str| {
                let real = known.get(start).or_else(|| by_fold.get(&path::folded(start)))?;
                Some(format!("{real}{}", &entry[start.len()..]))
            };
            path::ancestors(entry).find_map(respell).unwrap_or_else(|| entry.clone())
        };
        Boundary::new(given.entries().iter().map(spelled))
    }

    /// The setup and check commands for work on these paths.
    pub fn commands(&self, focus: &[String]) -> Toolchain {
        let known = || self.toolchains.lock().unwrap_or_else(PoisonError::into_inner);
        let detected = known().get(focus).cloned();
        let detected = detected.unwrap_or_else(|| self.detect_commands(focus));
        known().insert(focus.to_vec(), detected.clone());
        let setup = self.settings.iter().find_map(|settings| settings.setup.clone());
        let checks = self.settings.iter().find_map(|settings| settings.checks.clone());
        let real = |commands: Vec<String>| {
            commands.into_iter().filter(|command| !command.trim().is_empty()).collect()
        };
        Toolchain {
            setup: real(setup.unwrap_or(detected.setup)),
            checks: real(checks.unwrap_or(detected.checks)),
            ..detected
        }
    }

    fn detect_commands(&self, focus: &[String]) -> Toolchain {
        let detect = || toolchain::detect_in(&self.target, &self.files, focus);
        let Some(base) = &self.target.base else { return detect() };
        let kept = self.earlier_toolchains.get_or(&(base, &self.target.subdir, focus), || {
            let detected = detect();
            if detected.is_provisional { Err(Box::new(detected)) } else { Ok(detected) }
        });
        kept.unwrap_or_else(|not_kept| *not_kept)
    }

    pub fn grants(&self) -> Grants {
        let [_, team] = &self.settings;
        team.grants()
    }

    pub fn layout(&self, grants: &Grants) -> Layout {
        Layout::new(self.target.top().to_owned(), &self.target.subdir, &grants.read)
    }

    pub fn protected(&self) -> Result<Option<Boundary>> {
        self.paths("protected", |settings| &settings.protected)
    }

    pub fn junit(&self) -> Result<Option<Boundary>> {
        self.paths("junit", |settings| &settings.junit)
    }

    pub fn unchecked(&self) -> BTreeSet<String> {
        self.settings.iter().flat_map(|settings| settings.unchecked.clone()).collect()
    }

    pub fn ignored(&self) -> Result<Option<Boundary>> {
        self.paths("ignore", |settings| &settings.ignore)
    }

    /// Joins the paths of both sources, so that one cannot unprotect what the other protects.
    fn paths(&self, key: &str, of: fn(&Settings) -> &Vec<String>) -> Result<Option<Boundary>> {
        let entries: Vec<&String> = self.settings.iter().flat_map(of).collect();
        let boundary = (!entries.is_empty()).then(|| Boundary::new(entries)).transpose();
        boundary.map_err(|error| {
            error.context(format!("`{key}` in the registry or {}", Settings::FILE))
        })
    }
}
