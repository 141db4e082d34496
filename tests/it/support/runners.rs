//! Real test runners, each at one version.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use selfdex::sys::{Env, Lock};

use super::pinned::{Pinned, list, tools};
use super::world::{Said, World, put_script};

const PYTEST: &str = "9.2.0";

const fn from_npm(name: &'static str, version: &'static str) -> Pinned {
    Pinned { program: name, package: name, version, native: true, arrange }
}

const FROM_NPM: [Pinned; 5] = [
    from_npm("ava", "6.4.1"),
    from_npm("jest", "30.5.2"),
    from_npm("vitest", "4.1.12"),
    from_npm("mocha", "12.0.3"),
    from_npm("bun", "1.5.0"),
];

fn arrange(prefix: &Path) -> Option<PathBuf> {
    fs::create_dir(prefix.join("bin")).unwrap();
    // Bun's launcher is put in place by an install script, and none is run.
    let native = list(prefix.join("node_modules/@oven")).into_iter().take(1);
    let programs =
        ["jest", "vitest", "mocha", "ava"].map(|name| prefix.join("node_modules/.bin").join(name));
    for program in
        native.map(|dir| dir.join("bin/bun")).chain(programs).filter(|path| path.exists())
    {
        let target = Path::new("..").join(program.strip_prefix(prefix).unwrap());
        symlink(target, prefix.join("bin").join(program.file_name()?)).unwrap();
    }
    Some(prefix.to_owned())
}

fn pytest() -> PathBuf {
    let installed = tools().join(format!("pytest-{PYTEST}"));
    let _only_fetcher = Lock::wait(&tools().join("lock")).unwrap();
    if !installed.exists() {
        let staging = tempfile::tempdir_in(tools()).unwrap();
        let prefix = staging.path().join("prefix");
        let pip = ["-m", "pip", "install", "--quiet", &format!("pytest=={PYTEST}"), "--target"];
        Said::of(Command::new("python3").args(pip).arg(prefix.join("lib"))).exits(0);
        put_script(
            &prefix.join("bin/pytest"),
            r#"PYTHONPATH="${0%/*}/../lib" exec python3 -m pytest "$@""#,
        );
        fs::rename(prefix, &installed).unwrap();
    }
    installed
}

impl World {
    /// Puts the runner that `command` starts on `PATH`.
    pub fn add_runner(&mut self, command: &str) {
        let real = Env::capture();
        let names = |program: &str| {
            command.split(|c: char| !c.is_alphanumeric()).any(|word| word == program)
        };
        for pinned in FROM_NPM.iter().filter(|pinned| names(pinned.program)) {
            self.add_to_path(&pinned.bin_dir());
        }
        if command.contains("pytest") {
            self.add_to_path(&pytest().join("bin"));
        }
        if command.contains("cargo") {
            let rustup = real
                .path("RUSTUP_HOME")
                .unwrap_or_else(|| real.path("HOME").unwrap().join(".rustup"));
            self.env.insert("RUSTUP_HOME", rustup.into());
            self.add_to_path(real.find_program("cargo").unwrap().parent().unwrap());
        }
        if command.starts_with("go ") {
            self.add_to_path(real.find_program("go").unwrap().parent().unwrap());
        }
        if names("ava")
            || ["jest", "mocha", "vitest", "node", "npm"].iter().any(|name| command.contains(name))
        {
            self.add_to_path(real.find_program("node").unwrap().parent().unwrap());
        }
    }
}
