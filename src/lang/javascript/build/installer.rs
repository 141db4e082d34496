//! The package manager: how it installs, and how it starts a program that is installed.

use super::package::Package;
use crate::lang::api::build::{Call, Folder, Lint};

const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];

#[derive(Clone, Copy)]
pub struct Installer<'a> {
    pub program: &'static str,
    /// The top of the workspace, where the lockfile is.
    pub folder: Folder<'a>,
    locked: bool,
}

impl<'a> Installer<'a> {
    pub fn of(folder: Folder<'a>, package: &Package) -> Self {
        let has_lockfile = LOCKFILES.iter().any(|(name, _)| folder.has(name));
        let top = (folder.and_above().skip(1).filter(|_| !has_lockfile))
            .find(|top| lists(*top, folder))
            .unwrap_or(folder);
        let declared = Package::read(top.files, top.dir).and_then(|top| top.package_manager);
        let declared = declared.as_ref().or(package.package_manager.as_ref());
        let declared = (LOCKFILES.into_iter().map(|(_, program)| program))
            .find(|program| declared.is_some_and(|declared| declared.starts_with(program)));
        let locked = LOCKFILES.into_iter().find(|&(lockfile, program)| {
            top.has(lockfile) && declared.is_none_or(|declared| declared == program)
        });
        let by_settings = [("pnpm-workspace.yaml", "pnpm"), ("bunfig.toml", "bun")];
        let by_file = locked.or(by_settings.into_iter().find(|(name, _)| top.has(name)));
        let program = declared.or(by_file.map(|(_, program)| program)).unwrap_or("npm");
        Self { program, folder: top, locked: locked.is_some() }
    }

    pub fn lockfile(&self) -> Option<String> {
        let mut own = LOCKFILES.iter().filter(|(_, program)| *program == self.program);
        own.find_map(|(name, _)| self.folder.has(name).then(|| self.folder.path(name)))
    }

    /// A workspace often runs the tests of all its packages from the top.
    pub fn has_tests_above(&self, member: Folder<'_>) -> bool {
        let top = Package::read(self.folder.files, self.folder.dir);
        self.folder.dir != member.dir
            && self.folder.dir.len() >= member.root.len()
            && top.is_some_and(|top| top.scripts.contains_key("test"))
    }

    /// These commands neither change a lockfile nor leave a new one.
    pub fn command(&self) -> String {
        let arguments = match (self.program, self.locked) {
            ("npm", true) => "ci",
            ("npm", false) => "install --no-package-lock",
            ("yarn", true) if self.folder.has(".yarnrc.yml") => "install --immutable",
            (_, true) => "install --frozen-lockfile",
            ("bun", false) => "install --no-save",
            (_, false) => "install --no-lockfile",
        };
        // pnpm would install the workspace above a package that is not one of its members.
        let workspace = self.folder.and_above().find(|up| up.has("pnpm-workspace.yaml"));
        let is_outside = self.program == "pnpm"
            && workspace.is_some_and(|top| top.dir != self.folder.dir && !lists(top, self.folder));
        let alone = if is_outside { " --ignore-workspace" } else { "" };
        self.folder.run(format!("{} {arguments}{alone}", self.program))
    }

    /// The command for a program that the package or its workspace declares.
    pub fn launch(&self, folder: Folder<'_>, call: &Call) -> Option<String> {
        let provider = match call.program() {
            "node" | "bun" => return Some(call.command("")),
            "tsc" => "typescript",
            "biome" => "@biomejs/biome",
            "flow" => "flow-bin",
            program => program,
        };
        let declares = |dir: &str| {
            Package::read(folder.files, dir)
                .is_some_and(|package| package.dependencies().any(|name| name == provider))
        };
        let launcher = match self.program {
            "npm" => "npx --no-install",
            "pnpm" => "pnpm exec",
            "yarn" => "yarn run",
            _ => "bun run",
        };
        let call = call.with_program(call.program());
        (declares(folder.dir) || declares(self.folder.dir)).then(|| call.command(launcher))
    }

    pub fn lint(&self, member: Folder<'_>, call: &Call) -> Option<Lint> {
        let folder = [member, self.folder].into_iter().find(|folder| folder.dir == call.dir)?;
        let package = Package::read(folder.files, folder.dir)?;
        let is_manager = LOCKFILES.iter().any(|(_, program)| *program == call.program());
        let command = match &call.args()[..] {
            ["run", script] | [script] if is_manager && package.scripts.contains_key(*script) => {
                call.with_words([self.program, "run", script]).command("")
            }
            _ if call.program() == self.program && !call.has("exec x dlx") => call.command(""),
            _ if is_manager => return None,
            _ => self.launch(folder, call)?,
        };
        Some(Lint::new(folder.run(command)))
    }
}

fn lists(top: Folder<'_>, member: Folder<'_>) -> bool {
    Package::workspace(top.files, top.dir).is_some_and(|is_member| is_member(member.dir))
}
