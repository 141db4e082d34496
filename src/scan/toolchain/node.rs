//! npm, pnpm, yarn and bun.

use super::{Folder, Toolchain, can_check, ci};
use crate::scan::package::Package;

const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];
const TESTS: [&str; 5] = ["test", "test:unit", "test-unit", "test:node", "test:mocha"];
/// What is left to go by in a package without tests.
const STATIC_CHECKS: [&str; 4] = ["typecheck", "type-check", "lint", "build"];
/// Browsers are a download of their own, which no lockfile covers.
const NEEDS_BROWSER: [&str; 4] = ["playwright", "cypress", "karma", "e2e"];

pub fn detect(folder: Folder<'_>) -> Option<Toolchain> {
    let package = Package::read(folder.files, folder.dir)?;
    let installer = Installer::of(folder, &package);
    let fit = |script: &&str| {
        package.expand(script).is_some_and(|commands| {
            can_check(&commands) && !NEEDS_BROWSER.iter().any(|it| commands.contains(it))
        })
    };
    let scripts: Vec<&str> = match TESTS.into_iter().find(fit) {
        Some(test) if fit(&"build") && ci::builds_before_tests(folder.files) => vec!["build", test],
        Some(test) => vec![test],
        None if installer.has_tests_above(folder) => return None,
        None => STATIC_CHECKS.into_iter().filter(fit).collect(),
    };
    let checks: Vec<String> = (scripts.iter())
        .map(|script| match (installer.program, *script) {
            ("npm", "test") => folder.run("npm test"),
            (program, script) => folder.run(format!("{program} run {script}")),
        })
        .collect();
    let installs = package.needs_install() || installer.folder.dir != folder.dir;
    (!checks.is_empty()).then(|| Toolchain {
        setup: Vec::from_iter(installs.then(|| installer.command())),
        checks,
        source: folder.source("package.json"),
    })
}

pub fn lockfile(folder: Folder<'_>) -> Option<String> {
    let installer = Installer::of(folder, &Package::read(folder.files, folder.dir)?);
    let (name, _) = (LOCKFILES.iter())
        .find(|(name, program)| *program == installer.program && installer.folder.has(name))?;
    Some(installer.folder.path(name))
}

struct Installer<'a> {
    program: &'static str,
    /// The top of the workspace, where the lockfile is.
    folder: Folder<'a>,
    locked: bool,
}

impl<'a> Installer<'a> {
    fn of(folder: Folder<'a>, package: &Package) -> Self {
        let declared = package.package_manager.as_deref().unwrap_or_default();
        let declared =
            (LOCKFILES.into_iter().map(|(_, program)| program)).find(|it| declared.starts_with(it));
        // A lockfile above a package installs it only if it is a workspace's.
        let covers = |top: &Folder<'_>| {
            top.dir == folder.dir
                || top.has("pnpm-workspace.yaml")
                || (top.text("package.json")).is_some_and(|it| it.contains("\"workspaces\""))
        };
        let by_lockfile = folder.and_above().filter(covers).find_map(|folder| {
            let (_, program) = LOCKFILES.into_iter().find(|&(lockfile, program)| {
                folder.has(lockfile) && declared.is_none_or(|declared| declared == program)
            })?;
            Some(Self { program, folder, locked: true })
        });
        by_lockfile.unwrap_or(Self { program: declared.unwrap_or("npm"), folder, locked: false })
    }

    /// A workspace often runs the tests of all its packages from the top.
    fn has_tests_above(&self, member: Folder<'_>) -> bool {
        let top = Package::read(self.folder.files, self.folder.dir);
        self.folder.dir != member.dir
            && self.folder.dir.len() >= member.root.len()
            && top.is_some_and(|top| top.scripts.contains_key("test"))
    }

    /// Neither changes a lockfile nor leaves a new one.
    fn command(&self) -> String {
        let arguments = match (self.program, self.locked) {
            ("npm", true) => "ci",
            ("npm", false) => "install --no-package-lock",
            ("yarn", true) if self.folder.has(".yarnrc.yml") => "install --immutable",
            (_, true) => "install --frozen-lockfile",
            ("bun", false) => "install --no-save",
            (_, false) => "install --no-lockfile",
        };
        self.folder.run(format!("{} {arguments}", self.program))
    }
}
