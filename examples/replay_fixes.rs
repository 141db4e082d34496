//! Replays real bug fixes through the whole loop, with no flags but the task and the boundary.
//!
//! `cargo build && cargo run --example replay_fixes -- REPOSITORY[@COMMIT]…`
//!
//! The worker is a script. On its first turn it adds only the commit's tests, which must not reach
//! the gate. On its second, which is a repair, it adds the fix. The reviewer approves anything.

#![allow(clippy::print_stdout)]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use regex::Regex;
use selfdex::analysis::zones;
use selfdex::lang::Class;
use selfdex::sys::{Cmd, Env, Git, text};
use serde::Deserialize;

/// How far back a fix is looked for, and how large it may be.
const MAX_COMMITS: usize = 500;
const MAX_FILES: usize = 6;
const MAX_LINES: usize = 150;
const DEADLINE: Duration = Duration::from_mins(20);

/// Its arguments are the folder that counts its turns, the tests' patch and the fix's patch.
const WORKER: &str = r#"
if mkdir "$1/tests" 2>/dev/null; then git apply "$2"
elif mkdir "$1/fix" 2>/dev/null; then git apply "$3"
else cat > "$1/prompt"; echo '{"status": "blocked", "summary": "There is no more."}'; exit
fi && echo '{"status": "done", "summary": "Applied the patch."}'"#;
const REVIEWER: &str = r#"echo '{"verdict": "approve", "special_cases_tests": false}'"#;

#[derive(Parser)]
struct Options {
    /// Local repositories. Without `@COMMIT`, the latest small fix that has tests is taken
    #[arg(required = true, value_name = "REPOSITORY[@COMMIT]")]
    repositories: Vec<String>,
    /// Only print the commit that would be replayed
    #[arg(long)]
    list: bool,
    /// Keep each clone and its Selfdex home
    #[arg(long)]
    keep: bool,
}

struct Fix {
    id: String,
    subject: String,
    tests: Vec<PathBuf>,
    others: Vec<PathBuf>,
}

enum Outcome {
    Committed,
    /// The tests reached the gate without their fix.
    FalselyReady,
    StoppedBefore(String),
    StoppedAfter(String),
}

/// The parts of Selfdex's JSON answers that are read here.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    contract: Option<Contract>,
    phase: String,
    commit: Option<String>,
    error: Option<String>,
    findings: Vec<ReviewComment>,
    notices: Vec<ReviewComment>,
    rounds: Vec<Round>,
}

#[derive(Deserialize)]
struct Contract {
    id: String,
}

#[derive(Deserialize)]
struct Round {
    verification: Verification,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Verification {
    findings: Vec<ReviewComment>,
}

#[derive(Deserialize)]
struct ReviewComment {
    code: String,
    message: String,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let env = Git::without_redirects(Env::capture());
    let (mut committed, mut before, mut after, mut falsely_ready, mut skipped) = (0, 0, 0, 0, 0);
    for argument in &options.repositories {
        let (dir, commit) = match argument.rsplit_once('@') {
            Some((dir, commit)) if !Path::new(argument).exists() => (dir, Some(commit)),
            _ => (argument.as_str(), None),
        };
        let row = Fix::find(Path::new(dir), commit).and_then(|fix| {
            let name = format!("{dir}@{:.10}", fix.id);
            if options.list {
                return Ok(format!("{name}\t{}", fix.subject));
            }
            let started = Instant::now();
            let replay = Replay::prepare(Path::new(dir), &fix, &env, options.keep)?;
            let (outcome, last) = replay.run(&fix)?;
            let (count, result, why) = match outcome {
                Outcome::Committed => (&mut committed, "committed", String::new()),
                Outcome::FalselyReady => {
                    (&mut falsely_ready, "READY WITHOUT THE FIX", String::new())
                }
                Outcome::StoppedBefore(why) => (&mut before, "stopped before the work", why),
                Outcome::StoppedAfter(why) => (&mut after, "stopped after the work", why),
            };
            *count += 1;
            let red = codes(last.rounds.first().map_or(&[], |round| &round.verification.findings));
            let (notices, seconds) = (codes(&last.notices), started.elapsed().as_secs());
            Ok(format!(
                "{name}\t{result}\ttests alone: {red}\tnotices: {notices}\t{seconds} s\t{why}"
            ))
        });
        let row = row.unwrap_or_else(|error| {
            skipped += 1;
            format!("{dir}\tnot replayed\t{}", text::one_line(&format!("{error:#}")))
        });
        println!("{}", row.trim_end());
    }
    if !options.list {
        println!(
            "{committed} committed, {before} stopped before the work, {after} stopped after it, \
             {falsely_ready} ready without the fix, {skipped} not replayed"
        );
    }
    Ok(())
}

impl Fix {
    fn find(dir: &Path, commit: Option<&str>) -> Result<Self> {
        let repository = git2::Repository::open(dir)?;
        if let Some(commit) = commit {
            let commit = repository.revparse_single(commit)?.peel_to_commit()?;
            let (fix, _) = Self::of(&repository, &commit)?;
            ensure!(!fix.tests.is_empty() && !fix.others.is_empty(), "it needs tests and a fix");
            return Ok(fix);
        }
        let mut history = repository.revwalk()?;
        history.set_sorting(git2::Sort::TIME)?;
        history.push_head()?;
        (history.take(MAX_COMMITS))
            .filter_map(|id| repository.find_commit(id.ok()?).ok())
            .filter(|commit| commit.parent_count() == 1 && reads_as_fix(&subject(commit)))
            .filter_map(|commit| Self::of(&repository, &commit).ok())
            .find(|(fix, lines)| *lines <= MAX_LINES && fix.is_ordinary())
            .map(|(fix, _)| fix)
            .context("it has no small fix with tests")
    }

