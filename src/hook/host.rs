//! The guard in the user's own session: the model may not consent for itself, or edit the Selfdex
//! home.

use std::path::Path;

use super::event::{Event, ToolUse};
use super::files::{self, Effect, FileChange};
use super::{Denial, consent, destructive, patch, shell};
use crate::run::Side;
use crate::store::{Config, Context};
use crate::sys::{Env, Stop};

/// These files are in the home unless the root is moved. People edit them, and nothing in them
/// grants approval.
const ROOT_FILES: [&str; 2] = ["project_registry.json", "CAMPAIGN_STATE.json"];

pub fn check(event: &Event, env: Env) -> Option<Denial> {
    let cwd = event.cwd.as_path();
    let (commands, changes) = match &event.call {
        ToolUse::Write(name) => {
            (Vec::new(), vec![FileChange::new(Some(cwd), name, Effect::Write)?])
        }
        ToolUse::Patch(patch) => (Vec::new(), patch::changed_by(patch, Some(cwd))),
        ToolUse::Shell(script) => {
            let commands = shell::commands(script, cwd, &env);
            let mut changes = patch::changed_in_shell(script, &commands);
            changes.extend(commands.iter().flat_map(files::changed_by));
            (commands, changes)
        }
    };
    if let Some(name) = commands.iter().find_map(consent::given_by) {
        return Some(format!(
            "Selfdex: `{name}` stands for a person's consent, so an agent may not run it. Use the \
             Selfdex tool that asks the user, or show them the command to run in their own terminal."
        ));
    }

    let context = Context::new(None, env, Stop::default()).ok()?;
    if let Some(change) = changes.iter().find(|change| harms_home(change, &context)) {
        return Some(format!(
            "Selfdex: this would change {:?}, and the Selfdex home is not for an agent to edit. \
             Reading it is fine. Use Selfdex's tools, or ask the user to make the change.",
            change.path
        ));
    }

    let removes_outside = |change: &FileChange| {
        !in_workspace(change, &context) && destructive::removes_outside(change, cwd, &context.env)
    };
    let act = commands.iter().find_map(destructive::act_of).or_else(|| {
        let removal = "a recursive removal outside the project";
        changes.iter().any(removes_outside).then_some(removal)
    })?;
    Config::load(&context).ok()?.guard.destructive.then(|| {
        format!(
            "Selfdex: this is {act}, and the user has turned on the guard against destructive \
             commands. If it is needed, show them the command to run themselves."
        )
    })
}

fn harms_home(change: &FileChange, context: &Context) -> bool {
    context.home.folders().any(|folder| match change.path.strip_prefix(folder) {
        Ok(inner) => !ROOT_FILES.map(Path::new).contains(&inner) && !in_workspace(change, context),
        Err(_) => change.effect == Effect::RemoveTree && folder.starts_with(&change.path),
    })
}

/// A run's workspace is there to be edited: whatever happens in it is verified.
fn in_workspace(change: &FileChange, context: &Context) -> bool {
    let inner = context.home.in_worktrees(&change.path);
    let mut in_run = inner.into_iter().flatten().skip(1);
    in_run.next() == Some(Side::Workspace.folder().as_ref())
        && (in_run.next().is_some() || change.effect == Effect::Write)
}
