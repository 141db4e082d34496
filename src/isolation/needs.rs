//! Working out, from what a failed command printed, what the sandbox kept from it.
//!
//! The output is not trusted. It only leads to a suggestion, and only to one for something that
//! this machine really has: a port that is listening, a variable that is set, a path that exists.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Isolation, TreeDirs};
use crate::contract::Grants;
use crate::lang::api::build::all_tools;
use crate::sys::pattern::pattern;
use crate::sys::sandbox::Sandbox;
use crate::sys::{Git, ObjectId, fs, text, words};

const MAX_LINES: usize = 400;
const MAX_NEEDS: usize = 8;
const MAX_LINE_CHARS: usize = 1_000;

fn says_refused(line: &str) -> bool {
    pattern!(r"(?i)connection refused|ECONNREFUSED|ConnectionRefused|(could not|couldn't|can't|cannot|failed to|unable to) connect").is_in(line)
}

fn says_offline(line: &str) -> bool {
    pattern!(r"(?i)could not resolve (host|proxy)|failure in name resolution|name or service not known|EAI_AGAIN|ENOTFOUND\b|network is unreachable|ENETUNREACH|UnknownHostException|dial (tcp|udp).*lookup|dns error").is_in(line)
}

fn says_absent(line: &str) -> bool {
    pattern!(r"(?i)no such file|ENOENT|not found|does not exist|(cannot|can't|could not|failed to|unable to) (find|open|read|load|access|resolve|create|touch)|NoSuchFile|FileNotFound|read-only file system|EROFS|permission denied").is_in(line)
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    Port(u16),
    PassEnv(String),
    Read(String),
    Network,
}

/// Something that a command lacked, and the grant that would give it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Need {
    pub grant: Grant,
    /// Whether the command's output shows the need. Otherwise only the project's files suggest it.
    pub is_shown: bool,
}

/// A writer that passes a command's output on, and keeps the lines which suggest that the sandbox
/// denied something.
pub struct DenialLog<W> {
    log: W,
    withheld: BTreeSet<String>,
    lines: BTreeSet<String>,
    /// The withheld variables that the output names.
    named: BTreeSet<String>,
}

impl<W: Write> Write for DenialLog<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.read_test(&String::from_utf8_lossy(bytes));
        self.log.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.log.flush()
    }
}

impl<W> DenialLog<W> {
    /// Whether the command tried to write where it may only read, or to run a program that is absent.
    pub fn shows_denial(&self) -> bool {
        let barrier = pattern!(
            r"(?i)read-only file system|EROFS|directory nonexistent|cannot touch|(: |command )not found$|docker\.sock|/dev/tty"
        );
        self.has(|line| barrier.is_in(line))
    }

    /// Reads one test's output, and returns whether it suggests that the sandbox denied something.
    pub fn read_test(&mut self, output: &str) -> bool {
        output.lines().fold(false, |tells, line| self.read(line) | tells)
    }

    pub fn names_a_variable(&self, text: &str) -> bool {
        words::of(text).any(|word| self.withheld.contains(word))
    }

    /// Like [`Self::read_test`], for the reason of a skipped test. That is in the test author's
    /// words and is not a system error, so other patterns apply.
    pub fn read_skip(&mut self, reason: &str) -> bool {
        let no_network = pattern!(
            r"(?i)\bno (network|internet)|\boffline\b|(network|internet).*(unavailable|not available|unreachable)"
        );
        let no_service = pattern!(
            r"(?i)unavailable|unreachable|not (available|reachable|running)|\bno (database|db|server|postgres|redis|mysql)"
        );
        if no_network.is_in(reason) {
            self.read("network is unreachable")
        } else if no_service.is_in(reason) {
            self.read(&format!("cannot connect: {reason}"))
        } else {
            self.read_test(reason)
        }
    }

