//! `plan`, cold and warm, against the least that reading a repository takes: its log and its text.
//!
//! `cargo bench --bench speed -- plan REPOSITORY…`. Without paths, generated repositories of up to
//! 100,000 files show how time and memory grow.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use selfdex::sys::Env;

use crate::race::{Entry, race_with};
use crate::scratch::{Scratch, put};

const ROUNDS: usize = 11;
const SIZES: [usize; 2] = [10_000, 100_000];

pub fn measure() -> Result<()> {
    let words = std::env::args().skip(1).filter(|word| !word.starts_with('-'));
    let paths = Vec::from_iter(words.skip(1));
    for path in &paths {
        println!(" {path}");
        against_floor(Path::new(path), ROUNDS)?;
    }
    for files in SIZES.into_iter().filter(|_| paths.is_empty()) {
        println!(" {files} generated files");
        against_floor(&generated(files)?.project, 3)?;
    }
    Ok(())
}

fn against_floor(repository: &Path, rounds: usize) -> Result<()> {
    let (home, env) = (tempfile::tempdir()?, Env::capture());
    let run = |program: &str, args: &[&str]| {
        let mut command = Command::new(program);
        command.args(args).current_dir(repository).env_clear();
        command.envs(env.iter().filter(|(name, _)| *name == "PATH"));
        let output = (command.env("HOME", home.path()).output())
            .with_context(|| format!("cannot run {program}"))?;
        // ripgrep's 1 means no match.
        ensure!(
            output.status.success() || program == "rg" && output.status.code() == Some(1),
            "{command:?}: {output:?}"
        );
        Ok(output)
    };
    let floor = || {
        run("git", &["log", "--name-only", "-z", "--no-renames", "-n", "2000"])?;
        run("rg", &["-c", "TODO", "."]).map(drop)
    };
    let (selfdex, first) = (env!("CARGO_BIN_EXE_selfdex"), RefCell::new(None));
    let plan = || {
        let said = run(selfdex, &["plan", "--format", "json"])?.stdout;
        ensure!(*first.borrow_mut().get_or_insert(said.clone()) == said, "two plans differ");
        Ok(())
    };
    let forget = || {
        let scans = home.path().join(".selfdex/scans");
        if scans.exists() {
            fs::remove_dir_all(scans)?;
        }
        Ok(())
    };
    let entries = [
        Entry { name: "git log and rg", run: Box::new(floor) },
        Entry { name: "plan, cold", run: Box::new(plan) },
        Entry { name: "plan, warm", run: Box::new(plan) },
    ];
    race_with(rounds, forget, &entries)?;

    forget()?;
    let timed =
        run("time", &["--format=%M", selfdex, "plan"]).context("peak memory takes GNU time")?;
    let kib: f64 = String::from_utf8(timed.stderr)?.lines().last().unwrap_or_default().parse()?;
    println!("  {:<44}{:>8.0} MiB", "peak memory, cold", kib / 1024.0);
    Ok(())
}

/// Packages of a hundred small files each: code, tests and documents.
fn generated(files: usize) -> Result<Scratch> {
    let scratch = Scratch::new(1, "true")?;
    for n in 0..files {
        let function = |name: &str| {
            format!("def {name}{n}(x):\n    if x > {n}:\n        return x\n    return {n}\n\n")
        };
        let (name, text) = match n % 100 {
            0 => ("pyproject.toml".to_owned(), format!("[project]\nname = 'p{n}'\n")),
            1..=9 => {
                (format!("{n}.md"), format!("# Part {n}\n\nSee [the manifest](pyproject.toml).\n"))
            }
            10..=39 => (format!("tests/test_m{n}.py"), function("test_a") + &function("test_b")),
            _ => (format!("src/m{n}.py"), ["a", "b", "c"].map(function).concat()),
        };
        put(&scratch.project.join(format!("packages/p{}/{name}", n / 100)), &text)?;
    }
    for args in
        ["add --all", "-c gc.auto=0 -c maintenance.auto=false commit --quiet --message grow", "gc"]
    {
        scratch.git(args)?;
    }
    Ok(scratch)
}
