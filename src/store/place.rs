//! Where a project is: naming it in a command, and finding it after a rename or a new clone.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Home;
use crate::contract::Frozen;
use crate::sys::{Repo, text};

/// A moved project is still known after this many of its latest commits were rewritten.
const MAX_REWRITTEN: usize = 50;

/// What a command without a run's id has to name, so that it finds the same project and settings.
#[derive(Debug, Clone, Default)]
pub struct Whereabouts {
    pub project_dir: Option<PathBuf>,
    /// The root, unless it is the home.
    pub root: Option<PathBuf>,
}

impl Whereabouts {
    /// The command as it is to be given in the current folder.
    pub fn command(&self, verb: &str) -> String {
        let here = std::env::current_dir().ok();
        let elsewhere = self.project_dir.as_ref().filter(|dir| Some(*dir) != here.as_ref());
        let flags = [("--project-root", elsewhere), ("--root", self.root.as_ref())];
        let flags = flags.into_iter().filter_map(|(flag, path)| {
            Some(format!(" {flag} {}", text::shell_word(&path?.to_string_lossy())))
        });
        format!("selfdex {verb}{}", String::from_iter(flags))
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub project_dir: PathBuf,
    pub git_dir: Option<PathBuf>,
}

impl Place {
    /// The first of these that holds the project: this place, the one where it was last seen, and
    /// the repository around the current folder.
    pub fn follow(
        self,
        last_seen: Option<Self>,
        home: &Home,
        contract: &Frozen,
        first_git_dir: Option<&Path>,
    ) -> Self {
        let (Some(base), Some(first_git_dir)) = (&contract.base, first_git_dir) else {
            return self;
        };
        let (store, subdir) =
            (Repo { top: home.store(first_git_dir, base) }, Path::new(&contract.project.subdir));
        let holds_project = |place: &Self| {
            let Some(repo) = place.checkout(subdir) else { return false };
            repo.has(base)
                || store.ancestors(base, MAX_REWRITTEN).iter().any(|commit| repo.has(commit))
        };
        let known = Vec::from_iter([self.clone()].into_iter().chain(last_seen));
        let remaining = known.iter().find(|place| place.git_dir.iter().any(|dir| dir.exists()));
        (known.iter().find(|place| holds_project(place)).cloned())
            .or_else(|| Self::here(home, subdir).filter(holds_project))
            .or(remaining.or(known.last()).cloned())
            .unwrap_or(self)
    }

    fn here(home: &Home, subdir: &Path) -> Option<Self> {
        let repo = Repo::discover(Path::new(".")).ok()??;
        let project_dir: PathBuf = repo.top.join(subdir).components().collect();
        (!home.holds(&repo.top)).then(|| Self { project_dir, git_dir: repo.common_dir().ok() })
    }

    fn checkout(&self, subdir: &Path) -> Option<Repo> {
        let top = self.project_dir.ancestors().nth(subdir.components().count())?;
        top.exists().then(|| Repo { top: top.to_owned() })
    }
}
