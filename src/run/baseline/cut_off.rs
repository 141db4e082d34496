//! Tests that fail or skip on the base commit only because of the sandbox. Taken for old failures,
//! they would let a change break what they cover.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use crate::analysis::Files;
use crate::isolation::{DenialLog, Grant, Need, Purpose};
use crate::lang::api::runners::Sign;
use crate::run::narrow::file_of;
use crate::run::{LockedRun, RunWorktrees, Side};
use crate::sys::{text, words};
use crate::verify::baseline::{Objection, is_accepted};
use crate::verify::checks::{Check, Outcome};

const MAX_NAMED: usize = 5;

#[derive(Default)]
pub struct CutOff {
    pub objection: Option<Objection>,
    pub needs: Vec<Need>,
}

/// `denials` has watched all of the check's output.
pub fn find<W>(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    command: &str,
    check: &Check,
    denials: &DenialLog<W>,
) -> Result<CutOff> {
    let (contract, isolation, tests) =
        (&worktrees.contract, &worktrees.isolation, &check.execution.tests);
    let (dirs, base) = (worktrees.dirs(Side::Verification), contract.base());
    let has_failed = check.outcome != Outcome::Passed || !tests.failed.is_empty();
    let mut own = isolation.watch(std::io::sink());
    let (mut culprits, mut is_explained) = (Vec::new(), false);
    for (name, output) in &tests.listing.failures {
        if is_accepted(contract, name) {
            is_explained |= isolation.watch(std::io::sink()).read_test(output);
        } else if own.read_test(output) {
            culprits.push(name);
        }
    }

    let mut skipped = Vec::from_iter(&tests.listing.skipped);
    skipped.retain(|(name, reason)| {
        !is_accepted(contract, name)
            && (own.names_a_variable(reason) || !Sign::PlatformSkip.is_in(reason))
    });
    if !skipped.is_empty() {
        let withheld = isolation.withheld_and_mentioned(&dirs, base, command);
        let files = (!withheld.is_empty()).then(|| run.trees().files_at(base)).transpose()?;
        let mut asked_in: HashMap<String, String> = HashMap::new();
        for (name, reason) in skipped {
            // A test often skips on a variable that its reason does not name.
            let file = files.as_ref().and_then(|files| Some((files, file_of(name, files)?)));
            let variables = file.map_or("", |(files, file)| {
                asked_in.entry(file).or_insert_with_key(|file| named_in(file, files, &withheld))
            });
            if own.read_skip(reason) | own.read_test(variables) {
                culprits.push(name);
            }
        }
    }
    if culprits.is_empty() && !has_failed {
        return Ok(CutOff::default());
    }

    let sandbox = worktrees.sandbox(Side::Verification, Purpose::Check)?;
    let mut needs = isolation.needs(&dirs, &sandbox, base, command, &own);
    needs.retain(|need| has_failed || need.is_shown || matches!(need.grant, Grant::Port(_)));
    let mut is_cut_off = !culprits.is_empty() && needs.iter().any(Need::is_strong);
    let unaccepted =
        Vec::from_iter(tests.failed.keys().filter(|name| !is_accepted(contract, name)));
    if !is_cut_off
        && has_failed
        && !is_explained
        && (tests.failed.is_empty() || !unaccepted.is_empty())
    {
        // The refusal may be outside any test's own error. A passing test may well log that it is offline.
        needs = isolation.needs(&dirs, &sandbox, base, command, denials);
        is_cut_off = needs.iter().any(|need| need.is_strong() && need.grant != Grant::Network);
        culprits = unaccepted;
    }
    let objection = is_cut_off.then(|| objection(check, &culprits));
    Ok(CutOff { objection, needs })
}

fn objection(check: &Check, culprits: &[&String]) -> Objection {
    let command = &check.execution.command;
    let named = Vec::from_iter(culprits.iter().take(MAX_NAMED).map(|name| name.as_str()));
    let more = if culprits.len() > MAX_NAMED { ", …" } else { "" };
    let message = match named.first() {
        None => format!("`{command}` fails on the base commit, where the sandbox cuts it off."),
        Some(first) => format!(
            "`{command}` has {} that the sandbox cuts off: {}{more}. Grant what is withheld. Or accept each test or \
             file as unchecked, with `--unchecked {}` or `unchecked = […]` in .selfdex.toml.",
            text::count(culprits.len(), "test"),
            named.join(", "),
            text::shell_word(first),
        ),
    };
    Objection::new(message, None).with_detail(&check.execution.tail)
}

fn named_in(file: &str, files: &Files, variables: &BTreeSet<String>) -> String {
    let text = files.text(file).unwrap_or_default();
    Vec::from_iter(words::of(&text).filter(|word| variables.contains(*word))).join(" ")
}
