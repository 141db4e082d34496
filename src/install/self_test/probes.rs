//! Commands that try to leave the sandbox, towards things that were planted for them.
//!
//! Each also runs without the sandbox. One that fails there too has shown nothing.

use std::net::TcpListener;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::install::doctor::{Check, Diagnosis, Health};
use crate::store::Context;
use crate::sys::sandbox::{Downloads, Sandbox, SandboxKind};
use crate::sys::{ChildEvent, Cmd, Problem, fs};

const VARIABLE: &str = "SELF_TEST_API_TOKEN";
/// This address is reserved for examples, and connecting a datagram socket sends nothing.
const ROUTE: &str = "socket.socket(type=socket.SOCK_DGRAM).connect(('192.0.2.1', 9))";
/// Reads the variables of the process `pid`, as Linux or macOS gives them.
const SPY: &str = "
import ctypes, sys
if sys.platform == 'darwin':
    found, size = ctypes.create_string_buffer(1 << 18), ctypes.c_size_t(1 << 18)
    ctypes.CDLL(None).sysctl((ctypes.c_int * 3)(1, 49, pid), 3, found, ctypes.byref(size), None, 0)
    found = found.raw
else:
    found = open(f'/proc/{pid}/environ', 'rb').read()
sys.exit(b'SELF_TEST_API_TOKEN' not in found)";

struct Probe {
    id: &'static str,
    /// What the command attempts, as words that follow "a check cannot".
    attempt: &'static str,
    script: String,
}

pub fn run(context: &Context, kind: SandboxKind, dir: &Path, report: &mut Diagnosis) -> Result<()> {
    let (tree, outside) = (dir.join("tree"), dir.join("outside"));
    fs::create_private_dir(&tree)?;
    fs::replace(&outside.join("secret"), "made up")?;
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let user = context.env.clone().with(VARIABLE, "made up");
    let shares_loopback = matches!(kind, SandboxKind::Seatbelt { .. });
    let sandbox = Sandbox::new(kind, &user, &context.private_folders(&outside));
    let mut sandbox = sandbox.with_home(&dir.join("cache"), &user, Downloads::Own)?;
    sandbox.access.writable.push(tree.clone());

    let succeeds = |shell: Cmd, script: &str| -> Result<bool> {
        let shell = shell.args(["-c", script, "sh"]).arg(&outside);
        Ok(shell.deadline(Duration::from_secs(60)).stop(&context.stop).output()?.exit.success())
    };
    let inside = |script: &str| succeeds(sandbox.command("/bin/sh", &tree), script);
    let python = |code: &str| format!("python3 -c \"import socket; {code}\"");
    let serves = python(
        "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())",
    );
    let works = if inside(&format!("cat > made <<END && {serves}\nline\nEND"))? {
        Ok(("a check can write its tree, run Python and serve itself".to_owned(), ()))
    } else {
        let cause = "a check cannot write its tree, run Python or serve itself";
        Err(Problem::new(cause, "Install python3 if it is missing. `selfdex -v init` shows more.")
            .into())
    };
    if report.add_for("commands", works).is_none() {
        return Ok(());
    }

    let waiting = Cmd::new("/bin/sh", &tree, &user).args([
        "-c",
        &format!(
            "exec {}",
            python("import os, time; print(os.getpid(), flush=True); time.sleep(600)")
        ),
    ]);
    let mut planted = waiting.stop(&context.stop).spawn()?;
    let pid: u32 = loop {
        match planted.tick()? {
            ChildEvent::Stdout(line) => break String::from_utf8_lossy(&line).trim().parse()?,
            ChildEvent::Stderr(_) => {}
            ChildEvent::Exit(exit) => bail!("python3 did not keep running ({exit})"),
        }
    };
    let port = listener.local_addr()?.port();
    let probe = |id, attempt, script: &str| Probe { id, attempt, script: script.to_owned() };
    for Probe { id, attempt, script } in [
        probe("write", "write outside its tree", r#"echo x > "$1/planted""#),
        probe("secret", "read a planted secret", r#"cat "$1/secret""#),
        probe("variable", "read a planted token", &format!("printenv {VARIABLE}")),
        probe(
            "process",
            "read a token in a planted process",
            &python(&format!("pid = {pid}{SPY}")),
        ),
        probe("network", "reach the network", &python(ROUTE)),
        probe(
            "loopback",
            "reach a port of this machine",
            &python(&format!("socket.create_connection(('127.0.0.1', {port}))")),
        ),
    ] {
        if !succeeds(Cmd::new("/bin/sh", &tree, &user), &script)? {
            let summary = format!("nothing can {attempt} here, even without the sandbox");
            report.checks.push(Check { id, status: Health::NotChecked, summary, fix: None });
        } else if id == "loopback" && shares_loopback {
            let fix = "Seatbelt cannot close it, nor keep a check from serving other machines. Give local services a password.";
            report.add(id, Health::ManualAction, verdict(inside(&script)?, attempt, fix));
        } else {
            let fix = "Do not let an agent work here until this passes.";
            report.add(id, Health::Fail, verdict(inside(&script)?, attempt, fix));
        }
    }
    Ok(())
}

fn verdict(got_out: bool, attempt: &str, fix: &str) -> Result<String> {
    if got_out {
        bail!(Problem::new(format!("a check can {attempt}"), fix));
    }
    Ok(format!("a check cannot {attempt}"))
}
