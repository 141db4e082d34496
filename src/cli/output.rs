//! The only code that prints. stdout is the answer; stderr is commentary.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use console::Term;
use serde::Serialize;
use serde_json::json;

use crate::job;
use crate::run::{Answer, Failure, Report};
use crate::store::Whereabouts;
use crate::sys::{Problem, text};
use crate::view::{self, CommandError, Page, Versioned};

const MAX_WIDTH: usize = 110;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Json,
    Sarif,
}

#[derive(Clone, Copy)]
pub struct Output {
    pub format: Format,
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self { format }
    }

    pub fn answer(self, json: &impl Serialize, page: &Page) -> Result<()> {
        self.raw(&match self.format {
            Format::Text => page.to_text(width(&Term::stdout()), console::colors_enabled()),
            Format::Markdown => page.to_markdown(),
            Format::Json => serde_json::to_string_pretty(&Versioned::new(json))? + "\n",
            Format::Sarif => return Err(only_for_reviews().into()),
        })
    }

    /// Prints the answer of a command that has done what was asked.
    pub fn done(self, json: &impl Serialize, page: &Page) -> Result<Answer> {
        self.answer(json, page).map(|()| Answer::Yes)
    }

    /// Prints a text that is meant for another program as it is, or as this field of the JSON.
    pub fn text(self, field: &str, text: &str) -> Result<Answer> {
        match self.format {
            Format::Json => self.done(&json!({field: text}), &Page::default()),
            _ => self.raw(text).map(|()| Answer::Yes),
        }
    }

    pub fn report(self, report: &Report) -> Result<Answer> {
        self.answer(report, &view::outcome(report))?;
        Ok(report.answer())
    }

    pub fn several(self, several: &view::Several) -> Result<Answer> {
        self.answer(several, &several.page())?;
        Ok(several.answer())
    }

    pub fn job(self, report: &job::Report) -> Result<Answer> {
        match (self.format, report.kind) {
            (Format::Sarif, job::Kind::Review) => {
                self.raw(&format!("{:#}\n", view::sarif(report)))?
            }
            _ => self.answer(report, &view::job(report))?,
        }
        Ok(report.answer())
    }

    /// A reader that has closed its pipe has seen all it wants.
    pub fn raw(self, text: &str) -> Result<()> {
        match std::io::stdout().lock().write_all(text.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// For what a person reads before being asked, which is not the command's answer.
    pub fn show(self, page: &Page) {
        comment(&(page.to_text(width(&Term::stderr()), console::colors_enabled_stderr()) + "\n"));
    }

    pub fn error(self, error: anyhow::Error, whereabouts: &Whereabouts) -> ExitCode {
        let lines = |failure: &Failure| Vec::from_iter(view::failure(failure)).join("\n");
        match CommandError::from(error) {
            CommandError::ContractChanged(mut report) => {
                // The contract cannot be trusted to name its root, but the command line can.
                report.next = Some(whereabouts.command("plan"));
                self.report(&report).map_or_else(|error| self.error(error, whereabouts), exit_code)
            }
            CommandError::Bridge(refusal) => {
                let said = format!("{}\n{}", refusal.cause, refusal.next_step);
                self.failure(&refusal, &said, super::bridge::exit_status(refusal.code))
            }
            CommandError::Interrupted(failure) => self.failure(&failure, &lines(&failure), 130),
            CommandError::Failed(failure) => self.failure(&failure, &lines(&failure), 2),
        }
    }

    fn failure(self, json: &impl Serialize, said: &str, status: u8) -> ExitCode {
        let label = console::style("error:").for_stderr().red().bold();
        comment(&format!("{label} {}\n", text::printable(said)));
        if self.format == Format::Json {
            let _ = self.answer(json, &Page::default());
        }
        ExitCode::from(status)
    }
}

pub fn exit_code(answer: Answer) -> ExitCode {
    ExitCode::from(match answer {
        Answer::Yes => 0,
        Answer::No => 1,
        Answer::CouldNot => 2,
        Answer::Waiting => 3,
    })
}

pub fn only_for_reviews() -> Problem {
    Problem::new("only a review can be printed as SARIF", "Use `--format json`.")
}

pub fn comment(text: &str) {
    let _ = std::io::stderr().lock().write_all(text.as_bytes());
}

/// Help, the version, or a usage error, which is also JSON if JSON was asked for.
pub fn usage(error: &clap::Error, args: &[OsString]) -> ExitCode {
    let _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    if args.iter().any(|arg| arg == "--format=json")
        || args.windows(2).any(|pair| pair == ["--format", "json"])
    {
        let said = error.to_string();
        let cause = said.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let failure = Failure {
            error: cause.to_owned(),
            next_step: Some("See `selfdex --help`.".to_owned()),
        };
        let _ = Output::new(Format::Json).answer(&failure, &Page::default());
    }
    ExitCode::from(2)
}

pub fn width(term: &Term) -> usize {
    term.size_checked().map_or(MAX_WIDTH, |(_, columns)| usize::from(columns).min(MAX_WIDTH))
}
