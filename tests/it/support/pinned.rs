//! The real agent programs and test runners, each at one version, fetched on first use into the ignored `.tools`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use selfdex::sys::Lock;

pub struct Pinned {
    pub program: &'static str,
    pub package: &'static str,
    pub version: &'static str,
    /// Whether the program comes in an optional package for the platform.
    pub native: bool,
    /// Given the folder that npm installed into, returns the one to keep. It has `bin/<program>`.
    pub arrange: fn(&Path) -> Option<PathBuf>,
}

impl Pinned {
    /// The folder that holds the program, and no other.
    pub fn bin_dir(&self) -> PathBuf {
        self.dir().join("bin")
    }

    pub fn dir(&self) -> PathBuf {
        let tools = tools();
        let installed = tools.join(format!("{}-{}", self.program, self.version));
        if !installed.exists() {
            let _only_fetcher = Lock::wait(&tools.join("lock")).unwrap();
            if !installed.exists() {
                self.fetch(&tools, &installed);
            }
        }
        installed
    }

    /// The folder appears whole or not at all.
    fn fetch(&self, tools: &Path, installed: &Path) {
        let package = format!("{}@{}", self.package, self.version);
        let staging = tempfile::tempdir_in(tools).unwrap();
        let prefix = staging.path().join("prefix");
        let optional = if self.native { "--include" } else { "--omit" };
        let npm = Command::new("npm")
            .args(["install", "--ignore-scripts", optional, "optional"])
            .args(["--no-audit", "--no-fund", &package, "--prefix"])
            .arg(&prefix)
            .output()
            .unwrap_or_else(|error| panic!("npm is needed to fetch {package}: {error}"));
        let stderr = String::from_utf8_lossy(&npm.stderr);
        assert!(npm.status.success(), "npm could not fetch {package}:\n{stderr}");
        let kept = (self.arrange)(&prefix)
            .unwrap_or_else(|| panic!("{package} has no program for this platform:\n{stderr}"));
        fs::rename(kept, installed).unwrap();
    }
}

pub fn tools() -> PathBuf {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools");
    fs::create_dir_all(&tools).unwrap();
    tools
}

pub fn list(dir: PathBuf) -> Vec<PathBuf> {
    selfdex::sys::fs::list(&dir).unwrap()
}