    fn read(&mut self, line: &str) -> bool {
        let named =
            Vec::from_iter(words::of(line).filter_map(|word| self.withheld.get(word).cloned()));
        let has_sign = says_refused(line) || says_offline(line) || says_absent(line);
        if has_sign && self.lines.len() < MAX_LINES {
            self.lines.insert(text::clip(line, MAX_LINE_CHARS).into_owned());
        }
        let tells = has_sign || !named.is_empty();
        self.named.extend(named);
        tells
    }

    fn has(&self, says: impl Fn(&str) -> bool) -> bool {
        self.lines.iter().any(|line| says(line))
    }
}

impl Isolation {
    pub fn watch<W: Write>(&self, log: W) -> DenialLog<W> {
        let withheld = self.withheld_from_project().collect();
        DenialLog { log, withheld, lines: BTreeSet::new(), named: BTreeSet::new() }
    }

    /// What `command` may have lacked when it failed in `sandbox`, on the files of `commit`.
    pub fn needs<W>(
        &self,
        dirs: &TreeDirs,
        sandbox: &Sandbox,
        commit: &ObjectId,
        command: &str,
        seen: &DenialLog<W>,
    ) -> Vec<Need> {
        let mut needs: BTreeMap<Grant, bool> = BTreeMap::new();
        let mut add = |grant: Grant, is_shown: bool| *needs.entry(grant).or_default() |= is_shown;

        let is_visible = sandbox.access.visibility();
        let printed =
            seen.lines.iter().filter(|line| says_absent(line)).flat_map(|line| paths_in(line));
        let declared = declared_siblings(dirs, commit).into_iter().chain(paths_in(command));
        for (path, is_shown) in
            printed.map(|path| (path, true)).chain(declared.map(|path| (path, false)))
        {
            if let Some((name, real)) = self.on_the_host(&path, dirs)
                && real.exists()
                && !is_visible(&real)
            {
                add(Grant::Read(name), is_shown);
            }
        }
        if !sandbox.access.network && seen.has(says_refused) {
            let mut closed = listening_ports();
            closed.retain(|port| !sandbox.access.ports.contains(port));
            let closed = Vec::from_iter(closed.iter().map(u16::to_string));
            let refused = seen.lines.iter().filter(|line| says_refused(line));
            let mut ports =
                BTreeSet::from_iter(refused.flat_map(|line| words::of(line)).map(str::to_owned));
            ports.retain(|word| closed.contains(word));
            let is_shown = !ports.is_empty();
            // If the output names a port on which nothing listens, the sandbox is not the cause.
            let port = pattern!(r"(?:port |127\.0\.0\.1:|localhost:|::1\]?:)[0-9]{2}");
            if !is_shown && !seen.has(|line| port.is_in(line)) {
                ports = mentioned(dirs, commit, command, &closed);
            }
            for port in ports.iter().flat_map(|port| port.parse()) {
                add(Grant::Port(port), is_shown);
            }
        }
        if !sandbox.access.network && seen.has(says_offline) {
            add(Grant::Network, true);
        }
        for name in
            self.withheld_and_mentioned(dirs, commit, command).into_iter().chain(seen.named.clone())
        {
            let is_shown = seen.named.contains(&name);
            add(Grant::PassEnv(name), is_shown);
        }
        let mut needs =
            Vec::from_iter(needs.into_iter().map(|(grant, is_shown)| Need { grant, is_shown }));
        needs.sort_by_key(|need| !need.is_shown);
        needs.truncate(MAX_NEEDS);
        needs
    }

    /// The withheld variables whose names occur in the project's files or in `command`.
    pub fn withheld_and_mentioned(
        &self,
        dirs: &TreeDirs,
        commit: &ObjectId,
        command: &str,
    ) -> BTreeSet<String> {
        mentioned(dirs, commit, command, &Vec::from_iter(self.withheld_from_project()))
    }

    fn withheld_from_project(&self) -> impl Iterator<Item = String> {
        self.withheld().into_iter().filter(|name| is_project_specific(name))
    }

