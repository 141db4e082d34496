//! Go.

use super::call::{Call, is_unknown};
use super::ci::Ci;
use super::{Folder, Kit, Lint, Part};

pub fn detect<'a>(folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>> {
    let downloads = folder.text("go.mod")?.contains("require") && !folder.has("vendor/modules.txt");
    let finds_races = ci.programs_in(folder.dir).any(|(_, call)| {
        call.program() == "go" && call.args().first() == Some(&"test") && call.has(&["-race"])
    });
    let race = if finds_races { " -race" } else { "" };
    Some(Part {
        setup: Vec::from_iter(downloads.then(|| folder.run("go mod download"))),
        // Without `-v`, it does not say how many tests ran.
        checks: vec![folder.run(format!("go test -v{race} ./..."))],
        ..Part::new(folder, "go.mod", Kit::Go)
    })
}

pub fn lint(folder: Folder<'_>, call: &Call) -> Option<Lint> {
    (call.program() == "go" && call.dir == folder.dir && call.args().first() == Some(&"vet"))
        .then(|| Lint { setup: None, check: folder.run(call.command("")) })
}

/// `gofmt` exits with 0 whatever it finds, so the check fails on any file that it lists.
pub fn format(folder: Folder<'_>, call: &Call) -> Option<Lint> {
    let mut paths: Vec<&str> = (call.args().into_iter())
        .filter(|word| !word.starts_with('-') && !is_unknown(word))
        .collect();
    if paths.is_empty() {
        paths.push(".");
    }
    let simplify = call.has(&["-s"]).then_some("-s");
    let list = call.with_words(["gofmt", "-l"].into_iter().chain(simplify).chain(paths));
    let check = folder.run(format!("! {} | grep .", Call { env: Vec::new(), ..list }.command("")));
    (call.dir == folder.dir).then_some(Lint { setup: None, check })
}
