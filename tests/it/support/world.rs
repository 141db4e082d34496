//! A user's machine in a scratch folder: a home, a repository with uncommitted work, and Selfdex.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use selfdex::sys::Env;
use serde_json::Value;
use tempfile::TempDir;

use super::codex;

/// Passes until `src/app.txt` says "broken".
pub const CHECK: &str = "sh check.sh";

const PROJECT: [(&str, &str); 6] = [
    ("README.md", "# App\n"),
    ("notes.txt", "notes\n"),
    (".gitignore", ".env\nbuild/\n"),
    ("src/app.txt", "hello\n"),
    ("tests/test_app.sh", "true\n"),
    ("check.sh", "if grep -r broken src; then echo 'the app is broken'; exit 1; fi\n"),
];

pub struct World {
    pub dir: PathBuf,
    pub project: PathBuf,
    pub env: BTreeMap<&'static str, OsString>,
    _scratch: TempDir,
}

#[derive(Debug)]
pub struct Said {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    pub fn new() -> Self {
        Self::with_files(&[])
    }

    /// The usual project, with these files committed too.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let dir = scratch.path().canonicalize().unwrap();
        let git = Env::capture().find_program("git").unwrap();
        let mut path = codex::search_path();
        path.push(format!(":{}", git.parent().unwrap().display()));
        let env = [
            ("HOME", dir.join("home").into()),
            ("PATH", path),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_ALLOW_PROTOCOL", "file".into()),
        ];
        let world = Self { project: dir.join("my app"), dir, env: env.into(), _scratch: scratch };
        put(
            &world.dir.join("home/.gitconfig"),
            "[user]\nname = Test\nemail = test@example.invalid\n",
        );
        for (path, content) in PROJECT.iter().chain(files) {
            put(&world.project.join(path), content);
        }
        world.git(&["init", "--quiet", "--initial-branch=main"]);
        world.commit("chore: start");

