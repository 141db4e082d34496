//! The permission profile: what the model's commands may reach, and proof that Codex agrees.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::protocol::{Opened, SandboxPolicy, UserConfig};
use crate::agent::worktree::Worktree;
use crate::agent::{Assignment, Role};
use crate::sys::fs;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Reach {
    Write,
    Read,
    Deny,
}

pub struct Profile {
    pub name: String,
    dir: PathBuf,
    /// The nearest entry above a path governs it. With none, it can be read.
    paths: BTreeMap<PathBuf, Reach>,
    network: bool,
}

impl Profile {
    pub fn new(
        assignment: &Assignment<'_>,
        worktree: &Worktree,
        codex_home: &Path,
        user: &UserConfig,
    ) -> Result<Self> {
        let access = &assignment.jail.access;
        let dir = worktree.dir.clone();
        let mut paths = BTreeMap::new();
        let mut set = |path: &Path, reach| fs::resolve(path).map(|path| paths.insert(path, reach));

        let own = [codex_home, assignment.scratch, &dir];
        for path in access.read_only.iter().map(PathBuf::as_path).chain(own) {
            set(path, Reach::Read)?;
        }
        for path in &access.writable {
            set(path, Reach::Write)?;
        }
        // To deny a path that is absent, Codex would create it.
        let hidden = access.hidden.iter().filter(|path| path.exists());
        for path in hidden.chain(&worktree.dotenv_files()) {
            set(path, Reach::Deny)?;
        }
        // Both can hold keys. They also make sure that something is always denied, which is what
        // stops Codex from running a command outside the sandbox for a saved "allow" rule.
        for name in ["auth.json", "config.toml"] {
            set(&codex_home.join(name), Reach::Deny)?;
        }

        // Many test suites write to /tmp by name. A read-only mount inside it is no protection,
        // as the folders above the mount could be renamed, so it opens only if it holds nothing
        // that we rely on.
        let tmp = fs::resolve(Path::new("/tmp"))?;
        let mut relied_on = paths.keys().cloned().chain(assignment.env.search_path());
        if assignment.role == Role::Worker && !relied_on.any(|path| path.starts_with(&tmp)) {
            paths.insert(tmp, Reach::Write);
        }

        // The working directory goes with the worktree around it.
        if governing(&paths, &dir) == Reach::Write {
            paths.remove(&dir);
        }
        Ok(Self { name: unused_name(user), dir, paths, network: access.network })
    }

    /// The profile as a table of `config.toml`.
    pub fn table(&self) -> Value {
        let mut filesystem = BTreeMap::from([(":root".to_owned(), Reach::Read)]);
        for (path, &reach) in &self.paths {
            let key = match (governing(&self.paths, path), reach) {
                (_, Reach::Write) | (Reach::Write, Reach::Read) => path.display().to_string(),
                (Reach::Write | Reach::Read, Reach::Deny) => deny_pattern(path),
                // Already as closed as that, and a denial inside a denial breaks the sandbox.
                (Reach::Read, Reach::Read) | (Reach::Deny, _) => continue,
            };
            filesystem.insert(key, reach);
        }
        json!({"filesystem": filesystem, "network": {"enabled": self.network}})
    }

    pub fn writable(&self) -> impl Iterator<Item = &Path> {
        (self.paths.iter())
            .filter(|(_, reach)| **reach == Reach::Write)
            .map(|(path, _)| path.as_path())
    }

    /// Says how the terms of an opened thread differ from this profile.
    pub fn confirm(&self, opened: &Opened) -> Result<(), String> {
        let (mut granted, network) = match &opened.sandbox {
            SandboxPolicy::Unconfined => return Err("it has no sandbox".to_owned()),
            SandboxPolicy::ReadOnly { network_access } => (BTreeSet::new(), *network_access),
            SandboxPolicy::WorkspaceWrite { writable_roots, network_access, exclude_slash_tmp } => {
                let tmp = (!exclude_slash_tmp).then_some(Path::new("/tmp"));
                let roots = writable_roots.iter().map(PathBuf::as_path).chain(tmp);
                (roots.collect(), *network_access)
            }
        };
        let mut asked: BTreeSet<&Path> = self.writable().collect();
        // The reply is silent on the working directory. The profile's name vouches for that.
        granted.remove(&*self.dir);
        asked.remove(&*self.dir);

        let active = opened.active_permission_profile.as_ref();
        if active.is_none_or(|active| active.id != self.name) {
            Err("it uses another permission profile".to_owned())
        } else if opened.cwd != self.dir {
            Err(format!("it works in {}", opened.cwd.display()))
        } else if granted != asked {
            Err(format!("it can write {granted:?} instead of {asked:?}"))
        } else if network != self.network {
            let state = if network { "on" } else { "off" };
            Err(format!("its network is {state}"))
        } else if opened.approval_policy != "never" || opened.approvals_reviewer != "user" {
            Err("it can be given approval to leave the sandbox".to_owned())
        } else {
            Ok(())
        }
    }
}

/// What a path would allow if it had no entry of its own.
fn governing(paths: &BTreeMap<PathBuf, Reach>, path: &Path) -> Reach {
    let nearest = path.ancestors().skip(1).find_map(|above| paths.get(above));
    nearest.copied().unwrap_or(Reach::Read)
}

/// A profile of the user's with the same name would be merged into ours.
fn unused_name(user: &UserConfig) -> String {
    let mut name = "selfdex".to_owned();
    while (user.permissions.as_ref()).is_some_and(|taken| taken.contains_key(&name)) {
        name.push('_');
    }
    name
}

/// Codex reads a denied path such as `app/[id]/.env` as a glob, and its globs match only files.
fn deny_pattern(path: &Path) -> String {
    let literal = path.display().to_string();
    match (literal.contains(['*', '?', '[', ']']), path.is_dir()) {
        (false, _) => literal,
        (true, false) => globset::escape(&literal),
        (true, true) => globset::escape(&literal) + "/**",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_other_terms_are_refused() {
        let profile = Profile {
            name: "selfdex".to_owned(),
            dir: "/work".into(),
            paths: [("/work".into(), Reach::Write), ("/cache".into(), Reach::Write)].into(),
            network: false,
        };
        let agreed = json!({
            "thread": {"id": "t"}, "model": "m", "cwd": "/work",
            "approvalPolicy": "never", "approvalsReviewer": "user",
            "activePermissionProfile": {"id": "selfdex"},
            "sandbox": {
                "type": "workspaceWrite", "writableRoots": ["/cache"],
                "networkAccess": false, "excludeSlashTmp": true,
            },
        });
        let confirm = |reply| profile.confirm(&serde_json::from_value(reply).unwrap());
        assert_eq!(confirm(agreed.clone()), Ok(()));

        for (field, value) in [
            ("/sandbox/type", json!("dangerFullAccess")),
            ("/sandbox/type", json!("readOnly")),
            ("/sandbox/writableRoots", json!(["/cache", "/home"])),
            ("/sandbox/networkAccess", json!(true)),
            ("/sandbox/excludeSlashTmp", json!(false)),
            ("/activePermissionProfile", json!(null)),
            ("/activePermissionProfile/id", json!(":workspace")),
            ("/cwd", json!("/home")),
            ("/approvalPolicy", json!("on-request")),
            ("/approvalsReviewer", json!("auto_review")),
        ] {
            let mut reply = agreed.clone();
            *reply.pointer_mut(field).unwrap() = value;
            assert!(confirm(reply).is_err(), "{field}");
        }
    }
}
