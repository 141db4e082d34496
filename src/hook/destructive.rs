//! Commands that cannot be taken back.

use std::path::{Path, PathBuf};

use super::files::{Effect, FileChange};
use crate::sys::shell::{Command, Options};
use crate::sys::{Env, fs};

/// Says what the command is, if it rewrites history, drops work or publishes.
pub fn act_of(command: &Command) -> Option<&'static str> {
    match command.program() {
        "git" => git(command.args()),
        program => publishes(program, command.args())?.then_some("publishing a package"),
    }
}

fn git(args: &[String]) -> Option<&'static str> {
    let (_, rest) = Options::leading(args, "-C -c --git-dir --work-tree --namespace");
    let (subcommand, args) = rest.split_first()?;
    let options = Options::parse(args, "-o --push-option --repo");
    let forced = options.has("-f --force --force-with-lease --mirror")
        || options.operands.iter().any(|operand| operand.starts_with('+'));
    match subcommand.as_str() {
        _ if options.has("-n --dry-run -h --help") => None,
        "push" if forced => Some("a force push"),
        "reset" if options.has("--hard") => Some("a hard reset"),
        _ => None,
    }
}

fn publishes(program: &str, args: &[String]) -> Option<bool> {
    let (verb, valued, rehearsal) = match program {
        "npm" => ("publish", "-w --workspace --prefix --registry --tag", "--dry-run"),
        "pnpm" => ("publish", "-C -F --dir --filter --registry", "--dry-run"),
        "yarn" | "bun" => ("publish", "--cwd", "--dry-run"),
        "cargo" => ("publish", "-C -Z -p --config --color", "--dry-run -n"),
        "uv" | "poetry" => ("publish", "-C -P --directory --project", "--dry-run"),
        "twine" => ("upload", "", ""),
        "gem" => ("push", "", ""),
        _ => return None,
    };
    let options = Options::parse(args, valued);
    let subcommand = match (program, &options.operands[..]) {
        ("cargo", [toolchain, rest @ ..]) if toolchain.starts_with('+') => rest,
        ("yarn", ["workspace", _, "npm", rest @ ..] | ["workspace", _, rest @ ..])
        | ("yarn", ["npm", rest @ ..]) => rest,
        (_, operands) => operands,
    };
    Some(*subcommand.first()? == verb && !options.has(rehearsal) && !options.has("-h --help"))
}

/// Whether this removes a whole folder that is outside both the project and the temp folders.
pub fn removes_outside(change: &FileChange, cwd: &Path, env: &Env) -> bool {
    if change.effect != Effect::RemoveTree {
        return false;
    }
    let checkout = cwd.ancestors().find(|dir| dir.join(".git").exists());
    let Ok(project) = fs::resolve(checkout.unwrap_or(cwd)) else {
        return false;
    };
    let is_below = |dir: &Path| change.path.starts_with(dir) && change.path != dir;
    let temporary = env.path("TMPDIR").into_iter().chain([PathBuf::from("/tmp")]);
    // A temp folder that holds the project is where the user works, so it is not exempt.
    let mut temporary = (temporary.filter_map(|dir| fs::resolve(&dir).ok()))
        .filter(|dir| !project.starts_with(dir));
    !is_below(&project) && !temporary.any(|dir| is_below(&dir))
}
