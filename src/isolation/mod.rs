//! What the commands of one project may reach: the sandbox's allow-list, with the project's grants.
//!
//! An [`Isolation`] is made once for a contract. For each [`TreeDirs`] and [`Purpose`] it gives the
//! sandbox in which setup, checks, hooks and an agent's commands run.

mod caches;
mod hooks;
mod needs;
mod read_grants;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use crate::agent::without_checkout;
use crate::contract::{Grants, digest, secret};
use crate::store::Context;
use crate::sys::sandbox::{Downloads, Sandbox, SandboxKind, programs_named_in, toolchain_times};
use crate::sys::{Env, GitConfig, Hint, Worktree, fs};
pub use caches::{expire_test_results, is_build_cache, is_download, is_portable};
pub use needs::{DenialLog, Grant, Need};
pub use read_grants::Layout;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Setup has the network, and may install hooks and settings in the tree's `.git`.
    Setup,
    /// Setup on code that an agent wrote. It has only what an earlier setup downloaded.
    Rebuild,
    /// Checks can only read the tree's `.git`.
    Check,
    /// An agent's commands get what checks do, and their package managers use what is downloaded.
    Agent,
    /// A check of the base commit. What it compiles of the dependencies is kept for later checks.
    Baseline,
    /// A git hook may commit in the tree's `.git`, and gets no more network than a check.
    Hook,
}

/// One checked-out tree, and the folder of caches that goes with it.
#[derive(Clone)]
pub struct TreeDirs {
    pub tree: Worktree,
    pub cache: PathBuf,
}

impl TreeDirs {
    /// The settings that git needs in the tree. Even `git status` has git-lfs write a file, and
    /// `.git` is read-only to checks.
    pub fn git_config(&self) -> GitConfig {
        GitConfig::default().with("lfs.storage", self.cache.join("lfs").to_string_lossy())
    }
}

pub struct Isolation {
    /// The user's environment, without the variables that point into their checkout.
    pub user: Env,
    layout: Layout,
    grants: Grants,
    /// The sandbox before a home and a tree are added to it.
    base: Sandbox,
    /// The user's name and default branch, which tests that use git rely on.
    git_defaults: GitConfig,
    temp_links: PathBuf,
}

impl Isolation {
    pub fn new(
        context: &Context,
        sandbox: SandboxKind,
        layout: Layout,
        grants: &Grants,
        network: bool,
    ) -> Result<Self> {
        let user = without_checkout(&context.env, &layout.checkout);
        let mut base = Sandbox::new(sandbox, &user, &context.private_folders(&layout.checkout));
        base.access.network = network;
        base.access.ports.clone_from(&grants.ports);
        for granted in layout.resolve(&grants.read, context)? {
            base.access.hidden.extend(read_grants::secrets_in(&granted));
            base.access.readable.push(granted);
        }
        base.secrets = passed_variables(grants, &context.env);
        let is_default =
            |key: &str, _: &str| matches!(key, "user.name" | "user.email" | "init.defaultbranch");
        let git_defaults = GitConfig::read(Path::new("/"), &user)?.only(is_default);
        let temp_links = context.home.temp_links();
        Ok(Self { user, layout, grants: grants.clone(), base, git_defaults, temp_links })
    }

