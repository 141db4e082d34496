//! Commands that cannot be taken back.

use std::path::{Path, PathBuf};

use regex::Regex;

use super::files::{Effect, FileChange};
use crate::lang::api::build::{Publisher, all_tools};
use crate::sys::shell::{Command, Options};
use crate::sys::words::listed;
use crate::sys::{Env, fs};

/// Says what the command is, if it rewrites history, drops work or publishes.
pub fn act_of(command: &Command) -> Option<&'static str> {
    match command.program() {
        "git" => git(command.args()),
        program => publishes(program, command.args()).then_some("publishing a package"),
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

fn publishes(program: &str, args: &[String]) -> bool {
    let mut publishers = all_tools().flat_map(|tools| tools.programs.publishers);
    let Some(Publisher { operands, valued, dry_run, .. }) =
        publishers.find(|publisher| listed(publisher.programs, program))
    else {
        return false;
    };
    let options = Options::parse(args, valued);
    let asks = Regex::new(&format!("^(?:{operands})( |$)"));
    asks.is_ok_and(|asks| asks.is_match(&options.operands.join(" ")))
        && !options.has(dry_run)
        && !options.has("-h --help")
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
