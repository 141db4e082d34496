//! The journal file: one JSON event a line, appended and never rewritten.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, FixedOffset, Local, SubsecRound};
use serde::{Deserialize, Serialize};

use super::Event;
use crate::contract::SCHEMA_VERSION;
use crate::sys::Hint;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    schema_version: u32,
    pub at: DateTime<FixedOffset>,
    pub event: Event,
}

pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let parse = |(index, line): (usize, &[u8])| -> Result<Entry> {
        let place = || format!("{}, line {}", path.display(), index + 1);
        let entry: Entry = serde_json::from_slice(line).with_context(place)?;
        ensure!(entry.schema_version <= SCHEMA_VERSION, "{}: written by a newer Selfdex", place());
        Ok(entry)
    };
    let lines = whole_lines(path)?;
    let entries = lines.split_inclusive(|&byte| byte == b'\n').enumerate().map(parse);
    entries.collect::<Result<_>>().hint(
        "Upgrade Selfdex, or restore the journal. The run's edits are still in its workspace and in the store.",
    )
}

/// The caller holds the run's lock.
pub fn append(path: &Path, event: Event) -> Result<Entry> {
    let entry = Entry {
        schema_version: SCHEMA_VERSION,
        at: Local::now().fixed_offset().trunc_subsecs(0),
        event,
    };
    let line = serde_json::to_string(&entry)? + "\n";
    let write = || -> Result<()> {
        let mut file = File::options().create(true).read(true).append(true).open(path)?;
        let mut last = [b'\n'];
        file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
        if last != [b'\n'] {
            file.set_len(whole_lines(path)?.len().try_into()?)?;
        }
        file.write_all(line.as_bytes())?;
        Ok(file.sync_data()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(entry)
}

/// A last line without its newline is a write that a crash cut short: its event never happened.
fn whole_lines(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_cut_anywhere_keeps_its_whole_events_and_goes_on() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("journal.jsonl");
        let sessions = ["한글\n\"x\"", "b", "c"].map(|name| Event::SessionOpened(name.into()));
        let written: Vec<Entry> =
            sessions.into_iter().map(|event| append(&path, event).unwrap()).collect();
        let bytes = std::fs::read(&path).unwrap();

        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..60 {
            let kept = &bytes[..random.usize(..=bytes.len())];
            std::fs::write(&path, kept).unwrap();
            let mut expected =
                written[..kept.iter().filter(|&&byte| byte == b'\n').count()].to_vec();
            assert_eq!(read(&path).unwrap(), expected);

            expected.push(append(&path, Event::HandedOver).unwrap());
            assert_eq!(read(&path).unwrap(), expected);
        }
    }

    #[test]
    fn damage_before_the_end_is_an_error_that_names_the_line() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("journal.jsonl");
        std::fs::write(&path, "{\n").unwrap();
        append(&path, Event::HandedOver).unwrap();
        assert!(read(&path).unwrap_err().to_string().contains("journal.jsonl, line 1"));
    }
}