    /// Makes readable the programs that these commands name by an absolute path.
    pub fn for_commands<'c>(mut self, commands: impl IntoIterator<Item = &'c String>) -> Self {
        let words = commands.into_iter().filter_map(|command| shlex::split(command)).flatten();
        self.base.access.readable.extend(programs_named_in(words, &self.user));
        self
    }

    pub fn project_in(&self, dirs: &TreeDirs) -> PathBuf {
        dirs.tree.top.join(&self.layout.subdir).components().collect()
    }

    pub fn sandbox(&self, dirs: &TreeDirs, purpose: Purpose) -> Result<Sandbox> {
        let downloads = if matches!(purpose, Purpose::Setup | Purpose::Rebuild) {
            Downloads::Own
        } else {
            Downloads::OwnOrUsers
        };
        let sandbox = self.base.clone().with_home(&dirs.cache, &self.user, downloads)?;
        let short_name = &digest(dirs.cache.as_os_str().as_encoded_bytes())[..8];
        let mut sandbox = sandbox.with_short_temp(&dirs.cache, &self.temp_links, short_name)?;
        fs::write_below(&dirs.cache, "home/.gitconfig", self.git_defaults.to_text())?;
        for granted in &self.grants.read {
            sandbox.link_into_home(&self.layout.path_of(granted, &self.user), &self.user)?;
        }
        let access = &mut sandbox.access;
        access.readable.extend(self.layout.folder_of_links(&dirs.tree.top));
        access.writable.push(dirs.tree.top.clone());
        access.network |= purpose == Purpose::Setup;
        for tree in dirs.tree.with_submodules()? {
            access.readable.push(tree.shown_objects());
            if matches!(purpose, Purpose::Check | Purpose::Agent | Purpose::Baseline)
                && fs::is_real_dir(&tree.git_dir())
            {
                access.readable.push(tree.git_dir());
            }
        }
        if matches!(purpose, Purpose::Rebuild | Purpose::Agent) && !sandbox.access.network {
            sandbox.env = caches::offline(sandbox.env);
        }
        sandbox.env = caches::in_folder(sandbox.env, &dirs.cache);
        if purpose == Purpose::Baseline {
            sandbox.env = caches::writing_bytecode(sandbox.env);
        }
        sandbox.env = self.with_grants(sandbox.env);
        Ok(sandbox)
    }

    /// The environment for a command that runs outside the sandbox, with the same caches and
    /// grants.
    pub fn unconfined_env(&self, dirs: &TreeDirs) -> Result<Env> {
        fs::create_private_dir(&dirs.cache)?;
        let tmp = fs::create_dir_below(&dirs.cache, "tmp")?;
        let env = caches::in_folder(self.user.clone(), &dirs.cache).with("TMPDIR", tmp);
        Ok(self.with_grants(env).with_all(&self.base.secrets))
    }

    /// Copies the `included` ignored files into a fresh tree, and puts each granted path that is
    /// relative to the project where the project expects it.
    pub fn add_from_checkout(&self, dirs: &TreeDirs, included: &[String]) -> Result<()> {
        for file in included {
            let path = self.layout.subdir.join(file);
            let source = self.layout.checkout.join(&path);
            std::fs::copy(&source, fs::vacate_below(&dirs.tree.top, path)?)
                .with_context(|| format!("cannot copy {}", source.display()))
                .hint("Put it back and resume, or plan again.")?;
        }
        self.layout.link(&self.grants.read, &dirs.tree.top, &self.user)
    }

    /// Whether a tree has links that only the sandbox keeps a command from writing through.
    pub fn links_to_users_files(&self) -> bool {
        self.grants.read.iter().any(|path| read_grants::is_relative(path))
    }

    /// The names of the user's variables that no command gets.
    pub fn withheld(&self) -> Vec<String> {
        let given = self.with_grants(caches::in_folder(self.base.full_env(), Path::new("/")));
        // Every command gets its own of these.
        let replaced = ["HOME", "TMPDIR", "PWD", "SHLVL", "CI", "_"];
        let is_withheld = |name: &str| given.get(name).is_none() && self.user.get(name).is_some();
        let names = self.user.names().filter(|name| !replaced.contains(&name.as_str()));
        names.filter(|name| is_withheld(name)).collect()
    }

    /// A digest that changes when a toolchain is installed or chosen anew, or a variable that
    /// commands inherit changes.
    pub fn toolchain_stamp(&self) -> String {
        let env = self.base.env.clone().without(|name, _| matches!(name, "TERM" | "COLORTERM"));
        digest(format!("{:?}", (Vec::from_iter(env.iter()), toolchain_times(&self.user))))
    }

    /// The names of the granted variables that the user has set.
    pub fn passed(&self) -> Vec<String> {
        self.base.secrets.names().collect()
    }

    fn with_grants(&self, env: Env) -> Env {
        self.grants.env.iter().fold(env, |env, (name, value)| env.with(name, value))
    }
}

/// The user's values of the granted variables. From now on they are masked in every text.
pub fn passed_variables(grants: &Grants, env: &Env) -> Env {
    let passed = env.clone().without(|name, _| !grants.pass_env.contains(name));
    for (name, value) in passed.iter() {
        secret::remember(&name.to_string_lossy(), &value.to_string_lossy());
    }
    for (name, value) in &grants.env {
        secret::remember_literal(name, value);
    }
    passed
}
