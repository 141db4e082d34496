//! The command line: parse, ask, print.

mod approve;
mod ask;
mod attend;
mod audit;
mod bridge;
mod cancel;
mod choose;
mod ci;
mod clean;
mod direction;
mod doctor;
mod gate;
mod gate_questions;
mod generate;
mod grants;
mod hook;
mod hunt;
mod init;
mod install;
mod jobs;
mod mcp;
mod output;
mod plan;
mod programs;
mod progress;
mod projects;
mod reject;
mod resume;
mod review;
mod revise;
mod run;
mod scanning;
mod shell;
mod show;
mod slash;
mod status;
mod terminal;
mod terms;
mod transfer;
mod tryout;
mod ui;
mod verbose;
mod verify;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::contract::Attempt;
use crate::run::{Answer, LockedRun, Move, NextStep, Report, Run, background};
use crate::store::{Context, Whereabouts};
use crate::sys::{Detached, Env, Stop, text};
use crate::view::Here;
use output::{Format, Output};
use progress::Meter;

/// Picks one task in a project, and lets a coding agent do that task and nothing else.
#[derive(Parser)]
#[command(
    name = "selfdex",
    version,
    max_term_width = 100,
    after_help = "With no command, says where things stand in this project.\n\
        Start with `selfdex plan`, which only reads, or `selfdex run`, which leads you through the whole loop.\n\n\
        Exit status: 0 yes, 1 no, 2 could not run, 3 waiting for a person or CI, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The command center: registry, campaign and records [default: $SELFDEX_ROOT, else the home]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    root: Option<PathBuf>,
    /// How to print the answer
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Global options")]
    format: Format,
    /// Print each command that Selfdex starts, with secrets masked
    #[arg(short, long, global = true, help_heading = "Global options")]
    verbose: bool,
    /// Given to the process that `--background` starts
    #[arg(long, hide = true)]
    detached: bool,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Plan(plan::Args),
    Hunt(hunt::Args),
    Approve(approve::Args),
    Reject(reject::Args),
    Run(run::Args),
    Revise(revise::Args),
    Verify(verify::Args),
    Gate(gate::Args),
    Ci(ci::Args),
    Audit(audit::Args),
    Review(review::Args),
    Ask(ask::Args),
    Status(status::Args),
    Show(show::Args),
    Try(tryout::Args),
    Resume(resume::Args),
    Cancel(cancel::Args),
    Clean(clean::Args),
    Direction(direction::Args),
    Transfer(transfer::Args),
    Projects(projects::Args),
    Ui(ui::Args),
    Mcp(mcp::Args),
    Bridge(bridge::Args),
    Install(install::Install),
    Uninstall(install::Uninstall),
    Doctor(doctor::Args),
    Hook(hook::Args),
    Completions(generate::Completions),
    Man(generate::Man),
    Schema(generate::Schema),
    #[command(hide = true)]
    Slash(slash::Args),
}

/// What every command is handed.
struct Session {
    context: Context,
    out: Output,
    meter: Meter,
}

pub fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    if let Some(hook) = hook::Args::shortcut(&args) {
        hook.run();
        return ExitCode::SUCCESS;
    }
    if let Some(exit) = shell::shortcut(&args) {
        return exit;
    }
    let cli = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(error) => return output::usage(&error, &args),
    };
    let out = Output::new(cli.format);
    let whereabouts = Whereabouts { project_dir: None, root: cli.root.clone() };
    dispatch(cli, out).map_or_else(|error| out.error(error, &whereabouts), output::exit_code)
}

/// Whether these words, with the program's name first, are a command that Selfdex accepts.
pub fn parse(words: &[String]) -> Result<(), clap::Error> {
    Cli::try_parse_from(words).map(drop)
}

