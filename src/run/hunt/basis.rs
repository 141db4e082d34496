//! Confirming why a test's expectation is the right one. An invented one passes every other step.

use std::path::Path;

use anyhow::Result;

use super::claim::cite;
use super::failure::{Failure, crashes_in};
use super::{Claim, Setback};
use crate::analysis::Files;
use crate::analysis::syntax::Crashed;
use crate::contract::{Evidence, secret};
use crate::lang::Class;
use crate::lang::api::runners::Sign;
use crate::store::BasisKind;
use crate::sys::ObjectId;
use crate::sys::pattern::pattern;

/// Shorter words are in any file by chance.
const MIN_QUOTE_CHARS: usize = 8;
/// How many earlier versions are tried, for a regression that names no commit.
const MAX_VERSIONS: &str = "3";

/// A basis whose quote, if it needs one, is in the project.
pub(super) struct Basis {
    pub kind: BasisKind,
    quoted: Option<Evidence>,
    /// The sibling function, made to crash.
    sibling: Option<Crashed>,
}

impl Basis {
    pub fn of(claim: &Claim, base: &Files, accused: &[Crashed]) -> Result<Self, String> {
        let kind: BasisKind = claim
            .basis
            .kind
            .parse()
            .map_err(|why| format!("Its basis has no known kind: {why}."))?;
        let note = match kind {
            BasisKind::Crash | BasisKind::Regression => {
                return Ok(Self { kind, quoted: None, sibling: None });
            }
            BasisKind::Docs => "cited as what the documentation promises",
            BasisKind::Invariant => "cited as the rule that it breaks",
            BasisKind::Access => "cited as the check that it lacks",
            BasisKind::Sibling => "a sibling that passes the control",
        };
        let (file, quote) = (claim.basis.path.as_deref().zip(claim.basis.quote.as_deref()))
            .ok_or_else(|| format!("A basis of the kind `{kind}` needs a path and a quote."))?;
        let text = secret::mask(&base.text(file).unwrap_or_default());
        let line = line_of(quote, &text, claim.basis.line.unwrap_or(1))
            .ok_or_else(|| format!("Its basis is not there: {file} does not say {quote:?}."))?;
        let mut sibling = None;
        if kind == BasisKind::Sibling {
            let crashed = crashes_in(base, file, line)?.remove(0);
            if accused.iter().any(|accused| accused.text == crashed.text) {
                return Err("Its sibling is the accused function itself.".to_owned());
            }
            sibling = Some(crashed);
        }
        Ok(Self { kind, quoted: Some(cite(file, line, note, quote)), sibling })
    }
}

/// Runs what the basis needs to be believed, and returns the line that supports it.
pub(super) fn confirm(
    basis: &Basis,
    failure: &Failure<'_>,
    write: &[String],
) -> Result<Option<Evidence>, Setback> {
    if let Some((sibling, quoted)) = basis.sibling.as_ref().zip(basis.quoted.as_ref()) {
        failure.tests.run.tell_doing("making the sibling crash, to see that the control calls it");
        let controls = Vec::from_iter(&failure.results.passed);
        let crashed = failure.run_with(&[(&quoted.path, &sibling.text)], &controls)?;
        if let Some(why) = crashed.why_none_ran(&controls) {
            let place = quoted.place();
            return Err(format!("Its sibling at {place} could not be checked. With a crash planted there, the control {why}").into());
        }
        if !controls.iter().any(|control| crashed.failed.contains_key(*control)) {
            let name = &sibling.function;
            return Err(
                format!("No passing test calls `{name}`, so it is not shown to be right.").into()
            );
        }
    }
    match basis.kind {
        BasisKind::Crash if !is_crash(failure, write) => {
            Err("Its basis is a crash, but no error escapes from the code.".to_owned().into())
        }
        BasisKind::Regression => last_right_version(failure, write).map(Some),
        _ => Ok(basis.quoted.clone()),
    }
}

