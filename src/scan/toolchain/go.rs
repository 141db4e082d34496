//! Go.

use super::{Folder, Toolchain};

pub fn detect(folder: Folder<'_>) -> Option<Toolchain> {
    let downloads = folder.text("go.mod")?.contains("require") && !folder.has("vendor/modules.txt");
    Some(Toolchain {
        setup: Vec::from_iter(downloads.then(|| folder.run("go mod download"))),
        // Without `-v`, it does not say how many tests ran.
        checks: vec![folder.run("go test -v ./...")],
        source: folder.source("go.mod"),
    })
}
