//! The files that a command changes.

use std::path::{Component, Path, PathBuf};

use crate::sys::fs;
use crate::sys::shell::{Command, Options, UNKNOWN};

const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Write,
    Remove,
    /// Removes a folder with all that is in it.
    RemoveTree,
}

pub struct FileChange {
    /// Absolute, with symlinks resolved.
    pub path: PathBuf,
    pub effect: Effect,
}

impl FileChange {
    /// Returns `None` if the path cannot be known without running the command.
    pub fn new(cwd: Option<&Path>, name: &str, effect: Effect) -> Option<Self> {
        let path = absolute(cwd, name)?;
        // Removing a link leaves its target alone.
        let follows = effect == Effect::Write || name.ends_with('/');
        let path = match (path.parent(), path.file_name()) {
            (Some(parent), Some(last)) if !follows => fs::resolve(parent).ok()?.join(last),
            _ => fs::resolve(&path).ok()?,
        };
        Some(Self { path, effect })
    }
}

/// Makes a path absolute, resolving `..` without following links, as Codex and `cd` do. A tail that
/// is not known becomes `*`.
fn absolute(cwd: Option<&Path>, name: &str) -> Option<PathBuf> {
    let name = match name.split_once(UNKNOWN) {
        Some(("", _)) => return None,
        Some((known, _)) => format!("{known}*"),
        None => name.to_owned(),
    };
    let mut path = match name.chars().next()? {
        '/' => PathBuf::new(),
        _ => cwd?.to_owned(),
    };
    for part in Path::new(&name).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            Component::CurDir => {}
            _ => path.push(part),
        }
    }
    (path.as_os_str().len() <= MAX_PATH_BYTES).then_some(path)
}

pub fn changed_by(command: &Command) -> impl Iterator<Item = FileChange> {
    let outputs = command.outputs.iter();
    (outputs.map(|name| (name.clone(), Effect::Write)))
        .chain(operands_changed(command))
        .filter_map(|(name, effect)| FileChange::new(command.cwd.as_deref(), &name, effect))
}

fn operands_changed(command: &Command) -> Vec<(String, Effect)> {
    let (program, args) = (command.program(), command.args());
    let all =
        |names: &[&str], effect| Vec::from_iter(names.iter().map(|&name| (name.into(), effect)));
    let value = |flags| Options::parse(args, flags).value(flags);
    let written = match program {
        "rm" | "rmdir" | "unlink" => {
            let options = Options::parse(args, "");
            return if options.has("-r -R --recursive") {
                all(&options.operands, Effect::RemoveTree)
            } else {
                all(&options.operands, Effect::Remove)
            };
        }
        "cp" | "install" | "ln" | "mv" | "rsync" => {
            let mut options = Options::parse(args, "-t --target-directory");
            let folder = options.value("-t --target-directory");
            let target = match folder.filter(|_| program != "rsync") {
                None if options.operands.len() > 1 => options.operands.pop(),
                folder => folder,
            };
            let moved = if program == "mv" { &options.operands[..] } else { &[] };
            return [all(target.as_slice(), Effect::Write), all(moved, Effect::Remove)].concat();
        }
        "find" if find_removes(args) => {
            let (_, rest) = args.split_at(args.iter().take_while(|arg| is_link_flag(arg)).count());
            let tops = rest.iter().take_while(|arg| !arg.starts_with(['-', '(', '!']));
            return tops.map(|top| (format!("{top}/*"), Effect::RemoveTree)).collect();
        }
        "chgrp" | "chmod" | "chown" | "mkdir" | "shred" | "sponge" | "tee" | "touch"
        | "truncate" => Options::parse(args, "-r --reference").operands,
        "sed" | "perl" => {
            let options = Options::parse(args, "-e -f -I -M --expression");
            if options.has("-i --in-place") { options.operands } else { Vec::new() }
        }
        "patch" => Options::parse(args, "-i -p --input").operands,
        "dd" => Vec::from_iter(args.iter().filter_map(|arg| arg.strip_prefix("of="))),
        "curl" | "sort" => Vec::from_iter(value("-o --output")),
        "wget" => Vec::from_iter(value("-O -P --output-document")),
        "unzip" => Vec::from_iter(value("-d")),
        "tar" => {
            let options = Options::parse(args, "-C -f --directory");
            let old_style = args.first().is_some_and(|letters| letters.starts_with('x'));
            let extracts = old_style || options.has("-x --extract");
            Vec::from_iter(extracts.then(|| options.value("-C --directory").unwrap_or(".")))
        }
        _ => Vec::new(),
    };
    all(&written, Effect::Write)
}

fn is_link_flag(word: &str) -> bool {
    matches!(word, "-H" | "-L" | "-P")
}

fn find_removes(args: &[String]) -> bool {
    let runs_rm = |pair: &[String]| pair[0].starts_with("-exec") && pair[1] == "rm";
    args.iter().any(|arg| arg == "-delete") || args.windows(2).any(runs_rm)
}