        put(&world.project.join("notes.txt"), "stashed\n");
        world.git(&["stash", "--quiet"]);
        put(&world.project.join("notes.txt"), "staged\n");
        world.git(&["add", "notes.txt"]);
        put(&world.project.join("notes.txt"), "edited\n");
        put(&world.project.join("untracked.txt"), "mine\n");
        put(&world.project.join(".env"), "KEY=made-up-checkout-secret\n");
        world
    }

    pub fn add_to_path(&mut self, dir: &Path) {
        let path = self.env.get_mut("PATH").unwrap();
        *path = format!("{}:{}", dir.display(), path.display()).into();
    }

    pub fn home(&self) -> PathBuf {
        self.dir.join("home/.selfdex")
    }

    /// Where the default home has its trees and caches.
    pub fn trees(&self) -> PathBuf {
        self.dir.join("home/selfdex-trees")
    }

    /// Every file in Selfdex's two folders.
    pub fn stored(&self) -> Files {
        contents(&self.home()).into_iter().chain(contents(&self.trees())).collect()
    }

    /// The workspace of a contract's first run.
    pub fn workspace(&self, id: &str) -> PathBuf {
        self.trees().join(format!("worktrees/{}-1/workspace", &id[..12]))
    }

    /// A path in the project's first verification tree, which may not be there yet.
    pub fn in_verification(&self, path: &str) -> Option<PathBuf> {
        let projects = selfdex::sys::fs::list(&self.trees().join("cache")).unwrap();
        Some(projects.first()?.join("v0/proving").join(path)).filter(|path| path.exists())
    }

    /// Runs a script in the project, as the user would.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Said::of(&mut self.command("sh", &["-ec", script])).exits(0).stdout.trim_end().to_owned()
    }

    pub fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message", message]);
    }

    pub fn command(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(args)
            .current_dir(&self.project)
            .env_clear()
            .envs(&self.env)
            .stdin(Stdio::null());
        command
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let said = Said::of(&mut self.command("git", args));
        assert_eq!(said.code, 0, "git {args:?}: {said:#?}");
        said.stdout.trim_end().to_owned()
    }

    pub fn selfdex(&self, args: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_selfdex"), args)
    }

    pub fn text(&self, args: &[&str]) -> Said {
        Said::of(&mut self.selfdex(args))
    }

    /// Fails if the answer names a next command that Selfdex would not accept.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Said {
        let said = Said::of(self.selfdex(args).args(["--format", "json"]));
        let answer: Value = serde_json::from_str(&said.stdout).unwrap_or_default();
        for report in answer["runs"].as_array().into_iter().flatten().chain([&answer]) {
            if let Some(next) = report["next"].as_str() {
                let parsed = selfdex::cli::parse(&shlex::split(next).unwrap());
                assert!(parsed.is_ok(), "`{next}` after {args:?}: {parsed:?}");
            }
        }
        said
    }

    /// Runs the command that an answer names as the next, with these flags added.
    #[track_caller]
    pub fn follows(&self, said: &Said, flags: &[&str]) -> Said {
        let words = shlex::split(&said.string("/next")).unwrap();
        self.json(&Vec::from_iter(words[1..].iter().map(String::as_str).chain(flags.to_vec())))
    }

    /// Freezes a task on `src` with the usual check, unless the flags say otherwise.
    #[track_caller]
    pub fn plan(&self, flags: &[&str]) -> String {
        let mut args = [&["plan"], flags].concat();
        for default in [["--task", "Greet the world"], ["--write", "src"], ["--check", CHECK]] {
            if !flags.contains(&default[0]) && !flags.contains(&"--from") {
                args.extend(default);
            }
        }
        self.json(&args).exits(0).string("/contract/id")
    }

    #[track_caller]
    pub fn approved(&self, flags: &[&str]) -> String {
        let id = self.plan(flags);
        let zones = flags.windows(2).filter(|pair| pair[0] == "--allow").flatten().copied();
        let args = Vec::from_iter(["approve", &id, "--yes"].into_iter().chain(zones));
        self.json(&args).is(0, "approved", "open");
        id
    }

    /// A manual run that waits for edits: its id and its workspace.
    #[track_caller]
    pub fn by_hand(&self, flags: &[&str]) -> (String, PathBuf) {
        let id = self.approved(&[&["--agent", "manual"], flags].concat());
        let workspace = self.json(&["run", &id]).is(0, "working", "open").string("/workspace");
        (id, workspace.into())
    }

    /// A manual run with one good edit, at the gate.
    #[track_caller]
    pub fn ready(&self, flags: &[&str]) -> (String, PathBuf) {
        let (id, workspace) = self.by_hand(flags);
        put(&workspace.join("src/app.txt"), "hello, world\n");
        self.json(&["verify", &id]).is(0, "ready", "open");
        (id, workspace)
    }

    /// Adds shell scripts as command agents.
    pub fn agents(&self, scripts: &[(&str, &str)]) {
        let table = |(name, script): &(&str, &str)| {
            format!("[agents.{name}]\ncommand = ['sh', '-c', {}]\n", Value::from(*script))
        };
        put(&self.home().join("config.toml"), &String::from_iter(scripts.iter().map(table)));
    }

    #[track_caller]
    pub fn record(&self, id: &str) -> String {
        fs::read_to_string(self.json(&["status", id]).string("/record")).unwrap()
    }

    /// Every byte that is the user's: their files, and the whole of `.git`.
    pub fn checkout(&self) -> Files {
        contents(&self.project)
    }

    #[track_caller]
    pub fn is_untouched_since(&self, before: &Files) {
        assert_eq!(differences(before, &self.checkout()), [] as [PathBuf; 0]);
    }

    /// The gate adds a pack of objects and a branch, and changes nothing that was there.
    #[track_caller]
    pub fn gained_only_commits_since(&self, before: &Files) {
        let mut changed = differences(before, &self.checkout());
        let added =
            [".git/objects/pack", ".git/refs/heads/selfdex", ".git/logs/refs/heads/selfdex"];
        changed.retain(|path| {
            before.contains_key(path) || !added.iter().any(|dir| path.starts_with(dir))
        });
        assert_eq!(changed, [] as [PathBuf; 0]);
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl Said {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn is(self, code: i32, phase: &str, status: &str) -> Self {
        let actual = (self.code, &self.at("/phase"), &self.at("/status"));
        assert_eq!(
            actual,
            (code, &phase.into(), &status.into()),
            "\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Each finding as `code`, or `code path`.
    #[track_caller]
    pub fn finds(self, expected: &[&str]) -> Self {
        let brief = |finding: &Value| {
            Vec::from_iter(["code", "path"].iter().filter_map(|key| finding[key].as_str()))
                .join(" ")
        };
        let actual = Vec::from_iter(self.at("/findings").as_array().unwrap().iter().map(brief));
        assert_eq!(actual, expected, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn mentions(self, text: &str) -> Self {
        has(&format!("{}\n{}", self.stdout, self.stderr), &[text]);
        self
    }

    #[track_caller]
    pub fn at(&self, pointer: &str) -> Value {
        let json: Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"));
        assert_eq!(json["schema_version"], 1);
        json.pointer(pointer)
            .cloned()
            .unwrap_or_else(|| panic!("no {pointer} in\n{}\n{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn string(&self, pointer: &str) -> String {
        self.at(pointer).as_str().unwrap().to_owned()
    }
}

#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    // A screen may wrap a phrase anywhere.
    let unwrapped = Vec::from_iter(text.split_whitespace()).join(" ");
    for part in parts {
        assert!(text.contains(part) || unwrapped.contains(part), "no {part:?} in:\n{text}");
    }
}

pub fn put(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn put_script(path: &Path, body: &str) {
    put(path, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// The mode and bytes of each file, by its path.
pub type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

pub fn differences(before: &Files, after: &Files) -> Vec<PathBuf> {
    let paths = std::collections::BTreeSet::from_iter(before.keys().chain(after.keys()));
    paths.into_iter().filter(|path| before.get(*path) != after.get(*path)).cloned().collect()
}

pub fn contents(dir: &Path) -> Files {
    let files = walkdir::WalkDir::new(dir)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let read = |entry: walkdir::DirEntry| {
        let mode = fs::metadata(entry.path()).unwrap().permissions().mode();
        (
            entry.path().strip_prefix(dir).unwrap().to_owned(),
            (mode, fs::read(entry.path()).unwrap()),
        )
    };
    files.map(read).collect()
}

/// Waits for something that another process will do. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        assert!(started.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
