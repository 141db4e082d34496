//! A `test` or `check` target of a Makefile or a justfile.

use super::call::Call;
use super::role::can_check;
use super::{Folder, Kit, Part, unfold};
use crate::analysis::recipes::{JUSTFILES, MAKEFILES, Recipes};
use crate::sys::path;

pub struct Target {
    pub file: String,
    pub command: String,
    pub programs: Vec<Call>,
    /// Whether it can be a check as it is.
    pub is_fit: bool,
}

/// The folder's targets of this name.
pub fn named(folder: Folder<'_>, name: &str) -> impl Iterator<Item = Target> {
    [("make -k", MAKEFILES), ("just", JUSTFILES)].into_iter().filter_map(move |(program, names)| {
        let recipes = Recipes::read(folder.files, folder.dir, &names)?;
        let text = recipes.expand(name).filter(|commands| !commands.trim().is_empty())?;
        let command = format!("{program} {name}");
        let programs = unfold::command(folder.files, folder.dir, &command);
        // These launchers download an environment for the program that they run.
        let downloads = text.split_whitespace().any(|word| matches!(word, "tox" | "uvx"));
        let is_fit = can_check(&programs) && !downloads;
        Some(Target { file: path::name(&recipes.path).into(), command, programs, is_fit })
    })
}

/// The fallback for a project whose manifest gives no check.
pub fn detect(folder: Folder<'_>) -> Option<Part<'_>> {
    let target =
        (named(folder, "test").chain(named(folder, "check"))).find(|target| target.is_fit)?;
    Some(Part {
        checks: vec![folder.run(&target.command)],
        ..Part::new(folder, &target.file, Kit::None)
    })
}
