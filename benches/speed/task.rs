//! Two bug fixes in a real project, by an agent that takes no time, against doing them by hand.
//!
//! `cargo bench --bench speed -- task REPOSITORY FIX FIX ROUNDS`. Each fix is a commit that brings a test.
//! Both are reverted, and then made again. Setup needs the project's package registry.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use selfdex::sys::Env;
use serde_json::{Value, json};

use crate::scratch::put;

const OPEN_RUNS: usize = 3;
/// A fix is taken from these folders alone, since a changelog would not revert cleanly.
const FOLDERS: [&str; 4] = ["src", "lib", "test", "tests"];
/// What the machine needs to find its toolchains and to trust its registries.
const INHERITED: [&str; 6] =
    ["PATH", "RUSTUP_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "HTTPS_PROXY"];

pub fn measure() -> Result<()> {
    let words = Vec::from_iter(std::env::args().filter(|word| !word.starts_with('-')).skip(2));
    let [repository, first, later, count] = &words[..] else {
        println!("  needs a repository, two of its fixes and a number of rounds");
        return Ok(());
    };
    let mut rounds: Vec<([f64; 3], [f64; 2])> = Vec::new();
    let mut on_disk = 0.0;
    for round in 0..count.parse::<NonZeroUsize>()?.get() {
        let clone = || Project::before(repository, [first, later]);
        let supervised = clone()?;
        let contract = supervised.plan(0, "Make the first fix")?;
        let (by_hand, ours) = (clone()?.by_hand(&contract)?, supervised.supervised()?);
        println!("  round {}, s: by hand {:.1?}, selfdex {ours:.1?}", round + 1, &by_hand[..2]);
        rounds.push((by_hand, ours));
        if round == 0 {
            on_disk = supervised.with_open_runs()?;
        }
    }
    let by_hand = |at: usize| median(rounds.iter().map(|round| round.0[at]));
    let ours = |at: usize| median(rounds.iter().map(|round| round.1[at]));
    println!("  {:<24}{:>10}{:>10}", "", "by hand", "selfdex");
    for (name, by_hand, ours) in [
        ("first fix, s", by_hand(0), ours(0)),
        ("later fix, s", by_hand(1), ours(1)),
        ("three open runs, MiB", by_hand(2), on_disk),
    ] {
        println!("  {name:<24}{by_hand:>10.1}{ours:>10.1}{:>7.2}x", ours / by_hand);
    }
    Ok(())
}

fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures = Vec::from_iter(figures);
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    work()?;
    Ok(started.elapsed().as_secs_f64())
}

/// A clone that lacks the fixes, inside a home with empty caches.
struct Project {
    home: tempfile::TempDir,
    project: PathBuf,
}