/// An error's trace passes through a file that is to be fixed. Where a runner prints no trace, or
/// one that was cut off inside a library, the error has to be no assertion and no slip of the test's.
fn is_crash(failure: &Failure<'_>, write: &[String]) -> bool {
    let frame = pattern!(r#"([\w./@+-]+\.\w+)(?::|", line |:line )[0-9]"#);
    let is_library = |file: &str| Class::of(Path::new(file)) == Class::Vendored;
    let is_accused = |file: &str| {
        let ends =
            |long: &str, short: &str| Path::new(long).ends_with(short.trim_start_matches("./"));
        // Some runtimes print whole paths, and others only names.
        !is_library(file) && write.iter().any(|ours| ends(file, ours) || ends(ours, file))
    };
    failure.results.failed.values().any(|failed| {
        let frames = failed.output.lines().filter_map(|line| frame.groups(line));
        let files = Vec::from_iter(frames.map(|[file]| file));
        let may_lack_ours = files.last().is_none_or(|file| is_library(file));
        files.iter().any(|file| is_accused(file))
            || may_lack_ours && failed.is_error && !Sign::MissingName.is_in(&failed.first_line)
    })
}

fn last_right_version(failure: &Failure<'_>, write: &[String]) -> Result<Evidence, Setback> {
    let (run, claim) = (failure.tests.run, failure.claim);
    let failing = Vec::from_iter(failure.results.failed.keys());
    for commit in earlier_commits(failure)? {
        run.tell_doing(format!("trying the code of {}", commit.short()));
        let files = run.trees().files_at(&commit)?;
        let old = write.iter().filter_map(|file| Some((file.as_str(), files.text(file)?)));
        let old = Vec::from_iter(old);
        let old = Vec::from_iter(old.iter().map(|(file, text)| (*file, text.as_str())));
        let results = failure.run_with(&old, &failing)?;
        if failing.iter().all(|name| results.passed.contains(*name)) {
            let note = format!("the test passes with this file as it was at {}", commit.short());
            return Ok(Evidence { path: claim.path.clone(), line: None, note, text: None });
        }
    }
    Err("Its basis is a regression, but the test does not pass with the older code."
        .to_owned()
        .into())
}

/// The commit that the claim names if the base descends from it, or else the file's last versions.
fn earlier_commits(failure: &Failure<'_>) -> Result<Vec<ObjectId>> {
    let (run, claim) = (failure.tests.run, failure.claim);
    let (repo, base) = (run.trees().objects(), run.base()?);
    let repository = repo.open()?;
    let named = claim.basis.commit.as_deref();
    let named = named.and_then(|name| repository.revparse_single(name).ok()?.peel_to_commit().ok());
    if let Some(commit) = named.map(|commit| ObjectId::from(commit.id()))
        && repo.contains(base, &commit)?
    {
        return Ok(vec![commit]);
    }
    let log = (run.store().git().arg("--literal-pathspecs"))
        .args(["log", "--format=%P", "--max-count", MAX_VERSIONS, base.as_str(), "--"])
        .arg(run.subdir().join(&claim.path))
        .line()?;
    let first_parents = log.lines().filter_map(|parents| parents.split(' ').next());
    Ok(first_parents.filter_map(|id| id.to_owned().try_into().ok()).collect())
}

/// Where a quote starts, as near to `near` as it occurs. Line breaks and comment marks do not count.
fn line_of(quote: &str, text: &str, near: u32) -> Option<u32> {
    let bare = |text: &str| text.replace(|c: char| c.is_whitespace() || "#*/>`".contains(c), "");
    let (mut joined, mut ends) = (String::new(), Vec::new());
    for line in text.lines() {
        joined += &bare(line);
        ends.push(joined.len());
    }
    let quote = Some(bare(quote)).filter(|quote| quote.chars().count() >= MIN_QUOTE_CHARS)?;
    let lines = joined.match_indices(&quote).map(|(at, _)| ends.partition_point(|end| *end <= at));
    lines.map(|index| index as u32 + 1).min_by_key(|line| line.abs_diff(near))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_is_found_across_lines_and_near_where_it_is_cited() {
        let text =
            "// Quotes are\r\n// always escaped.\r\n\r\nfn a() {}\r\n// Quotes are rare.\r\n";
        assert_eq!(line_of("Quotes are always escaped.", text, 5), Some(1));
        assert_eq!(line_of("Quotes are", text, 4), Some(5));
        assert_eq!(line_of("Quotes are never escaped.", text, 1), None);
        assert_eq!(line_of("// ** // e", text, 1), None);
    }
}
