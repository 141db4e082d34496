//! The folders of the operating system, as any account on the machine may read them.

use std::path::PathBuf;

use walkdir::WalkDir;
use walkdir::os::unix::MetadataExt;

const FOLDERS: [&str; 22] = [
    "/bin",
    "/etc",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/sbin",
    "/sys",
    "/usr",
    // This file is often a link to one under `/run`.
    "/etc/resolv.conf",
    "/gnu/store",
    "/nix/store",
    "/run/current-system",
    "/snap",
    "/var/cache/fontconfig",
    "/var/lib/gems",
    "/var/lib/ca-certificates",
    "/Applications/Xcode.app",
    "/Library/Developer",
    "/Library/Frameworks",
    "/Library/Java",
    "/System/Library",
];

/// People keep projects and credentials here, although every account can read them.
const NOT_THE_SYSTEMS: [&str; 4] =
    ["/etc/environment", "/usr/local/var", "/usr/share/nginx", "/usr/src/app"];

pub fn folders() -> Vec<PathBuf> {
    FOLDERS.iter().map(PathBuf::from).chain(selected_xcode()).collect()
}

/// On a Mac, `git`, `python3` and `cc` start the programs of this app, which may have any name.
fn selected_xcode() -> Option<PathBuf> {
    let links = ["/var/db/xcode_select_link", "/var/select/developer_dir"];
    let developer = links.into_iter().find_map(|link| std::fs::canonicalize(link).ok())?;
    developer.ancestors().find(|dir| dir.extension() == Some("app".as_ref())).map(PathBuf::from)
}

/// The files in those folders that hold secrets, such as `/etc/shadow` for a user who is root.
pub fn private_files() -> Vec<PathBuf> {
    let mut private = Vec::from(NOT_THE_SYSTEMS.map(PathBuf::from));
    let mut entries = WalkDir::new("/etc").into_iter();
    while let Some(entry) = entries.next() {
        let Ok(entry) = entry else { continue };
        if entry.file_type().is_symlink()
            || entry.metadata().is_ok_and(|found| found.mode() & 0o004 != 0)
        {
            continue;
        }
        if entry.file_type().is_dir() {
            entries.skip_current_dir();
        }
        // A socket or a pipe is not opened, as that could block.
        let is_plain = entry.file_type().is_dir() || entry.file_type().is_file();
        if !is_plain || std::fs::File::open(entry.path()).is_ok() {
            private.push(entry.into_path());
        }
    }
    private
}
