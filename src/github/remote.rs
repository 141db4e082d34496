//! From a git remote to a repository on GitHub, and the API that serves it.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::Token;
use crate::sys::{Env, Problem, Repo};

pub(super) const PUBLIC_HOST: &str = "github.com";
const OTHER_FORGES: [&str; 6] = ["gitlab", "bitbucket", "codeberg", "gitea", "sr.ht", "dev.azure"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[display("{owner}/{name}")]
pub struct Remote {
    /// The host name, with its port if the web address has one.
    pub host: String,
    pub owner: String,
    pub name: String,
}

impl Remote {
    /// Where the project's issues and CI are. In a fork's clone, that is `upstream`.
    pub fn of(repo: &Repo, env: &Env) -> Result<Option<Self>> {
        let remotes = repo.open()?.remotes()?;
        let others = remotes.iter_bytes().map(String::from_utf8_lossy);
        for name in ["upstream".into(), "origin".into()].into_iter().chain(others) {
            if let Some(remote) = Self::named(repo, &name, env)? {
                return Ok(Some(remote));
            }
        }
        Ok(None)
    }

    /// `None` if there is no such remote, or it is not on GitHub.
    pub fn named(repo: &Repo, name: &str, env: &Env) -> Result<Option<Self>> {
        let git = repo.open()?;
        // `insteadOf` can turn a shorthand into GitHub's address, or that into a mirror's.
        let written = git.config()?.get_string(&format!("remote.{name}.url")).ok();
        let rewritten = (git.find_remote(name).ok())
            .map(|remote| String::from_utf8_lossy(remote.url_bytes()).into_owned());
        let mut parsed = written.iter().chain(&rewritten).flat_map(|address| Self::parse(address));
        Ok(parsed.find(|remote| remote.is_github(env)))
    }

    /// Where a push to the remote goes, which its `pushurl` can make a fork.
    pub fn pushed_to(repo: &Repo, name: &str, env: &Env) -> Result<Option<Self>> {
        let address = repo.open()?.config()?.get_string(&format!("remote.{name}.pushurl"));
        match address.ok().as_deref().and_then(Self::parse) {
            Some(remote) => Ok(remote.is_github(env).then_some(remote)),
            None => Self::named(repo, name, env),
        }
    }

    /// `OWNER/NAME` or `HOST/OWNER/NAME`, as `gh` takes them, or an address.
    pub fn from_name(name: &str, env: &Env) -> Option<Self> {
        let host = env.get("GH_HOST").and_then(|host| host.to_str()).unwrap_or(PUBLIC_HOST);
        match name.matches('/').count() {
            1 if !name.contains(':') => Self::on(host, name),
            _ => Self::parse(name).or_else(|| Self::parse(&format!("https://{name}"))),
        }
    }

    /// An https, `ssh://`, `git://` or scp-style address of any host. Credentials in it are dropped.
    pub fn parse(address: &str) -> Option<Self> {
        let url = match address.split_once(':')? {
            (_, rest) if rest.starts_with("//") => Url::parse(address),
            (host, _) if host.contains('/') => return None,
            (host, path) => Url::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/'))),
        }
        .ok()?;
        let host = url.host_str()?.to_ascii_lowercase();
        let is_web = matches!(url.scheme(), "http" | "https");
        // Such names come from `~/.ssh/config`, for people with two accounts.
        let is_alias = !is_web
            && (host.strip_prefix("github.com").or(host.strip_prefix("github")))
                .is_some_and(|rest| !rest.contains('.'));
        let host = match url.port() {
            _ if is_alias || matches!(&*host, "ssh.github.com" | "www.github.com") => {
                PUBLIC_HOST.to_owned()
            }
            Some(port) if is_web => format!("{host}:{port}"),
            _ => host,
        };
        let path = url.path().trim_matches('/');
        Self::on(&host, path.strip_suffix(".git").unwrap_or(path))
    }

    /// `OWNER/NAME` on a host.
    pub fn on(host: &str, slug: &str) -> Option<Self> {
        let is_name = |part: &str| {
            !matches!(part, "" | "." | "..")
                && (part.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        let (owner, name) = slug.split_once('/')?;
        (is_name(owner) && is_name(name)).then(|| Self {
            host: host.to_owned(),
            owner: owner.to_owned(),
            name: name.to_owned(),
        })
    }

    /// An Enterprise server can have any name, so it is recognised by the user's variables or `gh`
    /// sign-in.
    fn is_github(&self, env: &Env) -> bool {
        let host = self.host.as_str();
        let is_other_forge = OTHER_FORGES.iter().any(|forge| host.contains(forge));
        is_run_by_github(host)
            || host.starts_with("github.")
            || env.get("GH_HOST").is_some_and(|named| named == host)
            || (!is_other_forge
                && (env.get("GITHUB_API_URL").is_some() || Token::from_gh(host, env).is_some()))
    }

    /// The API's base, and the token that belongs to it.
    pub(super) fn api(&self, env: &Env) -> Result<(Url, Option<Token>)> {
        let Some(named) = env.get("GITHUB_API_URL") else {
            let base = match self.host.as_str() {
                host if is_run_by_github(host) => format!("https://api.{host}"),
                host => format!("https://{host}/api/v3"),
            };
            return Ok((Url::parse(&base)?, Token::for_host(&self.host, env)));
        };
        let base = Url::parse(&named.to_string_lossy()).ok().filter(is_secure);
        let base = base.ok_or_else(|| {
            Problem::new(
                "GITHUB_API_URL is not an https address",
                "Set it to one such as https://HOST/api/v3, or unset it.",
            )
        })?;
        let host = base.host_str().unwrap_or_default();
        let token = Token::for_named_api(host.trim_start_matches("api."), env);
        Ok((base, token))
    }
}

pub(super) fn is_run_by_github(host: &str) -> bool {
    host == PUBLIC_HOST || host.ends_with(".ghe.com")
}

/// Whether the connection is safe from eavesdropping: https, or http to loopback.
pub(super) fn is_secure(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_same_repository() {
        for address in [
            "https://github.com/a-b/c.js",
            "https://user:made-up@www.GitHub.com/a-b/c.js.git/",
            "git@github.com:a-b/c.js.git",
            "github.com:/a-b/c.js",
            "git@github.com-work:a-b/c.js.git",
            "ssh://git@ssh.github.com:443/a-b/c.js.git",
            "git://github.com/a-b/c.js.git",
        ] {
            let remote = Remote::parse(address);
            assert_eq!(remote, Remote::on("github.com", "a-b/c.js"), "{address}");
        }
        for address in ["/srv/a/b", "./a:b/c", "file:///a/b", "h.io:a/b/c", "h.io:a"] {
            assert_eq!(Remote::parse(address), None, "{address}");
        }
    }

    #[test]
    fn each_kind_of_host_has_its_api() {
        let env = Env::default().with("GH_HOST", "code.example.com");
        let api = |address| {
            let remote = Remote::parse(address).filter(|remote| remote.is_github(&env))?;
            Some(remote.api(&env).unwrap().0.to_string())
        };
        for (address, base) in [
            ("git@github.com:a/b", "https://api.github.com/"),
            ("acme@acme.ghe.com:a/b", "https://api.acme.ghe.com/"),
            ("ssh://code.example.com:22/a/b", "https://code.example.com/api/v3"),
            ("https://github.example.com:8443/a/b", "https://github.example.com:8443/api/v3"),
        ] {
            assert_eq!(api(address).as_deref(), Some(base));
        }
        assert_eq!(api("https://git.example.com/a/b"), None);
    }

    #[test]
    fn a_token_is_never_sent_in_the_clear() {
        let env = Env::default().with("GITHUB_API_URL", "http://github.example.com/api/v3");
        assert!(Remote::on("github.com", "a/b").unwrap().api(&env).is_err());
    }
}
