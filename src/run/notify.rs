//! Telling the person that a run has come to rest and needs them.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{LockedRun, Phase, Report, Status, Update};
use crate::contract::{Consent, secret};
use crate::store::Config;
use crate::sys::{Cmd, text};

const DEADLINE: Duration = Duration::from_secs(10);

/// Says nothing after a Ctrl-C or a cancel, which the person did themselves.
pub(super) fn person(run: &LockedRun<'_>) {
    let report = run.report();
    if run.context.stop.check().is_err()
        || report.status == Status::Stopped
        || run.progress.will_resume(run)
    {
        return;
    }
    let standing = match (report.status, report.phase) {
        (_, Phase::Ready) => "Ready",
        (Status::Open, _) => "Your turn",
        (Status::Completed, _) => "Done",
        (Status::Blocked, _) => "Blocked",
        (Status::Interrupted, _) => "Interrupted",
        (Status::Failed | Status::Stopped, _) => "Failed",
    };
    let message = format!("{standing}: {}", as_text(&run.stored.contract.task.title));
    run.tell(Update::NeedsPerson(message.clone()));
    if let Err(why) = run_command(run, &report, &message) {
        run.tell_result(format!("your `notify` command failed: {why:#}"));
    }
}

/// The command runs as the person, so it starts in the home, where no agent has written. The run's
/// words reach it only in variables.
fn run_command(run: &LockedRun<'_>, report: &Report, message: &str) -> Result<()> {
    let (context, contract) = (run.context, &run.stored.contract);
    let command = Config::load(context)?.notify;
    let Some((program, arguments)) = command.split_first() else { return Ok(()) };
    let output = Cmd::new(program, context.home.dir(), &context.env)
        .args(arguments)
        .env(Consent::CHILD_MARKER, "1")
        .env("SELFDEX_MESSAGE", message)
        .env("SELFDEX_ID", run.id().short())
        .env("SELFDEX_PROJECT", as_text(&contract.project.id))
        .env("SELFDEX_PHASE", report.phase.as_str())
        .env("SELFDEX_STATUS", report.status.as_str())
        .env("SELFDEX_NEXT", as_text(report.next.as_deref().unwrap_or_default()))
        .merge_stderr()
        .without_terminal()
        .deadline(DEADLINE)
        .stop(&context.stop)
        .output()?;
    let said = text::tail(&String::from_utf8_lossy(&output.stdout), 1);
    ensure!(output.exit.success(), "{}. {}", output.exit, as_text(&said));
    Ok(())
}

fn as_text(foreign: &str) -> String {
    text::one_line(&secret::mask(foreign))
}
