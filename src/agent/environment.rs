//! An environment with no variable that points into the user's checkout.

use std::ffi::OsStr;
use std::path::Path;

use crate::contract::Consent;
use crate::lang::api::build::all_tools;
use crate::sys::words::listed;
use crate::sys::{Env, Git};

pub fn without_checkout(env: &Env, checkout: &Path) -> Env {
    // A dotfiles repository contains the user's home and tools, which have to stay on `PATH`.
    let holds_home = env.path("HOME").is_some_and(|home| home.starts_with(checkout));
    let in_checkout = |path: &Path| -> bool {
        !holds_home
            && path.is_absolute()
            && path.canonicalize().unwrap_or_else(|_| path.to_owned()).starts_with(checkout)
    };
    let activated =
        Vec::from_iter(all_tools().filter_map(|tools| env.path(tools.caches.activated?)));
    let is_activated = |dir: &Path| activated.iter().any(|top| dir.starts_with(top));
    let search_path = env.search_path().filter(|dir| !in_checkout(dir) && !is_activated(dir));
    let points_into_checkout = |name: &str, value: &OsStr| -> bool {
        let is_setting =
            matches!(name, "SELFDEX_HOME" | "CODEX_HOME" | "CLAUDE_CONFIG_DIR" | "GEMINI_CLI_HOME");
        name == "OLDPWD"
            || all_tools().any(|tools| listed(tools.caches.load_paths, name))
            || (!is_setting && std::env::split_paths(value).any(|path| in_checkout(&path)))
    };
    Git::without_redirects(env.clone().without(points_into_checkout))
        .with("PATH", std::env::join_paths(search_path).unwrap_or_default())
        .with(Consent::CHILD_MARKER, "1")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_leads_back_to_the_checkout() {
        let env = Env::default()
            .with("HOME", "/u")
            .with("PATH", "/u/app/node_modules/.bin:/venvs/app/bin:.:/u/app2/bin:/usr/bin")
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