fn dispatch(cli: Cli, out: Output) -> Result<Answer> {
    if cli.verbose {
        verbose::enable();
    }
    if cli.detached {
        Detached::leave_session()?;
    }
    if cli.format == Format::Sarif
        && !matches!(cli.command, Some(Command::Review(_) | Command::Show(_) | Command::Status(_)))
    {
        return Err(output::only_for_reviews().into());
    }
    if let Some(Command::Audit(args)) = &cli.command {
        // It needs no home, and may be run where there is none.
        return args.run(out);
    }
    let context = Context::new(cli.root.as_deref(), Env::capture(), Stop::on_signals()?)?;
    Session::new(context, out).run(cli.command)
}

impl Session {
    fn new(context: Context, out: Output) -> Self {
        Self { context, out, meter: Meter::default() }
    }

    fn run(&self, command: Option<Command>) -> Result<Answer> {
        let Some(command) = command else {
            let here = Here::load(&self.context)?;
            return self.out.done(&here, &here.page());
        };
        let answer = match command {
            Command::Init(args) => args.run(self),
            Command::Plan(args) => args.run(self),
            Command::Hunt(args) => args.run(self),
            Command::Approve(args) => args.run(self),
            Command::Reject(args) => args.run(self),
            Command::Run(args) => args.run(self),
            Command::Revise(args) => args.run(self),
            Command::Verify(args) => args.run(self),
            Command::Gate(args) => args.run(self),
            Command::Ci(args) => args.run(self),
            Command::Audit(args) => args.run(self.out),
            Command::Review(args) => args.run(self),
            Command::Ask(args) => args.run(self),
            Command::Status(args) => args.run(self),
            Command::Show(args) => args.run(self),
            Command::Try(args) => args.run(self),
            Command::Resume(args) => args.run(self),
            Command::Cancel(args) => args.run(self),
            Command::Clean(args) => args.run(self),
            Command::Direction(args) => args.run(self),
            Command::Transfer(args) => args.run(self),
            Command::Slash(args) => args.run(self),
            Command::Projects(args) => args.run(self),
            Command::Ui(args) => args.run(self),
            Command::Bridge(args) => args.run(self),
            Command::Mcp(args) => args.run(self),
            Command::Install(args) => args.run(self),
            Command::Uninstall(args) => args.run(self),
            Command::Doctor(args) => args.run(self),
            Command::Hook(args) => Ok(args.run()),
            Command::Completions(args) => args.run(self),
            Command::Man(args) => args.run(self),
            Command::Schema(args) => args.run(self),
        };
        self.meter.finish();
        answer
    }

    fn find(&self, id: &str) -> Result<Run> {
        Run::find(&self.context.home, id)
    }

    fn take(&self, run: &Run) -> Result<LockedRun<'_>> {
        LockedRun::take(&self.context, run, &self.meter)
    }

    /// Prints where the run stands after an attempt to move it. A refusal is an answer too.
    fn conclude(&self, run: &Run, attempt: Attempt<()>) -> Result<Answer> {
        self.meter.finish();
        self.out.report(&self.in_chosen_root(run, run.report_after(attempt)?))
    }

    /// An approval may name another root than the plan did. From then on the run remembers it.
    fn in_chosen_root(&self, run: &Run, report: Report) -> Report {
        match self.context.chosen_root.as_ref().filter(|root| **root != run.stored.root) {
            Some(root) => {
                let flag = format!("--root {}", text::shell_word(&root.to_string_lossy()));
                report.keeping(&flag, &[NextStep::Approve])
            }
            None => report,
        }
    }

    fn detach(&self, run: &Run, job: Move) -> Result<Answer> {
        let attempt = background::detach(run, &self.context, job);
        let report = self.find(run.id().as_str())?.report_after(attempt)?;
        self.out.report(&in_background(report))
    }
}

/// The report for a person who has asked for the background.
fn in_background(report: Report) -> Report {
    report.keeping("--background", &[NextStep::Run, NextStep::Resume, NextStep::Revise])
}
