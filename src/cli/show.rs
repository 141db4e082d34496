//! `selfdex show`

use std::fs::File;
use std::io::{BufRead, BufReader, IsTerminal, Seek, SeekFrom};
use std::time::Duration;

use anyhow::Result;

use super::Session;
use super::output::Format;
use crate::run::{Answer, Run};
use crate::sys::{fs, text};
use crate::view::Shown;

/// Show a run's contract and evidence, its diff, or its log
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex show 3fa9\n  selfdex show 3fa9 --diff")]
pub struct Args {
    /// The contract's id, or the start of it
    id: String,
    /// The change, as of the last turn or verification
    #[arg(long, conflicts_with = "log")]
    diff: bool,
    /// What the agent did, and what setup and the checks printed. Follows a live run
    #[arg(long)]
    log: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let run = session.find(&self.id)?;
        let mut shown = Shown::new(&run);
        if self.diff {
            let patch = shown.diff.insert(run.patch()?);
            if session.out.format == Format::Text && !std::io::stdout().is_terminal() {
                // Line endings and all, so that it can be applied.
                return session.out.raw(patch).map(|()| Answer::Yes);
            }
        } else if self.log && session.out.format == Format::Text {
            return follow(session, run);
        } else if self.log {
            shown.log = Some(fs::read_text(&run.log_file())?.unwrap_or_default());
        }
        session.out.answer(&shown, &shown.page(&run))?;
        Ok(Answer::Yes)
    }
}

/// Prints the log as it grows, until the run needs a person.
fn follow(session: &Session, mut run: Run) -> Result<Answer> {
    let (mut printed, mut line) = (0, Vec::new());
    loop {
        if let Ok(mut log) = File::open(run.log_file()) {
            log.seek(SeekFrom::Start(printed))?;
            let mut log = BufReader::new(log);
            while log.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                printed += line.len() as u64;
                session
                    .out
                    .raw(&text::printable(&String::from_utf8_lossy(&std::mem::take(
                        &mut line,
                    ))))?;
            }
            line.clear();
        }
        if !run.is_moving() {
            return Ok(Answer::Yes);
        }
        session.center.stop.check()?;
        std::thread::sleep(Duration::from_millis(100));
        run = session.find(run.id().as_str())?;
    }
}
