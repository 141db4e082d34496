//! The Seatbelt sandbox of macOS, as a profile for `sandbox-exec`.
//!
//! Of the rules that match an operation, the last one counts. Paths are passed as parameters, so
//! that no file name is ever read as a rule.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::chain;

use super::access::reach_of;
use super::{Access, Reach, SandboxKind};
use crate::sys::{Cmd, Env};

/// It is not looked up on `PATH`, where a project could have put another.
const PROGRAM: &str = "/usr/bin/sandbox-exec";
const BASE: &str = include_str!("seatbelt.sb");
/// Addresses, name resolution and certificates. A Unix socket such as Docker's stays closed.
const NETWORK: &str = r#"(allow network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.networkd")
  (global-name "com.apple.ocspd")
  (global-name "com.apple.trustd.agent"))"#;
/// This cache in the temp folder tells the user's own `git` and `cc` which program to run.
const XCRUN_CACHE: &str = r#"(deny file-write* (regex #"/xcrun_db$"))"#;
const READING: &str = "file-read* file-test-existence file-map-executable";
pub const HOW_TO_ENABLE: &str =
    "Start Selfdex from your own terminal: macOS starts no sandbox inside another.";

pub fn find(env: &Env) -> Option<SandboxKind> {
    let sandbox = || SandboxKind::Seatbelt { shared_temp: shared_temp(env) };
    Path::new(PROGRAM).exists().then(sandbox).filter(|sandbox| sandbox.starts(env))
}

/// Shells, Java and Apple's tools use these folders whatever `TMPDIR` says.
fn shared_temp(env: &Env) -> Vec<PathBuf> {
    let asked =
        Cmd::new("/usr/bin/getconf", Path::new("/"), env).arg("DARWIN_USER_TEMP_DIR").output();
    let users = asked.ok().filter(|output| output.exit.success());
    let users = users.map(|output| PathBuf::from(String::from_utf8_lossy(&output.stdout).trim()));
    chain(["/private/tmp", "/private/var/tmp"].map(PathBuf::from), users).collect()
}

/// Seatbelt does not take the IPv6 form of 127.0.0.1 for loopback, and Java would use that.
pub fn adapt(env: Env) -> Env {
    let mut options = env.get("JAVA_TOOL_OPTIONS").unwrap_or_default().to_owned();
    options.push(" -Djava.net.preferIPv4Stack=true");
    env.with("JAVA_TOOL_OPTIONS", options)
}

pub fn wrap(shared_temp: &[PathBuf], access: &Access, argv: Vec<OsString>) -> Vec<OsString> {
    let Profile { rules, paths } = Profile::of(shared_temp, access);
    let parameters = paths.iter().enumerate().map(|(number, path)| {
        OsString::from_iter([format!("-DPATH_{number}=").as_ref(), path.as_os_str()])
    });
    let start = [PROGRAM, "-p", &rules.join("\n")].map(OsString::from);
    chain!(start, parameters, ["--".into()], argv).collect()
}

struct Profile {
    rules: Vec<String>,
    /// The value of each parameter.
    paths: Vec<PathBuf>,
}

