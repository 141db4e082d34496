//! Go modules.

use super::Go;
use crate::lang::Class;
use crate::lang::api::build::*;
use crate::sys::path;
use crate::sys::pattern::pattern;

static TOOLS: Tools = Tools {
    manifests: "go.mod",
    other_manifests: "go.work",
    before_path: &["=> *", "use +", "^[[:space:]]*"],
    is_often_secondary: false,
    programs: Programs {
        roles: &[
            (Role::Unfit, "go", "get install mod generate fmt"),
            (Role::Test, "go", "test"),
            (Role::Test, "gotestsum", ""),
            (Role::Lint, "go", "vet"),
            (Role::Lint, "staticcheck golangci-lint golint revive", ""),
            (Role::Remote, "govulncheck", ""),
            (Role::Build, "go", "build"),
        ],
        interpreters: "go",
        aliases: &[("gotestsum", "go")],
        variables: "CGO_ENABLED GOARCH GOOS",
        widening: "-tags -race -fuzz",
        choosing: &["-run"],
        ..Programs::NONE
    },
    caches: Caches {
        folders: &[("GOCACHE", "go")],
        builds: "go",
        portable: "home/go/pkg/mod",
        // Go repeats a result unless it saw an input change, and does not see what a child process
        // reads. `go clean -testcache` writes the time in this file, and this one never comes.
        expiry: Some(("go/testexpire.txt", "9223372036854775807\n")),
        ..Caches::NONE
    },
    planning: Planning {
        runtime: "Go",
        foreign_folders: &["/pkg/mod/"],
        defining_keywords: "func type",
        ..Planning::NONE
    },
};

impl Build for Go {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    fn manifest(&self, folder: Folder<'_>, _: &str, text: &str) -> Option<Manifest> {
        let is_source_at_top = |file: &str| {
            !file.contains('/')
                && file.ends_with(".go")
                && Class::of(file.as_ref()) == Class::Source
        };
        let module = pattern!(r"^module (\S+)").first(text);
        Some(Manifest {
            name: module.map(|[_, module]| path::name(module).to_owned()),
            is_library: !folder.has("main.go") && folder.below().any(is_source_at_top),
            runtime: Runtime::find(pattern!(r"^go (\d+\.\d+)"), text),
            ..Manifest::default()
        })
    }

    fn part<'a>(&self, folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>> {
        let downloads =
            folder.text("go.mod")?.contains("require") && !folder.has("vendor/modules.txt");
        let finds_races =
            ci.programs_in(folder.dir).any(|(_, call)| call.is("go", "test") && call.has("-race"));
        let race = if finds_races { " -race" } else { "" };
        Some(Part {
            setup: Vec::from_iter(downloads.then(|| folder.run("go mod download"))),
            // Without `-v`, it does not say how many tests ran.
            checks: vec![folder.run(format!("go test -v{race} ./..."))],
            lint: Box::new(move |call, _| {
                let command = lint(call).filter(|_| call.dir == folder.dir)?;
                Some(Lint::new(folder.run(command)))
            }),
            ..Part::new(folder, "go.mod")
        })
    }

    fn role(&self, call: &Call) -> Option<Role> {
        call.is("gofmt gofumpt goimports", "").then(|| Role::of_formatter(!call.has("-w")))
    }

    fn expand(&self, _: &Call, _: &mut Expander<'_>) -> Option<Vec<Call>> {
        None
    }
}

/// `gofmt` exits with 0 whatever it finds. So CI always wraps it in other commands, and the check
/// fails on any file that it lists.
fn lint(call: &Call) -> Option<String> {
    if call.program() != "gofmt" {
        return (call.is_plain && call.is("go", "vet")).then(|| call.command(""));
    }
    let mut paths = call.operands();
    paths.retain(|word| !is_unknown(word));
    if paths.is_empty() {
        paths.push(".");
    }
    let simplify = call.has("-s").then_some("-s");
    let list = call.with_words(["gofmt", "-l"].into_iter().chain(simplify).chain(paths));
    Some(format!("! {} | grep .", Call { env: Vec::new(), ..list }.command("")))
}
