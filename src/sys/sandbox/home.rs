//! The private home. Tools look for their installations and downloads under `~`, so it has links
//! to the user's, which the sandbox shows read-only.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::sys::{Env, fs};

/// Where version managers keep the toolchains that they install.
pub const TOOLCHAINS: [&str; 20] = [
    ".asdf",
    ".gem/ruby",
    ".goenv",
    ".jenv",
    ".local/lib",
    ".local/share/fnm",
    ".local/share/gem/ruby",
    ".local/share/mise",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".nodenv",
    ".nvm",
    ".pyenv",
    ".rbenv",
    ".rustup",
    ".rvm",
    ".sdkman",
    ".volta",
    ".bun/install/global",
    "Library/Python",
];

/// Where package managers keep what they download.
const DOWNLOADS: [&str; 13] = [
    ".cache/Cypress",
    ".cache/ms-playwright",
    ".cache/node/corepack",
    ".cache/pre-commit",
    ".cache/puppeteer",
    ".cargo/git",
    ".cargo/registry",
    ".m2/repository",
    ".m2/wrapper",
    ".nuget/packages",
    ".pub-cache/hosted",
    "Library/Caches/ms-playwright",
    "go/pkg/mod",
];

/// Variables that move a path out of the user's home. Those that cover more come later.
const MOVED_BY: [(&str, &str); 24] = [
    (".asdf", "ASDF_DATA_DIR"),
    (".cache/Cypress", "CYPRESS_CACHE_FOLDER"),
    (".cache/node/corepack", "COREPACK_HOME"),
    (".cache/pre-commit", "PRE_COMMIT_HOME"),
    (".cargo", "CARGO_HOME"),
    (".condarc", "CONDARC"),
    (".config/go/env", "GOENV"),
    (".config/pip/pip.conf", "PIP_CONFIG_FILE"),
    (".config/uv/uv.toml", "UV_CONFIG_FILE"),
    (".local/share/mise", "MISE_DATA_DIR"),
    (".local/share/uv/python", "UV_PYTHON_INSTALL_DIR"),
    (".npmrc", "NPM_CONFIG_USERCONFIG"),
    (".npmrc", "npm_config_userconfig"),
    (".nvm", "NVM_DIR"),
    (".pyenv", "PYENV_ROOT"),
    (".rbenv", "RBENV_ROOT"),
    (".rustup", "RUSTUP_HOME"),
    (".sdkman", "SDKMAN_DIR"),
    (".volta", "VOLTA_HOME"),
    ("go/pkg/mod", "GOMODCACHE"),
    ("go", "GOPATH"),
    (".cache", "XDG_CACHE_HOME"),
    (".config", "XDG_CONFIG_HOME"),
    (".local/share", "XDG_DATA_HOME"),
];

/// Whose downloads a command finds.
#[derive(Clone, Copy, PartialEq)]
pub enum Downloads {
    /// Only the downloads in the private home, to which the command can add. This is for setup.
    Own,
    /// Also the user's downloads, for each package manager that has none in the private home.
    OwnOrUsers,
}

/// The real place of what is `~/name` by default. A variable such as `CARGO_HOME` may have moved
/// it.
pub fn users_path(name: &str, user: &Env) -> Option<PathBuf> {
    let moved = MOVED_BY.iter().find_map(|(default, variable)| {
        let rest = Path::new(name).strip_prefix(default).ok()?;
        let place = std::env::split_paths(user.get(variable)?).next()?;
        place.is_absolute().then(|| place.join(rest).components().collect())
    });
    moved.or_else(|| Some(user.path("HOME")?.join(name)))
}

/// Whether a path, relative to the private home, is inside a package manager's downloads.
pub fn is_download(path: &Path) -> bool {
    DOWNLOADS.iter().any(|folder| path.starts_with(folder) && path != Path::new(folder))
}

/// Whether a variable moves a tool's folder. Such a variable is dropped, since the private home has
/// everything in its default place.
pub fn moves_a_folder(variable: &str) -> bool {
    MOVED_BY.iter().any(|(_, name)| *name == variable)
}

/// Links the user's toolchains and downloads into `home`, and returns the folders that the links
/// lead to.
pub fn link_tools(home: &Path, user: &Env, downloads: Downloads) -> Result<Vec<PathBuf>> {
    let mut linked = Vec::new();
    for name in TOOLCHAINS.iter().chain(&DOWNLOADS) {
        let Some(theirs) = users_path(name, user).filter(|folder| folder.is_dir()) else {
            continue;
        };
        fs::create_dir_below(home, Path::new(name).with_file_name(""))?;
        let ours = home.join(name);
        let is_download = DOWNLOADS.contains(name);
        if is_download && fs::is_real_dir(&ours) {
            continue;
        }
        if is_download && downloads == Downloads::Own {
            fs::remove(&ours)?;
        } else {
            fs::link_below(home, name, &theirs)?;
            linked.push(theirs);
        }
    }
    Ok(linked)
}

/// Empties the private home and temp folder in `dir` of all but caches and downloads, so that the
/// settings and files of one run do not act on the next.
pub fn reset(dir: &Path) -> Result<()> {
    fs::remove(&dir.join("tmp"))?;
    keep_only_downloads(&dir.join("home"), Path::new(""))
}

fn keep_only_downloads(path: &Path, name: &Path) -> Result<()> {
    let mut kept = DOWNLOADS.iter().chain(&[".cache"]).map(Path::new);
    if !fs::is_real_dir(path) || !kept.clone().any(|kept| kept.starts_with(name)) {
        return fs::remove(path);
    } else if kept.any(|kept| kept == name) {
        return Ok(());
    }
    fs::list(path)?.iter().try_for_each(|entry| {
        keep_only_downloads(entry, &name.join(entry.file_name().unwrap_or_default()))
    })
}
