//! The other end of the `bash` that a worker's program is given. People never type it.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use super::output::{Format, Output};
use crate::agent::shell;
use crate::sys::{Exit, Stop, Tick};

/// `None` for any other command line. What follows the folder is bash's, and is not parsed.
pub fn shortcut(args: &[OsString]) -> Option<ExitCode> {
    let [_, subcommand, dir, args @ ..] = args else {
        return None;
    };
    if subcommand != shell::SUBCOMMAND {
        return None;
    }
    let mut print = |tick: Tick| {
        let _ = match tick {
            Tick::Stdout(bytes) => pass_on(std::io::stdout(), &bytes),
            Tick::Stderr(bytes) => pass_on(std::io::stderr(), &bytes),
            Tick::Exit(_) => Ok(()),
        };
    };
    let stop = Stop::on_signals().map_err(Into::into);
    Some(match stop.and_then(|stop| shell::run(dir.as_ref(), args, &stop, &mut print)) {
        Ok(Exit::Code(code)) => ExitCode::from(code as u8),
        Ok(Exit::Signal(signal)) => ExitCode::from(128 | signal as u8),
        Ok(Exit::TimedOut) => ExitCode::from(124),
        Err(error) => Output::new(Format::Text).failure(&error),
    })
}

fn pass_on(mut stream: impl Write, bytes: &[u8]) -> std::io::Result<()> {
    stream.write_all(bytes).and_then(|()| stream.flush())
}
