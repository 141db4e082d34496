//! The folders of the operating system, as any account on the machine may read them.

use std::path::{Path, PathBuf};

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

/// On a Mac, `git`, `python3` and `cc` start the programs of the app behind one of these links.
const XCODE_LINKS: [&str; 2] = ["/var/db/xcode_select_link", "/var/select/developer_dir"];

pub fn folders() -> Vec<PathBuf> {
    let xcode = XCODE_LINKS.into_iter().find_map(|link| app_behind(Path::new(link)));
    FOLDERS.iter().map(PathBuf::from).chain(xcode).collect()
}

fn app_behind(link: &Path) -> Option<PathBuf> {
    let developer = link.canonicalize().ok()?;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::fs;

    #[test]
    fn the_whole_of_the_selected_xcode_is_found_whatever_its_name() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        for (link, developer) in
            [("beta", "Xcode_26.1.app/Contents/Developer"), ("tools", "CommandLineTools")]
        {
            std::fs::create_dir_all(top.join(developer)).unwrap();
            fs::link_below(&top, link, &top.join(developer)).unwrap();
        }
        assert_eq!(app_behind(&top.join("beta")), Some(top.join("Xcode_26.1.app")));
        assert_eq!(app_behind(&top.join("tools")), None);
    }
}