    /// Maps a path as a command saw it to its spelling in a grant, and to its real place on the
    /// user's disk.
    fn on_the_host(&self, seen: &Path, dirs: &TreeDirs) -> Option<(String, PathBuf)> {
        let (project, home) = (self.project_in(dirs), self.user.path("HOME"));
        let seen = fs::normalize(&project.join(seen));
        let above = dirs.tree.top.ancestors().nth(self.layout.depth + 2);
        let is_beside_the_tree = above.is_some_and(|above| seen.starts_with(above));
        let name = if let Ok(rest) = seen.strip_prefix(dirs.cache.join("home")) {
            Path::new("~").join(rest)
        } else if seen.starts_with(&dirs.tree.top) || seen.starts_with(&dirs.cache) {
            return None;
        } else if is_beside_the_tree {
            // The grant is for the whole sibling folder, and not just the first file that was
            // missing.
            let relative = pathdiff::diff_paths(&seen, &project)?;
            let climb = relative.iter().take_while(|part| *part == "..").count();
            relative.iter().take(climb + 1).collect()
        } else {
            let in_home = home.as_ref().and_then(|home| seen.strip_prefix(home).ok());
            in_home.map_or(seen.clone(), |rest| Path::new("~").join(rest))
        };
        let name = name.to_str()?.trim_end_matches('/').to_owned();
        let real = self.layout.path_of(&name, &self.user);
        let is_ours = ["/proc", "/dev", "/run", "/var/run"].iter().any(|dir| real.starts_with(dir));
        let is_too_wide = self.layout.checkout.starts_with(&real)
            || home.is_some_and(|home| home.starts_with(&real));
        (!is_ours && !is_too_wide).then_some((name, real))
    }
}

impl Grant {
    /// The flag of `selfdex plan` that gives this grant.
    pub fn flag(&self) -> String {
        match self {
            Self::Port(port) => format!("--port {port}"),
            Self::PassEnv(name) => format!("--pass-env {name}"),
            Self::Read(path) => format!("--read {}", text::shell_word(path)),
            Self::Network => "--network".to_owned(),
        }
    }

    /// The grant as a setting. `None` for the network, which only a flag can ask for.
    pub fn as_setting(&self) -> Option<Grants> {
        let mut grants = Grants::default();
        match self {
            Self::Port(port) => grants.ports.insert(*port),
            Self::PassEnv(name) => grants.pass_env.insert(name.clone()),
            Self::Read(path) => grants.read.insert(path.clone()),
            Self::Network => return None,
        };
        Some(grants)
    }
}

impl Need {
    /// Whether there is good evidence of the need. There is not for a variable that the project
    /// only mentions.
    pub fn is_strong(&self) -> bool {
        self.is_shown || !matches!(self.grant, Grant::PassEnv(_))
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_shown { "The sandbox withheld " } else { "It may need " })?;
        let (what, setting) = match &self.grant {
            Grant::Port(port) => {
                (format!("port {port} of this machine"), format!("ports = [{port}]"))
            }
            Grant::PassEnv(name) => {
                (format!("your variable {name}"), format!("pass_env = [{name:?}]"))
            }
            Grant::Read(path) => (path.clone(), format!("read = [{path:?}]")),
            Grant::Network => return f.write_str("the network (`--network`)."),
        };
        write!(f, "{what} (`{}`, or `{setting}` in .selfdex.toml).", self.grant.flag())
    }
}

/// Whether a variable may be specific to a project. One such as `EDITOR` or `XDG_RUNTIME_DIR` is
/// set for everybody.
fn is_project_specific(name: &str) -> bool {
    let of_the_session = "XDG_ SSH_ DBUS_ TERM_ TMUX GIT_ LS_ SELFDEX_ CODEX_ CLAUDE GEMINI_CLI \
        VSCODE_ GPG_ DEBIAN_";
    name.contains('_')
        && name.starts_with(|first: char| first.is_ascii_uppercase())
        && !name.ends_with("_HOME")
        && !of_the_session.split(' ').any(|start| name.starts_with(start))
}

