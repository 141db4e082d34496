//! Ignored files, such as `.env`, that the project's `.worktreeinclude` asks to have in a worktree.

use anyhow::{Result, bail};

use super::project::Project;
use crate::store::Context;
use crate::sys::{Git, Problem};

const FILE: &str = ".worktreeinclude";
const MAX_FILES: usize = 200;

/// Lists the files without opening them. The contract names them, and no other ignored file is
/// copied.
pub fn included(context: &Context, project: &Project) -> Result<Vec<String>> {
    let Some(text) = project.files.text(FILE).filter(|_| project.target.base.is_some()) else {
        return Ok(Vec::new());
    };
    let dir = &project.target.dir;
    let mut wanted = ignore::gitignore::GitignoreBuilder::new(dir);
    text.lines().try_for_each(|line| wanted.add_line(None, line).map(drop))?;
    let wanted = wanted.build()?;

    let flags = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
    let files: Vec<String> =
        (Git::new(dir, &context.env).offline().args(flags).paths()?.into_iter())
            .filter(|file| wanted.matched_path_or_any_parents(file, false).is_ignore())
            .filter(|file| dir.join(file).is_file())
            .flat_map(|file| file.into_os_string().into_string())
            .collect();
    if files.len() > MAX_FILES {
        let cause =
            format!("{FILE} names {} files, and at most {MAX_FILES} are copied", files.len());
        bail!(Problem::new(cause, "Narrow its patterns, and let setup install dependencies."));
    }
    Ok(files)
}
