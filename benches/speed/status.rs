//! `status` in a home with many finished runs, against one with few.

use std::fs;

use anyhow::{Context, Result, ensure};
use selfdex::contract::ContractId;
use serde_json::Value;

use crate::race::{Entry, race};
use crate::scratch::{Scratch, put};

const ROUNDS: usize = 100;

pub fn measure() -> Result<()> {
    let ((few, one_of_few), (many, one_of_many)) = (finished(10)?, finished(10_000)?);
    let entry = |name: &'static str, scratch, args: String| Entry {
        name,
        run: Box::new(move || Scratch::selfdex(scratch, &args).map(drop)),
    };
    race(
        ROUNDS,
        &[
            entry("status, 10 finished runs", &few, "status".to_owned()),
            entry("status, 10,000", &many, "status".to_owned()),
            entry("status ID, 10", &few, format!("status {}", one_of_few.short())),
            entry("status ID, 10,000", &many, format!("status {}", one_of_many.short())),
        ],
    )
}

/// One real run, and copies of it under other titles. Returns the last one's id too.
fn finished(runs: usize) -> Result<(Scratch, ContractId)> {
    let scratch = Scratch::new(1, "echo 'x = 1' >> src/part0/file0.py")?;
    let real = scratch.approved("--task edit --write src --check true")?;
    scratch.selfdex(&format!("run {real}"))?;
    let closed = scratch.selfdex(&format!("gate {real} --yes"))?;

    let contract_file = |id: &str| scratch.home.join(format!("contracts/{}/{id}.json", &id[..2]));
    let journal_file = |id: &str| scratch.home.join(format!("journals/{id}/1/journal.jsonl"));
    let record_file = closed["record"].as_str().context("no record")?;
    let mut stored: Value = serde_json::from_slice(&fs::read(contract_file(&real))?)?;
    let (journal, record) =
        (fs::read_to_string(journal_file(&real))?, fs::read_to_string(record_file)?);
    for number in 1..runs {
        stored["contract"]["task"]["title"] = format!("edit {number}").into();
        let id = ContractId::of(&stored["contract"]);
        put(&contract_file(id.as_str()), &stored.to_string())?;
        put(&journal_file(id.as_str()), &journal.replace(&real, id.as_str()))?;
        fs::write(format!("{record_file}.{number}.md"), &record)?;
    }
    let last = ContractId::of(&stored["contract"]);
    let answer = scratch.selfdex(&format!("status {last}"))?;
    ensure!(answer["status"] == "completed", "{answer}");
    Ok((scratch, last))
}
