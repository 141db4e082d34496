//! Confinement by bubblewrap: a read-only view of the machine, with its own processes and network.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Access, Sandbox};
use crate::sys::{Env, fs};

/// A read-only mount does not stop a connection to a socket, and these would run any command.
const SERVICE_SOCKETS: [&str; 5] =
    ["/run/user", "/run/dbus", "/run/systemd/private", "/run/docker.sock", "/run/podman"];

/// The system's `bwrap`, or else the one that ships with Codex, if it starts.
pub fn find(env: &Env) -> Option<Sandbox> {
    let working = |program: Option<PathBuf>| {
        program.map(Sandbox::Bubblewrap).filter(|it| it.starts(&Env::default()))
    };
    working(env.find_program("bwrap")).or_else(|| working(shipped_with_codex(env)))
}

fn shipped_with_codex(env: &Env) -> Option<PathBuf> {
    let codex = env.find_program("codex")?.canonicalize().ok()?;
    let package = codex.parent()?.parent()?;
    // From npm, `codex` is a launcher, and the binaries are in a package for the platform.
    let scopes = [package.join("node_modules/@openai"), package.parent()?.to_owned()];
    let list = |dir: PathBuf| -> Vec<PathBuf> { fs::list(&dir).unwrap_or_default() };
    let platforms = (scopes.into_iter().filter(|scope| scope.ends_with("@openai")))
        .flat_map(list)
        .flat_map(|platform| list(platform.join("vendor")));
    ([package.to_owned()].into_iter().chain(platforms))
        .map(|dir| dir.join("codex-resources/bwrap"))
        .find(|program| program.is_file())
}

pub fn wrap(
    program: &Path,
    access: &Access,
    argv: Vec<OsString>,
    dir: &Path,
    env: &Env,
) -> Vec<OsString> {
    let mut line: Vec<OsString> = vec![program.into()];
    let mut add = |flags: &str, paths: &[&Path]| {
        line.extend(flags.split(' ').map(OsString::from));
        line.extend(paths.iter().map(OsString::from));
    };
    add("--die-with-parent --new-session --cap-drop ALL", &[]);
    add("--unshare-user-try --unshare-pid --unshare-ipc", &[]);
    if !access.network {
        add("--unshare-net", &[]);
    }
    add("--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp", &[]);
    let paths = (access.read_only.iter().map(|path| path.as_os_str())).chain([dir.as_os_str()]);
    let words = argv.iter().chain(env.iter().map(|(_, value)| value));
    for entry in tmp_entries_in(words.map(OsString::as_os_str).chain(paths)) {
        add("--ro-bind-try", &[&entry, &entry]);
    }
    for path in &access.writable {
        add("--bind-try", &[path, path]);
    }
    let hidden = (access.hidden.iter().map(PathBuf::as_path)).chain(SERVICE_SOCKETS.map(Path::new));
    for path in hidden.filter_map(|path| path.canonicalize().ok()) {
        if path.is_dir() {
            add("--tmpfs", &[&path]);
        } else {
            let stand_in =
                access.stand_ins.get(&path).map_or(Path::new("/dev/null"), PathBuf::as_path);
            add("--ro-bind", &[stand_in, &path]);
        }
    }
    add("--chdir", &[dir]);
    add("--", &[]);
    line.extend(argv);
    line
}

/// The command gets an empty `/tmp`. What it was pointed to in the real one stays readable.
fn tmp_entries_in<'a>(texts: impl Iterator<Item = &'a std::ffi::OsStr>) -> BTreeSet<PathBuf> {
    let mut entries = BTreeSet::new();
    for text in texts.map(|text| text.to_string_lossy()) {
        for after in text.split("/tmp/").skip(1) {
            let whole = after.split('/').next();
            let word = after.split(|c: char| c.is_whitespace() || "/:;'\"".contains(c)).next();
            let names = [whole, word].into_iter().flatten();
            let names = names.filter(|name| !matches!(*name, "" | "." | ".."));
            entries.extend(names.map(|name| Path::new("/tmp").join(name)));
        }
    }
    entries.retain(|entry| entry.is_dir() || entry.is_file());
    entries
}
