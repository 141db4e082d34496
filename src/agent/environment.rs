//! An environment with no variable that points into the user's checkout.

use std::ffi::OsStr;
use std::path::Path;

use crate::contract::Consent;
use crate::sys::{Env, Git};

/// With these, an editable install would have the checks test the user's copy of the code.
const CHECKOUT_VARIABLES: [&str; 5] =
    ["VIRTUAL_ENV", "PYTHONPATH", "UV_PROJECT_ENVIRONMENT", "NODE_PATH", "OLDPWD"];

pub fn without_checkout(env: &Env, checkout: &Path) -> Env {
    // A dotfiles repository contains the user's home and tools, which have to stay on `PATH`.
    let holds_home = env.path("HOME").is_some_and(|home| home.starts_with(checkout));
    let in_checkout = |path: &Path| -> bool {
        !holds_home
            && path.is_absolute()
            && path.canonicalize().unwrap_or_else(|_| path.to_owned()).starts_with(checkout)
    };
    let in_virtual_env =
        |dir: &Path| env.path("VIRTUAL_ENV").is_some_and(|venv| dir.starts_with(venv));
    let search_path = env.search_path().filter(|dir| !in_checkout(dir) && !in_virtual_env(dir));
    let points_into_checkout = |name: &str, value: &OsStr| -> bool {
        let is_setting =
            matches!(name, "SELFDEX_HOME" | "CODEX_HOME" | "CLAUDE_CONFIG_DIR" | "GEMINI_CLI_HOME");
        CHECKOUT_VARIABLES.contains(&name)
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
