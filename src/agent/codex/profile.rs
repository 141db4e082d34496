//! The permission profile: what the model's commands may reach, and proof that Codex agrees.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::protocol::{Opened, SandboxPolicy, UserConfig};
use crate::agent::Assignment;
use crate::agent::worktree::Worktree;
use crate::sys::fs;
use crate::sys::sandbox::{Reach, codex_filesystem_rules};

pub struct Profile {
    pub name: String,
    dir: PathBuf,
    filesystem: BTreeMap<String, Reach>,
    network: bool,
}

/// Where Codex is installed. Its sandbox starts every command through Codex's own program, which
/// therefore has to be readable.
pub struct Installation {
    pub home: PathBuf,
    pub program: PathBuf,
}

impl Profile {
    pub fn new(
        assignment: &Assignment<'_>,
        worktree: &Worktree,
        codex: &Installation,
        user: &UserConfig,
    ) -> Result<Self> {
        let mut access = assignment.sandbox.access.clone();
        let package =
            codex.program.ancestors().nth(2).filter(|dir| dir.join("codex-path").is_dir());
        access.readable.push(package.unwrap_or(&codex.program).to_owned());
        access.readable.extend(["skills", "tmp"].map(|name| codex.home.join(name)));
        access.readable.extend(assignment.env.path("HOME").map(|home| home.join(".agents/skills")));
        access.hidden.extend(worktree.set_dotenv_files_aside()?);
        let mut filesystem = codex_filesystem_rules(&access);
        // Unless something is denied, Codex runs a command outside the sandbox for a saved "allow" rule.
        let sign_in = fs::resolve(&codex.home.join("auth.json"))?;
        filesystem.insert(sign_in.display().to_string(), Reach::Deny);
        Ok(Self {
            name: unused_name(user),
            dir: worktree.dir.clone(),
            filesystem,
            network: access.network,
        })
    }

    /// The profile as a table of `config.toml`.
    pub fn table(&self) -> Value {
        json!({"filesystem": self.filesystem, "network": {"enabled": self.network}})
    }

    pub fn writable(&self) -> impl Iterator<Item = &Path> {
        let writable = self.filesystem.iter().filter(|(_, reach)| **reach == Reach::Write);
        writable.map(|(path, _)| Path::new(path))
    }

    /// Fails, naming the difference, if the permissions of an opened thread are not this profile's.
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
        // The reply does not say whether the working directory is writable. The check of the
        // profile's name covers that.
        granted.remove(&*self.dir);
        asked.remove(&*self.dir);

        let active = opened.active_permission_profile.as_ref();
        if active.is_some_and(|active| active.id != self.name) {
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

/// A profile of the user's with the same name would be merged into ours.
fn unused_name(user: &UserConfig) -> String {
    let mut name = "selfdex".to_owned();
    while (user.permissions.as_ref()).is_some_and(|taken| taken.contains_key(&name)) {
        name.push('_');
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_other_terms_are_refused() {
        let profile = Profile {
            name: "selfdex".to_owned(),
            dir: "/work".into(),
            filesystem: [("/work".into(), Reach::Write), ("/cache".into(), Reach::Write)].into(),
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
        // The stable schema has no such field.
        let mut stable = agreed.clone();
        stable.as_object_mut().unwrap().remove("activePermissionProfile");
        assert_eq!(confirm(stable), Ok(()));

        for (field, value) in [
            ("/sandbox/type", json!("dangerFullAccess")),
            ("/sandbox/type", json!("readOnly")),
            ("/sandbox/writableRoots", json!(["/cache", "/home"])),
            ("/sandbox/networkAccess", json!(true)),
            ("/sandbox/excludeSlashTmp", json!(false)),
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
