//! Reads many files at once, and keeps account of those that could not be read.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::Unread;
use crate::contract::secret;
use crate::sys::text::{count, one_line};
use crate::sys::{Stop, Tally};

/// The files that could not be read, by the reason.
#[derive(Default)]
pub struct Skipped(BTreeMap<Unread, Vec<String>>);

/// What `read` makes of each file, in the order given. Each path comes with whatever `read` needs.
pub fn each<Given: Send, Read: Send>(
    files: Vec<(&str, Given)>,
    tally: &Tally,
    stop: &Stop,
    read: impl Fn(&str, Given) -> Result<Read, Unread> + Sync,
) -> Result<(Vec<Read>, Skipped)> {
    tally.start(files.len());
    // Threads take one file at a time, so that none is left with all the large ones.
    let outcomes: Vec<_> = (files.into_par_iter().with_max_len(1))
        .filter(|_| stop.check().is_ok())
        .map(|(path, given)| (path, read(path, given)))
        .inspect(|_| tally.count())
        .collect();
    stop.check()?;

    let (mut all, mut skipped) = (Vec::new(), Skipped::default());
    for (path, outcome) in outcomes {
        match outcome {
            Ok(read) => all.push(read),
            Err(Unread::NoFile | Unread::Secret | Unread::Binary) => {}
            Err(why) => skipped.0.entry(why).or_default().push(path.to_owned()),
        }
    }
    Ok((all, skipped))
}

impl Skipped {
    /// One sentence for each reason.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(why, paths)| {
            let names = paths.iter().take(3).map(|path| one_line(&secret::mask(path))).join(", ");
            let more = if paths.len() > 3 { ", …" } else { "" };
            format!("Skipped {} ({why}): {names}{more}", count(paths.len(), "file"))
        })
    }
}
