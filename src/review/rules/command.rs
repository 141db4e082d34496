//! A rule that is a command. It gets the changed files as arguments, and prints `path:line`.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use git2::FileMode;

use super::{Declared, project, unchecked};
use crate::contract::{Severity, secret};
use crate::review::redacted_copy::is_for_agents;
use crate::review::subject::Edited;
use crate::review::{RedactedCopy, ReviewComment, Tree};
use crate::sys::pattern::pattern;
use crate::sys::{Exit, text};

const DEADLINE: Duration = Duration::from_secs(120);
/// Keeps a command line well below any system's limit.
const FILES_AT_ONCE: usize = 200;

/// Runs the rule's command on the files. The inner error says why the rule could not be checked.
pub fn run(
    copy: &RedactedCopy,
    tree: &Tree,
    rule: &Declared,
    line: &str,
    files: &[&Edited],
) -> Result<Result<Vec<ReviewComment>, String>> {
    let (files, absent): (Vec<&Edited>, Vec<&Edited>) = (files.iter().copied())
        .filter(|file| !tree.has_mode(&file.path, FileMode::Link))
        .partition(|file| copy.holds(&file.path) && !is_for_agents(&file.path));
    let mut remarks = Vec::from_iter(absent.into_iter().map(|file| not_in_copy(rule, file)));
    for files in files.chunks(FILES_AT_ONCE) {
        let names = files.iter().filter_map(|file| file.path.strip_prefix(&rule.dir).ok());
        // With a pipe for its input, rg would search that. The `./` keeps a name from being a flag.
        let output = (copy.command("/bin/sh", &rule.dir)?)
            .args(["-c", &format!("exec </dev/null\n{line}"), "sh"])
            .args(names.map(|name| Path::new(".").join(name)))
            .merge_stderr()
            .deadline(DEADLINE)
            .output()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let printed = console::strip_ansi_codes(&printed);

        let mut places: HashMap<_, Vec<(u32, u32)>> = HashMap::new();
        let mut lacks_a_part = false;
        for printed in printed.lines() {
            let place = pattern!(r"\A\s*(?:--> )?(.+?):(\d+)(?::|\s|\z)").first(printed);
            let name =
                place.map_or(printed.split(':').next().unwrap_or_default(), |[_, name, _]| name);
            let path = copy.path_of(&rule.dir, name).filter(|path| copy.holds(path));
            match (path, place.and_then(|[_, _, line]| line.parse().ok())) {
                (Some(path), Some(line)) => places.entry(path).or_default().push((line, line)),
                (Some(_), None) => lacks_a_part = true,
                (None, _) => lacks_a_part |= pattern!(r"\A\d+:").is_in(printed),
            }
        }
        // A search that finds nothing exits with 1 and says nothing.
        let has_run = match output.exit {
            Exit::Code(_) if !places.is_empty() => true,
            Exit::Code(0) => !lacks_a_part,
            exit => exit == Exit::Code(1) && printed.trim().is_empty(),
        };
        if !has_run {
            let said =
                if lacks_a_part { String::new() } else { text::tail(&secret::mask(&printed), 3) };
            let why = format!("Its command printed no `path:line` ({}). {said}", output.exit);
            return Ok(Err(why.trim_end().to_owned()));
        }
        for file in files {
            let spans = places.remove(&file.path).unwrap_or_default();
            remarks.extend(project::report(rule, file, spans.into_iter()));
        }
    }
    Ok(Ok(remarks))
}

/// Reports a file that the command could not see. The severity is low for an agent's own files,
/// since no edit could make them visible.
fn not_in_copy(rule: &Declared, file: &Edited) -> ReviewComment {
    let what = format!("The rule {}", rule.id());
    let why = "The copy that its command reads does not hold this change.";
    let mut remark = unchecked(&what, &file.name(), why, "Read the file yourself.");
    if is_for_agents(&file.path) {
        remark.severity = Severity::Low;
    }
    remark
}
