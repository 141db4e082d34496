//! Starting Selfdex again, in a process that outlives whoever started it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};

use crate::store::Context;
use crate::sys::{Cmd, Exit, Hint, Problem};

const POLL: Duration = Duration::from_millis(50);
/// Longer than a preflight may take.
const START_WAIT: Duration = Duration::from_secs(300);

/// Runs the command `words`, whose output goes to files in `dir`. Returns `None` once it has
/// begun, or its exit if it ends first.
pub fn launch(
    context: &Context,
    dir: &Path,
    words: [&str; 2],
    has_begun: impl Fn() -> Result<bool>,
) -> Result<Option<Exit>> {
    let root = (context.chosen_root.iter()).flat_map(|root| [Path::new("--root"), root]);
    // The same folder, since the environment may name the home relative to it.
    let mut process = Cmd::new(std::env::current_exe()?, &std::env::current_dir()?, &context.env)
        .args(["--detached", "--format=json"])
        .args(root)
        .args(words)
        .detach(create(&answer_file(dir))?, create(&dir.join("background.log"))?)
        .hint("If Selfdex was upgraded meanwhile, restart the program that runs it.")?;
    let started = Instant::now();
    loop {
        let ended = process.ended()?;
        if ended.is_some() || has_begun()? {
            return Ok(ended);
        }
        if started.elapsed() > START_WAIT {
            return Err(Problem::new("the job has not started yet", see_log(dir)).into());
        }
        context.stop.check()?;
        std::thread::sleep(POLL);
    }
}

pub fn died(dir: &Path, exit: Exit) -> Problem {
    Problem::new(format!("the job died ({exit})"), see_log(dir))
}

pub(super) fn answer_file(dir: &Path) -> PathBuf {
    dir.join("background.json")
}

pub(super) fn see_log(dir: &Path) -> String {
    format!("See {}.", dir.join("background.log").display())
}

fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| format!("cannot write {}", path.display()))
}
