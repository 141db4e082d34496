//! The same contract with another boundary, for a person who edits it before approving.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::project::Project;
use super::request::{ProjectChoice, leave_the_rest_to_ci};
use super::{changes, notes, proof};
use crate::analysis::has_room_for_a_test;
use crate::contract::{Contract, Frozen, Proof, Reproduction};
use crate::store::{Context, StoredContract};
use crate::sys::{Problem, Repo, fs};
use crate::verify::Diff;

/// The boundary of a hunt is not the person's to choose, and that of slices is made of theirs.
pub fn has_editable_boundary(contract: &Contract) -> bool {
    contract.hunt.is_none() && contract.slices.is_empty()
}

/// Saves the new contract in place of the old plan, and returns it with the notes on its boundary.
pub fn rebound(
    context: &Context,
    stored: &StoredContract,
    edit: &str,
) -> Result<(StoredContract, Vec<String>)> {
    let mut contract: Contract = (*stored.contract).clone();
    let choice = ProjectChoice::Dir(stored.project_dir.clone());
    let project = Project::load_at(context, &choice, None, contract.base.as_ref())?;
    let write = project.boundary(edited(contract.write.entries(), edit)?)?;

    let (mut carried, mut notes) = (carried_files(context, stored)?, Vec::new());
    if contract.own_edits().is_some() {
        // The person's own edits to a file that they take out of the boundary stay behind.
        carried.retain(|file| write.contains(file.as_ref()));
        let kept = Vec::from_iter(carried.iter().map(PathBuf::from));
        contract.carried =
            changes::take(context, &project, &kept, &mut notes)?.map(|taken| taken.carried);
    }
    let mut needed =
        Vec::from_iter(contract.reproduction.iter().flat_map(Reproduction::files).cloned());
    needed.extend(carried);
    let staying = needed.iter().filter(|file| !write.contains(file.as_ref()));
    notes.extend(
        staying.map(|file| format!("{file} stays, since the run starts with a change to it.")),
    );
    contract.write = write.widened_to(&needed)?;

    // The boundary decides which commands are found. Those that a person named stay.
    let before = project.commands(stored.contract.write.entries());
    let after = project.commands(contract.write.entries());
    if contract.setup == before.setup {
        contract.setup = after.setup;
    }
    if contract.checks == before.checks && !after.checks.is_empty() {
        (contract.checks, contract.optional_checks) = (after.checks, after.optional);
        contract.left_to_ci = after.not_run;
        leave_the_rest_to_ci(&mut contract, false);
    }
    if contract.proof_is_inferred && !has_room_for_a_test(contract.write.entries()) {
        (contract.proof, contract.proof_is_inferred) = (Proof::Checks, false);
    }

    let new = StoredContract { contract: Frozen::new(&contract)?, ..stored.clone() };
    fs::remove(&context.home.unanswered_plan(stored.contract.id()))?;
    new.save(&context.home)?;
    notes.extend(notes::about_boundary(&new).into_iter().chain(proof::note(&contract)));
    Ok((new, notes))
}

/// `+PATH` adds an entry and `-PATH` removes one. Plain paths replace the boundary.
fn edited(entries: &[String], edit: &str) -> Result<Vec<String>, Problem> {
    let words = shlex::split(edit)
        .ok_or_else(|| Problem::new("a quote is not closed", "Quote a path as in a shell."))?;
    let is_replaced = words.iter().any(|word| !word.starts_with(['+', '-']));
    let mut entries = if is_replaced { Vec::new() } else { entries.to_vec() };
    for word in &words {
        let Some(unwanted) = word.strip_prefix('-') else {
            entries.push(word.strip_prefix('+').unwrap_or(word).to_owned());
            continue;
        };
        let Some(at) = entries.iter().position(|entry| Path::new(entry) == Path::new(unwanted))
        else {
            let cause = format!("the boundary has no entry {unwanted:?}");
            return Err(Problem::new(cause, "Spell it as it is shown."));
        };
        entries.remove(at);
    }
    Ok(entries)
}

/// The files of the edits that the contract carries, as far as its boundary admits them.
fn carried_files(context: &Context, stored: &StoredContract) -> Result<Vec<String>> {
    let contract = &stored.contract;
    let (Some(carried), Some(top)) = (&contract.carried, stored.store_dir(&context.home)) else {
        return Ok(Vec::new());
    };
    let subdir = Path::new(&contract.project.subdir);
    let diff = Diff::between(&Repo { top }, subdir, &carried.base, &carried.tree)?;
    let touched = diff.changes.iter().flat_map(|change| change.touched());
    let inside = touched.filter(|file| contract.write.contains(&file.path));
    Ok(inside.map(|file| file.path.to_string_lossy().into_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_adds_removes_or_replaces() {
        let entries = ["src/a.py", "tests/"].map(str::to_owned);
        for (edit, expected) in [
            ("", &["src/a.py", "tests/"][..]),
            ("+README.md -tests", &["src/a.py", "README.md"]),
            ("lib 'My Docs/*.md'", &["lib", "My Docs/*.md"]),
        ] {
            assert_eq!(edited(&entries, edit).unwrap(), expected, "{edit}");
        }
        assert!(edited(&entries, "-docs").is_err() && edited(&entries, "'open").is_err());
    }
}
