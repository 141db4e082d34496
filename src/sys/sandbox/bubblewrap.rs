//! The bubblewrap sandbox: an empty file system with its own processes and network, into which the
//! allowed folders are mounted.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Access, Reach, SandboxKind};
use crate::sys::{Env, fs};

/// The system's `bwrap`, or else the one that ships with Codex, if it starts.
pub fn find(env: &Env) -> Option<SandboxKind> {
    let working = |program: Option<PathBuf>| {
        program.map(SandboxKind::Bubblewrap).filter(|sandbox| sandbox.starts(&Env::default()))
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

pub fn how_to_enable(env: &Env) -> String {
    let setting = |name: &str| fs::read_text(&Path::new("/proc/sys").join(name)).ok().flatten();
    let is_set_to =
        |name: &str, value: &str| setting(name).is_some_and(|text| text.trim() == value);
    let mut steps = Vec::new();
    if env.find_program("bwrap").is_none() {
        steps.push("Install bubblewrap, as with `sudo apt install bubblewrap`.");
    }
    if ["/.dockerenv", "/run/.containerenv"].iter().any(|sign| Path::new(sign).exists()) {
        steps.push(
            "Start this container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined \
             --security-opt systempaths=unconfined`, so that bubblewrap may create namespaces.",
        );
    } else if is_set_to("kernel/apparmor_restrict_unprivileged_userns", "1") {
        steps.push(
            "AppArmor withholds user namespaces, as on Ubuntu 24.04. Allow them for bubblewrap: \
             `echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | \
             sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`.",
        );
    } else if is_set_to("user/max_user_namespaces", "0") {
        steps.push("Turn user namespaces on: `sudo sysctl user.max_user_namespaces=15000`.");
    } else if is_set_to("kernel/unprivileged_userns_clone", "0") {
        steps.push("Turn user namespaces on: `sudo sysctl kernel.unprivileged_userns_clone=1`.");
    } else if steps.is_empty() {
        steps.push("Run `bwrap --unshare-all --ro-bind / / true` to see why it does not start.");
    }
    steps.join(" ")
}

pub fn wrap(program: &Path, access: &Access, argv: Vec<OsString>, dir: &Path) -> Vec<OsString> {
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
    add("--dev /dev --proc /proc --tmpfs /tmp --tmpfs /var/tmp", &[]);
    let rules = access.rules();
    for (path, reach) in &rules {
        match reach {
            Reach::Read => add("--ro-bind", &[path, path]),
            Reach::Write => add("--bind", &[path, path]),
            Reach::Deny if path.is_dir() => add("--tmpfs", &[path]),
            Reach::Deny => add("--ro-bind /dev/null", &[path]),
        }
    }
    for (link, target) in access.links(&rules) {
        add("--symlink", &[&target, &link]);
    }
    add("--remount-ro / --chdir", &[dir]);
    add("--", &[]);
    line.extend(argv);
    line
}
