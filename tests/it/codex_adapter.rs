//! The agent layer against the real Codex, with only the model scripted.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use selfdex::agent::{self, Activity, Assignment, Failure, Role, Turn, WorkerReport};
use selfdex::contract::Agent;
use selfdex::sys::sandbox::{Access, Sandbox, SandboxKind};
use selfdex::sys::{Env, Stop};
use tempfile::TempDir;

use crate::support::codex;
use crate::support::model::{Caller, Model};

mod command_agents;
mod confinement;
mod preflight;
mod protocol;
mod turns;

const PROMPT: &str = "Fix the greeting.";

/// A machine as a run finds it, and the terms of the next turn.
struct Bench {
    root: TempDir,
    model: Model,
    agent: Agent,
    role: Role,
    env: Env,
    /// What the jail has besides the system's folders and the toolchains.
    access: Access,
    /// The names of variables that are granted.
    passed: Vec<&'static str>,
    max_subagents: u32,
    deadline: Duration,
    resume: Option<String>,
    stop: Stop,
}

impl Bench {
    const WORKTREE: &str = "home/.selfdex/worktree";
    /// The project is a folder inside the worktree.
    const PROJECT: &str = "home/.selfdex/worktree/app";

    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let dir = |name: &str| {
            let path = root.path().join(name);
            fs::create_dir_all(&path).unwrap();
            path
        };
        let (tmp, cache) = (dir("home/.selfdex/tmp"), dir("home/.selfdex/cache"));
        let env = Env::default()
            .with("PATH", codex::search_path())
            .with("HOME", dir("home"))
            .with("CODEX_HOME", dir("codex"))
            .with("TMPDIR", &tmp);
        let access =
            Access { writable: vec![dir(Self::WORKTREE), cache, tmp], ..Access::default() };
        let mut bench = Self {
            root,
            model: Model::start(),
            agent: Agent::Codex,
            role: Role::Worker,
            env,
            access,
            passed: Vec::new(),
            max_subagents: 2,
            deadline: Duration::from_secs(120),
            resume: None,
            stop: Stop::default(),
        };
        bench.put("checkout/app/greeting.txt", "helo\n");
        bench.git("init");
        bench.git("add .");
        bench.git("-c user.name=t -c user.email=t@example.com commit -m start");
        bench.git(&format!("clone . ../{}", Self::WORKTREE));
        bench.access.readable.push(bench.path(Self::WORKTREE).join(".git"));
        bench.configure("");
        bench
    }

    fn for_reviewer(mut self) -> Self {
        self.role = Role::Reviewer;
        self.access.writable = vec![self.path("home/.selfdex/tmp")];
        self.access.readable = vec![self.path(Self::PROJECT)];
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn in_project(&self, name: &str) -> PathBuf {
        self.path(Self::PROJECT).join(name)
    }

    fn put(&self, name: &str, content: &str) -> PathBuf {
        let path = self.path(name);
        selfdex::sys::fs::replace(&path, content).unwrap();
        path
    }

    fn git(&self, args: &str) {
        let git = selfdex::sys::Cmd::new("git", &self.path("checkout"), &self.env);
        assert!(git.args(args.split(' ')).output().unwrap().exit.success());
    }

    fn configure(&self, extra: &str) {
        codex::write_config(&self.path("codex"), &self.model, extra);
    }

    fn set(&mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) {
        self.env = self.env.clone().with(name, value);
    }

    /// Puts a shell script first on `PATH`.
    fn install(&mut self, name: &str, script: &str) {
        let file = self.put(&format!("bin/{name}"), &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
        let folders = [self.path("bin")].into_iter().chain(self.env.search_path());
        let path = std::env::join_paths(folders).unwrap();
        self.set("PATH", path);
    }

    fn sandbox(&self) -> Sandbox {
        let mut sandbox = Sandbox::new(SandboxKind::detect(&self.env), &self.env, &[]);
        sandbox.access.readable.extend(self.access.readable.clone());
        sandbox.access.writable.extend(self.access.writable.clone());
        sandbox.access.network = self.access.network;
        sandbox.env = sandbox
            .env
            .with("HOME", self.path("home/.selfdex/tmp"))
            .with("TMPDIR", self.path("home/.selfdex/tmp"));
        sandbox.secrets = self.env.clone().without(|name, _| !self.passed.contains(&name));
        sandbox
    }

    fn try_turn(&self, watch: &mut dyn FnMut(Activity)) -> anyhow::Result<Turn> {
        let assignment = Assignment {
            selfdex: env!("CARGO_BIN_EXE_selfdex").as_ref(),
            role: self.role,
            prompt: PROMPT,
            answer_schema: &WorkerReport::schema(),
            dir: &self.path(Self::PROJECT),
            env: &self.env,
            fence: None,
            sandbox: &self.sandbox(),
            model: None,
            effort: None,
            max_subagents: self.max_subagents,
            deadline: self.deadline,
            resume: self.resume.as_deref(),
            scratch: &self.path("home/.selfdex/scratch"),
            stop: &self.stop,
        };
        agent::take_turn(&self.agent, &assignment, watch)
    }

    fn watched_turn(&self) -> (Turn, Vec<Activity>) {
        let mut seen = Vec::new();
        let turn = self.try_turn(&mut |activity| seen.push(activity));
        (turn.unwrap(), seen)
    }

    #[track_caller]
    fn answer(&self) -> String {
        self.watched_turn().0.answer.unwrap()
    }

    #[track_caller]
    fn failure(&self) -> Failure {
        self.watched_turn().0.answer.unwrap_err()
    }

    /// Everything that the model's tools have told it.
    fn tool_output(&self, caller: Caller) -> String {
        self.model.last_call(caller).tool_outputs().join("\n")
    }
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn session_in(seen: &[Activity]) -> String {
    match seen.first() {
        Some(Activity::Session(id)) => id.clone(),
        other => panic!("the first activity is {other:?}"),
    }
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