    /// The commit, and how many lines it changes.
    fn of(repository: &git2::Repository, commit: &git2::Commit<'_>) -> Result<(Self, usize)> {
        let (old, new) = (commit.parent(0)?.tree()?, commit.tree()?);
        let diff = repository.diff_tree_to_tree(Some(&old), Some(&new), None)?;
        let (tests, others) = (diff.deltas())
            .filter_map(|delta| delta.new_file().path().map(Path::to_owned))
            .partition(|file| matches!(Class::of(file), Class::Test | Class::Fixture));
        let stats = diff.stats()?;
        let fix = Self { id: commit.id().to_string(), subject: subject(commit), tests, others };
        Ok((fix, stats.insertions() + stats.deletions()))
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.tests.iter().chain(&self.others)
    }

    /// Whether it changes source and tests, and no manifest or other closed zone.
    fn is_ordinary(&self) -> bool {
        let has = |class| self.files().any(|file| Class::of(file) == class);
        has(Class::Source)
            && has(Class::Test)
            && self.files().count() <= MAX_FILES
            && self.files().all(|file| zones::of(file).is_empty())
    }
}

fn subject(commit: &git2::Commit<'_>) -> String {
    text::one_line(&String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()))
}

fn reads_as_fix(subject: &str) -> bool {
    static WORDS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let fix = r"(?i)\b(fix(e[sd])?|bugfix)\b";
        let upkeep = r"(?i)\b(typos?|spelling|lint\w*|clippy|mypy|ruff|flake8|style|format(ting)?|docs?|comments?|ci|tests?|flaky|build|warnings?|typ(es?|ings?)|chore|refactor|deps|revert)\b";
        [fix, upkeep].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [fix, upkeep] = &*WORDS;
    fix.is_match(subject) && !upkeep.is_match(subject)
}

/// A clone at the fix's parent, and a Selfdex home whose agents know the patch.
struct Replay {
    scratch: tempfile::TempDir,
    env: Env,
}

impl Replay {
    fn prepare(origin: &Path, fix: &Fix, env: &Env, keep: bool) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("replay-").disable_cleanup(keep).tempdir()?;
        let at = |name: &str| scratch.path().join(name);
        if keep {
            println!("# kept in {}", scratch.path().display());
        }
        // A copy, so that a build on the side cannot change the program in mid-run.
        let built = std::env::current_exe()?.with_file_name("../selfdex");
        fs::copy(&built, at("selfdex")).context("run `cargo build` first")?;

