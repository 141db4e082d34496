//! The programs on the user's `PATH`, with the files that they need to run and no others.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::{home, system};
use crate::sys::{Env, fs};

/// Variables that name a toolchain, its libraries or the certificates that it trusts.
pub const NAMED_BY: [&str; 28] = [
    "ANDROID_HOME",
    "ANDROID_SDK_ROOT",
    "ASDF_DIR",
    "CARGO_HTTP_CAINFO",
    "CONDA_PREFIX",
    "CPATH",
    "CURL_CA_BUNDLE",
    "DEVELOPER_DIR",
    "DOTNET_ROOT",
    "GEM_HOME",
    "GEM_PATH",
    "GIT_SSL_CAINFO",
    "GOROOT",
    "HOMEBREW_CELLAR",
    "JAVA_HOME",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "M2_HOME",
    "MAVEN_HOME",
    "NIX_SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "PKG_CONFIG_PATH",
    "PLAYWRIGHT_BROWSERS_PATH",
    "REQUESTS_CA_BUNDLE",
    "SDKROOT",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

/// One of these beside a `bin` folder shows that the folder above is an installation.
const SIGNS_OF_INSTALLATION: [&str; 6] =
    ["lib", "libexec", "pkg/tool", "pyvenv.cfg", "conda-meta", "codex-package.json"];

/// The subfolders to allow when a folder holds other things beside an installation.
const PARTS_OF_INSTALLATION: [&str; 10] = [
    "lib",
    "lib64",
    "libexec",
    "include",
    "Cellar",
    "opt",
    // Homebrew's node and git do not start without these.
    "etc/ca-certificates",
    "etc/gitconfig",
    "etc/openssl@3/cert.pem",
    "etc/openssl@3/openssl.cnf",
];

pub fn of(user: &Env) -> Vec<PathBuf> {
    let named = NAMED_BY.iter().filter_map(|name| user.get(name)).flat_map(std::env::split_paths);
    let mut found = behind(user.search_path(), user);
    found.extend(named.filter(|path| path.is_absolute() && !holds_personal_files(path, user)));
    found
}

/// Returns the given folders of programs, their installations, and the installations that their
/// symlinks lead to.
pub fn behind(folders: impl IntoIterator<Item = PathBuf>, user: &Env) -> Vec<PathBuf> {
    let system = system::folders();
    let is_system = |path: &Path| system.iter().any(|folder| path.starts_with(folder));
    let (mut pending, mut seen) = (Vec::from_iter(folders), BTreeSet::new());
    let mut found = Vec::new();
    while let Some(folder) = pending.pop() {
        let Ok(real) = folder.canonicalize() else { continue };
        // The system's own folders are not searched: their links stay within the system, and there
        // are thousands of them.
        let is_known = is_system(&real) && !real.starts_with("/usr/local");
        if holds_personal_files(&real, user) {
            continue;
        }
        found.push(folder);
        if is_known || !seen.insert(real.clone()) {
            continue;
        }
        found.extend(installation_of(&real, user));
        for link in fs::list(&real).unwrap_or_default().into_iter().filter(|file| file.is_symlink())
        {
            let Some(program) =
                link.canonicalize().ok().filter(|file| file.is_file() && !is_system(file))
            else {
                continue;
            };
            let beside = program.with_file_name("");
            if beside.ends_with("bin") {
                pending.push(beside);
            } else {
                found.extend(packages_around(&beside));
            }
            found.push(link);
        }
    }
    found
}

/// When each folder on `PATH` and each version manager's installation last changed. An upgrade
/// replaces a file in one of them.
pub fn times(user: &Env) -> Vec<(PathBuf, SystemTime)> {
    let managers = home::TOOLCHAINS.iter().filter_map(|name| home::users_path(name, user));
    let installed = managers.flat_map(|dir| WalkDir::new(dir).max_depth(2).sort_by_file_name());
    let installed = installed.flatten().map(walkdir::DirEntry::into_path);
    let changed =
        |path: PathBuf| Some((path.canonicalize().ok()?, path.metadata().ok()?.modified().ok()?));
    user.search_path().chain(installed).filter_map(changed).collect()
}

/// The programs that these words name by an absolute path, with their installations.
pub fn named_in(words: impl IntoIterator<Item = impl AsRef<Path>>, user: &Env) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for program in words
        .into_iter()
        .filter(|word| word.as_ref().is_absolute() && fs::is_executable(word.as_ref()))
    {
        let names =
            [program.as_ref().to_owned()].into_iter().chain(program.as_ref().canonicalize());
        for name in names {
            let folder = Some(name.with_file_name("")).filter(|folder| folder.ends_with("bin"));
            found.extend(behind(folder, user));
            found.push(name);
        }
    }
    found
}

