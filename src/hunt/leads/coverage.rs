//! What earlier hunts read.

use std::collections::BTreeSet;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::Lead;
use crate::analysis::Files;
use crate::analysis::fixes::is_code;

/// What earlier hunts read, keyed by content so that moved lines stay read and changed ones do not.
///
/// Each line of code is four bytes of a digest of itself and the line above it, so that a deleted
/// line shows as a change too.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coverage(BTreeSet<[u8; 4]>);

impl Coverage {
    pub fn add(&mut self, files: &Files, leads: &[Lead]) {
        for (path, leads) in leads.iter().into_group_map_by(|lead| &lead.path) {
            let text = files.text(path).unwrap_or_default();
            let is_read =
                |line| leads.iter().any(|lead| (lead.line_start..=lead.line_end).contains(&line));
            self.0
                .extend(keys(text.lines()).filter(|(line, _)| is_read(*line)).map(|(_, key)| key));
        }
    }

    /// The numbers of a file's lines of code that no hunt has read, in order.
    pub(super) fn unread<'a>(&self, lines: impl Iterator<Item = &'a str>) -> Vec<u32> {
        keys(lines).filter(|(_, key)| !self.0.contains(key)).map(|(line, _)| line).collect()
    }
}

fn keys<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (u32, [u8; 4])> {
    let mut above = "";
    (1..).zip(lines).filter_map(move |(number, line)| {
        let line = if is_code(line.trim()) { line.trim_end() } else { "" };
        let above = std::mem::replace(&mut above, line);
        if line.is_empty() {
            return None;
        }
        let digest = Sha256::new().chain_update(above).chain_update("\n").chain_update(line);
        Some((number, *digest.finalize().first_chunk()?))
    })
}
