//! Small projects for tests, under real git and apart from the user's configuration.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{Files, Target};
use crate::sys::{Env, Git};

pub struct Project {
    scratch: TempDir,
    pub env: Env,
}

impl Project {
    pub fn folder(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let env = Env::capture()
            .without(|name, _| name != "PATH")
            .with("HOME", scratch.path())
            .with("GIT_CONFIG_NOSYSTEM", "1");
        let project = Self { scratch, env };
        fs::create_dir(project.path("")).unwrap();
        project.write(files);
        project
    }

    pub fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::folder(files);
        project.git(&["init", "-q"]);
        project.commit("start");
        project
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.scratch.path().join("project").join(relative)
    }

    pub fn write(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            let path = self.path(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    pub fn git(&self, args: &[&str]) -> String {
        Git::new(&self.path(""), &self.env)
            .config("user.name=Test")
            .config("user.email=test@example.com")
            .args(args)
            .line()
            .unwrap()
    }

    pub fn commit(&self, subject: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "-q", "-m", subject]);
    }

    pub fn commit_on(&self, subject: &str, date: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "-q", "-m", subject, "--date", date]);
    }

    pub fn target(&self) -> Target {
        Target::locate(&self.path("")).unwrap()
    }

    pub fn files(&self) -> Files {
        Files::read(&self.target()).unwrap()
    }
}
