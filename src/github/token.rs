//! The user's GitHub token. It has no `Debug` or `Display`, so it cannot be shown by accident.

use std::path::Path;
use std::time::Duration;

use super::remote::{PUBLIC_HOST, is_run_by_github};
use crate::sys::{Cmd, Env};

const VARIABLES: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const ENTERPRISE_VARIABLES: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

pub struct Token {
    /// Where the token was found. Nothing else about it is ever shown.
    pub source: &'static str,
    pub(super) secret: String,
}

impl Token {
    /// The token for github.com.
    pub fn find(env: &Env) -> Option<Self> {
        Self::for_host(PUBLIC_HOST, env)
    }

    /// A repository chooses its own remotes, so a variable counts only for a host that GitHub
    /// runs or that the user has named.
    pub(super) fn for_host(host: &str, env: &Env) -> Option<Self> {
        let variables: &[&'static str] = if is_run_by_github(host) {
            &VARIABLES
        } else if env.get("GH_HOST").is_some_and(|named| named == host) {
            &ENTERPRISE_VARIABLES
        } else {
            &[]
        };
        Self::from_variables(variables, env).or_else(|| Self::from_gh(host, env))
    }

    /// The token for the host in `GITHUB_API_URL`. Whoever sets that variable also sets the token
    /// for it.
    pub(super) fn for_named_api(host: &str, env: &Env) -> Option<Self> {
        Self::from_variables(&VARIABLES, env).or_else(|| Self::for_host(host, env))
    }

    pub(super) fn from_gh(host: &str, env: &Env) -> Option<Self> {
        // With one of these set, `gh` would answer with it for any host.
        let signed_in_only = (env.clone())
            .without(|name, _| VARIABLES.contains(&name) || ENTERPRISE_VARIABLES.contains(&name));
        let gh = Cmd::new(env.find_program("gh")?, Path::new("/"), &signed_in_only)
            .args(["auth", "token", "--hostname", host])
            .deadline(Duration::from_secs(10));
        let output = gh.output().ok().filter(|output| output.exit.success())?;
        Self::new("gh auth token", str::from_utf8(&output.stdout).ok()?)
    }

    fn from_variables(names: &[&'static str], env: &Env) -> Option<Self> {
        (names.iter()).find_map(|name| Self::new(name, env.get(name)?.to_str()?))
    }

    fn new(source: &'static str, text: &str) -> Option<Self> {
        let secret = text.trim().to_owned();
        let fits_a_header =
            !secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic());
        fits_a_header.then_some(Self { source, secret })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_serves_only_its_own_host() {
        let env = Env::default()
            .with("GITHUB_TOKEN", "made-up\n")
            .with("GH_ENTERPRISE_TOKEN", "made-up-too")
            .with("GH_HOST", "code.example.com");
        let source = |host| Token::for_host(host, &env).map(|token| token.source);
        assert_eq!(source("github.com"), Some("GITHUB_TOKEN"));
        assert_eq!(source("acme.ghe.com"), Some("GITHUB_TOKEN"));
        assert_eq!(source("code.example.com"), Some("GH_ENTERPRISE_TOKEN"));
        assert_eq!(source("github.com.example.org"), None);
    }
}
