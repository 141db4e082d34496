//! `selfdex ui`

use std::io::IsTerminal;

use anyhow::Result;
use clap::Parser;

use super::{Cli, Session, terminal};
use crate::run::Answer;
use crate::sys::Problem;
use crate::ui::Dashboard;

/// Open the dashboard: projects, next tasks, live runs, and what waits for you
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex ui")]
pub struct Args {}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        if !terminal::has_terminal() || !std::io::stdout().is_terminal() {
            let next_step = "Run it in one. `selfdex status` says the same as text or JSON.";
            return Err(Problem::new("the dashboard needs a terminal", next_step).into());
        }
        let mut dashboard = Dashboard::new(&session.context, console::colors_enabled());
        while let Some(command) = dashboard.show()? {
            terminal::forget_typeahead();
            let asked = Cli::try_parse_from(["selfdex".to_owned()].into_iter().chain(command))?;
            if let Err(error) =
                Session::new(session.context.clone(), session.out).run(asked.command)
            {
                session.context.stop.check()?;
                session.out.error(error, &session.context.whereabouts(None));
            }
            dashboard.forget_sent_comments();
            terminal::line("\nPress Enter to go back.", &session.context.stop)?;
        }
        // Ends a scan that is under way.
        session.context.stop.interrupt();
        Ok(Answer::Yes)
    }
}
