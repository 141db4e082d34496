//! Where people keep credentials, so that they can be kept from agents and from checks.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::sys::{Env, fs};

const UNDER_HOME: [&str; 29] = [
    ".gem/credentials",
    ".gradle/gradle.properties",
    ".terraform.d/credentials.tfrc.json",
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".netrc",
    ".pypirc",
    ".pgpass",
    ".git-credentials",
    ".vault-token",
    ".password-store",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".docker/config.json",
    ".config/gh",
    ".config/gcloud",
    ".config/git/credentials",
    ".local/share/keyrings",
    ".codex/auth.json",
    ".claude/.credentials.json",
    ".claude/settings.json",
    ".claude/backups",
    ".claude.json",
    ".gemini/.env",
    ".gemini/gemini-credentials.json",
    ".gemini/oauth_creds.json",
];

/// Package managers' settings, which may hold a credential beside the address of a mirror.
const SETTINGS: [&str; 7] = [
    ".npmrc",
    ".yarnrc.yml",
    ".bunfig.toml",
    ".m2/settings.xml",
    ".pip/pip.conf",
    ".config/pip/pip.conf",
    ".config/uv/uv.toml",
];

/// Variables that move one of the above, and the file's name inside the folder they give.
const MOVED_BY: [(&str, &str); 8] = [
    ("CODEX_HOME", "auth.json"),
    ("CLAUDE_CONFIG_DIR", ".credentials.json"),
    ("CLAUDE_CONFIG_DIR", "settings.json"),
    ("CLAUDE_CONFIG_DIR", ".claude.json"),
    ("GEMINI_CLI_HOME", ".gemini"),
    ("CARGO_HOME", "credentials.toml"),
    ("GH_CONFIG_DIR", "hosts.yml"),
    ("XDG_CONFIG_HOME", "gh"),
];

/// The credential files and folders that exist for this user.
pub fn credential_files(env: &Env) -> Vec<PathBuf> {
    let usual =
        UNDER_HOME.iter().chain(&SETTINGS).filter_map(|name| Some(env.path("HOME")?.join(name)));
    let moved = MOVED_BY.iter().filter_map(|(variable, name)| Some(env.path(variable)?.join(name)));
    let mut files: Vec<PathBuf> =
        usual.chain(moved).filter_map(|path| path.canonicalize().ok()).collect();
    files.sort();
    files.dedup_by(|later, earlier| later.starts_with(earlier));
    files
}

/// Each settings file that the user has, with its text less the credentials. Without the rest, a
/// package manager would look for a private package in the public registry.
pub fn settings_without_credentials(env: &Env) -> Vec<(PathBuf, String)> {
    static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
        let (element, line) = (
            r"(?s:<servers>.*?</servers>|<password>.*?</password>)",
            r"^[^<\n]*(?:token|password|_auth|authident|secret)[^\n]*",
        );
        Regex::new(&format!(r"(?im){element}|{line}|(://)[^/@\s]+@")).expect("a valid pattern")
    });
    let read = |name: &&str| -> Option<(PathBuf, String)> {
        let file = env.path("HOME")?.join(name).canonicalize().ok()?;
        let text = CREDENTIAL.replace_all(&fs::read_text(&file).ok()??, "$1").into_owned();
        Some((file, text))
    };
    SETTINGS.iter().filter_map(read).collect()
}

/// A token by its name, a socket that acts for the user, or a URL with a password in it.
pub fn is_credential_variable(name: &str, value: &OsStr) -> bool {
    const WORDS: [&str; 14] = [
        "TOKEN",
        "PAT",
        "PWD",
        "PASS",
        "AUTHTOKEN",
        "SECRET",
        "PASSWORD",
        "PGPASSWORD",
        "PASSWD",
        "PASSPHRASE",
        "KEY",
        "APIKEY",
        "CREDENTIALS",
        "AUTH",
    ];
    static URL_WITH_PASSWORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"://[^/@\s:]*:[^/@\s]+@").expect("a valid pattern"));

    // `GIT_CONFIG_KEY_0` names a setting, and git refuses to start if it goes missing.
    let name = name.to_ascii_uppercase();
    !name.starts_with("GIT_CONFIG_")
        && name != "PWD"
        && (name.split('_').any(|word| WORDS.contains(&word))
            || matches!(name.as_str(), "TMUX" | "DBUS_SESSION_BUS_ADDRESS")
            || URL_WITH_PASSWORD.is_match(&value.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_by_whole_words() {
        let is = |name, value: &str| is_credential_variable(name, value.as_ref());
        assert!(is("GH_TOKEN", "x") && is("openai_api_key", "x") && is("SSH_AUTH_SOCK", "x"));
        assert!(is("DATABASE_URL", "postgres://app:pw@db/app"));
        assert!(!is("TOKENIZERS_PARALLELISM", "1") && !is("GIT_AUTHOR_NAME", "x"));
        assert!(!is("DATABASE_URL", "postgres://db:5432/app"));
    }
}
