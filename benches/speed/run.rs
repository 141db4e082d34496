//! A run whose agent and check take no time, against one `git worktree add`.

use std::cell::RefCell;

use anyhow::{Result, ensure};

use crate::race::{Entry, race_with};
use crate::scratch::Scratch;

const FILES: usize = 3000;
const ROUNDS: usize = 15;

pub fn measure() -> Result<()> {
    let scratch = Scratch::new(FILES, "echo 'x = 1' >> src/part0/file0.py")?;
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
        Entry {
            name: "run",
            run: Box::new(|| reaches("run", "ready")),
        },
        Entry {
            name: "gate",
            run: Box::new(|| reaches("gate --yes", "closed")),
        },
    ];
    race_with(ROUNDS, prepare, &entries)
}
