//! A `test` or `check` target of a Makefile or a justfile.

use super::{Call, Expander, Folder, JUSTFILES, MAKEFILES, Part, Recipes, all_tools, can_check};
use crate::sys::path;
use crate::sys::words::listed;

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
        let text = recipes.commands(name).filter(|commands| !commands.is_empty())?;
        let command = format!("{program} {name}");
        let programs = Expander::new(folder.files).command(folder.dir, &command);
        let downloads = (text.split_whitespace())
            .any(|word| all_tools().any(|tools| listed(tools.programs.downloading, word)));
        let is_fit = can_check(&programs) && !downloads;
        Some(Target { file: path::name(&recipes.path).into(), command, programs, is_fit })
    })
}

/// The fallback for a project whose manifest gives no check.
pub fn detect(folder: Folder<'_>) -> Option<Part<'_>> {
    let target =
        (named(folder, "test").chain(named(folder, "check"))).find(|target| target.is_fit)?;
    Some(Part { checks: vec![folder.run(&target.command)], ..Part::new(folder, &target.file) })
}