impl Project {
    fn before(repository: &str, fixes: [&String; 2]) -> Result<Self> {
        // Some suites fail below a folder whose name starts with a dot.
        let home = tempfile::Builder::new().prefix("task").tempdir()?;
        let clone = Self { project: home.path().join("project"), home };
        fs::create_dir(&clone.project)?;
        put(&clone.in_home(".gitconfig"), "[user]\nname = a\nemail = a@example.invalid\n")?;
        clone.run(
            "git",
            &["clone", "--no-local", &Path::new(repository).canonicalize()?.to_string_lossy(), "."],
        )?;
        let mut config = String::new();
        for (number, fix) in fixes.into_iter().enumerate().rev() {
            let patch =
                clone.run("git", &[&["show", "--format=", fix, "--"], &FOLDERS[..]].concat())?;
            put(&clone.in_home(&format!("{number}.patch")), &patch)?;
            clone.run("git", &["apply", "--reverse", &format!("../{number}.patch")])?;
            let command = json!(["sh", "-c", r#"printf %s "$0" | git apply"#, patch]);
            config += &format!("[agents.fix{number}]\ncommand = {command}\n");
        }
        put(&clone.in_home(".selfdex/config.toml"), &config)?;
        clone.run("git", &["commit", "--all", "--message", "Bring two bugs back"])?;
        Ok(clone)
    }

    /// The seconds of the first fix and of the later one, and the mebibytes on disk.
    fn by_hand(&self, contract: &Value) -> Result<[f64; 3]> {
        let commands =
            |kind: &str| contract[kind].as_array().into_iter().flatten().filter_map(Value::as_str);
        // The checks get only loopback, as they do in a run.
        let offline = ["--dev-bind", "/", "/", "--unshare-net", "sh", "-c"];
        let fix = |number: usize| -> Result<()> {
            self.run("git", &["apply", &format!("../{number}.patch")])?;
            commands("checks").try_for_each(|check| {
                self.run("bwrap", &[&offline[..], &[check]].concat()).map(drop)
            })
        };
        let first = timed(|| {
            commands("setup").try_for_each(|setup| self.run("sh", &["-c", setup]).map(drop))?;
            fix(0)
        })?;
        let size = self.mebibytes(&["."])?;
        Ok([first, timed(|| fix(1))?, size])
    }

    fn supervised(&self) -> Result<[f64; 2]> {
        let fix = |number: usize, task: &str| -> Result<()> {
            let id = self.up_to_the_gate(number, task)?;
            self.selfdex(&["gate", &id, "--yes", "--merge"]).map(drop)
        };
        Ok([timed(|| fix(0, "Make the first fix"))?, timed(|| fix(1, "Make the later fix"))?])
    }

    /// The mebibytes of Selfdex's folders, with several runs of the later fix at their gates and no other.
    fn with_open_runs(&self) -> Result<f64> {
        self.run("git", &["reset", "--hard", "HEAD~"])?;
        self.selfdex(&["clean"])?;
        for number in 0..OPEN_RUNS {
            self.up_to_the_gate(1, &format!("Make the later fix, take {number}"))?;
        }
        self.mebibytes(&[".selfdex", "selfdex-trees"])
    }

    fn plan(&self, fix: usize, task: &str) -> Result<Value> {
        let agent = format!("fix{fix}");
        let terms = ["--type", "repair", "--agent", &agent, "--reviewer", "manual", "--write"];
        let plan = self.selfdex(&[&["plan", "--task", task], &terms[..], &FOLDERS].concat())?;
        Ok(plan["contract"].clone())
    }

    fn up_to_the_gate(&self, fix: usize, task: &str) -> Result<String> {
        let id = self.plan(fix, task)?["id"].as_str().context("no contract")?.to_owned();
        self.selfdex(&["approve", &id, "--yes"])?;
        let report = self.selfdex(&["run", &id])?;
        ensure!(report["phase"] == "ready", "{report}");
        Ok(id)
    }

    /// Of these folders in the home, together.
    fn mebibytes(&self, folders: &[&str]) -> Result<f64> {
        let script = r#"cd && du -skc "$@" | tail -1"#;
        let said = self.run("sh", &[&["-c", script, "sh"], folders].concat())?;
        Ok(said.split_whitespace().next().unwrap_or_default().parse::<f64>()? / 1024.0)
    }

    fn in_home(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn selfdex(&self, args: &[&str]) -> Result<Value> {
        let answer =
            self.run(env!("CARGO_BIN_EXE_selfdex"), &[args, &["--format", "json"]].concat())?;
        Ok(serde_json::from_str(&answer)?)
    }

    fn run(&self, program: &str, args: &[&str]) -> Result<String> {
        let (mut command, env) = (Command::new(program), Env::capture());
        command.args(args).current_dir(&self.project).env_clear().env("HOME", self.home.path());
        command.envs(INHERITED.into_iter().filter_map(|name| Some((name, env.get(name)?))));
        let output = command.output().with_context(|| format!("cannot run {program}"))?;
        let (said, warned) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        ensure!(output.status.success(), "{program} {args:?}: {said}\n{warned}");
        Ok(said.into_owned())
    }
}
