//! The commands by which Selfdex calls itself around a sandbox. People never type them.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::output::{Format, Output};
use crate::agent::shell;
use crate::mcp;
use crate::sys::{ChildEvent, Env, Exit, Stop, sandbox};

/// `None` for any other command line. What follows the folder is another program's, and is not parsed.
pub fn shortcut(args: &[OsString]) -> Option<ExitCode> {
    let [_, subcommand, dir, args @ ..] = args else {
        return None;
    };
    let ended = match (subcommand.to_str()?, args) {
        (shell::SUBCOMMAND, _) => confined_shell(dir.as_ref(), args),
        (shell::TOOL_SUBCOMMAND, []) => mcp::serve_sandbox(dir.as_ref()).map(|()| Exit::Code(0)),
        (sandbox::RELAY_SUBCOMMAND, [program, args @ ..]) => {
            sandbox::relay(dir.as_ref(), program, args)
        }
        _ => return None,
    };
    Some(match ended {
        Ok(Exit::Code(code)) => ExitCode::from(code as u8),
        Ok(Exit::Signal(signal)) => ExitCode::from(128 | signal as u8),
        Ok(Exit::TimedOut) => ExitCode::from(124),
        Err(error) => Output::new(Format::Text).error(error, &Default::default()),
    })
}

/// The other end of the `bash` that a worker's program is given.
fn confined_shell(dir: &Path, args: &[OsString]) -> Result<Exit> {
    let mut print = |tick: ChildEvent| {
        let _ = match tick {
            ChildEvent::Stdout(bytes) => pass_on(std::io::stdout(), &bytes),
            ChildEvent::Stderr(bytes) => pass_on(std::io::stderr(), &bytes),
            ChildEvent::Exit(_) => Ok(()),
        };
    };
    shell::run(dir, args, &Env::capture(), &Stop::on_signals()?, &mut print)
}

fn pass_on(mut stream: impl Write, bytes: &[u8]) -> std::io::Result<()> {
    stream.write_all(bytes).and_then(|()| stream.flush())
}