fn paths_in(text: &str) -> Vec<PathBuf> {
    let paths = pattern!(
        r#"'((?:/|\.\./)[^']+)'|"((?:/|\.\./)[^"]+)"|`((?:/|\.\./)[^`']+)[`']|(?:^|[\s(=]|file:)((?:/|\.\./)[^\s:'"`,;)]+)"#
    );
    let path = |groups: [&str; 5]| Some(groups[1..].iter().find(|path| !path.is_empty())?.into());
    paths.all(text).filter_map(|(_, groups)| path(groups)).collect()
}

/// The `candidates` that occur as a word in the command, or in a file that is not prose or a
/// lockfile.
fn mentioned(
    dirs: &TreeDirs,
    commit: &ObjectId,
    command: &str,
    candidates: &[String],
) -> BTreeSet<String> {
    if candidates.is_empty() {
        return BTreeSet::new();
    }
    let patterns = candidates.iter().flat_map(|word| ["-e", word]);
    let skipped = [":!*.md", ":!*.rst", ":!*.lock", ":!*-lock.*", ":!.github"];
    let git = grep(dirs).args(["--word-regexp", "--fixed-strings"]).args(patterns);
    let found = git.arg(commit).arg("--").args(skipped).line().unwrap_or_default();
    let found = BTreeSet::from_iter(found.lines().chain(words::of(command)));
    candidates.iter().filter(|word| found.contains(word.as_str())).cloned().collect()
}

/// Paths such as `file:../money` in the manifests at the top of the repository.
fn declared_siblings(dirs: &TreeDirs, commit: &ObjectId) -> Vec<PathBuf> {
    let before = Vec::from_iter(all_tools().flat_map(|tools| tools.before_path).copied());
    let dependency = format!(r"({})(\.\./)+[A-Za-z0-9_.-]+", before.join("|"));
    let manifests = all_tools().flat_map(|tools| [tools.manifests, tools.other_manifests]);
    let manifests = manifests.flat_map(str::split_whitespace).map(|name| format!(":(glob){name}"));
    let git = grep(dirs).args(["--extended-regexp", "-e", &dependency]);
    let found = git.arg(commit).arg("--").args(manifests).line().unwrap_or_default();
    found.lines().filter_map(|found| Some(PathBuf::from(&found[found.find("../")?..]))).collect()
}

/// Starts a `git grep`. Its failure may count as no match, since the result is only a suggestion.
fn grep(dirs: &TreeDirs) -> Git {
    let git = dirs.tree.store.git().env("GIT_LITERAL_PATHSPECS", "0");
    git.args(["grep", "-I", "-h", "--only-matching"])
}

/// The ports on which something listens. They are read from the kernel's tables, so that no service
/// is disturbed.
fn listening_ports() -> BTreeSet<u16> {
    const LISTEN: &str = "0A";
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"]
        .map(|table| std::fs::read_to_string(table).unwrap_or_default());
    let port = |row: &str| match Vec::from_iter(row.split_whitespace().take(4))[..] {
        [_, address, _, LISTEN] => u16::from_str_radix(address.rsplit(':').next()?, 16).ok(),
        _ => None,
    };
    let rows = tables.iter().flat_map(|table| table.lines());
    rows.filter_map(port).filter(|port| *port >= 1024).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_as_programs_print_them() {
        for (line, path) in [
            (
                "FileNotFoundError: [Errno 2] No such file or directory: '/u/my data/a.csv'",
                "/u/my data/a.csv",
            ),
            ("cat: /u/a.csv: No such file or directory", "/u/a.csv"),
            (
                "Error: ENOENT: no such file or directory, open '../money/package.json'",
                "../money/package.json",
            ),
            ("failed to read `/u/money/Cargo.toml`", "/u/money/Cargo.toml"),
            ("sh: 0: cannot open ../money/lib.sh: No such file", "../money/lib.sh"),
        ] {
            assert_eq!(paths_in(line), [Path::new(path)]);
        }
    }
}
