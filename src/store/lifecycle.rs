//! What runs and jobs share: a folder in the home, a lock, a log, and a way to be started in the
//! background, waited for and cancelled.
//!
//! A run or job is alive exactly while a process holds its lock, so a crash needs no cleaning up.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};

use super::Context;
use crate::sys::{Cmd, Exit, Hint, Lock, Problem, Stop, fs};

const POLL: Duration = Duration::from_millis(50);
const CANCEL_WAIT: Duration = Duration::from_secs(30);
/// Longer than a preflight may take.
const START_WAIT: Duration = Duration::from_secs(300);
const UNWRITABLE_HOME_HINT: &str =
    "Run this from your own terminal, or point SELFDEX_HOME at a folder that you can write.";

pub struct Lifecycle {
    /// "run" or "job", for messages.
    pub noun: &'static str,
    /// The id as a person types it.
    pub id: String,
    pub dir: PathBuf,
    pub lock_file: PathBuf,
}

impl Lifecycle {
    pub fn lock(&self) -> Result<Lock> {
        self.try_lock()?.ok_or_else(|| self.busy())
    }

    /// Gives `None` while another process holds the lock.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        Lock::try_take(&self.lock_file).hint(UNWRITABLE_HOME_HINT)
    }

    pub fn is_held(&self) -> bool {
        Lock::is_held(&self.lock_file)
    }

    /// Keeps a second launch away until the background process has taken the main lock.
    pub fn lock_launch(&self) -> Result<Lock> {
        Lock::try_take(&self.dir.join("launch"))
            .hint(UNWRITABLE_HOME_HINT)?
            .ok_or_else(|| self.busy())
    }

    pub fn is_launching(&self) -> bool {
        Lock::is_held(&self.dir.join("launch"))
    }

    fn busy(&self) -> anyhow::Error {
        let Self { noun, id, .. } = self;
        let next_step = format!(
            "Follow it with `selfdex status {id} --wait`, or end it with `selfdex cancel {id}`."
        );
        Problem::new(format!("{noun} {id} is busy in another process"), next_step).into()
    }

    pub fn log_file(&self) -> PathBuf {
        self.dir.join("log")
    }

    pub fn read_log(&self) -> Result<String> {
        Ok(fs::read_text(&self.log_file())?.unwrap_or_default())
    }

    pub fn open_log(&self) -> Result<File> {
        let path = self.log_file();
        (File::options().create(true).append(true).open(&path))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// The log is for people, so a line that cannot be written fails nothing.
    pub fn log(&self, line: &str) {
        if let Ok(mut log) = self.open_log() {
            let _ = writeln!(log, "{line}");
        }
    }

    /// The context's stop, which also triggers when another process calls [`Self::cancel`].
    pub fn stop(&self, context: &Context) -> Stop {
        context.stop.or_when_exists(self.cancel_file())
    }

    /// Asks the process that holds the lock to stop, until `try_take` succeeds in taking it.
    /// The caller records the end, and then calls [`Self::forget_cancel`].
    pub fn cancel<T>(
        &self,
        context: &Context,
        reason: &str,
        try_take: impl Fn() -> Result<Option<T>>,
    ) -> Result<T> {
        let asked = Instant::now();
        poll(context, || {
            let taken = try_take()?;
            if taken.is_none() {
                fs::replace(&self.cancel_file(), reason)?;
                if asked.elapsed() > CANCEL_WAIT {
                    let cause =
                        format!("{} {} was asked to stop and has not yet", self.noun, self.id);
                    bail!(Problem::new(cause, "Try again in a moment."));
                }
            }
            Ok(taken)
        })
    }

    pub fn cancel_reason(&self) -> Result<String> {
        Ok(fs::read_text(&self.cancel_file())?.unwrap_or_default())
    }

    pub fn forget_cancel(&self) -> Result<()> {
        fs::remove(&self.cancel_file())
    }

    fn cancel_file(&self) -> PathBuf {
        self.dir.join("cancel")
    }

    /// Runs `selfdex VERB ID…` in a process that outlives this one. Returns `None` once it has
    /// begun, or its exit if it ends first.
    pub fn launch(
        &self,
        context: &Context,
        verb: &str,
        ids: &[&str],
        has_begun: impl Fn() -> Result<bool>,
    ) -> Result<Option<Exit>> {
        let create = |path: PathBuf| {
            File::create(&path).with_context(|| format!("cannot write {}", path.display()))
        };
        let root = (context.chosen_root.iter()).flat_map(|root| [Path::new("--root"), root]);
        // It starts in the same folder, since the environment may name the home relative to that.
        let mut process =
            Cmd::new(std::env::current_exe()?, &std::env::current_dir()?, &context.env)
                .args(["--detached", "--format=json"])
                .args(root)
                .arg(verb)
                .args(ids)
                .detach(create(self.answer_file())?, create(self.dir.join("background.log"))?)
                .hint("If Selfdex was upgraded meanwhile, restart the program that runs it.")?;
        let started = Instant::now();
        poll(context, || {
            let ended = process.ended()?;
            if ended.is_some() || has_begun()? {
                return Ok(Some(ended));
            }
            if started.elapsed() > START_WAIT {
                let cause = format!("the {} has not started yet", self.noun);
                bail!(Problem::new(cause, self.log_hint()));
            }
            Ok(None)
        })
    }

    /// Where the background process prints its JSON answer.
    pub fn answer_file(&self) -> PathBuf {
        self.dir.join("background.json")
    }

    pub fn died_error(&self, exit: Exit) -> Problem {
        Problem::new(format!("the {} died ({exit})", self.noun), self.log_hint())
    }

    pub fn log_hint(&self) -> String {
        format!("See {}.", self.dir.join("background.log").display())
    }
}

/// Calls `probe` until it gives a value, or the user interrupts the wait.
pub fn poll<T>(context: &Context, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    loop {
        if let Some(value) = probe()? {
            return Ok(value);
        }
        context.stop.check()?;
        std::thread::sleep(POLL);
    }
}