fn installation_of(bin: &Path, user: &Env) -> Vec<PathBuf> {
    if let Some(packages) = packages_around(bin) {
        return vec![packages];
    }
    let is_installation =
        |dir: &&Path| SIGNS_OF_INSTALLATION.iter().any(|sign| dir.join(sign).exists());
    let Some(prefix) = bin.parent().filter(is_installation) else {
        return Vec::new();
    };
    // A project may have a `bin` and a `lib` too, and Homebrew keeps databases beside them.
    let is_shared = [".git", ".env", "var"].iter().any(|name| prefix.join(name).exists());
    if is_shared && !prefix.join("conda-meta").exists() || holds_personal_files(prefix, user) {
        return PARTS_OF_INSTALLATION.iter().map(|part| prefix.join(part)).collect();
    }
    vec![prefix.to_owned()]
}

/// A Node program loads its dependencies from any `node_modules` above it.
fn packages_around(path: &Path) -> Option<PathBuf> {
    path.ancestors().filter(|above| above.ends_with("node_modules")).last().map(Path::to_owned)
}

/// Whether the user's home, or a folder where many programs keep their data, is in `dir`.
fn holds_personal_files(dir: &Path, user: &Env) -> bool {
    let personal = ["", ".local/share", ".config", ".cargo"]
        .into_iter()
        .filter_map(|name| home::users_path(name, user));
    let mut personal = personal.chain(["/tmp", "/opt", "/var", "/home"].map(PathBuf::from));
    personal.any(|path| fs::resolve(&path).is_ok_and(|real| real.starts_with(dir)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::sandbox::Access;

    #[test]
    fn an_installation_is_shown_and_what_lies_around_it_is_not() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let shown = [
            ".nvm/versions/node/v22/lib/node_modules/npm/index.js",
            ".local/lib/python3.12/site-packages/pytest.py",
            ".local/share/pipx/venvs/ruff/pyvenv.cfg",
            "pythons/3.12/lib/os.py",
            "global/node_modules/chalk/index.js",
            "rails-app/lib/tasks.rb",
            "scripts/linked.sh",
        ];
        let unseen = [
            ".local/share/keyrings/login",
            ".cargo/credentials.toml",
            "rails-app/.env",
            "scripts/notes.txt",
            ".bash_history",
        ];
        let programs =
            [".nvm/versions/node/v22/bin/node", ".cargo/bin/cargo", "rails-app/bin/rails"];
        let links = [
            (".local/bin/ruff", ".local/share/pipx/venvs/ruff/bin/ruff"),
            (".local/share/pipx/venvs/ruff/bin/python", "pythons/3.12/bin/python"),
            (".local/bin/tsc", "global/node_modules/typescript/tsc.js"),
            (".local/bin/linked", "scripts/linked.sh"),
        ];
        let targets = links.map(|(_, target)| target);
        for file in [&shown[..], &unseen, &programs, &targets].concat() {
            fs::write_below(&home, file, "").unwrap();
        }
        for (link, target) in links {
            fs::link_below(&home, link, &home.join(target)).unwrap();
        }
        let folders =
            [".nvm/versions/node/v22/bin", ".local/bin", ".cargo/bin", "rails-app/bin", ""];
        let path = std::env::join_paths(folders.map(|folder| home.join(folder))).unwrap();
        let user = Env::default().with("HOME", &home).with("PATH", path);

        let is_visible = Access { readable: of(&user), ..Access::default() }.visibility();

        for file in [&shown[..], &programs, &targets].concat() {
            assert!(is_visible(&home.join(file)), "{file}");
        }
        for file in unseen {
            assert!(!is_visible(&home.join(file)), "{file}");
        }
    }

    #[test]
    fn homebrews_programs_are_shown_and_its_databases_and_settings_are_not() {
        let scratch = tempfile::tempdir().unwrap();
        let brew = scratch.path().canonicalize().unwrap().join("homebrew");
        let shown = [
            "Cellar/node/24.1.0/bin/node",
            "Cellar/icu4c/77.1/lib/libicuuc.dylib",
            "lib/node_modules/npm/index.js",
            "etc/openssl@3/openssl.cnf",
        ];
        let unseen = ["var/postgresql@17/pg_hba.conf", "etc/redis.conf", ".git/config"];
        for file in [&shown[..], &unseen].concat() {
            fs::write_below(&brew, file, "").unwrap();
        }
        fs::link_below(&brew, "bin/node", &brew.join(shown[0])).unwrap();
        fs::link_below(&brew, "opt/icu4c", &brew.join("Cellar/icu4c/77.1")).unwrap();
        let user = Env::default().with("HOME", "/nobody").with("PATH", brew.join("bin"));

        let is_visible = Access { readable: of(&user), ..Access::default() }.visibility();

        for file in [&shown[..], &["bin/node", "opt/icu4c/lib/libicuuc.dylib"]].concat() {
            assert!(is_visible(&brew.join(file)), "{file}");
        }
        for file in unseen {
            assert!(!is_visible(&brew.join(file)), "{file}");
        }
    }
}
