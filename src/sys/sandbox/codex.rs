//! Confinement by `codex sandbox`, which is Seatbelt on macOS, where bubblewrap does not exist.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::Access;

pub fn wrap(program: &Path, access: &Access, argv: Vec<OsString>, dir: &Path) -> Vec<OsString> {
    let rule = |right: &'static str| {
        move |path: &PathBuf| (path.to_string_lossy().into_owned(), Value::from(right))
    };
    let mut filesystem = Table::from_iter([(":root".to_owned(), "read".into())]);
    filesystem.extend(access.writable.iter().map(rule("write")));
    filesystem.extend(access.hidden.iter().map(rule("deny")));
    let network = Table::from_iter([("enabled".to_owned(), access.network.into())]);
    let profile = Table::from_iter([
        ("filesystem".to_owned(), filesystem.into()),
        ("network".to_owned(), network.into()),
    ]);

    let setting = format!("permissions.selfdex-check={}", Value::from(profile));
    let flags = ["sandbox", "-c", &setting, "-P", "selfdex-check", "-C"].map(OsString::from);
    [program.into()].into_iter().chain(flags).chain([dir.into(), "--".into()]).chain(argv).collect()
}
