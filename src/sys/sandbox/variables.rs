//! The variables that a sandboxed command inherits: those of the locale and of toolchains.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Access, home, toolchains};
use crate::sys::{Env, text};

const NAMES: &str = "PATH USER LOGNAME SHELL TERM COLORTERM NO_COLOR LANG LANGUAGE TZ SELFDEX_RUN \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY GIT_CONFIG_NOSYSTEM GIT_ALLOW_PROTOCOL \
    CC CXX AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS MACOSX_DEPLOYMENT_TARGET \
    GOPROXY GOFLAGS GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB GOINSECURE GOTOOLCHAIN GOEXPERIMENT \
    JAVA_OPTS JAVA_TOOL_OPTIONS MAVEN_OPTS MAVEN_ARGS GRADLE_OPTS NODE_OPTIONS";

const PREFIXES: &str = "LC_ CARGO_ RUST CGO_ CMAKE_ NPM_CONFIG_ YARN_ COREPACK_ NVM_ FNM_ \
    PIP_ UV_ POETRY_ PYENV_ PYTHON CONDA_ MAMBA_ ASDF_ MISE_ RBENV_ DOTNET_ NIX_ OPENBLAS_";

pub fn allowed(user: &Env, access: &Access) -> Env {
    let is_visible = access.visibility();
    let inherited = |(name, value): (&std::ffi::OsString, &std::ffi::OsString)| {
        let name = name.to_str().filter(|name| is_listed(name) && !home::moves_a_folder(name))?;
        let value = text::without_url_credentials(value.to_str()?);
        // A tool that is sent to a folder that it cannot see fails, where its default would work.
        let is_one_path = value.starts_with('/') && !value.contains([':', ' ']) && name != "PATH";
        let leads_nowhere = is_one_path && !is_visible(Path::new(&*value));
        let is_secret =
            is_credential_variable(name, OsStr::new(&*value)) || sets_a_password(&value);
        (!leads_nowhere && !is_secret).then(|| (name.into(), (&*value).into()))
    };
    Env::from(Vec::from_iter(user.iter().filter_map(inherited)))
        // mise refuses a project's settings in a folder that it has not seen before.
        .with("MISE_TRUSTED_CONFIG_PATHS", "/")
}

fn is_listed(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    NAMES.split_whitespace().chain(toolchains::NAMED_BY).any(|listed| listed == name)
        || PREFIXES.split_whitespace().any(|prefix| name.starts_with(prefix))
}

/// Whether a value holds a password, such as `-Dhttp.proxyPassword=…` or a proxy given as
/// `user:password@host`.
fn sets_a_password(value: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(password|passphrase|token|secret)s?\s*=|^[^/\s:]+:[^/\s]+@")
            .expect("a valid pattern")
    });
    PATTERN.is_match(value)
}

/// Whether a variable is named like a credential, or holds a URL with a password.
pub fn is_credential_variable(name: &str, value: &OsStr) -> bool {
    const WORDS: &str = "TOKEN PAT PWD PASS AUTHTOKEN SECRET PASSWORD PGPASSWORD PASSWD PASSPHRASE \
        KEY APIKEY CREDENTIALS AUTH";
    static URL_WITH_PASSWORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"://[^/@\s:]*:[^/@\s]+@").expect("a valid pattern"));

    let name = name.to_ascii_uppercase();
    let is_named_so =
        name.split('_').any(|word| WORDS.split_whitespace().any(|listed| listed == word));
    name != "PWD" && (is_named_so || URL_WITH_PASSWORD.is_match(&value.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_locale_and_toolchains_are_inherited() {
        let user = [
            ("LC_ALL", "C"),
            ("PATH", "/opt/bin"),
            ("PIP_INDEX_URL", "https://me:hunter2@mirror.invalid/simple"),
            ("npm_config_registry", "https://mirror.invalid"),
            ("CARGO_REGISTRY_TOKEN", "hunter2"),
            ("CARGO_HOME", "/usr"),
            ("MAVEN_OPTS", "-Dhttp.proxyPassword=hunter2"),
            ("GRADLE_OPTS", "-Dgpg.passphrase=hunter2"),
            ("NIX_CONFIG", "access-tokens = github.com=hunter2"),
            ("HTTPS_PROXY", "me:hunter2@proxy.invalid:3128"),
            ("POETRY_CONFIG_DIR", "/out/of/sight"),
            ("SENTRY_DSN", "hunter2"),
            ("STRIPE_SK", "hunter2"),
        ];
        let user = user.iter().fold(Env::default(), |env, (name, value)| env.with(name, value));

        let env = allowed(&user, &Access::default());

        let names =
            ["LC_ALL", "MISE_TRUSTED_CONFIG_PATHS", "PATH", "PIP_INDEX_URL", "npm_config_registry"];
        assert_eq!(Vec::from_iter(env.names()), names);
        assert_eq!(env.get("PIP_INDEX_URL").unwrap(), "https://mirror.invalid/simple");
    }

    #[test]
    fn credentials_are_told_by_whole_words() {
        let is = |name, value: &str| is_credential_variable(name, value.as_ref());
        assert!(is("GH_TOKEN", "x") && is("openai_api_key", "x") && is("SSH_AUTH_SOCK", "x"));
        assert!(is("DATABASE_URL", "postgres://app:pw@db/app"));
        assert!(!is("TOKENIZERS_PARALLELISM", "1") && !is("GIT_AUTHOR_NAME", "x"));
        assert!(!is("DATABASE_URL", "postgres://db:5432/app"));
    }
}
