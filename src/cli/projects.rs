//! `selfdex projects`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;

use super::Session;
use crate::analysis::Target;
use crate::run::Answer;
use crate::store::Registry;
use crate::view::Projects;

/// Keep the root's registry of projects
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex projects add ../api\n  selfdex plan --project-id api")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Register a project, so that `--project-id` finds it from anywhere
    Add {
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// [default: the folder's name]
        #[arg(long, visible_alias = "id", value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
        project_id: Option<String>,
        /// What the project is for, as a note to people
        #[arg(long, default_value = "", hide_default_value = true)]
        role: String,
    },
    /// List the registered projects
    List,
    /// Forget a project. Its files and records stay
    Remove { id: String },
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let root = session.context.root();
        match self.action {
            Action::Add { dir, project_id, role } => {
                let dir = Target::locate(&dir)?.dir;
                let folder = dir.file_name().unwrap_or_default().to_string_lossy();
                Registry::add(&root, project_id.as_deref().unwrap_or(&folder), &dir, &role)?;
            }
            Action::Remove { id } => Registry::remove(&root, &id)?,
            Action::List => {}
        }

        let listing = Projects::load(&root)?;
        session.out.done(&listing, &listing.page(&root))
    }
}
