//! Four independent slices whose agent only waits, against one.

use std::cell::RefCell;

use anyhow::{Result, ensure};

use crate::race::{Entry, race_with};
use crate::scratch::{Scratch, put};

const ROUNDS: usize = 3;
const AGENT: &str = "sleep 3; echo 'x = 1' > $(grep -om1 'src/new[0-9].py')";

pub fn measure() -> Result<()> {
    let scratch = Scratch::new(300, AGENT)?;
    put(&scratch.home.join("CAMPAIGN_STATE.json"), r#"{"campaign": {"max_subagent_threads": 4}}"#)?;
    let ids = RefCell::new(Vec::<String>::new());
    let prepare = || -> Result<()> {
        for id in ids.take() {
            scratch.selfdex(&format!("cancel {id}"))?;
        }
        scratch.selfdex("clean")?;
        for numbers in [0..1, 1..5] {
            let slice = |n: u8| {
                format!(
                    "[[slice]]\nname = 's{n}'\ntask = 'add'\nwrite = ['src/new{n}.py']\nchecks = ['true']\n"
                )
            };
            let tasks = format!(
                "title = 'add'\nchecks = ['true']\n{}",
                String::from_iter(numbers.map(slice))
            );
            put(&scratch.project.join("../tasks.toml"), &tasks)?;
            ids.borrow_mut().push(scratch.approved("--tasks ../tasks.toml")?);
        }
        Ok(())
    };
    let run = |at: usize| -> Result<()> {
        let answer = scratch.selfdex(&format!("run {}", ids.borrow()[at]))?;
        ensure!(answer["phase"] == "ready", "{answer}");
        Ok(())
    };
    let entries = [
        Entry { name: "one slice", run: Box::new(|| run(0)) },
        Entry { name: "four slices", run: Box::new(|| run(1)) },
    ];
    race_with(ROUNDS, prepare, &entries)
}
