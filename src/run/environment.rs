//! The environment of everything that runs in a worktree. Nothing in it leads to the checkout.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::contract::{Consent, keywords};
use crate::sys::{Env, Git};

keywords! {
    pub enum Side {
        /// Where the agent edits.
        Workspace = "workspace",
        /// Where Selfdex checks and commits. No agent can write there.
        Proving = "proving",
    }
}

/// With these, an editable install would have the checks test the user's copy of the code.
const LEAD_BACK: [&str; 5] = [
    "VIRTUAL_ENV",
    "PYTHONPATH",
    "UV_PROJECT_ENVIRONMENT",
    "NODE_PATH",
    "OLDPWD",
];

const CACHES: [(&str, &str); 11] = [
    ("TMPDIR", "tmp"),
    ("XDG_CACHE_HOME", "xdg"),
    ("CARGO_TARGET_DIR", "cargo"),
    ("CARGO_BUILD_BUILD_DIR", "cargo"),
    ("GOCACHE", "go"),
    ("GRADLE_USER_HOME", "gradle"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("npm_config_cache", "npm"),
    ("YARN_CACHE_FOLDER", "yarn"),
    ("BUN_INSTALL_CACHE_DIR", "bun"),
];

pub fn without_checkout(env: &Env, checkout: &Path) -> Env {
    // A repository of dotfiles holds the user's home, and with it their tools.
    let holds_home = env
        .path("HOME")
        .is_some_and(|home| home.starts_with(checkout));
    let in_checkout = |path: &Path| -> bool {
        !holds_home
            && path.is_absolute()
            && path
                .canonicalize()
                .unwrap_or_else(|_| path.to_owned())
                .starts_with(checkout)
    };
    let in_virtual_env = |dir: &Path| {
        env.path("VIRTUAL_ENV")
            .is_some_and(|venv| dir.starts_with(venv))
    };
    let search_path = env
        .search_path()
        .filter(|dir| !in_checkout(dir) && !in_virtual_env(dir));
    let leads_back = |name: &str, value: &OsStr| -> bool {
        let is_setting = matches!(name, "SELFDEX_HOME" | "CODEX_HOME");
        LEAD_BACK.contains(&name)
            || (!is_setting && std::env::split_paths(value).any(|path| in_checkout(&path)))
    };
    Git::without_redirects(env.clone().without(leads_back))
        .with(
            "PATH",
            std::env::join_paths(search_path).unwrap_or_default(),
        )
        .with(Consent::CHILD_MARKER, "1")
}

pub fn with_caches(env: Env, cache: &Path) -> Env {
    (CACHES.iter().fold(env, |env, (name, folder)| {
        env.with(name, cache.join(folder))
    }))
    .with("POETRY_VIRTUALENVS_IN_PROJECT", "true")
    // Python trusts a cached module of the same size and second, and so can miss a quick edit.
    .with("PYTHONDONTWRITEBYTECODE", "1")
}

/// Cargo and Go keep downloads in the user's own folders, and run none of a project's code to get them.
pub fn download_folders(command: &str, env: &Env) -> Vec<PathBuf> {
    let folder = |variable: &str, default: &str| {
        env.path(variable)
            .or_else(|| Some(env.path("HOME")?.join(default)))
    };
    let words =
        shlex::split(command).filter(|_| !command.contains([';', '&', '|', '$', '`', '\n', '>']));
    let words = words.unwrap_or_default();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["cargo", "fetch", ..] => Vec::from_iter(folder("CARGO_HOME", ".cargo")),
        ["go", "mod", "download", ..] => {
            Vec::from_iter(env.path("GOMODCACHE").or(folder("GOPATH", "go")))
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_leads_back_to_the_checkout() {
        let env = Env::default()
            .with("HOME", "/u")
            .with(
                "PATH",
                "/u/app/node_modules/.bin:/venvs/app/bin:.:/u/app2/bin:/usr/bin",
            )
            .with("VIRTUAL_ENV", "/venvs/app")
            .with("PYTHONPATH", "src")
            .with("npm_config_local_prefix", "/u/app")
            .with("GIT_DIR", ".git")
            .with("LANG", "C");
        let env = without_checkout(&env, Path::new("/u/app"));

        let names: Vec<_> = env.iter().map(|(name, _)| name.to_str().unwrap()).collect();
        assert_eq!(names, ["HOME", "LANG", "PATH", "SELFDEX_RUN"]);
        assert_eq!(env.get("PATH").unwrap(), "/u/app2/bin:/usr/bin");
    }
}
