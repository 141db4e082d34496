//! A `test` or `check` target, for projects whose manifest gives no check.

use super::{Folder, Toolchain, can_check};
use crate::scan::path;
use crate::scan::recipes::{JUSTFILES, MAKEFILES, Recipes};

pub fn detect(folder: Folder<'_>) -> Option<Toolchain> {
    let runners = [("make -k", MAKEFILES), ("just", JUSTFILES)];
    runners.into_iter().find_map(|(program, names)| {
        let recipes = Recipes::read(folder.files, folder.dir, &names)?;
        let target = (["test", "check"].into_iter())
            .find(|target| recipes.expand(target).is_some_and(|it| can_check(&it)))?;
        Some(Toolchain {
            setup: Vec::new(),
            checks: vec![folder.run(format!("{program} {target}"))],
            source: folder.source(path::name(&recipes.path)),
        })
    })
}
