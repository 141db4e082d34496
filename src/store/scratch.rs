//! A private folder for copies of a project, which no crash leaves behind for long.

use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use super::Home;
use crate::sys::{Lock, fs};

const LOCK: &str = "lock";

pub struct Scratch {
    dir: TempDir,
    _in_use: Option<Lock>,
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Unlike `TempDir`, this also removes folders that a tool made read-only.
        let _ = fs::remove(self.dir.path());
    }
}

impl Scratch {
    /// Also removes those in `parent` whose process has died.
    pub fn under(home: &Home, parent: &Path) -> Result<Self> {
        let _only_maker = home.lock(parent)?;
        fs::create_private_dir(parent)?;
        for other in fs::list(parent)? {
            if !Lock::is_held(&other.join(LOCK)) {
                // Its owner may be removing it just now.
                let _ = fs::remove(&other);
            }
        }
        let dir = tempfile::Builder::new().prefix("").tempdir_in(parent)?;
        let _in_use = Some(Lock::wait(&dir.path().join(LOCK))?);
        Ok(Self { dir, _in_use })
    }

    /// This works where the home cannot be written, as in an agent's sandbox.
    pub fn in_temp() -> Result<Self> {
        use std::os::unix::fs::PermissionsExt;
        let private = std::fs::Permissions::from_mode(0o700);
        let dir = tempfile::Builder::new().permissions(private).tempdir()?;
        Ok(Self { dir, _in_use: None })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }
}
