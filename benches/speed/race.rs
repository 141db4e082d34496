//! Timing several things against each other.

use std::time::{Duration, Instant};

use anyhow::Result;

const WARM_UP: usize = 5;

pub struct Entry<'a> {
    pub name: &'a str,
    pub run: Box<dyn Fn() -> Result<()> + 'a>,
}

/// Prints each median, and its ratio to the first entry's. The entries take turns, so that a busy
/// moment slows them all alike.
pub fn race(rounds: usize, entries: &[Entry<'_>]) -> Result<()> {
    race_with(rounds, || Ok(()), entries)
}

/// `prepare` is called before each round, and is not timed.
pub fn race_with(
    rounds: usize,
    prepare: impl Fn() -> Result<()>,
    entries: &[Entry<'_>],
) -> Result<()> {
    race_less(Duration::ZERO, rounds, prepare, entries)
}

/// The second entry spends `waiting` on something that is not to be counted.
pub fn race_less(
    waiting: Duration,
    rounds: usize,
    prepare: impl Fn() -> Result<()>,
    entries: &[Entry<'_>],
) -> Result<()> {
    let mut times = vec![Vec::<Duration>::new(); entries.len()];
    for round in 0..WARM_UP + rounds {
        prepare()?;
        for (entry, times) in entries.iter().zip(&mut times) {
            let started = Instant::now();
            (entry.run)()?;
            times.extend((round >= WARM_UP).then(|| started.elapsed()));
        }
    }
    let median = |mut times: Vec<Duration>| times.select_nth_unstable(rounds / 2).1.as_secs_f64();
    let mut medians = Vec::from_iter(times.into_iter().map(median));
    medians[1] -= waiting.as_secs_f64();
    for (entry, median) in entries.iter().zip(&medians) {
        let (millis, ratio) = (median * 1000.0, median / medians[0]);
        println!("  {:<44}{millis:>8.2} ms{ratio:>7.2}x", entry.name);
    }
    Ok(())
}