impl Profile {
    fn of(shared_temp: &[PathBuf], access: &Access) -> Self {
        let mut profile = Self { rules: vec![BASE.to_owned()], paths: Vec::new() };
        profile.rules.extend(access.network.then(|| NETWORK.to_owned()));
        let writable = [&access.writable, shared_temp].concat();
        let with_temp = Access { writable, ..access.clone() };
        let rules = with_temp.rules();
        for (path, reach) in &rules {
            let tree = profile.filter("subpath", path);
            profile.rules.push(match reach {
                Reach::Write => format!("(allow {READING} file-write* {tree})"),
                Reach::Read => format!("(allow {READING} {tree})\n(deny file-write* {tree})"),
                Reach::Deny => format!("(deny {READING} file-write* {tree})"),
            });
        }

        // The shared temp folders hold the sockets of tmux and ssh-agent, so only a command's own get any.
        let own = access.rules();
        for (path, _) in own.iter().filter(|(_, reach)| **reach == Reach::Write) {
            let tree = profile.filter("subpath", path);
            profile.rules.push(format!("(allow network-bind (local unix-socket {tree}))"));
            profile.rules.push(format!("(allow network-outbound (remote unix-socket {tree}))"));
        }

        // The way to an allowed path can be walked, but not listed.
        let links = with_temp.links(&rules);
        let allowed = rules.iter().filter(|(_, reach)| **reach != Reach::Deny);
        let ways = chain(allowed.map(|(path, _)| path), links.keys());
        let ways = BTreeSet::from_iter(ways.flat_map(|path| path.ancestors()));
        for path in ways.into_iter().filter(|path| reach_of(&rules, path) == Reach::Deny) {
            let entry = profile.filter("literal", path);
            profile.rules.push(format!("(allow file-read-metadata file-test-existence {entry})"));
        }

        // A rule follows the name and not the file, so moving a folder would take its files out of the rule.
        let ruled = chain(rules.keys(), own.keys());
        let pinned = BTreeSet::from_iter(ruled.flat_map(|path| path.ancestors()));
        for path in pinned.into_iter().filter(|path| reach_of(&rules, path) == Reach::Write) {
            let entry = profile.filter("literal", path);
            profile.rules.push(format!("(deny file-write-unlink {entry})"));
        }
        profile.rules.push(XCRUN_CACHE.to_owned());
        profile
    }

