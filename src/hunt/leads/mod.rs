//! Where an agent should look for bugs, from history and structure alone.
//!
//! Each source file is cut into sections of about twenty lines. History gives every section a
//! score, and structure gives some of them a `Clue`. Each kind of clue gets a share of the lines,
//! the scores decide the rest, and chosen sections that touch become one [`Lead`].

mod choose;
mod clue;
mod coverage;
mod documented;
mod edits;
mod inputs;
mod minor;
mod pairs;
mod routes;
mod scope;
mod score;
mod sections;
mod source;
#[cfg(test)]
mod tests;
mod twins;
mod why;

use anyhow::Result;

pub use self::coverage::Coverage;
use self::edits::Edits;
use self::scope::Scope;
use self::source::Sources;
pub use self::source::is_source;
use crate::analysis::{Cache, History, Selection};
pub use crate::contract::Lead;
use crate::plan::Project;
use crate::store::Context;

/// Older commits add little to the scores, and their patches take time to read.
const RECENT_COMMITS: usize = 1_000;

/// Where leads may be, and how much of them is wanted.
#[derive(Debug, Clone, Default)]
pub struct Aim {
    /// Files, folders or globs, relative to the project. Empty for all of it.
    pub paths: Vec<String>,
    /// A git ref. Only code that was changed since then is a lead.
    pub since: Option<String>,
    pub max_lines: u32,
    pub already_read: Coverage,
}

#[derive(Debug, Clone, Default)]
pub struct Leads {
    /// Best first. They do not overlap, and have at most `max_lines` lines in all.
    pub leads: Vec<Lead>,
    pub notes: Vec<String>,
}

/// Reads the project's base commit and its history, and writes nothing.
pub fn find(context: &Context, project: &Project, aim: &Aim) -> Result<Leads> {
    let Project { target, files, .. } = project;
    let Context { env, stop, .. } = context;
    let selection = Selection::of(files).ignoring(project.ignored()?);
    let scope = Scope::of(context, project, &selection, aim)?;
    let (history, sources) = rayon::join(
        || History::read(target, RECENT_COMMITS, &Cache::default(), env, stop),
        || Sources::read(context, files, &selection, aim.max_lines),
    );
    let (history, sources) = (history?, sources?);
    let edits = Edits::read(context, target, &history, &sources)?;

    let mut clues = routes::find(&sources, files);
    clues.extend(inputs::find(&sources));
    clues.extend(twins::find(&sources, &edits));
    clues.extend(pairs::find(&sources));
    clues.extend(documented::find(&sources, files, &selection));
    stop.check()?;

    let minor = minor::find(&sources, files, &selection, &history);
    let (is_wanted, left_out) = scope.files(&sources, &minor);
    let sections = score::sections(&sources, &edits, &clues, &is_wanted, &scope, &aim.already_read);
    let chosen = choose::within(aim.max_lines, &sections, &clues);
    let leads = (chosen.iter())
        .filter_map(|run| {
            let lines = run.span(&sections)?;
            Some(Lead {
                path: sources.files[lines.file].path.clone(),
                line_start: lines.start,
                line_end: lines.end,
                why: why::of(run, &sections, &clues, &sources, aim.since.as_deref()),
            })
        })
        .collect();

    let mut notes = Vec::from_iter(edits.note.clone());
    notes.extend(sources.skipped.notes().chain(left_out));
    if sections.is_empty() {
        notes.push(match &aim.since {
            Some(since) => format!("No source code has changed since {}.", clue::quoted(since)),
            None => "No source code was found.".to_owned(),
        });
    } else if sections.iter().all(|section| section.is_read) {
        notes.push("Earlier hunts have read all of this code, so these leads repeat.".to_owned());
    }
    Ok(Leads { leads, notes })
}