        let clone = ["clone", "--quiet", "--no-checkout", "--"];
        Git::new(Path::new("."), env).args(clone).arg(origin).arg(at("project")).run()?;
        let git = || Git::new(&at("project"), env);
        let parent = format!("{}^", fix.id);
        git().args(["checkout", "--quiet", "-B", "replay", &parent]).run()?;
        git().args(["config", "user.name", "Replay"]).run()?;
        git().args(["config", "user.email", "replay@example.invalid"]).run()?;
        git().args(["config", "commit.gpgSign", "false"]).run()?;
        for (name, files) in [("tests.patch", &fix.tests), ("fix.patch", &fix.others)] {
            let diff =
                ["--literal-pathspecs", "diff-tree", "-p", "--binary", &parent, &fix.id, "--"];
            fs::write(at(name), git().args(diff).args(files).run()?)?;
        }

        let [turns, tests, others] =
            ["turns", "tests.patch", "fix.patch"].map(|name| at(name).display().to_string());
        let writable = turns.clone();
        let config = toml::toml! {
            [roles]
            worker = { agent = "patch" }
            reviewer = { agent = "approver" }
            [agents.patch]
            command = ["sh", "-c", WORKER, "worker", turns, tests, others]
            writable = [writable]
            [agents.approver]
            command = ["sh", "-c", REVIEWER]
        };
        fs::create_dir(at("turns"))?;
        fs::create_dir(at("home"))?;
        fs::write(at("home/config.toml"), config.to_string())?;
        let env = env.clone().without(|name, _| name == "SELFDEX_ROOT");
        Ok(Self { env: env.with("SELFDEX_HOME", at("home")), scratch })
    }

    fn selfdex(&self, arguments: &[&str]) -> Result<Answer> {
        let at = |name: &str| self.scratch.path().join(name);
        let selfdex = Cmd::new(at("selfdex"), &at("project"), &self.env).deadline(DEADLINE);
        let output = selfdex.args(["--format", "json"]).args(arguments).output()?;
        let no_answer = || Answer {
            error: Some(format!("`{}` gave no answer ({})", arguments.join(" "), output.exit)),
            ..Answer::default()
        };
        Ok(serde_json::from_slice(&output.stdout).unwrap_or_else(|_| no_answer()))
    }

    /// What came of it, and the run's last answer with its rounds.
    fn run(&self, fix: &Fix) -> Result<(Outcome, Answer)> {
        let task = format!("--task={}", fix.subject);
        let files: Vec<String> = fix.files().map(|file| file.display().to_string()).collect();
        let plan = ["plan", &task, "--write"].into_iter().chain(files.iter().map(String::as_str));
        let planned = self.selfdex(&Vec::from_iter(plan))?;
        let Some(Contract { id }) = &planned.contract else {
            return Ok((Outcome::StoppedBefore(planned.why()), planned));
        };
        let mut last = self.selfdex(&["approve", id, "--yes"])?;
        if last.phase == "approved" {
            last = self.selfdex(&["run", id])?;
        }
        let had_turn = |name: &str| self.scratch.path().join("turns").join(name).exists();
        let is_ready = last.phase == "ready";
        if is_ready && had_turn("fix") {
            last = self.selfdex(&["gate", id, "--yes"])?;
        }
        last.rounds = self.selfdex(&["show", id])?.rounds;
        let outcome = match last.rounds.last() {
            _ if last.commit.is_some() => Outcome::Committed,
            _ if !had_turn("tests") => Outcome::StoppedBefore(last.why()),
            _ if is_ready && !had_turn("fix") => Outcome::FalselyReady,
            // The worker gave up because of what the last round found.
            Some(round) if had_turn("prompt") => {
                Outcome::StoppedAfter(messages(&round.verification.findings))
            }
            _ => Outcome::StoppedAfter(last.why()),
        };
        Ok((outcome, last))
    }
}

impl Answer {
    fn why(&self) -> String {
        self.error.as_deref().map_or_else(|| messages(&self.findings), text::one_line)
    }
}

fn messages(remarks: &[ReviewComment]) -> String {
    let each = remarks.iter().map(|remark| format!("{}: {}", remark.code, remark.message));
    text::one_line(&Vec::from_iter(each).join(" | "))
}

fn codes(remarks: &[ReviewComment]) -> String {
    let codes = std::collections::BTreeSet::from_iter(remarks.iter().map(|remark| &*remark.code));
    if codes.is_empty() { "-".into() } else { Vec::from_iter(codes).join(",") }
}
