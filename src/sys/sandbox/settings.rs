//! Package managers' settings, which may hold a credential beside the address of a mirror. The
//! private home gets them without the credential. Without the rest, a package manager would look
//! for a private package in the public registry.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::home::users_path;
use crate::sys::{Env, fs, text};

const MISE: &str = ".config/mise/config.toml";

const FILES: [&str; 19] = [
    ".bunfig.toml",
    ".cargo/config",
    ".cargo/config.toml",
    ".condarc",
    ".config/go/env",
    MISE,
    ".config/pip/pip.conf",
    ".config/pnpm/rc",
    ".config/uv/uv.toml",
    ".gemrc",
    ".m2/settings.xml",
    ".m2/toolchains.xml",
    ".npmrc",
    ".nvmrc",
    ".pip/pip.conf",
    ".python-version",
    ".tool-versions",
    ".yarnrc",
    ".yarnrc.yml",
];

/// Copies the files into `home`, and returns the certificate files that they name.
pub fn copy(home: &Path, user: &Env) -> Result<Vec<PathBuf>> {
    static CERTIFICATES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?im)^\s*(?:cafile|cert|cainfo|ssl_verify|https?CaFilePath)\s*[=: ]\s*["']?(/[^"'\r\n]+)"#)
            .expect("a valid pattern")
    });
    let hidden = machine_wide(user).into_iter().filter(|(file, _)| holds_credentials(file));
    let own = FILES.into_iter().filter_map(|name| Some((users_path(name, user)?, name)));
    let mut certificates = Vec::new();
    for (file, name) in hidden.chain(own) {
        let Ok(Some(text)) = fs::read_text(&file) else { continue };
        let text = if name == MISE { only_tools(&text) } else { without_credentials(&text) };
        certificates
            .extend(CERTIFICATES.captures_iter(&text).map(|found| PathBuf::from(found[1].trim())));
        fs::write_below(home, name, text)?;
    }
    certificates.retain(|file| file.is_file());
    Ok(certificates)
}

/// The machine's own settings that hold a credential. They lie in folders that a sandbox shows.
pub fn with_credentials(user: &Env) -> Vec<PathBuf> {
    let files = machine_wide(user).into_iter().map(|(file, _)| file);
    files.filter(|file| holds_credentials(file)).collect()
}

/// The secrets that people keep in a toolchain's folder, or in one of the installations below it.
pub fn secrets_in(toolchain: &Path) -> Vec<PathBuf> {
    const ALWAYS: [&str; 7] = [
        ".env",
        ".env.local",
        ".envrc",
        "conda-meta/state",
        "credentials",
        "credentials.toml",
        "etc/conda/activate.d/env_vars.sh",
    ];
    const SOMETIMES: [&str; 5] = [".condarc", ".npmrc", "FETCH_HEAD", "etc/npmrc", "settings.xml"];

    let nested = ["db", "envs", "versions/node"].map(|name| fs::list(&toolchain.join(name)));
    let mut secrets = Vec::new();
    for folder in nested.into_iter().flatten().flatten().chain([toolchain.to_owned()]) {
        secrets.extend(ALWAYS.iter().map(|name| folder.join(name)).filter(|file| file.is_file()));
        secrets.extend(
            SOMETIMES.iter().map(|name| folder.join(name)).filter(|file| holds_credentials(file)),
        );
    }
    secrets
}

/// The machine-wide settings files, each with the name that its copy gets in the private home. A
/// file of the user's with that name wins.
fn machine_wide(user: &Env) -> Vec<(PathBuf, &'static str)> {
    let of_node = || {
        Some(user.find_program("node")?.canonicalize().ok()?.parent()?.with_file_name("etc/npmrc"))
    };
    let fixed = [
        ("/etc/npmrc", ".npmrc"),
        ("/etc/pip.conf", ".pip/pip.conf"),
        ("/etc/uv/uv.toml", ".config/uv/uv.toml"),
    ];
    let fixed = fixed.into_iter().map(|(file, name)| (file.into(), name));
    fixed.chain(of_node().map(|file| (file, ".npmrc"))).collect()
}

fn holds_credentials(file: &Path) -> bool {
    fs::read_text(file)
        .is_ok_and(|text| text.is_some_and(|text| without_credentials(&text) != text))
}

fn without_credentials(settings: &str) -> String {
    static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
        let element = r"(?s:<servers>.*?</servers>|<[\w.-]*(?:password|passphrase|token|secret)[\w.-]*>[^<]*</[\w.-]+>)";
        let line = r"^[^<\n]*(?:token|password|_auth|authident|secret|api[_-]?key|^key\s*=)[^\n]*";
        // Conda puts a token in a channel's address.
        Regex::new(&format!(r"(?im){element}|{line}|/t/[\w-]{{8,}}")).expect("a valid pattern")
    });
    CREDENTIAL.replace_all(&text::without_url_credentials(settings), "").into_owned()
}

/// The rest of mise's file sets variables, which are often secrets.
fn only_tools(settings: &str) -> String {
    let mut table: toml::Table = settings.parse().unwrap_or_default();
    table.retain(|key, _| matches!(key, "tools" | "alias" | "tool_alias" | "settings"));
    table.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirror_stays_and_every_credential_goes() {
        for settings in [
            "registry=https://me:hunter2@mirror.invalid/\r\n//mirror.invalid/:_authToken=hunter2\r\n",
            "[global]\nindex-url = https://hunter2@mirror.invalid/simple\n",
            "npmRegistryServer: https://mirror.invalid\nnpmAuthIdent: me:hunter2\n",
            "<url>https://mirror.invalid</url><servers>\n<x>hunter2</x></servers>",
            "<url>https://mirror.invalid</url><properties><gpg.passphrase>hunter2</gpg.passphrase>",
            "channels:\n  - https://mirror.invalid/t/ab-hunter2/main\n",
            "[registries.a]\nindex = \"sparse+https://mirror.invalid/\"\ntoken = \"hunter2\"\n",
        ] {
            let left = without_credentials(settings);
            assert!(left.contains("https://mirror.invalid") && !left.contains("hunter2"), "{left}");
        }
        assert_eq!(
            only_tools("[tools]\nnode = \"22\"\n[env]\nA = \"hunter2\""),
            "[tools]\nnode = \"22\"\n"
        );
    }
}
