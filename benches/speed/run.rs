//! Selfdex's own part of a run, against one `git worktree add`.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::race::{Entry, race_less};
use crate::scratch::Scratch;

const FILES: usize = 3000;
const ROUNDS: usize = 15;

/// Within the second of a checkout, git trusts no file's time and reads them all for each command.
/// No real agent is that quick, so both cases are measured.
pub fn measure() -> Result<()> {
    with_agent(1, "run, less the second that its agent takes")?;
    with_agent(0, "run, with an agent that takes no time")
}

fn with_agent(seconds: u64, name: &str) -> Result<()> {
    let scratch =
        Scratch::new(FILES, &format!("sleep {seconds}; echo 'x = 1' >> src/part0/file0.py"))?;
    let id = RefCell::new(String::new());
    scratch.git("worktree add --detach ../yardstick")?;
    let prepare = || -> Result<()> {
        scratch.git("worktree remove ../yardstick")?;
        scratch.selfdex("clean")?;
        id.replace(scratch.approved("--task edit --write src/part0 --check true")?);
        Ok(())
    };
    let reaches = |verb: &str, phase: &str| -> Result<()> {
        let answer = scratch.selfdex(&format!("{verb} {}", id.borrow()))?;
        ensure!(answer["phase"] == phase, "{answer}");
        Ok(())
    };
    let entries = [
        Entry {
            name: "git worktree add, 3,000 files",
            run: Box::new(|| scratch.git("worktree add --detach ../yardstick").map(drop)),
        },
        Entry { name, run: Box::new(|| reaches("run", "ready")) },
        Entry { name: "gate", run: Box::new(|| reaches("gate --yes", "closed")) },
    ];
    race_less(Duration::from_secs(seconds), ROUNDS, prepare, &entries)
}