    fn filter(&mut self, kind: &str, path: &Path) -> String {
        self.paths.push(path.to_owned());
        format!("({kind} (param \"PATH_{}\"))", self.paths.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::sys::sandbox::{Downloads, Sandbox, how_to_get_one_on};

    /// The profile without its comments, with each path put in. `.` is the scratch folder.
    fn rules_for(network: bool) -> String {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        for folder in ["tmp/checkout", "home/tools", "home/tree/.git", "home/tree/app/.env"] {
            std::fs::create_dir_all(top.join(folder)).unwrap();
        }
        let paths = |names: &[&str]| Vec::from_iter(names.iter().map(|name| top.join(name)));
        let access = Access {
            readable: paths(&["home/tools", "home/tree/.git"]),
            writable: paths(&["home/tree"]),
            hidden: paths(&["home", "tmp/checkout", "home/tree/app/.env"]),
            network,
            ..Access::default()
        };
        let Profile { rules, paths } = Profile::of(&paths(&["tmp"]), &access);
        let mut text = rules.join("\n").replace(READING, "READING");
        for (number, path) in paths.iter().enumerate() {
            let shown = path
                .strip_prefix(&top)
                .map_or("ABOVE".into(), |rest| format!("./{}", rest.display()));
            text = text.replace(&format!("(param \"PATH_{number}\")"), &shown);
        }
        let is_shown =
            |line: &&str| !(line.is_empty() || line.starts_with(';') || line.contains("ABOVE"));
        text.lines().filter(is_shown).join("\n")
    }

    #[test]
    fn the_profile_gives_each_path_its_reach_and_keeps_it_in_place() {
        let offline = rules_for(false);
        assert_eq!(offline, include_str!("seatbelt.snapshot").trim_end());
        assert_eq!(rules_for(true).replace(&format!("{NETWORK}\n"), ""), offline);
        assert!(rules_for(true).contains(r#"(remote ip "*:*")"#));
    }

    #[test]
    fn the_fixed_rules_deny_by_default_and_open_only_loopback_and_devices() {
        let code = String::from_iter(
            BASE.lines().filter(|line| !line.starts_with(';')).map(|line| format!("{line}\n")),
        );
        let rules = Vec::from_iter(code.split("\n(").map(|rule| rule.split_whitespace().join(" ")));
        assert_eq!(rules[..2], ["(version 1)", "deny default)"]);
        let naming = |word: &str| Vec::from_iter(rules.iter().filter(|rule| rule.contains(word)));
        assert_eq!(
            naming("network-outbound"),
            [r#"allow network-outbound (remote ip "localhost:*"))"#]
        );
        assert_eq!(
            naming("network-inbound"),
            [r#"allow network-inbound (local ip "localhost:*"))"#]
        );
        assert_eq!(naming("file-write").len(), 2);
        for rule in naming("file-write") {
            let mut paths = rule.split('"').filter(|part| part.contains('/'));
            assert!(paths.all(|path| path.trim_start_matches('^').starts_with("/dev/")), "{rule}");
        }
        for leak in
            ["launchservices", "pasteboard", "SecurityServer", "procargs", "appleevent", "lsopen"]
        {
            assert_eq!(naming(leak), [] as [&String; 0]);
        }
    }

    #[test]
    fn a_folder_behind_a_link_is_ruled_by_its_real_path_as_tmp_is() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        std::fs::create_dir_all(top.join("private/tmp/tree")).unwrap();
        std::os::unix::fs::symlink("private/tmp", top.join("tmp")).unwrap();
        let access = Access { writable: vec![top.join("tmp/tree")], ..Access::default() };
        let Profile { rules, paths } = Profile::of(&[], &access);
        let rule_for = |name: &str| {
            let number = paths.iter().position(|path| *path == top.join(name))?;
            rules.iter().find(|rule| rule.contains(&format!("\"PATH_{number}\"")))
        };
        assert!(rule_for("private/tmp/tree").unwrap().contains("file-write* (subpath"));
        assert!(rule_for("tmp").unwrap().starts_with("(allow file-read-metadata"));
        assert_eq!(rule_for("tmp/tree"), None);
    }

    #[test]
    fn the_temp_folder_has_a_name_that_leaves_room_for_a_socket() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let (kind, user) = (SandboxKind::Seatbelt { shared_temp: Vec::new() }, Env::default());
        let cache = top.join("a-long-name".repeat(9));
        let sandbox =
            Sandbox::new(kind, &user, &[]).with_home(&cache, &user, Downloads::Own).unwrap();
        let sandbox = sandbox.with_short_temp(&cache, &top.join("t"), "1a").unwrap();
        assert_eq!(sandbox.env.path("TMPDIR"), Some(top.join("t/1a/tmp")));
        assert_eq!(top.join("t/1a/tmp").canonicalize().unwrap(), cache.join("tmp"));
        assert!(Profile::of(&[], &sandbox.access).paths.contains(&top.join("t/1a")));
        assert!(!sandbox.access.visibility()(&top.join("t")));

        let outside = top.join("outside");
        std::fs::create_dir(&outside).unwrap();
        std::fs::remove_dir(cache.join("tmp")).unwrap();
        std::os::unix::fs::symlink(&outside, cache.join("tmp")).unwrap();
        assert!(!Profile::of(&[], &sandbox.access).paths.contains(&outside));
    }

    #[test]
    fn a_mac_is_not_told_to_install_bubblewrap() {
        let advice = |system| how_to_get_one_on(system, &Env::default());
        assert!(advice("linux").contains("apt install bubblewrap"));
        assert!(advice("macos").starts_with("Start Selfdex from your own terminal"));
    }

    #[test]
    fn no_name_of_a_file_enters_the_profile() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap().join("\")) (allow default) ;");
        std::fs::create_dir(&folder).unwrap();
        let access = Access { writable: vec![folder.clone()], ..Access::default() };
        let line = wrap(&[], &access, vec!["true".into()]);
        let profile = line[2].to_str().unwrap();
        assert!(!profile.contains("allow default"), "{profile}");
        assert_eq!(profile.matches('(').count(), profile.matches(')').count());
        assert_eq!(line[3], *format!("-DPATH_0={}", folder.display()));
        assert_eq!(line[line.len() - 2..], ["--", "true"]);
    }
}
